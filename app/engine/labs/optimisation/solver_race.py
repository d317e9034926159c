"""The solvers on one objective: by iteration, by measured time, and as the training set grows."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.parameters import Parameter
from ...data.training_set import TrainingSet
from ...document.create import from_example, suits_equal_axes
from ...document.document import Document
from ...runtime.work import Progress, Work, run_as_part
from ...scene.field import Regions, Viewport
from ...solvers import SOLVERS, Iterate
from ...svm.validation import prediction_error
from ..common.subsample import stratified_order
from ..lab import Lab, LabInput, LabResult
from .extra_points import describe_extra_points, has_known_distribution
from .objective import SUBOPTIMALITY_FLOOR, Objective, build_objective, describe_differences
from .size_sweep import SizeSweep, run_sweep, sweep_sizes
from .solver_profiles import SOLVER_PROFILES
from .solver_race_result import MOMENTS, ConvergenceCurve, RaceSnapshot, SolverRaceResult
from .timing import TimedRun, time_solver

MAX_POINTS = 1000
_TIME_LIMIT = 1.5  # in seconds, for each solver
_TEST_POINTS = 2000


def fit_theoretical_rate(solver: str, iterations: Floats, suboptimality: Floats) -> Floats:
    """Return the solver's theoretical rate at these iterations, with its constants fitted to the measurements."""
    used = suboptimality > SUBOPTIMALITY_FLOOR
    fitted = np.full(len(iterations), np.nan)
    if np.count_nonzero(used) >= 3:
        fitted[used] = np.exp(SOLVER_PROFILES[solver].fit_rate(iterations[used], np.log(suboptimality[used])))
    return fitted


@dataclass(frozen=True, eq=False, kw_only=True)
class _Race:
    """The measurements that are cached while the lab's options change."""

    objective: Objective
    rows: Ints
    timed_runs: dict[str, TimedRun]
    optimum: Iterate
    result: SolverRaceResult


def document_model_is_optimum(document: Document) -> bool:
    """Whether the document's own model is the optimum that the solvers race to."""
    settings = document.settings
    exact = not SOLVERS[settings.solver].online and settings.max_iter is None
    same_problem = settings.loss_function.has_svm_dual and not settings.hard and len(document) <= MAX_POINTS
    return exact and same_problem and not settings.threshold


def _evaluation_set(lab_input: LabInput, objective: Objective) -> tuple[TrainingSet, str]:
    """Return the points on which errors are measured, and the name of that error."""
    document = lab_input.document
    test = document.test_sample() if document.test is not None or has_known_distribution(document) else None
    if test is None:
        return objective.setup.sample, "Training error"
    order = stratified_order(np.random.default_rng(0).permutation(len(test.y)), test.y)
    return test.rows(order[:_TEST_POINTS]), "Test error"


def _run_race(lab_input: LabInput) -> Work[_Race]:
    objective, rows, note = build_objective(lab_input, MAX_POINTS)
    optimum, optimal_value = yield from objective.find_optimum()
    evaluation_set, error_name = _evaluation_set(lab_input, objective)
    timed_runs, curves = {}, {}
    for index, name in enumerate(SOLVER_PROFILES):
        timed_runs[name] = timed_run = yield from run_as_part(
            time_solver(name, objective, optimal_value, _TIME_LIMIT), index, len(SOLVER_PROFILES)
        )
        errors = []
        for iterate in timed_run.iterates:
            yield Progress((index + 1) / len(SOLVER_PROFILES))
            errors.append(prediction_error(objective.model(iterate), evaluation_set))
        rate = fit_theoretical_rate(name, timed_run.iterations, timed_run.suboptimality)
        excess = np.maximum(timed_run.suboptimality, SUBOPTIMALITY_FLOOR)
        curves[name] = ConvergenceCurve(
            iterations=timed_run.iterations,
            seconds=timed_run.seconds,
            suboptimality=excess,
            error=np.array(errors),
            theoretical_rate=rate,
            time_to_accuracy=math.nan,
        )
    result = SolverRaceResult(
        curves=curves,
        accuracy=math.nan,
        error_name=error_name,
        best_error=prediction_error(objective.model(optimum), evaluation_set),
        note=note,
        linear=objective.problem.linear,
    )
    return _Race(objective=objective, rows=rows, timed_runs=timed_runs, optimum=optimum, result=result)


def compute(lab_input: LabInput) -> Work[LabResult]:
    key, accuracy = lab_input.fingerprint(), lab_input["accuracy"]
    race: _Race = yield from lab_input.remembered("race", key, lambda: _run_race(lab_input))
    curves = {
        name: replace(curve, time_to_accuracy=race.timed_runs[name].time_to(accuracy))
        for name, curve in race.result.curves.items()
    }
    result = replace(race.result, curves=curves, accuracy=accuracy)
    if lab_input["page"] == "sweep":
        document = lab_input.document
        result = replace(
            result,
            note=describe_differences(Objective.from_sample(document, document.sample)),
            source=describe_extra_points(document),
            jittered=not has_known_distribution(document),
        )
        work = partial(run_sweep, document, sweep_sizes(race.objective), accuracy, partial(_with_sweep, result))
        return _with_sweep(result, (yield from lab_input.remembered("sweep", (key, accuracy), work)))

    by_time = lab_input["page"] == "time"
    return replace(result, by_time=by_time, snapshot=(yield from _take_snapshot(lab_input, race, by_time)))


def _take_snapshot(lab_input: LabInput, race: _Race, by_time: bool) -> Work[RaceSnapshot]:
    clocks = {
        name: timed_run.seconds if by_time else timed_run.iterations for name, timed_run in race.timed_runs.items()
    }
    ticks = np.concatenate(list(clocks.values()))
    now = float(np.geomspace(ticks.min(), ticks.max(), MOMENTS + 1)[lab_input["moment"]])
    reached = {name: int(np.searchsorted(clock, now * (1 + 1e-9))) - 1 for name, clock in clocks.items()}
    document, regions = lab_input.document, dict[str, Regions | None](dict.fromkeys(clocks))
    places, equal = document.points[race.rows], suits_equal_axes(document)
    view = Viewport.around(places, 240, 160, equal)
    half_width, half_height = (view.right - view.left) / 2, (view.top - view.bottom) / 2
    # Twice as large as `view`, so that the regions fill a plot of any shape.
    surroundings = Viewport(
        view.left - half_width, view.right + half_width, view.bottom - half_height, view.top + half_height, 360, 240
    )
    for name, index in reached.items():
        if index >= 0:
            regions[name] = yield from race.objective.regions(race.timed_runs[name].iterates[index], surroundings, 3)
    optimal = yield from race.objective.regions(race.optimum, surroundings, 3)
    return RaceSnapshot(
        now=now,
        reached=reached,
        regions=regions,
        optimal_boundary=optimal.boundary,
        view=view,
        equal_axes=equal,
        places=places,
        labels=document.labels[race.rows],
    )


def _with_sweep(result: SolverRaceResult, sweep: SizeSweep) -> SolverRaceResult:
    return replace(result, sweep=sweep)


LAB = Lab(
    name="solver-race",
    title="Solver race",
    group="Optimisation",
    order=51,
    summary="Offline solvers need few expensive iterations. Online solvers need many cheap ones.",
    formula=r"\text{Iterations to accuracy}\ \varepsilon:\quad \text{SMO}\ \log\frac{1}{\varepsilon},\quad "
    r"\text{interior point}\ \log\log\frac{1}{\varepsilon},\quad \text{PEGASOS}\ \frac{1}{\lambda\varepsilon},\quad "
    r"\text{OGD}\ \frac{1}{\varepsilon^2}",
    compute=compute,
    # On many problems the two online solvers are indistinguishable. On this one each has its worst-case slope.
    example=lambda: from_example("overlap", 40, 0.5, kernel="linear", C=0.4),
    parameters=(
        Parameter(
            name="page",
            title="Horizontal axis",
            help="What the solvers are compared against.",
            kind="choice",
            default="time",
            choices={"time": "Measured time", "iterations": "Iterations", "sweep": "Number of points"},
        ),
        Parameter(
            name="accuracy",
            title="Accuracy ε",
            help="The relative suboptimality to reach: (objective − optimum) / optimum.",
            kind="number",
            default=0.001,
            low=1e-6,
            high=0.5,
            slider=(1e-4, 0.1),
            logarithmic=True,
        ),
        Parameter(
            name="moment",
            title="Moment",
            help="How far the race has run, on a logarithmic scale.",
            kind="integer",
            default=MOMENTS,
            low=0,
            high=MOMENTS,
        ),
    ),
    window_options={"page": "iterations"},
    sequence_option="moment",
)
