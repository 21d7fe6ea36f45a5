#!/usr/bin/env python3
"""pymoo's genetic algorithms as a dsekit policy: --policy 'pymoo=outside:command=python3 pymoo_adapter.py'.

It is NSGA-II for several objectives and GA for one, with pymoo's operators for mixed variables unless all are
real.
"""

import argparse
import math
from typing import Any

import numpy as np
from protocol import Axis, Message, population_for, serve
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core import mixed, variable
from pymoo.core.evaluator import Evaluator
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination
from pymoo.problems.static import StaticProblem

# The cost and the violation of a design that gave no metrics.
WORST = 1e30


def gene(axis: Axis, number: float) -> float:
    return math.log(number) if axis.log else number


def variable_of(axis: Axis) -> Any:
    if not axis.ordered:
        return variable.Choice(options=list(range(int(axis.high) + 1)))
    kind = variable.Integer if axis.integer and not axis.log else variable.Real
    return kind(bounds=(gene(axis, axis.low), gene(axis, axis.high)))


class Adapter:
    def __init__(self, population: int | None, start: Message, axes: dict[str, Axis]) -> None:
        self.axes = axes
        variables = {path: variable_of(axis) for path, axis in axes.items()}
        self.all_real = all(isinstance(one, variable.Real) for one in variables.values())
        options: dict[str, Any] = {"pop_size": population or population_for(start["budget"])}
        goal = {"n_obj": len(start["objectives"]), "n_ieq_constr": 1}
        if self.all_real:
            low, high = np.array([one.bounds for one in variables.values()], dtype=float).T
            self.problem = Problem(n_var=len(axes), xl=low, xu=high, **goal)
        else:
            self.problem = Problem(vars=variables, **goal)
            distinct = mixed.MixedVariableDuplicateElimination()
            options["sampling"] = mixed.MixedVariableSampling()
            options["mating"] = mixed.MixedVariableMating(eliminate_duplicates=distinct)
            options["eliminate_duplicates"] = distinct
        self.algorithm = (NSGA2 if goal["n_obj"] > 1 else GA)(**options)
        self.algorithm.setup(self.problem, termination=NoTermination(), seed=start["seed"] % 2**32)
        self.begin_generation()

    def begin_generation(self) -> None:
        self.generation = self.algorithm.ask()
        if self.generation is None or len(self.generation) == 0:
            # Mating found nothing new, as in a small space.
            self.generation = self.algorithm.initialization.do(
                self.problem, self.algorithm.pop_size, random_state=self.algorithm.random_state
            )
        self.given = 0
        self.results: dict[int, Message] = {}

    def genes(self, member: int) -> dict[str, Any]:
        genes = self.generation[member].X
        return dict(zip(self.axes, genes, strict=True) if self.all_real else genes)

    def ask(self) -> tuple[int, dict[str, float]] | None:
        if self.given == len(self.generation):
            return None
        member, self.given = self.given, self.given + 1
        return member, {p: math.exp(g) if self.axes[p].log else g for p, g in self.genes(member).items()}

    def tell(self, result: Message, numbers: dict[str, float]) -> None:
        member = result["id"]
        if member is None:
            # A starting design takes the place of a member that has not been given out.
            if self.given == len(self.generation):
                return
            member, self.given = self.given, self.given + 1
        # A member becomes the design that was evaluated, as after one of pymoo's own repairs.
        genes = self.genes(member) | {path: gene(self.axes[path], n) for path, n in numbers.items()}
        self.generation[member].X = np.array(list(genes.values()), dtype=float) if self.all_real else genes
        self.results[member] = result
        if len(self.results) == len(self.generation):
            self.end_generation()

    def end_generation(self) -> None:
        results = [self.results[member] for member in range(len(self.generation))]
        costs = np.array([result["costs"] or [WORST] * self.problem.n_obj for result in results], dtype=float)
        violations = np.array([[WORST if r["violation"] is None else r["violation"]] for r in results], float)
        Evaluator().eval(StaticProblem(self.problem, F=costs, G=violations), self.generation)
        self.algorithm.tell(infills=self.generation)
        self.begin_generation()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--population", type=int, help="by default as dsekit's nsga2")
    population = parser.parse_args().population
    serve(lambda start, axes: Adapter(population, start, axes))


if __name__ == "__main__":
    main()
