"""The hinge with its corner rounded by a hyperbola: (t + sqrt(t^2 + 1)) / 2, for t = 1 - y f."""

import numpy as np

from ..base.arrays import Floats
from ..base.task import Task
from .base import Loss, LossForm, SmoothLoss


def value(y: Floats, f: Floats, epsilon: float) -> Floats:
    t = 1 - y * f
    return (t + np.hypot(t, 1)) / 2


def derivatives(y: Floats, f: Floats) -> tuple[Floats, Floats]:
    t = 1 - y * f
    return -y * (1 + t / np.hypot(t, 1)) / 2, 0.5 / np.hypot(t, 1) ** 3


def dual(y: Floats, u: Floats) -> Floats:
    alpha = np.clip(y * u, 0, 1)
    return alpha + np.sqrt(alpha * (1 - alpha))


LOSS = Loss(
    name="smooth_hinge",
    order=10,
    forms={
        Task.CLASSIFY: LossForm(
            title="Smooth hinge",
            method="smooth SVM",
            latex=r"\frac{1}{2} (1 - y_i f(x_i) + \sqrt{(1 - y_i f(x_i))^2 + 1})",
            value=value,
        )
    },
    smooth=SmoothLoss(derivatives=derivatives, dual=dual, dual_limit=1.0),
)
