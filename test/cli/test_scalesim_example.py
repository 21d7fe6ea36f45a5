"""The study in examples/scalesim."""

import json
import subprocess

from harness import ROOT, CommandTest

STUDY = ROOT / "examples/scalesim/study.json"


class ScaleSimExample(CommandTest):
    def test_the_study_is_valid(self):
        self.assertIn("ifmap_kib + filter_kib <= 6", self.dsekit("describe", STUDY).stdout)

    def test_a_design_gets_the_simulators_counts(self):
        if subprocess.run(["python3", "-c", "import scalesim"], capture_output=True, check=False).returncode:
            self.skipTest("needs the packages of examples/scalesim/requirements.txt")
        design = {"rows": 16, "columns": 8, "dataflow": "ws", "ifmap_kib": 2, "filter_kib": 2}
        result = self.json("evaluate", STUDY, input=json.dumps(design))
        self.assertEqual(result["metrics"], {"cycles": 8597, "ifmap_reads": 76800, "filter_reads": 12800})
