"""The formulas of VC theory, and the smallest sphere around points in feature space (Burges 1998)."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats
from ...kernels import Kernel
from ...runtime.work import Progress, Work
from ...solvers.active_set import ActiveSet

DEFAULT_ETA = 0.05


def confidence(h: float, size: int, eta: float) -> float:
    """What Vapnik's bound adds to the empirical risk. Infinite where h > N, as it then says nothing."""
    if h > size:
        return math.inf
    return math.sqrt((h * (math.log(2 * size / h) + 1) - math.log(eta) + math.log(4)) / size)


def polynomial_vc(degree: int, features: int = 2) -> int:
    """The VC dimension of the polynomials of a degree, which is their number of coefficients."""
    return math.comb(degree + features, degree)


def growth(size: int, h: float) -> int:
    """The most labellings of `size` points that a vector space of functions of dimension h separates (Cover)."""
    return 2 * sum(math.comb(size - 1, k) for k in range(int(min(h, size))))


def feature_dimension(kernel: Kernel, features: int) -> float:
    """The dimension of the kernel's feature space, less a constant feature. For an expression it is an upper limit."""
    degree = kernel.polynomial_degree
    if degree is None:
        return math.inf
    if (power := kernel.dot_product_power) is not None and power.coef0 == 0:
        return polynomial_vc(degree, features - 1)
    return polynomial_vc(degree, features) - 1


def squared_ratio(diameter: float, margin: float) -> float:
    """D^2 / M^2, without overflow."""
    return min(diameter / margin, 1e150) ** 2 if margin > 0 else math.inf


def gap_tolerant_vc(diameter: float, margin: float, dimension: float) -> float:
    """min(ceil(D^2 / M^2), d) + 1, with M the full width of the margin."""
    # Rounding must not push a whole ratio up by one.
    return float(min(np.ceil(squared_ratio(diameter, margin) * (1 - 1e-9)), dimension)) + 1


@dataclass(frozen=True, eq=False)
class Sphere:
    """A sphere in feature space."""

    weights: Floats  # the centre is this mixture of the points, and those with a weight lie on the sphere
    radius: float


def smallest_sphere(gram: Floats) -> Work[Sphere]:
    """Find the smallest sphere that holds the points: R^2 = max sum(b_i K_ii) - b'Kb over the simplex."""
    count, means = len(gram), gram.mean(axis=0)
    centred = gram - means - means[:, None] + means.mean()
    size = float(centred.diagonal().max())
    weights = np.zeros(count)
    weights[centred.diagonal().argmax()] = 1.0
    if not size > 0:
        return Sphere(weights, 0.0)
    centred /= size
    gradient = centred.diagonal() - 2 * centred @ weights
    active = ActiveSet(2 * centred, gradient, weights, np.zeros(count), np.full(count, 2.0), True)
    for _ in range(count + 10):
        if active.pivot(1e-11, 40)[0]:
            break
        yield Progress()
    # Measured to the farthest point, the sphere holds them all however the search ended.
    products = centred @ weights
    return Sphere(weights, math.sqrt(size * float((centred.diagonal() - 2 * products).max() + weights @ products)))
