"""Timing solvers. The clock runs only while a solver does, and never while it is compiled or judged."""

import math
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...document.document import Document
from ...runtime.work import Progress, Work, run_as_part
from ...solvers import SOLVERS, Iterate, Problem
from ...solvers.stepping import SteppingBudget
from .objective import SOLVER_TITLES, Objective, iterates, more_points

_GROWTH = 0.5
_TOLERANCE = 1e-8  # so that SMO does not stop short of an accuracy that may be asked for
_REPEATS = 3
_REPEAT_SECONDS = 0.25  # a longer run is timed once
_PAUSES_MATTER_SECONDS = 0.008
_SWEEP_SECONDS = 0.6  # for one solver at one size
_SWEEP_ITERATIONS = 10**8
_SWEEP_CELLS = 2_000_000
_FITTED_SIZES = 4
_FARTHEST = 100  # of an extrapolated break-even, as a multiple of the largest size


@dataclass(frozen=True, eq=False)
class Trace:
    iterates: list[Iterate]
    seconds: Floats
    suboptimality: Floats  # the primal objective's excess, as a share of the optimum

    @property
    def iterations(self) -> Floats:
        return np.array([iterate.iterations for iterate in self.iterates], dtype=np.float64)

    def time_to(self, accuracy: float) -> float:
        """When the trace comes within `accuracy` for good, interpolated between checkpoints. NaN if it never does."""
        above = np.flatnonzero(self.suboptimality > accuracy)
        if not len(above):
            return float(self.seconds[0])
        if above[-1] == len(self.seconds) - 1:
            return math.nan
        pair = [above[-1] + 1, above[-1]]
        excess = np.log(np.maximum(self.suboptimality[pair], 1e-12))
        return float(np.exp(np.interp(math.log(accuracy), excess, np.log(self.seconds[pair]))))


def _compile(solver: str, problem: Problem) -> None:
    """Run the solver's loops and imports once, on a few points of each class."""
    rows = np.concatenate([np.flatnonzero(problem.y == side)[:4] for side in (-1, 1)])
    small = replace(problem, X=problem.X[rows], y=problem.y[rows], cost=problem.cost[rows])
    list(iterates(solver, small, SteppingBudget(max_iter=30)))


def tracing(solver: str, objective: Objective, least: float, allowed: float, goal: float | None = None) -> Work[Trace]:
    """Run for at most `allowed` seconds. With a `goal`, stop once two checkpoints in a row are within it.

    A run is the same every time, so a short one is repeated, and each stretch counts at its quickest.
    """
    _compile(solver, objective.problem)
    settings = objective.setup.settings
    last = None if goal is None or solver == "qp" else _SWEEP_ITERATIONS
    budget = SteppingBudget(_TOLERANCE, last, settings.batch_size, settings.random_state, growth=_GROWTH)
    kept, excess, ends, stretches = list[Iterate](), list[float](), list[int](), list[float]()

    def note(iterate: Iterate) -> Work[None]:
        if kept and kept[-1].iterations == iterate.iterations:
            del kept[-1], excess[-1], ends[-1]
        kept.append(iterate)
        ends.append(len(stretches) - 1)
        excess.append(objective.primal(iterate, (yield from objective.scoring(iterate))) / least - 1)

    began, spent = time.perf_counter(), 0.0
    for iterate in iterates(solver, replace(objective.problem), budget):  # a copy, with nothing cached
        stretches.append(time.perf_counter() - began)
        spent += stretches[-1]
        yield Progress(iterate.fraction if goal is None else None)
        if solver == "qp" and iterate.scores is None:
            pass  # it is being cleaned
        elif not kept or solver == "qp" or iterate.iterations >= int((1 + _GROWTH) * kept[-1].iterations):
            yield from note(iterate)
        if spent > allowed or (goal is not None and len(excess) > 1 and max(excess[-2:]) <= goal):
            break
        began = time.perf_counter()
    if not kept or kept[-1] is not iterate:
        yield from note(iterate)

    for _ in range(_REPEATS - 1 if spent < _REPEAT_SECONDS else 0):
        run = iterates(solver, replace(objective.problem), budget)
        for index, quickest in enumerate(stretches):
            began = time.perf_counter()
            next(run, None)
            stretches[index] = min(quickest, time.perf_counter() - began)
            yield Progress(1.0 if goal is None else None)
    seconds = yield from _without_pauses(solver, objective.problem, budget, kept, np.cumsum(stretches)[ends])
    return Trace(kept, seconds, np.array(excess))


def _without_pauses(
    solver: str, problem: Problem, budget: SteppingBudget, kept: list[Iterate], paused: Floats
) -> Work[Floats]:
    """A pause costs as much as a thousand online steps, so each early checkpoint is timed by a run of its own."""
    seconds = paused.copy()
    for index in np.flatnonzero(paused[:-1] < _PAUSES_MATTER_SECONDS):
        count, quickest = kept[index].iterations, math.inf
        for _ in range(_REPEATS if count else 0):
            run = iterates(solver, replace(problem), replace(budget, max_iter=count, growth=count))
            began = time.perf_counter()
            next((iterate for iterate in run if iterate.iterations >= count), None)
            quickest = min(quickest, time.perf_counter() - began)
            yield Progress()
        seconds[index:] = paused[index:] - max(paused[index] - quickest, 0.0)
    return np.minimum.accumulate(seconds[::-1])[::-1]


@dataclass(frozen=True, eq=False, kw_only=True)
class Sweep:
    sizes: Floats
    seconds: dict[str, Floats]  # to the accuracy; NaN where the solver was not run, or ran out of time
    finished: bool = True
    timed_out: dict[str, Bools] = field(default_factory=dict)  # where a solver was run, and did not arrive
    time_limit: float = _SWEEP_SECONDS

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

    def fitted(self, solver: str, sizes: Floats) -> Floats:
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
        sizes = self.sizes[-1] * np.geomspace(1, _FARTHEST, 400)
        offline, online = (
            [self.fitted(name, sizes) for name in self.extendable if SOLVERS[name].online == kind]
            for kind in (False, True)
        )
        if not offline or not online:
            return None
        wins = np.min(online, axis=0) < np.min(offline, axis=0)
        # Lines that have crossed already contradict the measurement at the largest size.
        return (float(sizes[wins.argmax()]), False) if wins[-1] and not wins[0] else None


def sweep_sizes(objective: Objective) -> Floats:
    sizes = (25 * 2 ** np.arange(11 if objective.problem.linear else 9)).astype(np.float64)
    return sizes[: max(3, np.count_nonzero(sizes * objective.problem.X.shape[1] <= _SWEEP_CELLS))]


def sweeping(document: Document, sizes: Floats, accuracy: float, show: Callable[[Sweep], Any]) -> Work[Sweep]:
    """An offline solver is dropped once it has run out of time at two sizes in a row, since more points only slow it.

    An online solver is run at every size: it can fail on a small sample, and succeed on a large one.
    """
    seconds = {name: np.full(len(sizes), np.nan) for name in SOLVER_TITLES}
    timed_out = {name: np.zeros(len(sizes), dtype=bool) for name in SOLVER_TITLES}

    def so_far(finished: bool) -> Sweep:
        return Sweep(
            sizes=sizes,
            seconds=deepcopy(seconds),
            finished=finished,
            timed_out=deepcopy(timed_out),
            time_limit=_SWEEP_SECONDS,
        )

    for index, size in enumerate(sizes):
        preview = partial(show, so_far(finished=False))
        objective = Objective.on(document, more_points(document, int(size), draw=2 + index))
        _, least = yield from run_as_part(objective.solving(), index, len(sizes), preview)
        for name, failed in timed_out.items():
            dropped = not SOLVERS[name].online and (failed[:-1] & failed[1:]).any()
            if dropped or SOLVERS[name].declines(objective.problem):
                continue
            trace = yield from run_as_part(
                tracing(name, objective, least, _SWEEP_SECONDS, accuracy), index, len(sizes), preview
            )
            taken = trace.time_to(accuracy)
            # A time past the limit could not be compared with that of a solver which the limit cut off.
            failed[index] = not taken <= _SWEEP_SECONDS
            seconds[name][index] = math.nan if failed[index] else taken
    return so_far(finished=True)
