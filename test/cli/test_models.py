"""The options --llm-..., and where a key may go."""

import os
import sys

from harness import ROOT, CommandTest

sys.path.insert(0, str(ROOT / "test/helpers"))

from llm_server import LlmServer, Status

KEY = "sk-test-7Qm2Xv9LpR4tZc8Nw3Hy"
SIMULATOR = 'env > environment.txt; echo "{\\"cost\\": $0}"'


class Models(CommandTest):
    def setUp(self):
        super().setUp()
        self.keys = {"env": {"PATH": os.environ["PATH"], "LAB_KEY": KEY, "OPENAI_API_KEY": KEY}}
        study = {
            "parameters": {"x": {"min": 0, "max": 60, "integer": True}},
            "objectives": {"cost": "min"},
            "evaluator": {"command": ["sh", "-c", SIMULATOR, "{x}"], "timeout_s": 60},
        }
        self.write("study.json", study)

    def run_with(self, server, policy="tracedse", code=0):
        model = ["--llm-model", "scripted", "--llm-url", server.url, "--llm-key-env", "LAB_KEY"]
        arguments = ["run", "study.json", "--policy", policy, "--budget", 2, "--out", "run", *model]
        return self.dsekit(*arguments, code=code, **self.keys)

    def assert_no_key_in(self, done):
        self.assertNotIn(KEY, done.stdout + done.stderr)
        for path in filter(os.path.isfile, (self.folder / "run").rglob("*")):
            self.assertNotIn(KEY.encode(), path.read_bytes(), path)

    def test_the_key_reaches_the_server_and_nothing_else(self):
        with LlmServer([Status(503, KEY, {"retry-after-ms": 1}), f"Your key is {KEY}"]) as server:
            done = self.run_with(server)
        self.assertEqual(server.calls[0].headers["authorization"], f"Bearer {KEY}")
        self.assertIn("HTTP 503: [key]; trying again", done.stderr)
        self.assertIn("PATH=", (self.folder / "run/trials/0/environment.txt").read_text())
        self.assert_no_key_in(done)

    def test_a_refused_key_stops_the_run_and_does_not_follow_it_to_another_server(self):
        with LlmServer([Status(401, {"error": {"message": f"Wrong key {KEY}"}})]) as server:
            done = self.run_with(server, code=1)
            self.assertIn(f"scripted at {server.url}: HTTP 401: Wrong key [key]", done.stderr)
            self.assert_no_key_in(done)
            self.dsekit("resume", "run", code=1, **self.keys)
            self.assertEqual([call.headers["authorization"] for call in server.calls], [f"Bearer {KEY}"] * 2)
        with LlmServer(["No idea."]) as other:
            self.assert_no_key_in(self.dsekit("resume", "run", "--llm-url", other.url, **self.keys))
        self.assertEqual({call.headers.get("authorization") for call in other.calls}, {None})

    def test_nothing_is_sent_unless_an_agent_is_given_a_model(self):
        with LlmServer(["No idea."]) as server:
            agent = ["run", "study.json", "--policy", "tracedse"]
            self.assert_refused("--llm-model", *agent, **self.keys)
            self.assert_refused("no model is named", *agent, "--llm-url", server.url, **self.keys)
            self.assert_refused("say where the model is served", *agent, "--llm-model", "m", **self.keys)
            self.assertFalse((self.folder / "runs").exists())
            self.assertIn("random makes no use of the model scripted", self.run_with(server, "random").stdout)
        self.assertEqual(server.calls, [])
