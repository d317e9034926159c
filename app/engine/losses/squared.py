"""The least-squares SVM. Without a bias it is kernel ridge regression, and on classes Fisher's discriminant."""

import numpy as np

from ..base.arrays import Floats
from .base import Loss, LossNotation, SmoothLoss

_LATEX = r"(y_i - f(x_i))^2"


def value(y: Floats, f: Floats, epsilon: float | None) -> Floats:
    return np.square(y - f)


def derivatives(y: Floats, f: Floats) -> tuple[Floats, Floats]:
    return 2 * (f - y), np.full(len(y), 2.0)


def dual(y: Floats, u: Floats) -> Floats:
    return u * (y - u / 4)


LOSS = Loss(
    "squared", 4, value, LossNotation("Squared", "LS-SVM", _LATEX), LossNotation("Squared", "kernel ridge", _LATEX),
    SmoothLoss(derivatives, dual, quadratic=True),
)  # fmt: skip
