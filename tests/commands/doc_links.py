#!/usr/bin/python3
"""The docs' links are true. With --update, this corrects those to lines of code instead.

A link such as [`project`](../shadow/maps/lookup_tmpl.c#L29) leads to the line where that function
is defined."""

import re
import sys
import unittest
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGES = {page: page.read_text(encoding="utf-8") for page in DOCS.glob("*.md")}
LINK = re.compile(r"\[`(\w+)`\]\(([^)#]+)#L\d+\)")


def corrected(link: re.Match[str]) -> str:
    name, path = link.groups()
    lines = (DOCS / path).read_text(encoding="utf-8").splitlines()
    found = [i + 1 for i, line in enumerate(lines) if re.match(rf"\w[^(]*\b{name}\(", line)]
    if len(found) != 1:
        raise AssertionError(f"{path} defines {name} {len(found)} times; change the link by hand")
    return f"[`{name}`]({path}#L{found[0]})"


def anchors(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Links(unittest.TestCase):
    def test_each_file_and_heading_exists(self) -> None:
        for page in *PAGES, *DOCS.parent.glob("*.md"):
            text = page.read_text(encoding="utf-8")
            for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
                target = page.parent / (path or page.name)
                self.assertTrue(target.exists(), f"{page.name} links to {path}")
                if anchor and target.suffix == ".md":
                    self.assertIn(anchor, anchors(target), f"{page.name} links to {path}")

    def test_each_line_number_leads_to_its_function(self) -> None:
        links = [link for text in PAGES.values() for link in LINK.finditer(text)]
        self.assertEqual(len(links), sum(text.count("#L") for text in PAGES.values()))
        self.assertGreater(len(links), 10)
        for link in links:
            self.assertEqual(link[0], corrected(link), f"run {__file__} --update")


if __name__ == "__main__":
    if sys.argv[1:] == ["--update"]:
        for page, text in PAGES.items():
            page.write_text(LINK.sub(corrected, text), encoding="utf-8")
    else:
        unittest.main()
