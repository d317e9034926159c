"""Saving points as CSV or LIBSVM, and any rows as CSV."""

import csv
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from ..base.arrays import Ints, Label
from ..base.errors import SvmLabError
from ..base.files import PathLike, write_atomically
from ..base.formatting import format_exact
from ..base.wording import quote
from ..data import class_names
from ..data.cells import is_number, needs_text_marker
from ..data.table import Column
from .models.libsvm.layout import are_libsvm_labels
from .models.libsvm.sidecars import write_all


class Verbatim(str):
    """A cell from the user's file, such as the ID 007. It is changed only if it could run as a formula."""


def write_points(
    path: PathLike,
    columns: Sequence[Column],
    target: Column | None,
    classify: bool = False,
    excluded: Sequence[Column] = (),
    weights: Column | None = None,
) -> list[str]:
    """Save the points in the format that the suffix names, and return notes on opening the file.

    `classify` says that a numeric target holds classes. A CSV file starts with the `excluded` columns, which a LIBSVM
    file leaves out.
    """
    suffix = Path(path).suffix.lower()
    if suffix == ".csv":
        every = [*columns, *filter(None, (weights, target))]
        cells = [*(list(map(_inert, column.texts())) for column in excluded), *map(_cells, every)]
        rows = [[_guarded(column.name) for column in (*excluded, *every)], *zip(*cells, strict=True)]
        write_atomically(path, _joined(rows).encode())
    elif suffix not in (".libsvm", ".svm", ".svmlight"):
        raise SvmLabError(f"Cannot save points as {Path(path).name}. End the name in .csv or .libsvm.")
    elif weights is not None and (weights.values != 1).any():
        raise SvmLabError("A LIBSVM file has no weights, and these points have. Save as .csv.")
    else:
        _write_libsvm(
            Path(path), columns, target or Column(name="label", values=np.ones(len(columns[0].values))), classify
        )
        return []
    return [] if weights is None else [f"When you open it, give the column {quote(weights.name)} the role Weight."]


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV. Text that a spreadsheet would run or convert gets a leading apostrophe."""
    return _joined([_cell(value) for value in row] for row in rows)


def csv_of_columns(headings: Sequence[str], columns: Sequence[Column], rows: Ints) -> str:
    """These rows of the columns as CSV. A column that has the file's own text keeps it."""
    cells = []
    for column in columns:
        if column.written is not None:
            texts = column.texts()
            cells.append([_inert(texts[row]) for row in rows.tolist()])
        else:
            levels = column.levels and tuple(map(_cell, column.levels))
            cells.append(Column(name=column.name, values=column.values[rows], levels=levels).texts())
    return _joined([list(map(_cell, headings)), *zip(*cells, strict=True)])


def _cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, Verbatim):
        return _inert(value)
    if isinstance(value, str) and not re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[+-]?[0-9]+)?", value):
        return _guarded(value) if value else ""
    return str(value)


def _inert(text: str) -> str:
    runs = text.lstrip().startswith(("=", "+", "-", "@")) and len(text) > 1 and not is_number(text)
    return f"'{text}" if runs else text


def _guarded(text: str) -> str:
    return f"'{text}" if needs_text_marker(text) else text


def _cells(column: Column) -> list[str]:
    levels = [_guarded(level) for level in column.levels or ()]
    return [
        "NA" if math.isnan(value) else levels[int(value)] if levels else format_exact(value)
        for value in column.values.tolist()
    ]


def _joined(rows: Iterable[Sequence[str]]) -> str:
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(rows)  # its own line end makes it quote both CR and LF
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def _write_libsvm(path: Path, columns: Sequence[Column], target: Column, classify: bool) -> None:
    for column in (*columns, target):
        if column.levels is not None and column is not target:
            raise SvmLabError(f"A LIBSVM file holds only numbers, and {quote(column.name)} is text. Save as .csv.")
        if np.isnan(column.values).any():
            raise SvmLabError(f"A LIBSVM file has no missing values, and {quote(column.name)} has. Save as .csv.")
    distinct, numbers = np.unique(target.values, return_inverse=True)
    classes: list[Label] = []
    if target.levels is not None:
        classes = [target.levels[int(level)] for level in distinct]
    elif classify and not are_libsvm_labels(distinct):
        classes = distinct.tolist()
    content = _libsvm_text(columns, numbers.tolist() if classes else target.values.tolist()).encode()
    write_all(path, content, {class_names.KIND: class_names.label_map(content, classes)} if classes else {})


def column_indices(columns: Sequence[Column]) -> list[int]:
    """Each column's index in a LIBSVM file: the one that it was read from, or else the next after all of those."""
    free = itertools.count(1 + max((column.index or 0 for column in columns), default=0))
    return [next(free) if column.index is None else column.index for column in columns]


def _libsvm_text(columns: Sequence[Column], labels: list[float]) -> str:
    by_index = dict(zip(column_indices(columns), columns, strict=True))
    indices = sorted(by_index)
    ends = (0, max(indices, default=0))  # written even where they are zero, to keep the width
    lines = []
    for label, *row in zip(labels, *(by_index[j].values.tolist() for j in indices), strict=True):
        pairs = (f"{j}:{format_exact(x)}" for j, x in zip(indices, row, strict=True) if x or j in ends)
        lines.append(" ".join([format_exact(label), *pairs]) + "\n")
    return "".join(lines)
