"""How much input `beacon` sends for each evaluation on array/512tops, against a scripted server."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "test/helpers"))
from agent_player import Player
from llm_server import LlmServer

PROBLEM = "array/512tops"
BEACON_TOKENS = 330_000


def measure(title: str, rounds: int, tool_calls: Callable[[str], int]) -> None:
    described = subprocess.run(["dsekit", "describe", PROBLEM, "--json"], capture_output=True, check=True)
    player = Player(json.loads(described.stdout)["parameters"], tool_calls)
    # The size of the array decides the evaluator's time, which is not what this measures.
    del player.parameters["chiplets.size"]
    with LlmServer(player) as server, tempfile.TemporaryDirectory() as folder:
        command = [
            "dsekit",
            "run",
            PROBLEM,
            "--set",
            "mapper=pipeline",
            "--policy",
            "beacon",
            "--budget",
            str(rounds + 1),
        ]
        model = ["--llm-url", server.url, "--llm-model", "scripted"]
        subprocess.run([*command, *model, "--out", folder], capture_output=True, check=True)
    sizes: list[list[int]] = []
    for call in server.calls:
        if call.system.startswith("You analyse") and len(call.turns) == 1:
            sizes.append([])
        sizes[-1].append(call.size)
    print(title)
    for first in sorted({0, 10, rounds // 2, rounds - 10}):
        window = sizes[first : first + 10]
        tokens = statistics.mean(sum(calls) for calls in window) / 4
        calls = statistics.mean(map(len, window))
        print(
            f"  rounds {first + 1}-{first + 10}: {calls:.1f} calls, {tokens:,.0f} tokens, "
            f"{tokens / BEACON_TOKENS:.2f} of Beacon's"
        )
    print(f"  the largest round: {max(map(sum, sizes)) / 4:,.0f} tokens")


measure("Beacon's 23 calls a round", 100, lambda role: 6 if role.startswith("You choose") else 7)
measure("The full step budget", 30, lambda _: 15)
