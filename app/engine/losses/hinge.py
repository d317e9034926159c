"""The SVM's losses. They are flat where a point is fitted well enough, and such a point gets no coefficient."""

import numpy as np

from ..base.arrays import Floats
from ..base.task import Task
from .base import Loss, LossForm, SklearnForm


def hinge(y: Floats, f: Floats, epsilon: float) -> Floats:
    return np.maximum(0.0, 1.0 - y * f)


def epsilon_insensitive(y: Floats, f: Floats, epsilon: float) -> Floats:
    return np.maximum(0.0, np.abs(y - f) - epsilon)


def outlier_depth(y: Floats, f: Floats, epsilon: float) -> Floats:
    """The one-class SVM has y = 1, and its margin rho is part of f."""
    return np.maximum(0.0, -y * f)


LOSS = HINGE = Loss(
    name="hinge",
    order=0,
    forms={
        Task.CLASSIFY: LossForm(title="Hinge", method="SVM", latex=r"(1 - y_i f(x_i))_+", value=hinge),
        Task.REGRESS: LossForm(
            title="ε-insensitive", method="SVR", latex=r"(|y_i - f(x_i)| - \varepsilon)_+", value=epsilon_insensitive
        ),
        Task.NOVELTY: LossForm(title="Hinge", method="one-class SVM", latex=r"(-f(x_i))_+", value=outlier_depth),
    },
    has_svm_dual=True,
    has_support_vectors=True,
    sklearn_form=SklearnForm.SVM,
)
