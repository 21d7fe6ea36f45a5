"""Runs the dsekit command in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DSEKIT = str(Path(os.environ.get("DSEKIT", ROOT / "build/bin/dsekit")).resolve())
SHARED = (ROOT / os.environ.get("DSEKIT_SHARED", "../shared")).resolve()


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def dsekit(self, *arguments, code=0, **options):
        done = subprocess.run(
            [DSEKIT, *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=300,
            **options,
        )
        self.assertEqual(done.returncode, code, done.stderr)
        return done

    def start(self, *arguments, **options):
        """Starts the command without waiting for it. It is killed at the end of the test."""
        process = subprocess.Popen(
            [DSEKIT, *map(str, arguments)],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def json(self, *arguments, **options):
        return json.loads(self.dsekit(*arguments, "--json", **options).stdout)

    def trials(self, run, *arguments):
        lines = self.dsekit("export", run, "--format", "jsonl", *arguments).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def assert_refused(self, words, *arguments, **options):
        self.assertIn(words, self.dsekit(*arguments, code=2, **options).stderr)

    def write(self, name, contents):
        path = self.folder / name
        path.write_text(contents if isinstance(contents, str) else json.dumps(contents))
        return path

    def need_openvino(self):
        if not (Path(DSEKIT).parents[1] / "lib/dsekit/libdsekit_openvino.so").exists():
            self.skipTest("built without OpenVINO")

    def shared(self, name):
        if not (SHARED / name).exists():
            self.skipTest(f"no {SHARED / name}")
        return SHARED / name
