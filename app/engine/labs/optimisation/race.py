"""The measurements of the lab Solver race."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...base.arrays import Floats, Ints
from ...data.training_set import TrainingSet
from ...runtime.work import Progress, Work, run_as_part
from ...solvers import Iterate
from ...svm.validation import prediction_error
from ..common.subsample import stratified_order
from ..lab import LabInput
from .extra_points import has_known_distribution
from .objective import SUBOPTIMALITY_FLOOR, Objective, build_objective
from .size_sweep import SWEEP_SECONDS, SizeSweep, sweep_objective
from .solver_profiles import SOLVER_PROFILES, available_solvers
from .solver_race_result import ConvergenceCurve, SolverRaceResult
from .timing import CHECKPOINT_GROWTH, TimedRun, time_solver
from .user_run import USER_SOLVER, run_user_solver

MAX_POINTS = 1000
_TIME_LIMIT = 1.5  # in seconds, for each solver
_TEST_POINTS = 2000
_USER_STEPS = 1_000_000  # as many as the built-in online solvers take


def fit_theoretical_rate(solver: str, iterations: Floats, suboptimality: Floats) -> Floats:
    """Return the solver's theoretical rate at these iterations, with its constants fitted to the measurements."""
    used = suboptimality > SUBOPTIMALITY_FLOOR
    fitted = np.full(len(iterations), np.nan)
    if solver in SOLVER_PROFILES and np.count_nonzero(used) >= 3:
        fitted[used] = np.exp(SOLVER_PROFILES[solver].fit_rate(iterations[used], np.log(suboptimality[used])))
    return fitted


@dataclass(frozen=True, eq=False, kw_only=True)
class Race:
    """The measurements that are cached while the lab's options change."""

    objective: Objective
    rows: Ints
    timed_runs: dict[str, TimedRun]
    optimum: Iterate
    evaluation_set: TrainingSet
    result: SolverRaceResult


def _evaluation_set(lab_input: LabInput, objective: Objective) -> tuple[TrainingSet, str]:
    """Return the points on which errors are measured, and the name of that error."""
    document = lab_input.document
    test = document.test_sample() if document.test is not None or has_known_distribution(document) else None
    if test is None:
        return objective.setup.sample, "Training error"
    order = stratified_order(np.random.default_rng(0).permutation(len(test.y)), test.y)
    return test.rows(order[:_TEST_POINTS]), "Test error"


def _measure_curve(
    name: str, timed_run: TimedRun, objective: Objective, evaluation_set: TrainingSet
) -> Work[ConvergenceCurve]:
    errors = []
    for iterate in timed_run.iterates:
        yield Progress(1.0)
        errors.append(prediction_error(objective.model(iterate), evaluation_set))
    return ConvergenceCurve(
        iterations=timed_run.iterations,
        seconds=timed_run.seconds,
        suboptimality=np.maximum(timed_run.suboptimality, SUBOPTIMALITY_FLOOR),
        error=np.array(errors),
        theoretical_rate=fit_theoretical_rate(name, timed_run.iterations, timed_run.suboptimality),
        time_to_accuracy=math.nan,
    )


def run_race(lab_input: LabInput, for_user: bool) -> Work[Race]:
    objective, rows, note = build_objective(lab_input, MAX_POINTS, for_user)
    optimum, optimal_value = yield from objective.find_optimum()
    evaluation_set, error_name = _evaluation_set(lab_input, objective)
    timed_runs, curves = {}, {}
    names = available_solvers()
    for index, name in enumerate(names):
        part = partial(run_as_part, index=index, count=len(names))
        timed_runs[name] = yield from part(time_solver(name, objective, optimal_value, _TIME_LIMIT))
        curves[name] = yield from part(_measure_curve(name, timed_runs[name], objective, evaluation_set))
    result = SolverRaceResult(
        curves=curves,
        accuracy=math.nan,
        error_name=error_name,
        best_error=prediction_error(objective.model(optimum), evaluation_set),
        note=note,
        linear=objective.problem.linear,
    )
    return Race(
        objective=objective,
        rows=rows,
        timed_runs=timed_runs,
        optimum=optimum,
        evaluation_set=evaluation_set,
        result=result,
    )


def add_user_solver(lab_input: LabInput, race: Race) -> Work[Race]:
    """Run the user's solver on the race's objective."""
    user_run, timed_run = yield from run_user_solver(
        lab_input,
        race.objective,
        race.optimum,
        max_steps=_USER_STEPS,
        max_seconds=_TIME_LIMIT,
        growth=CHECKPOINT_GROWTH,
    )
    result = replace(race.result, user_run=user_run)
    if not timed_run.iterates:
        return replace(race, result=result)
    curve = yield from _measure_curve(USER_SOLVER, timed_run, race.objective, race.evaluation_set)
    result = replace(result, curves=result.curves | {USER_SOLVER: curve})
    return replace(race, result=result, timed_runs=race.timed_runs | {USER_SOLVER: timed_run})


def sweep_user_solver(lab_input: LabInput, result: SolverRaceResult) -> Work[SolverRaceResult]:
    """Add the user's solver to a finished sweep, on the same points and with the same time limit."""
    assert result.sweep is not None
    sizes = result.sweep.sizes
    seconds, timed_out = np.full(len(sizes), np.nan), np.zeros(len(sizes), dtype=bool)
    for index in range(len(sizes)):
        yield Progress(index / len(sizes), partial(replace, result), worth_showing=True)
        objective = sweep_objective(lab_input.document, sizes, index, for_user=True)
        optimum, _ = yield from run_as_part(objective.find_optimum(), index, len(sizes))
        work = run_user_solver(
            lab_input, objective, optimum, max_steps=_USER_STEPS, max_seconds=SWEEP_SECONDS, growth=CHECKPOINT_GROWTH
        )
        user_run, timed_run = yield from run_as_part(work, index, len(sizes))
        if user_run.yielded.error:
            return replace(result, user_run=user_run)
        time_taken = timed_run.time_to(result.accuracy)
        timed_out[index] = not time_taken <= SWEEP_SECONDS
        seconds[index] = math.nan if timed_out[index] else time_taken
        own = SizeSweep(sizes=sizes, seconds={USER_SOLVER: seconds.copy()}, timed_out={USER_SOLVER: timed_out.copy()})
        result = replace(result, user_sweep=own)
    return result
