"""Gathering rows of cells into columns, a block at a time so that other threads keep running."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

import numpy as np

from ...base import limits
from ...base.arrays import Floats, Ints
from ...base.errors import Remedy, SvmLabError

Row: TypeAlias = tuple[int, list[str]]  # a line number and the cells there
_BLOCK_CELLS = 10_000


@dataclass(frozen=True, eq=False)
class WrittenCells:
    """The text of a column's cells, in blocks that are joined by NUL."""

    blocks: Sequence[str]

    def __iter__(self) -> Iterator[str]:
        for block in self.blocks:
            yield from map(str.strip, block.split("\0"))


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

    def written(self) -> WrittenCells:
        return WrittenCells(self._blocks)

    def __iter__(self) -> Iterator[str]:
        return iter(self.written())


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
                    "Complete or remove the line, and put quotes round cells that hold the delimiter.",
                    Remedy.CHANGE_READ_OPTIONS,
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
