"""The hinge without its margin. f = 0 costs nothing, so the machine is what the perceptron algorithm finds."""

import numpy as np

from ..base.arrays import Floats
from .base import Loss, LossNotation


def value(y: Floats, f: Floats, epsilon: float | None) -> Floats:
    return np.maximum(0.0, -y * f)


LOSS = Loss("perceptron", 1, value, LossNotation("Perceptron", "no penalty", r"(-y_i f(x_i))_+"), penalised=False)
