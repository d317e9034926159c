"""The loss that AdaBoost minimises. A point's pull grows without limit as it goes wrong."""

import math

import numpy as np

from ..base.arrays import Floats
from .base import Loss, LossNotation, SmoothLoss


def value(y: Floats, f: Floats, epsilon: float | None) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(-y * f)


def derivatives(y: Floats, f: Floats) -> tuple[Floats, Floats]:
    loss = value(y, f, None)
    return -y * loss, loss


def dual(y: Floats, u: Floats) -> Floats:
    pull = np.maximum(y * u, 1e-300)
    return np.asarray(pull * (1 - np.log(pull)), dtype=np.float64)


LOSS = Loss(
    "exponential", 3, value, LossNotation("Exponential", "boosting", r"e^{-y_i f(x_i)}"),
    smooth=SmoothLoss(derivatives, dual, math.inf),
)  # fmt: skip
