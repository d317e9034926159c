"""The kernel matrix of a large round, in single precision and in the layout of `single_precision_steps.py`.

Under a narrow kernel a point has few neighbours. Sorted along one feature, the points then have a matrix that is all
but 0 outside a band, and only the band is computed and stored.
"""

import numpy as np

from ..base.arrays import Floats, Ints, Singles
from ..kernels.tiles import Tiles
from ..runtime.work import Work
from .problem import Problem
from .single_precision_steps import RUN, WIDEST_BAND

_NEGLIGIBLE = 2e-8  # as a share of K(x, x), this is under the rounding of single precision


def positions_of(problem: Problem) -> Floats | None:
    """The feature of the widest spread, in units of the kernel's reach. None where nearly all points are in reach."""
    if np.isinf(reach := problem.kernel.reach(_NEGLIGIBLE)):
        return None
    spreads = problem.X[:: 1 + len(problem.X) // 256].std(axis=0)
    return problem.X[:, spreads.argmax()] / reach if spreads.max() > reach else None


class BandMatrix:
    """The layout for so many points, at these sorted positions if they have any. The last run is padded."""

    def __init__(self, count: int, positions: Floats | None) -> None:
        runs = -(-count // RUN)
        self.count, self.size = count, runs * RUN
        first, last = np.zeros(runs, dtype=np.int64), np.full(runs, runs)
        if positions is not None:
            lows, highs = positions[::RUN], np.maximum.reduceat(positions, np.arange(0, count, RUN))
            first, last = np.searchsorted(highs, lows - 1), np.searchsorted(lows, highs + 1, side="right")
        cells = (last - first) * RUN * RUN
        self.bands: Ints = np.column_stack([first, last, np.cumsum(cells) - cells])
        self.cells = int(cells.sum())
        self.is_too_wide = bool((last - first).max() * RUN > WIDEST_BAND)

    def compute(self, tiles: Tiles, diagonal: Singles) -> Work[Singles]:
        values, count = np.empty(self.cells, dtype=np.float32), self.count
        parts = []
        for run, (first, last, start) in enumerate(self.bands.tolist()):
            rows = values[start : start + (last - first) * RUN * RUN].reshape(RUN, -1)
            rows[:, count - first * RUN :] = rows[count - run * RUN :] = 0
            parts.append((run * RUN, first * RUN, rows[: count - run * RUN, : count - first * RUN]))
        if self.cells == self.size**2:
            yield from tiles.write_symmetric(values.reshape(self.size, -1)[:count, :count])
        else:
            yield from tiles.write_parts(parts)
        for top, left, rows in parts:
            np.fill_diagonal(rows[:, top - left :], diagonal[top : top + RUN])
        return values
