"""Deciding whether a column of cells holds numbers or text. A column of numbers never becomes text in silence."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from ...base import limits
from ...base.arrays import Floats
from ...base.errors import Remedy, SvmLabError
from ...base.wording import format_list, quote
from ..cells import MISSING, MISSING_NUMBER, is_bound, is_number, read_number, split_unit, strip_text_marker
from ..read_options import ReadOptions, option_name
from ..table import Column
from .columns import ColumnCells

_FEW_VALUES = 10  # more distinct numbers than this are measurements, and not codes
_DIVISORS = {"%": 100, "‰": 1000}
_MEASUREMENT = re.compile(r"[-+]?\d[\d.,]*\s*[^\d\s]{1,8}")


def parse_columns(
    names: Sequence[str],
    gathered: Sequence[ColumnCells],
    lines: Sequence[int],
    options: ReadOptions,
    notes: list[str],
    likely: str | None,
    row_noun: str = "Line",
) -> list[Column]:
    """Type each column of a format that declares no types. `likely` is the decimal mark that the format suggests."""
    decimal = options.decimal or decimal_mark(gathered, lines, likely)
    if decimal == ",":
        notes.append("Read the comma as the decimal mark.")
    parser = ColumnParser(lines=lines, decimal=decimal, missing=options.missing, row_noun=row_noun)
    return [parser.parse(name, cells) for name, cells in zip(names, gathered, strict=True)]


def decimal_mark(columns: Sequence[ColumnCells], lines: Sequence[int], likely: str | None) -> str:
    """The mark that some number proves. 1.234 and 1,234 prove nothing, and then `likely` decides."""
    doubts: dict[str, tuple[int, str]] = {}
    for column in sorted(columns, key=lambda column: column.numbers is None):
        for line, cell in zip(lines, column, strict=True):
            if "." in cell or "," in cell:
                fits = [mark for mark in ".," if not math.isnan(read_number(cell, mark))]
                if not fits:
                    break  # a text column proves nothing
                if len(fits) == 1:
                    return fits[0]
                doubts.setdefault("," if "," in cell else ".", (line, cell))
    if set(doubts) <= {likely}:
        return likely or "."
    line, cell = doubts.get(",") or doubts["."]
    raise SvmLabError(
        f"Line {line} has {quote(cell)}, where the mark could set off decimals or thousands. Say whether "
        f"the decimal mark is '.' or ',' with {option_name('decimal')}.",
        Remedy.CHOOSE_DECIMAL_MARK,
    )


@dataclass(frozen=True, kw_only=True)
class ColumnParser:
    """Turns the cells of one file into columns. A fault becomes a column's `problem`, so that it can be ignored."""

    lines: Sequence[int]
    decimal: str = "."
    missing: Collection[str] | None = None  # the user's marks, in place of the usual ones
    usual_marks: Collection[str] = MISSING
    format_marks: Collection[str] = ("",)  # which are missing whatever the user says
    row_noun: str = "Line"

    @cached_property
    def _marks(self) -> frozenset[str]:
        return frozenset({*self.format_marks, *(self.usual_marks if self.missing is None else self.missing)})

    def parse(self, name: str, cells: ColumnCells, declared_numeric: bool = False) -> Column:
        """The column as numbers, or else as text."""
        return replace(self._typed(name, cells, declared_numeric), written=cells.written())

    def _typed(self, name: str, cells: ColumnCells, declared_numeric: bool) -> Column:
        if cells.numbers is not None and self.decimal == ".":
            values, units = np.concatenate(cells.numbers), set[str]()
        else:
            values = np.fromiter((read_number(cell, self.decimal) for cell in cells), np.float64, len(self.lines))
            failed = zip(self.lines, cells, np.isnan(values).tolist(), strict=True)
            if words := [(line, cell) for line, cell, is_nan in failed if is_nan and not self._is_missing(cell)]:
                return self._with_words(name, cells, values[~np.isnan(values)], words, declared_numeric)
            units = {split_unit(cell)[1] for cell, value in zip(cells, values.tolist(), strict=True) if abs(value) > 0}
        if np.isinf(values).any():
            row = int(np.isinf(values).argmax())
            return self._not_a_number(name, cells, self.lines[row], next(islice(cells, row, None)))
        column = Column(name=name, values=values)
        return self._with_units(column, cells, units) if any(units) else column

    def parse_text(self, name: str, cells: Iterable[str]) -> Column:
        seen: dict[str, int] = {}
        codes = np.fromiter((seen.setdefault(cell, len(seen)) for cell in cells), np.int64)
        texts = [None if cell in self._marks else strip_text_marker(cell) for cell in seen]
        levels = sorted({text for text in texts if text is not None})
        indices: dict[str | None, int] = {level: index for index, level in enumerate(levels)}
        values = np.array([indices.get(text, np.nan) for text in texts], dtype=np.float64)[codes]
        # NA may be North America, where nobody would name a class ? or NaN.
        marks = [cell for cell in ("NA", "N/A", "n/a", "NULL", "null") if cell in seen and cell in self._marks]
        note = f"Read {format_list(marks)} in {quote(name)} as missing. If it is a value, use {option_name('missing')}."
        guessed = bool(marks and levels) and self.missing is None
        return Column(name=name, values=values, levels=tuple(levels) or None, note=note if guessed else "")

    def _is_missing(self, cell: str) -> bool:
        return cell in self._marks or (self.missing is None and (cell in MISSING or cell.lower() in MISSING_NUMBER))

    def _with_words(
        self, name: str, cells: ColumnCells, numbers: Floats, words: list[tuple[int, str]], declared_numeric: bool
    ) -> Column:
        """A column in which some cells are not numbers: text, or numbers with a fault."""
        if declared_numeric or all(is_number(cell) for _, cell in words):  # the latter with the other decimal mark
            return self._not_a_number(name, cells, *words[0])
        column = self.parse_text(name, cells)
        levels = column.levels or ()
        if len(levels) > _FEW_VALUES and all(map(_MEASUREMENT.fullmatch, levels)) and not len(numbers):
            doubt = (
                f"{quote(name)} has values such as {quote(levels[0])}, which are read as {len(levels):,} categories. "
                f"If they are measurements, remove the unit, or leave the column out with {option_name('ignore')}."
            )
            return replace(column, doubt=doubt)
        if not len(numbers) or words[0][1].startswith("'"):
            return column
        mostly = len(numbers) > len(words)
        measured = len(np.unique(numbers)) > _FEW_VALUES or bool(np.any(numbers != np.round(numbers)))
        if (mostly or measured) and (bound := next((word for word in words if is_bound(word[1])), None)):
            return self._not_a_number(name, cells, *bound)
        stray = len(words) <= max(1, len(numbers) // 10) < len(numbers)
        # Ticket numbers and postcodes mix digits with letters, and hardly repeat, so they are left out as names.
        distinct_words = len({cell for _, cell in words})
        names_rows = distinct_words > _FEW_VALUES and len(levels) > max(limits.CLASSES, len(self.lines) / 2)
        if measured and (stray or (mostly and not names_rows)):
            return self._not_a_number(name, cells, *words[0])
        line, cell = words[0]
        doubt = (
            f"{quote(name)} is mostly numbers, but {self.row_noun.lower()} {line} has {quote(cell)}, so its values are "
            f"read as categories. If that marks a missing value, name it with {option_name('missing')}."
        )
        return replace(column, doubt=doubt) if mostly else column

    def _with_units(self, column: Column, cells: ColumnCells, units: set[str]) -> Column:
        as_text = self.parse_text(column.name, cells)
        if len(units) > 1:
            mixed = format_list(unit or "none" for unit in sorted(units))
            problem = (
                f"The column {quote(column.name)} mixes the units {mixed}. "
                f"Use one unit, or leave the column out with {option_name('ignore')}."
            )
            return replace(as_text, problem=problem)
        unit = units.pop()
        if divisor := _DIVISORS.get(unit):  # as a workbook stores it, so that both give a model the same numbers
            note = f"Read {quote(column.name)} as numbers, with {divisor}{unit} as 1."
            return replace(column, values=column.values / divisor, note=note, labels=as_text)
        return replace(column, note=f"Read {quote(column.name)} as numbers, without the sign {unit}.", labels=as_text)

    def _not_a_number(self, name: str, cells: ColumnCells, line: int, cell: str) -> Column:
        problem = (
            f"{self.row_noun} {line} has {quote(cell)} in {quote(name)}, a column of finite numbers with the decimal "
            f"mark {self.decimal!r}. Correct it, name it with {option_name('missing')}, or leave the column out with "
            f"{option_name('ignore')}."
        )
        return replace(self.parse_text(name, cells), problem=problem)
