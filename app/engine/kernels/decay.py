"""Kernels of the form exp(-gamma * distance), whose distance is a sum over the features."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Floats, dense
from ..compiled import compiled
from .base import NamedKernel, Plane

_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_LOG2_E = 1.4426950408889634
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_FLUSH = 330.0  # exp(-330) squared is still a normal number; denormals are a hundred times slower
_STRIP = 512


@dataclass(frozen=True)
class DecayKernel(NamedKernel):
    gamma: float

    squared: ClassVar[bool]  # squared differences, or absolute ones

    def gram(self, A: Floats, B: Floats) -> Floats:
        result = np.empty((len(A), len(B)))
        _gram(dense(A), dense(B), self.gamma, self.squared, result)
        return result

    def diagonal(self, A: Floats) -> Floats:
        return np.ones(len(A))

    def expand(self, A: Floats, centres: Floats, weights: Floats) -> Floats:
        if weights.ndim > 1 or not self._fuses(A.shape[1]):
            return super().expand(A, centres, weights)
        result = np.zeros(len(A))
        _expand(dense(A), dense(centres), dense(weights), self.gamma, self.squared, result)
        return result

    def _fuses(self, features: int) -> bool:
        """Whether to sum the expansion without storing the kernel's values."""
        return True

    def grid(self, plane: Plane, centres: Floats, weights: Floats) -> Floats:
        # The kernel is a product over the axes, so a grid is a matrix product of two small tables.
        across, up = plane.axes
        rest = [axis for axis in range(len(plane.base)) if axis not in plane.axes]
        if rest:
            weights = weights * self.gram(plane.base[None, rest], centres[:, rest])
        along_x = self.gram(centres[:, [across]], plane.xs[:, None])
        along_y = self.gram(centres[:, [up]], plane.ys[:, None])
        result = np.empty((len(weights), len(plane.ys), len(plane.xs)))
        for row, values in zip(weights, result, strict=True):
            used = slice(None) if row.all() else np.flatnonzero(row)
            np.matmul((along_y[used] * row[used, None]).T, along_x[used], out=values)
        return result

    @property
    def universal(self) -> bool:
        return True

    @property
    def fast_grid(self) -> bool:
        return True


@compiled
def _decay(distance: float) -> float:
    """exp(-distance) to the last digit or so. Unlike the library's exp, it vectorises."""
    x = -distance if distance < _FLUSH else -_FLUSH
    shifted = x * _LOG2_E + _ROUNDER
    twos = shifted - _ROUNDER
    r = x - twos * _LN2_HIGH - twos * _LN2_LOW
    # Taylor's series on |r| <= ln(2)/2, in three independent chains.
    r2 = r * r
    r4 = r2 * r2
    low = (1 / 2 + r * (1 / 6)) + r2 * (1 / 24 + r * (1 / 120))
    middle = (1 / 720 + r * (1 / 5040)) + r2 * (1 / 40320 + r * (1 / 362880))
    high = 1 / 3628800 + r * (1 / 39916800) + r2 * (1 / 479001600)
    series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)))
    power = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return series * power if distance < _FLUSH else 0.0


@compiled
def _transpose_strip(points: Floats, first: int, width: int, strip: Floats) -> None:
    for j in range(width):
        for k in range(points.shape[1]):
            strip[k, j] = points[first + j, k]


@compiled
def _distances(point: Floats, strip: Floats, width: int, squared: bool, out: Floats) -> None:
    for j in range(width):
        out[j] = 0.0
    for k in range(len(point)):
        coordinate, others = point[k], strip[k]
        if squared:
            for j in range(width):
                out[j] += (others[j] - coordinate) * (others[j] - coordinate)
        else:
            for j in range(width):
                out[j] += abs(others[j] - coordinate)


@compiled
def _gram(A: Floats, B: Floats, gamma: float, squared: bool, out: Floats) -> None:
    strip = np.empty((B.shape[1], min(_STRIP, len(B))))
    for first in range(0, len(B), _STRIP):
        width = min(_STRIP, len(B) - first)
        _transpose_strip(B, first, width, strip)
        for i in range(len(A)):
            row = out[i, first : first + width]
            _distances(A[i], strip, width, squared, row)
            for j in range(width):
                row[j] = _decay(gamma * row[j])


@compiled
def _expand(A: Floats, centres: Floats, weights: Floats, gamma: float, squared: bool, out: Floats) -> None:
    strip = np.empty((A.shape[1], min(_STRIP, len(A))))
    distances = np.empty(_STRIP)
    for first in range(0, len(A), _STRIP):
        width = min(_STRIP, len(A) - first)
        _transpose_strip(A, first, width, strip)
        sums = out[first : first + width]
        for i in range(len(centres)):
            _distances(centres[i], strip, width, squared, distances)
            weight = weights[i]
            for j in range(width):
                sums[j] += weight * _decay(gamma * distances[j])


@compiled
def decay_from_products(products: Floats, norms_a: Floats, norms_b: Floats, gamma: float) -> None:
    """Turn dot products into Gaussian kernel values, in place."""
    for i in range(len(norms_a)):
        row, norm = products[i], norms_a[i]
        for j in range(len(norms_b)):
            distance = norm + norms_b[j] - 2.0 * row[j]
            row[j] = _decay(gamma * distance if distance > 0.0 else 0.0)
