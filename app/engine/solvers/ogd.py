"""Projected online gradient descent (Zinkevich 2003) on the primal, as in `online.py`.

The step is 1 / sqrt(t), in units where the points' mean square length in feature space and the targets' spread are 1.
After each step w is projected on a ball that holds the optimum.
"""

import math
from collections.abc import Iterator

import numpy as np

from .online import declines, descend, first_bias, typical_square
from .problem import Budget, Iterate, Problem, Solver
from .stepping import StepRule


def radius_of(problem: Problem) -> float:
    """By duality, |w|^2 at the optimum is at most the loss of w = 0. For the hinge that is 1 / (2 lambda)."""
    return math.sqrt(float(problem.cost @ problem.losses(np.full(len(problem.y), first_bias(problem)))))


def first_rate(problem: Problem) -> float:
    """2 lambda times the first step. It is at most 1, or the shrinkage would reverse w."""
    spread = 1.0 if problem.task.is_classification else float(np.abs(problem.y - first_bias(problem)).mean())
    stiffness = typical_square(problem) * float(problem.cost.sum())
    return spread / stiffness if stiffness > spread else 1.0


def step_rule(problem: Problem) -> StepRule:
    return StepRule(first_rate=first_rate(problem), decay=0.5, radius=radius_of(problem))


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    yield from descend(problem, budget, step_rule(problem))


SOLVER = Solver(
    name="ogd",
    title="OGD (online gradient)",
    summary="Projected stochastic subgradient descent with step size 1/√t. It is approximate, and has no duality gap.",
    order=4,
    solve=solve,
    declines=declines,
    online=True,
    sequential=True,
)
