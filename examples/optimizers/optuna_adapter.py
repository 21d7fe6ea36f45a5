#!/usr/bin/env python3
"""Optuna's samplers as dsekit policies: --policy 'optuna=outside:command=python3 optuna_adapter.py tpe'."""

import argparse
import math
from typing import Any

import optuna
from optuna import distributions, samplers
from protocol import Axis, Message, population_for, serve


def distribution(axis: Axis) -> Any:
    if not axis.ordered:
        return distributions.CategoricalDistribution(list(range(int(axis.high) + 1)))
    if axis.integer:
        return distributions.IntDistribution(int(axis.low), int(axis.high), log=axis.log)
    return distributions.FloatDistribution(axis.low, axis.high, log=axis.log)


def make_sampler(arguments: argparse.Namespace, start: Message) -> Any:
    options: dict[str, Any] = {"seed": start["seed"] % 2**32}
    if arguments.sampler == "random":
        return samplers.RandomSampler(**options)
    if arguments.sampler == "nsga2":
        population = arguments.population or population_for(start["budget"])
        return samplers.NSGAIISampler(population_size=population, **options)
    return samplers.GPSampler(**options) if arguments.sampler == "gp" else samplers.TPESampler(**options)


class Adapter:
    def __init__(self, arguments: argparse.Namespace, start: Message, axes: dict[str, Axis]) -> None:
        self.space = {path: distribution(axis) for path, axis in axes.items()}
        self.objectives = len(start["objectives"])
        self.has_limits = bool(start["limits"])
        self.study = optuna.create_study(
            sampler=make_sampler(arguments, start), directions=["minimize"] * self.objectives
        )
        self.pending: dict[int, Any] = {}

    def ask(self) -> tuple[int, dict[str, float]]:
        trial = self.study.ask(self.space)
        self.pending[trial.number] = trial
        return trial.number, trial.params

    def tell(self, result: Message, numbers: dict[str, float]) -> None:
        if result["id"] is None:
            # NSGA-II ignores add_trial, so a starting design goes through ask like any other.
            self.study.enqueue_trial(numbers)
            trial = self.study.ask(self.space)
        else:
            trial = self.pending.pop(result["id"])
        if self.has_limits:
            trial.set_constraint("limits", math.inf if result["violation"] is None else result["violation"])
        # TPE ignores a trial that is marked as failed, and would keep going back to it.
        self.study.tell(trial, result["costs"] or [math.inf] * self.objectives)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sampler", nargs="?", default="tpe", choices=["tpe", "nsga2", "gp", "random"])
    parser.add_argument("--population", type=int, help="of nsga2; by default as dsekit's")
    arguments = parser.parse_args()
    if arguments.sampler == "gp":
        __import__("torch")  # Optuna would miss it only after ten evaluations
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    serve(lambda start, axes: Adapter(arguments, start, axes))


if __name__ == "__main__":
    main()
