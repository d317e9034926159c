"""LIBSVM and SVMlight: a label, then index:value pairs, with zeros left out."""

import math
import re
from array import array

import numpy as np

from ...base.errors import SvmLabError
from ...base.wording import quote
from ..table import DEFAULT_TARGET, Column, Table, default_name
from .base import FileContent, Reader
from .column_types import ColumnParser
from .columns import EmptyRows, check_growth, gather

_START = re.compile(r"\s*(?:[^\s,;]+|[\d,.+-]+)\s+(?:qid:\S+\s+)?\d+:[^\s:]+(?:\s+[^\s:]+:\S*|\s*$|\s*#)")


def _recognises(source: FileContent) -> bool:
    lines = [line for line in source.head("#", 2000) if len(line.partition("#")[0].split()) > 1]
    return 2 * sum(bool(_START.match(line)) for line in lines) >= len(lines) > 0 and ":" in lines[0]


def _read(source: FileContent) -> Table:
    labels, notes = [], set()
    rows: list[tuple[array[int], array[float]]] = []
    lowest, highest = 1, 0
    empty = EmptyRows()
    uncommented = (
        (line, text.partition("#")[0].split())
        for line, text in enumerate(source.lines(), 1)
        if not text.lstrip().startswith("#")
    )
    for line, (label, *pairs) in empty.skip(uncommented):
        if ":" in label or "," in label:
            raise SvmLabError(f"Line {line} starts with {quote(label)}. Start it with a single label.")
        if pairs and pairs[0].startswith("qid:"):
            notes.add("Left out the query ids (qid).")
            del pairs[0]
        row = _pairs(pairs, line)
        lowest, highest = min(lowest, min(row, default=1)), max(highest, max(row, default=0))
        check_growth(len(rows) + 1, highest - lowest + 1)
        labels.append((line, [label]))
        rows.append((array("i", row), array("d", row.values())))
    values = np.zeros((highest - lowest + 1, len(rows)))
    for place, (indices, numbers) in enumerate(rows):
        values[np.asarray(indices) - lowest, place] = numbers
    lines, (cells,) = gather(labels, 1)
    target = ColumnParser(lines=lines, missing=source.options.missing).parse(DEFAULT_TARGET, cells)
    columns = [Column(name=default_name(j), values=column, index=lowest + j) for j, column in enumerate(values)]
    return Table(
        columns=(*columns, target),
        notes=tuple(sorted(notes)),
        named=False,
        target=DEFAULT_TARGET,
        sparse=True,
        positions=empty.positions(lines),
    )


def _pairs(pairs: list[str], line: int) -> dict[int, float]:
    row: dict[int, float] = {}
    for pair in pairs:
        left, _, right = pair.partition(":")
        try:
            index, value = int(left), math.nan if right in ("?", "NA") else float(right)
        except ValueError:
            index, value = -1, 0.0
        if index < 0 or math.isinf(value) or "_" in pair:
            raise SvmLabError(
                f"Line {line} has {quote(pair)}. Write index:value, with a finite value and a decimal point."
            )
        if index in row:
            raise SvmLabError(f"Line {line} has the index {index} twice. Keep one of the two values.")
        row[index] = value
    return row


READER = Reader(name="libsvm", order=30, recognises=_recognises, read=_read)
