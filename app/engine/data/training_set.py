"""The numbers that a model is trained or tested on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base import limits
from ..base.arrays import AnyArray, Bools, Floats, Ints, Label, as_float_array
from ..base.errors import SvmLabError
from ..base.task import Task
from .encoding import Feature
from .scaling import Scaling

LARGEST_VALUE = 1e100  # squares and sums of larger numbers overflow


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Encoded features with their targets. For classification, `y` holds indices into `classes`."""

    X: Floats
    y: AnyArray
    classes: tuple[Label, ...]
    features: tuple[Feature, ...] = ()  # how X was encoded; none means plain columns x1, x2, ...
    target: str = "label"
    scaling: Scaling | None = None  # frozen by a document; otherwise it is learnt from X
    task: Task = Task.CLASSIFY
    # Where X has imputed values: a column for each of `features`, as `encode` takes it, with NaN for a missing value.
    raw: Floats | None = None

    @classmethod
    def of(cls, X: Any, y: Any, task: Task, **details: Any) -> "TrainingSet":
        """Check and convert the `X` and `y` that a user passed."""
        X = feature_matrix(X)
        y = target_vector(y, len(X))
        if task.is_regression:
            return cls(X, _finite(_numbers(y, "The target of a regression"), "y"), (), task=task, **details)
        try:
            classes, indices = _classes_in(y)
        except TypeError as error:
            raise SvmLabError("The labels mix text, numbers or missing values. Use one kind.") from error
        if len(classes) > limits.CLASSES:
            raise SvmLabError(
                f"The target has {len(classes):,} different values, and the limit is {limits.CLASSES} classes. "
                "If it is continuous, use regression."
            )
        labels = tuple(label.item() if isinstance(label, np.generic) else label for label in classes)
        if not all(isinstance(label, Label) for label in labels):
            raise SvmLabError(f"Labels must be text or numbers, not {labels[0]!r}.")
        if any(isinstance(label, float) and not np.isfinite(label) for label in labels):
            raise SvmLabError("y has a missing (NaN) or infinite label. Remove that row, or label it.")
        return cls(X, indices.astype(np.int64, copy=False), labels, **details)

    def rows(self, chosen: Ints | Bools) -> "TrainingSet":
        return replace(self, X=self.X[chosen], y=self.y[chosen], raw=None if self.raw is None else self.raw[chosen])

    def counts(self) -> Ints:
        """The number of points in each class."""
        return np.bincount(self.y, minlength=len(self.classes))

    def without_empty_classes(self) -> "TrainingSet":
        if self.task.is_regression or (present := self.counts() > 0).all():
            return self
        classes = tuple(label for label, kept in zip(self.classes, present, strict=True) if kept)
        return replace(self, y=(np.cumsum(present) - 1)[self.y], classes=classes)


def feature_matrix(X: Any) -> Floats:
    """Convert a user's `X` to a matrix of finite floats, or say what is wrong with it."""
    if hasattr(X, "toarray"):
        limits.check_shape(*X.shape)
        X = X.toarray()
    matrix = _numbers(X, "X")
    if matrix.ndim != 2:
        raise SvmLabError(
            f"X must have a row for each point and a column for each feature, but its shape is {matrix.shape}. "
            "Reshape your data: X.reshape(-1, 1) for one feature, X.reshape(1, -1) for one point."
        )
    if not matrix.shape[1]:
        raise SvmLabError("X has no features. Give it at least one column.")
    return _finite(matrix, "X")


def target_vector(y: Any, rows: int) -> AnyArray:
    """Convert a user's `y` to a vector with a value for each row, or say what is wrong with it."""
    if y is None:
        raise SvmLabError("y is missing. Give a target for each row of X.")
    if isinstance(y, list | tuple) and len({isinstance(label, str) for label in y}) > 1:
        raise SvmLabError("The labels mix text, numbers or missing values. Use one kind.")
    vector = np.asarray(y)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.shape != (rows,):
        raise SvmLabError(f"X has {rows} rows, so y must hold {rows} values, but its shape is {vector.shape}.")
    return vector


def _classes_in(y: AnyArray) -> tuple[AnyArray, AnyArray]:
    """The labels in order, and each row's index among them."""
    if len(y) and y.dtype.kind in "if":  # two classes need no sorting, which would be a tenth of a refit
        low, high = y.min(), y.max()
        second = y == high
        if low < high and (second | (y == low)).all():
            return np.array([low, high]), second
    classes = np.unique(y)
    return classes, np.searchsorted(classes, y)


def _numbers(values: Any, subject: str) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cMm":
            raise TypeError(f"it holds {array.dtype}")
        return as_float_array(array)
    except (TypeError, ValueError, OverflowError) as error:
        raise SvmLabError(
            f"{subject} must hold real numbers in rows of equal length ({error}). read_data encodes text columns."
        ) from error


def _finite(values: Floats, name: str) -> Floats:
    if values.size and not (values.max() <= LARGEST_VALUE and values.min() >= -LARGEST_VALUE):
        place = tuple(np.argwhere(~(np.abs(values) <= LARGEST_VALUE))[0].tolist())
        remedy = "Impute it, as read_data does" if np.isnan(values[place]) else f"Keep values under {LARGEST_VALUE:g}"
        value = "NaN" if np.isnan(values[place]) else f"{values[place]:g}"
        raise SvmLabError(f"{name}[{', '.join(map(str, place))}] is {value}. {remedy}.")
    return values
