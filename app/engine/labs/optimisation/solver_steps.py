"""A solver's run, one iteration at a time."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints, Label
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...document.create import from_example
from ...runtime.work import Progress, Work
from ...scene.field import NO_LINES, Regions
from ...scene.readout import Reading
from ...solvers import SOLVERS, Iterate
from ...solvers.stepping import NewtonStep, OnlineStep, PairStep, SteppingBudget
from ..lab import Lab, LabInput, LabResult
from .extra_points import describe_extra_points, draw_extra_points
from .objective import Objective, build_objective, describe_differences, run_solver
from .solver_profiles import SOLVER_PROFILES
from .step_explanations import (
    OnlineUpdate,
    PairSubproblem,
    explain_newton_step,
    explain_online_step,
    explain_pair_step,
    find_kkt_violators,
)

MAX_POINTS = 1000
STREAM_POINTS = 600
_GROWTH = 0.01  # so every one of the first 200 iterations is a frame
_TRAIL = 30  # how many earlier values of w are kept
_TITLES = {name: profile.title for name, profile in SOLVER_PROFILES.items()}


@dataclass(frozen=True, eq=False, kw_only=True)
class RecordedRun:
    """A solver's iterates. Frame 0 is the start, and the last is the answer, numbered one past the last iteration."""

    objective: Objective
    rows: Ints  # the points' numbers, from 0
    note: str
    optimum: Iterate
    optimal_value: float
    steps: list[int]
    iterates: list[Iterate]
    primal: Floats
    dual: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class PointStream:
    """The points that an online solver has seen so far, one at each step."""

    places: Floats  # of the points so far
    labels: Ints
    mistakes: int  # points that were misclassified as they came
    source: str


@dataclass(frozen=True, eq=False, kw_only=True)
class SolverStepsResult(LabResult):
    """One frame of a solver's run, with the primal and dual objectives of all the frames."""

    solver: str
    steps: list[int]
    index: int
    primal: Floats  # for every frame
    dual: Floats
    optimal_value: float
    regions: Regions
    average_boundary: Floats  # of an online solver's average w
    optimal_boundary: Floats
    step_places: Floats  # the points that this step used
    step_rows: Ints
    violators: Floats | None
    places: Floats
    labels: Ints
    classes: tuple[Label, ...]
    relative_alphas: Floats | None  # for the interior point method: alpha / C, with a row for each iteration so far
    margins_and_alphas: Floats | None  # at the start and the end: rows of (y f, alpha / C)
    subproblem: PairSubproblem | None
    update: OnlineUpdate | None
    trail: Floats  # w in the frames before
    stream: PointStream | None
    explanation: str

    @property
    def total_iterations(self) -> int:
        return self.steps[-1] - 1

    @property
    def iterations(self) -> Ints:
        """How many iterations each frame comes after. Forming the answer is not an iteration."""
        return np.minimum(self.steps, self.total_iterations)

    @property
    def iteration(self) -> int:
        return int(self.iterations[self.index])

    @property
    def finished(self) -> bool:
        return self.index == len(self.steps) - 1

    def sequence_values(self) -> Sequence[int]:
        return self.steps

    def numbers(self) -> dict[str, Any]:
        return {
            "solver": self.solver,
            "step": self.steps[self.index],
            "iterations": self.total_iterations,
            "rows": self.step_rows,
            "explanation": self.explanation,
            "steps": self.steps,
            "primal": self.primal,
            "dual": self.dual,
            "optimum": self.optimal_value,
            "violators": None if self.violators is None else len(self.violators),
            "mistakes": None if self.stream is None else self.stream.mistakes,
        }

    def readings(self) -> list[Reading]:
        primal, dual = self.primal[self.index], self.dual[self.index]
        whose = " of the average" if SOLVERS[self.solver].online else ""
        total = f"{self.total_iterations:,}"
        position = f"Answer, after {total}" if self.finished else f"{self.iteration:,} of {total}"
        readings = [
            Reading("Iteration", position, "After 200, frames are 1% apart."),
            Reading(f"Primal{whose}", format_number(primal), "½‖w‖² + C Σ ξ. It is never below the optimum."),
            Reading(
                "Dual", format_number(dual), "Of the α's, brought within their constraints. Never above the optimum."
            ),
            Reading("Relative duality gap", format_number(abs(primal - dual) / primal, 2), "(Primal − dual) / primal."),
        ]
        if self.violators is not None:
            readings.append(Reading("KKT violators", f"{len(self.violators):,}", "After this step, at its bias."))
        if self.stream is not None:
            wrong = f"{self.stream.mistakes:,} of {len(self.stream.labels):,}"
            readings.append(Reading("Mistakes", wrong, "Each point is predicted first, and learnt from afterwards."))
        return readings

    def conclusion(self) -> str:
        return self.explanation


def record_run(lab_input: LabInput, solver: str, streaming: bool) -> Work[RecordedRun]:
    """Run the solver to its end, and keep each iterate that it explains."""
    objective, rows, note = build_objective(lab_input, len(lab_input.document) if streaming else MAX_POINTS)
    budget = SteppingBudget(**asdict(objective.setup.budget()), growth=_GROWTH, explained=True)
    if streaming:
        streamed = draw_extra_points(lab_input.document, STREAM_POINTS, draw=1)
        objective = Objective.from_sample(lab_input.document, streamed)
        rows, note = np.arange(STREAM_POINTS), describe_differences(objective, f"the {STREAM_POINTS} streamed points")
        budget = replace(budget, max_iter=STREAM_POINTS, batch_size=1, growth=0.0, in_order=True)
    optimum, optimal_value = yield from objective.find_optimum()
    kept, primal, dual = list[Iterate](), list[float](), list[float]()

    def keep(iterate: Iterate) -> None:
        kept.append(iterate)
        primal.append(objective.primal(iterate, objective.scores(iterate)))
        dual.append(objective.dual(iterate))

    keep(Iterate(coef=np.zeros(len(rows)), bias=0.0, iterations=0))
    for iterate in run_solver(solver, objective.problem, budget):
        yield Progress(iterate.fraction)
        if iterate.step is not None:
            keep(iterate)
    steps = [*(each.iterations for each in kept), iterate.iterations + 1]
    keep(iterate)
    return RecordedRun(
        objective=objective,
        rows=rows,
        note=note,
        optimum=optimum,
        optimal_value=optimal_value,
        steps=steps,
        iterates=kept,
        primal=np.array(primal),
        dual=np.array(dual),
    )


def _explain_answer(solver: str, answer: Iterate, run: RecordedRun) -> str:
    excess = f"{format_number(100 * max(run.primal[-1] / run.optimal_value - 1, 0.0), 2)}% above the optimum"
    if SOLVERS[solver].online:
        bias = ", with the best bias for it" if run.objective.problem.fit_intercept else ""
        return f"The steps are used up. The answer is the weighted average of all the w's{bias}: {excess}."
    if answer.rescued:
        return "Rounding defeated the interior point method here, so the automatic solver found this answer."
    if not answer.converged:
        return f"The solver stopped before the KKT conditions held, {excess}."
    tol, support = format_number(run.objective.setup.settings.tol), np.count_nonzero(answer.coef)
    rounding = (
        "After the last iteration, each α that is nearly at a bound is put on it. "
        if SOLVER_PROFILES[solver].rounds_to_bounds
        else ""
    )
    return f"{rounding}The KKT conditions hold to {tol}, so the solver stops, with {support:,} support vectors."


def _explain_start(solver: str, stream: PointStream | None) -> str:
    if stream is not None:
        return f"The stream consists of {stream.source}. Each will be seen once, starting from w = 0."
    return SOLVER_PROFILES[solver].opening


def _stream_so_far(lab_input: LabInput, run: RecordedRun, index: int) -> PointStream:
    document, sample, y = lab_input.document, run.objective.setup.sample, run.objective.problem.y
    seen = min(index, len(y))
    values = np.array([iterate.step.values[0] for iterate in run.iterates[1 : seen + 1]])
    in_document = np.array([document.classes.index(label) for label in sample.classes])
    places = sample.X[:seen, [document.input_column(0), document.input_column(1)]]
    mistakes = int(np.count_nonzero((values >= 0) != (y[:seen] > 0)))
    return PointStream(
        places=places, labels=in_document[sample.y[:seen]], mistakes=mistakes, source=describe_extra_points(document)
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    solver, view = lab_input["solver"], lab_input.view
    streaming = lab_input["stream"] and SOLVERS[solver].online
    key = lab_input.fingerprint(), solver, streaming
    run: RecordedRun = yield from lab_input.cached("run", key, lambda: record_run(lab_input, solver, streaming))
    objective, problem = run.objective, run.objective.problem
    optimal_regions = yield from lab_input.cached(
        "optimal regions", (key, view), lambda: objective.regions(run.optimum, view)
    )
    index = bisect_right(run.steps, lab_input["step"]) - 1
    iterate, stream = run.iterates[index], _stream_so_far(lab_input, run, index) if streaming else None
    places = lab_input.document.points[run.rows] if stream is None else stream.places
    labels = lab_input.document.labels[run.rows] if stream is None else stream.labels

    profile = SOLVER_PROFILES[solver]
    step, shown, step_indices = iterate.step, iterate, np.zeros(0, dtype=np.int64)
    subproblem = update = relative_alphas = violators = margins_and_alphas = None
    average_boundary = trail = NO_LINES
    explanation = _explain_answer(solver, iterate, run) if index else _explain_start(solver, stream)
    if profile.step_type is PairStep:
        tol = objective.setup.settings.tol
        violators = places[find_kkt_violators(problem, iterate, objective.scores(iterate), tol)]
    if profile.step_type is NewtonStep:
        alphas = np.abs([each.coef for each in run.iterates[1 : index + 1]]).reshape(index, len(places))
        relative_alphas = alphas / problem.cost
    if isinstance(step, PairStep):
        subproblem, step_indices = explain_pair_step(problem, step, run.rows + 1), step.variables
        explanation = subproblem.explanation
    elif isinstance(step, NewtonStep):
        explanation = explain_newton_step(step, np.abs(iterate.coef) / problem.cost)
    elif isinstance(step, OnlineStep):
        update = explain_online_step(objective, step, run.optimum, profile, run.rows + 1)
        step_indices, shown = step.rows, step.after
        explanation, average_boundary = update.explanation, (yield from objective.regions(iterate, view)).boundary
        if update.in_weight_space and run.steps[index] == index:  # later frames skip steps
            earlier = run.iterates[max(1, index - _TRAIL) : index + 1]
            trail = np.array([each.step.before.weights for each in earlier])
    else:
        margins = problem.y * (objective.scores(iterate) + iterate.bias)
        margins_and_alphas = np.column_stack([margins, np.abs(iterate.coef) / problem.cost])[: len(places)]
    regions = yield from objective.regions(shown, view)
    return SolverStepsResult(
        solver=solver,
        steps=run.steps,
        index=index,
        primal=run.primal,
        dual=run.dual,
        optimal_value=run.optimal_value,
        regions=regions,
        average_boundary=average_boundary,
        optimal_boundary=optimal_regions.boundary,
        step_places=places[step_indices],
        step_rows=run.rows[step_indices],
        violators=violators,
        places=places,
        labels=labels,
        classes=lab_input.document.classes,
        relative_alphas=relative_alphas,
        margins_and_alphas=margins_and_alphas,
        subproblem=subproblem,
        update=update,
        trail=trail,
        stream=stream,
        explanation=explanation + run.note,
    )


LAB = Lab(
    name="solver-steps",
    title="Solver steps",
    group="Optimisation",
    order=50,
    summary="Each step has a reason, and the primal and the dual close on the optimum.",
    compute=compute,
    example=lambda: from_example("overlap", 40, 0.6, kernel="linear", C=0.5),
    parameters=(
        Parameter("solver", "Watch", "The solver to step through.", "choice", "smo", choices=_TITLES),
        Parameter("stream", "Stream", "Give an online solver a new point at each step.", "switch", False),
        Parameter("step", "Step", "The iteration to show. Past the last comes the answer.", "integer", 3, 0, 1e16),
    ),
    sequence_option="step",
    follows_view=True,
)
