"""Which labellings of a few points no polynomial separates, in exact arithmetic.

The inequalities y_i f(x_i) > 0 have no solution if and only if some linear dependence among the points' feature
vectors has the signs of y wherever it is not zero (Gordan's theorem). It is enough to try the minimal dependences,
whose coefficients are minors of the feature matrix by Cramer's rule. Those are computed in integers.
"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...base.arrays import EPSILON, AnyArray, Floats
from ...runtime.work import Progress, Work

_COPIES = 3
_PERTURBATION = 16 * EPSILON  # of a coordinate
_MAX_PERTURBATION = 1e-6  # of the points' extent

Minors = dict[tuple[int, ...], AnyArray]  # for each set of rows, in the points themselves and in each perturbed copy


@dataclass(frozen=True, eq=False)
class Dependences:
    """The minimal linear dependences among the points' feature vectors."""

    rank: int  # of the feature vectors, with the constant feature
    weights: Floats  # a row for each minimal dependence, those of fewest points first
    rounded: bool  # the points are degenerate only to within the rounding of their coordinates


def monomials(degrees: Iterable[int]) -> list[tuple[int, int]]:
    """The powers of x and y in the constant, and in every term of these degrees."""
    return [(0, 0), *((degree - k, k) for degree in degrees for k in range(degree + 1))]


def find_dependences(points: Floats, powers: list[tuple[int, int]]) -> Work[Dependences]:
    """Find the minimal dependences among these monomials of the points.

    A minor counts as zero if perturbing the last digits of the coordinates changes it by more than its size.
    Otherwise no regular hexagon would lie on a circle, nor (0.1, 0.3), (0.2, 0.6) and (0.3, 0.9) on a line.
    """
    count, (x, y) = len(points), _integer_copies(points)
    minors: Minors = {(): np.ones(1 + _COPIES, dtype=object)}
    rank, rounded = 0, False
    for x_power, y_power in powers:
        if rank == count:
            break
        column = x**x_power * y**y_power
        larger = {
            rows: np.sum([weight * column[row] for row, weight in _cofactors(minors, rows)], axis=0)
            for rows in itertools.combinations(range(count), rank + 1)
        }
        if any(map(_exceeds_rounding, larger.values())):
            minors, rank = larger, rank + 1
        else:
            rounded |= any(minor[0] for minor in larger.values())
        yield Progress()

    values = {rows: minor[:1] * _exceeds_rounding(minor) for rows, minor in minors.items()}
    rounded |= any(minors[rows][0] != value[0] for rows, value in values.items())
    found: dict[bytes, Floats] = {}
    for rows in itertools.combinations(range(count), rank + 1):
        exact = [weight[0] for _, weight in _cofactors(values, rows)]
        if min(exact) < 0 < max(exact):
            weights, largest = np.zeros(count), max(map(abs, exact))
            # A weight too small for a float still has its sign.
            weights[list(rows)] = [value / largest or ((value > 0) - (value < 0)) * 1e-300 for value in exact]
            found[(weights != 0).tobytes()] = weights
    return Dependences(rank, np.array(sorted(found.values(), key=np.count_nonzero)).reshape(-1, count), rounded)


def find_coincidences(points: Floats) -> Dependences:
    """Find the pairs of equal points: the only dependences under a kernel that separates any distinct points."""
    unit = np.eye(len(points))
    pairs = itertools.combinations(range(len(points)), 2)
    weights = [unit[i] - unit[j] for i, j in pairs if (points[i] == points[j]).all()]
    return Dependences(len(set(map(tuple, points.tolist()))), np.array(weights).reshape(-1, len(points)), False)


def _cofactors(minors: Minors, rows: tuple[int, ...]) -> list[tuple[int, AnyArray]]:
    return [(row, (-1) ** k * minors[rows[:k] + rows[k + 1 :]]) for k, row in enumerate(rows)]


def _exceeds_rounding(minor: AnyArray) -> bool:
    return bool(abs(minor[0]) > sum(abs(perturbed - minor[0]) for perturbed in minor[1:]))


def _integer_copies(points: Floats) -> AnyArray:
    """Integer multiples of the coordinates, shaped (axes, points, copies). All but copy 0 are perturbed."""
    reach = np.minimum(_PERTURBATION * np.abs(points), _MAX_PERTURBATION * np.ptp(points, axis=0).max())
    offsets = np.random.default_rng(0).integers(-1024, 1025, (1 + _COPIES, *points.shape)) / 1024
    offsets[0] = 0.0
    copies = (points + reach * offsets).T
    integers = np.empty(copies.shape, dtype=object)
    for axis, values in enumerate(copies):
        fractions = [Fraction(value) for value in values.ravel().tolist()]
        unit = max(fraction.denominator for fraction in fractions)
        integers[axis] = np.array([int(fraction * unit) for fraction in fractions], dtype=object).reshape(values.shape)
    return integers
