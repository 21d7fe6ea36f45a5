"""Includes point one way: up the table of folders in docs/architecture.md."""

import re
import unittest

from includes import ROOT, headers, included_by

FOLDERS = re.findall(r"^\| `(\w+)/` \|", (ROOT.parent / "docs/architecture.md").read_text(), re.MULTILINE)
EDGES = [(name, part) for name in headers() if name.count("/") > 1 for part in included_by(name)]


def folder(name):
    return name.split("/")[1]


class Layers(unittest.TestCase):
    def refuse(self, is_wrong):
        self.assertGreater(len(EDGES), 1000)
        self.assertEqual([f"{name} includes {part}" for name, part in EDGES if is_wrong(name, part)], [])

    def test_the_table_lists_every_folder(self):
        self.assertEqual(
            sorted(FOLDERS), sorted(path.name for path in (ROOT / "dsekit").iterdir() if path.is_dir())
        )

    def test_a_folder_includes_only_those_above_it(self):
        self.refuse(
            lambda name, part: (
                part.startswith("dsekit/") and FOLDERS.index(folder(part)) > FOLDERS.index(folder(name))
            )
        )

    def test_domains_know_nothing_of_language_models(self):
        self.refuse(
            lambda name, part: (
                folder(name) == "domains" and part.startswith(("dsekit/llm/", "dsekit/agents/"))
            )
        )

    def test_what_needs_no_linking_includes_no_json(self):
        unlinked = FOLDERS[: FOLDERS.index("io")]
        self.refuse(lambda name, part: folder(name) in unlinked and part.startswith("boost/json"))

    def test_no_include_is_relative(self):
        self.refuse(lambda name, part: part.startswith(".") or (ROOT / name).parent.joinpath(part).is_file())
