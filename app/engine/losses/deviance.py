"""Logistic regression: minus the log likelihood of P(+) = 1 / (1 + exp(-2 f))."""

import numpy as np

from ..base.arrays import Floats
from ..base.task import Task
from .base import Loss, LossForm, SklearnForm, SmoothLoss


def value(y: Floats, f: Floats, epsilon: float) -> Floats:
    return np.logaddexp(0.0, -2 * y * f)


def derivatives(y: Floats, f: Floats) -> tuple[Floats, Floats]:
    wrong, right = np.exp(-np.logaddexp(0.0, 2 * y * f)), np.exp(-np.logaddexp(0.0, -2 * y * f))
    return -2 * y * wrong, 4 * wrong * right


def dual(y: Floats, u: Floats) -> Floats:
    """The entropy of p = y u / 2."""
    p = np.clip(y * u / 2, 1e-300, 1 - 1e-16)
    return np.asarray(-p * np.log(p) - (1 - p) * np.log1p(-p), dtype=np.float64)


LOSS = Loss(
    name="deviance",
    order=2,
    forms={
        Task.CLASSIFY: LossForm(
            title="Deviance", method="logistic regression", latex=r"\ln(1 + e^{-2 y_i f(x_i)})", value=value
        )
    },
    smooth=SmoothLoss(derivatives=derivatives, dual=dual, dual_limit=2.0),
    log_odds=2.0,
    sklearn_form=SklearnForm.LOGISTIC,
)
