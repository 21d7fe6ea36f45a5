"""The formats of dsekit import --profile, on a workload file, which needs no OpenVINO."""

import json
import shutil
import subprocess

from harness import DSEKIT, CommandTest

HEADER = "layerName;execStatus;layerType;execType;realTime (ms);cpuTime (ms)\n"


def request(a, b):
    """As the Python benchmark_app writes one."""
    rows = f"a/WithoutBiases;Status.EXECUTED;Convolution;jit;{a};0\nb;Status.EXECUTED;Gemm;jit;{b};0\n"
    return f"{HEADER}{rows}y;Status.NOT_RUN;Result;unknown;0.000;0.000\nTotal;;;;{a + b};0\n\n"


def layers(a, b):
    times = {"a": a, "b": b}.items()
    return {
        "nodes": [{"name": k, "node_type": "Gemm", "status": "EXECUTED", "real_time": t} for k, t in times]
    }


def event(name, start, duration, kind="Conv"):
    return {"name": f"{name}_kernel_time", "ts": start, "dur": duration, "args": {"op_name": kind}}


class ProfilesTest(CommandTest):
    def arguments(self, contents, unit="cpu="):
        nodes = [{"name": "a", "macs": 1e6}, {"name": "b", "macs": 2e6}]
        workload = self.write("workload.json", {"nodes": nodes, "edges": [{"from": "a", "to": "b"}]})
        return ["import", workload, "--profile", f"{unit}{self.write('profile', contents)}"]

    def figures(self, *arguments, key="latency_ms"):
        return [node.get(key) for node in self.json(*self.arguments(*arguments))["nodes"]]

    def test_each_runtime_format_gives_the_median(self):
        runs = [(9000, 9000), (1000, 2000), (500, 7000), (4000, 1500)]
        for name, contents in {
            "onnx runtime": [event(name, 0, us) for run in runs for name, us in zip("ab", run, strict=True)],
            "a loop": [event("a", 0, 1000), event("b", 1200, 900), event("b", 1100, 2000, "Loop")],
            "average": request(1, 2),
            "detailed": request(0.5, 2) + request(1, 9) + request(8, 1),
            "sorted": HEADER.replace(";", ",").strip() + ',"proportion (%)\n"\r\n'
            "b,Status.EXECUTED,Gemm,jit,2.000,2.000,66.67%\r\na,Status.EXECUTED,Gemm,jit,1.000,1.000,33.33%\r\n"
            "\nTotal time: 3.00 milliseconds\r\nTotal CPU time: 3.00 milliseconds\r\n\n\n",
            "json from C++": {"avg_performance": layers(1, 2)},
            "json from Python": {
                "detailed_performance": [layers("0.500", "1.000"), layers("1.500", "3.000")]
            },
        }.items():
            with self.subTest(name):
                self.assertEqual(self.figures(contents), [{"cpu": 1}, {"cpu": 2}])

    def test_a_table_gives_several_units_in_its_own_measures(self):
        table = (
            "Node;Unit;Time (\u00b5s);Energy [mJ]\na;cpu;1500;2,5\nb;CPU;500;\na;dsp;250;1\nTotal;;2250;\n"
        )
        self.assertEqual(self.figures(table, ""), [{"cpu": 1.5, "dsp": 0.25}, {"cpu": 0.5}])
        self.assertEqual(self.figures(table, "", key="energy_j"), [{"cpu": 0.0025, "dsp": 0.001}, None])
        self.assertEqual(self.figures(table, "dsp="), [{"dsp": 0.25}, None])
        self.assertIn("rows for cpu are not used", self.dsekit(*self.arguments(table, "dsp=")).stderr)

    def test_a_number_after_a_name_makes_another_name_whose_time_is_kept(self):
        done = self.dsekit(*self.arguments("node,time\na,1\nb,2\nb_7,0.5\n"))
        self.assertEqual(json.loads(done.stdout)["unmatched_ms"], {"cpu": 0.5})
        self.assertIn("b_7 0.5", done.stderr)
        self.assertIn("'time' is taken to be in ms", done.stderr)

    def test_a_profile_that_is_mostly_copies_attaches(self):
        events = [event("Memcpy", 0, 9000, "MemcpyFromHost"), event("a", 0, 1000), event("b", 0, 1000)]
        self.assertEqual(self.json(*self.arguments(events))["unmatched_ms"], {"cpu": 9})

    def test_a_truncated_or_wrong_profile_names_its_cause(self):
        for words, *arguments in [
            ("cut short", request(1, 2).split("Total")[0]),
            ("cut short", request(1, 2) + request(1, 2).split("b;")[0]),
            ("incomplete JSON", json.dumps([event("a", 0, 1)])[:-9]),
            ("no node events", [{"name": "session_initialization"}]),
            ("benchmark_app's summary", "Command line parameters\nm;model.onnx\n"),
            ("loses the rest", {"avg_performance": {"nodes": layers(0, 0)["nodes"][:1]}}),
            ("expected ONNX Runtime's profile", {"nodes": []}),
            ("was profiling turned on", request(0, 0)),
            ("75% of its time matches no node (conv9)", "node,time\na,1\nconv9,3\n"),
            ("no time for 66.7% of the MACs", [event("a", 0, 1)]),
            ("say which unit", request(1, 2), ""),
            ("no column 'unit'", "node,time\na,1\n", ""),
            ("none for 'cpu'", "node,unit,time\na,gpu,1\n"),
            ("no column 'latency_ms'", "node,cycles\na,1\n"),
            ("could be meant", "node,time_ms,latency_us\na,1,1\n"),
            ("line 3: expected a number, 0 or more", "node,time\na,1\nb,-1\n"),
            ("a time to go with the energy", "node,time,energy\na,1,1\nb,0,1\n"),
            ("is empty", ""),
        ]:
            with self.subTest(words):
                self.assert_refused(words, *self.arguments(*arguments))
        self.assert_refused("has two profiles", *self.arguments(request(1, 2)), "--profile", "CPU=profile")

    def test_a_command_without_openvino_says_how_to_get_it(self):
        (self.folder / "bin").mkdir()
        alone = shutil.copy(DSEKIT, self.folder / "bin")
        done = subprocess.run([alone, "import", "model.onnx"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn("./dev build", done.stderr)
