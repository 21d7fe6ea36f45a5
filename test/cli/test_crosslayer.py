"""`dsekit systolic` and the crosslayer problems."""

import json

from harness import CommandTest

CONFIG = """[architecture_presets]
ArrayHeight: 8
ArrayWidth: 8
IfmapSramSzkB: 1
FilterSramSzkB: 1
OfmapSramSzkB: 1
Dataflow: is
Bandwidth: 4
[run_presets]
InterfaceBandwidth: USER
"""
SINGLE = {
    "chiplets": [{"array": 64, "node": 7, "sram_kib": 512}],
    "order": 1,
    "dataflow": "IS",
    "split_k": True,
    "style": "2D",
    "memory": "DDR5",
}
PUBLISHED = ("--set", "model=published")


class Systolic(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("array.cfg", CONFIG)

    def test_counts_are_scale_sims(self):
        self.write("net.csv", "Layer,M,N,K,\nfc,1,300,40,\n")
        [layer] = self.json("systolic", "net.csv", "--config", "array.cfg")["layers"]
        self.assertEqual((layer["total_cycles"], layer["stall_cycles"], layer["exact"]), (2989, 1380, True))
        self.assertIn("2989", self.dsekit("systolic", "net.csv", "--config", "array.cfg").stdout)

    def test_an_estimate_is_marked(self):
        self.write("net.csv", "c,30,30,3,3,8,4,1\n")
        result = self.json("systolic", "net.csv", "--config", "array.cfg")
        self.assertFalse(result["layers"][0]["exact"])
        self.assertIn("lowered product", result["notes"][0])

    def test_a_corrupt_line_is_reported_by_number(self):
        topology = self.shared("samples/scalesim/mlperf-Sentimental_seqLSTM.csv")
        self.assert_refused("line 29", "systolic", topology, "--config", "array.cfg")


class Crosslayer(CommandTest):
    def evaluate(self, design, *arguments, problem="crosslayer/wl1-automotive"):
        return json.loads(self.dsekit("evaluate", problem, *arguments, input=json.dumps(design)).stdout)

    def best(self, problem, *arguments):
        result = self.json("run", problem, *arguments)
        return result, result["front"][0]["design"], result["front"][0]["metrics"]

    def test_a_design_is_evaluated_as_given_and_names_its_model(self):
        answer = self.evaluate(SINGLE, "--report", *PUBLISHED)
        self.assertAlmostEqual(answer["metrics"]["score"], 839.1936961, 6)
        self.assertEqual(answer["report"]["model"], "published")
        self.assertAlmostEqual(sum(answer["report"]["cost_usd"].values()), answer["metrics"]["cost_usd"])
        physical = self.evaluate(SINGLE | {"data_sharing": False, "topology": "mesh"}, "--report")
        self.assertEqual(physical["report"]["model"], "physical")
        self.assertEqual(
            self.evaluate(SINGLE | {"memory": "HBM3"}, *PUBLISHED)["reason"].count("DDR4 or DDR5"), 1
        )

    def test_the_published_space_has_its_known_size(self):
        self.assertIn(
            "675196026432",
            self.dsekit("describe", "crosslayer/wl1-mobile", *PUBLISHED).stdout.replace(",", ""),
        )

    def test_exact_proves_and_guided_finds_the_optimum(self):
        proof, design, optimum = self.best("crosslayer/wl5-balance", "--policy", "exact", *PUBLISHED)
        self.assertEqual(proof["stopped"], "proved")
        self.assertAlmostEqual(optimum["score"], 51.76218352, 6)
        self.assertEqual(design["stack"], [0, 1, 2, 3])
        self.assertIn("published model", " ".join(proof["notes"]))
        self.assertIn("is a solver", " ".join(proof["notes"]))
        result, _, found = self.best("crosslayer/wl5-balance", "--budget", 30, *PUBLISHED)
        self.assertEqual(result["policy"], "guided")
        self.assertLess(found["score"], 1.01 * optimum["score"])

    def test_exact_stopped_early_reports_its_gap(self):
        result, _, _ = self.best("crosslayer/wl6-mobile", "--policy", "exact:gap=0.9")
        self.assertNotEqual(result["stopped"], "proved")
        self.assertIn("the gap is at most", " ".join(result["notes"]))
        self.assertEqual(
            self.json("run", "crosslayer/wl6-mobile", "--policy", "exact", "--budget", 1)["stopped"], "proved"
        )

    def test_a_resumed_run_equals_an_unbroken_one(self):
        self.dsekit("run", "crosslayer/wl3-mobile", "--budget", 12, "--out", "parts")
        self.dsekit("resume", "parts", "--budget", 20)
        self.dsekit("run", "crosslayer/wl3-mobile", "--budget", 20, "--out", "whole")
        self.assertEqual(self.trials("parts"), self.trials("whole"))

    def test_a_study_has_its_own_network_weights_constants_and_blacklist(self):
        self.write("net.csv", "Layer,M,N,K\na,300,500,200\nb,300,500,200\nc,64,1000,2048\n")
        self.write("banned.json", [{"memory": ["HBM2", "HBM3"], "reason": "no supplier"}])
        study = {
            "domain": "crosslayer",
            "workload": "net.csv",
            "weights": {"latency": 1, "cost": 0.5},
            "technology": {"nodes": {"14": {"clock_ghz": 5}}},
            "blacklist": "banned.json",
        }
        _, design, _ = self.best(self.write("study.json", study), "--policy", "exact")
        self.assertIn(design["memory"], ["DDR4", "DDR5"])
        self.assertEqual({chiplet["node"] for chiplet in design["chiplets"]}, {14})

    def test_the_front_has_four_objectives(self):
        result = self.json("run", "crosslayer/wl4-balance", "--set", "front=true", "--budget", 40)
        self.assertEqual(len(result["objectives"]), 4)
        self.assertGreater(len(result["front"]), 5)
        self.assert_refused(
            "minimises one metric",
            "run",
            "crosslayer/wl4-balance",
            "--set",
            "front=true",
            "--policy",
            "exact",
        )

    def test_perturbing_changes_the_figures_by_seed(self):
        first, again, other = (
            self.evaluate(SINGLE, *PUBLISHED, "--set", f"perturb={seed}") for seed in (1, 1, 2)
        )
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_bad_settings_name_their_cause(self):
        for setting, words in {
            "model=publish": "did you mean 'published'",
            'model=["overlaps"]': "did you mean 'overlap'",
            "workload=wl7": "expected wl1 to wl6",
            'workload={"m":0,"k":1,"n":1}': "must be 1 or more",
            'weights={"power":1}': "unknown key 'power'",
            'technology={"nodes.7.clock":1}': "did you mean 'nodes.7.clock_ghz'",
            'technology={"links.HB.yield":2}': "links.HB.yield must be above 0 and at most 1",
            'blacklist=[{"node":5}]': "blacklist[0]: node: expected one of 7, 10, 14, found 5",
        }.items():
            with self.subTest(setting):
                self.assert_refused(words, "describe", "crosslayer/wl1-balance", "--set", setting)
