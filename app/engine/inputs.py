"""What users pass to `fit` and `predict`: arrays, lists, data frames and the result of `read_data`."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from .arrays import AnyArray, Floats
from .dataset import Dataset
from .encoding import Feature, encode, encoded_names
from .errors import SvmLabError, SvmLabWarning
from .matching import Matched, match_columns
from .model import Model
from .sample import Sample, feature_matrix, target_vector
from .table import Column, Table, default_name


def sample_from(X: Any, y: Any, regression: bool, copy: bool = False) -> Sample:
    """With `copy`, the sample is safe from later changes to the caller's arrays."""
    if isinstance(X, Dataset):
        return Sample.of(X.X, X.y if y is None else y, regression, features=X.features, target=X.target.name)
    target = y.name if isinstance(getattr(y, "name", None), str) else "label"
    sample = Sample.of(X, y, regression, target=target)
    # The median stands in for a missing value in a file that the model is later given.
    names = _column_names(X) or [default_name(j) for j in range(sample.X.shape[1])]
    thinned = np.sort(sample.X[:: 1 + len(sample.X) // 256], axis=0)
    fills = thinned[len(thinned) // 2].tolist() if len(thinned) else [0.0] * len(names)
    sample = replace(sample, features=tuple(map(Feature, names, fills)))
    return replace(sample, X=sample.X.copy(), y=sample.y.copy()) if copy else sample


def matched_rows(model: Model, table: Table, target: str | None = None) -> tuple[Floats, Matched]:
    """Every row of a file as the model's encoded features."""
    target = target or model.target
    if model.open_ended:  # it has no names to go by, so every column but the target is a feature
        width = len(table.columns) - bool(
            table.column(target) or table.target or len(table.columns) > len(model.features)
        )
        model = model.widened(width)
    matched = match_columns(model.features, table, target)
    return feature_matrix(encode(model.features, matched.raw)), matched


def rows_for(model: Model, X: Any) -> Floats:
    """`X` as the model's encoded features."""
    if isinstance(X, Dataset):
        rows, matched = matched_rows(model, X.table)
        for note in matched.notes:
            warnings.warn(note, SvmLabWarning, stacklevel=4)
        return np.asarray(rows[_rows(X, matched)], dtype=np.float64)
    expected, given = encoded_names(model.features), _column_names(X)
    if given and given != expected:
        if not (missing := [name for name in expected if name not in given]):
            X = X if model.open_ended and given[: len(expected)] == expected else X[expected]
        elif expected != [default_name(j) for j in range(len(expected))]:
            raise SvmLabError(f"X lacks the model's column {missing[0]!r}. It needs {', '.join(expected)}.")
    rows = feature_matrix(X)
    if rows.shape[1] != len(model.widened(rows.shape[1]).origin):
        raise SvmLabError(f"X has {rows.shape[1]} features, but the model is expecting {len(expected)}.")
    return rows


def truth_for(model: Model, X: Any, y: Any, rows: int) -> AnyArray:
    """The targets to score against: `y`, or the labels in a file."""
    if y is None and isinstance(X, Dataset):
        _, matched = matched_rows(model, X.table)
        if matched.target is None or np.isnan(values := matched.target.values[_rows(X, matched)]).any():
            raise SvmLabError(f"The file lacks values of {model.target!r} to score against. Pass y.")
        y = Column(model.target, values, matched.target.levels).cells()
    truth = target_vector(y, rows)
    return truth if model.classes else Sample.of(np.zeros((rows, 1)), truth, regression=True).y


def _rows(data: Dataset, matched: Matched) -> AnyArray:
    """The rows of `data.y`; but all of them where a feature was mistaken for the target."""
    labelled = matched.target is not None and matched.target.name == data.target.name
    return data.rows if labelled else np.arange(data.table.rows)


def _column_names(X: Any) -> list[str]:
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) and len(set(names)) == len(names) else []
