"""Warnings where a guess about the role of a column or a row may well be wrong. Each says how to settle it."""

from collections.abc import Sequence

import numpy as np

from ..base.wording import format_list, quote
from .read_options import option_name
from .table import TARGET_NAMES, Column, Table, name_key

ENOUGH_ROWS = 8  # in fewer, a column can count up, have two values or never repeat by chance
_SUMMARY_WORDS = ("total", "totals", "grand total", "sum", "mean", "average")
_EXERCISE_ROWS = 15  # a textbook's points in the plane have whole coordinates


def target_doubts(chosen: Column, usable: Sequence[Column], table: Table) -> list[str]:
    """A doubt where the target was guessed, and another column would do as well or better."""
    if 2 * (filled := len(chosen.known())) < table.rows and name_key(chosen.name) not in TARGET_NAMES:
        return [
            f"The target was guessed to be {quote(chosen.name)}, but only {filled:,} of the {table.rows:,} rows have "
            f"a value in it, and the rest are left out. Choose another with {option_name('target')}."
        ]
    candidates = [column.name for column in usable if column is not chosen and _rivals(column, chosen, usable, table)]
    if not candidates:
        return []
    others = f"{'any of ' if len(candidates) > 1 else ''}{format_list(candidates, 3)}"
    return [
        f"The target was guessed to be {quote(chosen.name)}, but it could be {others}. "
        f"Choose with {option_name('target')}."
    ]


def id_doubts(table: Table, inputs: Sequence[Column]) -> list[str]:
    """A doubt where the first column is a feature, and has the look of an ID."""
    first = table.columns[0]
    is_exercise = len(inputs) == 2 and table.rows <= _EXERCISE_ROWS
    if (
        table.sparse
        or table.rows < ENOUGH_ROWS
        or len(inputs) < 2
        or is_exercise
        or first is not inputs[0]
        or first.levels
    ):
        return []
    if _count_values(first) < table.rows or not np.array_equal(first.values, first.values.round()):
        return []
    return [
        f"The first column, {quote(first.name)}, has a different whole number in every row, and is used as a feature. "
        f"If it is an ID, leave it out with {option_name('ignore')}."
    ]


def total_doubts(table: Table) -> list[str]:
    """A doubt where the last row is labelled as a summary of the others."""
    for column in table.columns:
        last = column.values[-1]
        if column.levels and last >= 0 and np.count_nonzero(column.values == last) == 1:
            word = column.levels[int(last)]
            if name_key(word).rstrip(":") in _SUMMARY_WORDS:
                return [
                    f"The last row is labelled {quote(word)}, and is used as a point. If it is a summary, remove it."
                ]
    return []


def _rivals(column: Column, chosen: Column, usable: Sequence[Column], table: Table) -> bool:
    by_name = table.named and name_key(chosen.name) in (*TARGET_NAMES, "y")
    if table.target_is_last:  # only a telling name speaks against the format's convention
        return column is usable[-1] or (name_key(column.name) in TARGET_NAMES and not by_name)
    if by_name or table.rows < ENOUGH_ROWS:
        return False
    if column is usable[0] and column.looks_like_classes() and (column.levels or not chosen.looks_like_classes()):
        return 1 < _count_values(column) <= table.rows / 2
    return _count_values(column) == 2 and _count_values(chosen) != 2


def _count_values(column: Column) -> int:
    return len(np.unique(column.known()))
