"""A file's columns as they were read, before any of them is given a role."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base import limits
from ..base.arrays import AnyArray, Floats, Ints
from ..base.errors import SvmLabError
from ..base.formatting import format_exact, parse_plain_number
from ..base.wording import format_list, quote

DEFAULT_TARGET = "label"  # in a file that names no columns; the others are x1, x2, ... by position
TARGET_NAMES = ("label", "labels", "target", "class", "outcome", "response", "species", "diagnosis")
_PADDED_NUMBER = re.compile(r"\+|0\d")
_SAMPLED_CELLS = 2000


@dataclass(frozen=True, eq=False, kw_only=True)
class Column:
    """`values` holds numbers, or indices into the sorted `levels` of a text column. NaN is missing."""

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None
    index: int | None = None  # in a LIBSVM file
    note: str = ""  # what was assumed in reading it
    doubt: str = ""  # what may have been assumed wrongly
    problem: str = ""  # why it cannot be used; the file is refused unless the column is ignored
    labels: "Column | None" = None  # numbers with a unit, such as 10%, as text, in case they name classes or categories
    written: Iterable[str] | None = None  # each cell as the file spells it; it can be iterated many times

    def texts(self) -> list[str]:
        """The exact text of each cell, such as 007. Where the file had no text, a missing value is empty."""
        if self.written is not None:
            return list(self.written)
        if self.levels is None:
            return ["" if math.isnan(value) else format_exact(value) for value in self.values.tolist()]
        return [self.levels[int(value)] if value >= 0 else "" for value in self.values.tolist()]

    @property
    def may_be_numeric_code(self) -> bool:
        """Whether it holds whole numbers that would lose a leading zero, a plus sign or digits, as IDs can."""
        if self.written is None or self.levels is not None or not (np.nan_to_num(self.values) % 1 == 0).all():
            return False
        sampled = itertools.islice(self.written, _SAMPLED_CELLS)
        return bool((np.abs(self.values) >= 2**53).any()) or any(map(_PADDED_NUMBER.match, sampled))

    def cells(self) -> AnyArray:
        """The values as users know them: text, whole numbers or fractions. None may be missing."""
        if self.levels is not None:
            return np.array(self.levels)[self.values.astype(np.int64)]
        return self.values.astype(np.int64) if _whole(self.values) else self.values

    def known(self) -> Floats:
        """The values that are not missing."""
        return self.values[~np.isnan(self.values)]

    def as_target(self) -> "Column":
        """Classes that a format declares as "0" and "1" are the numbers that a CSV file would hold."""
        if self.labels is not None and len(self.labels.levels or ()) <= max(2, min(10, len(self.values) // 2)):
            return self.labels
        numbers = [parse_plain_number(level) for level in self.levels or ()]
        if not numbers or tuple(map(format_exact, numbers)) != self.levels or not np.isfinite(numbers).all():
            return self
        return Column(name=self.name, values=self.recoded(numbers), written=self.written)

    def recoded(self, codes: Sequence[float]) -> Floats:
        """A text column's values, with `codes[i]` for level i."""
        return np.append(codes, np.nan)[np.nan_to_num(self.values, nan=-1).astype(np.int64)]

    def looks_like_classes(self) -> bool:
        """Whether a few values recur, as class labels do and measurements do not."""
        known = self.known()
        distinct = len(np.unique(known))
        if self.levels is not None:
            return distinct <= limits.CLASSES
        if distinct <= 2:
            return True
        most = limits.CLASSES if len(known) >= 20 * distinct and np.ptp(known) == distinct - 1 else 10
        return _whole(known) and distinct <= most and len(known) >= 2 * distinct


@dataclass(frozen=True, eq=False)
class Table:
    """The columns of a file, with what its format declares about them."""

    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()  # what the reader assumed or left out
    named: bool = True  # False where the file had no header, so that columns match by position
    target: str | None = None  # the column that the format itself declares as the target
    sparse: bool = False  # columns past the last one are all zero, as in LIBSVM files
    meta: tuple[str, ...] = ()  # columns that the format itself declares to be no features
    positions: Ints | None = None  # each row's place in the file, from 0, where empty rows were left out
    doubts: tuple[str, ...] = ()  # guesses that may well be wrong, each with the option that settles it
    target_is_last: bool = False  # by the format's convention, where it declares none
    ignored: tuple[str, ...] = ()  # columns that the user left out
    weights: str | None = None  # the column that the user named as the rows' weights
    sheet: str | None = None  # the sheet or the array that was read
    guessed_encoding: bool = False  # as Windows-1252, in which nearly any bytes are text

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def empty_rows(self) -> int:
        """How many empty rows stood among the data."""
        return 0 if self.positions is None else int(self.positions[-1]) + 1 - self.rows

    @property
    def invites_options(self) -> bool:
        """Whether a value may read differently under another encoding or other marks of a missing value."""
        return self.guessed_encoding or any(column.note and column.levels for column in self.columns)

    @cached_property
    def indexed(self) -> dict[int, Column]:
        """The columns of a LIBSVM file by their indices, which rise from 0 or 1 without a gap."""
        return {column.index: column for column in self.columns if column.index is not None}

    @cached_property
    def index_span(self) -> tuple[int, int] | None:
        """The first and the last index of a LIBSVM file."""
        return (min(self.indexed), max(self.indexed)) if self.indexed else None

    def column(self, name: str) -> Column | None:
        """The column of this name, or else the only one that differs from it in case and spaces alone."""
        if name in self._by_name:
            return self._by_name[name]
        alike = self._by_key.get(name_key(name), [])
        return alike[0] if len(alike) == 1 else None

    def find(self, key: str | int, role: str) -> Column:
        """The column that a user gave by its name or its index. `role` completes "Choose the column ..."."""
        count = len(self.columns)
        if isinstance(key, str):
            if column := self.column(key):
                return column
            if re.fullmatch(r"-?[0-9]{1,9}", key.strip()):  # as typed on a command line
                return self.find(int(key), role)
            names = format_list((column.name for column in self.columns), 20)
            raise SvmLabError(f"There is no column called {quote(key)}. Choose the column {role} from {names}.")
        if isinstance(key, bool) or not isinstance(key, int | np.integer) or not -count <= key < count:
            raise SvmLabError(f"There is no column {key!r}. Give a name, or an index from 0 to {count - 1}.")
        return self.columns[key]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_key(self) -> dict[str, list[Column]]:
        alike: dict[str, list[Column]] = {}
        for column in self.columns:
            alike.setdefault(name_key(column.name), []).append(column)
        return alike


def name_key(name: str) -> str:
    """What two spellings of a name share when they differ only in letter case and stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def default_name(index: int) -> str:
    return f"x{index + 1}"


def _whole(values: Floats) -> bool:
    return bool(np.all(values == np.round(values)) and np.all(np.abs(values) < 2**53))
