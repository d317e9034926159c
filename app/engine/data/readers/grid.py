"""Finding the table in rows of cells: its title, header, row names and empty parts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from ...base.errors import SvmLabError
from ...base.wording import format_count, quote
from ..cells import MISSING, MISSING_NUMBER, is_number, strip_text_marker
from ..table import DEFAULT_TARGET, Column, Table, default_name, name_key
from .columns import EmptyRows, Row, decimal_mark, gather, number_column, text_column


def grid_table(rows: Iterable[Row], decimal: str | None, likely: str | None) -> Table:
    """`decimal` is the user's decimal mark, and `likely` the one that the format suggests."""
    empty = EmptyRows()
    rows = empty.skip(rows)
    head, notes = list(islice(rows, 60)), []
    if not head:
        raise SvmLabError("The data is empty. Give it one row for each point.")
    width = Counter(len(cells) for _, cells in reversed(head)).most_common(1)[0][0]
    while len(head) > 1 and _is_title(head, width):
        line, cells = head.pop(0)
        notes.append(f"Left out line {line}, {quote(' '.join(cells).strip())}, as a title.")
    header, header_line = None, None
    if _has_header(head):
        header_line = head[0][0]
        header = [strip_text_marker(cell.strip()) for cell in head.pop(0)[1]]
        if all(is_number(name) for name in header if name):
            notes.append("Took the first row, which counts 0, 1, 2, ..., as the header.")
        if len(header) == width - 1 and any(cells[-1].strip() for _, cells in head):
            header.insert(0, "")  # R writes no name above its row names
        width = max(width, _extent(header))
        header = (header + [""] * width)[:width]
    else:
        notes.append("Found no header, so the columns are named by position.")
        if above := empty.above(head[0][0]):
            notes.append(f"Left out {format_count(above, 'empty row')} above the data.")

    lines, gathered = gather((_padded(row, width, header) for row in chain(head, rows)), width)
    kept = [(name, c) for name, c in zip(header or [""] * width, gathered, strict=True) if name or any(c)]
    if len(kept) < width:
        notes.append(f"Left out {format_count(width - len(kept), 'empty column')}.")
    decimal = decimal or decimal_mark(gathered, lines, likely)
    if decimal == ",":
        notes.append("Read the comma as the decimal mark.")
    names = unique_names([name for name, _ in kept], notes)
    columns = [
        number_column(name, cells, lines, decimal, sure=False) or text_column(name, cells)
        for name, (_, cells) in zip(names, kept, strict=True)
    ]
    notes += _spelling_notes(columns)
    if header is None:
        label_first = columns[0].levels and columns[0].looks_like_classes() and not columns[-1].levels
        place = 0 if label_first and not columns[-1].looks_like_classes() else -1
        columns[place] = Column(name=DEFAULT_TARGET, values=columns[place].values, levels=columns[place].levels)
    elif not kept[0][0] and len(np.unique(columns[0].known())) == len(lines) and "row names" not in names:
        columns[0] = Column(name="row names", values=columns[0].values, levels=columns[0].levels)
    return Table(tuple(columns), tuple(notes), named=header is not None, positions=empty.positions(lines, header_line))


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


def _is_title(head: list[Row], width: int) -> bool:
    filled = [cell.strip() for cell in head[0][1] if cell.strip()]
    if is_number(filled[0]) or filled[0] in MISSING or width == 1:
        return False
    if len(filled) == 1 and len(head[0][1]) == 1:
        return True
    # Any other line is a title only where a fuller line of words, the header, follows it.
    for _, cells in head[1:12]:
        words = [cell.strip() for cell in cells if cell.strip()]
        if is_number(words[0]):
            break
        if len(words) > 1 and not any(is_number(word) or word in MISSING for word in words):
            fits = len(cells) == width and (len(words) > len(filled) + 1 or len(head[0][1]) != width)
            if len(filled) == 1 or (fits and _has_header([(0, cells), head[-1]], surely=True)):
                return True
    return False


def _has_header(head: list[Row], surely: bool = False) -> bool:
    first = [cell.strip() for cell in head[0][1]]
    below = [
        [cell for _, cells in head[1:] if place < len(cells) and (cell := cells[place].strip()) not in MISSING]
        for place in range(len(first))
    ]
    for name, cells in zip(first, below, strict=True):
        is_word = name not in MISSING and name.lower() not in MISSING_NUMBER and not is_number(name)
        if is_word and 2 * sum(map(is_number, cells)) > len(cells):
            return True
    names = [name for name in first if name]
    if len(first) > 3 and len(head) > 2 and names == [str(place) for place in range(len(names))]:
        return not first[0] or any("." in cell for cells in below for cell in cells)  # as pandas writes
    recurs = any(name in cells for name, cells in zip(first, below, strict=True))
    return not (surely or recurs or any(map(is_number, first)))
