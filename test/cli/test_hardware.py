"""Real searches on this machine's processor. Nothing here asserts how long anything takes."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import onnx
from harness import DSEKIT, ROOT, CommandTest

sys.path.insert(0, str(ROOT / "test/helpers"))
from agent_player import Player
from llm_server import LlmServer

CORES = sorted(os.sched_getaffinity(0))
CAN_PIN = len(CORES) > 1 and not Path("/sys/devices/cpu_atom").exists()
UNITS = {
    name: {"device": "CPU"} | ({"core": CORES[i]} if CAN_PIN else {"settings": [{"cores": 1}]})
    for i, name in enumerate(("left", "right"))
}


class Hardware(CommandTest):
    def setUp(self):
        super().setUp()
        self.need_openvino()
        shutil.copy(ROOT / "test/domains/soc/openvino/forkjoin.onnx", self.folder)

    def study(self, **changes):
        study = {"domain": "soc-hardware", "model": "forkjoin.onnx", "blocks": 6, "units": UNITS}
        study |= {"runs": 3, "warmups": 1, "powercap": "powercap", "lock": "lock"} | changes
        return self.write("study.json", {key: value for key, value in study.items() if value is not None})

    def run_plan(self, plan, code=0):
        program = Path(DSEKIT).with_name("run_plan")
        done = subprocess.run([program, self.write("plan.json", plan)], capture_output=True, text=True)
        self.assertEqual(done.returncode, code, done.stderr)
        return done.stdout + done.stderr

    def test_guided_searches_latency_alone_and_its_plan_runs(self):
        result = self.json("run", self.study(runs=None, warmups=None), "--budget", 6, "--out", "run")
        self.assertEqual((result["policy"], result["objectives"]), ("guided", {"latency_ms": "min"}))
        self.assertIn("median of 50 runs after 5 warm-ups", str(result["notes"]))
        self.assertRegex(str(result["notes"]), "energy_j is unavailable, as there are no RAPL .* latency_ms")
        trials = self.trials("run")
        self.assertEqual([(t["status"], list(t["metrics"])) for t in trials], [("ok", ["latency_ms"])] * 6)

        split = next(trial for trial in trials if len(set(trial["design"]["mapping"].values())) == 2)
        plan = self.json("plan", "run", split["trial"])
        mapping = {block: name for name, unit in plan["units"].items() for block in unit["blocks"]}
        self.assertEqual(mapping, split["design"]["mapping"])
        self.assertIn("first outputs: 0.0809 -0.0127 -0.1817", self.run_plan(plan))
        self.assertEqual(self.json("plan", "run")["measured"]["trial"], result["front"][0]["trial"])

        plan["units"]["left"]["device"] = "TPU"
        self.assertIn("unit 'left': this machine has no device 'TPU'", self.run_plan(plan, code=1))

    def test_a_run_is_resumed_and_read_without_measuring_again(self):
        self.json("run", self.study(), "--budget", 4, "--out", "run")
        before, trace = self.trials("run"), self.json("trace", "run", 3)
        self.assertEqual(max(node["end_ms"] for node in trace["nodes"]), before[3]["metrics"]["latency_ms"])
        with open(self.folder / "lock") as lock:  # any measurement would wait for this
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.assertEqual(self.json("resume", "run")["evaluations"], 4)
            waiting = self.start("resume", "run", "--budget", 5, "--json")
            self.assertIn("Searching", waiting.stderr.readline())
            self.assertRaises(subprocess.TimeoutExpired, waiting.wait, 0.5)
            waiting.send_signal(signal.SIGINT)
            waited = json.loads(waiting.communicate(timeout=60)[0])
            self.assertEqual((waited["evaluations"], waited["stopped"]), (4, "interrupted"))
        self.assertNotIn("now proposes", str(self.json("resume", "run", "--budget", 6)["notes"]))
        self.assertEqual(self.trials("run")[:4], before)

        self.study(blocks=5)
        self.assert_refused("other blocks", "resume", "run", "--budget", 7)
        self.study()
        (self.folder / "forkjoin.onnx").unlink()
        self.assertEqual(self.json("trace", "run", 3), trace)
        self.assertEqual(self.dsekit("report", "run", "--out", "again.html").stderr, "")
        self.assertIn('"kind":"schedule"', (self.folder / "again.html").read_text())
        self.assert_refused("has no measurement of trial 6", "plan", "run", 6)

    def test_the_example_in_cpp_keeps_its_measurements(self):
        command = [Path(DSEKIT).with_name("search_model"), self.folder / "forkjoin.onnx", self.folder / "run"]
        self.assertEqual(subprocess.check_output(command), subprocess.check_output(command))
        self.assertIn("first outputs: 0.08", self.run_plan((self.folder / "run/plan.json").read_text()))

    def test_the_agents_work_on_latency_alone(self):
        study = self.study()
        for agent in ("tracedse", "chico", "beacon"):
            player = Player(self.json("describe", study)["parameters"])
            with self.subTest(agent), LlmServer(player) as server:
                model = ("--llm-url", server.url, "--llm-model", "scripted", "--llm-api", "chat")
                result = self.json("run", study, "--policy", agent, "--budget", 9, "--out", agent, *model)
                self.assertEqual([trial["status"] for trial in self.trials(agent)], ["ok"] * 9)
                self.assertEqual(result["objectives"], {"latency_ms": "min"})
                self.assertTrue(any("critical_path" in call.tools for call in server.calls))

    def test_by_default_the_devices_are_the_units(self):
        parameters = str(self.json("describe", self.study(units=None))["parameters"])
        for knob in ("cores", "core_type", "hyperthreading"):
            self.assertIn(f"settings.cpu.{knob}", parameters)

    def test_sizes_that_depend_on_the_data_cross_units(self):
        model = """<ir_version: 8, opset_import: ["": 17]>
            counted (float[3] x) => (float[1, N] y, float[3] x) {
                where = NonZero(x)
                real = Cast<to = 1>(where)
                y = Add(real, real)
            }"""
        onnx.save(onnx.parser.parse_model(model), self.folder / "counted.onnx")
        self.json("run", self.study(model="counted.onnx"), "--policy", "grid", "--out", "run")
        self.assertEqual([trial["status"] for trial in self.trials("run")], ["ok"] * 8)
        self.assertIn("first outputs: 0.0000 2.0000 4.0000", self.run_plan(self.json("plan", "run", 4)))

    def test_what_the_machine_cannot_do_is_named(self):
        too_many = {"cpu": {"device": "CPU", "settings": [{"cores": 5000}]}}
        for words, changes in {
            "unit 'tpu': this machine has no device 'TPU'": {"units": {"tpu": "TPU"}},
            "'cores=5000': the runtime changed INFERENCE_NUM_THREADS from 5000 to": {"units": too_many},
            "NPU_TURBO": {"units": {"cpu": {"device": "CPU", "properties": {"NPU_TURBO": True}}}},
            "energy_j is unavailable, as there are no RAPL": {"objectives": {"energy_j": "min"}},
            "latency_ms is the only objective that remains": {"limits": ["energy_j < 1"]},
            "runs must be from 1": {"runs": 0},
            "cannot read": {"model": "absent.onnx"},
        }.items():
            with self.subTest(words):
                self.assert_refused(words, "run", self.study(**changes), "--out", "run")
                self.assertFalse((self.folder / "run").exists())
        self.json("run", "soc/hrnet", "--budget", 1, "--out", "simulated")
        self.assert_refused('not of a study with "domain": "soc-hardware"', "plan", "simulated")

    def test_a_command_without_the_module_says_how_to_get_it(self):
        alone = self.folder / "bin/dsekit"
        alone.parent.mkdir()
        shutil.copy(DSEKIT, alone)
        self.json("run", self.study(), "--budget", 1, "--out", "run")
        refused = subprocess.run([alone, "describe", self.study()], capture_output=True, text=True)
        self.assertEqual(refused.returncode, 2)
        self.assertIn("./dev build", refused.stderr)
        plan = subprocess.check_output([alone, "plan", self.folder / "run"])
        self.assertEqual(list(json.loads(plan)["units"]), ["left"])
