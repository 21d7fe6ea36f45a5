"""Runs the experiments, and keeps them in a folder so that a second call only reads them."""

import csv
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SEEDS = 7  # the fewest that can show a difference among eight policies
ARRAY_SEEDS = 3  # each takes about 90 s
POLICIES = ("guided", "bayes", "tpe", "nsga2", "anneal", "ppo", "random", "grid")
Json = dict[str, Any]


@dataclass
class Schedule:
    """One run of the annealing sweep."""

    score: float
    cpu_s: float
    evaluations: int


class Lab:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cpu_s = 0.0

    def compare(
        self, name: str, problems: list[str], policies: tuple[str, ...], budget: int, *options: str
    ) -> Json:
        """The results of `dsekit compare`, with each problem's standings by policy."""
        print(f"papers: {name}", flush=True)
        seeds = ARRAY_SEEDS if problems[0].startswith("array/") else SEEDS
        command = ["dsekit", "compare", *problems, *(f"--policy={policy}" for policy in policies), *options]
        command += [
            f"--seeds={seeds}",
            f"--budget={budget}",
            f"--out={self.folder / name}",
            "--jobs=1",
            "--json",
        ]
        results: Json = json.loads(subprocess.check_output(command))
        if results["unfinished"]:
            raise SystemExit("papers: interrupted")
        for problem in results["problems"]:
            problem["standings"] = {standing["policy"]: standing for standing in problem["standings"]}
            self.cpu_s += sum(run["cpu_s"] for one in problem["standings"].values() for run in one["runs"])
        return results

    def sweep(self, problem: str) -> list[Schedule]:
        path = self.folder / f"sweep-{problem}.csv"
        if not path.exists():
            print(f"papers: annealing sweep of {problem}", flush=True)
            path.write_bytes(subprocess.check_output(["bench_papers_annealing", *problem.split("-")]))
        rows = csv.DictReader(path.read_text().splitlines())
        runs = [Schedule(float(row["score"]), float(row["cpu_s"]), int(row["evaluations"])) for row in rows]
        self.cpu_s += sum(run.cpu_s for run in runs)
        return runs
