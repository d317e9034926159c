"""Whether the dual has several optima, and which of them to show.

w is unique, so two optima differ by a direction d with sum_i d_i phi(x_i) = 0, and with sum(d) = 0 if there is a bias.
A rank test finds all such directions, and a linear programme whether the box allows a step along one of them.
"""

from enum import Enum, auto

import numpy as np

from ..base.arrays import EPSILON, Bools, Floats
from ..solvers import Problem

_MOST_POINTS = 300  # on the margin, since the test costs the cube of their number
_UNCLEAR = 1e3  # a singular value within this factor of the rounding error cannot be told from zero
_NEGLIGIBLE = 1e-10


class Uniqueness(Enum):
    """Whether other alphas are optimal too."""

    UNIQUE = auto()
    NOT_UNIQUE = auto()
    UNDECIDED = auto()


def least_norm_solution(
    problem: Problem, coef: Floats, low: Floats, high: Floats, residuals: Floats | None = None
) -> tuple[Floats, Uniqueness]:
    """Return the optimum of least norm, and whether it is the only one.

    `coef` is any optimum, and all of them lie between `low` and `high`. The one of least norm does not depend on the
    solver's path, and gives symmetric points equal alphas, as a solution by hand does.
    An approximate optimum comes with its `residuals`, the slopes of the dual objective, which are 0 at an exact one.
    """
    movable = np.flatnonzero(low < high)
    directions = _null_directions(problem, problem.X[movable]) if len(movable) else np.empty((0, 0))
    if directions is None:
        return coef, Uniqueness.UNDECIDED
    if residuals is not None and np.abs(residuals[movable] @ directions).max(initial=0) > _NEGLIGIBLE:
        return coef, Uniqueness.UNDECIDED  # some of the points are only near the margin
    start, low, high = coef[movable], low[movable], high[movable]
    if not directions.size or not _can_move(directions, start <= low, start >= high):
        return coef, Uniqueness.UNIQUE
    least = coef.copy()
    least[movable] = _shortest(start, directions, low, high)
    return least, Uniqueness.NOT_UNIQUE


def _null_directions(problem: Problem, points: Floats) -> Floats | None:
    """Orthonormal columns that span the directions d, or None where the rank is unclear."""
    if problem.kernel.universal:  # distinct points are independent, however singular their Gram matrix looks
        distinct, places = np.unique(points, axis=0, return_inverse=True)
        if len(distinct) == len(points):
            return np.empty((len(points), 0))
    if len(points) > _MOST_POINTS:
        return None
    if problem.kernel.universal:
        equations = (np.arange(len(distinct))[:, None] == places.ravel()).astype(np.float64)
    else:
        equations = points.T if problem.linear else problem.kernel.gram(points, points)
    if problem.fit_intercept:
        equations = np.vstack([equations, np.ones(len(points))])
    sizes = np.abs(equations).max(axis=1, keepdims=True)
    equations = equations / np.where(sizes > 0, sizes, 1.0)
    _, values, vectors = np.linalg.svd(equations, full_matrices=len(equations) < len(points))
    rounding = 16 * max(equations.shape) * EPSILON * values[0]
    rank = np.count_nonzero(values > rounding)
    return None if rank and values[rank - 1] < _UNCLEAR * rounding else np.asarray(vectors[rank:].T)


def _can_move(directions: Floats, at_low: Bools, at_high: Bools) -> bool:
    """Whether some combination of the directions leads no variable out of its box."""
    inwards = np.vstack([directions[at_low], -directions[at_high]])
    inwards[np.abs(inwards) < _NEGLIGIBLE] = 0.0
    if not len(inwards) or np.linalg.matrix_rank(inwards, _NEGLIGIBLE) < directions.shape[1]:
        return True
    from scipy.optimize import linprog

    # Any feasible step can be stretched until one of its parts is 1, so the maximum is 0 or at least 1.
    limits = np.repeat([0.0, 1.0], len(inwards))
    found = linprog(-inwards.sum(axis=0), np.vstack([-inwards, inwards]), limits, bounds=(None, None))
    return bool(found.success and found.fun < -0.5)


def _shortest(start: Floats, directions: Floats, low: Floats, high: Floats) -> Floats:
    """The shortest vector of the form start + directions z within the box; or `start`, if rounding defeats that."""
    length = float(np.linalg.norm(start))
    if not length:
        return start
    # In these units the answer is no longer than 1, so a bound beyond that can never bind.
    floor, ceiling = np.maximum(low / length, -2.0), np.minimum(high / length, 2.0)
    shortest = (start - directions @ (directions.T @ start)) / length
    shortfall = np.concatenate([floor - shortest, shortest - ceiling])
    if shortfall.max() > _NEGLIGIBLE:
        shortest = shortest + directions @ _least_distance(np.vstack([directions, -directions]), shortfall)
    if not ((shortest >= floor - _NEGLIGIBLE) & (shortest <= ceiling + _NEGLIGIBLE)).all():
        return start
    inside = np.where(np.abs(shortest) <= _NEGLIGIBLE, 0.0, length * shortest)
    return np.where(shortest <= floor + _NEGLIGIBLE, low, np.where(shortest >= ceiling - _NEGLIGIBLE, high, inside))


def _least_distance(matrix: Floats, bounds: Floats) -> Floats:
    """The shortest z with matrix z >= bounds, by Lawson and Hanson's reduction to non-negative least squares."""
    from scipy.optimize import nnls

    relevant = np.abs(matrix).max(axis=1) > _NEGLIGIBLE  # the other rows are rounding errors of 0 >= 0
    stacked, target = np.vstack([matrix[relevant].T, bounds[relevant]]), np.eye(matrix.shape[1] + 1)[-1]
    try:
        residual = stacked @ nnls(stacked, target)[0] - target
    except (RuntimeError, np.linalg.LinAlgError):
        return np.zeros(matrix.shape[1])
    return np.asarray(-residual[:-1] / min(residual[-1], -EPSILON), dtype=np.float64)
