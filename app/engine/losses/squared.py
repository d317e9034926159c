"""The least-squares SVM. Without a bias it is kernel ridge regression, and on classes Fisher's discriminant."""

import numpy as np

from ..base.arrays import Floats
from ..base.task import Task
from .base import Loss, LossForm, SklearnForm, SmoothLoss

_LATEX = r"(y_i - f(x_i))^2"


def value(y: Floats, f: Floats, epsilon: float) -> Floats:
    return np.square(y - f)


def derivatives(y: Floats, f: Floats) -> tuple[Floats, Floats]:
    return 2 * (f - y), np.full(len(y), 2.0)


def dual(y: Floats, u: Floats) -> Floats:
    return u * (y - u / 4)


def residual(u: Floats) -> Floats:
    """A coefficient is 2 C (y - f)."""
    return u / 2


LOSS = SQUARED = Loss(
    name="squared",
    order=4,
    forms={
        Task.CLASSIFY: LossForm(title="Squared", method="LS-SVM", latex=_LATEX, value=value),
        Task.REGRESS: LossForm(title="Squared", method="kernel ridge", latex=_LATEX, value=value),
    },
    smooth=SmoothLoss(derivatives=derivatives, dual=dual, quadratic=True),
    residual=residual,
    sklearn_form=SklearnForm.RIDGE,
)
