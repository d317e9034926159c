"""What users pass to `fit` and `predict`: arrays, lists, data frames and the result of `read_data`."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import AnyArray, Floats
from ..base.errors import SvmLabError, SvmLabWarning
from ..base.task import Task
from ..base.wording import format_count
from ..data.dataset import Dataset
from ..data.encoding import Feature, encode, encoded_names
from ..data.matching import MatchedColumns, index_list, match_columns, matches_by_index, unknown_labels_doubt
from ..data.table import Column, Table, default_name
from ..data.training_set import TrainingSet, feature_matrix, target_vector
from .model import Model


def to_training_set(X: Any, y: Any, task: Task, copy: bool = False) -> TrainingSet:
    """With `copy`, the sample is safe from later changes to the caller's arrays."""
    if isinstance(X, Dataset):
        details = {"features": X.features, "target": X.target.name, "raw": X.raw_if_incomplete}
        return TrainingSet.of(X.X, X.y if y is None else y, task, **details)
    target = y.name if isinstance(getattr(y, "name", None), str) else "label"
    sample = TrainingSet.of(X, y, task, target=target)
    # The median stands in for a missing value in a file that the model is later given.
    names = _column_names(X) or [default_name(j) for j in range(sample.X.shape[1])]
    thinned = np.sort(sample.X[:: 1 + len(sample.X) // 256], axis=0)
    fills = thinned[len(thinned) // 2].tolist() if len(thinned) else [0.0] * len(names)
    sample = replace(sample, features=tuple(map(Feature, names, fills)))
    return replace(sample, X=sample.X.copy(), y=sample.y.copy()) if copy else sample


def matched_rows(model: Model, table: Table, target: str | None = None) -> tuple[Floats, MatchedColumns]:
    """Every row of a file as the model's encoded features."""
    target = target or model.target
    features, extra = model.features, list[int]()
    if matches_by_index(features, table):
        if model.takes_extra_features:
            known = {feature.index for feature in features}
            extra = [index for index, column in table.indexed.items() if index not in known and column.values.any()]
            features += tuple(Feature(name=f"index {index}", index=index) for index in extra)
    elif model.open_ended:  # it has no names to go by, so every column but the target is a feature
        width = len(table.columns) - bool(
            table.column(target) or table.target or len(table.columns) > len(model.features)
        )
        features = model.widened(width).features
    matched = match_columns(features, table, target)
    matched.doubts.extend(unknown_labels_doubt(model.classes, matched.target))
    if extra:
        matched.notes.append(f"The data has values at {index_list(extra)}, where every support vector is zero.")
    return feature_matrix(encode(features, matched.raw)), matched


def to_feature_rows(model: Model, X: Any) -> Floats:
    """`X` as the model's encoded features."""
    if isinstance(X, Dataset):
        rows, matched = matched_rows(model, X.table)
        kept, notes = _rows(X, matched), [*matched.doubts, *matched.notes]
        if skipped := X.table.rows + X.table.empty_rows - len(kept):
            notes.append(
                f"Left out {format_count(skipped, 'row')} with no values or no target, so the results do not line up "
                "with the rows of the file."
            )
        for note in notes:
            warnings.warn(note, SvmLabWarning, stacklevel=4)
        return np.asarray(rows[kept], dtype=np.float64)
    expected, given = encoded_names(model.features), _column_names(X)
    if given and given != expected:
        if not (missing := [name for name in expected if name not in given]):
            X = X if model.open_ended and given[: len(expected)] == expected else X[expected]
        elif expected != [default_name(j) for j in range(len(expected))]:
            raise SvmLabError(f"X lacks the model's column {missing[0]!r}. It needs {', '.join(expected)}.")
    rows = feature_matrix(X)
    if rows.shape[1] < len(expected) or (rows.shape[1] > len(expected) and not model.open_ended):
        raise SvmLabError(f"X has {rows.shape[1]} features, but the model is expecting {len(expected)}.")
    return rows


def to_true_targets(model: Model, X: Any, y: Any, rows: int) -> AnyArray:
    """The targets to score against: `y`, or the labels in a file."""
    if y is None and isinstance(X, Dataset):
        _, matched = matched_rows(model, X.table)
        if matched.target is None or np.isnan(values := matched.target.values[_rows(X, matched)]).any():
            raise SvmLabError(f"The file lacks values of {model.target!r} to score against. Pass y.")
        y = Column(name=model.target, values=values, levels=matched.target.levels).cells()
    truth = target_vector(y, rows)
    kinds = {truth.dtype.kind, model.labels.dtype.kind}
    if model.task.is_classification and "U" in kinds and kinds & set("iuf"):
        raise SvmLabError(
            f"The model has classes such as {model.classes[0]!r}, and the labels are such as {truth[0].item()!r}. "
            "Use text for both, or numbers for both."
        )
    return truth if model.task.is_classification else TrainingSet.of(np.zeros((rows, 1)), truth, Task.REGRESS).y


def _rows(data: Dataset, matched: MatchedColumns) -> AnyArray:
    """The rows of `data.y`; but all of them where a feature was mistaken for the target."""
    labelled = matched.target is not None and matched.target.name == data.target.name
    return data.rows if labelled else np.arange(data.table.rows)


def _column_names(X: Any) -> list[str]:
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) and len(set(names)) == len(names) else []
