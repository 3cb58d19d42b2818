"""Recipes in the README and docs/ run as written, and the generated manuals know every option."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from command import DOCS, GNOMON, CommandTest, blocks, indented_commands, listing

PAGE = DOCS / "commands.md"
ENVIRONMENTS = DOCS / "environments.md"
README = DOCS.parent / "README.md"
MANUALS = Path(GNOMON).parent / "manual"

# Appended to the page's Python: its points lie on the pyramid.
ON_THE_PYRAMID = """
assert len(points) > 1000 and -1e-3 < points[:, 1].min() and 1.45 < points[:, 1].max() < 1.501
assert abs(points[:, [0, 2]]).max() < 1.001
"""


class Page(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        for name in "model.glb", "part.stl":
            subprocess.run(
                ["assimp", "export", "pyramid.obj", name], capture_output=True, check=True
            )
        Path("models").mkdir()
        for name in "a.glb", "b.glb":
            shutil.copy("model.glb", f"models/{name}")

    def run_scripts(self, scripts: list[str]) -> None:
        env = {
            **os.environ,
            "PATH": f"{Path(GNOMON).parent}:{os.environ['PATH']}",
            "PARALLEL_HOME": os.getcwd(),
            "SLURM_ARRAY_TASK_ID": "16",
        }
        for script in scripts:
            subprocess.run(["bash", "-ec", script], env=env, check=True)

    def test_readme(self) -> None:
        self.run_scripts(blocks("sh", README))
        self.assertEqual(listing()["color.png"], listing()["model.png"])
        self.assertEqual(set(listing("thumbnails")), {"a.png", "b.png"})

    def test_environments(self) -> None:
        self.run_scripts(blocks("sh", ENVIRONMENTS))
        Path("page.json").write_text(blocks("json", ENVIRONMENTS)[0], encoding="utf-8")
        for name, options in {
            "file": [],
            "given": ["--environment=sky", "--environment-rotate=90", "--show-environment"],
            "turned": ["--environment-rotate=0"],
            "black": ["--environment-intensity=0"],
            "none": ["--environment=none", "--background=0,0,0"],
        }.items():
            self.gnomon("render", "page.json", "--resolution=64x48", *options, "-o", name + ".png")
        pictures = listing()
        self.assertEqual(pictures["file.png"], pictures["given.png"])
        self.assertNotEqual(pictures["file.png"], pictures["turned.png"])
        self.assertEqual(pictures["black.png"], pictures["none.png"])

    def test_recipes(self) -> None:
        # limits.py runs the server's recipe, since no sanitizer fits under its cap on memory.
        uncapped = [script for script in blocks("sh", PAGE) if "prlimit" not in script]
        self.run_scripts(uncapped + blocks("bash", PAGE))
        subprocess.check_call([sys.executable, "-c", blocks("python", PAGE)[0] + ON_THE_PYRAMID])

        self.assertEqual(len(listing("turn")), 12)
        self.assertEqual(listing("farm", records=True), listing("turn", records=True))
        self.assertEqual(set(listing("thumbnails")), {"a.png", "b.png"})
        self.assertEqual(
            set(listing("views")), {"a/0015.png", "a/0031.png", "b/0011.png", "b/0027.png"}
        )

    def test_every_other_page(self) -> None:
        for page in sorted(DOCS.glob("*.md")):
            if page.name not in ("commands.md", "environments.md"):
                with self.subTest(page.name):
                    self.run_scripts(blocks("sh", page))

    def test_the_scene_files_and_cameras_of_their_page(self) -> None:
        still_life, cameras, settings = blocks("json", DOCS / "scene-file.md")
        Path("cameras.json").write_text(cameras, encoding="utf-8")
        for text in still_life, settings:
            Path("page.json").write_text(text, encoding="utf-8")
            self.render("page.json", "--strict", "--cameras=cameras.json", "-o", "out/{frame}.png")
            self.assertEqual(len(listing("out")), 2)

    def test_indented_commands(self) -> None:
        """view_window.py runs the viewer's. Timings are cut short, and a small scene stands in for
        the whole suite, which bench.py runs."""
        commands = [line for line in indented_commands() if not line.startswith("gnomon view")]
        self.assertGreater(len(commands), 3)
        for line in commands:
            if line.startswith("gnomon bench"):
                line = line.replace("bench --", "bench stage.json --")
                line += " --frames 1 --resolution 48x32"
            self.run_scripts([line])


class Manuals(CommandTest):
    def complete(self, *words: str) -> list[str]:
        script = (
            'source "$0"; COMP_WORDS=(gnomon "$@"); COMP_CWORD=$#; _gnomon; echo "${COMPREPLY[@]}"'
        )
        return subprocess.check_output(
            ["bash", "-c", script, MANUALS / "gnomon", *words], text=True
        ).split()

    def test_every_option_of_every_command_is_listed(self) -> None:
        commands = re.findall(r"^  (\w+) ", self.gnomon("--help").stdout.decode(), re.MULTILINE)
        self.assertEqual(self.complete(""), commands)
        man, zsh, fish = (
            (MANUALS / name).read_text(encoding="utf-8")
            for name in ("gnomon.1", "_gnomon", "gnomon.fish")
        )
        for command in commands:
            self.assertIn(f"`gnomon {command}", PAGE.read_text(encoding="utf-8"))
            text = self.gnomon(command, "--help").stdout.decode()
            options = re.findall(r"^  (?:-\w, )?--([\w-]+)", text, re.MULTILINE)
            self.assertEqual(self.complete(command, "--"), [f"--{x}" for x in [*options, "help"]])
            for option in options:
                self.assertIn(f"--{option}\\fR", man.replace("\\-", "-").replace("\\&", ""))
                self.assertRegex(zsh, rf"--{option}=?\[")
                self.assertIn(f"{command}' -l {option} ", fish)

    def test_bash_completes_values(self) -> None:
        self.assertEqual(self.complete("render", "--shadows", "p"), ["pcf", "pcss"])
        self.assertEqual(self.complete("render", "--up", "="), ["y", "z", "x"])
        self.assertEqual(self.complete("render", "--view", "b"), ["back", "bottom"])
        self.assertEqual(self.complete("render", "-o", "sta"), ["stage.json"])
        self.assertEqual(
            self.complete("render", "p"), ["point", "projector", "point-cloud", "pyramid.obj"]
        )

    def test_every_listed_example_renders(self) -> None:
        names = [line.split()[0] for line in self.gnomon("examples").stdout.decode().splitlines()]
        self.render(*names, "-o", "out/{name}.png")
        self.assertEqual(len(set(listing("out").values())), len(names))


if __name__ == "__main__":
    unittest.main()
