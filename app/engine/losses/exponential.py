"""The loss that AdaBoost minimises. A point's coefficient grows without limit as it goes wrong."""

import math

import numpy as np

from ..base.arrays import Floats
from ..base.task import Task
from .base import Loss, LossForm, SklearnForm, SmoothLoss


def value(y: Floats, f: Floats, epsilon: float) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(-y * f)


def derivatives(y: Floats, f: Floats) -> tuple[Floats, Floats]:
    loss = value(y, f, 0.0)
    return -y * loss, loss


def dual(y: Floats, u: Floats) -> Floats:
    alpha = np.maximum(y * u, 1e-300)
    return np.asarray(alpha * (1 - np.log(alpha)), dtype=np.float64)


LOSS = Loss(
    name="exponential",
    order=3,
    forms={Task.CLASSIFY: LossForm(title="Exponential", method="boosting", latex=r"e^{-y_i f(x_i)}", value=value)},
    smooth=SmoothLoss(derivatives=derivatives, dual=dual, dual_limit=math.inf),
    sklearn_form=SklearnForm.EXPONENTIAL,
)
