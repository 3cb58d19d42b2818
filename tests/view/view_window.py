"""`gnomon view` in a real window under Xvfb, driven by xdotool.

Nothing waits for a fixed time: every step polls for its effect."""

import json
import os
import shlex
import subprocess
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from command import (
    GNOMON,
    SQUARE,
    STAGE,
    CommandTest,
    indented_commands,
    listing,
    pixels,
    read_json,
    write_textured,
)
from numpy.typing import NDArray
from PIL import Image, ImageGrab

PATIENCE = 60  # seconds, on a machine that is busy with other things
SIZE = (480, 320)
HEADLESS = {
    name: value
    for name, value in os.environ.items()
    if name not in ("DISPLAY", "WAYLAND_DISPLAY") and not name.startswith("SDL_")
}


def stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    process.communicate()


class Window(CommandTest):
    """There is no window manager, so the window lies where it is put, and gets every key."""

    display: str

    @classmethod
    def setUpClass(cls) -> None:
        server = subprocess.Popen(
            "Xvfb -displayfd 1 -screen 0 800x600x24 -dpi 96 -nolisten tcp -noreset".split(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        cls.addClassCleanup(stop, server)
        assert server.stdout
        cls.display = f":{int(server.stdout.readline())}"

    def setUp(self) -> None:
        super().setUp()
        self.env = {**HEADLESS, "DISPLAY": self.display}
        self.size = SIZE

    def xdotool(self, command: str) -> str:
        words = ["xdotool", *shlex.split(command)]
        done = subprocess.run(words, env=self.env, capture_output=True, check=False)
        return done.stdout.decode().strip()

    def until(self, what: str, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertIsNone(self.viewer.poll(), f"the viewer ended before {what}")
            self.assertLess(time.monotonic(), deadline, f"gave up waiting until {what}")
            time.sleep(0.02)

    def open(self, *args: str, title: str = " - gnomon", stdin: Any = None) -> None:
        """Returns once the title shows that the input has loaded."""
        command = [GNOMON, "view", "--resolution", "{}x{}".format(*SIZE), *args]
        self.viewer = subprocess.Popen(command, env=self.env, stdin=stdin, stderr=subprocess.PIPE)
        self.addCleanup(stop, self.viewer)
        search = f"search --onlyvisible --name '{title}$'"
        self.until("there is a window", lambda: self.xdotool(search))
        self.window = self.xdotool(search)
        self.xdotool(f"windowmove --sync {self.window} 0 0 mousemove 240 160")

    def quit(self) -> str:
        self.xdotool("key q")
        messages = self.viewer.communicate(timeout=PATIENCE)[1].decode()
        self.assertEqual(self.viewer.returncode, 0, messages)
        return messages

    def drag(self, start: tuple[int, int], end: tuple[int, int]) -> None:
        self.xdotool("mousemove {} {} mousedown 1 mousemove {} {} mouseup 1".format(*start, *end))

    def screen(self) -> NDArray[Any]:
        return np.array(ImageGrab.grab((0, 0, *self.size), xdisplay=self.display))

    def rendered(self, *args: str) -> NDArray[Any]:
        self.gnomon("render", "--resolution", "{}x{}".format(*self.size), *args, "-o", "want.png")
        return pixels("want.png")

    def until_shown(self, picture: NDArray[Any]) -> None:
        """Above the bottom 50 rows, where the hint and the timeline lie."""
        picture = picture if picture.ndim == 3 else picture[..., None]
        self.until("the picture is shown", lambda: (self.screen() == picture)[:-50].all())

    def close_lesson(self, example: str) -> None:
        """Its card covers the top of the example, until Esc."""
        picture = self.rendered(example)

        def covered() -> bool:
            same = self.screen() == picture
            return bool(same[100:-50].all() and same[20:40].mean() < 0.5)

        self.until("the lesson is shown", covered)
        self.xdotool("key Escape")
        self.until_shown(picture)

    def save(self, key: str, path: str) -> None:
        self.xdotool(f"key {key}")
        self.until(f"{path} is saved", Path(path).exists)

    def test_the_window_and_f12_equal_render(self) -> None:
        options = ["pyramid.obj", "--shadows", "hard", "--exposure", "0.5", "--view", "70,30"]
        self.open(*options, "-o", "shot.png", "--aov", "depth=shot.npy")
        want = self.rendered(*options, "--aov", "depth=want.npy")
        self.until_shown(want)
        self.xdotool("key h Tab l i F12")
        self.assertEqual(self.quit(), "")
        self.assert_same(pixels("shot.png"), want)
        self.assert_same(np.load("shot.npy"), np.load("want.npy"))

    def test_without_input_it_shows_the_showcase_and_then_the_next_example(self) -> None:
        self.open(title="showcase - gnomon")
        self.close_lesson("showcase")
        self.xdotool("key Next")
        self.close_lesson("sun")

    def test_a_saved_scene_reproduces_the_view(self) -> None:
        self.open("pyramid.obj")
        first = self.rendered("pyramid.obj")
        self.drag((200, 100), (260, 130))
        self.xdotool("click 4 key m m keydown ctrl")
        self.drag((200, 100), (300, 110))
        self.xdotool("keyup ctrl")
        self.save("F2", "pyramid-0001.json")
        self.save("F12", "pyramid-0001.png")
        want = self.rendered("pyramid-0001.json")
        self.assert_same(pixels("pyramid-0001.png"), want)
        self.assertGreater((want != first).mean(), 0.05)
        self.until_shown(want)

        before = listing()
        self.xdotool("key Return")
        self.save("F2", "pyramid-0002.json")
        self.save("F12", "pyramid-0002.png")
        self.assertLess(before.items(), listing().items())

    def test_a_view_with_z_up_is_saved(self) -> None:
        self.open("pyramid.obj", "--up=z")
        self.save("F2", "pyramid-0001.json")
        self.drag((200, 100), (260, 100))
        self.xdotool("keydown ctrl")
        self.drag((200, 100), (300, 110))
        self.xdotool("keyup ctrl")
        self.save("F2", "pyramid-0002.json")
        self.save("F12", "pyramid-0001.png")
        before, after = (read_json(f"pyramid-000{n}.json")["camera"]["position"] for n in (1, 2))
        self.assertGreater(abs(after[0] - before[0]), 0.1)
        self.assert_close(after[2], before[2], 1e-6)
        self.assert_same(pixels("pyramid-0001.png"), self.rendered("pyramid-0002.json"))

    def test_the_wheel_zooms_towards_the_pointer(self) -> None:
        self.open("stage.json")
        self.xdotool("mousemove 320 160 click 4")
        self.save("F2", "stage-0001.json")
        camera = read_json("stage-0001.json")["camera"]
        self.assert_close(camera["position"], [2 - 2 / 1.15, 4 / 1.15, 0], 0.005)

    def test_a_middle_click_centres_on_the_surface(self) -> None:
        self.open("stage.json")
        self.xdotool("mousemove 260 160 click 2")
        self.save("F2", "stage-0001.json")
        self.assert_close(read_json("stage-0001.json")["camera"]["target"], [0.25, 2, 0], 0.01)

    def test_what_keys_and_the_panel_choose_is_saved(self) -> None:
        self.open("stage.json")
        self.xdotool("key e s bracketright o Down Down Delete")
        self.xdotool("mousemove 310 30 click 1 mousemove 310 150 click 1 key u")  # Add a light
        self.save("F2", "stage-0001.json")
        self.save("F12", "stage-0001.png")
        saved = read_json("stage-0001.json")
        self.assertEqual(saved["hidden"], [2])
        self.assertEqual([light["type"] for light in saved["lights"]], ["directional", "point"])
        self.assertIn("15:10", saved["sun"]["when"])
        self.assertLessEqual({"edges", "section"}, saved["settings"].keys())
        want = self.rendered("stage-0001.json")
        self.assert_same(pixels("stage-0001.png"), want)
        self.until_shown(want)

    def test_the_model_hides_the_grid(self) -> None:
        self.open("pyramid.obj")
        plain = self.rendered("pyramid.obj", "--aov", "id=id.npy")
        self.until_shown(plain)
        self.xdotool("key g")
        self.until("there is a grid", lambda: (self.screen() != plain)[:-90].mean() > 0.02)
        drawn = (self.screen() != plain).any(axis=2)[:-90]
        model = np.load("id.npy") > 0
        inside = np.all([np.roll(model, n, axis) for n in (-3, 3) for axis in (0, 1)], axis=0)
        self.assertGreater(inside[:-90].sum(), 1000)
        self.assertFalse((drawn & inside[:-90]).any())

    def test_a_removed_light_is_not_saved(self) -> None:
        self.open("three-lights")
        self.xdotool("key Tab mousemove 310 30 click 1 mousemove 310 195 click 1 key u")
        self.save("F2", "three-lights-0001.json")
        lights = read_json("three-lights-0001.json")["lights"]
        self.assertEqual([light["orbit_seconds"] for light in lights], [-18, 36])
        self.until_shown(self.rendered("three-lights-0001.json"))

    def test_the_probe_stays_inside_a_narrow_window(self) -> None:
        self.open("stage.json")
        self.xdotool("key p mousemove 230 100")
        amber = [0xFF, 0xC4, 0x5C]

        def verdict() -> NDArray[Any]:
            return np.nonzero((abs(self.screen()[118:150] - amber) < 30).all(axis=2))[1]

        self.until("there is a verdict", lambda: verdict().size)
        self.assertGreater(verdict().max(), 220)

    def test_q_sinks_while_flying(self) -> None:
        self.open("pyramid.obj")
        self.save("F2", "pyramid-0001.json")
        self.xdotool("key f")
        self.save("F2", "pyramid-0002.json")
        wide = self.rendered("pyramid-0002.json")
        self.until_shown(wide)
        self.xdotool("keydown q")
        self.addCleanup(self.xdotool, "keyup q")
        self.until("the camera moves", lambda: (self.screen() != wide)[:-50].mean() > 0.01)
        self.xdotool("keyup q key Escape")
        self.save("F2", "pyramid-0003.json")
        before, after = (read_json(f"pyramid-000{n}.json")["camera"] for n in (1, 3))
        self.assertLess(after["position"][1], before["position"][1])
        self.assertEqual((before["fov"], after["fov"]), (30, 60))
        self.assertEqual(self.quit(), "")

    def test_resizing(self) -> None:
        self.open("pyramid.obj")
        for self.size in (333, 501), (700, 203):
            self.xdotool("windowsize {} {} {}".format(self.window, *self.size))
            self.until_shown(self.rendered("pyramid.obj"))
        self.save("F12", "pyramid-0001.png")
        self.assert_same(pixels("pyramid-0001.png"), pixels("want.png"))

    def test_a_reload_keeps_the_camera_and_a_failed_one_the_scene(self) -> None:
        self.open("stage.json")
        self.drag((200, 200), (230, 120))
        self.save("F2", "stage-0001.json")
        Path("new.obj").write_text(SQUARE.replace("f 1 2 3 4", "f 1 2 3"))
        os.replace("new.obj", "square.obj")
        halved = self.rendered("stage-0001.json")
        self.until_shown(halved)

        Path("stage.json").write_text("{")
        red = [0xFF, 0x90, 0x88]
        self.until("the message is shown", lambda: (self.screen() == red).all(axis=2).any())
        self.xdotool("key Escape")
        self.until_shown(halved)
        Path("square.obj").write_text(SQUARE)
        Path("stage.json").write_text(json.dumps(STAGE))
        self.until_shown(self.rendered("stage-0001.json"))
        self.assertRegex(self.quit(), r"gnomon: .*stage\.json:1")

    def test_split_and_other_views(self) -> None:
        options = ["pyramid.obj", "--shadow-size", "128", "--light-samples", "4"]
        self.open(*options)
        left, right = self.rendered(*options), self.rendered(*options, "--shadows", "exact")
        self.xdotool("key x u")
        self.drag((240, 20), (300, 20))
        self.until_shown(np.hstack([left[:, :300], right[:, 300:]]))
        self.rendered(*options, "--aov", "shadow=shadow.png")
        self.xdotool("key x v")
        self.until_shown(pixels("shadow.png"))

    def test_stepping_and_playing(self) -> None:
        self.open("three-lights")
        self.close_lesson("three-lights")
        self.xdotool("key Right Right Right")
        later = self.rendered("three-lights", "--time", "0.1")
        self.until_shown(later)
        self.xdotool("key space")
        self.until("the lights move", lambda: (self.screen() != later).mean() > 0.3)

    def test_at_rest_no_thread_runs(self) -> None:
        def switches() -> list[str]:
            tasks = Path(f"/proc/{self.viewer.pid}/task").glob("*/status")
            lines = (line for task in sorted(tasks) for line in task.read_text().splitlines())
            return [line for line in lines if "ctxt_switches" in line or "(running)" in line]

        def still() -> bool:
            before = switches()
            time.sleep(1)
            return switches() == before and "running" not in "".join(before)

        self.open("stage.json")
        self.xdotool("key Tab i p z 4")
        self.until("every thread sleeps for a whole second", still)

    def test_a_slow_load_leaves_the_window_alive(self) -> None:
        reader, writer = os.pipe()
        with open(reader, "rb") as stdin, open(writer, "wb") as model:
            self.open("-", "-o", "shot.png", title="gnomon", stdin=stdin)
            self.until("it says that it is loading", lambda: self.screen().std() > 5)
            before = self.screen()
            self.xdotool("key F12 h")
            self.until("the keys are shown", lambda: (self.screen() != before).mean() > 0.02)
            model.write(SQUARE.encode())
        self.quit()
        self.assert_same(pixels("shot.png"), self.rendered("square.obj"))

    def test_text_follows_the_scale_of_the_desktop(self) -> None:
        Path("resources").write_text("Xft.dpi: 192\n")
        self.env["XENVIRONMENT"] = os.path.abspath("resources")
        self.open("pyramid.obj")
        want = self.rendered("pyramid.obj")
        hint = 2 * 28
        self.until("the hint is tall", lambda: (self.screen() != want).any((1, 2)).sum() == hint)

    def test_f12_overwrites_no_texture_of_any_input(self) -> None:
        write_textured("poster", "paper.png")
        Image.new("RGB", (2, 2), "lime").save("paper.png")
        before = listing()
        for inputs in ["poster.obj"], ["pyramid.obj", "poster.obj"]:
            self.open(*inputs, "-o", "paper.png")
            self.xdotool("key F12")
            self.assertIn("is an input", self.quit())
            self.assertEqual(listing(), before)

    def test_the_thumbnailer_entry(self) -> None:
        entry = (Path(GNOMON).parent / "desktop" / "gnomon.thumbnailer").read_text()
        command = entry.split("\nExec=")[1].splitlines()[0]
        for field, value in ("%s", "48"), ("%i", "pyramid.obj"), ("%o", "thumbnail"):
            command = command.replace(field, value)
        self.gnomon(*command[command.index(" render ") :].split())
        self.assertEqual(pixels("thumbnail").shape, (48, 48, 4))

    def test_the_benchmark(self) -> None:
        for mover in "camera", "light":
            args = ["stage.json", "--resolution", "90x70", "--benchmark", mover, "--frames", "3"]
            result = json.loads(self.gnomon("view", *args, env=self.env, timeout=PATIENCE).stdout)
            self.assertEqual([result[key] for key in ("frames", "width", "height")], [3, 90, 70])

    def test_the_commands_in_the_docs(self) -> None:
        lines = [line for line in indented_commands() if line.startswith("gnomon view")]
        self.assertGreater(len(lines), 1)
        for args in (shlex.split(line)[2:] for line in lines):
            if "--benchmark" in args:
                args += ["--resolution", "90x70", "--frames", "1"]
                self.gnomon("view", *args, env=self.env, timeout=PATIENCE)
            else:
                self.open(*args)
                self.assertEqual(self.quit(), "")

    def test_refusals(self) -> None:
        self.assert_refused("gnomon render", "view", status=3, env=HEADLESS)
        self.assert_refused("absent.obj", "view", "absent.obj", env=self.env, timeout=PATIENCE)
        self.assert_refused("shot.bmp", "view", "-o", "shot.bmp", env=self.env, timeout=PATIENCE)


if __name__ == "__main__":
    unittest.main()
