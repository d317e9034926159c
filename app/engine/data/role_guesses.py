"""Guessing from a column's name and values whether it is the target, or should not be a feature."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum

import numpy as np

from ..base import limits
from .cells import is_date_or_time
from .role_doubts import ENOUGH_ROWS
from .roles import Role
from .table import TARGET_NAMES, Column, Table, name_key

_ID_NAMES = re.compile(r"id|uuid|row[ _.]?(names?|id|number|no\.?)|unnamed: 0")
_KEY_NAMES = re.compile(r"(?i:.*[ _.-]id|id[ _.-].*)|.*[a-z]I[dD]")
_COUNTER_NAMES = re.compile(r"#|index|idx|row|no\.?|nr\.?|number|obs|case|sample")


class Exclusion(StrEnum):
    """Why a column is not a feature. The value completes a note."""

    CHOSEN = "it is to be ignored"
    LABELS = "novelty detection uses no labels"
    WEIGHTS = "it holds the weights of the rows"
    DECLARED = "the file says that it is not a feature"
    EMPTY = "it has no values"
    IDENTIFIER = "it identifies the rows"
    COUNTER = "it numbers the rows"
    DATES = "it holds dates, times or durations. To use them, turn them into numbers"
    UNIQUE_TEXT = "its text differs in every row"
    VARIED_TEXT = "its text differs in most rows"

    @property
    def role(self) -> Role:
        if self is Exclusion.WEIGHTS:
            return Role.WEIGHT
        return Role.ID if self in (Exclusion.IDENTIFIER, Exclusion.COUNTER, Exclusion.UNIQUE_TEXT) else Role.IGNORED


def exclusions(table: Table, roles: Mapping[str, Role]) -> dict[Column, Exclusion]:
    """The columns that are not features, by the user's `roles` or else by a guess."""
    reasons = {}
    for column in table.columns:
        if column.name not in roles or column.name == table.weights:
            reason = reason_to_ignore(column, table)
        else:
            reason = {Role.IGNORED: Exclusion.CHOSEN, Role.ID: Exclusion.IDENTIFIER}.get(roles[column.name])
        if reason is not None:
            reasons[column] = reason
    return reasons


def guess_target(columns: Sequence[Column], usually_last: bool = False) -> Column:
    """The likeliest target. With `usually_last`, only a column called class, label or target beats the last one."""
    by_name = {name_key(column.name): column for column in columns}
    first, last = columns[0], columns[-1]
    if name_key(last.name) in TARGET_NAMES:
        return last
    if usually_last:
        return next((by_name[name] for name in TARGET_NAMES[:4] if name in by_name), last)
    # Beside x and a third column, y is a coordinate.
    for name in TARGET_NAMES if "x" in by_name and len(columns) > 2 else (*TARGET_NAMES, "y"):
        if name in by_name:
            return by_name[name]
    texts = [column for column in columns if column.levels is not None]
    if texts == [first] and first.looks_like_classes() and not last.looks_like_classes():
        return first
    return last


def reason_to_ignore(column: Column, table: Table) -> Exclusion | None:
    """Why a column should not be a feature, if there is a reason."""
    if column.name == table.weights:
        return Exclusion.WEIGHTS
    if column.name in table.ignored:
        return Exclusion.CHOSEN
    if column.name in table.meta:
        return Exclusion.DECLARED
    if table.sparse:
        return None
    key, first = name_key(column.name), column is table.columns[0]
    known = column.known()
    if not len(known):
        return Exclusion.EMPTY
    if _ID_NAMES.fullmatch(key):
        return Exclusion.IDENTIFIER
    if column.levels is not None:
        if all(map(is_date_or_time, column.levels)):
            return Exclusion.DATES
        distinct = len(np.unique(known))
        if distinct == len(known) >= ENOUGH_ROWS and len(table.columns) > 2:
            return Exclusion.UNIQUE_TEXT
        if distinct > max(limits.CLASSES, len(known) / 2):
            return Exclusion.VARIED_TEXT
    if _KEY_NAMES.fullmatch(column.name) and len(np.unique(known)) == table.rows:
        return Exclusion.IDENTIFIER if column.levels or np.all(known == np.round(known)) else None
    unnamed = first and not table.named and table.rows >= ENOUGH_ROWS and len(table.columns) > 3
    if (unnamed or _COUNTER_NAMES.fullmatch(key)) and len(table.columns) > 2:
        counts = known[0] in (0, 1) and np.array_equal(known, known[0] + np.arange(table.rows))
        return Exclusion.COUNTER if counts else None
    return None
