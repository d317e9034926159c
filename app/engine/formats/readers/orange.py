"""Orange's .tab: three header rows hold the columns' names, types and roles."""

import re

from ...errors import SvmLabError
from ...table import Table
from .base import Reader, Source
from .columns import decimal_mark, gather, number_column, text_column
from .delimited import split
from .grid import unique_names

_NUMBERS = ("c", "continuous")
_STRINGS = ("s", "string", "text", "t", "time")
_TYPES = (*_NUMBERS, *_STRINGS, "d", "discrete")
_FLAGS = re.compile(r"(?:\s*(?:class|meta|weight|ignore|[cmwi]|[^\s=]+=(?:\\ |\S)*+)(?!\S))*+\s*")


def _recognises(source: Source) -> bool:
    rows = [[cell.strip('\r\n "') for cell in line.split("\t")] for _, line in zip("123", source.lines())]  # noqa: B905
    return (
        len(rows) == 3
        and len(rows[1]) > 1
        and any(kind in _TYPES for kind in rows[1])
        and all(kind in _TYPES or not kind or " " in kind for kind in rows[1])
        and all(_FLAGS.fullmatch(flags) for flags in rows[2])
    )


def _read(source: Source) -> Table:
    rows = split(source.lines(), "\t")
    names, kinds, flags = ([cell.strip() for cell in next(rows, (0, [""]))[1]] for _ in range(3))
    while names and not names[-1]:
        names.pop()
    if not names:
        raise SvmLabError("Line 1 names no columns. An Orange file starts with their names.")
    notes: list[str] = []
    names, width = unique_names(names, notes), len(names)
    filled = ((line, c if any(c[width:]) else c[:width]) for line, c in rows if "".join(c).strip())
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
    return Table(tuple(columns), tuple(notes), target=next(iter(targets), None), meta=(*meta, *targets[1:]))


READER = Reader("orange", 20, _recognises, _read)
