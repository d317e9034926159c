"""Saving points as CSV or LIBSVM, and any rows as CSV."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import SvmLabError
from ..table import Column, number_text
from ..wording import quoted
from .cells import MISSING, is_number, needs_guard
from .files import PathLike, write_atomically


def write_points(path: PathLike, columns: Sequence[Column], target: Column) -> None:
    """Save the points in the format that the suffix names."""
    suffix = Path(path).suffix.lower()
    if suffix == ".csv":
        every = [*columns, target]
        rows = [[_guarded(column.name) for column in every], *zip(*map(_cells, every), strict=True)]
        text = _joined(rows)
    elif suffix in (".libsvm", ".svm", ".svmlight"):
        text = _libsvm_text(columns, target)
    else:
        raise SvmLabError(f"Cannot save points as {Path(path).name}. End the name in .csv or .libsvm.")
    write_atomically(path, text.encode())


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV. Text that a spreadsheet would run or convert gets a leading apostrophe."""
    return _joined([_cell(value) for value in row] for row in rows)


def _cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, str) and not re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[+-]?[0-9]+)?", value):
        return _guarded(value) if value else ""
    return str(value)


def _guarded(text: str) -> str:
    return f"'{text}" if needs_guard(text) else text


def _cells(column: Column) -> list[str]:
    levels = [_guarded(level) for level in column.levels or ()]
    return [
        "NA" if math.isnan(value) else levels[int(value)] if levels else number_text(value)
        for value in column.values.tolist()
    ]


def _joined(rows: Iterable[Sequence[str]]) -> str:
    lines = []
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(row)  # its own line end makes it quote both CR and LF
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def _libsvm_text(columns: Sequence[Column], target: Column) -> str:
    unfit = [column.name for column in columns if column.levels is not None]
    unfit += [
        level
        for level in target.as_target().levels or ()
        if not re.fullmatch(r"\w[\w.+-]*", level) or level in MISSING or is_number(level) or needs_guard(level)
    ]
    if unfit:
        raise SvmLabError(f"A LIBSVM file holds numbers and one-word classes, so not {quoted(unfit[0])}. Save as .csv.")
    rows = zip(_cells(target.as_target()), *(column.values.tolist() for column in columns), strict=True)
    # The last column is written even where it is zero, to keep the width.
    return "".join(
        " ".join([label, *(f"{j}:{number_text(v)}" for j, v in enumerate(row, 1) if v or j == len(row))]) + "\n"
        for label, *row in rows
    )
