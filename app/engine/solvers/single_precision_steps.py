"""SMO's inner loop, as in `pair_steps.py`, on a band of the kernel matrix and in single precision.

Single precision halves the memory that a step reads, and doubles the width of its vector instructions. beta stays in
double precision, so that it stays feasible.

The variables come in runs of `RUN`. The kernel rows of a run are stored from one run of columns to another, and are 0
outside these. Each run's extreme slopes are kept, so a step looks at no more than the bands of its two rows.

The objective may have a term -kink |beta|, which lets one variable stand for both of a point's in regression. What a
variable can do is held as two offsets to its slope: `rising` gives the slope at which it gains by rising, and is -inf
where it cannot; `falling` likewise, with +inf.
"""

import numpy as np

from ..base.arrays import AnyArray, Floats, Ints, Singles
from ..runtime.compiled import compiled, inlined

RUN = 128
WIDEST_BAND = 2**14  # an index rides in the low bits of its gain, so that an argmax is a max of integers
_INDEX, _GAIN = np.int32(WIDEST_BAND - 1), np.int32(-WIDEST_BAND)
_LEAST, _MOST = np.int32(-(2**31)), np.int32(2**31 - 1)
_ZERO, _TWO = np.float32(0), np.float32(2)


@inlined
def _ordered(value: np.float32) -> np.int32:
    """An integer that sorts as the number does. Maxima of integers vectorise, and those of floats do not."""
    bits = np.float32(value).view(np.int32)
    return np.int32(bits ^ _MOST) if bits < 0 else bits


@inlined
def _survey(slopes: Singles, rising: Singles, falling: Singles, first: int, last: int, ends: AnyArray) -> None:
    """Find each group's highest rising slope and lowest falling one, in the runs from `first` to `last`."""
    for group in range(len(rising)):
        for run in range(first, last):
            top, bottom = _LEAST, _MOST
            for k in range(RUN):
                top = max(top, _ordered(slopes[run, k] + rising[group, run, k]))
                bottom = min(bottom, _ordered(slopes[run, k] + falling[group, run, k]))
            ends[group, 0, run], ends[group, 1, run] = top, ~bottom


@inlined
def _extreme(slopes: Singles, offsets: Singles, ends: AnyArray, group: int, side: int) -> int:
    """The variable that holds the largest of `ends`."""
    best, place, found = _LEAST, len(slopes), RUN - 1
    for run in range(len(slopes)):
        best = max(best, ends[group, side, run])
    for run in range(len(slopes)):
        place = min(place, run if ends[group, side, run] == best else len(slopes))
    wanted = np.int32(~best) if side else best
    for k in range(RUN):
        found = min(found, k if _ordered(slopes[place, k] + offsets[group, place, k]) == wanted else RUN)
    return place * RUN + found


@inlined
def _gain(excess: np.float32, curvature: np.float32, flat: np.float32) -> np.int32:
    excess = excess if excess > _ZERO else _ZERO
    return np.float32(excess * excess / (curvature if curvature > flat else flat)).view(np.int32)


@inlined
def _best_partner(
    top: np.float32, own: np.float32, row: Singles, diagonal: Singles, slopes: Singles, falling: Singles,
    flat: np.float32,
) -> np.int32:  # fmt: skip
    """The largest gain from pairing a variable whose slope is `top`, with the partner's index in its low bits."""
    best = np.int32(0)
    for t in range(len(row)):
        gain = _gain(top - (slopes[t] + falling[t]), own + diagonal[t] - _TWO * row[t], flat)
        best = max(best, np.int32((gain & _GAIN) | np.int32(t)))
    return best


@inlined
def _subtract(slopes: Singles, step: np.float32, row: Singles) -> None:
    for t in range(len(row)):
        slopes[t] -= step * row[t]


@inlined
def _subtract_difference(slopes: Singles, step: np.float32, up: Singles, down: Singles) -> None:
    for t in range(len(up)):
        slopes[t] -= step * (up[t] - down[t])


@inlined
def _row(values: Singles, bands: Ints, variable: int) -> Singles:
    run = variable // RUN
    width = (bands[run, 1] - bands[run, 0]) * RUN
    start = bands[run, 2] + variable % RUN * width
    return values[start : start + width]


@compiled
def single_precision_steps(
    values: Singles, bands: Ints, diagonal: Singles, slopes: Singles, rising: Singles, falling: Singles,
    beta: Floats, low: Floats, high: Floats, kink: float, unit: float, flat: float, tol: float, clock: int, limit: int,
) -> tuple[bool, int]:  # fmt: skip
    """Step until `clock` reaches `limit`. Returns whether the KKT conditions hold within `tol`, and the clock.

    `bands` has each run's first and last run of columns, and where its rows start in `values`.
    The slopes, `kink` and `tol` are in multiples of `unit`. The offsets have a row for each group.
    """
    groups, runs, least = len(rising), len(bands), np.float32(flat)
    by_run = slopes.reshape((runs, RUN))
    rising_by_run, falling_by_run = rising.reshape((groups, runs, RUN)), falling.reshape((groups, runs, RUN))
    ends = np.empty((groups, 2, runs), dtype=np.int32)
    stale, optimal_groups = np.empty((2, 2), dtype=np.int64), 0
    stale[0, 0], stale[0, 1], stale[1, 0], stale[1, 1] = 0, runs, 0, 0
    while clock < limit and optimal_groups < groups:
        for side in range(2):
            _survey(by_run, rising_by_run, falling_by_run, stale[side, 0], stale[side, 1], ends)
            stale[side, 1] = 0
        group = (clock + optimal_groups) & (groups - 1)  # there are one or two
        i, j = _extreme(by_run, rising_by_run, ends, group, 0), _extreme(by_run, falling_by_run, ends, group, 1)
        top = slopes[i] + rising[group, i]
        excess = top - (slopes[j] + falling[group, j])
        if not excess > tol:
            optimal_groups += 1
            continue

        up, first = _row(values, bands, i), bands[i // RUN, 0] * RUN
        best = _best_partner(top, diagonal[i], up, diagonal[first:], slopes[first:], falling[group, first:], least)
        # Outside the band the kernel is 0, so the lowest slope is the best partner there.
        if best > _INDEX and (0 <= j - first < len(up) or best >= _gain(excess, diagonal[i] + diagonal[j], least)):
            j = first + (best & _INDEX)
        shared = up[j - first] if 0 <= j - first < len(up) else _ZERO
        curvature = max(np.float64(diagonal[i]) + diagonal[j] - 2.0 * np.float64(shared), flat)
        ceiling = 0.0 if kink > 0 and beta[i] < 0 else high[i]
        floor = 0.0 if kink > 0 and beta[j] > 0 else low[j]
        room_i, room_j = ceiling - beta[i], beta[j] - floor
        length = min(unit * np.float64(top - (slopes[j] + falling[group, j])) / curvature, room_i, room_j)
        beta[i] = ceiling if room_i - length <= 4e-15 * length else beta[i] + length
        beta[j] = floor if room_j - length <= 4e-15 * length else beta[j] - length
        for side in range(2):
            t = j if side else i
            rising[group, t] = -np.inf if beta[t] >= high[t] else kink if beta[t] < 0 else -kink
            falling[group, t] = np.inf if beta[t] <= low[t] else -kink if beta[t] > 0 else kink
            stale[side, 0], stale[side, 1] = bands[t // RUN, 0], bands[t // RUN, 1]

        step, down = np.float32(length / unit), _row(values, bands, j)
        if stale[0, 0] == stale[1, 0] and stale[0, 1] == stale[1, 1]:
            _subtract_difference(slopes[first:], step, up, down)
        else:
            _subtract(slopes[first:], step, up)
            _subtract(slopes[stale[1, 0] * RUN :], -step, down)
        if stale[1, 0] <= stale[0, 1] and stale[0, 0] <= stale[1, 1]:
            stale[0, 0], stale[0, 1], stale[1, 1] = min(stale[0, 0], stale[1, 0]), max(stale[0, 1], stale[1, 1]), 0
        clock, optimal_groups = clock + 1, 0
    return optimal_groups == groups, clock
