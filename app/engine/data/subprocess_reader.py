"""Reading a large table in a process of its own, where it cannot stall the window and can be stopped at once."""

from dataclasses import replace
from pathlib import Path

from ..runtime.work import Work, as_work
from ..runtime.worker_process import WorkerProcess
from .read_options import GUESS_ALL, ReadOptions
from .readers import read_table
from .table import Column, Table

_LARGE_BYTES = 4 * 2**20  # below it, starting the process would take longer than the reading
_PACKING = dict.fromkeys((".xlsx", ".ods", ".zip", ".gz", ".bz2", ".xz"), 8)  # unpacked size over packed, roughly
_BATCH_CELLS = 200_000

_columns: list[Column] = []  # in the other process


def read_in_subprocess(path: Path, options: ReadOptions = GUESS_ALL, keep_faulty: bool = False) -> Work[Table]:
    if not _is_large(path):
        return read_table(path, options, keep_faulty)
    process = WorkerProcess()
    try:
        table, count, rows = yield from process.run(as_work, _read, path, options, keep_faulty)
        columns, step = list[Column](), max(1, _BATCH_CELLS // max(rows, 1))
        for first in range(0, count, step):  # taking in a batch holds the GIL
            columns += yield from process.run(as_work, _column_batch, first, first + step)
    finally:
        process.close()
    whole: Table = replace(table, columns=tuple(columns))
    return whole


def _is_large(path: Path) -> bool:
    try:
        return path.stat().st_size * _PACKING.get(path.suffix.lower(), 1) >= _LARGE_BYTES
    except (OSError, ValueError):  # which the reader will explain
        return False


def _read(path: Path, options: ReadOptions, keep_faulty: bool) -> tuple[Table, int, int]:
    table = read_table(path, options, keep_faulty)
    _columns[:] = table.columns
    return replace(table, columns=()), len(table.columns), table.rows


def _column_batch(first: int, last: int) -> list[Column]:
    return _columns[first:last]
