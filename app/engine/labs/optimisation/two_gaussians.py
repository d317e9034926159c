"""A distribution whose expected hinge loss has a closed form.

The classes are equally likely, and x ~ N(y mu, I) with mu along the first axis. So y w.x is normal, with mean
w.mu and standard deviation |w|.
"""

import math

import numpy as np

from ...base.arrays import Floats

SEPARATION = 1.5  # |mu|


def _hinge_of_normal(mean: float, deviation: float) -> float:
    """E max(0, 1 - Z) for a normal Z."""
    if not deviation:
        return max(0.0, 1 - mean)
    z = (1 - mean) / deviation
    return (1 - mean) * math.erfc(-z / math.sqrt(2)) / 2 + deviation * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def expected_loss(w: Floats) -> float:
    """Return the expected hinge loss of w on the distribution."""
    return _hinge_of_normal(SEPARATION * float(w[0]), float(np.linalg.norm(w)))


def ideal_length(regularisation: float) -> float:
    """|w| of the best regularised predictor. It lies along mu, since any other part adds variance and length."""
    from scipy.optimize import minimize_scalar

    def risk(length: float) -> float:
        return regularisation * length**2 + _hinge_of_normal(SEPARATION * length, length)

    return float(minimize_scalar(risk, bounds=(0, 10), method="bounded", options={"xatol": 1e-12}).x)


def approximation_error(regularisation: float) -> float:
    """Return the expected loss of the best regularised predictor."""
    return expected_loss(np.array([ideal_length(regularisation)]))


def draw_sample(size: int, dimension: int, seed: int, draw: int) -> tuple[Floats, Floats]:
    """Draw a training set. A larger sample of the same draw begins with the smaller one."""
    numbers = np.random.default_rng([seed, draw]).standard_normal((size, dimension + 1))
    X, y = numbers[:, 1:].copy(), np.where(numbers[:, 0] < 0, -1.0, 1.0)
    X[:, 0] += SEPARATION * y
    return X, y
