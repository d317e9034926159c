"""Whether a hard margin exists, and why not."""

import numpy as np

from ..base.errors import NotSeparableError
from ..runtime.work import Progress, Work
from . import auto
from .certificate import certify
from .problem import Budget, Iterate, Problem

_REMEDY = "Turn the hard margin off, so that a finite C allows slack"


def solve_hard_margin(problem: Problem, start: Iterate | None, tol: float) -> Work[Iterate]:
    """The hard-margin solution. Raises `NotSeparableError`, with the problem's own row numbers."""
    _check_for_conflicting_duplicates(problem)
    solution, separates = yield from _try_to_separate(problem, start, tol)
    if separates:
        return solution
    if problem.kernel.universal or (problem.linear and (yield from _line_exists(problem))):
        raise NotSeparableError(
            "The classes can be separated in theory, but the margin is too thin to compute. "
            f"{_REMEDY}, or {'raise gamma' if problem.kernel.universal else 'scale the features'}."
        )
    # Alphas that grow without bound mark points whose convex hulls meet in feature space.
    witnesses = np.flatnonzero(np.abs(solution.coef) > 1e-6 * np.abs(solution.coef).max())
    verdict = (
        "by a linear boundary: their convex hulls intersect"
        if problem.linear and problem.fit_intercept
        else "with this kernel, by any margin that can be computed"
    )
    remedy = f"{_REMEDY}, or choose a richer kernel."
    if problem.far_from_origin:
        remedy = f"The points lie far from the origin, so scale the features. {remedy}"
    raise NotSeparableError(f"The classes are not separable {verdict}. {remedy}", tuple(witnesses.tolist()))


def _try_to_separate(problem: Problem, start: Iterate | None, tol: float) -> Work[tuple[Iterate, bool]]:
    for solution in auto.solve(problem, start, Budget(tol)):  # noqa: B007
        yield Progress()
    assert solution.scores is not None
    return solution, certify(problem, solution, solution.scores).gap < 0.5


def _check_for_conflicting_duplicates(problem: Problem) -> None:
    order = np.lexsort((problem.y, *problem.X.T))
    X, y = problem.X[order], problem.y[order]
    clashes = np.flatnonzero((X[1:] == X[:-1]).all(axis=1) & (y[1:] != y[:-1]))
    if len(clashes):
        raise NotSeparableError(
            "The classes are not separable: two points of different classes lie in the same place. "
            f"{_REMEDY}, or move one of them.",
            tuple(sorted(order[clashes[0] : clashes[0] + 2].tolist())),
        )


def _line_exists(problem: Problem) -> Work[bool]:
    """Ask again with every feature on the same scale, which changes the margin but not its existence."""
    spread = np.abs(problem.X).max(axis=0)
    X = problem.X / np.where(spread > 0, spread, 1.0)
    rescaled = Problem(problem.kernel, X, problem.y, problem.cost, fit_intercept=problem.fit_intercept)
    return (yield from _try_to_separate(rescaled, None, 1e-3))[1]
