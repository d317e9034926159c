"""A solution with nu also solves a problem with C and epsilon, and is presented as that."""

from dataclasses import replace

import numpy as np

from .problem import Iterate, Problem


def equivalent(problem: Problem, solution: Iterate) -> tuple[Problem, Iterate]:
    """The C-SVC that has f / rho, or the epsilon-SVR with the epsilon found. The one-class SVM has no such form.

    Where w vanishes f is a constant, without support vectors: the heavier class, or 0 for novelty.
    """
    margin = solution.margin
    if problem.nu is None or margin is None:
        return problem, solution
    if problem.task.is_regression:
        return replace(problem, nu=None, epsilon=margin), replace(solution, margin=None)
    if margin == 0:
        bias = 0.0 if problem.task.is_novelty else float(np.sign(problem.cost @ problem.y))
        return problem, replace(_divided(solution, np.inf), bias=bias)
    if problem.task.is_novelty:
        return problem, solution
    return replace(problem, nu=None, cost=problem.cost / margin), replace(_divided(solution, margin), margin=None)


def has_vanished(problem: Problem, solution: Iterate) -> bool:
    """Whether rho and w are 0, so that there is no boundary and no equivalent C."""
    return solution.margin == 0 and not problem.task.is_regression


def _divided(solution: Iterate, divisor: float) -> Iterate:
    scores, weights = (None if values is None else values / divisor for values in (solution.scores, solution.weights))
    return replace(
        solution,
        coef=solution.coef / divisor,
        bias=solution.bias / divisor,
        scores=scores,
        weights=weights,
        drift=solution.drift / divisor,
    )
