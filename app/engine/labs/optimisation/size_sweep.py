"""Time every solver on training sets of growing size, and find where the online solvers overtake the others."""

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.formatting import format_duration
from ...document.document import Document
from ...runtime.work import Work, run_as_part
from ...solvers import SOLVERS
from .extra_points import draw_extra_points
from .objective import Objective
from .solver_profiles import SOLVER_PROFILES, available_solvers
from .timing import time_solver

SWEEP_SECONDS = 0.6  # for one solver at one size
_SWEEP_CELLS = 2_000_000
_FITTED_SIZES = 4
_CLEARLY = 0.1  # a difference between two slopes
_MAX_EXTRAPOLATION = 100  # how far to look for a break-even, as a multiple of the largest size


@dataclass(frozen=True, eq=False, kw_only=True)
class SizeSweep:
    """Each solver's time to one accuracy, at each training set size."""

    sizes: Floats
    seconds: dict[str, Floats]  # to the accuracy; NaN where the solver was not run, or ran out of time
    finished: bool = True
    timed_out: dict[str, Bools] = field(default_factory=dict)  # where a solver was run, and did not arrive
    time_limit: float = SWEEP_SECONDS

    @cached_property
    def lines(self) -> dict[str, tuple[float, float, Floats]]:
        """For log time against log size: the slope, the intercept and the sizes that they were fitted to.

        Those sizes are consecutive, since a line through the successes alone would hide the failures between them.
        """
        lines = {}
        for name, seconds in self.seconds.items():
            used = np.flatnonzero(np.isfinite(seconds))[-_FITTED_SIZES:]
            used = used[used[-1:] - used == np.arange(len(used))[::-1]]
            if len(used) >= 3:
                slope, intercept = np.polyfit(np.log(self.sizes[used]), np.log(seconds[used]), 1).tolist()
                lines[name] = slope, intercept, self.sizes[used]
        return lines

    @property
    def extendable(self) -> list[str]:
        """The solvers whose lines reach the largest size, and so may be extrapolated past it."""
        return [name for name, (_, _, sizes) in self.lines.items() if sizes[-1] == self.sizes[-1]]

    @property
    def below_worst_cases(self) -> bool:
        """Whether the sweep has ended with a slope that is clearly less than in theory."""
        return self.finished and any(
            line[0] < SOLVER_PROFILES[name].size_exponent - _CLEARLY
            for name, line in self.lines.items()
            if not SOLVERS[name].online
        )

    def fitted(self, solver: str, sizes: Floats) -> Floats:
        """Evaluate a solver's fitted power law."""
        slope, intercept, _ = self.lines[solver]
        return np.asarray(np.exp(intercept + slope * np.log(sizes)), dtype=np.float64)

    def fastest(self, online: bool) -> Floats:
        """At each size, the best time of the solvers of one kind. It is infinite where none arrived."""
        times = [seconds for name, seconds in self.seconds.items() if SOLVERS[name].online == online]
        return np.asarray(np.where(np.isnan(times), np.inf, times).min(axis=0), dtype=np.float64)

    def wins(self, online: bool) -> Ints:
        """The indices of the sizes at which this kind arrived first."""
        return np.flatnonzero(self.fastest(online) < self.fastest(not online))

    @cached_property
    def break_even(self) -> tuple[float, bool] | None:
        """The size from which online is the faster, and whether that lies among the measurements."""
        behind, ahead = self.wins(online=False), self.wins(online=True)
        if not len(behind):
            return None
        if not (ahead := ahead[ahead > behind[-1]]).size:
            return self._extrapolated_break_even()
        pair = [behind[-1], ahead[0]]
        offline, online = self.fastest(False)[pair], self.fastest(True)[pair]
        if pair[1] - pair[0] > 1 or np.isinf([offline, online]).any():
            return float(self.sizes[ahead[0]]), True  # there is nothing to interpolate between
        return float(np.exp(np.interp(0.0, np.log(offline / online), np.log(self.sizes[pair])))), True

    def _extrapolated_break_even(self) -> tuple[float, bool] | None:
        sizes = self.sizes[-1] * np.geomspace(1, _MAX_EXTRAPOLATION, 400)
        offline, online = (
            [self.fitted(name, sizes) for name in self.extendable if SOLVERS[name].online == is_online]
            for is_online in (False, True)
        )
        if not offline or not online:
            return None
        wins = np.min(online, axis=0) < np.min(offline, axis=0)
        # Lines that have crossed already contradict the measurement at the largest size.
        return (float(sizes[wins.argmax()]), False) if wins[-1] and not wins[0] else None


def sweep_sizes(objective: Objective) -> Floats:
    """Return the sizes to try, which double. There are fewer with a kernel, or with many features."""
    sizes = (25 * 2 ** np.arange(11 if objective.problem.linear else 9)).astype(np.float64)
    return sizes[: max(3, np.count_nonzero(sizes * objective.problem.X.shape[1] <= _SWEEP_CELLS))]


def sweep_objective(document: Document, sizes: Floats, index: int, for_user: bool) -> Objective:
    """The objective on the new points of one size, which are the same for every solver."""
    return Objective.from_sample(document, draw_extra_points(document, int(sizes[index]), draw=2 + index), for_user)


def run_sweep(
    document: Document, sizes: Floats, accuracy: float, make_preview: Callable[[SizeSweep], Any], for_user: bool = False
) -> Work[SizeSweep]:
    """Time each solver at each size.

    An offline solver is dropped once it has run out of time at two sizes in a row, since more points only slow it.
    An online solver is run at every size: it can fail on a small sample, and succeed on a large one.
    """
    seconds = {name: np.full(len(sizes), np.nan) for name in available_solvers()}
    timed_out = {name: np.zeros(len(sizes), dtype=bool) for name in seconds}

    def so_far(finished: bool) -> SizeSweep:
        return SizeSweep(
            sizes=sizes,
            seconds=deepcopy(seconds),
            finished=finished,
            timed_out=deepcopy(timed_out),
            time_limit=SWEEP_SECONDS,
        )

    for index in range(len(sizes)):
        preview = partial(make_preview, so_far(finished=False))
        objective = sweep_objective(document, sizes, index, for_user)
        _, least = yield from run_as_part(objective.find_optimum(), index, len(sizes), preview)
        for name, failed in timed_out.items():
            dropped = not SOLVERS[name].online and (failed[:-1] & failed[1:]).any()
            if dropped or SOLVERS[name].declines(objective.problem):
                continue
            timed_run = yield from run_as_part(
                time_solver(name, objective, least, SWEEP_SECONDS, accuracy), index, len(sizes), preview
            )
            time_taken = timed_run.time_to(accuracy)
            # A time past the limit could not be compared with that of a solver which the limit cut off.
            failed[index] = not time_taken <= SWEEP_SECONDS
            seconds[name][index] = math.nan if failed[index] else time_taken
    return so_far(finished=True)


def describe_sweep(sweep: SizeSweep, accuracy: str) -> str:
    """Say what the sweep shows, and no more. `accuracy` is already formatted."""
    if not sweep.finished:
        return "Measuring…"
    offline, online = (sweep.sizes[sweep.wins(is_online)] for is_online in (False, True))
    limit = format_duration(sweep.time_limit)
    if not len(offline) and not len(online):
        return f"No solver came within {accuracy} of the optimum in {limit}, at any size. Choose a larger ε."
    size, measured = sweep.break_even or (None, False)
    rounded_size = None if size is None else f"about {float(f'{size:.2g}'):,.0f} points"
    largest = max([*offline, *online])
    if measured:
        finding = f"an online solver is the fastest from {rounded_size}"
    elif not len(offline):
        finding = f"an online solver was the fastest wherever one finished, from {online[0]:,.0f} points"
    elif len(online):
        finding = f"the fastest kind varied, and an offline solver was the fastest at {largest:,.0f} points"
    else:
        finding = f"an offline solver was the fastest up to {largest:,.0f} points"
    text = f"To come within {accuracy} of the optimum, {finding}."
    if largest < sweep.sizes[-1]:
        return f"{text} Past {largest:,.0f} points no solver finished in {limit}, so the winner there is unknown."
    if measured or not len(offline):
        return text
    if rounded_size is not None:
        return f"{text} Extrapolating the fitted lines suggests a break-even at {rounded_size}."
    if np.isinf(sweep.fastest(online=True)[-1]):
        return f"{text} No online solver finished there in {limit}, so no break-even can be estimated."
    return f"{text} These measurements do not locate a break-even."
