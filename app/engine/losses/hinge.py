"""The SVM's losses. They are flat where a point is fitted well enough, and such a point gets no coefficient."""

import numpy as np

from ..base.arrays import Floats
from .base import Loss, LossNotation


def value(y: Floats, f: Floats, epsilon: float | None) -> Floats:
    if epsilon is None:
        return np.maximum(0.0, 1.0 - y * f)
    return np.maximum(0.0, np.abs(y - f) - epsilon)


LOSS = Loss(
    "hinge", 0, value,
    LossNotation("Hinge", "SVM", r"(1 - y_i f(x_i))_+"),
    LossNotation("ε-insensitive", "SVR", r"(|y_i - f(x_i)| - \varepsilon)_+"),
)  # fmt: skip
