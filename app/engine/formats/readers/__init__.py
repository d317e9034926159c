"""Data files as tables."""

import csv

import numpy as np

from ...errors import SvmLabError
from ...table import Column, Table
from ..files import PathLike, read_bytes


def read_table(path: PathLike, sheet: str | None = None, decimal: str | None = None) -> Table:
    return parse_table(read_bytes(path).decode("utf-8-sig", "replace"), decimal)


def sheet_names(path: PathLike) -> list[str]:
    return []


def parse_table(text: str, decimal: str | None = None) -> Table:
    rows = [row for row in csv.reader(text.splitlines()) if row]
    if len(rows) < 2 or len(set(map(len, rows))) != 1:
        raise SvmLabError("The data needs a header and rows of equal length.")
    columns = []
    for name, *cells in zip(*rows, strict=True):
        try:
            columns.append(Column(name, np.array([np.nan if c in ("", "NA") else float(c) for c in cells])))
        except ValueError:
            levels, codes = np.unique(cells, return_inverse=True)
            columns.append(Column(name, codes.astype(np.float64), tuple(levels.tolist())))
    return Table(tuple(columns))
