"""The black-box policies by name, and their options."""

from harness import CommandTest


class PoliciesTest(CommandTest):
    def test_each_runs_and_resumes(self):
        for policy in ("grid", "tpe:startup=5", "anneal:start=1", "ppo:rollout=4,hidden=8"):
            with self.subTest(policy):
                run = ("run", "synthetic/hartmann6", "--policy", policy, "--budget", 40)
                name = policy.partition(":")[0]
                self.assertEqual(self.json(*run, "--out", name)["evaluations"], 40)
                before = self.trials(name)
                self.assertEqual({trial["origin"] for trial in before}, {name})
                resumed = self.json("resume", name, "--budget", 60)
                self.assertEqual(resumed["evaluations"], 60)
                self.assertEqual(self.trials(name)[:40], before)

    def test_an_explicit_schedule_ends_the_search(self):
        policy = "anneal:start=40,cooling=0.3,steps=5"
        result = self.json("run", "synthetic/hartmann6", "--policy", policy, "--budget", 1000, "--out", "run")
        self.assertEqual(result["stopped"], "converged")
        self.assertIn("anneal: the schedule ended after 45 steps", result["notes"])

    def test_bad_options_are_refused(self):
        for policy, words in (
            ("anneal:cooling=0.9", "a schedule needs start"),
            ("anneal:start=10,cooling=1.5", "cooling must be above 0 and below 1, not 1.5"),
            ("tpe:startp=3", "did you mean 'startup'"),
            ("ppo:clip=2", "clip must be from 0 to 1, not 2"),
            ("grid:resolution=1", "resolution must be 2 or more, not 1"),
        ):
            self.assert_refused(words, "run", "synthetic/branin", "--policy", policy, "--out", "run")
