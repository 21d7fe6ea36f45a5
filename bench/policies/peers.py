"""The peers' side of compare.py: each function mirrors one of ours.cpp, or a run of the command."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pygmo
import rustuna
from numpy.typing import NDArray
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem

NSGA2_BUDGET = 25_000
Function = Callable[[Sequence[float]], list[float]]


def pagmo_time(population: int, seed: int) -> float:
    """CPU seconds for an evaluation. ZDT1 is pagmo's own, in C++, so Python is left only twice."""
    problem = pygmo.problem(pygmo.zdt(prob_id=1, param=30))
    algorithm = pygmo.algorithm(pygmo.nsga2(gen=NSGA2_BUDGET // population - 1, seed=seed))
    start = time.process_time()
    evolved = algorithm.evolve(pygmo.population(problem, population, seed=seed))
    return float((time.process_time() - start) / evolved.problem.get_fevals())


def pymoo_population(name: str, seed: int) -> NDArray[np.float64]:
    problem = get_problem(name, n_var=12, n_obj=3) if name == "dtlz2" else get_problem(name)
    result = minimize(problem, NSGA2(pop_size=100), ("n_gen", NSGA2_BUDGET // 100), seed=seed)
    return np.asarray(result.pop.get("F"))


def sphere(x: Sequence[float]) -> float:
    return sum((v - 0.3) ** 2 for v in x)


def rustuna_loop_time(sampler: Any, reals: bool, objectives: int, trials: int) -> float:
    study = rustuna.create_study(sampler=sampler, directions=["minimize"] * objectives)
    names = [f"x{i}" for i in range(10 if reals else 100)]
    choices = list(range(8))

    def objective(trial: Any) -> list[float]:
        x = [trial.suggest_float(n, 0, 1) if reals else trial.suggest_categorical(n, choices) for n in names]
        return [sphere(x), -sum(x)][:objectives]

    study.optimize(objective, n_trials=trials + 2)
    start = time.process_time()
    study.optimize(objective, n_trials=10)
    return (time.process_time() - start) / 10


def rustuna_time(reals: bool, objectives: int, trials: int, seed: int) -> tuple[float, float]:
    """CPU seconds for a trial in its faster mode, less those of a random trial; and the latter.

    A random trial makes the same Python calls, so the difference has none left in it. It also leaves out
    Rustuna's storage and the objective, both of which dsekit's time includes.
    """
    samplers = [
        rustuna.samplers.TPESampler(seed=seed, n_startup_trials=trials, multivariate=multivariate)
        for multivariate in (True, False)
    ]
    whole = min(rustuna_loop_time(sampler, reals, objectives, trials) for sampler in samplers)
    python = rustuna_loop_time(rustuna.samplers.RandomSampler(seed=seed), reals, objectives, 10)
    return whole - python, python


def branin(x: Sequence[float]) -> list[float]:
    valley = x[1] - 5.1 * (x[0] / (2 * math.pi)) ** 2 + 5 * x[0] / math.pi - 6
    return [valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x[0]) + 10]


def hartmann6(x: Sequence[float]) -> list[float]:
    steepness = np.array(
        [
            [10, 3, 17, 3.5, 1.7, 8],
            [0.05, 10, 17, 0.1, 8, 14],
            [3, 3.5, 1.7, 10, 17, 8],
            [17, 8, 0.05, 10, 0.1, 14],
        ]
    )
    centres = 1e-4 * np.array(
        [
            [1312, 1696, 5569, 124, 8283, 5886],
            [2329, 4135, 8307, 3736, 1004, 9991],
            [2348, 1451, 3522, 2883, 3047, 6650],
            [4047, 8828, 8732, 5743, 1091, 381],
        ]
    )
    return [-float(np.dot([1, 1.2, 3, 3.2], np.exp(-(steepness * (np.array(x) - centres) ** 2).sum(axis=1))))]


def from_pymoo(name: str, variables: int) -> Function:
    problem = get_problem(name, n_var=variables)
    return lambda x: [float(cost) for cost in problem.evaluate(np.array(x))]


def rustuna_costs(name: str, variables: int, trials: int, seed: int) -> NDArray[np.float64]:
    """The costs of every trial, under the default sampler."""
    bounds = [(-5, 10), (0, 15)] if name == "branin" else [(0, 1)] * variables
    function = {"branin": branin, "hartmann6": hartmann6}.get(name) or from_pymoo(name, variables)
    objectives = len(function([0.5] * variables))
    study = rustuna.create_study(
        sampler=rustuna.samplers.TPESampler(seed=seed), directions=["minimize"] * objectives
    )
    study.optimize(
        lambda trial: function([trial.suggest_float(f"x{i}", *bound) for i, bound in enumerate(bounds)]),
        n_trials=trials,
    )
    return np.array([trial.values for trial in study.trials])
