"""Orange's .tab: three header rows hold the columns' names, types and roles."""

import csv
import re
from itertools import islice

from ...base.errors import SvmLabError
from ..cells import is_number
from ..table import Table
from .base import FileContent, Reader
from .columns import EmptyRows, Row, decimal_mark, gather, number_column, text_column
from .delimited import split
from .grid import unique_names

_NUMBERS = ("c", "continuous")
_STRINGS = ("s", "string", "text", "t", "time")
_TYPES = (*_NUMBERS, *_STRINGS, "d", "discrete")
_FLAGS = re.compile(r"(?:\s*(?:class|meta|weight|ignore|[cmwi]|[^\s=]+=(?:\\ |\S)*+)(?!\S))*+\s*")


def _header(source: FileContent) -> tuple[str, list[Row]] | None:
    """The separator, and the rows down to the roles, if the first lines hold Orange's header."""
    lines = list(islice(source.lines(), 12))
    for separator in "\t,;":
        try:
            rows = [(line, [cell.strip() for cell in cells]) for line, cells in split(lines, separator)]
        except (csv.Error, SvmLabError):
            continue
        filled = [place for place, (_, cells) in enumerate(rows[:-1]) if any(cells)]
        for place in filled[1:]:
            kinds = rows[place][1]
            if any(map(is_number, kinds)):
                break  # the data has begun
            known = sum(kind in _TYPES for kind in kinds)
            other = sum(kind not in ("", *_TYPES) and " " not in kind for kind in kinds)
            roles = next((at for at in filled if at > place), place + 1)
            if not _are_roles(rows[roles][1]):
                roles = place + 1
            flags = rows[roles][1]
            # Letters such as c and d can be data too, so roles must be rarer than types.
            distinct = not all(flags) or "class" in flags
            if len(kinds) > 1 and known > 3 * other and _are_roles(flags) and distinct:
                return separator, [*(rows[at] for at in filled if at <= place), rows[roles]]
    return None


def _are_roles(cells: list[str]) -> bool:
    return sum(not _FLAGS.fullmatch(cell) for cell in cells) <= len(cells) // 8


def _read(source: FileContent) -> Table:
    found = _header(source)
    assert found is not None
    separator, (*titles, (_, names), (_, kinds), (last, flags)) = found
    rows = (row for row in split(source.lines(), separator) if row[0] > last)
    while names and not names[-1]:
        names.pop()
    notes = [f"Left out line {line} as a title." for line, _ in titles]
    names, width = unique_names(names, notes), len(names)
    empty = EmptyRows()
    filled = ((line, c if any(c[width:]) else c[:width]) for line, c in empty.skip(rows))
    lines, gathered = gather(filled, width)
    decimal = source.decimal or decimal_mark(gathered, lines, ".")
    columns, targets, meta = [], [], []
    for name, cells, kind, flag in zip(names, gathered, kinds + [""] * width, flags + [""] * width, strict=False):
        column = number_column(name, cells, lines, decimal, bool(kind)) if kind in (*_NUMBERS, "") else None
        columns.append(column or text_column(name, cells, ("", "?", "~", "nan", "NA")))
        if {"class", "c"} & set(flag.split()):
            targets.append(name)
        elif kind in _STRINGS or {"meta", "m", "weight", "w", "ignore", "i"} & set(flag.split()):
            meta.append(name)
    return Table(
        columns=tuple(columns),
        notes=tuple(notes),
        target=next(iter(targets), None),
        meta=(*meta, *targets[1:]),
        positions=empty.positions(lines, header=last),
    )


READER = Reader(name="orange", order=20, recognises=lambda source: _header(source) is not None, read=_read)
