"""Runs that are killed, interrupted or out of disk."""

import json
import random
import resource
import signal
import time

from harness import CommandTest
from test_outside import example

# Logs each design that it finishes, so that one evaluated twice shows.
SIMULATOR = r"""
sleep 0.0$(($1 % 4))
echo "$1 $2 $3" >> "$4"
echo "{\"a\": $(($1 + $2)), \"b\": $((($1 - 40) * ($1 - 40) + $2 * $2))}"
"""


class Resume(CommandTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)
        self.log = self.folder / "finished.log"
        script = self.write("simulate.sh", SIMULATOR)
        self.study = {
            "parameters": {
                "x": {"min": 0, "max": 60, "integer": True},
                "y": {"min": 0, "max": 60, "integer": True},
                "kind": {"choices": ["p", "q"]},
            },
            "objectives": {"a": "min", "b": "min"},
            "evaluator": {
                "command": ["sh", str(script), "{x}", "{y}", "{kind}", str(self.log)],
                "timeout_s": 60,
            },
        }
        self.write("study.json", self.study)

    def results_in(self, run):
        journal = self.folder / run / "journal.jsonl"
        return journal.read_bytes().count(b'"event":"result"') if journal.exists() else 0

    def wait_for(self, run, results, process):
        while self.results_in(run) < results and process.poll() is None:
            time.sleep(0.002)

    def run_with_kills(self, run, budget, *arguments):
        process = self.start("run", *arguments, "--budget", budget, "--out", run)
        for results in sorted(self.random.sample(range(1, budget), 3)):
            self.wait_for(run, results, process)
            time.sleep(self.random.uniform(0, 0.02))
            process.kill()
            process.wait()
            process = self.start("resume", run, "--json")
        output, errors = process.communicate()
        self.assertEqual(process.returncode, 0, errors)
        return json.loads(output)

    def assert_resumes_exactly(self, problem, policy, budget, *options):
        name = f"{problem}-{policy.partition(':')[0]}-{len(options)}".replace("/", "-")
        arguments = (problem, "--policy", policy, *options)
        self.dsekit("run", *arguments, "--budget", budget, "--out", name + "-whole")
        result = self.run_with_kills(name, budget, *arguments)
        self.assertEqual(self.trials(name), self.trials(name + "-whole"))
        self.assertNotIn("another design", str(result["notes"]))

    def test_every_policy_resumes_to_the_trials_of_an_unbroken_run(self):
        # The agents need a model, and are in test_agents.py.
        for policy in (entry for entry in self.json("list")["policies"] if "LLM" not in entry["summary"]):
            given = example("hill_climb.py") if policy["name"] == "outside" else policy["name"]
            with self.subTest(policy["name"]):
                self.assert_resumes_exactly("study.json", given, 30)
                self.assert_resumes_exactly("study.json", given, 40, "--jobs", 4, "--order", "asked")

    def test_every_domain_policy_resumes_from_a_journal_cut_short(self):
        catalog = self.json("list")
        # Measurements on hardware differ from run to run, and are in test_hardware.py.
        for domain in (entry for entry in catalog["domains"] if entry["name"] != "soc-hardware"):
            problem = next(name for name in catalog["problems"] if name.startswith(domain["name"]))
            for policy in (entry["name"] for entry in domain["policies"]):
                with self.subTest(f"{problem} {policy}"):
                    run = domain["name"] + policy
                    self.dsekit("run", problem, "--policy", policy, "--budget", 10, "--jobs", 2, "--out", run)
                    whole = self.trials(run)
                    journal = self.folder / run / "journal.jsonl"
                    header, events = journal.read_bytes().split(b"\n", 1)
                    journal.write_bytes(header + b"\n" + events[: len(events) * 2 // 3])
                    self.assertNotIn("another design", str(self.json("resume", run)["notes"]))
                    self.assertEqual(self.trials(run), whole)

    def test_with_unordered_jobs_nothing_finished_is_lost_or_run_twice(self):
        result = self.run_with_kills("a", 120, "study.json", "--policy", "nsga2", "--jobs", 8)
        self.assertEqual(result["evaluations"], 120)
        trials = self.trials("a")
        self.assertEqual({trial["status"] for trial in trials}, {"ok"})
        designs = ["{x} {y} {kind}".format(**trial["design"]) for trial in trials]
        self.assertEqual(sorted(self.log.read_text().splitlines()), sorted(designs))

    def test_ctrl_c_stops_cleanly_and_a_second_process_is_refused(self):
        process = self.start(
            "run", "study.json", "--policy", "random", "--budget", 5000, "--out", "a", "--json"
        )
        self.wait_for("a", 3, process)
        self.assert_refused("is in use by another search", "resume", "a")
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate()[0])
        self.assertEqual((process.returncode, result["stopped"]), (0, "interrupted"))
        total = result["evaluations"] + 3
        self.assertEqual(self.json("resume", "a", "--budget", total)["evaluations"], total)

    def test_a_full_disk_is_an_error_that_keeps_earlier_results(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

        run = ("run", "synthetic/branin", "--policy", "nsga2", "--budget", 500)
        failure = self.dsekit(*run, "--out", "a", code=1, preexec_fn=limit_file_size)
        self.assertIn("cannot write a/journal.jsonl", failure.stderr)
        self.assertGreater(len(self.trials("a")), 30)
        self.dsekit("resume", "a")
        self.dsekit(*run, "--out", "whole")
        self.assertEqual(self.trials("a"), self.trials("whole"))

    def test_a_changed_study_is_named_and_a_moved_project_still_resumes(self):
        self.dsekit("run", "study.json", "--policy", "random", "--budget", 2, "--out", "a")
        (self.folder / "moved").mkdir()
        for name in ("study.json", "a"):
            (self.folder / name).rename(self.folder / "moved" / name)
        self.assertEqual(self.json("resume", "moved/a", "--budget", 3)["evaluations"], 3)
        self.study["parameters"]["x"]["max"] = 70
        self.write("moved/study.json", self.study)
        self.assert_refused("parameters.x.max was 60 and is now 70", "resume", "moved/a")
