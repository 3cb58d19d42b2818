"""The true sun in `gnomon render`, the example sundial, and `gnomon sun`."""

import csv
import datetime
import io
import unittest
from pathlib import Path

import numpy as np

from command import CommandTest, listing, pixels, read_json

GOLDEN = ("--place", "39.742476,-105.1786")  # the place of NREL's example

# At the equinox, the sun takes 12.07 hours to cross the equator's sky from east to west. The roof
# of stage.json hides the 28 degrees around noon from the origin.
EQUINOX = ("--place", "0,0", "--date", "2026-03-20")
DAY = 12.074
UNDER_ROOF = DAY - 2 * np.degrees(np.arctan(0.25)) / 15


def table(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


class TrueSun(CommandTest):
    def test_a_sequence_runs_from_one_moment_to_another(self) -> None:
        self.render("pyramid.obj", *GOLDEN, "--when", "2003-10-17T08:30:30-07:00", "--frames", "3",
                    "--until", "2003-10-17T23:30:30Z", "--metadata", "{frame}.json")
        frames = [read_json(f"000{frame}.json") for frame in range(3)]
        self.assertEqual(frames[2]["sun"]["when"], "2003-10-17T16:30:30-07:00")
        self.assert_close(frames[1]["sun"]["azimuth"], 194.340, 0.005)
        self.assert_close(frames[1]["sun"]["elevation"], 39.888, 0.005)
        self.assertEqual(frames[0]["camera"], frames[1]["camera"])

    def test_there_is_no_sun_at_night_not_even_the_skys(self) -> None:
        night = ("pyramid.obj", "--environment", "sky", *GOLDEN, "--when", "2003-10-17T18:00-07")
        done = self.render(*night, "--aov", "light:0=sun.npy", "--aov", "ambient=sky.npy")
        self.assertIn(b"below the horizon", done.stderr)
        self.assert_same(np.load("sun.npy")[..., :3], 0)
        self.render(*night[:3], "--aov", "ambient=sunny.npy")
        self.assertGreater((np.load("sunny.npy") - np.load("sky.npy"))[..., 0].max(), 0.3)

    def test_refusals_name_the_cause(self) -> None:
        noon = ("--when", "2026-06-21T12:00Z")
        for cause, options in [
            ("no offset from UTC", (*GOLDEN, "--when", "2026-06-21T12:00")),
            ("latitude: 151.2 is not between -90 and 90", ("--place", "151.2,-33.9", *noon)),
            ("--when needs --place", noon),
            ("--place needs --when", GOLDEN),
            ("later than --when", (*GOLDEN, *noon, "--until", noon[1], "--frames", "2")),
        ]:
            self.assert_refused(cause, "render", "pyramid.obj", *options, "-o", "{frame}.png")

    def test_the_shadow_of_the_sundial_halves_the_line_of_the_hour(self) -> None:
        """Near the gnomon's foot, a line is as wide as the shadow moves in about ten minutes."""
        above = ("--eye", "0,9,0.4", "--target", "0,0,0.4", "--camera-up", "0,0,-1", "--fov", "9")
        # The minutes by which sundials are fast at the year's four extremes, from an almanac.
        for month, day, fast, hour in (
            (2, 11, -14.2, 9), (5, 14, 3.7, 17), (7, 26, -6.5, 8), (11, 3, 16.4, 14)
        ):
            utc = datetime.datetime(2026, month, day, hour, tzinfo=datetime.timezone.utc)
            utc -= datetime.timedelta(minutes=fast + 4 * 28.22)
            self.gnomon("render", "sundial", *above, "--resolution", "300x200", "--when",
                        utc.isoformat(), "--aov", "shadow=shadow.png", "--aov", "id=id.npy",
                        "--metadata", "frame.json")
            ids = {item["name"]: item["id"] for item in read_json("frame.json")["objects"]}
            line = np.load("id.npy") == ids[f"hour {hour}"]
            self.assert_close(pixels("shadow.png")[line].mean() / 255, 0.5, 0.15)


class Hours(CommandTest):
    def sun(self, *args: str) -> str:
        return self.gnomon("sun", "--resolution", "65x65", *args).stdout.decode()

    def test_numbers_and_the_table_of_objects(self) -> None:
        self.sun("stage.json", *EQUINOX, "-o", "hours.npy", "--csv", "objects.csv")
        hours = np.load("hours.npy")
        self.assertEqual((hours.shape, hours.dtype), ((65, 65), np.float32))
        self.assert_close(hours[[0, 12, 32], 32], [0, DAY, DAY], 0.02)
        beside = np.degrees(np.arctan((16 / 8.125 + np.array([-0.5, 0.5])) / 2))
        self.assert_close(hours[32, 48], DAY - np.ptp(beside) / 15, 0.02)

        self.render("stage.json", "--resolution", "65x65", "--aov", "id=id.npy")
        rows = table(Path("objects.csv").read_text())
        self.assertEqual([row["id"] for row in rows], ["1", "2"])
        self.assert_close(float(rows[0]["mean_hours"]), hours[np.load("id.npy") == 1].mean(), 1e-3)

    def test_a_total_on_the_automatic_ground_with_z_up(self) -> None:
        Path("roof.obj").write_text("v 1 1 0\nv -1 1 2\nv 1 1 2\nv -1 -1 2\nv 1 -1 2\nv 1 1 2\n"
                                    "f 2 3 5 4\nv 1 1.01 0\nf 1 6 7\n")
        self.sun("roof.obj", "--up", "z", *EQUINOX, "--until", "2026-03-21", "--total", "--eye",
                 "0,-5,1", "--target", "0,0,0", "-o", "total.npy")
        self.assert_close(np.load("total.npy")[32, 32],
                          2 * (DAY - 2 * np.degrees(np.arctan(0.5)) / 15), 0.04)

    def test_a_picture_has_the_colours_of_its_legend(self) -> None:
        self.sun("stage.json", *EQUINOX, "--resolution", "500x400", "--legend-max", "24.148",
                 "-o", "hours.png")
        picture = pixels("hours.png").astype(int)
        self.assertEqual(picture.shape[:2], (400, 500))
        self.assert_close(picture[200, 250], picture[375, 365], 2)  # the roof, and half the legend

    def test_points_read_alike_however_they_were_saved(self) -> None:
        sheet = ('\ufeffGarden;;\r\nZ (m);X (m);Y (m);Name;nx;ny;nz\r\n0;0;0;"a; ""b""";;;\r\n'
                 "0,5;0;3;=café;1;0;0\r\n;;;\r\n")
        for data, names in [
            (b"0,0,0\n0,3,0.5,1,0,0\n", ["", ""]),
            (b"# metres\n  0 0 0\n\n0  3  0.5  1 0 0", ["", ""]),
            (sheet.encode(), ['a; "b"', "=café"]),
            (sheet.encode("utf-16-be"), ['a; "b"', "=café"]),
            (sheet.replace(";", "\t").encode("utf-16-le"), ['a\t "b"', "=café"]),
        ]:
            Path("points.csv").write_bytes(data)
            rows = table(self.sun("stage.json", *EQUINOX, "--at", "points.csv"))
            self.assert_close([float(row["hours"]) for row in rows], [UNDER_ROOF, DAY / 2], 0.02)
            self.assertEqual([rows[1][axis] for axis in "xyz"], ["0", "3", "0.5"])
            self.assertEqual([row["name"] for row in rows], names)

    def test_a_row_of_totals_is_no_point(self) -> None:
        for text in [
            "name,x,y,z\nTotal eclipse,0,0,0\nTotal,0,0,0\n",
            "x,y,z,name\n0,0,0,Total eclipse\n0,0,0,SUM:\n",
            "bed,x,y,z,id\n1,0,0,0,Total eclipse\nGrand Total,0,0,0,\n",
        ]:
            Path("points.csv").write_text(text)
            done = self.gnomon("sun", "stage.json", *EQUINOX, "--at", "points.csv")
            self.assertEqual([row["name"] for row in table(done.stdout.decode())],
                             ["Total eclipse"])
            self.assertIn(b"points.csv:3: this row is taken for a total", done.stderr)

    def test_an_object_out_of_view_has_no_hours_and_a_warning(self) -> None:
        done = self.gnomon("sun", "stage.json", *EQUINOX, "--resolution=9x9", "--zoom=9", "--csv=-")
        floor, roof = table(done.stdout.decode())
        self.assertEqual((floor["pixels"], floor["mean_hours"], roof["pixels"]), ("0", "", "81"))
        self.assertIn(b"nothing of 1 of the 2 objects", done.stderr)

    def test_an_option_without_effect_gives_a_warning(self) -> None:
        study = ("sun", "stage.json", *EQUINOX, "--resolution=9x9")
        self.assertEqual(self.gnomon(*study, "--no-caps", "--aa=1", "-o", "a.png").stderr, b"")
        self.gnomon(*study, "-o", "plain.npy")
        for name, *value in ["edges"], ["exposure", "2"], ["aa", "8"], ["legend-max", "5"]:
            done = self.gnomon(*study, f"--{name}", *value, "-o", "given.npy")
            self.assertIn(f"warning: --{name} has no effect", done.stderr.decode())
            self.assertEqual(listing()["given.npy"], listing()["plain.npy"])
        self.assertRegex(self.sun("--help"), r"Picture:\n  --resolution .*\n  --aa .*\n  --section")

    def test_a_scene_file_gives_the_place(self) -> None:
        self.sun("sundial", "--date", "2026-06-21", "-o", "own.npy")
        self.sun("sundial", "--date", "2026-06-21", "--place", "36.38,28.22", "-o", "given.npy")
        self.assertEqual(listing()["own.npy"], listing()["given.npy"])

    def test_refusals_name_the_cause(self) -> None:
        Path("good.csv").write_text("0,0,0\n")
        Path("book.xlsx").write_bytes(b"PK\3\4\0")
        Path("cut.txt").write_bytes("0,0,0\n".encode("utf-16")[:-1])
        Path("bad.csv").write_text("x,y,z\n0,0,0\n1,two,3\n")
        for cause, options in [
            ("needs a place", EQUINOX[2:]),
            ("needs a day", EQUINOX[:2]),
            ('unknown option "--shadows"', (*EQUINOX, "--shadows", "off")),
            ("has no day 30", (*EQUINOX, "--until", "2026-02-30")),
            ("before the first", (*EQUINOX, "--until", "2026-01-01")),
            ('bad.csv:3: y is "two"', (*EQUINOX, "--at", "bad.csv")),
            ("book.xlsx: this is not text", (*EQUINOX, "--at", "book.xlsx")),
            ("cut.txt: cannot read this UTF-16", (*EQUINOX, "--at", "cut.txt")),
            ("good.csv", (*EQUINOX, "--at", "good.csv", "--csv", "good.csv")),
        ]:
            self.assert_refused(cause, "sun", "stage.json", *options, "-o", "hours.npy")


if __name__ == "__main__":
    unittest.main()
