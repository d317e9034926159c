"""What the reader and the writer of LIBSVM's model file must agree on."""

from dataclasses import replace

import numpy as np

from ....base.arrays import AnyArray, Ints
from ....base.task import Task
from ....kernels import KERNELS
from ....svm.model import Model

KERNEL_TYPES = {name: kernel.libsvm_type for name, kernel in KERNELS.items() if kernel.libsvm_type}
SVM_TYPES = {  # each with its task, and whether nu sets it
    "c_svc": (Task.CLASSIFY, False),
    "nu_svc": (Task.CLASSIFY, True),
    "epsilon_svr": (Task.REGRESS, False),
    "nu_svr": (Task.REGRESS, True),
    "one_class": (Task.NOVELTY, True),
}
PARAMETER_KEYS = ("degree", "gamma", "coef0")  # the only ones that the header has, in its order


def classifiers_by_class(code: Ints) -> Ints:
    """For each class of a one-against-one code, the classifiers that its vectors' coefficients belong to.

    A vector has a coefficient against each other class, in the order of the classes.
    """
    classes = code.shape[1]
    pairs = np.nonzero(code)[1].reshape(-1, 2)
    between = np.zeros((classes, classes), dtype=np.int64)
    between[pairs[:, 0], pairs[:, 1]] = between[pairs[:, 1], pairs[:, 0]] = np.arange(len(code))
    return between[~np.eye(classes, dtype=bool)].reshape(classes, classes - 1)


def shifted(model: Model, amount: float) -> Model:
    """The model with `amount` added to f, and with the same probabilities."""
    if not amount:
        return model
    sigmoids = model.sigmoids
    if sigmoids is not None:
        sigmoids = np.column_stack([sigmoids[:, 0], sigmoids[:, 1] - amount * sigmoids[:, 0]])
    return replace(model, bias=model.bias + amount, sigmoids=sigmoids)


def are_libsvm_labels(labels: AnyArray) -> bool:
    """LIBSVM truncates a class's label to a 32-bit integer."""
    return labels.dtype.kind in "iuf" and bool(((labels % 1 == 0) & (labels >= -(2**31)) & (labels < 2**31)).all())


def digits(value: float) -> str:
    """17 significant digits, which read back as the same double. Adding zero turns -0 into 0."""
    return f"{value + 0.0:.17g}"
