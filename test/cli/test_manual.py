"""The manual agrees with the command."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import DSEKIT, ROOT, CommandTest

PAGES = {page.name: page.read_text() for page in (ROOT / "docs").glob("*.md")}
MANUAL = "\n".join(PAGES.values())
# (name, second cell) for each name in the first cell of a table's row.
ROWS = [
    (name, second.lower().replace(",", ""))
    for first, second in re.findall(r"^\| (.+?) \|(.*?) \|", MANUAL, re.MULTILINE)
    for name in re.findall(r"`(\w+)`", first)
]


class ManualTest(CommandTest):
    def test_the_simulator_tutorial_works_as_written(self):
        tutorial = PAGES["tutorial-simulator.md"]
        shutil.copytree(ROOT / "examples/cache", self.folder, dirs_exist_ok=True)
        self.assertIn((self.folder / "study.json").read_text(), tutorial)
        done = subprocess.run(
            ["sh", "-ec", "".join(re.findall(r"```sh\n(.*?)```", tutorial, re.DOTALL))],
            cwd=self.folder,
            env={**os.environ, "PATH": f"{Path(DSEKIT).parent}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(re.search(r"\d+ legal designs", tutorial)[0], done.stdout)
        self.assertEqual(len(self.trials("runs/first")), 20)
        self.assertLessEqual(max(t["metrics"]["area_mm2"] for t in self.trials("runs/small", "--front")), 0.3)

    def test_each_listed_option_has_a_row_with_its_default(self):
        listed = self.json("list")
        own = [policy for domain in listed["domains"] for policy in domain["policies"]]
        missing = []
        for entry in listed["domains"] + listed["policies"] + own:
            for option in entry.get("options", []):
                # Tables say in words what 0 and empty text stand for.
                default = "" if option["default"] == "0" else option["default"].strip('"')
                if not any(name == option["name"] and default.lower() in cell for name, cell in ROWS):
                    missing.append(f"{entry['name']}: {option['name']}={default}")
        self.assertEqual(missing, [])

    def test_each_command_and_flag_is_described(self):
        commands = re.findall(r"^  (\w+) ", self.dsekit("--help").stdout, re.MULTILINE)
        self.assertIn("run", commands)
        overview = PAGES["command-line.md"]
        missing = [command for command in commands if not re.search(rf"`{command}[` ]", overview)]
        for command in commands:
            flags = re.findall(r"^  (--[\w-]+)", self.dsekit(command, "--help").stdout, re.MULTILINE)
            missing += [f"{command} {flag}" for flag in flags if not re.search(rf"{flag}(?![\w-])", MANUAL)]
        self.assertEqual(missing, [])
