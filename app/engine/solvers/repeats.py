"""Whole-number weights for a solver that visits the points one at a time: it sees each point that many times."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base import limits
from ..base.arrays import Floats, as_float_array
from .problem import Budget, Iterate, Problem, Solver


def solve_with_repeats(solver: Solver, problem: Problem, weights: Floats, budget: Budget) -> Iterator[Iterate]:
    """Other weights, or more repeats than the solver takes, stay in the costs, where they scale each point's steps."""
    total = float(weights.sum())
    most = min(limits.ROWS, limits.CELLS / problem.X.shape[1])
    if solver.needs_gram_matrix and not problem.linear:
        most = limits.GRAM_POINTS
    if total > most or (weights % 1).any():
        yield from solver.solve(problem, None, budget)
        return
    counts = weights.astype(np.int64)
    source, firsts = np.arange(len(counts)).repeat(counts), np.cumsum(counts) - counts
    repeated = replace(problem, X=problem.X[source], y=problem.y[source], cost=(problem.cost / weights)[source])
    for iterate in solver.solve(repeated, None, budget):
        scores = None if iterate.scores is None else iterate.scores[firsts]
        yield replace(iterate, coef=as_float_array(np.bincount(source, iterate.coef)), scores=scores)
