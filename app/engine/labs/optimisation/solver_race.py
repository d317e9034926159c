"""Four solvers on one objective: by iteration, by the clock, and as the points grow in number."""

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
from ..lab import Lab, LabInput, LabResult
from .objective import SOLVER_TITLES, Objective, departures, knows_distribution, posed, source_of_points
from .timing import Sweep, Trace, sweep_sizes, sweeping, tracing

MOST_POINTS = 1000
FLOOR = 1e-10  # of suboptimality: the optimum itself is known no better
RATES = {"smo": "exp(−ct)", "qp": "exp(−c·2ᵗ)", "pegasos": "1/t", "ogd": "1/√t"}
_SECONDS = 1.5  # for each solver
_MOMENTS = 40
_TEST_POINTS = 2000


@dataclass(frozen=True, eq=False, kw_only=True)
class SolverRun:
    """One solver's race."""

    iterations: Floats
    seconds: Floats
    suboptimality: Floats
    error: Floats
    guide: Floats  # the theoretical rate's shape at the same iterations; NaN where it does not apply
    time_to_accuracy: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """The race at one moment."""

    now: float  # in seconds or in iterations
    reached: dict[str, int]  # each lane's last checkpoint by then, or -1
    regions: dict[str, Regions | None]
    best: Floats  # the optimum's boundary
    view: Viewport
    equal_axes: bool
    places: Floats
    labels: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class RaceResult(LabResult):
    lanes: dict[str, SolverRun]
    accuracy: float
    error_name: str
    best_error: float
    note: str
    linear: bool
    by_time: bool = True
    snapshot: Snapshot | None = None
    sweep: Sweep | None = None
    source: str = ""

    def sequence_values(self) -> range:
        return range(0 if self.sweep else _MOMENTS + 1)

    def numbers(self) -> dict[str, Any]:
        fields = ("iterations", "seconds", "suboptimality", "error", "time_to_accuracy")
        numbers: dict[str, Any] = {
            "solvers": {name: {key: getattr(lane, key) for key in fields} for name, lane in self.lanes.items()},
            "error_name": self.error_name,
            "best_error": self.best_error,
        }
        if (sweep := self.sweep) is not None:
            slopes = {name: line[0] for name, line in sweep.lines.items()}
            size, measured = sweep.break_even or (None, False)
            numbers["sweep"] = {
                "sizes": sweep.sizes, "seconds": sweep.seconds, "slopes": slopes,
                "break_even": size, "break_even_measured": measured,
                "timed_out": sweep.timed_out, "time_limit": sweep.time_limit,
            }  # fmt: skip
        return numbers

    def readings(self) -> list[Reading]:
        if self.sweep is not None:
            lines, help_text = (
                self.sweep.lines,
                "Time ∝ m to this power, over the last three or four sizes that it finished.",
            )
            return [
                Reading(title, f"slope {format_number(round(lines[name][0], 2))}" if name in lines else "–", help_text)
                for name, title in SOLVER_TITLES.items()
            ]
        times = {name: lane.time_to_accuracy for name, lane in self.lanes.items()}
        help_text = f"The time to come within {self._share} of the optimum, and stay there."
        return [
            Reading(SOLVER_TITLES[name], "not reached" if math.isnan(time) else format_duration(time), help_text)
            for name, time in times.items()
        ]

    def conclusion(self) -> str:
        if self.sweep is not None:
            kernel = "" if self.linear else " With a kernel, an online step also costs more as m grows."
            samples = f"The samples are {self.source}, all at one λ."
            return f"{verdict(self.sweep, self._share)} {samples}{kernel}{self.note}"
        return (
            f"Above: the time to come within {self._share} of the optimum, without compiling, scoring or drawing. "
            f"Theory gives the rates' shapes, and their constants are fitted.{self.note}"
        )

    @property
    def _share(self) -> str:
        return f"{format_number(100 * self.accuracy, 2)}%"


def verdict(sweep: Sweep, accuracy: str) -> str:
    """What the sweep shows, and no more. `accuracy` is in words."""
    if not sweep.finished:
        return "Measuring…"
    offline, online = (sweep.sizes[sweep.wins(kind)] for kind in (False, True))
    limit = format_duration(sweep.time_limit)
    if not len(offline) and not len(online):
        return f"No solver came within {accuracy} of the optimum in {limit}, at any size. Ask for less accuracy."
    size, measured = sweep.break_even or (None, False)
    about = None if size is None else f"about {float(f'{size:.2g}'):,.0f} points"
    largest = max([*offline, *online])
    if measured:
        found = f"an online solver is the fastest from {about}"
    elif not len(offline):
        found = f"an online solver was the fastest wherever one arrived, from {online[0]:,.0f} points"
    elif len(online):
        found = f"the lead changed hands, and an offline solver was the fastest at {largest:,.0f} points"
    else:
        found = f"an offline solver was the fastest up to {largest:,.0f} points"
    text = f"To come within {accuracy} of the optimum, {found}."
    if largest < sweep.sizes[-1]:
        return f"{text} Past {largest:,.0f} points no solver arrived in {limit}, so the winner there is unknown."
    if measured or not len(offline):
        return text
    if about is not None:
        return f"{text} Extrapolating the fitted lines suggests a break-even at {about}."
    if np.isinf(sweep.fastest(online=True)[-1]):
        return f"{text} No online solver arrived there in {limit}, so no break-even can be estimated."
    return f"{text} These measurements do not locate a break-even."


def rate_guide(solver: str, iterations: Floats, suboptimality: Floats) -> Floats:
    """Theory gives the shape of the curve, and its constants are set from the measurements."""
    used = np.flatnonzero(suboptimality > FLOOR)
    guide = np.full(len(iterations), np.nan)
    if len(used) < 3:
        return guide
    t, logs = iterations[used], np.log(suboptimality[used])
    if SOLVERS[solver].online:  # as low as it can lie while it bounds the later half of the run
        shape = -np.log(t) * (1.0 if solver == "pegasos" else 0.5)
        guide[used] = np.exp(shape + (logs - shape)[len(t) // 2 :].max())
        return guide
    # Through the last point, and the highest. Newton's method has its rate only near the end.
    first = max(int(logs.argmax()), len(t) - 4 if solver == "qp" else 0)
    if first < len(t) - 1:
        pace = t[first:] if solver == "smo" else 2 ** (t[first:] - t[-1])
        guide[used[first:]] = np.exp(np.interp(pace, pace[[0, -1]], logs[[first, -1]]))
    return guide


@dataclass(frozen=True, eq=False, kw_only=True)
class _Race:
    objective: Objective
    rows: Ints
    traces: dict[str, Trace]
    optimum: Iterate
    result: RaceResult


def races_to_workbench_model(document: Document) -> bool:
    """Whether the workbench's model is the optimum that the solvers race to."""
    settings = document.settings
    exact = not SOLVERS[settings.solver].online and settings.max_iter is None
    return exact and settings.loss_function.has_svm_dual and not settings.hard and len(document) <= MOST_POINTS


def _judges(lab_input: LabInput, objective: Objective) -> tuple[TrainingSet, str]:
    document = lab_input.document
    test = document.test_sample() if document.test is not None or knows_distribution(document) else None
    if test is None:
        return objective.setup.sample, "Training error"
    return test.rows(np.random.default_rng(0).permutation(len(test.y))[:_TEST_POINTS]), "Test error"


def _racing(lab_input: LabInput) -> Work[_Race]:
    objective, rows, note = posed(lab_input, MOST_POINTS)
    optimum, least = yield from objective.solving()
    judges, error_name = _judges(lab_input, objective)
    traces, lanes = {}, {}
    for index, name in enumerate(SOLVER_TITLES):
        traces[name] = trace = yield from run_as_part(
            tracing(name, objective, least, _SECONDS), index, len(SOLVER_TITLES)
        )
        errors = []
        for iterate in trace.iterates:
            yield Progress((index + 1) / len(SOLVER_TITLES))
            errors.append(prediction_error(objective.model(iterate), judges))
        guide = rate_guide(name, trace.iterations, trace.suboptimality)
        excess = np.maximum(trace.suboptimality, FLOOR)
        lanes[name] = SolverRun(
            iterations=trace.iterations,
            seconds=trace.seconds,
            suboptimality=excess,
            error=np.array(errors),
            guide=guide,
            time_to_accuracy=math.nan,
        )
    result = RaceResult(
        lanes=lanes,
        accuracy=math.nan,
        error_name=error_name,
        best_error=prediction_error(objective.model(optimum), judges),
        note=note,
        linear=objective.problem.linear,
    )
    return _Race(objective=objective, rows=rows, traces=traces, optimum=optimum, result=result)


def compute(lab_input: LabInput) -> Work[LabResult]:
    key, accuracy = lab_input.fingerprint(), lab_input["accuracy"]
    race: _Race = yield from lab_input.cached("race", key, lambda: _racing(lab_input))
    lanes = {
        name: replace(lane, time_to_accuracy=race.traces[name].time_to(accuracy))
        for name, lane in race.result.lanes.items()
    }
    result = replace(race.result, lanes=lanes, accuracy=accuracy, source=source_of_points(lab_input.document))
    if lab_input["page"] == "sweep":
        result = replace(result, note=departures(Objective.on(lab_input.document, lab_input.document.sample)))
        work = partial(
            sweeping, lab_input.document, sweep_sizes(race.objective), accuracy, partial(_with_sweep, result)
        )
        return _with_sweep(result, (yield from lab_input.cached("sweep", (key, accuracy), work)))

    by_time = lab_input["page"] == "time"
    return replace(result, by_time=by_time, snapshot=(yield from _snapshot(lab_input, race, by_time)))


def _snapshot(lab_input: LabInput, race: _Race, by_time: bool) -> Work[Snapshot]:
    clocks = {name: trace.seconds if by_time else trace.iterations for name, trace in race.traces.items()}
    ticks = np.concatenate(list(clocks.values()))
    now = float(np.geomspace(ticks.min(), ticks.max(), _MOMENTS + 1)[lab_input["moment"]])
    reached = {name: int(np.searchsorted(clock, now * (1 + 1e-9))) - 1 for name, clock in clocks.items()}
    document, regions = lab_input.document, dict[str, Regions | None](dict.fromkeys(clocks))
    places, equal = document.points[race.rows], suits_equal_axes(document)
    view = Viewport.around(places, 240, 160, equal)
    across, up = (view.right - view.left) / 2, (view.top - view.bottom) / 2
    ground = Viewport(
        view.left - across, view.right + across, view.bottom - up, view.top + up, 360, 240
    )  # fills any frame
    for name, index in reached.items():
        if index >= 0:
            regions[name] = yield from race.objective.regions(race.traces[name].iterates[index], ground, 3)
    best = yield from race.objective.regions(race.optimum, ground, 3)
    return Snapshot(
        now=now,
        reached=reached,
        regions=regions,
        best=best.boundary,
        view=view,
        equal_axes=equal,
        places=places,
        labels=document.labels[race.rows],
    )


def _with_sweep(result: RaceResult, sweep: Sweep) -> RaceResult:
    return replace(result, sweep=sweep)


LAB = Lab(
    name="solver-race",
    title="Solver race",
    group="Optimisation",
    order=51,
    summary="Online solvers take many cheap, noisy steps. Offline solvers end at the optimum.",
    prompt="Play the race against time. Then sweep the points to find the break-even.",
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
