"""The true sun and its hours equal the commands'."""

import datetime
import unittest

import numpy as np
from command import CommandTest, pixels

import gnomon

SYDNEY = (-33.87, 151.21)
AFTERNOON = datetime.datetime.fromisoformat("2026-12-21T15:30:00+11:00")


class SunTest(CommandTest):
    def test_the_true_sun(self):
        self.assert_close(gnomon.sun_position(SYDNEY, AFTERNOON), (276.474, 54.277), 0.005)
        scene = gnomon.load("stage.json")
        self.assertIsNone(scene.sun)
        scene.set_sun(SYDNEY, AFTERNOON, north=30)
        self.assertEqual(scene.sun, {"place": SYDNEY, "when": AFTERNOON.isoformat(), "north": 30})
        self.render("stage.json", "--place=-33.87,151.21", "--when", AFTERNOON.isoformat(),
                    "--north", "30", "-o", "sun.png")
        frame = gnomon.render(scene, resolution=(64, 64))
        self.assert_same(frame.color[..., :3], pixels("sun.png"))

    def test_hours_at_pixels_and_at_their_points(self):
        scene = gnomon.load("stage.json")
        scene.set_sun(SYDNEY, AFTERNOON)
        dates = {"date": datetime.date(2026, 11, 1), "until": "2026-11-30"}
        hours = gnomon.sun_hours(scene, resolution=(64, 64), **dates)
        self.gnomon("sun", "stage.json", "--place=-33.87,151.21", "--date=2026-11-01",
                    "--until=2026-11-30", "--resolution=64x64", "-o", "hours.npy")
        self.assert_same(hours, np.load("hours.npy"))

        frame = gnomon.render(scene, resolution=(64, 64), outputs=("position", "normal", "id"))
        seen = frame.id > 0
        at_points = gnomon.sun_hours(
            scene, points=frame.position[seen], normals=frame.normal[seen], **dates
        )
        self.assertGreater(np.ptp(at_points), 1)
        self.assert_close(at_points, hours[seen], 0.03)

    def test_an_option_without_effect_gives_a_warning(self):
        study = {"place": SYDNEY, "date": "2026-01-01", "resolution": (8, 8)}
        scene = gnomon.load("stage.json")
        with self.assertWarnsRegex(UserWarning, "^shadows has no effect"):
            hours = gnomon.sun_hours(scene, **study, shadows="off")
        self.assert_same(hours, gnomon.sun_hours(scene, **study))

    def test_refusals(self):
        scene, day = gnomon.Scene(), {"date": "2026-01-01"}
        for cause, call in {
            "no offset from UTC": lambda: scene.set_sun(SYDNEY, AFTERNOON.replace(tzinfo=None)),
            "latitude": lambda: gnomon.sun_position(SYDNEY[::-1], AFTERNOON),
            "place": lambda: gnomon.sun_hours(scene, **day),
            "not finite": lambda: gnomon.sun_hours(
                scene, place=SYDNEY, points=[[0, np.nan, 0]], **day
            ),
            "normals": lambda: gnomon.sun_hours(scene, place=SYDNEY, normals=[[0, 1, 0]], **day),
            "one Camera": lambda: gnomon.sun_hours(scene, [], place=SYDNEY, **day),
        }.items():
            self.assertRaisesRegex(gnomon.Error, cause, call)


if __name__ == "__main__":
    unittest.main()
