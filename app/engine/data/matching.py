"""Matching the columns of a new file to the features that a model was trained on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import limits
from ..base.arrays import Floats, Ints, Label
from ..base.errors import SvmLabError
from ..base.formatting import format_exact, parse_plain_number
from ..base.wording import format_count, format_list, quote
from .encoding import Feature
from .read_options import option_name
from .role_guesses import guess_target, reason_to_ignore
from .table import DEFAULT_TARGET, Column, Table, default_name, name_key

_Layout = tuple[list[Column], Column | None]  # a column for each feature, and the target


@dataclass(frozen=True, eq=False)
class MatchedColumns:
    """A file's values in the order of a model's features, with its target if it has one."""

    raw: Floats  # every row, and a column for each feature: ready for `encoding.encode`
    target: Column | None
    notes: list[str]
    doubts: list[str]


def match_columns(features: Sequence[Feature], table: Table, target: str | None) -> MatchedColumns:
    """Find `features`, and the column `target` if it is there, in `table`."""
    limits.check_shape(table.rows, sum(len(feature.levels or "1") for feature in features))
    notes = list(table.notes)
    by_index = matches_by_index(features, table)
    if by_index:
        columns, truth = _by_index(features, table, target)
    elif table.sparse and not table.named:
        columns, truth = _by_index_order(features, table, notes)
    elif layout := _by_name(features, table, target):
        columns, truth = layout
    else:
        columns, truth = _by_position(features, table, target)
        if table.named:
            _check_header(features, columns)
            notes.append(f"Took the row {format_list(column.name for column in table.columns)} as the header.")
        notes.append("Matched the columns to the model's features by position.")
    if needed := [column.name for column in columns if column.name in table.ignored]:
        raise SvmLabError(f"The model needs {format_list(needed)}, so that cannot be ignored.")
    notes += [column.note for column in columns if column.note]
    used = {*columns, truth}
    unused = [column for column in table.columns if column not in used]
    if by_index and (indices := [c.index for c in unused if c.index is not None and c.values.any()]):
        notes.append(f"Left out the values at {index_list(indices)}, which the model does not use.")
    elif unused and not by_index:
        notes.append(f"The model does not use {format_list(column.name for column in unused)}.")

    raw = np.empty((table.rows, len(features)))
    for j, (feature, column) in enumerate(zip(features, columns, strict=True)):
        raw[:, j] = values_for(feature, column, notes)
    missing = np.isnan(raw).sum(axis=0)
    if missing.any():
        names = format_list((features[j] if by_index else columns[j]).name for j in np.flatnonzero(missing).tolist())
        notes.append(f"Imputed {format_count(int(missing.sum()), 'missing value')} in {names}, as in training.")
    return MatchedColumns(raw, truth.as_target() if truth else None, notes, list(table.doubts))


def values_for(feature: Feature, column: Column, notes: list[str]) -> Floats:
    """The column's values as `encode` takes them for this feature. Any note is added to `notes`."""
    if feature.levels is None:
        return _numbers(column)
    # A category such as 10% is matched by its text, unless it was made from the number 0.1.
    by_text = column.labels is not None and any(np.isnan(parse_plain_number(level)) for level in feature.levels)
    return _codes(feature.levels, column.labels if by_text and column.labels else column, notes)


def matches_by_index(features: Sequence[Feature], table: Table) -> bool:
    """Whether both come from LIBSVM files, where an index means the same feature in every file."""
    return bool(table.indexed) and any(feature.index is not None for feature in features)


def index_list(indices: Sequence[int]) -> str:
    more = f" and {len(indices) - 8:,} more" if len(indices) > 8 else ""
    return f"{'index' if len(indices) == 1 else 'indices'} {', '.join(map(str, indices[:8]))}{more}"


def _by_name(features: Sequence[Feature], table: Table, target: str | None) -> _Layout | None:
    if not table.named:
        return None
    found = [table.column(feature.name) for feature in features]
    columns = [column for column in found if column]
    if len(set(columns)) == len(features):
        truth = table.column(target or table.target or DEFAULT_TARGET) or table.column(table.target or "")
        return columns, None if truth in columns else truth
    # A file that has only some of x1, x2, ... lacks the rest, unless it counts from x0.
    if _places(features) is not None and (not columns or table.column("x0")):
        return None
    lacking = format_list(f.name for f, column in zip(features, found, strict=True) if not column)
    other_encoding = f", or name the file's encoding with {option_name('encoding')}" if table.guessed_encoding else ""
    raise SvmLabError(
        f"The data lacks {lacking or 'a column'}, which the training data has. "
        f"It has {format_list(column.name for column in table.columns)}. Add or rename the columns{other_encoding}."
    )


def _places(features: Sequence[Feature]) -> list[int | None] | None:
    """The positions that default names stand for, with None for `label`. None if the names are real."""
    places: list[int | None] = []
    for feature in features:
        numbered = re.fullmatch(r"x([1-9][0-9]{0,4})", feature.name)
        if not numbered and feature.name != DEFAULT_TARGET:
            return None
        places.append(int(numbered[1]) - 1 if numbered else None)
    return places


def _by_index(features: Sequence[Feature], table: Table, target: str | None) -> _Layout:
    """An index that the file does not list is zero. Where an index is the target, the label may be a feature."""
    zeros, label = np.zeros(table.rows), table.column(table.target or "")
    assert label is not None, "a LIBSVM file has labels"

    def at(index: int | None, name: str) -> Column:
        return label if index is None else table.indexed.get(index) or Column(name=name, values=zeros)

    columns = [at(feature.index, feature.name) for feature in features]
    first = next((feature.file_indices[0] for feature in features if feature.file_indices), 1)
    (place,) = _places([Feature(target or DEFAULT_TARGET)]) or [None]
    truth = at(None if place is None else first + place, target or DEFAULT_TARGET)
    return columns, None if truth in columns else truth


def _by_index_order(features: Sequence[Feature], table: Table, notes: list[str]) -> _Layout:
    """A LIBSVM file, for features that have no indices. It leaves out columns of zeros at either end."""
    columns, count = list(table.indexed.values()), len(features)
    if extra := [index for index, column in list(table.indexed.items())[count:] if column.values.any()]:
        raise SvmLabError(
            f"The data has values in {index_list(extra)}, and the model has only "
            f"{format_count(count, 'feature')}. Remove them, or train on data that has them."
        )
    if 0 in table.indexed:
        notes.append(f"The model has no LIBSVM indices, so index 0 was taken as {quote(features[0].name)}.")
    elif len(columns) < count:
        notes.append(
            f"The model has no LIBSVM indices, so index 1 was taken as {quote(features[0].name)}. "
            "If the file counts from 0, add 0:0 after the label on its first line."
        )
    zeros = np.zeros(table.rows)
    columns += [Column(name=default_name(j), values=zeros) for j in range(len(columns), count)]
    return columns[:count], table.column(table.target or "")


def _by_position(features: Sequence[Feature], table: Table, target: str | None) -> _Layout:
    columns, count = list(table.columns), len(features)
    if table.named:
        columns = [column for column in columns if not reason_to_ignore(column, table)]
        if truth := table.column(table.target or target or DEFAULT_TARGET):
            columns = [column for column in columns if column is not truth]
            if len(columns) == count:
                return columns, truth
        elif len(columns) in (count, count + 1):
            truth = guess_target(columns) if len(columns) > count else None
            return [column for column in columns if column is not truth], truth
    elif table.ignored:
        # Laid out as in training, the default names are the same. Otherwise they would mislead.
        kept = {column.name: column for column in columns if column.name not in table.ignored}
        if all(feature.name in kept for feature in features) and len(kept) > count:
            return [kept[feature.name] for feature in features], kept.get(target or DEFAULT_TARGET)
        if len(columns := list(kept.values())) in (count, count + 1):
            return _with_label_at_an_end(features, columns)
    elif len(columns) == count:
        return columns, None
    elif layout := _as_in_training(features, columns, target):
        return layout
    elif len(columns) == count + 1:
        return _with_label_at_an_end(features, columns)
    raise SvmLabError(
        f"The data has {format_count(len(table.columns), 'column')}, and the model takes {count:,}, or one more "
        f"for the target. Give it a header row with the names {format_list(f.name for f in features)}."
    )


def _with_label_at_an_end(features: Sequence[Feature], columns: list[Column]) -> _Layout:
    if len(columns) == len(features):
        return columns, None
    label_first = _agreement(features, columns[1:]) > _agreement(features, columns[:-1])
    return (columns[1:], columns[0]) if label_first else (columns[:-1], columns[-1])


def class_indices(classes: Sequence[Label], column: Column) -> Ints:
    """The index among `classes` of each value of a column that has no gaps, or -1 for an unknown one."""

    def spelling(label: object) -> str:
        return format_exact(label) if isinstance(label, float) else str(label)

    known = {spelling(label): index for index, label in enumerate(classes)}
    distinct, inverse = np.unique(column.cells(), return_inverse=True)
    return np.array([known.get(spelling(label), -1) for label in distinct.tolist()], dtype=np.int64)[inverse]


def unknown_labels_doubt(classes: Sequence[Label], target: Column | None) -> list[str]:
    """A doubt where none of a file's labels is one of `classes`, so that every row would count as an error."""
    if not classes or target is None:
        return []
    known = replace(target, values=target.known())
    if not len(known.values) or (class_indices(classes, known) >= 0).any():
        return []
    return [
        f"None of the data's labels, {format_list(map(str, np.unique(known.cells()).tolist()), 4)}, is one of the "
        f"model's classes, {format_list(map(str, classes), 4)}. "
        "Every row would count as an error, so check their spelling."
    ]


def _check_header(features: Sequence[Feature], columns: Sequence[Column]) -> None:
    """A first row of text looks like a header, and its prediction would be missing."""
    for feature, column in zip(features, columns, strict=True):
        if name_key(column.name) in map(name_key, feature.levels or ()):
            raise SvmLabError(
                f"The first row looks like a header, but {quote(column.name)} is a value of {quote(feature.name)}. "
                f"Give the data a header row with the names {format_list(f.name for f in features)}."
            )


def _as_in_training(features: Sequence[Feature], columns: list[Column], target: str | None) -> _Layout | None:
    """Default names say where each column stood in a file without a header, wherever its target was."""
    places = _places([*features, Feature(target or DEFAULT_TARGET)])
    if places is None or places[:-1] == list(range(len(features))) or places.count(None) != 1:
        return None
    last = max(place for place in places if place is not None)
    if len(columns) == last + 2:
        label = last + 1
    elif len(columns) == last + 1 == len(places):
        label = 0
    else:
        return None
    picked = [columns[label if place is None else place] for place in places]
    return (picked[:-1], picked[-1]) if len(set(picked)) == len(picked) else None


def _agreement(features: Sequence[Feature], columns: Sequence[Column]) -> int:
    """How many columns could be their feature: numbers for numbers, and known values for text."""
    return sum(
        bool((_codes(feature.levels, column, []) >= 0).any()) if feature.levels else column.levels is None
        for feature, column in zip(features, columns, strict=True)
    )


def _numbers(column: Column) -> Floats:
    if column.levels is None:
        return column.values
    numbers = [parse_plain_number(level) for level in column.levels]
    for level, number in zip(column.levels, numbers, strict=True):
        if not np.isfinite(number):
            raise SvmLabError(
                f"The model takes numbers in {quote(column.name)}, and the data has {quote(level)} there. "
                "Correct it, or leave the cell empty."
            )
    return column.recoded(numbers)


def _codes(levels: Sequence[str], column: Column, notes: list[str]) -> Floats:
    """The index in `levels` of each value, or -1. A value may be spelled in another case, or as a number."""
    exact = {level: [code] for code, level in enumerate(levels) if column.levels is not None}
    alike: dict[str, list[int]] = {}
    for code, level in enumerate(levels):
        number = parse_plain_number(level.replace(",", ".")) if column.levels is None else np.nan
        alike.setdefault(name_key(level) if np.isnan(number) else format_exact(number), []).append(code)
    if column.levels is None:
        numbers = np.unique(column.known())
        places = np.where(np.isnan(column.values), np.nan, np.searchsorted(numbers, column.values))
        column = Column(name=column.name, values=places, levels=tuple(map(format_exact, numbers)))

    codes, unseen = [], []
    for value in column.levels or ():
        found = exact.get(value) or alike.get(name_key(value), [-1])
        if len(found) > 1:
            raise SvmLabError(
                f"{quote(value)} in {quote(column.name)} could be any of the model's values "
                f"{format_list(levels[code] for code in found)}. Spell it as one of them, with ' before a number."
            )
        codes.append(found[0])
        if found[0] < 0:
            unseen.append(value)
    if unseen:
        notes.append(f"The model never saw {format_list(unseen)} in {quote(column.name)}: no indicator is set.")
    return column.recoded(codes)
