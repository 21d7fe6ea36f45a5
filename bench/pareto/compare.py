"""Times ranks, hypervolume and the archive beside moocore on the same points, and checks that they agree."""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import TypeAlias

import moocore
import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.float64]

PEER: dict[str, Callable[[Points], float]] = {
    "ranks": lambda points: float(moocore.pareto_rank(points).sum()),
    "hypervolume": lambda points: float(moocore.hypervolume(points, ref=[1.1] * points.shape[1])),
    # moocore has no incremental archive; this filters all the points at once.
    "archive": lambda points: float(moocore.is_nondominated(points).sum()),
}

SIZES = (100, 1_000, 10_000, 100_000)
CASES = [
    *[("ranks", shape, d, n) for shape in ("cube", "sphere") for d in (2, 3, 4, 6) for n in SIZES],
    *[
        ("hypervolume", shape, d, n)
        for shape in ("sphere", "cube", "inverted")
        for d in (2, 3, 4)
        for n in SIZES
        if d < 4 or n <= 10_000
    ],
    *[("hypervolume", "sphere", d, n) for d, n in ((5, 100), (5, 1_000), (6, 100), (6, 500), (8, 100))],
    *[("archive", "shell", d, 1_000_000) for d in (2, 3, 4, 6)],
    *[("archive", "sphere", d, 50_000) for d in (2, 3, 4, 6)],
]


def make_sets(shape: str, objectives: int, size: int) -> Points:
    """Several sets where they are small, so that the processor cannot learn one set's branches."""
    rng = np.random.default_rng(1)
    dimensions = (max(1, 10_000 // size) if objectives < 5 else 1, size, objectives)
    if shape == "cube":
        return rng.random(dimensions)
    normal = np.abs(rng.normal(size=dimensions))
    sphere: Points = normal / np.linalg.norm(normal, axis=2, keepdims=True)
    if shape == "shell":  # deep enough to leave a front of tens of thousands
        depth = {2: 0.002, 3: 0.5, 4: 4.0, 6: 40.0}[objectives]
        return sphere * (1 + depth * rng.random((*dimensions[:2], 1)))
    return sphere if shape == "sphere" else 1 - sphere


def time_peer(task: str, sets: Points) -> tuple[float, float]:
    times: list[float] = []
    while sum(times) < 0.2:
        start = time.process_time()
        result = sum(PEER[task](points) for points in sets)
        times.append(time.process_time() - start)
    return min(times) / len(sets), result


def time_ours(task: str, sets: Points) -> tuple[float, float]:
    with tempfile.NamedTemporaryFile() as file:
        sets.tofile(file.name)
        command = ["bench_pareto_ours", task, file.name, str(len(sets)), str(sets.shape[2])]
        seconds, result = subprocess.check_output(command).split()
    return float(seconds), float(result)


def main(tasks: list[str]) -> None:
    print("task        shape    objectives   points  dsekit ms  moocore ms  times as fast")
    for task, shape, objectives, size in CASES:
        if tasks and task not in tasks:
            continue
        sets = make_sets(shape, objectives, size)
        ours, result = time_ours(task, sets)
        theirs, expected = time_peer(task, sets)
        if not math.isclose(result, expected, rel_tol=1e-10):
            sys.exit(f"{task}, {shape}, {objectives} x {size}: {result}, but moocore has {expected}")
        note = f"  (front of {result:,.0f})" if task == "archive" else ""
        print(
            f"{task:12}{shape:9}{objectives:10}{size:9}{ours * 1e3:11.3f}{theirs * 1e3:12.3f}"
            f"{theirs / ours:15.1f}{note}",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
