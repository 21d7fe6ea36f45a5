"""Runs bayes and Optuna's GPSampler for 100 trials on Branin and Hartmann-6, each on one thread."""

import math
import statistics
import subprocess
import time
import warnings
from collections.abc import Callable

import optuna
import torch

TRIALS = 100
SEEDS = 11

# Depth, steepness and centre.
WELLS = [
    (1.0, (10, 3, 17, 3.5, 1.7, 8), (0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886)),
    (1.2, (0.05, 10, 17, 0.1, 8, 14), (0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991)),
    (3.0, (3, 3.5, 1.7, 10, 17, 8), (0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650)),
    (3.2, (17, 8, 0.05, 10, 0.1, 14), (0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381)),
]


def branin(trial: optuna.Trial) -> float:
    x, y = trial.suggest_float("x0", -5, 10), trial.suggest_float("x1", 0, 15)
    valley = y - 5.1 * (x / (2 * math.pi)) ** 2 + 5 * x / math.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10


def hartmann6(trial: optuna.Trial) -> float:
    point = [trial.suggest_float(f"x{i}", 0, 1) for i in range(6)]
    return -sum(
        depth * math.exp(-sum(a * (x - c) ** 2 for a, x, c in zip(steepness, point, centre, strict=True)))
        for depth, steepness, centre in WELLS
    )


def peer(function: Callable[[optuna.Trial], float], seed: int, trials: int) -> float:
    study = optuna.create_study(sampler=optuna.samplers.GPSampler(seed=seed))
    study.optimize(function, n_trials=trials)
    return study.best_value


def main() -> None:
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    torch.set_num_threads(1)
    peer(branin, 0, 12)  # Its lazy imports are not part of a suggestion.
    print("| Function | bayes, median best | GPSampler | bayes, ms a trial | GPSampler | Ratio |")
    for function in (branin, hartmann6):
        name = function.__name__
        ours, our_ms = map(float, subprocess.check_output(["bench_bayes_ours", name]).split())
        began = time.thread_time()
        theirs = statistics.median(peer(function, seed, TRIALS) for seed in range(SEEDS))
        their_ms = 1e3 * (time.thread_time() - began) / (SEEDS * TRIALS)
        times = f"{our_ms:.2f} | {their_ms:.1f} | {our_ms / their_ms:.3f}"
        print(f"| {name} | {ours:.5f} | {theirs:.5f} | {times} |", flush=True)


if __name__ == "__main__":
    main()
