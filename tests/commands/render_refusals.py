"""Mistakes and mishaps: a clear message, and no file lost or half written."""

import glob
import os
import re
import resource
import shutil
import signal
import stat
import subprocess
import time
import unittest
from pathlib import Path

from command import GNOMON, CommandTest, listing, pixels, write_textured
from PIL import Image


class Options(CommandTest):
    def test_mistakes_are_refused_before_the_input_is_read(self) -> None:
        for cause, *args in [
            ('"--shadowz"', "--shadowz"),
            ('"-q"', "-q"),
            ("--threads needs a value", "--threads"),
            ("--strict takes no value", "--strict=yes"),
            ("--threads", "--threads", "1.5"),
            ("--threads", "--threads", "0"),
            ("--time", "--time", "nan"),
            ("--resolution", "--resolution", "0x10"),
            ("--resolution", "--resolution", "99999x99999"),
            ("--shadows", "--shadows", "soft"),
            ("--shadow-size", "--shadow-size", "64"),
            ("y|z|x", "--up", "w"),
            ("X,Y,Z", "--eye", "1,2"),
            ("X,Y,Z", "--eye", "1,2,3,4"),
            ("--pose", "--pose", "1,0,0,0,0,1,0,0,0,0,-1,0"),
            ("--pose", "--pose", "1,0,0,0,0,1,0,0,0,0,1,0,3,4,5,1"),
            ("cannot go with", "--view", "0,0", "--camera", "0"),
            ("give one of", "--turntable", "2", "--frames", "2"),
            ("NAME=FILE", "--aov", "depth"),
            ("normal", "--aov", "normals=n.npy"),
            ("not about one light", "--aov", "depth:1=z.npy"),
            ("a face is", "--aov", "map:0:up=z.npy"),
            ("must end in", "--aov", "depth=z.tiff"),
            ("folder does not exist", "--aov", "depth=nowhere/z.npy"),
            ("is a folder", "--metadata", "."),
            ("the fields are", "--metadata", "{nmae}.json"),
            ("--shard", "--shard", "0/2"),
            ("--shard", "--shard", "3/2"),
            ("--shard", "--shard", f"1/{1 << 62}"),
            ("--depth-unit", "--depth-unit", "0.001"),
            ("--reference", "--tolerance", "2"),
        ]:
            with self.subTest(args):
                self.assert_refused(cause, "render", "missing.obj", "-o", "a.png", *args)

    def test_no_option_can_be_abbreviated(self) -> None:
        for command in "render", "diff", "explain", "compare", "bench", "view", "sun":
            text = self.gnomon(command, "--help").stdout.decode()
            names = re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)
            for start in {name[:-1] for name in names} - set(names):
                self.assert_refused(f'unknown option "{start}"', command, "sun", f"{start}=1")
        self.assert_refused("did you mean --color-from-position?", "render", "--color-from", "sun")

    def test_values_and_operands_may_look_like_options(self) -> None:
        shutil.copy("square.obj", "--res.obj")
        self.render("-o", "--out.png", "--", "--res.obj")
        self.assertEqual(pixels("--out.png").shape, (64, 64, 3))

    def test_what_is_missing_is_named(self) -> None:
        self.assert_refused("an input", "render", "-o", "a.png")
        self.assert_refused("an output", "render", "sun")
        self.assert_refused("rendre", "rendre")
        self.assert_refused("--background", "render", "sun", "--background=255,0,0", "-o", "a.png")
        self.assert_refused("--ambient", "render", "sun", "--ambient=0,-1,0", "-o", "a.png")
        Path("pointer.glb").write_text("version https://git-lfs.github.com/spec/v1\n")
        self.assert_refused("git lfs pull", "render", "pointer.glb", "-o", "a.png")
        self.assert_refused("miss?ing.obj", "render", "miss\ning.obj", "-o", "a.png")
        self.assert_refused("has 2", "render", "stage.json", "-o", "a.png", "--aov=shadow:2=s.png")
        self.assert_refused("point light", "render", "stage.json", "--aov=map:0:+x=s.png")


class Viewer(CommandTest):
    def test_without_it_the_message_says_what_to_install(self) -> None:
        done = subprocess.run([shutil.copy(GNOMON, "."), "view"], capture_output=True, check=False)
        self.assertEqual(done.returncode, 3)
        self.assertRegex(done.stderr, rb"libsdl2-dev.*gnomon render")


class Inputs(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        write_textured("poster", "paper.png")
        Image.new("RGB", (2, 2), (0, 255, 0)).save("paper.png")

    def test_no_file_that_was_read_is_overwritten(self) -> None:
        os.symlink("paper.png", "soft.png")
        os.link("paper.png", "hard.png")
        Path("cameras.json").write_text('[{"position": [1, 2, 3]}]')
        for args in [
            ["poster.obj", "-o", "paper.png"],
            ["poster.obj", "-o", "soft.png"],
            ["poster.obj", "-o", "new.png", "--aov", "depth=hard.png"],
            ["poster.obj", "--metadata", "poster.mtl"],
            ["poster.obj", "-o", os.path.abspath("paper.png")],
            ["poster.obj", "-o", "{frame}/../paper.png"],
            ["poster.obj", "-o", "{frame}/../soft.png"],
            ["stage.json", "--metadata", "{name}.json"],
            ["stage.json", "--metadata", "square.obj"],
            ["sun", "--cameras", "cameras.json", "--metadata", "cameras.json"],
            ["sun", "--reference", "paper.png", "-o", "soft.png"],
        ]:
            with self.subTest(args):
                self.assert_refused("is an input", "render", *args)
        self.assert_refused("is an input", "explain", "poster.obj", "-o", "soft.png")
        self.assert_refused("is an input", "diff", "paper.png", "paper.png", "-o", "hard.png")

    def test_a_texture_that_is_not_drawn_is_kept(self) -> None:
        for statement in "map_Ks", "disp -mm 0 1", "newmtl unused\nmap_Kd":
            Path("poster.mtl").write_text(f"newmtl m\n{statement} paper.png\n")
            self.assert_refused("is an input", "render", "poster.obj", "-o", "paper.png")

    def test_the_texture_of_a_later_input_is_kept(self) -> None:
        os.rename("pyramid.obj", "paper.obj")
        texture = Path("paper.png").read_bytes()
        self.render("paper.obj", "poster.obj", "-o", "{name}.png", status=2)
        self.assertEqual(Path("paper.png").read_bytes(), texture)
        self.assertTrue(Path("poster.png").exists())

    def test_the_texture_of_an_input_that_is_never_drawn_is_kept(self) -> None:
        Path("elsewhere").mkdir()
        write_textured("elsewhere/poster", "../paper.png")
        Path("elsewhere/hall.json").write_text(
            '{"version": 1, "objects": [{"model": "../poster.obj"}]}'
        )
        os.rename("pyramid.obj", "elsewhere/paper.obj")
        for other in [
            ["poster.obj"],
            ["elsewhere/hall.json"],
            ["elsewhere/poster.obj", "--allow-folder=."],
        ]:
            with self.subTest(other):
                args = ("elsewhere/paper.obj", *other, "--shard=1/2", "-o", "{name}.png")
                self.assert_refused("is an input", "render", *args)

    def test_an_input_is_kept_on_standard_input_and_output(self) -> None:
        os.symlink("square.obj", "square.png")
        for command in "render", "explain", "compare":
            with self.subTest(command), open("square.obj", "rb") as model:
                self.assert_refused("is an input", command, "-", "-o", "square.png", stdin=model)
        with open("paper.png", "r+b") as texture:
            self.assert_refused("is an input", "diff", "-", "-", "-o", "paper.png", stdin=texture)
            before = listing()
            command_line = [GNOMON, "render", "poster.obj", "-o", "-"]
            done = subprocess.run(command_line, stdout=texture, stderr=subprocess.PIPE, check=False)
            self.assertEqual((done.returncode, listing()), (2, before))

    def test_a_missing_texture_is_a_warning_unless_strict(self) -> None:
        Path("paper.png").unlink()
        self.assert_refused("paper.png", "render", "poster.obj", "-o", "a.png", "--strict")
        self.assertRegex(self.render("poster.obj", "-o", "a.png").stderr, rb"warning: .*paper.png")

    def test_other_folders_must_be_allowed(self) -> None:
        Path("upload").mkdir()
        write_textured("upload/poster", "../paper.png")
        args = ("upload/poster.obj", "--aov", "albedo=a.png")
        self.assertIn(b"--allow-folder", self.render(*args).stderr)
        self.assert_same(pixels("a.png")[32, 32], [255, 255, 255])
        self.render(*args, "--allow-folder", ".")
        self.assert_same(pixels("a.png")[32, 32], [0, 255, 0])

    def test_standard_input_reaches_no_file(self) -> None:
        args = ("render", "-", "-o", "a.png", "--strict")
        self.assert_refused("poster.mtl", *args, input=Path("poster.obj").read_bytes())
        self.assert_refused("standard input", *args, input=Path("stage.json").read_bytes())
        self.assert_refused("empty", *args, input=b"")


class Outputs(CommandTest):
    def test_a_failed_write_leaves_the_old_files(self) -> None:
        def limit_files() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))

        Path("a.png").write_text("old")
        args = ("render", "stage.json", "--resolution=64x64", "-o", "a.png", "--aov=depth=z.npy")
        self.assert_refused("z.npy", *args, status=3, preexec_fn=limit_files)

    def test_an_interrupt_leaves_only_whole_files(self) -> None:
        args = ["square.obj", "--resolution=512x512", "--turntable=10000"]
        with subprocess.Popen([GNOMON, "render", *args, "--aov=normal=out/{frame}.npy"]) as process:
            while len(glob.glob("out/*.npy")) < 3 and process.poll() is None:
                time.sleep(0.001)
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
        for name, data in listing("out").items():
            self.assertRegex(name, r"^\d{4}\.npy$")
            self.assertEqual(len(data), 128 + 512 * 512 * 12)

    def test_a_read_only_folder_is_refused_before_any_work(self) -> None:
        def drop_privileges() -> None:
            if os.getuid() == 0:
                os.setuid(65534)

        Path("locked").mkdir(0o555)
        os.chmod(".", 0o755)
        options = {"executable": shutil.copy(GNOMON, "."), "preexec_fn": drop_privileges}
        for output in "locked/a.png", "locked/{name}/{frame}/a.png":
            self.assert_refused("Permission denied", "render", "sun", "-o", output, **options)

    def test_a_full_device_is_reported(self) -> None:
        self.assert_refused("No space", "render", "square.obj", "-o", "/dev/full", status=3)

    def test_a_link_and_the_mode_of_its_file_are_kept(self) -> None:
        Path("real.png").touch(0o640)
        os.symlink("real.png", "link.png")
        before = set(listing())
        self.render("square.obj", "-o", "link.png")
        self.assertTrue(Path("link.png").is_symlink())
        self.assertEqual(pixels("real.png").shape, (64, 64, 3))
        self.assertEqual(stat.S_IMODE(Path("real.png").stat().st_mode), 0o640)
        self.assertEqual(set(listing()), before)


if __name__ == "__main__":
    unittest.main()
