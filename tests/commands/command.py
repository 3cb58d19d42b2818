"""What the tests of the gnomon command share: a scratch folder with small scenes, and a runner."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

GNOMON = os.path.abspath(os.environ["GNOMON"])
DOCS = Path(__file__).resolve().parents[2] / "docs"

# A square from -1 to 1 in X and Z that faces up.
SQUARE = "v -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nf 1 2 3 4\n"
PYRAMID = SQUARE + "v 0.3 1.5 0.1\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n"

# Seen from above, with +X to the right, a floor unit is 8 pixels of 64: the floor covers pixels
# 8 to 55, the roof 24 to 39, and its shadow lies 16 pixels to the right of the roof.
STAGE: dict[str, Any] = {
    "version": 1,
    "camera": {"position": [0, 4, 0], "target": [0, 0, 0], "up": [0, 0, -1], "fov": 90},
    "ambient": [0.125, 0.125, 0.125],
    "background": [0, 0, 1],
    "lights": [
        {"type": "directional", "direction": [0.75, -1, 0], "intensity": 0.5},
        {"type": "point", "position": [0, 3, 0], "intensity": 0.25},
    ],
    "objects": [
        {"model": "square.obj", "scale": 3, "color": [1, 1, 1]},
        {"model": "square.obj", "scale": 0.5, "translate": [0, 2, 0], "color": [1, 0, 0]},
    ],
}


def pixels(path: str) -> NDArray[Any]:
    with Image.open(path) as image:
        return np.array(image)


def read_json(path: str) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def listing(folder: str = ".", records: bool = False) -> dict[str, bytes]:
    """Every file in and below the folder, hidden ones too; those for --resume only on request."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    wanted = (path for path in files if records or path.suffix != ".done")
    return {str(path.relative_to(folder)): path.read_bytes() for path in wanted}


def blocks(language: str, page: Path) -> list[str]:
    """A page's fenced blocks of code in one language."""
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def indented_commands() -> list[str]:
    """The calls of gnomon in the docs' indented blocks, without their comments."""
    pages = (page.read_text(encoding="utf-8") for page in sorted(DOCS.glob("*.md")))
    text = re.sub(r"^```.*?^```", "", "".join(pages), flags=re.DOTALL | re.MULTILINE)
    return re.findall(r"^    (gnomon [^#\n]*)", text, re.MULTILINE)


def write_textured(name: str, texture: str) -> None:
    """NAME.obj is a square whose material names the texture."""
    Path(f"{name}.mtl").write_text(f"newmtl m\nKd 1 1 1\nmap_Kd {texture}\n")
    Path(f"{name}.obj").write_text(
        f"mtllib {Path(name).name}.mtl\nusemtl m\nvt 0.5 0.5\n"
        + SQUARE.replace("f 1 2 3 4", "f 1/1 2/1 3/1 4/1")
    )


class CommandTest(unittest.TestCase):
    """Runs each test in a folder of its own, with square.obj, pyramid.obj and stage.json."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)
        Path("square.obj").write_text(SQUARE)
        Path("pyramid.obj").write_text(PYRAMID)
        Path("stage.json").write_text(json.dumps(STAGE))

    def gnomon(
        self, *args: str, status: int = 0, **options: Any
    ) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run([GNOMON, *args], capture_output=True, check=False, **options)
        self.assertEqual(done.returncode, status, done.stderr.decode(errors="replace"))
        return done

    def render(
        self, *args: str, status: int = 0, **options: Any
    ) -> subprocess.CompletedProcess[bytes]:
        return self.gnomon("render", "--resolution", "64x64", *args, status=status, **options)

    def assert_refused(self, cause: str, *args: str, status: int = 2, **options: Any) -> None:
        """The command fails with one line that names the cause, and changes no file."""
        before = listing(records=True)
        done = self.gnomon(*args, status=status, **options)
        self.assertRegex(done.stderr.decode(), r"\Agnomon: [^\n]*\n\Z")
        self.assertIn(cause, done.stderr.decode())
        self.assertEqual(listing(records=True), before)

    def assert_same(self, actual: Any, expected: Any) -> None:
        self.assert_not_vacuous(actual, expected)
        np.testing.assert_array_equal(actual, expected)

    def assert_close(self, actual: Any, expected: Any, tolerance: float) -> None:
        self.assert_not_vacuous(actual, expected)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, equal_nan=False)

    def assert_not_vacuous(self, actual: Any, expected: Any) -> None:
        """NumPy finds an empty selection equal to any number."""
        self.assertTrue(np.size(actual) > 0 and np.size(expected) > 0, "nothing is compared")
