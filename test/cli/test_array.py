import json

from harness import CommandTest

CHIPLETS = [{"dataflow": flow, "macs_k": 16, "glb_mib": 8} for flow in ("WS", "OS")]
DESIGN = {"chiplets": CHIPLETS, "dram_gbps": 16, "nop_gbps": 32, "tp": 8, "micro_batch": 64}


class ArrayTest(CommandTest):
    def test_evaluate_gives_the_published_figures_and_a_trace(self):
        settings = ["--set", "model=published", "--set", "mapper=pipeline"]
        done = self.dsekit("evaluate", "array/64tops", *settings, "--report", input=json.dumps(DESIGN))
        result = json.loads(done.stdout)
        self.assertEqual(result["metrics"]["latency_cycles"], 57479848)
        self.assertEqual(round(result["metrics"]["cost_usd"], 2), 15.55)
        self.assertEqual(result["report"]["model"], "published")
        self.assertEqual(sum(event["ph"] == "X" for event in result["report"]["traceEvents"]), 76)

    def test_mends_can_be_chosen_one_by_one(self):
        def latency(model):
            settings = ["--set", f"model={model}", "--set", "mapper=pipeline"]
            done = self.dsekit("evaluate", "array/64tops", *settings, input=json.dumps(DESIGN))
            return json.loads(done.stdout)["metrics"]["latency_cycles"]

        self.assertEqual(latency("[]"), latency("published"))
        self.assertLess(latency('["overlap"]'), latency("published"))
        self.assert_refused(
            "did you mean 'overlap'", "describe", "array/64tops", "--set", 'model=["overlab"]'
        )

    def test_a_study_of_the_users_own_model(self):
        self.write("config.json", {"hidden_size": 896, "num_attention_heads": 14, "num_key_value_heads": 2})
        requests = [{"new_tokens": 256}, {"prompt_tokens": 700, "count": 20}]
        study = self.write(
            "study.json", {"domain": "array", "config": "config.json", "requests": requests, "tops": 32}
        )
        result = self.json("run", study, "--budget", 8, "--out", "run")
        self.assertIn("physical model", json.dumps(result))
        first = self.trials("run")[0]["metrics"]["objective"]
        self.assertLess(result["front"][0]["metrics"]["objective"], first)

    def test_a_walk_changes_one_variable_at_a_time(self):
        self.json("run", "array/64tops", "--policy", "random:walk=true", "--budget", 2, "--out", "run")
        first, second = (trial["design"] for trial in self.trials("run"))
        self.assertEqual(sum(first[key] != second[key] for key in first), 1)

    def test_bad_settings_are_refused(self):
        self.assert_refused("did you mean 'genetic'", "describe", "array/64tops", "--set", "mapper=genetik")
        self.assert_refused("'config' is missing", "describe", self.write("s.json", {"domain": "array"}))
