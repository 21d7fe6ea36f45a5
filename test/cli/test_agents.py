"""The three agents by name, against a scripted server on loopback."""

import itertools
import json
import os
import sys
import threading

from harness import ROOT, CommandTest

sys.path.insert(0, str(ROOT / "test/helpers"))
from agent_player import Player
from llm_server import APIS, LlmServer, Say, Status

AGENTS = ("tracedse", "chico", "beacon")
KEY = "sk-test-0123456789abcdef"


class Agents(CommandTest):
    def setUp(self):
        super().setUp()
        rows = [f"{a},{b},{(a - 3) ** 2 + b},{a + 9 - b}" for a in range(8) for b in range(8) if (a + b) % 5]
        self.write("table.csv", "\n".join(["a,b,time,area", *rows]))
        study = {
            "parameters": ["a", "b"],
            "objectives": {"time": "min", "area": "min"},
            "evaluator": {"table": "table.csv"},
        }
        self.write("table.json", study)

    def player(self, problem):
        return Player(self.json("describe", problem)["parameters"])

    def serve(self, script):
        return self.enterContext(LlmServer(script))

    def flags(self, server, api="chat"):
        return ("--llm-url", server.url, "--llm-model", "scripted", "--llm-api", api)

    def test_each_agent_runs_on_each_domain_and_uses_its_tools(self):
        tools = {
            "soc/depth-anything": "utilization",
            "crosslayer/wl1-balance": "latency_bound",
            "array/64tops": "summarize_operator_groups",
            "table.json": "parameter_effects",
        }
        apis = itertools.cycle(APIS)
        for (problem, tool), agent in itertools.product(tools.items(), AGENTS):
            with self.subTest(f"{agent} on {problem}"), LlmServer(self.player(problem)) as server:
                run = f"{agent}-{tool}"
                result = self.json(
                    "run",
                    problem,
                    "--policy",
                    agent,
                    "--budget",
                    9,
                    "--out",
                    run,
                    *self.flags(server, next(apis)),
                )
                self.assertEqual(result["evaluations"], 9)
                self.assertTrue(any(tool in call.tools for call in server.calls))
                self.assertIn("tokens in", str(result["notes"]))
                own = [
                    trial
                    for trial in self.trials(run)
                    if trial["origin"] in ("proposer", "field", "solution", "repair")
                ]
                self.assertIn("some words on the", own[0]["rationale"])
            next(apis)

    def test_every_tool_of_every_domain_answers(self):
        for problem in ("soc/hrnet", "crosslayer/wl1-balance", "array/64tops"):
            player = self.player(problem)
            player.tool_calls = lambda _: 40
            with self.subTest(problem), LlmServer(player) as server:
                policy = "beacon:hierarchy=false,steps=40,retries=9"
                self.dsekit("run", problem, "--policy", policy, "--budget", 5, *self.flags(server))
                answered = set()
                for call in server.calls:
                    for asking, answer in itertools.pairwise(call.turns):
                        if asking["calls"] and answer["text"].startswith(("{", "[", "trial", "legal")):
                            answered.add(asking["calls"][0][1])
                self.assertLessEqual(set(server.calls[-1].tools) - answered, {"select_analysis_base"})

    def test_a_killed_run_repeats_no_finished_call(self):
        for agent in AGENTS:
            with self.subTest(agent):
                player = self.player("table.json")
                run = ("run", "table.json", "--policy", agent, "--budget", 14)
                self.dsekit(*run, "--out", agent + "-whole", *self.flags(self.serve(player)))
                reached, killed = threading.Event(), threading.Event()
                count = itertools.count()

                def script(call, player=player, reached=reached, killed=killed, count=count):
                    if next(count) >= 4 and not killed.is_set():
                        reached.set()
                        killed.wait(60)
                    return player(call)

                server = self.serve(script)
                process = self.start(*run, "--out", agent, *self.flags(server))
                self.assertTrue(reached.wait(60))
                journal = self.folder / agent / "journal.jsonl"
                while journal.read_text().count('"event":"exchange"') < 4:
                    self.assertIsNone(process.poll())
                process.kill()
                process.wait()
                finished = [call.body for call in server.calls[:4]]
                before = len(server.calls)
                killed.set()
                self.dsekit("resume", agent)
                self.assertEqual([call for call in server.calls[before:] if call.body in finished], [])
                self.assertEqual(self.trials(agent), self.trials(agent + "-whole"))

    def test_a_cap_stops_the_run_and_can_be_raised(self):
        server = self.serve(self.player("table.json"))
        result = self.json(
            "run",
            "table.json",
            "--policy",
            "beacon:max_tokens=1",
            "--budget",
            4,
            "--out",
            "a",
            *self.flags(server),
        )
        self.assertEqual((result["stopped"], len(server.calls)), ("interrupted", 1))
        self.assertEqual(self.json("resume", "a", "--policy", "beacon")["evaluations"], 4)

    def test_faulty_replies_cost_no_evaluation_and_stand_ins_are_counted(self):
        replies = itertools.cycle(
            [
                Say("No.", finish="refused"),
                Say('{"designs": [', finish="truncated"),
                Say(calls=[("shell", {})]),
            ]
        )
        result = self.json(
            "run",
            "table.json",
            "--policy",
            "tracedse",
            "--budget",
            2,
            "--out",
            "a",
            *self.flags(self.serve(lambda _: next(replies))),
        )
        self.assertEqual([trial["origin"] for trial in self.trials("a")], ["stand-in"] * 2)
        self.assertIn("proposer: 3 calls, 3 unusable", str(result["notes"]))
        self.assertIn("2 designs are random stand-ins", str(result["notes"]))

    def test_a_refused_key_stops_the_run_and_is_written_nowhere(self):
        server = self.serve(
            lambda _: Status(401, {"error": {"message": f"Incorrect API key provided: {KEY}"}})
        )
        run = (
            "run",
            "table.json",
            "--policy",
            "chico",
            "--out",
            "a",
            *self.flags(server),
            "--llm-key-env",
            "OUR_KEY",
        )
        done = self.dsekit(*run, code=1, env=os.environ | {"OUR_KEY": KEY})
        self.assertIn(KEY, server.calls[0].headers["authorization"])
        self.assertIn("Incorrect API key", done.stderr)
        written = (
            done.stdout + done.stderr + "".join(path.read_text() for path in (self.folder / "a").iterdir())
        )
        self.assertNotIn(KEY, written)

    def test_no_agent_runs_without_a_named_model(self):
        for agent in AGENTS:
            self.assert_refused("name one with --llm-model", "run", "table.json", "--policy", agent)

    def test_a_policy_can_be_chicos_field_agent_and_memory_can_use_an_endpoint(self):
        server = self.serve(self.player("table.json"))
        self.dsekit(
            "run",
            "table.json",
            "--policy",
            "chico:field=tpe",
            "--budget",
            20,
            "--out",
            "a",
            *self.flags(server),
        )
        self.assertEqual({trial["origin"] for trial in self.trials("a")}, {"field/tpe"})
        embedding = ("--embed-model", "scripted", "--embed-url", server.url)
        notes = self.json(
            "run",
            "table.json",
            "--policy",
            "beacon:memory_file=cases.jsonl",
            "--budget",
            5,
            *self.flags(server),
            *embedding,
        )["notes"]
        self.assertIn(f"memory: {len(server.embedding_calls)} calls", str(notes))
        self.assertEqual(json.loads((self.folder / "cases.jsonl").read_text().splitlines()[0])["version"], 1)
