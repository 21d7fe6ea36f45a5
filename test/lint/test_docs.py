"""The manual's C++ is that of the compiled examples, and its links lead somewhere."""

import re
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
README = PROJECT / "README.md"
PAGES = [README, PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^ *```(\S*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def unindented(code):
    return "\n" + "".join(line.strip() + "\n" for line in code.splitlines())


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The relative ones, as (target, anchor)."""
    for link in re.findall(r"\]\((\S+?)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        if "://" not in path:
            yield (page.parent / path).resolve() if path else page, anchor


class Manual(unittest.TestCase):
    maxDiff = None

    def test_cpp_is_quoted_from_the_examples(self):
        # OpenVINO's headers are too slow to compile once more for an example, so its tests stand in.
        sources = [*PROJECT.glob("examples/**/*.[ch]pp"), *PROJECT.glob("test/**/openvino/*_test.cpp")]
        examples = [unindented(path.read_text()) for path in sources]
        snippets = [
            (page.name, code)
            for page in PAGES
            for language, code in BLOCK.findall(page.read_text())
            if language.lower() in ("cpp", "c++")
        ]
        self.assertGreater(len(snippets), 20)
        strays = [(name, code) for name, code in snippets if not any(unindented(code) in e for e in examples)]
        self.assertEqual(strays, [])

    def test_links_lead_somewhere(self):
        every = [(page, target, anchor) for page in PAGES for target, anchor in links(page)]
        self.assertGreater(len(every), 100)
        broken = [
            f"{page.name}: {target.name}#{anchor}"
            for page, target, anchor in every
            if not target.exists() or (anchor and anchor not in anchors(target))
        ]
        self.assertEqual(broken, [])

    def test_the_readme_leads_to_every_page(self):
        linked = {target for target, _ in links(README)}
        self.assertEqual([page.name for page in (PROJECT / "docs").rglob("*.md") if page not in linked], [])
