"""Rows of cells become typed columns, a block at a time so that other threads keep running."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias

import numpy as np

from ...base import limits
from ...base.arrays import Floats, Ints
from ...base.errors import Remedy, SvmLabError
from ...base.wording import quote
from ..cells import MISSING, MISSING_NUMBER, read_number, strip_text_marker
from ..table import Column

Row: TypeAlias = tuple[int, list[str]]  # a line number and the cells there
_BLOCK_CELLS = 10_000


class ColumnCells:
    """One column's cells. Each block is kept as one string, far smaller than a string for each cell."""

    def __init__(self) -> None:
        self._blocks: list[str] = []
        self.numbers: list[Floats] | None = []  # None once a cell is not a plain number

    def add(self, cells: Sequence[str]) -> None:
        self._blocks.append("\0".join(cells))
        if self.numbers is not None:
            try:
                self.numbers.append(np.array(cells, dtype=np.float64))
            except ValueError:
                self.numbers = None
            if "_" in self._blocks[-1]:  # Python reads 1_2 as 12
                self.numbers = None

    def __iter__(self) -> Iterator[str]:
        for block in self._blocks:
            yield from map(str.strip, block.split("\0"))


class EmptyRows:
    """Takes the empty rows out of a file's rows, and remembers where they stood."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}  # by line, since a quoted cell can span lines

    def skip(self, rows: Iterable[Row]) -> Iterator[Row]:
        for number, (line, cells) in enumerate(rows):
            if any(map(str.strip, cells)):
                self._numbers[line] = number
                yield line, cells

    def above(self, line: int) -> int:
        """How many empty rows stood above the row on this line."""
        return self._numbers[line] - sum(earlier < line for earlier in self._numbers)

    def positions(self, lines: Sequence[int], header: int | None = None) -> Ints | None:
        """`Table.positions` of the rows on `lines`, counted from below the line of a `header`, if there is one."""
        # A header that `skip` never saw stood just above its rows.
        first = self._numbers[lines[0]] if header is None else self._numbers.get(header, -1) + 1
        if self._numbers[lines[-1]] - first + 1 == len(lines):
            return None
        return np.array([self._numbers[line] - first for line in lines], dtype=np.int64)


def gather(rows: Iterable[Row], width: int) -> tuple[list[int], list[ColumnCells]]:
    """The line numbers and columns of rows that all have `width` cells."""
    limits.check_shape(1, width)
    lines: list[int] = []
    columns, rows = [ColumnCells() for _ in range(width)], iter(rows)
    while block := list(islice(rows, max(8, _BLOCK_CELLS // width))):
        check_growth(len(lines) + len(block), width)
        for line, row in block:
            if len(row) != width:
                raise SvmLabError(
                    f"Line {line} has {len(row)} cells where {width} are expected. "
                    "Complete or remove the line, and put quotes round cells that hold the separator."
                )
            lines.append(line)
        for column, cells in zip(columns, zip(*(row for _, row in block), strict=True), strict=True):
            column.add(cells)
    if not lines:
        raise SvmLabError("The data has no rows. Give it one row for each point.")
    return lines, columns


def check_growth(rows: int, width: int) -> None:
    """Stop a file that is still being read, whose full size is not known."""
    if rows > limits.ROWS:
        raise SvmLabError(f"The data has more rows than the limit of {limits.ROWS:,}. Use a part of it.")
    limits.check_shape(rows, width)


def decimal_mark(columns: Sequence[ColumnCells], lines: list[int], likely: str | None) -> str:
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
        "the decimal mark is '.' or ',': in the import dialog, with --decimal, or with decimal= in read_data.",
        Remedy.CHOOSE_DECIMAL_MARK,
    )


def number_column(name: str, cells: ColumnCells, lines: list[int], decimal: str, sure: bool) -> Column | None:
    """The column as numbers. None if it is text, which it cannot be if the format is `sure`."""
    if cells.numbers is not None and decimal == ".":
        values = np.concatenate(cells.numbers)
    else:
        values = np.fromiter((read_number(cell, decimal) for cell in cells), np.float64, len(lines))
        odd = [
            (line, cell)
            for line, cell, failed in zip(lines, cells, np.isnan(values).tolist(), strict=True)
            if failed and cell not in MISSING and cell.lower() not in MISSING_NUMBER
        ]
        if odd:
            known = values[~np.isnan(values)]
            measured = len(np.unique(known)) > 10 or bool(np.any(known != np.round(known)))
            stray = len(odd) <= max(1, len(known) // 10) < len(known) and not odd[0][1].startswith("'")
            if sure or (measured and stray) or all(math.isfinite(_either(cell)) for _, cell in odd):
                raise _no_number(name, *odd[0], decimal)
            return None
    if np.isinf(values).any():
        row = int(np.isinf(values).argmax())
        raise _no_number(name, lines[row], next(islice(cells, row, None)), decimal)
    return Column(name=name, values=values)


def text_column(name: str, cells: Iterable[str], missing: Collection[str] = MISSING) -> Column:
    seen: dict[str, int] = {}
    codes = np.fromiter((seen.setdefault(cell, len(seen)) for cell in cells), np.int64)
    texts = [None if cell in missing else strip_text_marker(cell) for cell in seen]
    levels = sorted({text for text in texts if text is not None})
    places: dict[str | None, int] = {level: place for place, level in enumerate(levels)}
    values = np.array([places.get(text, np.nan) for text in texts], dtype=np.float64)[codes]
    return Column(name=name, values=values, levels=tuple(levels) or None)


def _either(cell: str) -> float:
    return float(np.fmax(read_number(cell, "."), read_number(cell, ",")))


def _no_number(name: str, line: int, cell: str, decimal: str) -> SvmLabError:
    return SvmLabError(
        f"Line {line} has {quote(cell)} in {quote(name)}, a column of finite numbers with the decimal "
        f"mark {decimal!r}. Correct it, or mark it as missing with ?."
    )
