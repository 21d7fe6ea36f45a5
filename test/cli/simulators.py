"""What the tests of simulator commands share."""

import time
from pathlib import Path

from harness import CommandTest

# Notes its start, waits for the file `go`, and reports x.
GATED = "echo {x} $$ >>{base}/starts; until [ -e {base}/go ]; do sleep 0.05; done; echo '{\"y\": {x}}'"


def wait_until(condition, seconds=120):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)
    return value


def alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class SimulatorTest(CommandTest):
    def study(self, command, objectives=None, **evaluator):
        if isinstance(command, str):
            command = ["sh", "-c", command]
        study = {
            "parameters": {"x": {"min": 1, "max": 1000, "integer": True}},
            "objectives": objectives or {"y": "min"},
            "evaluator": {"command": command, **evaluator},
        }
        return self.write("study.json", study)

    def run_arguments(self, budget, jobs=1):
        return "run", "study.json", "--policy", "random", "--out", "run", "--budget", budget, "--jobs", jobs

    def starts(self):
        """The x and the process of each start."""
        log = self.folder / "starts"
        return (
            [tuple(map(int, line.split())) for line in log.read_text().splitlines()] if log.exists() else []
        )

    def open_gate(self):
        self.write("go", "")

    def assert_complete(self, budget):
        trials = self.trials("run")
        self.assertEqual([trial["status"] for trial in trials], ["ok"] * budget, trials)
        self.assertEqual([t["metrics"]["y"] for t in trials], [t["design"]["x"] for t in trials])
