"""Orange's tables: three header rows with the columns' names, types and roles, or one with prefixes such as cD#."""

import csv
import re
from itertools import islice

from ...base.errors import SvmLabError
from ..cells import is_number
from ..table import Table
from .base import FileContent, Reader
from .column_types import ColumnParser, decimal_mark
from .columns import EmptyRows, Row, gather
from .delimited import split
from .grid import unique_names

_NUMBERS = ("c", "continuous")
_STRINGS = ("s", "string", "text", "t", "time")
_TYPES = (*_NUMBERS, *_STRINGS, "d", "discrete")
_FLAGS = re.compile(r"(?:\s*(?:class|meta|weight|ignore|[cmwi]|[^\s=]+=(?:\\ |\S)*+)(?!\S))*+\s*")
_PREFIXED = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#(\S.*)")
_MISSING = ("?", "~", ".", "nan", "NA")


def _header(source: FileContent) -> tuple[str, list[Row]] | None:
    """The separator, and the rows down to the roles, if the first lines hold Orange's header."""
    lines = list(islice(source.lines(), 12))
    for separator in source.options.delimiter or "\t,;":
        try:
            rows = [(line, [cell.strip() for cell in cells]) for line, cells in split(lines, separator)]
        except (csv.Error, SvmLabError):
            continue
        if rows and len(rows[0][1]) > 1 and any(map(_PREFIXED.fullmatch, rows[0][1])):
            return separator, _from_prefixes(*rows[0])
        if len(rows) > 3 and _has_untyped_header([cells for _, cells in rows]):
            return separator, rows[:3]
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


def _from_prefixes(line: int, cells: list[str]) -> list[Row]:
    """The three rows that a header of one line stands for."""
    parts = [match.groups() if (match := _PREFIXED.fullmatch(cell)) else ("", cell) for cell in cells]
    kinds = ["".join(filter(str.isupper, prefix)).lower() for prefix, _ in parts]
    roles = ["".join(filter(str.islower, prefix)) for prefix, _ in parts]
    return [(line, [name for _, name in parts]), (line, kinds), (line, roles)]


def _has_untyped_header(rows: list[list[str]]) -> bool:
    """Whether the types are blank or lists of values, so that only the roles show the format."""
    names, kinds, roles = rows[:3]
    declared = all(kind in ("", *_TYPES) or " " in kind for kind in kinds)
    named = {"class", "meta", "ignore", "weight"} & {word for role in roles for word in role.split()}
    return len(names) > 1 and all(names) and declared and bool(named) and _are_roles(roles) and roles not in rows[3:]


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
    decimal = source.options.decimal or decimal_mark(gathered, lines, ".")
    parser = ColumnParser(lines=lines, decimal=decimal, missing=source.options.missing, usual_marks=_MISSING)
    columns, targets, meta = [], [], []
    for name, cells, kind, flag in zip(names, gathered, kinds + [""] * width, flags + [""] * width, strict=False):
        may_be_numbers = kind in (*_NUMBERS, "")
        columns.append(parser.parse(name, cells, bool(kind)) if may_be_numbers else parser.parse_text(name, cells))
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


READER = Reader(
    name="orange",
    order=20,
    recognises=lambda source: source.options.header is not False and _header(source) is not None,
    read=_read,
)
