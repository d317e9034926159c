"""The decision function of a polynomial kernel, expanded into monomials.

It is found by interpolation, so the kernel may be written in any way. The nodes are whole multiples of a power of
two, at which a textbook's kernel has exact values.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from ....base.arrays import Floats
from ....base.fractions import TOLERANCE
from ....kernels import Kernel
from .optimum import Optimum

_MOST_DEGREE, _MOST_NODES, _MOST_TERMS = 6, 1024, 28


@dataclass(frozen=True)
class ExpandedPolynomial:
    """The constant plus each coefficient times the product of the features to its powers. Higher degrees are first."""

    powers: list[tuple[int, ...]]
    coefficients: list[float]
    constant: float


def expand(kernel: Kernel, optimum: Optimum) -> ExpandedPolynomial | None:
    """Return f as a polynomial, or None where it is not one, is too long to read, or is lost in rounding."""
    degree, points = kernel.polynomial_degree, optimum.points
    features = points.shape[1]
    if not degree or degree > _MOST_DEGREE or (degree + 1) ** features > _MOST_NODES:
        return None
    steps, sizes = np.arange(degree + 1.0) - degree // 2, np.abs(points).max(axis=0)
    spacing = np.exp2(np.round(np.log2(np.where(sizes > 0, sizes, 1.0) / steps[-1])))
    nodes = np.array(list(itertools.product(steps, repeat=features))) * spacing
    centres, coef = points[optimum.support], optimum.coef[optimum.support]
    with np.errstate(all="ignore"):
        values = kernel.expand(nodes, centres, coef) + optimum.bias
        largest = float(np.abs(kernel.diagonal(np.vstack([nodes, centres]))).max() * np.abs(coef).max(initial=0.0))
    noise = TOLERANCE * max(largest / 10, float(np.abs(values).max()))
    if not noise < 1e-6 * np.abs(optimum.f).max():
        return None
    table = _interpolate(values.reshape((degree + 1,) * features), steps)
    table[np.abs(table) <= noise] = 0.0
    powers = [tuple(power) for power in np.argwhere(table).tolist() if 0 < sum(power) <= degree]
    powers.sort(key=lambda power: (sum(power), power), reverse=True)
    coefficients = [float(table[power] / np.prod(spacing**power)) for power in powers]
    return ExpandedPolynomial(powers, coefficients, float(table.flat[0])) if len(powers) <= _MOST_TERMS else None


def _interpolate(values: Floats, steps: Floats) -> Floats:
    """The coefficient of each combination of powers, from the values on the grid of `steps` along every axis."""
    others = [np.delete(steps, k) for k in range(len(steps))]
    lagrange = np.array(
        [
            np.polynomial.polynomial.polyfromroots(rest) / np.prod(at - rest)
            for at, rest in zip(steps, others, strict=True)
        ]
    )
    for _ in range(values.ndim):  # each pass moves its axis to the end, so the last restores the order
        values = np.tensordot(values, lagrange, axes=(0, 0))
    return values
