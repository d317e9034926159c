"""A document from a Python program's arrays or data frames, with or without a fitted model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..base import limits
from ..base.arrays import AnyArray, Floats, Ints, Label
from ..base.errors import SvmLabError
from ..base.task import Task
from ..base.wording import format_list, quote
from ..data.column_roles import assign_roles
from ..data.dataset import Dataset
from ..data.encoding import Feature, decode
from ..data.roles import Role
from ..data.table import DEFAULT_TARGET, Column, Table, default_name
from ..data.training_set import feature_matrix, target_vector
from ..svm.inputs import to_feature_rows, to_true_targets, to_weights
from ..svm.model import Model
from ..svm.setting_parameters import KERNEL_PARAMETERS
from ..svm.settings import Settings
from .create import from_model
from .document import Document


def table_of_arrays(X: Any, y: Any = None) -> Table:
    """The columns of X, and then y as the target. Text becomes categories, and None or NaN a missing value."""
    columns = [_column(name, cells) for name, cells in _named_columns(_as_rows(X))]
    limits.check_shape(rows := len(columns[0].values), len(columns))
    if not rows:
        raise SvmLabError("X has no rows. Give it some points.")
    if y is None:
        return Table(tuple(columns))
    name = _target_name(y, DEFAULT_TARGET, [column.name for column in columns])
    return Table((*columns, _column(name, target_vector(y, rows))), target=name)


def dataset_of_arrays(X: Any, y: Any, task: Task | None = None) -> Dataset:
    """Every column of X is a feature. Without a task, the values of y decide it, as for a data file."""
    if isinstance(X, Dataset):
        if y is not None:
            raise SvmLabError("The result of read_data has its own target. Leave y out, or pass its X.")
        return X if task in (None, X.task) else assign_roles(X.table, X.target.name, task)
    is_novelty = task is not None and task.is_novelty
    if y is None and not is_novelty:
        raise SvmLabError("y is missing. Give a class or a target for each row of X.")
    table = table_of_arrays(X, None if is_novelty else y)
    if task is None:
        target = table.columns[-1]
        task = Task.CLASSIFY if target.levels is not None or target.looks_like_classes() else Task.REGRESS
    roles = {column.name: Role.FEATURE for column in table.columns if column.name != table.target}
    return assign_roles(table, table.target, task, roles)


def with_training_defaults(document: Document, settings: Mapping[str, Any]) -> Document:
    """With these settings, and the defaults of `svmlab train` where the window would choose from the data."""
    names = "C", "epsilon", *KERNEL_PARAMETERS, "scale"
    return document.with_settings(**{name: Settings().value_of(name) for name in names} | dict(settings))


def from_model_and_arrays(model: Model, X: Any, y: Any, training_weights: Floats | None = None) -> Document:
    """The model as it is, on these rows, or else on its support vectors. Its training rows get their weights back."""
    document = from_model(model)
    if X is None:
        if y is not None:
            raise SvmLabError("y was given without X. Give both, or neither.")
        return document
    rows = to_feature_rows(model, _as_rows(X))
    if not len(rows):
        raise SvmLabError("X has no rows. Give it some points.")
    if rows.shape[1] > len(model.origin):  # a LIBSVM model, whose support vectors are zero in the further features
        model = model.widened(rows.shape[1])
        document = from_model(model)
    limits.check_shape(*rows.shape)
    features, values, labels = document.features, decode(model.features, rows), np.zeros(len(rows), dtype=np.int64)
    if model.task.is_classification:
        labels = _class_indices(model.classes, to_true_targets(model, X, y, len(rows)))
    elif model.task.is_regression:
        targets, usual = to_true_targets(model, X, y, len(rows)), model.target
        name = _target_name(y, "y" if usual == DEFAULT_TARGET else usual, [each.name for each in model.features])
        features = (*model.features, Feature(name, float(np.median(targets))))
        values = np.column_stack([values, targets])
    on_rows = replace(document, features=features, values=values, labels=labels, ids=np.arange(len(rows)))
    if training_weights is not None and len(training_weights) == len(rows) and are_training_rows(model, rows):
        weights: Floats | None = training_weights
    else:
        weights = to_weights(X, None, len(rows))
    if weights is not None:  # as a column, so that points are sized against the median weight and not against 1
        on_rows = replace(on_rows, weights=weights, weight_column=on_rows.weight_name)
    if model.settings.class_weight == "balanced":  # which the support vectors alone could not be measured for
        on_rows = on_rows.with_settings(class_weight="balanced")
    return on_rows.with_loaded(model)


def are_training_rows(model: Model, rows: Floats) -> bool:
    """Whether the support vectors are among these encoded rows, in the places that they had in training."""
    return bool(model.support.max(initial=0) < len(rows)) and np.array_equal(rows[model.support], model.vectors)


def _as_rows(X: Any) -> Any:
    """A flat list of values is one feature."""
    if hasattr(X, "to_frame"):
        return X.to_frame()
    if isinstance(X, list | tuple | np.ndarray) and np.asarray(X[:1], dtype=object).ndim == 1:
        return np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)[:, None]
    return X


def _named_columns(X: Any) -> list[tuple[str, AnyArray]]:
    if hasattr(X, "columns") and len(keys := list(X.columns)):
        if len(set(map(str, keys))) < len(keys):
            raise SvmLabError("Two columns of X have the same name. Rename one.")
        return [(key if isinstance(key, str) else default_name(j), np.asarray(X[key])) for j, key in enumerate(keys)]
    try:
        matrix = np.asarray(X, dtype=np.float64)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.ndim != 2 or not matrix.shape[1]:
        matrix = feature_matrix(X)  # which reads a sparse matrix, and says what is wrong with anything else
    return [(default_name(j), column) for j, column in enumerate(matrix.T)]


def _column(name: str, cells: AnyArray) -> Column:
    if cells.dtype.kind in "iuf":
        if np.isinf(cells).any():
            raise SvmLabError(f"{quote(name)} has an infinite value, in row {int(np.isinf(cells).argmax())}.")
        return Column(name=name, values=cells.astype(np.float64))
    if cells.dtype.kind not in "bUO":
        raise SvmLabError(f"{quote(name)} holds {cells.dtype}. Convert it to numbers or text, or leave it out.")
    known = np.array([not _is_missing(cell) for cell in cells.tolist()], dtype=bool)
    values, present = np.full(len(cells), np.nan), cells[known].tolist()
    if all(isinstance(cell, int | float | np.number) and not isinstance(cell, bool) for cell in present):
        values[known] = present
        return _column(name, values)
    levels, values[known] = np.unique([str(cell) for cell in present], return_inverse=True)
    return Column(name=name, values=values, levels=tuple(levels.tolist()))


def _is_missing(cell: Any) -> bool:
    try:
        return cell is None or bool(cell != cell)
    except TypeError:  # pandas.NA has no truth value
        return True


def _target_name(y: Any, default: str, taken: list[str]) -> str:
    name: str = y.name if isinstance(getattr(y, "name", None), str) else default
    while name in taken:
        name += " (target)"
    return name


def _class_indices(classes: tuple[Label, ...], truth: AnyArray) -> Ints:
    places, labels = {label: index for index, label in enumerate(classes)}, truth.tolist()
    if unknown := [label for label in dict.fromkeys(labels) if label not in places]:
        raise SvmLabError(
            f"y has the label {unknown[0]!r}, and the model's classes are {format_list(map(repr, classes))}. "
            "Leave those rows out."
        )
    return np.array([places[label] for label in labels], dtype=np.int64)
