"""dsekit mcp, driven by the official MCP client."""

import json
import unittest

from harness import DSEKIT, CommandTest
from mcp import Client, MCPError, StdioServerParameters

# It waits for the file named first, and logs each design that it finishes.
SIMULATOR = r'while [ ! -e "$0" ]; do sleep 0.02; done; echo $1 >> "$0"; echo "{\"cost\": $(($1 * $1))}"'


def design(base=-1, **values):
    edits = [{"path": path, "value": value} for path, value in values.items()]
    return {"base": base, "edits": edits, "reason": "to see"}


class Mcp(CommandTest, unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        super().setUp()
        self.log = self.folder / "finished.log"
        study = {
            "parameters": {"x": {"min": 0, "max": 60, "integer": True}},
            "rules": ["x != 13"],
            "objectives": {"cost": "min"},
            "evaluator": {"command": ["sh", "-c", SIMULATOR, str(self.log), "{x}"], "timeout_s": 60},
        }
        self.write("study.json", study)

    def client(self, problem, *arguments):
        command = ["mcp", problem, "--out", "run", *map(str, arguments)]
        return Client(StdioServerParameters(command=DSEKIT, args=command, cwd=self.folder))

    async def call(self, client, tool, fails=False, **arguments):
        result = await client.call_tool(tool, arguments)
        self.assertEqual(result.is_error, fails, result)
        return result.content[0].text

    async def test_a_client_spends_the_budget_and_no_more(self):
        self.log.touch()
        async with self.client("study.json", "--budget", 3) as client:
            self.assertIn("x != 13", await self.call(client, "describe"))
            designs = [design(x=5), design(x=5), design(x=13), design(x=61), design(0, x=2)]
            lines = (await self.call(client, "evaluate", designs=designs)).splitlines()
            self.assertEqual(lines[:2], ["trial 0: cost=25", "a repeat of trial 0: cost=25"])
            self.assertIn("breaks the rule", lines[2])
            self.assertIn("61", lines[3])
            self.assertEqual(lines[4:], ["trial 1: cost=4", "2 of 3 evaluations are spent."])
            self.assertIn(
                "the budget is spent", await self.call(client, "evaluate", designs=[design(x=1), design(x=0)])
            )
            self.assertIn("started 0 of the 5", await self.call(client, "search", evaluations=5))
        async with self.client("study.json") as client:
            self.assertIn("3 of 3", await self.call(client, "evaluate", fails=True, designs=[design(x=0)]))
        trials = self.trials("run")
        self.assertEqual(
            [(t["design"]["x"], t["origin"]) for t in trials], [(5, "mcp"), (2, "mcp"), (1, "mcp")]
        )
        self.assertEqual(self.log.read_text().split(), ["5", "2", "1"])

    async def test_a_slow_simulator_does_not_hold_up_the_client_and_outlasts_it(self):
        async with self.client("study.json", "--jobs", 2) as client:
            answer = await self.call(client, "evaluate", designs=[design(x=x) for x in (3, 4, 5)], wait_s=0)
            self.assertIn("Still pending: trials 0, 1, 2", answer)
        self.log.touch()
        async with self.client("study.json") as client:
            answer = await self.call(client, "results")
            self.assertIn("trial 0: cost=9", answer)
            self.assertNotIn("pending", answer)
        self.assertEqual(sorted(self.log.read_text().split()), ["3", "4", "5"])

    async def test_a_domain_s_tools_read_every_trial_and_the_policy_goes_on(self):
        async with self.client("soc/hrnet", "--budget", 12, "--policy", "random") as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            self.assertFalse(tools["evaluate"].annotations.read_only_hint)
            self.assertTrue(tools["critical_path"].annotations.read_only_hint)
            self.assertIn("started 6 of the 6", await self.call(client, "search", evaluations=6))
            await self.call(client, "evaluate", designs=[design(5, **{"mapping.*": "cpu"})])
            paths = [await self.call(client, "critical_path", trial=trial) for trial in range(7)]
            self.assertEqual(len(set(paths)), 7)
        result = self.json("resume", "run")
        self.assertEqual((result["evaluations"], result["stopped"]), (12, "budget"))
        self.assertEqual([t["origin"] for t in self.trials("run")][5:8], ["random", "mcp", "random"])

    async def test_bad_calls_are_explained(self):
        async with self.client("synthetic/branin") as client:
            self.assertIn("'designs' is missing", await self.call(client, "evaluate", fails=True))
            self.assertIn("no trial 7", await self.call(client, "inspect_trial", fails=True, trial=7))
            with self.assertRaisesRegex(MCPError, "did you mean 'evaluate'"):
                await client.call_tool("evalute", {})

    def test_the_wire(self):
        hello = {"method": "initialize", "id": "a", "params": {"protocolVersion": "2024-11-05"}}
        lines = [
            hello,
            {"method": "notifications/initialized"},
            [{"method": "ping", "id": 1}],
            {"method": "x", "id": 2},
            7,
        ]
        text = "\r\n".join(map(json.dumps, lines)) + "\n\n{"
        answers = list(
            map(json.loads, self.dsekit("mcp", "synthetic/branin", input=text).stdout.splitlines())
        )
        self.assertEqual((answers[0]["id"], answers[0]["result"]["protocolVersion"]), ("a", "2024-11-05"))
        self.assertEqual(answers[1], [{"jsonrpc": "2.0", "id": 1, "result": {}}])
        self.assertEqual([answer["error"]["code"] for answer in answers[2:]], [-32601, -32600, -32700])

    def test_another_problem_s_run_is_not_taken_over(self):
        self.dsekit("run", "synthetic/zdt1", "--budget", 2, "--out", "run")
        self.dsekit("mcp", "synthetic/branin", "--out", "run", input="", code=2)
        self.assertEqual(len(self.trials("run")), 2)
