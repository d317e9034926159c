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
from .objective import SOLVER_TITLES, Objective, departures, iterates, more_points, posed, source_of_points
from .step_explanations import Box, Move, box_of, move_of, newton_sentence, violators

MOST_POINTS = 1000
STREAM_POINTS = 600
_GROWTH = 0.01  # so every one of the first 200 iterations is a frame
_TRAIL = 30
_MOST_PATHS = 150


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    """Frame 0 is the start. The last is the solver's answer, and is numbered one past its last iteration."""

    objective: Objective
    rows: Ints  # the points' numbers, from 0
    note: str
    optimum: Iterate
    least: float
    steps: list[int]
    iterates: list[Iterate]
    primal: Floats
    dual: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Stream:
    places: Floats  # of the points so far
    labels: Ints
    mistakes: int  # points that were misclassified as they came
    source: str


@dataclass(frozen=True, eq=False, kw_only=True)
class StepsResult(LabResult):
    solver: str
    steps: list[int]
    index: int
    primal: Floats  # for every frame
    dual: Floats
    least: float
    regions: Regions
    average: Floats  # the boundary of an online solver's average
    best: Floats  # the optimum's boundary
    chosen: Floats  # where the points of this step are drawn
    chosen_rows: Ints
    violators: Floats | None
    places: Floats
    labels: Ints
    classes: tuple[Label, ...]
    shares: Floats | None  # for the interior point method: alpha / C, with a row for each iteration so far
    conditions: Floats | None  # at the start and the end: rows of (y f, alpha / C)
    box: Box | None
    move: Move | None
    trail: Floats  # w in the frames before
    stream: Stream | None
    sentence: str

    @property
    def iteration(self) -> int:
        return min(self.steps[self.index], self.steps[-1] - 1)

    @property
    def finished(self) -> bool:
        return self.index == len(self.steps) - 1

    @property
    def paths(self) -> Ints:
        """The points whose alphas are few enough to be drawn as lines."""
        return np.arange(0, len(self.labels), -(-len(self.labels) // _MOST_PATHS))

    def sequence_values(self) -> Sequence[int]:
        return self.steps

    def numbers(self) -> dict[str, Any]:
        return {
            "solver": self.solver,
            "step": self.steps[self.index],
            "iterations": self.steps[-1] - 1,
            "rows": self.chosen_rows,
            "explanation": self.sentence,
            "steps": self.steps,
            "primal": self.primal,
            "dual": self.dual,
            "optimum": self.least,
            "violators": None if self.violators is None else len(self.violators),
            "mistakes": None if self.stream is None else self.stream.mistakes,
        }

    def readings(self) -> list[Reading]:
        primal, dual = self.primal[self.index], self.dual[self.index]
        whose = " of the average" if SOLVERS[self.solver].online else ""
        readings = [
            Reading("Iteration", f"{self.iteration:,} of {self.steps[-1] - 1:,}", "After 200, frames are 1% apart."),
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
        return self.sentence


def recording(lab_input: LabInput, solver: str, streaming: bool) -> Work[Run]:
    objective, rows, note = posed(lab_input, len(lab_input.document) if streaming else MOST_POINTS)
    budget = SteppingBudget(**asdict(objective.setup.budget()), growth=_GROWTH, explained=True)
    if streaming:
        objective = Objective.on(lab_input.document, more_points(lab_input.document, STREAM_POINTS, draw=1))
        rows, note = np.arange(STREAM_POINTS), departures(objective, f"the {STREAM_POINTS} streamed points")
        budget = replace(budget, max_iter=STREAM_POINTS, batch_size=1, growth=0.0, in_order=True)
    optimum, least = yield from objective.solving()
    kept, primal, dual = list[Iterate](), list[float](), list[float]()

    def keep(iterate: Iterate) -> None:
        kept.append(iterate)
        primal.append(objective.primal(iterate, objective.scores(iterate)))
        dual.append(objective.dual(iterate))

    keep(Iterate(coef=np.zeros(len(rows)), bias=0.0, iterations=0))
    for iterate in iterates(solver, objective.problem, budget):
        yield Progress(iterate.fraction)
        if iterate.step is not None:
            keep(iterate)
    steps = [*(each.iterations for each in kept), iterate.iterations + 1]
    keep(iterate)
    return Run(
        objective=objective,
        rows=rows,
        note=note,
        optimum=optimum,
        least=least,
        steps=steps,
        iterates=kept,
        primal=np.array(primal),
        dual=np.array(dual),
    )


def _ending(solver: str, answer: Iterate, run: Run) -> str:
    excess = f"{format_number(100 * max(run.primal[-1] / run.least - 1, 0.0), 2)}% above the optimum"
    if SOLVERS[solver].online:
        bias = ", with the best bias for it" if run.objective.problem.fit_intercept else ""
        return f"The steps are used up. The answer is the weighted average of all the w's{bias}: {excess}."
    if answer.rescued:
        return "Rounding defeated the interior point method here, so the automatic solver found this answer."
    if not answer.converged:
        return f"The solver stopped before the KKT conditions held, {excess}."
    tol, support = format_number(run.objective.setup.settings.tol), np.count_nonzero(answer.coef)
    cleaned = "Each α that was nearly at a bound is put on it. " if solver == "qp" else ""
    return f"{cleaned}The KKT conditions hold to {tol}, so the solver stops, with {support:,} support vectors."


def _beginning(solver: str, stream: Stream | None) -> str:
    if stream is not None:
        return f"The stream consists of {stream.source}. Each will be seen once, starting from w = 0."
    if solver == "qp":
        return "Nothing is learnt yet. The method will start well inside the box 0 < α < C, and never touch its sides."
    return f"{'Every α is 0' if solver == 'smo' else 'At first w = 0'}, so f = 0 and every point has slack 1."


def _stream(lab_input: LabInput, run: Run, index: int) -> Stream:
    document, sample, y = lab_input.document, run.objective.setup.sample, run.objective.problem.y
    seen = min(index, len(y))
    values = np.array([iterate.step.values[0] for iterate in run.iterates[1 : seen + 1]])
    in_document = np.array([document.classes.index(label) for label in sample.classes])
    places = sample.X[:seen, [document.input_column(0), document.input_column(1)]]
    mistakes = int(np.count_nonzero((values >= 0) != (y[:seen] > 0)))
    return Stream(
        places=places, labels=in_document[sample.y[:seen]], mistakes=mistakes, source=source_of_points(document)
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    solver, view = lab_input["solver"], lab_input.view
    streaming = lab_input["stream"] and SOLVERS[solver].online
    key = lab_input.fingerprint(), solver, streaming
    run: Run = yield from lab_input.cached("run", key, lambda: recording(lab_input, solver, streaming))
    objective, problem = run.objective, run.objective.problem
    best = yield from lab_input.cached("best", (key, view), lambda: objective.regions(run.optimum, view))
    index = bisect_right(run.steps, lab_input["step"]) - 1
    iterate, stream = run.iterates[index], _stream(lab_input, run, index) if streaming else None
    places = lab_input.document.points[run.rows] if stream is None else stream.places
    labels = lab_input.document.labels[run.rows] if stream is None else stream.labels

    step, shown, chosen = iterate.step, iterate, np.zeros(0, dtype=np.int64)
    box = move = shares = broken = conditions = None
    average = trail = NO_LINES
    sentence = _ending(solver, iterate, run) if index else _beginning(solver, stream)
    if solver == "smo":
        broken = places[violators(problem, iterate, objective.scores(iterate), objective.setup.settings.tol)]
    if solver == "qp":
        shares = np.abs([each.coef for each in run.iterates[1 : index + 1]]).reshape(index, len(places)) / problem.cost
    if isinstance(step, PairStep):
        box, chosen = box_of(problem, step, run.rows + 1), step.variables
        sentence = box.sentence
    elif isinstance(step, NewtonStep):
        sentence = newton_sentence(step, np.abs(iterate.coef) / problem.cost)
    elif isinstance(step, OnlineStep):
        move, chosen, shown = move_of(objective, step, run.optimum, solver, run.rows + 1), step.rows, step.after
        sentence, average = move.sentence, (yield from objective.regions(iterate, view)).boundary
        if move.own_axes and run.steps[index] == index:  # later frames skip steps
            earlier = run.iterates[max(1, index - _TRAIL) : index + 1]
            trail = np.array([each.step.before.weights for each in earlier])
    else:
        margins = problem.y * (objective.scores(iterate) + iterate.bias)
        conditions = np.column_stack([margins, np.abs(iterate.coef) / problem.cost])[: len(places)]
    regions = yield from objective.regions(shown, view)
    return StepsResult(
        solver=solver,
        steps=run.steps,
        index=index,
        primal=run.primal,
        dual=run.dual,
        least=run.least,
        regions=regions,
        average=average,
        best=best.boundary,
        chosen=places[chosen],
        chosen_rows=run.rows[chosen],
        violators=broken,
        places=places,
        labels=labels,
        classes=lab_input.document.classes,
        shares=shares,
        conditions=conditions,
        box=box,
        move=move,
        trail=trail,
        stream=stream,
        sentence=sentence + run.note,
    )


LAB = Lab(
    name="solver-steps",
    title="Solver steps",
    group="Optimisation",
    order=50,
    summary="Each step has a reason, and the primal and the dual close on the optimum.",
    prompt="Press Play. Then choose PEGASOS, and turn on its stream of new points.",
    compute=compute,
    example=lambda: from_example("overlap", 40, 0.6, kernel="linear", C=0.5),
    parameters=(
        Parameter("solver", "Watch", "The solver to step through.", "choice", "smo", choices=SOLVER_TITLES),
        Parameter("stream", "Stream", "Give an online solver a new point at each step.", "switch", False),
        Parameter("step", "Step", "The iteration to show. Past the last comes the answer.", "integer", 3, 0, 1e16),
    ),
    sequence_option="step",
    follows_view=True,
)
