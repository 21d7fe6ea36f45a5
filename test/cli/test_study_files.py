"""Study files: parameters, rules, objectives, limits and tables."""

import json

from harness import CommandTest

TABLE = "Ways,KiB,time,area\n1,16,9,1\n2,16,7,2\n2,32,5,4\n4,32,,5\n4,64,3,9\n"
TABLE_STUDY = {
    "parameters": ["ways", "kib"],
    "objectives": {"time": "min"},
    "evaluator": {"table": "results.csv"},
}


class StudyFiles(CommandTest):
    def describe(self, **study):
        return self.json("describe", self.write("study.json", study))

    def refuse(self, words, **study):
        self.assert_refused(words, "describe", self.write("study.json", study))

    def test_every_form_of_parameter(self):
        described = self.describe(
            parameters={
                "ways": [1, 2, 4],
                "prefetcher": ["none", "stride"],
                "degree": {"min": 1, "max": 4, "integer": True, "when": "prefetcher != 'none'"},
                "vdd": {"min": 0.6, "max": 0.75, "step": 0.05},
                "kib": {"min": 16, "max": 64, "step": 16},
                "rate": {"min": 0.001, "max": 1, "log": True},
                "corner": {"values": ["slow", "fast"]},
                "l2": {"fields": {"shared": [True, False]}},
                "tiles": {"length": {"min": 1, "max": 2}, "each": {"choices": [8, 4]}},
            }
        )["parameters"]
        self.assertEqual(described["ways"], {"values": [1, 2, 4]})
        self.assertEqual(described["prefetcher"], {"choices": ["none", "stride"]})
        self.assertEqual(described["degree"]["when"], "prefetcher != 'none'")
        self.assertEqual(described["vdd"], {"values": [0.6, 0.65, 0.7, 0.75]})
        self.assertEqual(described["kib"], {"min": 16, "max": 64, "integer": True, "step": 16})
        self.assertEqual(described["rate"], {"min": 0.001, "max": 1, "log": True})
        self.assertEqual(described["corner"], {"values": ["slow", "fast"]})
        self.assertEqual(described["l2.shared"], {"choices": [False, True]})
        self.assertEqual(described["tiles[1]"]["choices"], [8, 4])

    def test_a_condition_may_read_a_parameter_written_after_it(self):
        degree = {"values": [1, 2], "when": "prefetcher == 'stride'"}
        self.assertEqual(
            self.describe(parameters={"degree": degree, "prefetcher": ["none", "stride"]})["size"], 3
        )

    def test_rare_legal_designs_are_counted_and_proposed(self):
        study = {
            "parameters": {"t": {"length": 4, "each": {"min": 1, "max": 65536, "integer": True}}},
            "rules": ["t[0] * t[1] * t[2] * t[3] == 65536"],
            "objectives": {"cycles": "min"},
        }
        self.assertEqual(self.describe(**study)["size"], 969)
        batch = self.dsekit("ask", "study.json", "--count", 20, "--out", "run").stdout.splitlines()
        self.assertEqual(len(batch), 21)

    def test_faults_name_their_place(self):
        ways = {"ways": [1, 2]}
        self.refuse("study.json: unknown key 'rule'; did you mean 'rules'?", parameters=ways, rule=[])
        self.refuse("parameters.a: unknown key 'value'", parameters={"a": {"value": [1]}})
        self.refuse(
            "parameters.a: 'min' does not go with 'values'", parameters={"a": {"values": [1], "min": 0}}
        )
        self.refuse("parameters.a: the minimum 2 is above", parameters={"a": {"min": 2, "max": 1}})
        self.refuse("parameters.a: 1 is listed twice", parameters={"a": [1, 1.0]})
        self.refuse("more than 100000", parameters={"a": {"length": 10**9, "each": [1]}})
        circle = {"a": {"values": [1], "when": "b"}, "b": {"values": [1], "when": "a"}}
        self.refuse("the condition of b", parameters=circle)
        self.refuse("column 1: unknown parameter 'way'", parameters=ways, rules=["way > 1"])
        self.refuse("no design satisfies the rule 'ways > 2'", parameters=ways, rules=["ways > 2"])
        self.refuse('limits: "area <", column 7', parameters=ways, limits=["area <"])
        self.refuse("objectives.ipc: expected 'min' or 'max'", parameters=ways, objectives={"ipc": "up"})
        self.refuse("did you mean 'table'?", parameters=ways, evaluator={"tabel": "x.csv"})

    def test_a_table_beside_its_study_with_rules_and_limits(self):
        (self.folder / "cache").mkdir()
        self.write("cache/results.csv", TABLE)
        self.write("cache/study.json", TABLE_STUDY | {"rules": ["ways > 1"], "limits": ["area <= 8"]})
        result = self.json("run", "cache/study.json", "--out", "run")
        self.assertEqual((result["evaluations"], result["stopped"]), (4, "exhausted"))
        self.assertEqual([best["design"] for best in result["front"]], [{"ways": 2, "kib": 32}])
        self.assertCountEqual([t["status"] for t in self.trials("run")], ["ok", "ok", "failed", "infeasible"])

    def test_a_changed_table_is_not_resumed(self):
        self.write("results.csv", TABLE)
        self.dsekit("run", self.write("study.json", TABLE_STUDY), "--budget", 2, "--out", "run")
        self.write("results.csv", TABLE.replace("9,1", "8,1"))
        self.assert_refused("tables", "resume", "run", "--budget", 4)

    def test_faults_with_a_table(self):
        self.refuse("results.csv: No such file", **TABLE_STUDY)
        self.write("results.csv", TABLE)
        self.refuse("did you mean 'area'?", **TABLE_STUDY, limits=["areas < 1"])
        self.refuse("the rule 'ways > 4'", **TABLE_STUDY, rules=["ways > 4"])
        self.refuse("a table needs 'objectives'", **(TABLE_STUDY | {"objectives": {}}))

    def test_a_domain_takes_rules_objectives_and_limits(self):
        study = {"domain": "synthetic", "function": "zdt1", "variables": 3, "rules": ["x0 + x1 + x2 <= 1e-5"]}
        self.write("study.json", study | {"objectives": {"f0": "max"}, "limits": ["f1 >= 0.998"]})
        result = self.json(
            "run", "study.json", "--policy", "nsga2:population=8", "--budget", 60, "--out", "run"
        )
        self.assertEqual((result["evaluations"], len(result["front"])), (60, 1))
        self.assertGreaterEqual(result["front"][0]["metrics"]["f1"], 0.998)
        self.assertLessEqual(max(sum(t["design"].values()) for t in self.trials("run")), 1.000001e-5)
        self.refuse("unknown metric 'f2'", **study, objectives={"f2": "min"})

    def test_a_rule_may_exclude_the_starting_designs_of_a_domain(self):
        described = self.json("describe", "soc/hrnet")["parameters"]
        node = next(name for name in described if name.startswith("mapping."))
        self.write("study.json", {"domain": "soc", "workload": "hrnet", "rules": [f"`{node}` == 'gpu'"]})
        self.assertEqual(self.json("run", "study.json", "--budget", 6, "--out", "run")["evaluations"], 6)
        for trial in self.trials("run"):
            self.assertEqual(trial["design"]["mapping"][node.removeprefix("mapping.")], "gpu")

    def test_the_published_fronts_of_measured_tables(self):
        for name, parameters, objectives, front in [
            ("pal_noc", slice(0, 4), {"Energy-": "min", "Inv_runtime-": "max"}, 7),
            ("spector_spmv", slice(0, 4), {"timing_500000": "min", "logic_util": "min"}, 11),
            ("spector_mm", slice(0, 9), {"run_results_timing": "min", "logic_util": "min"}, 15),
            ("slambench_orbslam2", slice(1, 7), {"time": "min", "error": "min"}, 14),
            ("gpu_convolution_a100", slice(0, 10), {"time": "min"}, 1),
        ]:
            with self.subTest(name):
                table = self.shared(f"samples/tables/{name}.csv")
                header, *rows = table.read_text().splitlines()
                study = {"parameters": header.split(",")[parameters], "objectives": objectives}
                self.write("study.json", json.dumps(study | {"evaluator": {"table": str(table)}}))
                result = self.json("run", "study.json", "--policy", "random", "--budget", 5000, "--out", name)
                self.assertEqual((result["evaluations"], len(result["front"])), (len(rows), front))

    def test_the_known_rules_of_the_matrix_multiply_kernel_leave_8762_designs(self):
        sizes = {"block": 32, "unroll_factor": 32, "compute_units": 4, "simd": 8}
        sizes |= dict.fromkeys(["sub_dim_x", "sub_dim_y", "manual_simd_x", "manual_simd_y"], 8)
        parameters = {
            name: [2**k for k in range(1 if most == 32 else 0, most.bit_length())]
            for name, most in sizes.items()
        }
        rules = [
            "block % simd == 0",
            "sub_dim_x == 1 or manual_simd_x == 1",
            "sub_dim_y == 1 or manual_simd_y == 1",
            "block^2 * sub_dim_x * sub_dim_y * manual_simd_x * manual_simd_y <= 1024",
            "unroll_factor * manual_simd_x * manual_simd_y * simd * compute_units <= 128",
        ]
        described = self.describe(parameters=parameters | {"enable_unroll": [0, 1]}, rules=rules)
        self.assertEqual(described["size"], 8762)
