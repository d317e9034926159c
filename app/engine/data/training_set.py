"""The numbers that a model is trained or tested on."""

import sys
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..base import limits
from ..base.arrays import AnyArray, Bools, Floats, Ints, Label, as_float_array
from ..base.errors import NotNumericError, SvmLabError
from ..base.task import Task
from .encoding import Feature
from .scaling import Scaling

LARGEST_VALUE = 1e100  # squares and sums of larger numbers overflow
ALL_WEIGHTS_ZERO = "Every weight is zero, so there are no points to train on. Give some a weight above 0."


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Encoded features with their targets. For classification, `y` holds indices into `classes`.

    A row of weight 2 stands for two equal rows. A row of weight 0 is absent: it keeps its place, and has no effect.
    """

    X: Floats
    y: AnyArray
    classes: tuple[Label, ...]
    features: tuple[Feature, ...] = ()  # how X was encoded; none means plain columns x1, x2, ...
    target: str = "label"
    scaling: Scaling | None = None  # frozen by a document; otherwise it is learnt from X
    task: Task = Task.CLASSIFY
    # Where X has imputed values: a column for each of `features`, as `encode` takes it, with NaN for a missing value.
    raw: Floats | None = None
    weights: Floats | None = None  # None where every row has weight 1

    @classmethod
    def of(cls, X: Any, y: Any, task: Task, weights: Any = None, **details: Any) -> "TrainingSet":
        """Check and convert the `X`, `y` and weights that a user passed. Novelty detection ignores `y`."""
        X = feature_matrix(X)
        details["weights"] = weight_vector(weights, len(X))
        if task.is_novelty:
            return cls(X, np.ones(len(X)), (), task=task, **details)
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
        raw, weights = (None if values is None else values[chosen] for values in (self.raw, self.weights))
        return replace(self, X=self.X[chosen], y=self.y[chosen], raw=raw, weights=weights)

    @property
    def present(self) -> Bools:
        """The rows whose weight is above 0."""
        return np.ones(len(self.y), dtype=bool) if self.weights is None else self.weights > 0

    @property
    def total_weight(self) -> float:
        return float(len(self.y) if self.weights is None else self.weights.sum())

    def without_absent_rows(self) -> "TrainingSet":
        return self if self.weights is None or self.weights.all() else self.rows(self.present)

    def counts(self) -> Ints:
        """The number of present rows in each class."""
        return self._counts.copy()

    @cached_property
    def _counts(self) -> Ints:
        return np.bincount(self.y if self.weights is None else self.y[self.present], minlength=len(self.classes))

    def totals(self) -> Floats:
        """The total weight of each class."""
        if self.weights is None:
            return self.counts().astype(np.float64)
        present = self.present
        return as_float_array(np.bincount(self.y[present], self.weights[present], len(self.classes)))

    def without_empty_classes(self) -> "TrainingSet":
        """With only the classes that have present rows. The absent rows of any other class get the index -1."""
        if not self.task.is_classification or (present := self.counts() > 0).all():
            return self
        classes = tuple(label for label, kept in zip(self.classes, present, strict=True) if kept)
        indices = np.append(np.where(present, np.cumsum(present) - 1, -1), -1)
        return replace(self, y=indices[self.y], classes=classes)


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
        raise SvmLabError(f"X has 0 feature(s) (shape={matrix.shape}) while a minimum of 1 is required. Add a column.")
    return _finite(matrix, "X")


def target_vector(y: Any, rows: int) -> AnyArray:
    """Convert a user's `y` to a vector with a value for each row, or say what is wrong with it."""
    if y is None:
        raise SvmLabError("The estimator requires y to be passed, but the target y is None. Give one for each row.")
    if isinstance(y, list | tuple) and len({isinstance(label, str) for label in y}) > 1:
        raise SvmLabError("The labels mix text, numbers or missing values. Use one kind.")
    vector = np.asarray(y)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.shape != (rows,):
        raise SvmLabError(f"X has {rows} rows, so y must hold {rows} values, but its shape is {vector.shape}.")
    if vector.dtype == object and (gaps := [row for row, label in enumerate(vector) if is_missing(label)]):
        raise SvmLabError(f"y[{gaps[0]}] is missing ({vector[gaps[0]]}). Remove that row, or give it a value.")
    return vector


def weight_vector(weights: Any, rows: int) -> Floats | None:
    """Convert a user's weights to one for each row, or say what is wrong with them. None stands for all 1."""
    if weights is None:
        return None
    vector = np.full(rows, weights) if np.isscalar(weights) else weights
    vector = _numbers(vector, "sample_weight").copy()
    if vector.shape != (rows,):
        raise SvmLabError(
            f"X has {rows} rows, so sample_weight must hold {rows} values, but its shape is {vector.shape}."
        )
    if len(unusable := np.flatnonzero(~((vector >= 0) & (vector <= LARGEST_VALUE)))):
        raise SvmLabError(
            f"The weight of row {unusable[0] + 1} is {vector[unusable[0]]:g}. "
            f"A weight must be a number from 0 to {LARGEST_VALUE:g}."
        )
    if rows and not vector.any():
        raise SvmLabError(ALL_WEIGHTS_ZERO)
    return None if (vector == 1).all() else vector


def is_missing(cell: object) -> bool:
    """Whether a Python value is None, NaN, or pandas' NA or NaT."""
    if isinstance(cell, float | np.floating):
        return bool(cell != cell)
    pandas = sys.modules.get("pandas")  # if it is not loaded, no value can be one of its own
    return cell is None or (pandas is not None and (cell is pandas.NA or cell is pandas.NaT))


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
            raise TypeError("Complex data not supported" if array.dtype.kind == "c" else f"it holds {array.dtype}")
        if array.dtype == object:  # pandas' NA has no float value
            array = np.where(np.vectorize(is_missing, otypes=[bool])(array), np.nan, array)
        return as_float_array(array)
    except (TypeError, ValueError, OverflowError) as error:
        raise (NotNumericError if isinstance(error, TypeError) else SvmLabError)(
            f"{subject} must hold real numbers in rows of equal length ({error}). read_data encodes text columns."
        ) from error


def _finite(values: Floats, name: str) -> Floats:
    if values.size and not (values.max() <= LARGEST_VALUE and values.min() >= -LARGEST_VALUE):
        place = tuple(np.argwhere(~(np.abs(values) <= LARGEST_VALUE))[0].tolist())
        remedy = "Impute it, as read_data does" if np.isnan(values[place]) else f"Keep values under {LARGEST_VALUE:g}"
        value = "NaN" if np.isnan(values[place]) else f"{values[place]:g}"
        raise SvmLabError(f"{name}[{', '.join(map(str, place))}] is {value}. {remedy}.")
    return values
