"""Geometry in feature space from a Gram matrix alone."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import EPSILON, Floats
from ...base.errors import SvmLabError
from ...kernels import Kernel

NO_FEATURE_SPACE = (
    "This kernel is not positive semi-definite on these points, so it has no feature space and no distance. "
    "Choose another kernel, or examine it in Kernel builder."
)


def finite_gram(kernel: Kernel, points: Floats) -> Floats:
    """Return the symmetric Gram matrix of the points, or raise if the kernel overflows or is undefined there."""
    with np.errstate(all="ignore"):
        gram = kernel.gram(points, points)
    if not (np.abs(gram) < 1e150).all():
        raise SvmLabError(
            "The kernel overflows or is undefined at some of the points. "
            "Scale the features, lower gamma or the degree, or check the functions in it."
        )
    return (gram + gram.T) / 2


def eigenvalue_tolerance(gram: Floats) -> float:
    """Return the size below which an eigenvalue cannot be told from zero."""
    return 64 * len(gram) * EPSILON * float(np.abs(gram).max(initial=0.0))


@dataclass(frozen=True, eq=False, kw_only=True)
class KernelPca:
    """Kernel PCA: the eigenvectors of the Gram matrix of the centred points, as directions in feature space."""

    eigenvalues: Floats  # falling; zero for a component that does not exist
    total: float  # the sum of all eigenvalues
    weights: Floats  # of each point in each unit direction; a column sums to zero
    offsets: Floats

    @classmethod
    def fit(cls, gram: Floats, count: int, rounding: float | None = None) -> "KernelPca":
        means, rounding = gram.mean(axis=0), eigenvalue_tolerance(gram) if rounding is None else rounding
        values, vectors = np.linalg.eigh(gram - means - means[:, None] + means.mean())
        values, vectors = values[::-1], vectors[:, ::-1]
        kept = min(count, int(np.count_nonzero(values > rounding)))
        weights = np.zeros((len(gram), count))
        weights[:, :kept] = vectors[:, :kept] / np.sqrt(values[:kept])
        weights -= weights.mean(axis=0)
        # A sign is arbitrary. This one depends on all points, so it seldom flips while one is dragged.
        weights *= np.where(np.cos(np.arange(len(gram)) ** 2.0) @ weights < 0, -1.0, 1.0)
        total = float(values[values > rounding].sum())
        return cls(
            eigenvalues=np.pad(values[:kept], (0, count - kept)), total=total, weights=weights, offsets=means @ weights
        )

    @property
    def variance_ratios(self) -> Floats:
        """Each component's share of the variance in feature space."""
        return self.eigenvalues / (self.total or 1.0)

    def project(self, rows: Floats) -> Floats:
        """Return the coordinates of any points, from their kernel values with the fitted points."""
        return rows @ self.weights - self.offsets


def fit_orthogonal_pca(gram: Floats, along: Floats, count: int) -> KernelPca:
    """Fit the components orthogonal to a unit direction, on which the points have the coordinates `along`."""
    return KernelPca.fit(gram - np.outer(along, along), count, 16 * eigenvalue_tolerance(gram))
