"""The L2-loss SVM. Its dual is that of the hard margin on K + I / (2C), so no alpha is bound."""

import math

import numpy as np

from ..base.arrays import Floats
from ..base.task import Task
from .base import Loss, LossForm, SklearnForm, SmoothLoss
from .hinge import hinge
from .squared import dual, residual


def value(y: Floats, f: Floats, epsilon: float) -> Floats:
    return np.square(hinge(y, f, epsilon))


def derivatives(y: Floats, f: Floats) -> tuple[Floats, Floats]:
    slack = hinge(y, f, 0.0)
    return -2 * y * slack, np.where(slack > 0, 2.0, 0.0)


LOSS = Loss(
    name="squared_hinge",
    order=5,
    forms={
        Task.CLASSIFY: LossForm(title="Squared hinge", method="L2-SVM", latex=r"\max(0, 1 - y_i f(x_i))^2", value=value)
    },
    has_support_vectors=True,
    dual_ridge=0.5,
    # Where a point has slack, the loss is the squared loss.
    smooth=SmoothLoss(derivatives=derivatives, dual=dual, dual_limit=math.inf),
    residual=residual,
    sklearn_form=SklearnForm.SQUARED_HINGE,
    format_version=2,
)
