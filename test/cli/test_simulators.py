"""Study files that run a command on this machine."""

import os
import signal
import sys
from collections import Counter

from simulators import GATED, SimulatorTest, alive, wait_until


class StudyKeys(SimulatorTest):
    def evaluate(self, x=2):
        return self.json("evaluate", "study.json", "--report", input=f'{{"x": {x}}}\n')

    def test_a_script_beside_the_study_reads_the_design(self):
        self.write("sim.py", "import json, sys\nprint(json.dumps({'y': json.load(sys.stdin)['x']}))")
        self.study([sys.executable, "sim.py"], timeout_s=60, memory_mib=500, retries=1)
        self.dsekit(*self.run_arguments(6, 3))
        self.assert_complete(6)
        self.assertTrue((self.folder / "run/trials/5/stdout.log").exists())

    def test_templates_variables_patterns_and_reports(self):
        self.write("sim.in", "size = {x}\n")
        metrics = {"y": {"file": "sim.cfg", "pattern": "size = (.*)"}, "n": r"n=(\d+)"}
        self.study(
            "echo n=$N", templates={"sim.cfg": "sim.in"}, env={"N": 7}, metrics=metrics, report="sim.cfg"
        )
        result = self.evaluate()
        self.assertEqual((result["metrics"], result["report"]), ({"y": 2, "n": 7}, "size = 2"))

    def test_suites_and_repeats(self):
        script = 'echo "{\\"y\\": $(({size} * {x} + 2 * {repeat})), \\"z\\": {size}}"'
        workloads = {"a": {"size": 1}, "b": {"size": 4}}
        self.study(script, {"y": "min", "z": "max"}, workloads=workloads, combine="worst", repeats=3)
        metrics = self.evaluate()["metrics"]
        self.assertEqual([metrics[name] for name in ("y", "y.stddev", "y.a", "z")], [12, 2, 6, 1])
        self.study(script, workloads=workloads, combine={"y": "sum"})
        metrics = self.evaluate()["metrics"]
        self.assertEqual(metrics["y"], 14)
        self.assertAlmostEqual(metrics["z"], 2)

    def test_mistakes_are_refused_before_a_run_is_made(self):
        for words, keys in {
            "did you mean 'timeout_s'": {"timeout": 3},
            "evaluator.retries: expected a whole number": {"retries": -1},
            "put {workload} in an argument": {"workloads": ["a", "b"]},
            "'combine' needs 'workloads'": {"combine": "sum"},
            'expected "local", "slurm" or a prefix': {"launcher": "lsf"},
            'it needs "launcher": "slurm"': {"slurm": {}},
            "did you mean 'partition'": {"launcher": "slurm", "slurm": {"partiton": "a"}},
            "--array=1-4 cannot be used": {"launcher": "slurm", "slurm": {"options": ["--array=1-4"]}},
            "cannot read": {"templates": {"a": "missing.in"}},
        }.items():
            with self.subTest(words):
                self.study(["true"], **keys)
                self.assert_refused(words, *self.run_arguments(5))
        self.study(["./simulate", "{x}"])
        self.assert_refused("simulate' does not exist", *self.run_arguments(5))
        self.assertFalse((self.folder / "run").exists())
        self.dsekit("describe", "study.json")

    def test_a_command_that_always_fails_stops_the_run(self):
        self.study("echo no licence for {x} >&2; exit 1")
        self.assertIn("no licence", self.dsekit(*self.run_arguments(100), code=1).stderr)
        self.assertEqual(len(self.trials("run")), 8)

    def test_resuming_allows_new_limits_but_not_a_new_template(self):
        self.write("sim.in", '{"y": {x}}')
        self.study(["cat", "out"], templates={"out": "sim.in"})
        self.dsekit(*self.run_arguments(2))
        self.study(["cat", "out"], templates={"out": "sim.in"}, timeout_s=60, launcher=["env"])
        self.dsekit("resume", "run", "--budget", 4)
        self.assert_complete(4)
        self.write("sim.in", '{"y": 0}')
        self.assert_refused("template of out", "resume", "run", "--budget", 6)


class Crashes(SimulatorTest):
    def start_four(self, **evaluator):
        """Returns the search, and its four simulators, which wait."""
        self.study(GATED, **{"timeout_s": 120, **evaluator})
        search = self.start(*self.run_arguments(8, 4))
        wait_until(lambda: len(self.starts()) == 4)
        return search, [process for _, process in self.starts()]

    def assert_ran(self, counts):
        """`counts` says how many designs ran once, twice and so on."""
        self.assert_complete(8)
        self.assertEqual(Counter(Counter(x for x, _ in self.starts()).values()), counts)

    def test_results_that_finish_after_a_kill_are_collected(self):
        search, simulators = self.start_four()
        search.kill()
        search.communicate()
        self.open_gate()
        wait_until(lambda: not any(map(alive, simulators)))
        self.dsekit("resume", "run")
        self.assert_ran({1: 8})

    def resume_beside_running_jobs(self, **evaluator):
        search, _ = self.start_four(**evaluator)
        search.kill()
        search.wait()
        resumed = self.start("resume", "run", "--jobs", 5)
        wait_until(lambda: len(self.starts()) >= 5)
        self.open_gate()
        self.assertEqual(resumed.wait(), 0)
        self.assert_ran({1: 8})

    def test_running_jobs_are_adopted(self):
        self.resume_beside_running_jobs()

    def test_jobs_behind_a_prefix_are_adopted(self):
        self.resume_beside_running_jobs(launcher=["nice"])

    def test_limits_hold_after_a_kill(self):
        search, simulators = self.start_four(timeout_s=3)
        search.kill()
        wait_until(lambda: not any(map(alive, simulators)))
        self.open_gate()
        self.dsekit("resume", "run")
        self.assertEqual([trial["status"] for trial in self.trials("run")], ["timeout"] * 4 + ["ok"] * 4)

    def test_jobs_whose_supervisors_were_killed_are_replaced(self):
        search, simulators = self.start_four()
        search.kill()
        search.wait()
        for simulator in simulators:
            os.kill(os.getsid(simulator), signal.SIGKILL)
        resumed = self.start("resume", "run")
        wait_until(lambda: len(self.starts()) == 8)
        self.assertFalse(any(map(alive, simulators)))
        self.open_gate()
        self.assertEqual(resumed.wait(), 0)
        self.assert_ran({1: 4, 2: 4})

    def test_a_new_launcher_never_runs_beside_the_old(self):
        search, simulators = self.start_four(launcher=["nice"])
        search.kill()
        search.wait()
        self.study(GATED, timeout_s=120)
        resumed = self.start("resume", "run")
        wait_until(lambda: len(self.starts()) == 8)
        self.assertFalse(any(map(alive, simulators)))
        resumed.kill()
        resumed.wait()
        self.study(GATED, launcher=["nice"])
        self.open_gate()
        self.dsekit("resume", "run")
        self.assert_ran({1: 4, 2: 4})

    def test_an_interrupt_stops_the_simulators(self):
        search, simulators = self.start_four()
        search.send_signal(signal.SIGINT)
        search.wait()
        self.assertFalse(any(map(alive, simulators)))
        self.open_gate()
        self.dsekit("resume", "run")
        self.assert_ran({1: 4, 2: 4})

    def test_many_kills_lose_nothing_and_repeat_nothing(self):
        self.study(GATED.replace("; echo '", "; sleep 0.0{x}; echo '"))
        self.open_gate()
        search = self.start(*self.run_arguments(200, 8))
        for started in range(15, 180, 15):
            wait_until(lambda: len(self.starts()) >= started)  # noqa: B023
            search.kill()
            search.wait()
            search = self.start("resume", "run")
        self.assertEqual(search.wait(), 0, search.stderr.read())
        self.assert_complete(200)
        self.assertEqual(len(self.starts()), 200)
