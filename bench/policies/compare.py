"""Measures the black-box policies beside pagmo, pymoo and Rustuna. Arguments name the tables to print."""

import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from statistics import median
from typing import TypeAlias

import numpy as np
import peers
from numpy.typing import NDArray
from pymoo.indicators.hv import HV
from scipy.stats import mannwhitneyu

Costs: TypeAlias = NDArray[np.float64]


def output(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return done.stdout


def ours(*arguments: object) -> str:
    return output("bench_policies_ours", *arguments)


def front(problem: str, policy: str, budget: int, seed: int, *options: str) -> Costs:
    with tempfile.TemporaryDirectory() as folder:
        run = (
            "run",
            problem,
            "--policy",
            policy,
            "--budget",
            budget,
            "--seed",
            seed,
            "--out",
            f"{folder}/run",
        )
        result = json.loads(output("dsekit", *run, *options, "--json"))
    return np.array([list(solution["metrics"].values()) for solution in result["front"]])


def score(costs: Costs) -> float:
    """The best value of one objective; of many, the hypervolume up to 1.1."""
    return float(costs.min() if costs.shape[1] == 1 else HV(ref_point=np.full(costs.shape[1], 1.1))(costs))


def summary(values: Iterable[float]) -> str:
    low, middle, high = np.percentile(list(values), [25, 50, 75])
    return f"{middle:.4f} [{low:.4f}, {high:.4f}]"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def nsga2_time() -> None:
    heading(
        "NSGA-II: CPU microseconds for an evaluation, median of 7", "Population", "dsekit", "pagmo", "Ratio"
    )
    for population in (20, 100, 1000):
        pairs = [
            (float(ours("nsga2-time", population, s)), peers.pagmo_time(population, s)) for s in range(7)
        ]
        mine, theirs = 1e6 * np.median(pairs, axis=0)
        row(population, f"{mine:.2f}", f"{theirs:.2f}", f"{mine / theirs:.2f}")


def nsga2_quality() -> None:
    heading(
        "NSGA-II: hypervolume of the final population, 11 seeds", "Problem", "dsekit", "pymoo", "Difference"
    )
    for name in ("zdt1", "zdt2", "zdt3", "zdt4", "zdt6", "dtlz2"):
        mine = [
            score(np.loadtxt(ours("nsga2-population", name, s).splitlines(), delimiter=","))
            for s in range(11)
        ]
        theirs = [score(peers.pymoo_population(name, s)) for s in range(11)]
        row(name, summary(mine), summary(theirs), f"{median(mine) / median(theirs) - 1:+.2%}")


def tpe_time() -> None:
    columns = ("Space", "Objectives", "Trials", "dsekit", "Rustuna", "Python, not counted", "Ratio")
    heading("TPE: CPU milliseconds for a trial, median of 3", *columns)
    for space, objectives, trials in itertools.product(("reals", "choices"), (1, 2), (100, 1000, 5000)):
        times = [
            (
                float(ours("tpe-time", space, objectives, trials, seed)),
                *peers.rustuna_time(space == "reals", objectives, trials, seed),
            )
            for seed in range(3)
        ]
        mine, theirs, python = 1e3 * np.median(times, axis=0)
        row(
            space, objectives, trials, f"{mine:.3f}", f"{theirs:.3f}", f"{python:.3f}", f"{mine / theirs:.2f}"
        )


def tpe_quality() -> None:
    heading(
        "TPE: best value, or hypervolume of all trials, 21 seeds", "Problem", "Trials", "dsekit", "Rustuna"
    )
    for name, variables, trials in (
        ("branin", 2, 100),
        ("hartmann6", 6, 100),
        ("zdt1", 5, 200),
        ("zdt3", 10, 300),
        ("dtlz2", 12, 300),
    ):
        options = ("--set", f"variables={variables}")
        mine = summary(score(front(f"synthetic/{name}", "tpe", trials, s, *options)) for s in range(21))
        theirs = summary(score(peers.rustuna_costs(name, variables, trials, s)) for s in range(21))
        row(f"{name}, {variables} variables", trials, mine, theirs)


def tpe_failures() -> None:
    heading("TPE: failures among trials 101 to 200, 11 seeds", "Border of the failing half", "Median", "Most")
    for border in ("axis", "diagonal"):
        counts = [int(ours("tpe-failures", border, seed)) for seed in range(11)]
        row(border, median(counts), max(counts))


def against_random() -> None:
    heading("2,000 evaluations, 11 seeds; p is against random", "Problem", "Policy", "Score", "p")
    policies = ("random", "anneal", "ppo", "ppo:learning_rate=0", "ppo:patience=0", "tpe", "nsga2")
    for problem in ("synthetic/hartmann6", "soc/hrnet"):
        fronts = {policy: [front(problem, policy, 2000, seed) for seed in range(11)] for policy in policies}
        every = np.vstack([costs for runs in fronts.values() for costs in runs])
        single = every.shape[1] == 1
        unit = 1 if single else every.max(axis=0)
        scores = {policy: [score(costs / unit) for costs in runs] for policy, runs in fronts.items()}
        for policy, values in scores.items():
            test = mannwhitneyu(values, scores["random"], alternative="less" if single else "greater")
            row(problem, policy, summary(values), "" if policy == "random" else f"{test.pvalue:.1g}")


TABLES: list[Callable[[], None]] = [
    nsga2_time,
    tpe_time,
    tpe_quality,
    tpe_failures,
    against_random,
    nsga2_quality,
]

if __name__ == "__main__":
    by_name = {table.__name__: table for table in TABLES}
    for wanted in sys.argv[1:] or by_name:
        by_name[wanted]()
