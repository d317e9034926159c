"""A large kernel matrix, computed a tile at a time and on all cores.

The tiles do not depend on the number of cores, so neither do the results.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..base.arrays import AnyArray, Floats
from ..runtime.cores import run_all
from ..runtime.work import Work, as_work

_WIDTH, _LEAST_HEIGHT, _MOST_HEIGHT = 1024, 128, 512  # the least tile stays in the processor's cache
_LEAST_JOB, _MOST_JOB, _JOBS = 3e6, 1e7, 8  # nanoseconds, and the number of jobs to aim for between them
_MIRROR_COST = 1.5  # copying a value across the diagonal costs this much


@dataclass(frozen=True, eq=False, kw_only=True)
class Tiles:
    """K(A, B). `values(rows, columns)` computes a part of it."""

    shape: tuple[int, int]
    values: Callable[[slice, slice], AnyArray]
    cost: float  # of one value, in nanoseconds, roughly
    whole_rows: bool = False  # a part of a row costs as much as all of it
    rows_times: Callable[[slice, Floats], Floats] | None = None  # a quicker way to some rows times a vector

    def times(self, weights: Floats) -> Work[Floats]:
        """The matrix times `weights`, in bounded memory."""
        result = np.zeros((self.shape[0], *weights.shape[1:]))
        if not self.shape[1]:
            return result
        rows_times = self.rows_times if weights.ndim == 1 else None

        def add_band(rows: slice) -> None:
            if rows_times is not None:
                result[rows] = rows_times(rows, weights)
                return
            for columns in self._strips(self.shape[1]):
                tile = self.values(rows, columns)
                result[rows] += tile @ weights[columns].astype(tile.dtype, copy=False)

        if rows_times is None:
            height = self._height(self.shape[1])
        else:
            height = max(_MOST_HEIGHT, int(_LEAST_JOB / (self.cost * self.shape[1])))
        bands = _slices(self.shape[0], height)
        yield from self._run([partial(add_band, rows) for rows in bands], math.prod(self.shape))
        return result

    def write_parts(self, parts: Sequence[tuple[int, int, AnyArray]]) -> Work[None]:
        """Fill each array with the part of the matrix that starts at its row and its column."""

        def write(top: int, left: int, out: AnyArray) -> None:
            out[:] = self.values(slice(top, top + out.shape[0]), slice(left, left + out.shape[1]))

        tasks = [
            partial(write, top, left + columns.start, out[:, columns])
            for top, left, out in parts
            for columns in self._strips(out.shape[1])
        ]
        yield from self._run(tasks, sum(out.size for _, _, out in parts))

    def write_symmetric(self, out: AnyArray) -> Work[None]:
        """Fill `out` with the whole matrix, where A is B."""
        if self.whole_rows or self.cost < _MIRROR_COST:
            yield from self.write_parts([(rows.start, 0, out[rows]) for rows in _slices(len(out), _LEAST_HEIGHT)])
            return

        def write(rows: slice, columns: slice) -> None:
            tile = out[rows, columns] = self.values(rows, columns)
            if rows != columns:
                out[columns, rows] = tile.T

        parts = _slices(len(out), 3 * _LEAST_HEIGHT)
        tasks = [partial(write, rows, columns) for k, rows in enumerate(parts) for columns in parts[: k + 1]]
        yield from self._run(tasks, out.size // 2)

    def _strips(self, width: int) -> list[slice]:
        return [slice(0, width)] if self.whole_rows else _slices(width, _WIDTH)

    def _height(self, columns: int) -> int:
        """Long dot products want tall tiles, over which BLAS spreads the cost of packing the columns."""
        cells = min(_MOST_HEIGHT, _LEAST_HEIGHT * (1 + int(self.cost / 4))) * _WIDTH
        height = cells // (columns if self.whole_rows else min(columns, _WIDTH))
        return max(16, min(height, int(4 * _MOST_JOB / (self.cost * columns))))

    def _run(self, tasks: Sequence[Callable[[], None]], values: int) -> Work[None]:
        """Group the tasks, which together compute so many values, into jobs that are worth a thread."""
        total = values * self.cost
        if total < 4 * _LEAST_JOB:
            _run_each(tasks)
            return
        count = min(len(tasks), int(total / min(max(total / _JOBS, _LEAST_JOB), _MOST_JOB)))
        yield from run_all([as_work(_run_each, tasks[first::count]) for first in range(count)], threaded=True)


def _run_each(tasks: Sequence[Callable[[], None]]) -> None:
    with np.errstate(all="ignore"):  # the caller checks the result for overflow
        for task in tasks:
            task()


def _slices(size: int, most: int) -> list[slice]:
    """As few as will do, of nearly equal length."""
    count = -(-size // most)
    return [slice(size * k // count, size * (k + 1) // count) for k in range(count)]
