"""What users pass to `fit` and `predict`: arrays, lists, data frames and the result of `read_data`."""

import contextlib
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import AnyArray, Floats, as_float_array
from ..base.errors import SvmLabError, SvmLabWarning
from ..base.formatting import format_exact
from ..base.task import Task
from ..base.wording import format_count
from ..data.cells import MISSING, MISSING_NUMBER
from ..data.dataset import Dataset
from ..data.encoding import Feature, encode, encoded_names
from ..data.matching import (
    MatchedColumns,
    index_list,
    match_columns,
    matches_by_index,
    unknown_labels_doubt,
    values_for,
)
from ..data.table import Column, Table, default_name
from ..data.training_set import TrainingSet, feature_matrix, is_missing, target_vector, weight_vector
from .model import Model


def to_training_set(X: Any, y: Any, task: Task, copy: bool = False, weights: Any = None) -> TrainingSet:
    """With `copy`, the sample is safe from later changes to the caller's arrays."""
    if isinstance(X, Dataset):
        details = {"features": X.features, "target": X.target.name, "raw": X.raw_if_incomplete}
        return TrainingSet.of(X.X, X.y if y is None else y, task, X.weights if weights is None else weights, **details)
    target = y.name if isinstance(getattr(y, "name", None), str) else "label"
    sample = TrainingSet.of(X, y, task, weights, target=target)
    # The median stands in for a missing value in a file that the model is later given.
    names = column_names(X) or [default_name(j) for j in range(sample.X.shape[1])]
    present = sample.without_absent_rows().X
    thinned = np.sort(present[:: 1 + len(present) // 256], axis=0)
    fills = thinned[len(thinned) // 2].tolist() if len(thinned) else [0.0] * len(names)
    sample = replace(sample, features=tuple(map(Feature, names, fills)))
    return replace(sample, X=sample.X.copy(), y=sample.y.copy()) if copy else sample


def matched_rows(model: Model, table: Table, target: str | None = None) -> tuple[Floats, MatchedColumns]:
    """Every row of a file as the model's encoded features."""
    target, table = target or model.target, _without_weights(table)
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


def _without_weights(table: Table) -> Table:
    """The column of the weights is no feature, and needs no note that the model does not use it."""
    if table.weights is None:
        return table
    if not table.named:  # the others' positions must still count it
        return replace(table, ignored=(*table.ignored, table.weights))
    return replace(table, columns=tuple(column for column in table.columns if column.name != table.weights))


def to_feature_rows(model: Model, X: Any, subject: str = "the model", imputes: bool = True) -> Floats:
    """`X` as the model's encoded features. Rows may be raw or encoded. `subject` names the model in messages.

    Without `imputes`, NaN in an array of numbers is an error, and any other missing value gets a warning.
    """
    if isinstance(X, Dataset):
        rows, matched = matched_rows(model, X.table)
        kept, notes = _rows(X, matched), [*matched.doubts, *matched.notes]
        if skipped := X.table.rows + X.table.empty_rows - len(kept):
            notes.append(
                f"Left out {format_count(skipped, 'row')} with no values or no target, so the results do not line up "
                "with the rows of the file."
            )
        rows = np.asarray(rows[kept], dtype=np.float64)
    else:
        notes = []
        rows = feature_matrix(_encoded(model, _in_model_order(model, X), imputes, notes))
        width = len(model.origin)
        if rows.shape[1] < width or (rows.shape[1] > width and not model.open_ended):
            raw = f", or {len(model.features)} before text is encoded" if len(model.features) != width else ""
            raise SvmLabError(
                f"X has {rows.shape[1]} features, but {subject} is expecting {width} features as input{raw}."
            )
    for note in notes:
        warnings.warn(note, SvmLabWarning, stacklevel=5)
    return rows


def _in_model_order(model: Model, X: Any) -> Any:
    """The columns of a data frame that the model needs: the raw ones, or else the encoded ones."""
    given, raw, encoded = column_names(X), [feature.name for feature in model.features], encoded_names(model.features)
    if not given or given == encoded or (model.open_ended and given[: len(encoded)] == encoded):
        return X
    for names in (encoded, raw):
        if set(names) <= set(given):
            return X[names]
    if raw == [default_name(j) for j in range(len(raw))]:
        return X  # without names on one side, columns match by position
    expected = encoded if (set(encoded) - set(raw)) & set(given) else raw
    lacking = next(name for name in expected if name not in given)
    raise SvmLabError(f"X lacks the model's column {lacking!r}. It needs {', '.join(expected)}.")


def _encoded(model: Model, X: Any, imputes: bool, notes: list[str]) -> Any:
    """Encode text and impute. Whatever is not a table of cells is left for `feature_matrix` to refuse."""
    features = model.features
    try:
        cells = np.asarray(X)
    except ValueError:
        return X
    if cells.ndim != 2 or cells.dtype.kind not in "biufOU":
        return X
    numeric, width = cells.dtype.kind in "biuf", len(model.origin)
    is_raw = cells.shape[1] == len(features) and not (numeric and width == len(features))
    if numeric and not is_raw and not (imputes and np.isnan(cells).any()):
        return cells
    if not is_raw:
        fills = encode(features, np.full((1, len(features)), np.nan))[0].tolist()
        features = tuple(map(Feature, encoded_names(features), fills))
    if model.open_ended:
        features += tuple(Feature(default_name(j)) for j in range(len(features), cells.shape[1]))
    if cells.shape[1] != len(features):
        return np.zeros(cells.shape)  # only its width matters, which the caller refuses
    if cells.dtype.kind == "U":
        cells = np.array(X, dtype=object)  # numpy has turned the numbers beside text into text
    pairs = zip(features, cells.T, strict=True)
    raw = np.column_stack([values_for(feature, _column(feature, column), notes) for feature, column in pairs])
    if not imputes and (count := int(np.isnan(raw).sum())):
        notes.append(f"Imputed {format_count(count, 'missing value')} with the median of the training points.")
    return encode(features, raw)


def _column(feature: Feature, cells: AnyArray) -> Column:
    """Python values as the column that a file would give, with the same marks of a missing value."""
    if cells.dtype != object:
        return Column(name=feature.name, values=as_float_array(cells))
    known = [None if _is_gap(feature, cell) else cell for cell in cells.tolist()]
    present = [cell for cell in known if cell is not None]
    if not any(isinstance(cell, str) or (feature.levels and isinstance(cell, bool | np.bool_)) for cell in present):
        with contextlib.suppress(TypeError, ValueError, OverflowError):  # as text, such a value is named in the error
            return Column(name=feature.name, values=np.array(known, dtype=np.float64).reshape(len(known)))
    texts = [None if cell is None else _cell_text(feature, cell) for cell in known]
    codes = {text: code for code, text in enumerate(sorted({text for text in texts if text is not None}))}
    values = np.array([np.nan if text is None else codes[text] for text in texts], dtype=np.float64)
    return Column(name=feature.name, values=values, levels=tuple(codes))


def _is_gap(feature: Feature, cell: object) -> bool:
    if not isinstance(cell, str):
        return is_missing(cell)
    if feature.levels is not None:
        return cell not in feature.levels and cell.strip() in MISSING
    return cell.strip() in MISSING or cell.strip().lower() in MISSING_NUMBER


def _cell_text(feature: Feature, cell: object) -> str:
    if isinstance(cell, float | np.floating) or (isinstance(cell, bool | np.bool_) and not feature.levels):
        return format_exact(float(cell))
    return str(cell) if feature.levels else str(cell).strip()


def to_weights(X: Any, weights: Any, rows: int) -> Floats | None:
    """The weights to score with: those given, or those in a file."""
    if weights is None and isinstance(X, Dataset) and len(X.rows) == rows:
        weights = X.weights
    return weight_vector(weights, rows)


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


def column_names(X: Any) -> list[str]:
    """The names of a data frame's columns, if they are distinct texts. Otherwise none."""
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) and len(set(names)) == len(names) else []
