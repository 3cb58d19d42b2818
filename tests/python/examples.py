"""The examples in docs/python.md run, and what they write is right."""

import subprocess
import sys
import unittest

import numpy as np
from command import DOCS, CommandTest, blocks, pixels

import gnomon


class ExamplesTest(CommandTest):
    def run_example(self, name, count):
        script = DOCS / "examples" / name
        self.assertIn(script.read_text(encoding="utf-8"), blocks("python", DOCS / "python.md"))
        subprocess.check_call([sys.executable, script, ".", str(count)])

    def test_the_first_steps(self):
        for page in DOCS.parent / "README.md", DOCS / "python.md":
            code = next(block for block in blocks("python", page) if "import gnomon" in block)
            subprocess.check_output([sys.executable, "-c", code])

    def test_the_calls_for_the_sun(self):
        (code,) = blocks("python", DOCS / "sun.md")
        names = {"gnomon": gnomon, "points": [[0, 2, 0]], "normals": [[0, 1, 0]]}
        exec(code.replace("house.glb", "pyramid.obj"), names)
        self.assertEqual(names["picture"].shape, (360, 640))
        self.assert_close(names["hours"], [12.1], 0.15)  # in the open, half of the year is day

    def test_the_data_sets_poses_agree_with_its_masks_and_depth(self):
        self.run_example("data_set.py", 4)
        distances = []
        for number in range(4):
            self.assertEqual(pixels(f"{number}.png").shape, (240, 320, 3))
            with np.load(f"{number}.npz") as data:
                for mask, pose in zip(data["masks"][data["classes"] == 1],
                                      data["poses"][data["classes"] == 1]):
                    rows, columns = np.nonzero(mask)
                    rays = np.linalg.inv(data["intrinsics"]) @ [columns, rows, np.ones_like(rows)]
                    points = np.linalg.inv(pose)[:3] @ [*rays * data["depth"][mask], rays[2]]
                    distances += list(np.linalg.norm(points, axis=0))
        self.assertGreater(len(distances), 500)
        self.assert_close(distances, 1, 0.02)  # class 1 is the unit sphere

    def test_the_cloth_falls(self):
        self.run_example("cloth.py", 12)
        lowest = []
        for name in "left-0.png", "left-11.png", "right-11.png":
            picture = pixels(name).astype(int)
            lowest.append(np.nonzero(picture[..., 0] > picture[..., 2] + 30)[0].max())
        self.assertGreater(min(lowest[1:]), lowest[0] + 20)


if __name__ == "__main__":
    unittest.main()
