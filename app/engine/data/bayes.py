"""Example distributions whose density is known, and the Bayes classifier that follows from it."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..base.arrays import Floats

_TAIL = 7.0  # standard deviations, beyond which no probability is left
_QUADRATURE_POINTS = 900  # along each axis
_UNDERFLOW = 1e-280


@dataclass(frozen=True, eq=False)
class Mixture:
    """Each class is an equal mixture of components in the plane, to which Gaussian noise is added.

    A component is a point, or with `half_width` a square on which it is uniform. Either way its density is a function
    of x times a function of y, so a class's density over a grid is a product of two matrices.
    """

    priors: tuple[float, ...]
    centres: tuple[Floats, ...]  # of each class's components
    half_width: float = 0.0

    def log_joint(self, xs: Floats, ys: Floats, noise: float) -> Floats:
        """log p(x, y, class) over a grid, shaped (ys, xs, classes). It stays finite far from all components."""
        layers = []
        for prior, centres in zip(self.priors, self.centres, strict=True):
            across, up = self._log_factor(xs, centres[:, 0], noise), self._log_factor(ys, centres[:, 1], noise)
            layers.append(math.log(prior / len(centres)) + _log_product(up, across))
        return np.stack(layers, axis=-1)

    def _log_factor(self, positions: Floats, centres: Floats, noise: float) -> Floats:
        """The log density of each component along one axis, shaped (positions, components)."""
        distances = np.abs(positions[:, None] - centres)
        if not self.half_width:
            return -np.square(distances / noise) / 2 - math.log(noise * math.sqrt(2 * math.pi))
        from scipy.special import log_ndtr

        near, far = (log_ndtr((edge - distances) / noise) for edge in (self.half_width, -self.half_width))
        with np.errstate(divide="ignore"):
            return np.asarray(near + np.log(-np.expm1(far - near)) - math.log(2 * self.half_width))

    def joint(self, xs: Floats, ys: Floats, noise: float) -> Floats:
        """As `log_joint`, without the logarithm, and 0 where it underflows."""
        layers = []
        for prior, centres in zip(self.priors, self.centres, strict=True):
            across, up = self._log_factor(xs, centres[:, 0], noise), self._log_factor(ys, centres[:, 1], noise)
            layers.append(prior / len(centres) * np.exp(up) @ np.exp(across).T)
        return np.stack(layers, axis=-1)


@lru_cache(maxsize=32)
def bayes_error(mixture: Mixture, noise: float) -> float:
    """The least error rate that any classifier can have: the integral of all joint densities but the largest."""
    centres, reach = np.concatenate(mixture.centres), mixture.half_width + _TAIL * noise
    low, high = centres.min(axis=0) - reach, centres.max(axis=0) + reach
    xs, ys = np.linspace(low, high, _QUADRATURE_POINTS).T
    joint = mixture.joint(xs, ys, noise)
    return float((joint.sum(axis=-1) - joint.max(axis=-1)).sum() * (xs[1] - xs[0]) * (ys[1] - ys[0]))


def _log_product(left: Floats, right: Floats) -> Floats:
    """log(exp(left) @ exp(right).T), with the entries that underflow replaced by their largest term."""
    left_most, right_most = left.max(axis=1, keepdims=True), right.max(axis=1, keepdims=True)
    product = np.exp(left - left_most) @ np.exp(right - right_most).T
    logs = np.log(np.maximum(product, _UNDERFLOW)) + left_most + right_most.T
    for row in np.flatnonzero((product < _UNDERFLOW).any(axis=1)):
        lost = product[row] < _UNDERFLOW
        logs[row, lost] = (left[row] + right[lost]).max(axis=1)
    return np.asarray(logs, dtype=np.float64)
