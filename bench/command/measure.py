"""Measures the command evaluator from outside. Arguments choose among launch, busy, limits and scalesim."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PARAMETERS = {f"x{i}": {"min": 0, "max": 1} for i in range(6)}

# Sleeps for 0.25 to 4 s, log-uniformly and whatever the design, then gives two conflicting metrics.
UNEVEN = """
began=$EPOCHREALTIME
read -r seconds metrics < <(awk 'BEGIN { srand({trial} + 1); g = 1 + {x1} + {x2} + {x3} + {x4} + {x5}
    printf "%f {\\"a\\": %f, \\"b\\": %f}\\n", 0.25 * 16 ^ rand(), {x0}, g - sqrt({x0} * g) }')
sleep $seconds
echo $metrics
echo $began $EPOCHREALTIME >>{base}/spans
"""


def start(folder: Path, evaluator: dict[str, Any], *arguments: object) -> subprocess.Popen[bytes]:
    (folder / "study.json").write_text(json.dumps({"parameters": PARAMETERS, "evaluator": evaluator}))
    command = ["dsekit", "run", "study.json", "--out", "run", *map(str, arguments)]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def finish(search: subprocess.Popen[bytes]) -> None:
    if search.wait() != 0:
        sys.exit(f"{search.args!r} failed")


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def time_launches(trials: int, runs: int) -> None:
    program = ["/bin/echo", '{"y": 1}']

    def through_dsekit() -> None:
        finish(
            start(
                Path(tempfile.mkdtemp(dir=scratch)),
                {"command": program},
                "--policy=random",
                "--budget",
                trials,
            )
        )

    def bare() -> None:
        quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        for _ in range(trials):
            os.waitpid(os.posix_spawn(program[0], program, os.environ, file_actions=quiet), 0)

    print(f"Milliseconds a trial for {trials} runs of echo, one at a time (median of {runs})")
    with tempfile.TemporaryDirectory() as scratch:
        for name, work in (("dsekit run", through_dsekit), ("posix_spawn alone", bare)):
            walls, cpus = [], []
            for _ in range(runs):
                wall, cpu = time.monotonic(), cpu_seconds()
                work()
                walls.append((time.monotonic() - wall) * 1000 / trials)
                cpus.append((cpu_seconds() - cpu) * 1000 / trials)
            print(f"  {name:20} wall {statistics.median(walls):.2f}  CPU {statistics.median(cpus):.2f}")


def launch() -> None:
    time_launches(1000, 5)
    time_launches(20000, 1)


def time_workers(policy: str, order: str = "finished", jobs: int = 16, trials: int = 640) -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--policy", policy, "--order", order, "--jobs", jobs, "--budget", trials]
        began = time.time()
        finish(start(Path(folder), {"command": ["bash", "-c", UNEVEN], "env": {"LC_ALL": "C"}}, *options))
        ended = time.time()
        spans = [tuple(map(float, line.split())) for line in Path(folder, "spans").read_text().splitlines()]
    shares = [
        sum(min(end, until) - begin for begin, end in spans) / (jobs * (until - began))
        for until in (ended, max(spans)[0])
    ]
    print(f"  {policy:6} as {order:9} whole run {shares[0]:.1%}, until the last launch {shares[1]:.1%}")


def busy() -> None:
    print("Share of time that 16 workers are busy, over 640 trials")
    for policy in ("nsga2", "tpe", "bayes"):
        time_workers(policy)
    time_workers("nsga2", "asked")


def peak_memory_mib(process: int) -> float:
    """Of a live process and its children; 0 once it has ended."""
    try:
        peak = int(Path(f"/proc/{process}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
        lists = [path.read_text() for path in Path(f"/proc/{process}/task").glob("*/children")]
    except (OSError, IndexError):
        return 0
    return peak + sum(peak_memory_mib(int(child)) for child in " ".join(lists).split())


def limits() -> None:
    stubborn = (
        "trap '' TERM; for i in 1 2 3 4; do setsid sleep 100 & echo $! >>ids; done; echo $$ >>ids; wait"
    )
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        search = start(Path(folder), {"command": ["sh", "-c", stubborn], "timeout_s": 1}, "--budget", 1)
        time.sleep(0.9)
        processes = Path(folder, "run/trials/0/ids").read_text().split()
        while any(Path("/proc", process).exists() for process in processes):
            time.sleep(0.01)
        late = time.monotonic() - began - 1
        print(f"{len(processes)} processes that ignore SIGTERM are gone {late:.2f} s after the limit")
        search.wait()
    with tempfile.TemporaryDirectory() as folder:
        search = start(Path(folder), {"command": ["cat", "/dev/zero"], "timeout_s": 5}, "--budget", 1)
        peak = 0.0
        while search.poll() is None:
            peak = max(peak, peak_memory_mib(search.pid))
            time.sleep(0.05)
        log = Path(folder, "run/trials/0/stdout.log").stat().st_size / 2**20
        print(f"5 s of endless output: {peak:.0f} MiB of memory in all processes, and a log of {log:.0f} MiB")


def scalesim() -> None:
    with tempfile.TemporaryDirectory() as folder:
        study = ROOT / "examples/scalesim/study.json"
        subprocess.run(["dsekit", "run", study, "--budget=40", "--jobs=2"], cwd=folder, check=True)


if __name__ == "__main__":
    for part in (launch, busy, limits, scalesim):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
