"""A table from rows of cells, with its row names and without its empty parts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from ...base.errors import SvmLabError
from ...base.wording import format_count, quote
from ..read_options import ReadOptions, option_name
from ..table import DEFAULT_TARGET, Column, Table, default_name, name_key
from .column_types import parse_columns
from .columns import EmptyRows, Row, gather
from .header import header_of_numbers, take_header


def grid_table(rows: Iterable[Row], options: ReadOptions, likely: str | None) -> Table:
    """`likely` is the decimal mark that the format suggests."""
    empty = EmptyRows()
    rows = empty.skip(rows)
    head, notes, doubts = list(islice(rows, 60)), list[str](), list[str]()
    if not head:
        raise SvmLabError("The data is empty. Give it one row for each point.")
    width = Counter(len(cells) for _, cells in reversed(head)).most_common(1)[0][0]
    header_line, header = take_header(head, width, options.header, notes) or (None, None)
    if header is not None:
        if len(header) == width - 1 and any(cells[-1].strip() for _, cells in head):
            header.insert(0, "")  # R writes no name above its row names
        width = max(width, _extent(header))
        header = (header + [""] * width)[:width]
    lines, gathered = gather((_padded(row, width, header) for row in chain(head, rows)), width)

    if header is None and options.header is None and (likelier := header_of_numbers(gathered)) is not None:
        first = f"Line {lines[0]}, {quote(', '.join(cell.strip() for cell in head[0][1]))},"
        if likelier:
            doubts.append(
                f"{first} was taken as the header. If it is a point, turn off the option header (--no-header)."
            )
            numbered = zip(lines, map(list, zip(*gathered, strict=True)), strict=True)
            header_line, header = next(numbered)
            lines, gathered = gather(numbered, width)
        else:
            doubts.append(f"{first} was taken as a point. If it is the header, turn on {option_name('header')}.")
    if header is None:
        notes.append(
            f"{'Found' if options.header is None else 'There is'} no header, so the columns are named by position."
        )
        if above := empty.above(lines[0]):
            notes.append(f"Left out {format_count(above, 'empty row')} above the data.")

    kept = [(name, cells) for name, cells in zip(header or [""] * width, gathered, strict=True) if name or any(cells)]
    if len(kept) < width:
        notes.append(f"Left out {format_count(width - len(kept), 'empty column')}.")
    names = unique_names([name for name, _ in kept], notes)
    columns = parse_columns(names, [cells for _, cells in kept], lines, options, notes, likely)
    notes += _spelling_notes(columns)
    if (
        header is not None
        and not kept[0][0]
        and len(np.unique(columns[0].known())) == len(lines)
        and "row names" not in names
    ):
        columns[0] = replace(columns[0], name="row names")
    return Table(
        name_target_column(columns) if header is None else tuple(columns),
        tuple(notes),
        named=header is not None,
        positions=empty.positions(lines, header_line),
        doubts=tuple(doubts),
    )


def name_target_column(columns: Sequence[Column]) -> tuple[Column, ...]:
    """The columns of a table without a header, with the likely target called `label`."""
    first, last = columns[0], columns[-1]
    label_first = first.levels and first.looks_like_classes() and not last.levels and not last.looks_like_classes()
    target = first if label_first else last
    labels = target.labels and replace(target.labels, name=DEFAULT_TARGET)
    return tuple(
        replace(column, name=DEFAULT_TARGET, labels=labels) if column is target else column for column in columns
    )


def unique_names(names: Sequence[str], notes: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for place, given in enumerate(names):
        name = given or default_name(place)
        while name in taken:
            name = f"{name} ({place + 1})"
        if given and name != given:
            notes.append(f"Renamed the repeated column {quote(given)} to {quote(name)}.")
        taken[name] = None
    return list(taken)


def _spelling_notes(columns: Sequence[Column]) -> Iterator[str]:
    for column in columns:
        spellings: dict[str, str] = {}
        for level in column.levels or ():
            if (other := spellings.setdefault(name_key(level), level)) != level:
                yield f"Kept {quote(other)} and {quote(level)} in {quote(column.name)} as different values."
                break


def _extent(cells: Sequence[str]) -> int:
    return max((place + 1 for place, cell in enumerate(cells) if cell.strip()), default=0)


def _padded(row: Row, width: int, header: list[str] | None) -> Row:
    """Even out trailing separators. A row that really lacks or adds cells stays as it is."""
    line, cells = row
    if len(cells) > width and _extent(cells) <= width:
        return line, cells[:width]
    if len(cells) < width and header and _extent(header) <= len(cells):
        return line, cells + [""] * (width - len(cells))
    return row
