"""Files as people and their programs save them."""

import json

from harness import CommandTest

STUDY = {"parameters": {"ways": [1, 2, 4]}, "objectives": {"time": "min"}}


class SavedFiles(CommandTest):
    def ask(self, study=STUDY):
        self.dsekit("ask", self.write("study.json", study), "--count", 3, "--out", "run")

    def tell(self, table):
        return self.json("tell", "run", self.write("batch.csv", table))

    def test_remarks_on_an_unfinished_row_leave_it_pending(self):
        self.ask()
        told = self.tell("trial,time,job,owner,status\n0,2.5,71,Zoë,\n1,,72,Zoë,\n2,,73,,Running\n")
        self.assertEqual(told, {"told": 1, "pending": 2})
        self.write("batch.csv", "trial,time,status\n1,3,queued\n")
        self.assert_refused("line 2: the row has results, but its status", "tell", "run", "batch.csv")

    def test_remarks_are_no_results_where_no_objective_is_named(self):
        self.ask({"parameters": STUDY["parameters"]})
        self.assertEqual(self.tell("trial,time,note\n0,2.5,\n1,,tomorrow\n"), {"told": 1, "pending": 2})

    def test_a_journal_that_an_editor_saved_goes_on(self):
        self.ask()
        journal = self.folder / "run/journal.jsonl"
        journal.write_bytes(b"\xef\xbb\xbf" + journal.read_bytes().replace(b"\n", b"\r\n \r\n"))
        self.tell("trial,time\n1,2.5\n")
        self.assertEqual([trial["status"] for trial in self.trials("run")], ["pending", "ok", "pending"])

    def test_tables_with_a_title_or_joined_end_to_end(self):
        clean = self.json("pareto", self.write("t.csv", "a,b\n1,4\n2,3\n3,5\n"))
        for text in ("Run,17\na,b\n1,4\n2,3\n3,5\n", "\ufeffa,b\n1,4\n\ufeffa,b\n2,3\na,b\n3,5\n"):
            self.assertEqual(self.json("pareto", self.write("t.csv", text)), clean)

    def test_columns_set_apart_by_spaces_are_not_taken_for_thousands(self):
        for text in ("a b\n1 400\n2 300\n", "| a | b |\n|---|---|\n| 1 | 4 |\n"):
            self.assert_refused("must be separated by commas", "pareto", self.write("t.csv", text))

    def test_a_column_left_out_for_its_units_is_named(self):
        table = self.write("t.csv", "name,day,a,use,time,cost\nx1,2026-01-02,1,50%,5 ms,$5\n")
        notes = self.dsekit("pareto", table).stderr.splitlines()
        self.assertEqual([note.split("'")[1] for note in notes], ["use", "time", "cost"])

    def test_designs_to_evaluate(self):
        design = '{"x0": 1, "x1": 3}'
        clean = self.dsekit("evaluate", "synthetic/branin", input=f"{design}\n{design}\n").stdout
        saved = f"\ufeff// two designs\r\n{design}\r\n \r\n{design}"
        self.assertEqual(self.dsekit("evaluate", "synthetic/branin", input=saved).stdout, clean)
        spread = json.dumps(json.loads(design), indent=2)
        self.assert_refused("line 1: write each design as one", "evaluate", "synthetic/branin", input=spread)

    def test_a_metric_that_is_no_number_fails_its_design_only_if_it_is_needed(self):
        printed = {1: {"time": None, "area": 1}, 2: {"time": "n/a", "area": 1}, 4: {"time": 2, "area": None}}
        for ways, metrics in printed.items():
            self.write(f"{ways}.txt", metrics)
        study = self.write("study.json", {**STUDY, "evaluator": {"command": ["cat", "{base}/{ways}.txt"]}})
        self.dsekit("run", study, "--policy", "grid", "--out", "run")
        self.assertEqual(
            {trial["design"]["ways"]: (trial["status"], trial["reason"]) for trial in self.trials("run")},
            {
                1: ("failed", "the program gave null for time, not a number"),
                2: ("failed", 'the program gave "n/a" for time, not a number'),
                4: ("ok", ""),
            },
        )
