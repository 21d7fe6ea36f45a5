"""Reports, as a browser shows them."""

import csv
import io
import json
import sys

from browser import MARKUP, PHONE, PageTest
from harness import ROOT
from simulators import GATED, SimulatorTest, wait_until

sys.path.insert(0, str(ROOT / "test/helpers"))
from agent_player import Player
from llm_server import LlmServer

# Notes that it ran. One way crashes, and "idle" does nothing.
SIMULATOR = """
echo >>{base}/starts
[ {ways} = 3 ] && { echo '</script><b> crashed' >&2; exit 1; }
echo '{"</script><b>": -{ways}, "area_mm2": {ways}.5, "report": {"log": "</script><b>"}}'
"""


class Reports(PageTest, SimulatorTest):
    def report(self, problem, *arguments, **options):
        done = self.dsekit("run", problem, "--out", "run", *arguments)
        self.assertEqual(done.stdout.splitlines()[-1], "Its report is run/report.html")
        return self.open("run/report.html", **options)

    def click_on_front(self, page):
        """Clicks the front's last mark, and returns the design's card."""
        chart = page.locator('figure[data-name="front"] svg').first
        marks = chart.locator("svg path").last.get_attribute("d")
        x, y = marks.rpartition("M")[2].partition("m")[0].split()
        chart.click(position={"x": float(x), "y": float(y)})
        self.settle(page)
        return page.locator("#design")

    def words_of(self, page, name):
        return list(self.saved_svg(page, name).itertext())

    def test_a_point_on_the_front_leads_to_its_design_and_schedule(self):
        page = self.report("soc/depth-anything", "--budget", 12)
        last = max(self.trials("run", "--front"), key=lambda trial: trial["trial"])
        card = self.click_on_front(page)
        self.assertIn(f"Trial {last['trial']}on the front", card.text_content())
        self.assertIn(last["rationale"], card.text_content())
        card.get_by_text("As JSON").click()
        self.assertEqual(json.loads(card.locator("pre").text_content()), last["design"])
        self.assertIn("latency (ms)", self.words_of(page, "front"))
        self.assertIn("critical path", self.words_of(page, f"schedule of trial {last['trial']}"))
        page.set_viewport_size(PHONE)
        self.settle(page)

    def test_each_package_is_drawn_with_its_dies(self):
        page = self.report("crosslayer/wl1-balance", "--policy", "random", "--budget", 15, viewport=PHONE)
        best = self.trials("run", "--front")[0]
        self.assertIn(f"Trial {best['trial']}best", self.click_on_front(page).text_content())
        self.assertEqual(page.locator("#inside tbody tr").count(), len(best["design"]["chiplets"]))
        self.assertIn("from above", self.words_of(page, f"package of trial {best['trial']}"))

    def test_an_array_has_its_grid_and_timeline(self):
        page = self.report("array/64tops", "--policy", "random", "--budget", 2)
        best = self.trials("run", "--front")[0]["trial"]
        self.assertIn(f"Trial {best}best", self.click_on_front(page).text_content())
        self.assertIn("DRAM", self.words_of(page, f"grid of trial {best}"))
        self.assertIn("time (cycles)", self.words_of(page, f"timeline of trial {best}"))

    def test_six_objectives_sort_and_brush(self):
        rows = [[a, b, a, -a, b, (b - 3) ** 2, a * b, a + b] for a in range(6) for b in range(6)]
        self.write("table.csv", "\n".join(",".join(map(str, row)) for row in ["abuvwxyz", *rows]))
        objectives = dict.fromkeys("uvwxy", "min") | {"z": "max"}
        self.write(
            "six.json",
            {"parameters": ["a", "b"], "objectives": objectives, "evaluator": {"table": "table.csv"}},
        )
        page = self.report("six.json", "--policy", "grid")
        self.assertIn("on the front", self.click_on_front(page).text_content())
        self.assertLessEqual(set("uvwxyz"), set(self.words_of(page, "pairs of objectives")))
        for _ in range(2):
            page.locator("#trials").get_by_role("button", name="y", exact=True).click()
        page.locator("#trials tbody tr").first.click()
        self.assertIn("a5b5", page.locator("#design").text_content())

        axis = page.locator("#parallel .brush").first
        axis.drag_to(axis, source_position={"x": 12, "y": 2}, target_position={"x": 12, "y": 30})
        self.assertIn("6 of 6 trials in the ranges", page.locator("#parallel").text_content())

    def marked_study(self):
        parameters = {
            "ways": {"min": 1, "max": 8, "integer": True},
            f"{MARKUP}idle": {"choices": [MARKUP, "=1+1", "<!--"]},
        }
        study = {
            "parameters": parameters,
            "objectives": {MARKUP: "min", "area_mm2": "min"},
            "evaluator": {"command": ["sh", "-c", SIMULATOR]},
        }
        return self.write("<b>.json", study)

    def test_names_stay_text_and_nothing_is_simulated_again(self):
        study = self.marked_study()
        self.dsekit("run", study, "--out", "run", "--policy", "grid")
        self.assertEqual(self.json("report", "run"), {"report": "run/report.html"})
        self.assertEqual((self.folder / "starts").read_text(), "\n" * 24)
        study.unlink()
        self.assertIn("without the run's problem", self.dsekit("report", "run", "--out", "a.html").stderr)

        page = self.open("a.html")
        self.assertEqual(page.locator("h1").text_content(), "<b>.json")
        self.assertIn(MARKUP, self.words_of(page, "front"))
        self.assertEqual(self.words_of(page, "importance")[-2:], [f"{MARKUP}idle", "0%"])
        self.assertIn(MARKUP, page.locator("#inside pre").text_content())
        self.assertIn("3 of 24 results are not ok", page.locator("#failures").text_content())
        page.locator("#failures .link").first.click()
        self.assertIn(f"{MARKUP} crashed", page.locator("#design pre").text_content())
        self.assertEqual(page.locator("script").count(), 2)

        rows = list(csv.DictReader(io.StringIO(self.dsekit("export", "run").stdout)))
        self.assertEqual({row[f"{MARKUP}idle"] for row in rows}, {MARKUP, "'=1+1", "<!--"})
        self.assertEqual(rows[0][MARKUP], "-1")

    def test_what_a_model_says_stays_text(self):
        player = Player(self.json("describe", "soc/depth-anything")["parameters"])

        def marked(call):
            said = player(call)
            said.text = json.loads(json.dumps(said.text).replace("some words", MARKUP))
            return said

        with LlmServer(marked) as server:
            model = ("--llm-url", server.url, "--llm-model", "scripted")
            page = self.report("soc/depth-anything", "--policy", "tracedse", "--budget", 9, *model)
        reasoning = page.locator("#reasoning")
        calls = reasoning.locator("tbody td:nth-child(3)").all_text_contents()
        self.assertEqual(sum(map(int, calls)), len(server.calls))
        self.assertIn(MARKUP, reasoning.locator("blockquote").last.text_content())
        reasoning.locator("summary", has_text=MARKUP).first.click()
        self.assertIn(MARKUP, reasoning.locator("pre").last.text_content())

    def test_a_run_in_progress(self):
        self.start("run", self.study(GATED), "--out", "run", "--policy", "random", "--jobs", 2, "--budget", 4)
        starts = self.folder / "starts"
        wait_until(lambda: starts.exists() and starts.read_text().count("\n") == 2)
        self.dsekit("report", "run")
        (self.folder / "run/report.html").rename(self.folder / "early.html")
        (self.folder / "go").touch()
        page = self.open("early.html")
        self.assertIn("2 trials had no result", page.locator("header").text_content())
        self.assertIn("Trial 0pending", page.locator("#design").text_content())
        wait_until((self.folder / "run/report.html").exists)

    def test_a_large_run_says_what_it_leaves_out(self):
        page = self.report("synthetic/branin", "--policy", "random", "--budget", 12_000)
        self.assertIn("10,000 of 12,000 trials: the whole front", page.locator("header").text_content())

    def test_a_report_that_cannot_be_written_hides_no_result(self):
        (self.folder / "run/report.html").mkdir(parents=True)
        done = self.dsekit("run", "synthetic/branin", "--policy", "random", "--out", "run", "--json")
        self.assertEqual(json.loads(done.stdout)["evaluations"], 100)
        self.assertIn("cannot write run/report.html", done.stderr)
        self.assertIn("cannot write run/report.html", self.dsekit("report", "run", code=1).stderr)
        self.assertEqual(
            {path.name for path in (self.folder / "run").iterdir()}, {"journal.jsonl", "report.html"}
        )
        self.assert_refused("there is no run in nowhere", "report", "nowhere")
