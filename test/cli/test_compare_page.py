"""The page of a comparison, in a browser."""

from browser import LAPTOP, MARKUP, PHONE, PageTest


class ComparePage(PageTest):
    def test_it_shows_the_results_at_any_width_and_names_stay_text(self):
        self.write("table.csv", "\n".join([f"a,{MARKUP}", *(f"{a},{(a - 20) ** 2 + 1}" for a in range(99))]))
        study = {"parameters": ["a"], "objectives": {MARKUP: "min"}, "evaluator": {"table": "table.csv"}}
        problems = ("synthetic/zdt1", self.write("<b>.json", study))
        policies = ("--policy=random", f"--policy={MARKUP}=tpe", "--policy=anneal")
        results = self.json("compare", *problems, *policies, "--budget", 30, "--out", "out")
        for viewport in (LAPTOP, PHONE):
            page = self.open("out/comparison.html", viewport)
            self.assertEqual(
                page.locator("h2").all_inner_texts(), ["All 2 problems", "synthetic/zdt1", "<b>"]
            )
            part = page.locator("#problem-1")
            names = part.locator("tbody td:nth-child(2)")
            self.assertEqual(
                names.all_inner_texts(), [s["policy"] for s in results["problems"][1]["standings"]]
            )
            part.get_by_role("button", name="policy", exact=True).click()
            self.assertEqual(names.all_inner_texts(), [MARKUP, "anneal", "random"])
            part.get_by_text("Every pair of policies").click()
            part.get_by_text("Every run").click()
            part.get_by_text("b/anneal/seed-0").wait_for()
            part.get_by_label("random").uncheck()
            self.settle(page)
            self.assertEqual(page.locator("section b").count(), 0)
            words = list(self.saved_svg(page, "<b> anytime").itertext())
            self.assertIn(MARKUP, words)
            self.assertNotIn("random", words)

    def test_it_shows_runs_that_found_nothing(self):
        study = {"domain": "synthetic", "function": "branin"}
        problems = [self.write(f"{most}.json", study | {"limits": f"f0 <= {most}"}) for most in (0, 1)]
        self.dsekit("compare", *problems, "--policy=random", "--budget", 20, "--out", "out")
        self.assertIn("no run found a design", self.open("out/comparison.html").inner_text("main"))
