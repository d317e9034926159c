"""The solvers on one objective: by iteration, by measured time, and as the training set grows."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...base.parameters import Parameter
from ...document.create import from_example, suits_equal_axes
from ...document.document import Document
from ...kernels.linear import Linear
from ...runtime.work import Progress, Work
from ...scene.field import Regions, Viewport
from ...solvers import SOLVERS
from ..lab import Lab, LabInput, LabResult
from ..variants import Variant
from .extra_points import describe_extra_points, has_known_distribution
from .objective import Objective, describe_differences, with_equivalent_cost
from .race import MAX_POINTS, Race, add_user_solver, run_race, sweep_user_solver
from .size_sweep import SizeSweep, run_sweep, sweep_sizes
from .solver_profiles import describe_unavailable_solvers
from .solver_race_result import MOMENTS, RaceSnapshot, SolverRaceResult
from .user_run import end_unloaded_process


def document_model_is_optimum(document: Document, for_user: bool = False) -> bool:
    """Whether the document's own model is the optimum that the solvers race to."""
    settings = document.settings
    exact = not SOLVERS[settings.solver].online and settings.max_iter is None
    same_problem = settings.loss_function.has_svm_dual and not settings.hard and len(document) <= MAX_POINTS
    if for_user and (settings.kernel != Linear.name or settings.class_weight is not None or document.is_weighted):
        return False
    return exact and same_problem and not settings.threshold


def compute(lab_input: LabInput) -> Work[LabResult]:
    end_unloaded_process(lab_input)
    lab_input, note = yield from with_equivalent_cost(lab_input)
    for_user = lab_input.user_solver is not None
    key = lab_input.fingerprint(), for_user
    race: Race = yield from lab_input.remembered("race", key, partial(run_race, lab_input, for_user))
    if for_user:
        work = partial(_with_user_solver, lab_input, race)
        race = yield from lab_input.cached("user's race", (key, lab_input.user_solver), work)
    if lab_input["page"] == "sweep":
        result = yield from _result_of_sweep(lab_input, race, key)
    else:
        result = yield from _result_at_moment(lab_input, race)
    return replace(result, note=result.note + note + describe_unavailable_solvers())


def _with_user_solver(lab_input: LabInput, race: Race) -> Work[Race]:
    """The built-in solvers are on screen while the user's runs, since it may hang."""
    if lab_input["page"] != "sweep":
        built_in = yield from _result_at_moment(lab_input, race)
        yield Progress(preview=lambda: built_in, worth_showing=True)
    return (yield from add_user_solver(lab_input, race))


def _at_accuracy(race: Race, accuracy: float) -> SolverRaceResult:
    curves = {
        name: replace(curve, time_to_accuracy=race.timed_runs[name].time_to(accuracy))
        for name, curve in race.result.curves.items()
    }
    return replace(race.result, curves=curves, accuracy=accuracy)


def _result_at_moment(lab_input: LabInput, race: Race) -> Work[SolverRaceResult]:
    by_time = lab_input["page"] == "time"
    snapshot = yield from _take_snapshot(lab_input, race, by_time)
    return replace(_at_accuracy(race, lab_input["accuracy"]), by_time=by_time, snapshot=snapshot)


def _result_of_sweep(lab_input: LabInput, race: Race, key: object) -> Work[SolverRaceResult]:
    document, accuracy, sizes = lab_input.document, lab_input["accuracy"], sweep_sizes(race.objective)
    for_user = lab_input.user_solver is not None
    result = replace(
        _at_accuracy(race, accuracy),
        note=describe_differences(Objective.from_sample(document, document.sample, for_user)),
        source=describe_extra_points(document),
        jittered=not has_known_distribution(document),
    )
    work = partial(run_sweep, document, sizes, accuracy, partial(_with_sweep, result), for_user)
    result = _with_sweep(result, (yield from lab_input.remembered("sweep", (key, accuracy), work)))
    if not for_user or result.user_solver_error():
        return result
    user_work = partial(sweep_user_solver, lab_input, result)
    whole: SolverRaceResult = yield from lab_input.cached(
        "user's sweep", (key, accuracy, lab_input.user_solver), user_work
    )
    return whole


def _take_snapshot(lab_input: LabInput, race: Race, by_time: bool) -> Work[RaceSnapshot]:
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
    takes=(Variant.WEIGHTS, Variant.NU),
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
    user_solver_options={},
)
