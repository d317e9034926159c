"""Run a solver to its end, and keep its iterates for stepping through."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...runtime.work import Progress, Work
from ...solvers import Iterate
from ...solvers.stepping import SteppingBudget
from ..lab import LabInput, UnsuitablePoints
from .extra_points import draw_extra_points
from .objective import Objective, build_objective, describe_differences, run_solver
from .step_rules import OnlineMethod, choose_method

MAX_POINTS = 1000
STREAM_POINTS = 600
FRAME_GROWTH = 0.01  # so every one of the first 200 iterations is a frame


@dataclass(frozen=True, eq=False, kw_only=True)
class RecordedRun:
    """A solver's iterates. Frame 0 is the start, and the last is the result, numbered one past the last iteration."""

    objective: Objective
    budget: SteppingBudget
    method: OnlineMethod | None
    rows: Ints  # the points' numbers, from 0
    note: str
    optimum: Iterate
    optimal_value: float
    steps: list[int]
    iterates: list[Iterate]
    primal: Floats
    dual: Floats


def record_run(lab_input: LabInput, options: Mapping[str, Any]) -> Work[RecordedRun]:
    """Run the solver that `options` describe, and keep each iterate that it explains."""
    streaming = options["stream"]
    objective, rows, note = build_objective(lab_input, len(lab_input.document) if streaming else MAX_POINTS)
    budget = SteppingBudget(**asdict(objective.setup.budget()), growth=FRAME_GROWTH, explained=True)
    if streaming:
        if lab_input.document.axis_levels is not None:
            raise UnsuitablePoints("A stream of new points needs a numeric feature, and all of these are categories.")
        streamed = draw_extra_points(lab_input.document, STREAM_POINTS, draw=1)
        objective = Objective.from_sample(lab_input.document, streamed)
        rows, note = np.arange(STREAM_POINTS), describe_differences(objective, f"the {STREAM_POINTS} streamed points")
        budget = replace(budget, max_iter=STREAM_POINTS, batch_size=1, growth=0.0, in_order=True)
    if (method := choose_method(objective, options)) is not None:
        budget, note = method.applied_to(budget), method.note + note
    optimum, optimal_value = yield from objective.find_optimum()
    kept, primal, dual = list[Iterate](), list[float](), list[float]()

    def keep(iterate: Iterate) -> None:
        kept.append(iterate)
        primal.append(objective.primal(iterate, objective.scores(iterate)))
        dual.append(objective.dual(iterate))

    keep(Iterate(coef=np.zeros(len(rows)), bias=0.0, iterations=0))
    for iterate in run_solver(options["solver"], objective.problem, budget):
        yield Progress(iterate.fraction)
        if iterate.step is not None:
            keep(iterate)
    steps = [*(each.iterations for each in kept), iterate.iterations + 1]
    keep(iterate)
    return RecordedRun(
        objective=objective,
        budget=budget,
        method=method,
        rows=rows,
        note=note,
        optimum=optimum,
        optimal_value=optimal_value,
        steps=steps,
        iterates=kept,
        primal=np.array(primal),
        dual=np.array(dual),
    )
