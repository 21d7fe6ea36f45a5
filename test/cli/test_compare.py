"""dsekit compare: its runs, its figures and its files."""

import csv
import json
import math
import signal
import sys
import time

import numpy as np
from harness import ROOT, CommandTest
from scipy import stats

sys.path.insert(0, str(ROOT / "test/helpers"))
from agent_player import Player
from llm_server import LlmServer


def policies(*names):
    return [word for name in names for word in ("--policy", name)]


def by_policy(problem):
    return {standing["policy"]: standing for standing in problem["standings"]}


def scores(standing):
    return [run["score"] for run in standing["runs"]]


class Compare(CommandTest):
    def table_study(self, name="table", **more):
        rows = [f"{a},{b},{(a - 7) ** 2 + b + 1},{a + 13 - b}" for a in range(12) for b in range(12)]
        self.write("table.csv", "\n".join(["a,b,time,area", *rows, "12,0,,"]))
        study = {"parameters": ["a", "b"], "objectives": {"time": "min"}, "evaluator": {"table": "table.csv"}}
        return self.write(f"{name}.json", study | more)

    def slow_study(self):
        command = ["sh", "-c", """sleep 0.1; echo '{"f": {x} }'"""]
        study = {"parameters": {"x": {"min": 0, "max": 1}}, "objectives": {"f": "min"}}
        return self.write("slow.json", study | {"evaluator": {"command": command}})

    def compare(self, *arguments, seeds=5, budget=20, out="out", **options):
        return self.json("compare", *arguments, "--seeds", seeds, "--budget", budget, "--out", out, **options)

    def test_every_figure_follows_from_ordinary_runs_with_the_same_starts(self):
        problem = self.compare("synthetic/branin", *policies("random", "tpe"), "--target", 3)["problems"][0]
        self.assertAlmostEqual(problem["best"], 0.397887, places=6)
        starts = set()
        for standing in problem["standings"]:
            curves = []
            for run in standing["runs"]:
                trials = self.trials(f"out/{run['folder']}")
                self.assertEqual(
                    [trial["origin"] for trial in trials], 5 * ["start"] + 15 * [standing["policy"]]
                )
                starts.add((run["seed"], json.dumps(trials[:5])))
                curves.append(np.minimum.accumulate([trial["metrics"]["f0"] for trial in trials]))
                self.assertEqual(run["score"], curves[-1][-1])
                self.assertEqual(
                    run["to_target"], next((i + 1 for i, f in enumerate(curves[-1]) if f <= 3), None)
                )
                self.assertAlmostEqual(run["distance"], run["score"] / problem["best"] - 1)
            for key, share in (("q1", 25), ("median", 50), ("q3", 75)):
                np.testing.assert_allclose(standing["curve"][key], np.percentile(curves, share, axis=0))
        self.assertEqual(len(starts), 5)
        self.assertEqual(len({designs for _, designs in starts}), 5)
        longer = self.json("resume", "out/synthetic-branin/tpe/seed-0", "--budget", 30)
        self.assertEqual((longer["evaluations"], longer["notes"]), (30, []))
        self.assertEqual(self.json("compare", "out")["problems"][0], problem)

    def test_the_tests_agree_with_scipy(self):
        line_up = ("random", "anneal", "nsga2")
        problems = ("synthetic/branin", "synthetic/hartmann6", self.table_study())
        methods = set()
        for seeds in (7, 31):
            results = self.compare(*problems, *policies(*line_up), seeds=seeds, budget=25)
            for problem in results["problems"]:
                standings = by_policy(problem)
                floor = 0
                for place, test in enumerate(sorted(problem["tests"], key=lambda test: test["p"])):
                    samples = scores(standings[test["worse"]]), scores(standings[test["better"]])
                    tied = len({*samples[0], *samples[1]}) < 2 * seeds
                    method = "asymptotic" if seeds > 30 else "permutation" if tied else "exact"
                    methods.add(method)
                    every_order = stats.PermutationMethod(n_resamples=math.inf)
                    theirs = stats.mannwhitneyu(
                        *samples, method=every_order if method == "permutation" else method
                    )
                    floor = min(1, max(floor, (3 - place) * theirs.pvalue))
                    np.testing.assert_allclose(
                        [test["p"], test["effect"], test["corrected_p"]],
                        [theirs.pvalue, theirs.statistic / seeds**2, floor],
                        rtol=1e-10,
                    )
            medians = [
                [by_policy(problem)[name]["score"] for problem in results["problems"]] for name in line_up
            ]
            self.assertAlmostEqual(
                results["overall"]["p"], stats.friedmanchisquare(*medians).pvalue, places=12
            )
        self.assertEqual(methods, {"exact", "permutation", "asymptotic"})

    def test_a_policy_does_not_beat_itself_but_beats_a_worse_one(self):
        arguments = ("compare", "synthetic/hartmann6", "--out", "out", *policies("tpe", "tpe"))
        self.assertIn("No winner: no difference is significant", self.dsekit(*arguments).stdout)
        problem = self.json("compare", "out", "--policy", "random")["problems"][0]
        self.assertIsNone(problem["winner"])
        ranks = {
            name: (standing["rank"], standing["beaten_by"]) for name, standing in by_policy(problem).items()
        }
        self.assertEqual(ranks, {"tpe": (1, 0), "tpe #2": (1, 0), "random": (3, 2)})
        problem = self.json("compare", "synthetic/hartmann6", "--out", "out", *policies("random", "tpe"))
        self.assertEqual(problem["problems"][0]["winner"], "tpe")

    def test_the_optimum_follows_rules_limits_and_senses(self):
        cases = {1: {}, 5: {"rules": "a <= 5"}, 9: {"limits": "area <= 12", "rules": "a == 7"}}
        cases[61] = {"objectives": {"time": "max"}}
        for best, more in cases.items():
            study = self.table_study(**more)
            problem = self.compare(study, "--policy", "grid", seeds=1, budget=200, out=best)["problems"][0]
            self.assertEqual((problem["optimum_known"], problem["best"]), (True, best))
            standing = problem["standings"][0]
            self.assertEqual((standing["score"], standing["distance"], standing["reached"]), (best, 0, 1))

    def test_the_optimum_of_a_package_is_proved_and_that_of_a_soc_is_unknown(self):
        package, soc = self.compare("crosslayer/wl6-mobile", "soc/hrnet", "--policy", "random", seeds=1)[
            "problems"
        ]
        proved = self.json("run", "crosslayer/wl6-mobile", "--policy", "exact")["front"][0]["metrics"][
            "score"
        ]
        self.assertEqual((package["optimum_known"], package["best"]), (True, proved))
        self.assertEqual(
            (soc["optimum_known"], soc["starts"], soc["standings"][0]["distance"]), (False, 3, None)
        )

    def test_hypervolume_is_that_of_the_stated_reference_point(self):
        arguments = ("synthetic/zdt1", *policies("random", "nsga2"))
        problem = self.compare(*arguments)["problems"][0]
        self.assertTrue(problem["reference_widened"])
        self.assertTrue(all(standing["score"] > 0 for standing in problem["standings"]))
        problem = self.compare(*arguments, "--reference", "2,6")["problems"][0]
        self.assertEqual((problem["reference"], problem["reference_widened"]), ([2, 6], False))
        run = problem["standings"][0]["runs"][0]
        self.write("run.csv", self.dsekit("export", f"out/{run['folder']}").stdout)
        volume = self.json("pareto", "run.csv", "--columns", "f0,f1", "--reference", "2,6")["hypervolume"]
        self.assertAlmostEqual(run["score"], volume / (12 - 1 / 3), places=5)

    def test_logarithmic_scores_match_the_published_ones_of_a_table(self):
        study = {
            "parameters": ["knob_mf", "knob_sl", "knob_sf", "knob_ift", "knob_sft", "knob_dt"],
            "objectives": {"time": "min", "error": "min"},
            "evaluator": {"table": str(self.shared("samples/tables/slambench_orbslam2.csv"))},
        }
        results = self.compare(
            self.write("slam.json", study), "--policy", "random", "--log", seeds=41, budget=50
        )
        self.assertAlmostEqual(results["problems"][0]["best_volume"], 0.681150, places=6)
        self.assertAlmostEqual(results["problems"][0]["standings"][0]["score"], 0.724, delta=0.04)

    def test_a_killed_or_interrupted_comparison_goes_on_with_its_times(self):
        arguments = ("compare", self.slow_study(), "--policy", "tpe", "--seeds", 2, "--budget", 8)
        whole = self.json(*arguments, "--out", "whole", "--jobs", 2)["problems"][0]["standings"][0]
        for stop, seed in ((signal.SIGKILL, 0), (signal.SIGINT, 1)):
            process = self.start(*arguments, "--out", "out")
            while not (self.folder / f"out/slow/tpe/seed-{seed}/trials/{6 - 4 * seed}").exists():
                self.assertIsNone(process.poll())
                time.sleep(0.01)
            process.send_signal(stop)
            output, errors = process.communicate()
        self.assertEqual(process.returncode, 0, errors)
        self.assertIn("1 seed of 8 evaluations", output)
        self.assertIn("dsekit compare out", errors)
        resumed = self.json("compare", "out")["problems"][0]["standings"][0]
        self.assertEqual(resumed["curve"], whole["curve"])
        for run in resumed["runs"]:
            self.assertGreater(run["evaluator_s"], 0.69)
            self.assertLess(run["policy_s"], run["evaluator_s"])

    def test_tokens_and_cost_are_those_of_the_run(self):
        study = self.table_study()
        server = self.enterContext(LlmServer(Player(self.json("describe", study)["parameters"])))
        model = ("--llm-url", server.url, "--llm-model", "scripted")
        prices = ("--llm-set", "input_price=2", "--llm-set", "output_price=10")
        results = self.compare(study, *policies("tracedse", "random"), *model, *prices, seeds=1)
        agent, random = (by_policy(results["problems"][0])[name] for name in ("tracedse", "random"))
        accounts = [note.split("; ")[1].split() for note in agent["runs"][0]["notes"] if "tokens in" in note]
        self.assertEqual(agent["tokens_in"], sum(int(words[0]) for words in accounts))
        self.assertGreater(agent["tokens_out"], 0)
        self.assertAlmostEqual(agent["cost_usd"], (2 * agent["tokens_in"] + 10 * agent["tokens_out"]) / 1e6)
        self.assertEqual((random["tokens_in"], random["cost_usd"]), (0, 0))
        self.assertIn("tokens in", self.dsekit("compare", "out").stdout)
        self.assert_refused("models.llm was", "compare", "out", "--llm-model", "another")

    def test_names_stay_text_in_a_spreadsheet_and_negative_numbers_stay_numbers(self):
        study = self.write("=1+1.json", {"domain": "synthetic", "function": "hartmann6"})
        self.compare(study, *policies("@SUM(1,2)=random", "-2+3=tpe"))
        for name in ("summary", "runs", "curves", "tests"):
            rows = list(csv.DictReader((self.folder / f"out/{name}.csv").read_text().splitlines()))
            self.assertEqual({row["problem"] for row in rows}, {"'=1+1"})
            names = {row[key] for row in rows for key in ("policy", "better", "worse") if key in row}
            self.assertEqual(names, {"'@SUM(1,2)", "'-2+3"})
            for key in {"score", "median"} & rows[0].keys():
                self.assertLess(float(rows[0][key]), 0)

    def test_runs_without_a_good_design_count_as_the_worst(self):
        study = self.table_study(limits="time <= 2")
        standing = self.compare(study, "--policy", "random", seeds=9)["problems"][0]["standings"][0]
        self.assertIn(None, scores(standing))
        self.assertIsNone(standing["score_q3"])
        study = self.table_study(limits="time <= 0")
        self.assertIn("no run found", self.dsekit("compare", study, "--policy", "random").stdout)

    def test_a_bad_plan_is_refused_before_anything_is_written(self):
        zdt1 = ("compare", "synthetic/zdt1", "--out", "out", "--policy", "random")
        self.assert_refused("needs policies", *zdt1[:-2])
        self.assert_refused("did you mean 'nsga2'", *zdt1, "--policy", "nsga")
        self.assert_refused("has no policy 'guided'", *zdt1, "--policy", "guided")
        self.assert_refused("seeds must be from 1", *zdt1, "--seeds", 0)
        self.assert_refused("leave nothing of a budget of 100", *zdt1, "--starts", 100)
        self.assert_refused("has 3 values, but there are 2 objectives", *zdt1, "--reference", "1,1,1")
        self.assertFalse((self.folder / "out").exists())
        self.write("summary.csv", "mine")
        self.assert_refused("neither a comparison nor empty", *zdt1[:2], *zdt1[4:], "--out", ".")

    def test_runs_made_on_other_terms_are_not_mixed_in(self):
        study = self.table_study()
        self.compare(study, "--policy", "mine=random")
        again = ("compare", study, "--out", "out", "--budget", 20, "--policy")
        self.assert_refused("budget was 20 and is now 30", "compare", "out", "--budget", 30)
        self.assert_refused('policy was "random" and is now "tpe"', *again, "mine=tpe")
        self.write("table.csv", (self.folder / "table.csv").read_text().replace("0,0,50", "0,0,49"))
        self.assert_refused("identity.tables was", *again, "mine=random")
