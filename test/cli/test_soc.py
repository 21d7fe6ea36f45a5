"""The soc problems, users' own workloads and platforms, import and trace."""

import json

from harness import ROOT, CommandTest

PHONE = ROOT / "bench/soc/phone.json"


def workload(edges=(("a", "b"),), **first):
    return {
        "nodes": [{"name": "a", "macs": 1e9, **first}, {"name": "b", "macs": 2e9}],
        "edges": [{"from": source, "to": target, "bytes": 1000} for source, target in edges],
    }


class SocTest(CommandTest):
    def study(self, **keys):
        return self.write("study.json", {"domain": "soc", **keys})

    def test_auto_is_guided_and_starts_from_the_single_unit_designs(self):
        result = self.json("run", "soc/hrnet", "--budget", 8, "--out", "run")
        trials = self.trials("run")
        self.assertEqual(result["evaluations"], 8)
        self.assertEqual(
            [set(t["design"]["mapping"].values()) for t in trials[:3]], [{"cpu"}, {"gpu"}, {"npu"}]
        )
        self.assertTrue(all(t["origin"].startswith("guided") for t in trials[3:]))
        self.assertLess(result["front"][0]["metrics"]["latency_ms"], 0.7 * trials[1]["metrics"]["latency_ms"])

    def test_a_resumed_guided_run_keeps_what_it_learned(self):
        self.json("run", "soc/imagebind", "--budget", 6, "--set", "energy_noise=0.03", "--out", "run")
        before = self.trials("run")
        result = self.json("resume", "run", "--budget", 9)
        self.assertEqual(self.trials("run")[:6], before)
        self.assertEqual(result["evaluations"], 9)
        self.assertEqual(
            [note for note in result["notes"] if "simulated" not in note and "auto" not in note], []
        )

    def test_evaluate_refuses_a_combination_that_the_cpu_lacks(self):
        design = self.json("describe", "soc/depth-anything")["starts"][0]
        design["settings"]["cpu"] = {"cores": 16, "core_type": "P", "hyperthreading": True}
        answer = json.loads(self.dsekit("evaluate", "soc/depth-anything", input=json.dumps(design)).stdout)
        self.assertIn("one of the 40 combinations that cpu offers", answer["reason"])

    def test_trace_gives_a_slice_for_each_node(self):
        best = self.json("run", "soc/hrnet", "--budget", 5, "--out", "run")["front"][0]
        events = self.json("trace", "run", best["trial"])["traceEvents"]
        slices = [event for event in events if event["ph"] == "X"]
        self.assertEqual({event["name"] for event in slices}, set(best["design"]["mapping"]))
        self.assertAlmostEqual(
            max(e["ts"] + e["dur"] for e in slices) / 1000, best["metrics"]["latency_ms"], 3
        )
        self.assert_refused("there is no trial 5", "trace", "run", 5)

    def test_the_result_says_which_figures_were_estimated(self):
        self.write("net.json", workload(latency_ms={"gpu": 0.25}))
        study = self.study(workload="net.json")
        notes = self.json("run", study, "--budget", 3, "--out", "run")["notes"]
        self.assertIn("latency is estimated for every node on cpu, npu; 1 of 2 nodes on gpu (b)", notes)
        first = self.json("trace", "run", 1)["nodes"][0]
        self.assertEqual((first["compute_ms"], first["estimated"]), (0.25, ["energy_j"]))
        self.write("net.json", workload(latency_ms={"gpu": 0.5}))
        self.assert_refused("workload", "resume", "run", "--budget", 5)
        self.assert_refused("has no result that", "trace", "run", 1)

    def test_a_platform_with_other_units(self):
        front = self.json("run", self.study(workload="imagebind", platform=str(PHONE)), "--budget", 10)[
            "front"
        ]
        self.assertGreater(len(set(front[0]["design"]["mapping"].values())), 1)
        self.assertIn("mhz", front[0]["design"]["settings"]["big"])

    def test_rules_limits_and_one_objective(self):
        study = self.study(
            workload="hrnet",
            objectives={"energy_j": "min"},
            limits=["latency_ms <= 270"],
            rules=["mapping.stem == 'npu'", "mapping.head3 != 'npu'"],
        )
        (best,) = self.json("run", study, "--budget", 10, "--out", "run")["front"]
        self.assertLess(best["metrics"]["energy_j"], 8.2)
        self.assertEqual({trial["design"]["mapping"]["stem"] for trial in self.trials("run")}, {"npu"})

    def test_a_dagbench_graph_imports_and_runs(self):
        imported = self.dsekit("import", self.shared("samples/soc/dagbench-gpt2-prefill.json")).stdout
        self.write("gpt2.json", imported)
        self.assertEqual([len(part) for part in json.loads(imported).values()], [327, 614])
        result = self.json("run", self.study(workload="gpt2.json"), "--budget", 5, "--out", "run")
        self.assertAlmostEqual(self.trials("run")[0]["metrics"]["latency_ms"], 1423.717, 3)
        self.assertIn("latency is estimated for every node on gpu, npu", result["notes"])

    def test_bad_input_names_its_cause(self):
        for words, keys in [
            ("cycle: a -> b -> a", {"workload": workload([("a", "b"), ("b", "a")])}),
            ("node 'a': unknown unit 'fpga'", {"workload": workload(latency_ms={"fpga": 1})}),
            (
                "latency_ms.gpu: expected a number, 0 or more, found -1",
                {"workload": workload(latency_ms={"gpu": -1})},
            ),
            ("edges[0].to: unknown node 'zebra'", {"workload": workload([("a", "zebra")])}),
            ("did you mean 'hrnet'", {"workload": "hrnett"}),
            ("did you mean 'meteor-lake'", {"workload": "hrnet", "platform": "meteorlake"}),
            ("cannot read", {"workload": "absent.json"}),
            ("`dsekit import` makes a workload of it", {"workload": "model.onnx"}),
            ("'workload' is missing", {}),
            ("settings.npu.tiles > 2", {"workload": "hrnet", "rules": ["settings.npu.tiles > 2"]}),
        ]:
            with self.subTest(words):
                self.assert_refused(words, "run", self.study(**keys))
