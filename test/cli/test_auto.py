"""What the default policy chooses, and that it says so."""

import json

from harness import CommandTest


class AutoTest(CommandTest):
    def first_trial(self, problem, budget):
        """The policy that proposed it, and the notes."""
        run = f"run{budget}"
        notes = self.json("run", problem, "--budget", budget, "--out", run)["notes"]
        return self.trials(run)[0]["origin"], " ".join(notes)

    def table(self):
        self.write("t.csv", "x,cost\n" + "".join(f"{x},{(x - 20) ** 2 + 1}\n" for x in range(40)))
        study = {"parameters": ["x"], "objectives": {"cost": "min"}, "evaluator": {"table": "t.csv"}}
        return self.write("study.json", json.dumps(study))

    def test_it_chooses_by_budget(self):
        for budget, policy, why in [
            (20, "bayes", "each evaluation counts"),
            (1001, "tpe", "a budget above 1000"),
            (10001, "nsga2", "a budget above 10000"),
        ]:
            origin, notes = self.first_trial("synthetic/branin", budget)
            self.assertEqual(origin, policy)
            self.assertIn(policy, notes)
            self.assertIn(why, notes)

    def test_it_chooses_tpe_for_many_objectives_of_reals(self):
        result = self.json("run", "synthetic/dtlz2", "--set", "metrics=4", "--budget", 5, "--out", "run")
        self.assertEqual(self.trials("run")[0]["origin"], "tpe")
        self.assertIn("more than three objectives", " ".join(result["notes"]))

    def test_it_lists_a_space_that_the_budget_covers(self):
        origin, notes = self.first_trial(self.table(), 40)
        self.assertEqual(origin, "grid")
        self.assertIn("covers every legal design (40)", notes)
        self.assertEqual(self.first_trial(self.table(), 39)[0], "bayes")

    def test_a_larger_budget_on_resuming_keeps_the_choice(self):
        self.dsekit("run", self.table(), "--budget", 15, "--out", "run")
        self.assertEqual(self.json("resume", "run", "--budget", 40)["front"][0]["design"], {"x": 20})
        self.assertEqual({trial["origin"] for trial in self.trials("run")}, {"bayes"})

    def test_bad_options_of_bayes_are_refused(self):
        self.assert_refused("from 16 to 4096", "run", "synthetic/branin", "--policy", "bayes:capacity=2")
