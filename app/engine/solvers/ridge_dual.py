"""The solver of a loss whose dual adds a ridge to K, which is the squared hinge.

All of its support vectors are free. With the linear kernel and few features, Newton's method solves for w itself.
Otherwise `auto` decomposes the dual, which needs no Gram matrix, starting from the answer for a low-rank kernel.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from ..base.errors import SvmLabError
from ..kernels.linear import Linear
from .auto import AUTO
from .newton import NEWTON, declines_indefinite
from .problem import Budget, Iterate, Problem
from .warm_start import rebalance

_MOST_FEATURES = 1000
_FEW_POINTS = 700  # up to so many, a start saves nothing
_LANDMARKS, _MOST_CELLS, _BLOCK, _START_STEPS = 200, 20_000_000, 4096, 30


def _in_primal(problem: Problem) -> bool:
    rows, columns = problem.X.shape
    return problem.linear and columns <= min(rows, _MOST_FEATURES)


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    if _in_primal(problem):
        yield from _newton(problem, start, budget)
        return
    if start is None and len(problem.y) > _FEW_POINTS and problem.definiteness == "definite":
        start = yield from _low_rank_start(problem)
    yield from AUTO.solve(problem, start, budget)


def _newton(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    for iterate in NEWTON.solve(problem, start, budget):
        # Newton's method keeps a trace of curvature beyond the margin, where a coefficient is exactly 0.
        alpha = problem.y * iterate.coef
        yield replace(iterate, coef=np.where(alpha > 1e-20 * alpha.max(), iterate.coef, 0.0))


def _low_rank_start(problem: Problem) -> Generator[Iterate, None, Iterate | None]:
    """The solution for Nyström's approximation of K. It has the smooth part of f, on which decomposition is slow."""
    X, count = problem.X, len(problem.y)
    waiting = Iterate(coef=np.zeros(count), bias=0.0, iterations=0)
    landmarks = X[np.random.default_rng(0).choice(count, min(_LANDMARKS, _MOST_CELLS // count), replace=False)]
    gram = problem.kernel.gram(landmarks, landmarks)
    if not np.isfinite(gram).all():
        return None
    values, vectors = np.linalg.eigh(gram)
    if not (kept := values > 1e-11 * abs(values[-1])).any():
        return None
    projection, features = vectors[:, kept] / np.sqrt(values[kept]), np.empty((count, np.count_nonzero(kept)))
    for first in range(0, count, _BLOCK):
        yield waiting
        features[first : first + _BLOCK] = problem.kernel.gram(X[first : first + _BLOCK], landmarks) @ projection
    approximation = replace(problem, kernel=Linear(), X=features, shared_gram=None)
    try:
        for iterate in _newton(approximation, None, Budget(max_iter=_START_STEPS)):  # noqa: B007
            yield waiting
    except SvmLabError:  # C is too large for Newton's method, which decomposition may yet manage
        return None
    return replace(waiting, coef=rebalance(iterate.coef, problem)) if iterate.converged else None


def warm_start(old: Problem, solution: Iterate, new: Problem) -> Iterate | None:
    adapt = (NEWTON if _in_primal(new) else AUTO).warm_start
    assert adapt is not None
    return adapt(old, solution, new)


RIDGE_DUAL = replace(AUTO, solve=solve, declines=declines_indefinite, warm_start=warm_start, takes_nu=False)
