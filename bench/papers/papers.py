"""Runs the papers' experiments and writes docs/papers.md. An argument names a folder to keep them in."""

import csv
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from string import Template

import printed
from experiments import ARRAY_SEEDS, POLICIES, SEEDS, Json, Lab, Schedule
from sweep_figure import draw_sweeps

HERE = Path(__file__).resolve().parent
DOCS = HERE.parents[1] / "docs"
PUBLISHED = "--set=model=published"
Front = list[list[float]]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def code(names: Iterable[str]) -> list[str]:
    return [f"`{name}`" for name in names]


def marked(problem: Json, policy: str, text: str) -> str:
    """In bold if some policy is significantly beaten, but not this one."""
    tested = any(test["significant"] for test in problem["tests"])
    return text if problem["standings"][policy]["beaten_by"] or not tested else f"**{text}**"


def tracedse_hypervolumes(fronts: Sequence[Front]) -> list[float]:
    """Each objective is scaled from the least to the greatest value on any front, which is the reference."""
    (x0, x1), (y0, y1) = ((min(v), max(v)) for v in zip(*(p for front in fronts for p in front), strict=True))

    def volume(front: Front) -> float:
        ends = [x for x, _ in front[1:]] + [x1]
        return sum((end - x) * (y1 - y) for (x, y), end in zip(front, ends, strict=True))

    return [volume(sorted(front)) / ((x1 - x0) * (y1 - y0)) for front in fronts]


def tracedse(lab: Lab) -> dict[str, str]:
    rows = []
    for workload, methods in printed.TRACEDSE.items():
        fronts = []
        for policy, (budget, _) in zip(
            ("guided", "nsga2:population=16", "tpe", "random"), methods, strict=True
        ):
            results = lab.compare(f"{workload}-{policy[:5]}", [f"soc/{workload}"], (policy,), budget)
            fronts.append([run["front"] for run in results["problems"][0]["standings"][policy]["runs"]])
        by_seed = [tracedse_hypervolumes(seed) for seed in zip(*fronts, strict=True)]
        ours = [median(volumes) for volumes in zip(*by_seed, strict=True)]
        theirs = [volume for _, volume in methods]
        rows.append([f"`{workload}`", "Evaluations", *(budget for budget, _ in methods), ""])
        for source, volumes in (("Paper", theirs), ("Ours", ours)):
            rows.append(
                ["", source, *(f"{v:.3f}" for v in volumes), f"{volumes[0] / max(volumes[1:]) - 1:+.0%}"]
            )
    header = [
        "Workload",
        "",
        "TraceDSE, or `guided`",
        "NSGA-II",
        "TPE",
        "Random",
        "Lead over the best baseline",
    ]
    return {"tracedse": table(header, rows)}


def chico(lab: Lab, results: Json) -> dict[str, str]:
    lines = (HERE.parent / "crosslayer/table_iv.csv").read_text().splitlines()
    costs = {row["problem"]: row for row in csv.DictReader(lines[1:])}
    shown = [problem for problem in results["problems"] if "/wl6-" in problem["problem"]]
    rows, sweeps = [], {}
    for problem in shown:
        name = problem["problem"].removeprefix("crosslayer/")
        sweeps[name] = lab.sweep(name)
        best: Schedule = min(sweeps[name], key=lambda run: (round(run.score, 9), run.cpu_s))
        ours = problem["standings"]["guided"]
        seconds = printed.CHICO_SECONDS[name[4:]]
        near = sum(run.score <= 1.01 * problem["best"] for run in sweeps[name])
        rows.append(
            [
                name,
                f"{costs[name]['agent_cost']} / {costs[name]['annealing_cost']}",
                f"{seconds[0]:,} / {seconds[1]:,}",
                f"{ours['score']:.2f} / {best.score:.2f}",
                f"{1000 * ours['cpu_s']:.0f} / {1000 * best.cpu_s:.0f}",
                f"{best.evaluations:,}",
                near,
            ]
        )
    draw_sweeps(shown, sweeps, DOCS / "papers-annealing.svg")
    header = ["Problem", "Paper's cost: agent / annealing", "Seconds", "Our score: `guided` / annealing"]
    return {
        "chico": table([*header, "CPU ms", "Annealing's evaluations", "Schedules within 1%"], rows),
        "sweep_cpu_s": f"{median(sum(run.cpu_s for run in runs) for runs in sweeps.values()):.0f}",
    }


def beacon(lab: Lab, results: Json) -> dict[str, str]:
    walk = "random:walk=true"
    walks = lab.compare("array-walk", [f"array/{task}" for task in printed.BEACON], (walk,), 100, PUBLISHED)
    rows = []
    for problem, walked, (task, (multiples, lead)) in zip(
        results["problems"], walks["problems"], printed.BEACON.items(), strict=True
    ):
        scores = {name: one["score"] for name, one in (problem["standings"] | walked["standings"]).items()}
        ours = [scores[policy] / scores["guided"] for policy in (walk, "bayes", "ppo")]
        theirs = [f"{multiple:.2f}" for multiple in multiples] if multiples else ["not printed"] * 3
        rows.append([f"`{task}`", "Paper", *theirs, f"{lead:.1%}"])
        rows.append(["", "Ours", *(f"{multiple:.2f}" for multiple in ours), f"{1 - 1 / min(ours):.1%}"])
    header = ["Task", "", "Random walk", "Bayesian", "Reinforcement learning", "Lead over the best baseline"]
    return {"beacon": table(header, rows)}


def every_policy(domains: dict[str, Json]) -> dict[str, str]:
    rows = []
    for domain, results in domains.items():
        totals = {standing["policy"]: standing for standing in results["overall"]["standings"]}
        tested = results["seeds"] >= SEEDS
        cells = [
            f"{totals[p]['mean_rank']:.1f}" + tested * f" ({totals[p]['wins']}, {totals[p]['losses']})"
            if p in totals
            else ""
            for p in POLICIES
        ]
        rows.append([f"`{domain}`", len(results["problems"]), *cells, f"{results['overall']['p']:.1g}"])
    return {"ranks": table(["Domain", "Problems", *code(POLICIES), "Friedman's p"], rows)}


def every_problem(domains: dict[str, Json]) -> dict[str, str]:
    def row(problem: Json) -> list[str]:
        scores = {policy: one["score"] for policy, one in problem["standings"].items()}
        unit = min(scores.values()) if problem["problem"].startswith("array/") else 1
        cells = [marked(problem, p, f"{scores[p] / unit:#.3g}") if p in scores else "" for p in POLICIES]
        return [f"`{problem['problem']}`", *cells]

    shown = [problem for domain in ("soc", "array", "synthetic") for problem in domains[domain]["problems"]]
    return {"scores": table(["Problem", *code(POLICIES)], map(row, shown))}


def write_page(lab: Lab) -> None:
    functions = ("zdt1", "zdt2", "zdt3", "zdt4", "zdt6", "dtlz2", "branin", "hartmann6")
    packages = [f"crosslayer/wl{n}-{profile}" for n in range(1, 7) for profile in printed.CHICO_SECONDS]
    domains = {
        "synthetic": lab.compare("synthetic", [f"synthetic/{name}" for name in functions], POLICIES[1:], 100),
        "soc": lab.compare("soc", [f"soc/{name}" for name in printed.TRACEDSE], POLICIES, 100),
        "crosslayer": lab.compare("crosslayer", packages, POLICIES, 100, PUBLISHED),
    }
    parts = tracedse(lab) | chico(lab, domains["crosslayer"])
    domains["array"] = lab.compare(
        "array", [f"array/{task}" for task in printed.BEACON], POLICIES, 100, PUBLISHED
    )
    parts |= beacon(lab, domains["array"]) | every_policy(domains) | every_problem(domains)
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    parts |= {"seeds": str(SEEDS), "array_seeds": str(ARRAY_SEEDS)}
    parts |= {"minutes": f"{lab.cpu_s / 60:.0f}", "processor": processor[0]}
    (DOCS / "papers.md").write_text(Template((HERE / "page.md.in").read_text()).substitute(parts))
    print(f"papers: wrote {DOCS / 'papers.md'}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_page(Lab(Path(sys.argv[1] if len(sys.argv) > 1 else scratch)))
