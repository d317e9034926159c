"""What a column is used for, and whether its values are numbers or categories."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ..base.errors import SvmLabError
from ..base.formatting import format_exact, parse_plain_number
from ..base.wording import quote
from .table import Column


class Role(StrEnum):
    """The values are stored in documents."""

    FEATURE = "feature"
    TARGET = "target"
    IGNORED = "ignored"
    ID = "id"
    WEIGHT = "weight"

    @property
    def is_excluded(self) -> bool:
        """Whether the column has no effect on the model."""
        return self in (Role.IGNORED, Role.ID)


@dataclass(frozen=True)
class ColumnRole:
    """A column's role and type. A categorical target is classified, and a numeric one is regressed."""

    role: Role
    categorical: bool


@dataclass(frozen=True, kw_only=True)
class ColumnSummary:
    """What a user needs in order to choose a column's role."""

    name: str
    role: ColumnRole
    holds_text: bool  # so that it cannot be numeric
    values: str  # their range, or the first few
    missing: int

    @classmethod
    def of(cls, column: Column, role: ColumnRole) -> "ColumnSummary":
        known = column.known()
        return cls(
            name=column.name,
            role=role,
            holds_text=not column.problem and _first_word(column) is not None,
            values=_describe_values(column),
            missing=len(column.values) - len(known),
        )


def with_type(column: Column, categorical: bool) -> Column:
    """The column with categories or with numbers. Raises SvmLabError where text would have to become a number."""
    if categorical == (column.levels is not None):
        return column
    if categorical:
        numbers = np.unique(column.known())
        if not len(numbers):
            return column
        codes = np.where(np.isnan(column.values), np.nan, np.searchsorted(numbers, column.values))
        return replace(column, values=codes, levels=tuple(map(format_exact, numbers + 0.0)), index=None, labels=None)
    if (word := _first_word(column)) is not None:
        raise SvmLabError(f"The column {quote(column.name)} holds text, such as {quote(word)}, so it is not numeric.")
    return replace(column, values=column.recoded(list(map(parse_plain_number, column.levels or ()))), levels=None)


def _first_word(column: Column) -> str | None:
    """The first category that does not spell a finite number."""
    return next((level for level in column.levels or () if not np.isfinite(parse_plain_number(level))), None)


def _describe_values(column: Column) -> str:
    if column.levels is not None:
        first = ", ".join(column.levels[:4])
        return first if len(column.levels) <= 4 else f"{len(column.levels):,} values: {first}, …"
    known = column.known()
    if not len(known):
        return ""
    low, high = known.min(), known.max()
    if ((known == low) | (known == high)).all():
        return ", ".join(f"{value:g}" for value in dict.fromkeys((low, high)))
    return f"{low:g} to {high:g}"
