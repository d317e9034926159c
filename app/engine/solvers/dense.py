"""Work on whole matrices, cut into pieces so that it can be cancelled."""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

import numpy as np

from ..base import limits
from ..base.arrays import Floats
from ..base.errors import SvmLabError
from .problem import Problem

T = TypeVar("T")
Pieces: TypeAlias = Generator[None, None, T]

_BLOCK = 256


def too_many_points(problem: Problem) -> SvmLabError | None:
    """The error for a problem whose whole Gram matrix would be too large, or None."""
    if problem.linear or len(problem.y) <= limits.GRAM_POINTS:
        return None
    return SvmLabError(
        f"The {problem.loss.name} loss needs the whole Gram matrix, so it takes at most {limits.GRAM_POINTS:,} points, "
        f"and here are {len(problem.y):,}. Use the hinge loss, the linear kernel or fewer points."
    )


def gram_matrix(problem: Problem, X: Floats) -> Pieces[Floats]:
    gram = np.empty((len(X), len(X)))
    for top in range(0, len(X), _BLOCK):
        if top:
            yield
        gram[top : top + _BLOCK] = problem.kernel.gram(X[top : top + _BLOCK], X)
    return gram


def cholesky_stepwise(matrix: Floats) -> Pieces[Floats]:
    """Overwrite the lower triangle with Cholesky's factor, by blocks of columns. It may raise LinAlgError."""
    from scipy.linalg import solve_triangular

    for first in range(0, len(matrix), _BLOCK):
        last = first + _BLOCK
        panel = matrix[first:, first:last]
        if first:
            yield
            panel -= matrix[first:, :first] @ matrix[first:last, :first].T
        corner = panel[:_BLOCK] = np.linalg.cholesky(panel[:_BLOCK])
        if last < len(matrix):
            panel[_BLOCK:] = solve_triangular(corner, panel[_BLOCK:].T, lower=True, check_finite=False).T
    return matrix


def cholesky_solve(factor: Floats, right: Floats) -> Floats:
    """Solve a linear system, given the factor from `cholesky_stepwise`."""
    from scipy.linalg import cho_solve

    # The transpose is in LAPACK's order, which spares a copy.
    return np.asarray(cho_solve((factor.T, False), right, check_finite=False), dtype=np.float64)
