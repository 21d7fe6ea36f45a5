"""Runs the three agents against llama.cpp on this machine, in each wire format, beside random and guided.

The first run installs llama.cpp with micromamba and downloads two models, all into build/llm.
"""

import argparse
import json
import os
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

from to_gguf import convert

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test/helpers"))

from agent_player import Player  # noqa: E402
from llm_server import LlmServer  # noqa: E402

CACHE = ROOT / "build/llm"
LLAMA_CPP = "llama.cpp=9222=cpu*"
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
# conda-forge's build converts half floats in software, which would take most of the time.
FULL_FLOATS = ["--flash-attn", "off", "--cache-type-k", "f32", "--cache-type-v", "f32"]
BASELINE_SEEDS = 20
ACCOUNT = re.compile(r"(.+): (\d+) calls?, (\d+) unusable; (\d+) tokens in .*?, (\d+) out")


def server_program() -> Path:
    program = CACHE / "llama.cpp/bin/llama-server"
    if not program.exists():
        if not shutil.which("micromamba"):
            sys.exit("This needs micromamba, to install llama.cpp from conda-forge.")
        print(f"Installing {LLAMA_CPP} from conda-forge", file=sys.stderr)
        install = ["micromamba", "create", "-y", "-q", "-c", "conda-forge", "-p", str(CACHE / "llama.cpp")]
        subprocess.run([*install, LLAMA_CPP], check=True, stdout=sys.stderr)
    return program


def model_file(repository: str) -> Path:
    path = CACHE / f"{repository.rpartition('/')[2]}.gguf"
    if not path.exists():
        print(f"Downloading and converting {repository}", file=sys.stderr)
        convert(repository, path)
    return path


def is_ready(port: int) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def served(repository: str, threads: int, *options: str) -> Iterator[str]:
    """The URL of a server on loopback."""
    program, model = server_program(), model_file(repository)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["nice", str(program), "--model", str(model), "--host", "127.0.0.1", "--port", str(port)]
    command += ["--threads", str(threads), "--parallel", "1", *options]
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads)}
    log = model.with_suffix(".log")
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=environment) as server,
    ):
        try:
            while not is_ready(port):
                if server.poll() is not None:
                    sys.exit(f"llama-server stopped; see {log}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def dsekit(*arguments: object) -> str:
    done = subprocess.run(["dsekit", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return done.stdout


def best_of(result: dict) -> float:
    return result["front"][0]["metrics"]["score"] if result["front"] else float("nan")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def report_agent(agent: str, api: str, result: dict) -> None:
    accounts = {found[1]: found.groups()[1:] for found in map(ACCOUNT.match, result["notes"]) if found}
    embeddings = accounts.pop("memory", ["0"])[0]
    calls, unusable, read, written = (sum(int(account[i]) for account in accounts.values()) for i in range(4))
    trials = map(json.loads, dsekit("export", result["folder"], "--format", "jsonl").splitlines())
    stand_ins = sum(trial["origin"] == "stand-in" for trial in trials)
    replies = f"{calls - unusable} of {calls}"
    designs = f"{stand_ins} of {result['evaluations']}"
    print_row(agent, api, replies, f"{read} / {written}", embeddings, designs, f"{best_of(result):.4g}")


def report_memory(problem: str, embedder_url: str, folder: Path) -> None:
    """A small model gives Beacon no case to remember, so here a script plays the language model."""
    player = Player(json.loads(dsekit("describe", problem, "--json"))["parameters"])
    with LlmServer(player) as scripted:
        models = ["--llm-model", "scripted", "--llm-url", scripted.url]
        models += ["--embed-model", EMBEDDER, "--embed-url", embedder_url]
        result = json.loads(
            dsekit("run", problem, "--policy", "beacon", "--budget", 10, "--out", folder, "--json", *models)
        )
    account = next(note for note in result["notes"] if note.startswith("memory"))
    print(f"\nBeacon with scripted replies and {EMBEDDER}, {result['evaluations']} evaluations; {account}")


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="any size of SmolLM2")
    parser.add_argument("--problem", default="crosslayer/wl1-balance", help="one of crosslayer")
    parser.add_argument("--budget", type=int, default=2)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--agents", nargs="*", default=["tracedse", "chico", "beacon"])
    parser.add_argument("--apis", nargs="+", default=["chat", "responses", "anthropic"])
    return parser.parse_args()


def main() -> None:
    given = options()
    CACHE.mkdir(parents=True, exist_ok=True)
    runs = Path(tempfile.mkdtemp(prefix="runs-", dir=CACHE))

    def search(name: str, policy: str, *more: object) -> dict:
        common = ["--policy", policy, "--budget", given.budget, "--out", runs / name, "--json"]
        return json.loads(dsekit("run", given.problem, *common, *more))

    print(f"{given.model} on {given.problem}, {given.budget} evaluations; the runs are in {runs}\n")
    print_row(
        "Policy", "Format", "Usable replies", "Tokens in / out", "Embedding calls", "Stand-ins", "Best score"
    )
    print_row(*["---"] * 7)
    for policy in ("random", "guided"):
        scores = [
            best_of(search(f"{policy}-{seed}", policy, "--seed", seed)) for seed in range(BASELINE_SEEDS)
        ]
        print_row(
            policy, *[""] * 5, f"{statistics.median(scores):.4g} ({min(scores):.4g} to {max(scores):.4g})"
        )
    with (
        served(given.model, given.threads, "--ctx-size", "8192", *FULL_FLOATS) as url,
        served(EMBEDDER, given.threads, "--embeddings") as embedder_url,
    ):
        model = ["--llm-model", given.model, "--llm-url", url]
        model += ["--llm-set", "temperature=0", "--llm-set", "max_tokens=200"]
        for agent in given.agents:
            memory = ["--embed-model", EMBEDDER, "--embed-url", embedder_url] if agent == "beacon" else []
            for api in given.apis:
                # SmolLM2's chat template has no place for tools, so they are called in plain JSON.
                policy = f"{agent}:native_tools=false,steps=2,retries=0"
                report_agent(agent, api, search(f"{agent}-{api}", policy, *model, *memory, "--llm-api", api))
        report_memory(given.problem, embedder_url, runs / "memory")


if __name__ == "__main__":
    main()
