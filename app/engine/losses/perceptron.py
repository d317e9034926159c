"""The hinge without its margin. f = 0 costs nothing, so the model is what the perceptron algorithm finds."""

import numpy as np

from ..base.arrays import Floats
from ..base.task import Task
from .base import Loss, LossForm, SklearnForm


def value(y: Floats, f: Floats, epsilon: float) -> Floats:
    return np.maximum(0.0, -y * f)


LOSS = Loss(
    name="perceptron",
    order=1,
    forms={Task.CLASSIFY: LossForm(title="Perceptron", method="no penalty", latex=r"(-y_i f(x_i))_+", value=value)},
    penalised=False,
    sklearn_form=SklearnForm.PERCEPTRON,
)
