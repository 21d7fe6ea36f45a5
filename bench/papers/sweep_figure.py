"""CHICO-Agent's Figure 4: cost against runtime."""

from pathlib import Path

import matplotlib
from experiments import Json, Schedule
from matplotlib import ticker
from matplotlib.figure import Figure

# Colours of Okabe and Ito, each with a marker of its own.
LOOKS = {"guided": ("#D55E00", "*", 150), "bayes": ("#009E73", "s", 40), "tpe": ("#CC79A7", "^", 50)}


def front_of(runs: list[Schedule]) -> list[Schedule]:
    front: list[Schedule] = []
    for run in sorted(runs, key=lambda run: run.cpu_s):
        if not front or run.score < front[-1].score:
            front.append(run)
    return front


def draw_sweeps(problems: list[Json], sweeps: dict[str, list[Schedule]], path: Path) -> None:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "dsekit", "font.size": 9})
    figure = Figure(figsize=(9, 6), layout="constrained")
    for axes, problem in zip(figure.subplots(2, 2).flat, problems, strict=True):
        name = problem["problem"].removeprefix("crosslayer/")
        runs, front = sweeps[name], front_of(sweeps[name])
        times, scores = [1000 * run.cpu_s for run in runs], [run.score for run in runs]
        axes.plot(times, scores, ".", color="#b8c0cc", markersize=3, label="annealing schedules")
        times, scores = [1000 * run.cpu_s for run in front], [run.score for run in front]
        axes.step(times, scores, "o-", where="post", color="#0072B2", markersize=4, label="their front")
        for policy, (colour, marker, size) in LOOKS.items():
            standing = problem["standings"][policy]
            axes.scatter(
                1000 * standing["cpu_s"], standing["score"], size, colour, marker, label=policy, zorder=3
            )
        axes.axhline(problem["best"], color="#5b6675", linestyle="--", linewidth=1, label="proved optimum")
        axes.set(title=name, xscale="log", xlabel="CPU time of a run (ms)", ylabel="Best score")
        axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
