"""Optimizers in other programs: the protocol, its faults, and the adapters on the real libraries."""

import json
import os
import shlex
import sys
from pathlib import Path

from harness import ROOT, CommandTest

GREETING = """echo '{"protocol": 1}'"""
STUDY = {
    "parameters": {
        "ways": {"values": [1, 2, 4, 8]},
        "kind": {"choices": ["none", "stride"]},
        "degree": {"min": 2, "max": 8, "step": 2, "integer": True, "when": "kind != 'none'"},
        "depth": {"min": 1, "max": 12, "integer": True},
        "vdd": {"min": 0.1, "max": 1.0, "log": True},
    },
    "rules": ["ways * vdd <= 3"],
    "objectives": {"speed": "max", "area": "min"},
    "limits": ["area <= 4"],
    "evaluator": {
        "command": ["sh", "-c", """[ {depth} -gt 2 ] && echo '{"speed": {vdd}, "area": {ways} }'"""]
    },
}


def example(script):
    folder = shlex.quote(str(ROOT / "examples/optimizers"))
    return f"outside:command={shlex.quote(sys.executable)} -B {folder}/{script}"


class Outside(CommandTest):
    def script(self, text, options=""):
        self.write("optimizer.sh", text)
        return f"outside:command=sh optimizer.sh{options}"

    def answering(self, answer, options=""):
        loop = f"tee heard | while read -r line; do case $line in *'\"ask\"'*) echo '{answer}';; esac; done"
        return self.script(f"{GREETING}; {loop}", options)

    def assert_fails(self, words, policy):
        self.assertIn(words, self.dsekit("run", "synthetic/branin", "--policy", policy, code=1).stderr)

    def test_the_example_climbs_and_resumes_exactly(self):
        arguments = ("run", "synthetic/hartmann6", "--policy", example("hill_climb.py"))
        self.assertLess(self.json(*arguments, "--out", "whole")["front"][0]["metrics"]["f0"], -2.7)
        self.dsekit(*arguments, "--budget", 40, "--out", "parts")
        self.dsekit("resume", "parts", "--budget", 100)
        self.assertEqual(self.trials("parts"), self.trials("whole"))

    def test_it_hears_the_problem_and_each_result(self):
        design = {"ways": 8, "kind": "none", "degree": 4, "depth": 9, "vdd": 0.25}
        proposals = [{"id": 7, "design": design}, {"id": 8, "design": design | {"vdd": 1}}]
        answer = json.dumps({"proposals": [*proposals, {"id": 9, "design": design}], "done": True})
        self.dsekit(
            "run", self.write("study.json", STUDY), "--policy", self.answering(answer, ",repair=false")
        )
        start, ask, *tells = map(json.loads, (self.folder / "heard").read_text().splitlines())
        self.assertEqual(
            (start["objectives"], start["parameters"]["ways"]),
            (STUDY["objectives"], {"values": [1, 2, 4, 8]}),
        )
        self.assertEqual(ask, {"type": "ask", "count": 1})
        heard = [
            (tell["id"], tell["status"], tell["costs"], tell["violation"], tell["repeat"]) for tell in tells
        ]
        expected = [(7, "infeasible", [-0.25, 8], 1, False), (8, "illegal", [], None, False)]
        self.assertEqual(heard, [*expected, (9, "infeasible", [-0.25, 8], 1, True)])
        self.assertNotIn("degree", tells[0]["design"])

    def test_a_repeated_design_is_replaced_by_a_near_one(self):
        policy = self.answering('{"proposals": [{"id": 0, "design": {"x0": 1, "x1": 2}}]}')
        self.assertEqual(self.json("run", "synthetic/branin", "--policy", policy)["evaluations"], 100)

    def test_a_crash_is_reported_with_its_last_words(self):
        self.assert_fails("exited with code 127; its standard error ends: sh:", "outside:command=./absent")
        crash = f"{GREETING}; read -r line; echo no licence >&2; exit 3"
        self.assert_fails("exited with code 3; its standard error ends: no licence", self.script(crash))
        self.assert_fails("signal 11", "outside:command=kill -SEGV $$")

    def test_a_silent_optimizer_is_stopped_with_what_it_started(self):
        policy = self.script("sleep 600 & echo $! > child; wait", ",timeout_s=2")
        self.assert_fails("no answer in 2 s; does it flush each line?", policy)
        self.assertFalse(Path("/proc", (self.folder / "child").read_text().strip()).exists())

    def test_nonsense_is_quoted(self):
        self.assert_fails("expected the greeting", self.script("echo Loading...; cat"))
        self.assert_fails("more than 16 MiB", self.script("cat /dev/zero"))
        faults = {
            "Trial 3 is done": "but it wrote 'Trial 3 is done'",
            '{"proposal": []}': "did you mean 'proposals'",
            '{"proposals": []}': "proposes nothing",
            '{"proposals": [{"id": 0, "design": {"x0": 1, "y1": 2}}]}': "unknown parameter 'y1'",
            '{"proposals": [{"id": 0, "design": {"x0": 1, "x1": 99}}]}': "x1: 99 is not",
            '{"proposals": [{"id": 0, "design": {"x0": 1}}]}': "x1",
        }
        for answer, words in faults.items():
            self.assert_fails(words, self.answering(answer))

    def test_it_inherits_no_key(self):
        policy = self.script('echo "key=$OPENAI_API_KEY." >&2')
        environment = os.environ | {"OPENAI_API_KEY": "sk-test"}
        self.assertIn(
            "key=.",
            self.dsekit("run", "synthetic/branin", "--policy", policy, code=1, env=environment).stderr,
        )

    def test_a_failing_policy_is_left_out_and_the_others_are_scored(self):
        policies = ("--policy", "random", "--policy", "flaky=" + self.script(GREETING))
        done = self.dsekit("compare", "synthetic/branin", *policies, "--seeds", 3, "--json", code=1)
        self.assertIn("flaky failed on synthetic/branin", done.stderr)
        results = json.loads(done.stdout)
        self.assertEqual(
            [(s["policy"], s["seeds"]) for s in results["problems"][0]["standings"]], [("random", 3)]
        )
        self.assertEqual((results["unfinished"], results["faults"][0]["policy"]), (3, "flaky"))

    def test_optuna_and_pymoo_learn_and_take_every_kind_of_parameter_and_result(self):
        adapters = {
            "tpe": "optuna_adapter.py",
            "nsga2": "optuna_adapter.py nsga2",
            "pymoo": "pymoo_adapter.py",
        }
        policies = [f"--policy={label}={example(script)}" for label, script in adapters.items()]
        small = self.write("zdt1.json", {"domain": "synthetic", "function": "zdt1", "variables": 10})
        results = self.json("compare", small, *policies, "--policy=random", "--seeds", 1, "--budget", 150)
        self.assertEqual(results["problems"][0]["standings"][-1]["policy"], "random")
        results = self.json(
            "compare", self.write("study.json", STUDY), *policies, "--seeds", 1, "--budget", 30
        )
        for standing in results["problems"][0]["standings"]:
            self.assertEqual(standing["evaluations"], 30)
            self.assertGreater(standing["not_ok"], 0)
