"""The solvers on one objective: by iteration, by measured time, and as the training set grows."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_duration, format_number
from ...base.parameters import Parameter
from ...data.training_set import TrainingSet
from ...document.create import from_example, suits_equal_axes
from ...document.document import Document
from ...runtime.work import Progress, Work, run_as_part
from ...scene.field import Regions, Viewport
from ...scene.readout import Reading
from ...solvers import SOLVERS, Iterate
from ...svm.validation import prediction_error
from ..common.subsample import stratified_order
from ..lab import Lab, LabInput, LabResult
from .extra_points import describe_extra_points, has_known_distribution
from .objective import Objective, build_objective, describe_differences
from .size_sweep import SizeSweep, describe_sweep, run_sweep, sweep_sizes
from .solver_profiles import SOLVER_PROFILES
from .timing import TimedRun, time_solver

MAX_POINTS = 1000
FLOOR = 1e-10  # of suboptimality: the optimum itself is known no better
_TIME_LIMIT = 1.5  # in seconds, for each solver
_MOMENTS = 40
_TEST_POINTS = 2000


@dataclass(frozen=True, eq=False, kw_only=True)
class ConvergenceCurve:
    """One solver's measurements at each of its checkpoints."""

    iterations: Floats
    seconds: Floats
    suboptimality: Floats
    error: Floats
    theoretical_rate: Floats  # fitted, at the same iterations; NaN where it does not apply
    time_to_accuracy: float


@dataclass(frozen=True, eq=False, kw_only=True)
class RaceSnapshot:
    """Each solver's classifier at one moment of the race."""

    now: float  # in seconds or in iterations
    reached: dict[str, int]  # each solver's last checkpoint by then, or -1
    regions: dict[str, Regions | None]
    optimal_boundary: Floats
    view: Viewport
    equal_axes: bool
    places: Floats
    labels: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class SolverRaceResult(LabResult):
    """The solvers' convergence, with either a snapshot of the race or a sweep over sizes."""

    curves: dict[str, ConvergenceCurve]
    accuracy: float
    error_name: str
    best_error: float
    note: str
    linear: bool
    by_time: bool = True
    snapshot: RaceSnapshot | None = None
    sweep: SizeSweep | None = None
    source: str = ""  # of the sweep's points, in words

    def sequence_values(self) -> range:
        return range(0 if self.sweep else _MOMENTS + 1)

    def numbers(self) -> dict[str, Any]:
        fields = ("iterations", "seconds", "suboptimality", "error", "time_to_accuracy")
        numbers: dict[str, Any] = {
            "solvers": {name: {key: getattr(curve, key) for key in fields} for name, curve in self.curves.items()},
            "error_name": self.error_name,
            "best_error": self.best_error,
        }
        if (sweep := self.sweep) is not None:
            slopes = {name: line[0] for name, line in sweep.lines.items()}
            size, measured = sweep.break_even or (None, False)
            numbers["sweep"] = {
                "sizes": sweep.sizes,
                "seconds": sweep.seconds,
                "slopes": slopes,
                "break_even": size,
                "break_even_measured": measured,
                "timed_out": sweep.timed_out,
                "time_limit": sweep.time_limit,
            }
        return numbers

    def readings(self) -> list[Reading]:
        if self.sweep is not None:
            slopes = {name: f"slope {format_number(round(line[0], 2))}" for name, line in self.sweep.lines.items()}
            help_text = "Time ∝ m to this power, over the last three or four sizes that it finished."
            return [Reading(each.title, slopes.get(name, "–"), help_text) for name, each in SOLVER_PROFILES.items()]
        times = {name: curve.time_to_accuracy for name, curve in self.curves.items()}
        help_text = f"The time to come within {self._accuracy_text} of the optimum, and stay there."
        return [
            Reading(
                SOLVER_PROFILES[name].title, "not reached" if math.isnan(time) else format_duration(time), help_text
            )
            for name, time in times.items()
        ]

    def conclusion(self) -> str:
        if self.sweep is not None:
            kernel = "" if self.linear else " With a kernel, an online step also costs more as m grows."
            samples = f"The samples are {self.source}, all at one λ."
            return f"{describe_sweep(self.sweep, self._accuracy_text)} {samples}{kernel}{self.note}"
        return (
            f"Above: the time to come within {self._accuracy_text} of the optimum, "
            "without compiling, scoring or drawing. "
            f"Theory gives the rates' shapes, and their constants are fitted.{self.note}"
        )

    @property
    def _accuracy_text(self) -> str:
        return f"{format_number(100 * self.accuracy, 2)}%"


def fit_theoretical_rate(solver: str, iterations: Floats, suboptimality: Floats) -> Floats:
    """Return the solver's theoretical rate at these iterations, with its constants fitted to the measurements."""
    used = suboptimality > FLOOR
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
    return exact and settings.loss_function.has_svm_dual and not settings.hard and len(document) <= MAX_POINTS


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
        excess = np.maximum(timed_run.suboptimality, FLOOR)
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
    race: _Race = yield from lab_input.cached("race", key, lambda: _run_race(lab_input))
    curves = {
        name: replace(curve, time_to_accuracy=race.timed_runs[name].time_to(accuracy))
        for name, curve in race.result.curves.items()
    }
    result = replace(race.result, curves=curves, accuracy=accuracy, source=describe_extra_points(lab_input.document))
    if lab_input["page"] == "sweep":
        result = replace(
            result, note=describe_differences(Objective.from_sample(lab_input.document, lab_input.document.sample))
        )
        work = partial(
            run_sweep, lab_input.document, sweep_sizes(race.objective), accuracy, partial(_with_sweep, result)
        )
        return _with_sweep(result, (yield from lab_input.cached("sweep", (key, accuracy), work)))

    by_time = lab_input["page"] == "time"
    return replace(result, by_time=by_time, snapshot=(yield from _take_snapshot(lab_input, race, by_time)))


def _take_snapshot(lab_input: LabInput, race: _Race, by_time: bool) -> Work[RaceSnapshot]:
    clocks = {
        name: timed_run.seconds if by_time else timed_run.iterations for name, timed_run in race.timed_runs.items()
    }
    ticks = np.concatenate(list(clocks.values()))
    now = float(np.geomspace(ticks.min(), ticks.max(), _MOMENTS + 1)[lab_input["moment"]])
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
    summary="Online solvers take many cheap, noisy steps. Offline solvers end at the optimum.",
    compute=compute,
    example=lambda: from_example("overlap", 200, kernel="linear", C=0.3),
    parameters=(
        Parameter(
            "page",
            "Against",
            "What lies along the horizontal axis.",
            "choice",
            "time",
            choices={"time": "Measured time", "iterations": "Iterations", "sweep": "Number of points"},
        ),
        Parameter(
            "accuracy",
            "Accuracy",
            "The suboptimality to reach, as a share of the optimum.",
            "number",
            0.001,
            1e-6,
            0.5,
            slider=(1e-4, 0.1),
            logarithmic=True,
        ),
        Parameter(
            "moment", "Moment", "How far the race has run, on a logarithmic clock.", "integer", _MOMENTS, 0, _MOMENTS
        ),
    ),
    sequence_option="moment",
)
