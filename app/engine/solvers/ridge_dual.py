"""The solver of a loss whose dual adds a ridge to K, which is the squared hinge.

All of its support vectors are free. Decomposition takes that well under a kernel, and needs no Gram matrix. With the
linear kernel and few features there may be thousands of them in a space of few dimensions, so Newton's method solves
for w itself (Keerthi and DeCoste 2005).
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .auto import AUTO
from .newton import NEWTON, declines_indefinite
from .problem import Budget, Iterate, Problem

_MOST_FEATURES = 1000


def _in_primal(problem: Problem) -> bool:
    rows, columns = problem.X.shape
    return problem.linear and columns <= min(rows, _MOST_FEATURES)


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    if not _in_primal(problem):
        yield from AUTO.solve(problem, start, budget)
        return
    for iterate in NEWTON.solve(problem, start, budget):
        # Newton's method keeps a trace of curvature beyond the margin, where a coefficient is exactly 0.
        alpha = problem.y * iterate.coef
        yield replace(iterate, coef=np.where(alpha > 1e-20 * alpha.max(), iterate.coef, 0.0))


def warm_start(old: Problem, solution: Iterate, new: Problem) -> Iterate | None:
    adapt = (NEWTON if _in_primal(new) else AUTO).warm_start
    assert adapt is not None
    return adapt(old, solution, new)


RIDGE_DUAL = replace(AUTO, solve=solve, declines=declines_indefinite, warm_start=warm_start, takes_nu=False)
