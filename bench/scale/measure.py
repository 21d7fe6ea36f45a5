"""Prints CPU seconds and peak megabytes. Arguments choose among policies, budgets, commands and threads."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import inputs

GENERAL = ["random", "grid", "nsga2", "tpe", "anneal", "ppo", "bayes"]
# A usual problem, a large one, and the policies that only they have.
PROBLEMS: dict[str, tuple[Callable[[], tuple[str, str]], list[str]]] = {
    "soc, 1,000 / 10,000 nodes": (lambda: (inputs.graph_study(1000), inputs.graph_study(10_000)), ["guided"]),
    "crosslayer, 5 / 50 layers": (
        lambda: (inputs.package_study(5), inputs.package_study(50)),
        ["guided", "exact"],
    ),
    "array, 64 / 2,048 TOPS": (lambda: ("array/64tops", "array/2048tops"), ["guided"]),
    "table, 100,000 / 1,000,000 rows": (lambda: (inputs.table_study(10**5), inputs.table_study(10**6)), []),
    "ZDT1, 100 / 1,000 parameters": (
        lambda: (inputs.function_study("zdt1", variables=100), inputs.function_study("zdt1", variables=1000)),
        [],
    ),
    "DTLZ2, 2 / 6 objectives": (
        lambda: (inputs.function_study("dtlz2", metrics=2), inputs.function_study("dtlz2", metrics=6)),
        [],
    ),
}
MOST_CPU_SECONDS = 60


class Usage(NamedTuple):
    cpu_s: float
    wall_s: float
    megabytes: float
    status: int

    def __str__(self) -> str:
        if self.status != 0:
            return f"over {MOST_CPU_SECONDS} s" if self.status == 128 + signal.SIGKILL else "failed"
        return f"{self.cpu_s:.2f} s, {self.megabytes:.0f} MB"


def usage(*command: object, source: str = os.devnull, output: str = os.devnull) -> Usage:
    # GNU time is small. A child of this process would start with its peak memory.
    timed = ["time", "-qo", "usage", "-f", "%U %S %e %M", "prlimit", f"--cpu={MOST_CPU_SECONDS}"]
    with open(source) as given, open(output, "w") as printed:
        ended = subprocess.run(
            [*timed, *map(str, command)], stdin=given, stdout=printed, stderr=subprocess.DEVNULL
        )
    user, system, wall, kilobytes = map(float, Path("usage").read_text().split())
    return Usage(user + system, wall, kilobytes / 1000, ended.returncode)


def by_command(problem: str, policy: str, budget: int, jobs: int = 1) -> Usage:
    shutil.rmtree("run", ignore_errors=True)
    return usage(
        "dsekit",
        "run",
        problem,
        "--policy",
        policy,
        "--budget",
        budget,
        "--jobs",
        jobs,
        "--out=run",
        "--json",
    )


def by_api(problem: str, policy: str, budget: int, jobs: int = 1) -> Usage:
    return usage("bench_scale_api", problem, policy, budget, jobs)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def policies() -> None:
    heading(
        "100 evaluations", "Problem", "Policy", "C++, usual", "C++, large", "Command, usual", "Command, large"
    )
    for name, (make, own) in PROBLEMS.items():
        sizes = make()
        for policy in GENERAL + own:
            row(name, policy, *(way(size, policy, 100) for way in (by_api, by_command) for size in sizes))


def budgets() -> None:
    heading("ZDT1", "Policy", "Evaluations", "C++, usual", "C++, large", "Command, usual", "Command, large")
    for policy in GENERAL:
        most = {"nsga2": 10**6, "tpe": 10**4, "bayes": 1000}.get(policy, 10**5)
        sizes = (most // 10, most)
        cells = (way("synthetic/zdt1", policy, size) for way in (by_api, by_command) for size in sizes)
        row(policy, f"{sizes[0]:,} / {sizes[1]:,}", *cells)


def uses_of_a_run(trials: int) -> dict[str, Usage]:
    by_command("synthetic/zdt1", "nsga2", trials)
    return {
        "resume": usage("dsekit", "resume", "run"),
        "report": usage("dsekit", "report", "run"),
        "export, CSV": usage("dsekit", "export", "run", "--format=csv"),
        "export, JSON lines": usage("dsekit", "export", "run", "--format=jsonl"),
        "export, front": usage("dsekit", "export", "run", "--front"),
    }


def uses_of_files(scale: int) -> dict[str, Usage]:
    """`scale` is 1 for usual sizes, and 10 for large ones."""
    soc = inputs.graph_study(1000 * scale)
    by_command(soc, "random", 10)
    design = "{" + ", ".join(f'"x{i}": 0.{i}1' for i in range(30)) + "}\n"
    config = Path(__file__).with_name("array.cfg")
    found = {
        "describe, 1,000 / 10,000 nodes": usage("dsekit", "describe", soc),
        "trace, 1,000 / 10,000 nodes": usage("dsekit", "trace", "run", 0),
        "evaluate, 10,000 / 100,000 designs": usage(
            "dsekit", "evaluate", "synthetic/zdt1", source=inputs.written("designs", design * 10_000 * scale)
        ),
        "pareto, 100,000 / 1,000,000 rows": usage(
            "dsekit", "pareto", inputs.table(10**5 * scale), "--columns=time,area"
        ),
        "systolic, 100 / 1,000 layers": usage(
            "dsekit", "systolic", inputs.topology(100 * scale), "--config", config
        ),
    }
    shutil.rmtree("run")
    count = 10_000 * scale
    ask = [
        "dsekit",
        "ask",
        inputs.batch_study(),
        "--policy=nsga2",
        "--count",
        count,
        "--budget",
        count,
        "--out=run",
    ]
    found["ask, 10,000 / 100,000 designs"] = usage(*ask, output="batch.csv")
    filled = inputs.written("filled.csv", Path("batch.csv").read_text().replace(",,pending,", ",1,ok,"))
    found["tell, 10,000 / 100,000 results"] = usage("dsekit", "tell", "run", filled)
    return found


def commands() -> None:
    heading("Commands", "Command", "Usual", "Large")
    usual, large = uses_of_a_run(10**5), uses_of_a_run(10**6)
    for name in usual:
        row(f"{name}, 100,000 / 1,000,000 trials", usual[name], large[name])
    usual, large = uses_of_files(1), uses_of_files(10)
    for name in usual:
        row(name, usual[name], large[name])
    for command in ("--help", "list"):
        began = time.perf_counter()
        for _ in range(100):
            subprocess.run(["dsekit", command], stdout=subprocess.DEVNULL, check=True)
        row(command, f"{(time.perf_counter() - began) * 10:.1f} ms of wall time", "")


def threads() -> None:
    heading("Wall time; the machine must be idle", "Search", "One job", "Two jobs", "Ratio")
    searches: dict[str, Callable[[int], Usage]] = {
        "C++, nsga2, an evaluator of 1 ms": lambda jobs: by_api("millisecond", "nsga2", 3000, jobs),
        "C++, tpe, an evaluator of 1 ms": lambda jobs: by_api("millisecond", "tpe", 2000, jobs),
        "Command, nsga2, array/64tops": lambda jobs: by_command("array/64tops", "nsga2", 200, jobs),
    }
    for name, search in searches.items():
        one, two = search(1).wall_s, search(2).wall_s
        row(name, f"{one:.2f} s", f"{two:.2f} s", f"{one / two:.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (policies, budgets, commands, threads)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or parts:
            parts[name]()
