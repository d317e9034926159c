"""Kernels of the form exp(-gamma * distance), whose distance is a sum over the features."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..base.arrays import Floats, Singles, as_float_array
from ..runtime.compiled import compiled, compiled_sum, stands_in_for
from .base import NamedKernel, Plane
from .onnx_nodes import OnnxNodes
from .parameters import GAMMA
from .products import Points
from .tiles import Tiles

_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_FLOOR = -476.0  # 2^-476 squared is still a normal number; denormals are a hundred times slower
_SERIES = tuple(math.log(2) ** k / math.factorial(k) for k in range(13))
_SINGLE_ROUNDER, _SINGLE_FLOOR, _SINGLE_ZERO = np.float32(1.5 * 2.0**23), np.float32(-60), np.float32(0)
_SINGLE_SERIES = tuple(np.float32(term) for term in _SERIES[:8])
_STRIP = 512
_FEW_VALUES = 8_000_000  # up to so many, one core is as quick as several
_NO_WEIGHTS = np.zeros(0)


@dataclass(frozen=True)
class DecayKernel(NamedKernel):
    """exp(-gamma * distance), in compiled loops."""

    gamma: float

    squared: ClassVar[bool]  # squared differences, or absolute ones
    parameters = (GAMMA,)
    translation_invariant = True

    def gram(self, A: Floats, B: Floats) -> Floats:
        result = np.empty((len(A), len(B)))
        _kernel_sums(as_float_array(A), as_float_array(B), _NO_WEIGHTS, self.gamma, self.squared, result)
        return result

    def diagonal(self, A: Floats) -> Floats:
        return np.ones(len(A))

    def expand(self, A: Floats, centres: Floats, weights: Floats) -> Floats:
        if weights.ndim == 1 and 0 < len(A) * len(centres) < _FEW_VALUES and not self._uses_products(A.shape[1]):
            return self._weighted_sums(A, centres, weights)
        return super().expand(A, centres, weights)

    def tiles(self, A: Points, B: Points, single: bool = False) -> Tiles:
        return Tiles(
            shape=(len(A), len(B)),
            values=lambda rows, columns: self.gram(A[rows], B[columns]),
            cost=0.6 + A.shape[1] / 10,
            rows_times=None
            if self._uses_products(A.shape[1])
            else lambda rows, weights: self._weighted_sums(A[rows], B, weights),
        )

    def _weighted_sums(self, A: Floats, centres: Floats, weights: Floats) -> Floats:
        """The expansion, without storing the kernel's values."""
        result = np.zeros((1, len(A)))
        _kernel_sums(
            as_float_array(centres), as_float_array(A), as_float_array(weights), self.gamma, self.squared, result
        )
        return result.ravel()

    def _uses_products(self, features: int) -> bool:
        """Whether a matrix product is quicker than differences."""
        return False

    def reach(self, share: float) -> float:
        distance = -math.log(share) / self.gamma
        return math.sqrt(distance) if self.squared else distance

    def grid(self, plane: Plane, centres: Floats, weights: Floats) -> Floats:
        # The kernel is a product over the axes, so a grid is a matrix product of two small tables.
        horizontal, vertical = plane.axes
        rest = [axis for axis in range(len(plane.base)) if axis not in plane.axes]
        if rest:
            weights = weights * self.gram(plane.base[None, rest], centres[:, rest])
        along_x = self.gram(centres[:, [horizontal]], plane.xs[:, None])
        along_y = self.gram(centres[:, [vertical]], plane.ys[:, None])
        result = np.empty((len(weights), len(plane.ys), len(plane.xs)))
        for row, values in zip(weights, result, strict=True):
            used = slice(None) if row.all() else np.flatnonzero(row)
            np.matmul((along_y[used] * row[used, None]).T, along_x[used], out=values)
        return result

    def onnx_gram(self, nodes: OnnxNodes, points: str, centres: Floats) -> str:
        if self.squared:
            distances = nodes.squared_distances(points, centres, self.gamma)
        else:
            distances = nodes.l1_distances(points, centres)
        return nodes.apply("Exp", nodes.apply("Mul", distances, -self.gamma))

    @property
    def universal(self) -> bool:
        return True

    @property
    def fast_grid(self) -> bool:
        return True


@compiled
def _power_of_two(exponent: float) -> float:
    """2^exponent, for an exponent of at most 0, to the last digit or so. Unlike the library's, it vectorises."""
    x = exponent if exponent > _FLOOR else _FLOOR
    shifted = x + _ROUNDER
    r = x - (shifted - _ROUNDER)
    # Taylor's series on |r| <= 1/2, by Estrin's scheme, whose chains are short.
    c, r2 = _SERIES, r * r
    r4 = r2 * r2
    high = (c[8] + r * c[9]) + r2 * (c[10] + r * c[11]) + r4 * c[12]
    middle = (c[4] + r * c[5]) + r2 * (c[6] + r * c[7])
    series = ((1.0 + r * c[1]) + r2 * (c[2] + r * c[3])) + r4 * (middle + r4 * high)
    return np.int64(np.float64(series).view(np.int64) + (np.float64(shifted).view(np.int64) << 52)).view(np.float64)


@compiled
def _transpose_strip(points: Floats, first: int, width: int, strip: Floats) -> None:
    for j in range(width):
        for k in range(points.shape[1]):
            strip[k, j] = points[first + j, k]


@compiled
def _distances(points: Floats, i: int, strip: Floats, width: int, squared: bool, out: Floats) -> None:
    for j in range(width):
        out[j] = 0.0
    for k in range(points.shape[1]):
        coordinate = points[i, k]
        if squared:
            for j in range(width):
                out[j] += (strip[k, j] - coordinate) * (strip[k, j] - coordinate)
        else:
            for j in range(width):
                out[j] += abs(strip[k, j] - coordinate)


@compiled
def _kernel_sums(A: Floats, B: Floats, weights: Floats, gamma: float, squared: bool, out: Floats) -> None:
    """Row i of `out` becomes K(A[i], B). With `weights`, its one row gains their weighted sum instead."""
    rate, features, summing = -gamma / math.log(2), B.shape[1], len(weights) > 0
    strip, exponents = np.zeros((max(features, 2), min(_STRIP, len(B)))), np.empty(_STRIP)
    xs, ys = strip[0], strip[1]
    for first in range(0, len(B), _STRIP):
        width = min(_STRIP, len(B) - first)
        _transpose_strip(B, first, width, strip)
        for i in range(len(A)):
            row, weight = out[0 if summing else i, first : first + width], weights[i] if summing else 0.0
            if squared and features <= 2:  # points in the plane, in one pass
                x, y = A[i, 0], A[i, 1] if features == 2 else 0.0
                for j in range(width):
                    exponents[j] = rate * ((xs[j] - x) ** 2 + (ys[j] - y) ** 2)
            else:
                _distances(A, i, strip, width, squared, exponents)
                for j in range(width):
                    exponents[j] *= rate
            if summing:
                for j in range(width):
                    row[j] += weight * _power_of_two(exponents[j])
            else:
                for j in range(width):
                    row[j] = _power_of_two(exponents[j])


@stands_in_for(_kernel_sums)
def _kernel_sums_by_numpy(A: Floats, B: Floats, weights: Floats, gamma: float, squared: bool, out: Floats) -> None:
    for first in range(0, len(A), 16):
        rows = slice(first, first + 16)
        distances = np.zeros((len(A[rows]), len(B)))
        for k in range(B.shape[1]):
            distances += np.abs(A[rows, k, None] - B[:, k]) ** (2 if squared else 1)
        values = np.exp2(np.fmax(-gamma / math.log(2) * distances, _FLOOR))
        if len(weights):
            out[0] += weights[rows] @ values
        else:
            out[rows] = values


@compiled_sum
def squared_norms(points: Floats) -> Floats:
    norms = np.empty(len(points))
    for i in range(len(points)):
        total = 0.0
        for k in range(points.shape[1]):
            total += points[i, k] * points[i, k]
        norms[i] = total
    return norms


@compiled
def decay_from_products(products: Floats, norms_a: Floats, norms_b: Floats, gamma: float) -> None:
    """Turn dot products into Gaussian kernel values, in place."""
    rate = -gamma / math.log(2)
    for i in range(len(norms_a)):
        row, norm = products[i], norms_a[i]
        for j in range(len(norms_b)):
            exponent = rate * (norm + norms_b[j] - 2.0 * row[j])
            row[j] = exponent if exponent < 0.0 else 0.0
        for j in range(len(norms_b)):
            row[j] = _power_of_two(row[j])


@stands_in_for(decay_from_products)
def _decay_from_products_by_numpy(products: Floats, norms_a: Floats, norms_b: Floats, gamma: float) -> None:
    exponents = -gamma / math.log(2) * (norms_a[:, None] + norms_b - 2.0 * products)
    products[:] = np.exp2(np.fmax(np.fmin(exponents, 0.0), _FLOOR))


@compiled
def single_decay_from_products(products: Singles, norms_a: Singles, norms_b: Singles, gamma: float) -> None:
    """As `decay_from_products`, in single precision."""
    rate, c = np.float32(-gamma / math.log(2)), _SINGLE_SERIES
    for i in range(len(norms_a)):
        row, norm = products[i], norms_a[i]
        for j in range(len(norms_b)):
            x = rate * (norm + norms_b[j] - (row[j] + row[j]))
            x = x if x < _SINGLE_ZERO else _SINGLE_ZERO
            x = x if x > _SINGLE_FLOOR else _SINGLE_FLOOR
            shifted = x + _SINGLE_ROUNDER
            r = x - (shifted - _SINGLE_ROUNDER)
            series = c[0] + r * (c[1] + r * (c[2] + r * (c[3] + r * (c[4] + r * (c[5] + r * (c[6] + r * c[7]))))))
            bits = np.float32(series).view(np.int32) + (np.float32(shifted).view(np.int32) << 23)
            row[j] = np.int32(bits).view(np.float32)
