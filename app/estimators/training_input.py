"""The forms that X takes: rows of features, a precomputed Gram matrix, or any objects for a kernel function."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ..engine.base import limits
from ..engine.base.arrays import Floats, Ints
from ..engine.base.errors import SvmLabError
from ..engine.data.dataset import Dataset
from ..engine.data.table import default_name
from ..engine.data.training_set import TrainingSet, feature_matrix
from ..engine.kernels import Kernel
from ..engine.kernels.supplied import (
    PRECOMPUTED,
    FunctionKernel,
    GramMatrixKernel,
    KernelFunction,
    call_kernel,
    describe_function,
    symmetrised,
)
from ..engine.svm.inputs import column_names, to_feature_rows, to_training_set
from ..engine.svm.model import Model
from ..engine.svm.settings import Settings

NO_EXPRESSION = "0"  # in the settings of a supplied kernel: an expression that has no parameters
_SYMMETRY_POINTS = 32


class TrainingInput(NamedTuple):
    """What `fit` was given, as far as the model does not say. The defaults describe a model from a file."""

    function: KernelFunction | None = None
    gram_rows: int = 0  # the number of training points, where the solver saw only their Gram matrix
    objects: Any = None  # the points, if they are not rows of numbers; after training, only the support vectors
    named: bool | None = None  # whether the columns had names
    imputes: bool = True  # false for plain arrays, from which no imputation was asked for
    weights: Floats | None = None  # of the training rows, for drawing the model on them

    def has_names(self, names: Sequence[str]) -> bool:
        if self.named is not None:
            return self.named
        return any(name != default_name(j) for j, name in enumerate(names))

    def after_training(self, model: Model) -> "TrainingInput":
        return self if self.objects is None else self._replace(objects=_take(self.objects, model.support))

    def with_own_kernel(self, model: Model) -> Model:
        """The model with the supplied kernel, if there is one, but never with the Gram matrix of training."""
        if not self.gram_rows and self.function is None:
            return model
        kernel = self.kernel(np.empty((0, 0)))
        return replace(model, kernel=kernel, settings=_with_kernel(model.settings, kernel))

    def kernel(self, gram: Floats) -> Kernel:
        if self.function is None:
            return GramMatrixKernel(gram)
        if self.gram_rows:
            return GramMatrixKernel(gram, describe_function(self.function))
        return FunctionKernel(self.function)

    def decision_values(self, model: Model, X: Any, estimator: str) -> Floats:
        """As `Model.decision_values`, for points in the form that training had. `estimator` is for messages."""
        if not self.gram_rows:
            return model.decision_values(to_feature_rows(model, X, estimator, self.imputes))
        if self.function is not None:
            gram = call_kernel(self.function, _sequence(X), self.objects)
        elif (gram := feature_matrix(X)).shape[1] == self.gram_rows:
            gram = gram[:, model.support]
        else:
            raise SvmLabError(
                f"X has {gram.shape[1]} features, but {estimator} is expecting {self.gram_rows} features as input: "
                "with a precomputed kernel, X holds K(point, training point) for each training point."
            )
        return gram @ model.coef.T + model.bias


def is_precomputed(kernel: object) -> bool:
    return isinstance(kernel, str) and kernel == PRECOMPUTED


def read_training_input(
    kernel: Any, settings: Settings, X: Any, y: Any, weights: Any, copy: bool
) -> tuple[TrainingSet, Settings, TrainingInput]:
    """The arguments of `fit` as the engine takes them. `kernel` is the estimator's parameter."""
    function = kernel if callable(kernel) else None
    if is_precomputed(kernel) or (function is not None and not _is_numeric_matrix(X)):
        if settings.scale != "none":
            raise SvmLabError("scale needs rows of features, and here there is only a Gram matrix. Leave it at 'none'.")
        objects = None if function is None else _sequence(X)
        gram = _precomputed_gram(X) if function is None else _gram_of_objects(function, objects)
        given = TrainingInput(function, len(gram), objects, named=False)
        sample = to_training_set(np.arange(len(gram))[:, None], y, settings.task, weights=weights)
        return sample, _with_kernel(settings, given.kernel(symmetrised(gram))), given
    sample = to_training_set(X, y, settings.task, copy, weights)
    from_file = isinstance(X, Dataset)
    named = X.table.named if from_file else bool(column_names(X))
    given = TrainingInput(function, named=named, imputes=from_file, weights=sample.weights)
    if function is None:
        return sample, settings, given
    supplied, some = FunctionKernel(function), sample.X[:_SYMMETRY_POINTS]
    if settings.scale == "none":  # otherwise it is never given these points, and need not have a value at them
        symmetrised(supplied.gram(some, some))
    return sample, _with_kernel(settings, supplied), given


def _with_kernel(settings: Settings, kernel: Kernel) -> Settings:
    return msgspec.structs.replace(settings, supplied_kernel=kernel)


def _precomputed_gram(X: Any) -> Floats:
    if isinstance(X, Dataset):
        raise SvmLabError("With a precomputed kernel, X is the Gram matrix, and not the result of read_data.")
    gram = feature_matrix(X)
    if gram.shape[0] != gram.shape[1]:
        raise SvmLabError(
            f"With a precomputed kernel, X must be the square Gram matrix of the training points, but its shape is "
            f"{gram.shape}."
        )
    return gram


def _gram_of_objects(function: KernelFunction, objects: Any) -> Floats:
    if len(objects) > limits.GRAM_POINTS:
        raise SvmLabError(
            f"Points that are not rows of numbers need their whole Gram matrix, for which the limit is "
            f"{limits.GRAM_POINTS:,} points, and there are {len(objects):,}. Compute it, and use kernel='precomputed'."
        )
    gram = call_kernel(function, objects, objects)
    if not np.isfinite(gram).all():
        first, second = np.argwhere(~np.isfinite(gram))[0] + 1
        raise SvmLabError(f"The kernel has no finite value between rows {first} and {second}.")
    return gram


def _is_numeric_matrix(X: Any) -> bool:
    if isinstance(X, Dataset) or hasattr(X, "toarray"):
        return True
    try:
        array = np.asarray(X)
    except ValueError:  # sequences of unequal length
        return False
    if array.dtype == object:
        return array.ndim == 2 and all(isinstance(cell, int | float | np.number) for cell in array.flat)
    return array.ndim == 2 and array.dtype.kind in "biufc"


def _sequence(X: Any) -> Any:
    if isinstance(X, str) or not (hasattr(X, "__len__") and hasattr(X, "__getitem__")):
        raise SvmLabError(f"X must be a list or an array with an entry for each point, not a {type(X).__name__}.")
    return X


def _take(objects: Any, rows: Ints) -> Any:
    """Some of the points, in a container of the kind that the user's function was written for."""
    if hasattr(objects, "iloc"):
        return objects.iloc[rows]
    return objects[rows] if isinstance(objects, np.ndarray) else [objects[row] for row in rows.tolist()]
