"""list, describe, run, evaluate, export, and batches."""

import csv
import io
import json

from harness import CommandTest


class Run(CommandTest):
    def test_every_listed_problem_can_be_described(self):
        problems = self.json("list")["problems"]
        self.assertIn("synthetic/zdt1", problems)
        for family in {name.split("/")[0]: name for name in problems}.values():
            described = self.json("describe", family)
            self.assertTrue(described["parameters"])
            self.assertLessEqual(set(described["objectives"]), set(described["metrics"]))
        self.assertIn("x0 ... x29 (30)", self.dsekit("describe", "synthetic/zdt1").stdout)

    def test_the_front_is_the_exported_front_and_evaluates_to_the_same_doubles(self):
        result = self.json(
            "run", "synthetic/zdt1", "--policy", "nsga2:population=8", "--budget", 60, "--out", "a"
        )
        self.assertEqual((result["evaluations"], result["stopped"]), (60, "budget"))
        front = self.trials("a", "--front")
        self.assertEqual([row["design"] for row in front], [row["design"] for row in result["front"]])
        designs = "".join(json.dumps(row["design"]) + "\n" for row in front)
        answers = self.dsekit("evaluate", "synthetic/zdt1", input=designs).stdout.splitlines()
        self.assertEqual([json.loads(line)["metrics"] for line in answers], [row["metrics"] for row in front])

    def test_csv_and_jsonl_agree_and_a_csv_warm_starts_a_run(self):
        self.dsekit("run", "synthetic/branin", "--policy", "random", "--budget", 9, "--out", "a")
        table = self.dsekit("export", "a", "--format", "csv").stdout
        rows = list(csv.DictReader(io.StringIO(table)))
        self.assertEqual(
            [float(row["x0"]) for row in rows], [row["design"]["x0"] for row in self.trials("a")]
        )
        self.write("old.csv", table)
        self.dsekit(
            "run",
            "synthetic/branin",
            "--policy",
            "random",
            "--budget",
            2,
            "--warm-start",
            "old.csv",
            "--out",
            "b",
        )
        self.assertEqual([row["origin"] for row in self.trials("b")], ["imported"] * 9 + ["random"] * 2)

    def test_a_run_is_never_overwritten(self):
        run = ("run", "synthetic/branin", "--policy", "random", "--budget", 3)
        self.assertEqual([self.json(*run)["folder"] for _ in range(2)], ["runs/branin-1", "runs/branin-2"])
        self.assert_refused("already holds a run", *run, "--out", "runs/branin-1")
        self.assertEqual(len(self.trials("runs/branin-1")), 3)

    def test_stop_rules(self):
        run = ("run", "synthetic/branin", "--policy", "random", "--budget", 10**9)
        self.assertEqual(self.json(*run, "--converge")["stopped"], "converged")
        self.assertEqual(self.json(*run, "--time-limit", 0.05)["stopped"], "time")

    def test_bad_input_names_its_cause_and_leaves_no_folder(self):
        for words, *arguments in [
            ("did you mean 'synthetic/zdt1'?", "synthetic/ztd1"),
            ("did you mean 'nsga2'?", "synthetic/zdt1", "--policy", "nsga"),
            ("did you mean 'population'?", "synthetic/zdt1", "--policy", "nsga2:populaton=4"),
            ("population: expected a whole number", "synthetic/zdt1", "--policy", "nsga2:population=-4"),
            ("crossover must be from 0 to 1, not 2", "synthetic/zdt1", "--policy", "nsga2:crossover=2"),
            ("did you mean 'variables'?", "synthetic/zdt1", "--set", "variable=3"),
            ("expected a whole number", "synthetic/zdt1", "--budget", "-1"),
            ("jobs must be from 1", "synthetic/zdt1", "--jobs", "0"),
            ("time limit must be above 0", "synthetic/zdt1", "--time-limit", "0"),
            ("cannot read missing.json", "missing.json"),
        ]:
            with self.subTest(words):
                self.assert_refused(words, "run", *arguments)
        self.assert_refused("did you mean 'resume'?", "resme")
        self.assert_refused("there is no run in nowhere", "resume", "nowhere")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_evaluate_answers_each_line_at_once_and_survives_a_bad_one(self):
        process = self.start("evaluate", "synthetic/branin", stdin=-1)
        statuses = []
        for line in ['{"x0": 0, "x1": 0}', '{"x0": 99, "x1": 0}', "{", '{"x0": 1, "x1": 1}']:
            print(line, file=process.stdin, flush=True)
            statuses.append(json.loads(process.stdout.readline())["status"])
        self.assertEqual(statuses, ["ok", "illegal", "illegal", "ok"])
        self.assertIn("line 2: x0: 99 is not a number from -5 to 10", process.communicate()[1])
        self.assertEqual(process.returncode, 2)


class Batches(CommandTest):
    def ask(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.dsekit("ask", *arguments).stdout)))

    def fill(self, rows):
        with open(self.folder / "done.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, rows[0].keys())
            writer.writeheader()
            writer.writerows(rows)
        return "done.csv"

    def setUp(self):
        super().setUp()
        self.rows = self.ask(
            "synthetic/branin", "--policy", "nsga2", "--budget", 6, "--count", 4, "--out", "a"
        )

    def test_results_come_back_in_parts_and_blank_rows_stay_pending(self):
        self.rows[2]["f0"] = -1.5
        self.rows[2]["x0"] = f"{float(self.rows[2]['x0']):.4f}"
        self.rows[0].update(status="failed", reason="no licence")
        self.assertEqual(self.json("tell", "a", self.fill(self.rows)), {"told": 2, "pending": 2})
        self.assertEqual(self.json("tell", "a", "done.csv"), {"told": 0, "pending": 2})
        more = self.ask("a", "--count", 9)
        self.assertEqual([row["trial"] for row in more], ["1", "3", "4", "5"])
        self.dsekit("tell", "a", self.fill([row | {"f0": 7} for row in more]))
        self.assertEqual(self.trials("a", "--front")[0]["metrics"], {"f0": -1.5})
        self.assertEqual(self.trials("a")[0]["reason"], "no licence")
        self.assertIn("stopped: budget", self.dsekit("ask", "a", "--count", 1).stderr)

    def test_a_faulty_table_is_refused_whole(self):
        good = self.rows[0] | {"f0": 1}
        for words, row in [
            ("line 3: trial 1 has x0 =", self.rows[2] | {"trial": 1, "f0": 2}),
            ("line 3: trial 9 was never asked for", self.rows[1] | {"trial": 9}),
            ("line 3: expected a number in column 'f0', found 'fast'", self.rows[1] | {"f0": "fast"}),
            ("line 3: trial 0 has two rows", good),
        ]:
            self.assert_refused(words, "tell", "a", self.fill([good, row]))
        self.assertEqual({row["status"] for row in self.trials("a")}, {"pending"})
        self.dsekit("tell", "a", self.fill([good]))
        self.assert_refused("already has another result", "tell", "a", self.fill([good | {"f0": 2}]))
