"""The library from outside: its exports, its header, and the C example in docs/examples."""

import os
import re
import subprocess
import unittest
from pathlib import Path

import numpy as np

from command import DOCS, GNOMON, CommandTest, pixels

HEADER = DOCS.parent / "include" / "gnomon.h"
EXAMPLES = DOCS / "examples"
LIBRARIES = Path(GNOMON).parent.parent / "include"
LINKED = {**os.environ, "LD_LIBRARY_PATH": str(LIBRARIES)}


def symbols(library: str, *options: str) -> set[str]:
    table = subprocess.check_output(["nm", "-P", *options, LIBRARIES / library], text=True)
    return {line.split()[0].split("@")[0] for line in table.splitlines() if " " in line}


class Library(CommandTest):
    def test_both_forms_export_the_header_and_nothing_else(self) -> None:
        declared = set(re.findall(r"^GN_API [^(]*?(\w+)\(", HEADER.read_text(), re.MULTILINE))
        self.assertEqual(symbols("libgnomon.so", "--dynamic", "--defined-only"), declared)
        self.assertEqual(symbols("libgnomon.a", "--extern-only", "--defined-only"), declared)

    def test_it_cannot_print_exit_or_call_inexact_mathematics(self) -> None:
        banned = r"stdout|stderr|printf|puts|perror|_?exit|setlocale|setenv|rand"
        inexact = r"(a?(sin|cos|tan)h?|sincos|atan2|exp2?|log(2|10)?|pow|hypot|cbrt)f?"
        used = symbols("libgnomon.so", "--dynamic", "--undefined-only")
        self.assertIn("free", used)
        self.assertEqual([name for name in used if re.fullmatch(f"{banned}|{inexact}", name)], [])

    def build_and_run(self, compiler: str, source: Path, *options: str) -> bytes:
        flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{HEADER.parent}", *options]
        libraries = [f"-L{LIBRARIES}", "-lgnomon"]
        subprocess.check_call([compiler, *flags, source, *libraries, "-o", "user"])
        return subprocess.check_output("./user", env=LINKED)

    def test_cpp_can_call_it(self) -> None:
        source = Path("user.cpp")
        source.write_text(
            '#include <gnomon.h>\n#include <cstdio>\nint main() { printf("%s", gn_version()); }\n'
        )
        version = self.build_and_run("c++", source, "-std=c++11")
        self.assertEqual(self.gnomon("--version").stdout, b"gnomon " + version + b"\n")

    def test_the_c_example_casts_its_shadow_two_units_to_the_right(self) -> None:
        self.build_and_run("cc", EXAMPLES / "triangle.c", "-std=c11")
        picture = pixels("triangle.png")
        unit = 180 / np.tan(np.radians(22.5)) / np.hypot(4, 6)  # in pixels, along the X axis
        row = picture[180, :, 0]
        dark = np.flatnonzero(row[120:520] < 120) + 120.5  # centres, under half lit
        self.assert_close(dark[[0, -1]], [320 + 1.5 * unit, 320 + 2.5 * unit], 1.5)
        self.assertGreater(row[320], 150)


if __name__ == "__main__":
    unittest.main()
