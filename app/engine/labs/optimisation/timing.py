"""Time a solver. The clock runs only while the solver does, not while it is compiled or its iterates are evaluated."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats
from ...runtime.first_launch import stop_interpreting
from ...runtime.work import Progress, Work
from ...solvers import Iterate, Problem
from ...solvers.stepping import SteppingBudget
from .objective import Objective, run_solver
from .solver_profiles import SOLVER_PROFILES

CHECKPOINT_GROWTH = 0.5  # each checkpoint has this share more iterations than the last
_TOLERANCE = 1e-8  # so that SMO does not stop short of an accuracy that may be asked for
_REPEATS = 3
_REPEAT_SECONDS = 0.25  # a longer run is timed once
_PAUSES_MATTER_SECONDS = 0.008
_ITERATIONS_TO_GOAL = 10**8  # so that the time limit ends a run, and not the solver's default budget


@dataclass(frozen=True, eq=False)
class TimedRun:
    """A solver's iterates at its checkpoints, with the time and the suboptimality of each."""

    iterates: list[Iterate]
    seconds: Floats
    suboptimality: Floats  # the primal objective's excess, as a share of the optimum

    @property
    def iterations(self) -> Floats:
        return np.array([iterate.iterations for iterate in self.iterates], dtype=np.float64)

    def time_to(self, accuracy: float) -> float:
        """When the run comes within `accuracy` for good, interpolated between checkpoints. NaN if it never does."""
        above = np.flatnonzero(self.suboptimality > accuracy)
        if not len(self.seconds):
            return math.nan
        if not len(above):
            return float(self.seconds[0])
        if above[-1] == len(self.seconds) - 1:
            return math.nan
        pair = [above[-1] + 1, above[-1]]
        excess = np.log(np.maximum(self.suboptimality[pair], 1e-12))
        return float(np.exp(np.interp(math.log(accuracy), excess, np.log(self.seconds[pair]))))


def _warm_up(solver: str, problem: Problem) -> None:
    """Run the solver's loops and imports once, on a few points of each class."""
    stop_interpreting()
    rows = np.concatenate([np.flatnonzero(problem.y == side)[:4] for side in (-1, 1)])
    small = replace(problem, X=problem.X[rows], y=problem.y[rows], cost=problem.cost[rows])
    list(run_solver(solver, small, SteppingBudget(max_iter=30)))


def time_solver(
    solver: str, objective: Objective, optimal_value: float, time_limit: float, goal: float | None = None
) -> Work[TimedRun]:
    """Run for at most `time_limit` seconds. With a `goal`, stop once two checkpoints in a row are within it.

    A run is the same every time, so a short one is repeated, and each interval between pauses counts at its quickest.
    """
    _warm_up(solver, objective.problem)
    settings, profile = objective.setup.settings, SOLVER_PROFILES[solver]
    max_iter = None if goal is None or profile.has_few_iterations else _ITERATIONS_TO_GOAL
    budget = SteppingBudget(
        tol=_TOLERANCE,
        max_iter=max_iter,
        batch_size=settings.batch_size,
        seed=settings.random_state,
        growth=CHECKPOINT_GROWTH,
    )
    checkpoints, excess, ends, intervals = list[Iterate](), list[float](), list[int](), list[float]()

    def add_checkpoint(iterate: Iterate) -> Work[None]:
        if checkpoints and checkpoints[-1].iterations == iterate.iterations:
            del checkpoints[-1], excess[-1], ends[-1]
        checkpoints.append(iterate)
        ends.append(len(intervals) - 1)
        excess.append(objective.primal(iterate, (yield from objective.scores_stepwise(iterate))) / optimal_value - 1)

    began, spent = time.perf_counter(), 0.0
    for iterate in run_solver(solver, replace(objective.problem), budget):  # a copy, with nothing cached
        intervals.append(time.perf_counter() - began)
        spent += intervals[-1]
        yield Progress(iterate.fraction if goal is None else None)
        is_due = not checkpoints or iterate.iterations >= int((1 + CHECKPOINT_GROWTH) * checkpoints[-1].iterations)
        is_being_rounded = profile.rounds_to_bounds and iterate.scores is None
        if (is_due or profile.has_few_iterations) and not is_being_rounded:
            yield from add_checkpoint(iterate)
        if spent > time_limit or (goal is not None and len(excess) > 1 and max(excess[-2:]) <= goal):
            break
        began = time.perf_counter()
    if not checkpoints or checkpoints[-1] is not iterate:
        yield from add_checkpoint(iterate)

    for _ in range(_REPEATS - 1 if spent < _REPEAT_SECONDS else 0):
        run = run_solver(solver, replace(objective.problem), budget)
        for index, quickest in enumerate(intervals):
            began = time.perf_counter()
            next(run, None)
            intervals[index] = min(quickest, time.perf_counter() - began)
            yield Progress(1.0 if goal is None else None)
    seconds = yield from _subtract_pauses(solver, objective.problem, budget, checkpoints, np.cumsum(intervals)[ends])
    return TimedRun(checkpoints, seconds, np.array(excess))


def _subtract_pauses(
    solver: str, problem: Problem, budget: SteppingBudget, checkpoints: list[Iterate], with_pauses: Floats
) -> Work[Floats]:
    """Time each early checkpoint by a run of its own, since a pause costs as much as a thousand online steps."""
    seconds = with_pauses.copy()
    for index in np.flatnonzero(with_pauses[:-1] < _PAUSES_MATTER_SECONDS):
        count, quickest = checkpoints[index].iterations, math.inf
        for _ in range(_REPEATS if count else 0):
            run = run_solver(solver, replace(problem), replace(budget, max_iter=count, growth=count))
            began = time.perf_counter()
            next((iterate for iterate in run if iterate.iterations >= count), None)
            quickest = min(quickest, time.perf_counter() - began)
            yield Progress()
        seconds[index:] = with_pauses[index:] - max(with_pauses[index] - quickest, 0.0)
    return np.minimum.accumulate(seconds[::-1])[::-1]
