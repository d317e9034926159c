"""A solver's run, one iteration at a time."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Ints
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...document.create import from_example
from ...runtime.work import Work, run_as_part
from ...solvers import SOLVERS
from ...solvers.stepping import NewtonStep, OnlineStep, PairStep
from ..lab import Lab, LabInput, LabResult
from ..variants import Variant
from . import step_rules
from .extra_points import describe_extra_points
from .objective import with_equivalent_cost
from .recorded_run import RecordedRun, record_run
from .solver_profiles import SOLVER_PROFILES
from .solver_steps_result import PointStream, SolverStepsResult
from .step_explanations import explain_newton_step, explain_online_step, explain_pair_step, find_kkt_violators
from .step_rules import DECAYS, RuleCurve, choose_method, measure_rule
from .update_formulas import PAIR_UPDATE, other_formulas, update_formula
from .user_run import USER_SOLVER, USER_TITLE, end_unloaded_process
from .user_steps import compute_user_step

ONLINE_OPTIONS = ("stream", *(parameter.name for parameter in step_rules.PARAMETERS))
_PAST_THE_END = 10**15
_TRAIL = 30  # how many earlier values of w are kept


def _explain_result(solver: str, run: RecordedRun) -> str:
    result, excess = run.iterates[-1], max(run.primal[-1] / run.optimal_value - 1, 0.0)
    above = f"{format_number(100 * excess, 2)}% above the optimum"
    if run.method is not None:
        which = "the weighted average of the iterates" if run.method.averaged else "the last iterate"
        bias = ", with the best bias for it" if run.objective.problem.fit_intercept else ""
        return f"The iteration limit is reached. The result is {which}{bias}. Its objective is {above}."
    if result.rescued:
        return "The interior point method failed through rounding errors, so the automatic solver found this result."
    if not result.converged:
        return f"The solver stopped before the KKT conditions held, {above}."
    tol, support = format_number(run.objective.setup.settings.tol), np.count_nonzero(result.coef)
    text = f"The KKT conditions hold to {tol}, so the solver stops, with {support:,} support vectors."
    if SOLVER_PROFILES[solver].rounds_to_bounds:
        return f"After the last iteration, each α near a bound is set to that bound. {text}"
    return text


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
    if document.on_line:
        places[:, 1] = 0.0
    mistakes = int(np.count_nonzero((values >= 0) != (y[:seen] > 0)))
    return PointStream(
        places=places, labels=in_document[sample.y[:seen]], mistakes=mistakes, source=describe_extra_points(document)
    )


def _compare_rules(lab_input: LabInput, options: Mapping[str, Any], run: RecordedRun) -> Work[dict[str, RuleCurve]]:
    """Return the run's own curve, and that of each other step rule at its default size."""
    curves = {}
    for index, name in enumerate(DECAYS):
        method = choose_method(run.objective, {**options, "step_rule": name, "step_size": None})
        assert method is not None and run.method is not None
        if name == run.method.name:
            curves[name] = RuleCurve.from_primal(run.method, run.steps[1:-1], run.primal[1:-1], run.optimal_value)
        else:
            work = partial(measure_rule, options["solver"], run.objective, run.optimal_value, method, run.budget)
            key = lab_input.fingerprint(), options["stream"], method
            curves[name] = yield from run_as_part(lab_input.cached(f"rule {name}", key, work), index, len(DECAYS))
    return curves


def _points_of_step(frame: SolverStepsResult, run: RecordedRun, indices: Ints) -> SolverStepsResult:
    return replace(frame, step_places=frame.places[indices], step_rows=run.rows[indices])


def _with_solver_state(frame: SolverStepsResult, run: RecordedRun) -> SolverStepsResult:
    """Add what a type of solver shows in every frame."""
    objective, index, step_type = run.objective, frame.index, SOLVER_PROFILES[frame.solver].step_type
    if step_type is PairStep:
        iterate, tol = run.iterates[index], objective.setup.settings.tol
        violating = find_kkt_violators(objective.problem, iterate, objective.scores(iterate), tol)
        return replace(frame, violators=frame.places[violating])
    if step_type is NewtonStep:
        alphas = np.abs([each.coef for each in run.iterates[1 : index + 1]]).reshape(index, len(frame.places))
        return replace(frame, relative_alphas=alphas / objective.problem.cost)
    return frame


def _with_step(frame: SolverStepsResult, run: RecordedRun) -> Work[SolverStepsResult]:
    """Add what the frame's own iteration did. The first and the last frame have none, and show the KKT conditions."""
    objective, problem, index = run.objective, run.objective.problem, frame.index
    iterate = run.iterates[index]
    step, relative_alphas = iterate.step, np.abs(iterate.coef) / problem.cost
    if isinstance(step, PairStep):
        subproblem = explain_pair_step(problem, step, run.rows + 1)
        frame = replace(frame, subproblem=subproblem, explanation=subproblem.explanation)
        return _points_of_step(frame, run, step.variables)
    if isinstance(step, NewtonStep):
        return replace(frame, explanation=explain_newton_step(step, relative_alphas))
    if isinstance(step, OnlineStep):
        assert run.method is not None
        update = explain_online_step(objective, step, run.optimum, run.method, run.rows + 1)
        frame = replace(frame, update=update, explanation=update.explanation)
        if run.method.averaged:
            frame = replace(
                frame, average_boundary=(yield from objective.regions(iterate, frame.regions.view)).boundary
            )
        if update.in_weight_space and run.steps[index] == index:  # later frames skip steps
            earlier = run.iterates[max(1, index - _TRAIL) : index + 1]
            frame = replace(frame, trail=np.array([each.step.before.weights for each in earlier]))
        return _points_of_step(frame, run, step.rows)
    margins = problem.y * (objective.scores(iterate) + iterate.bias)
    return replace(
        frame,
        margins_and_alphas=np.column_stack([margins, relative_alphas])[: len(frame.places)],
        explanation=_explain_result(frame.solver, run) if index else _explain_start(frame.solver, frame.stream),
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    end_unloaded_process(lab_input)
    lab_input, note = yield from with_equivalent_cost(lab_input)
    compute_step = compute_user_step if lab_input["solver"] == USER_SOLVER else _compute_built_in_step
    return (yield from compute_step(lab_input, note))


def _compute_built_in_step(lab_input: LabInput, note: str) -> Work[LabResult]:
    solver, view, document = lab_input["solver"], lab_input.view, lab_input.document
    online = SOLVERS[solver].online
    options = {"solver": solver} | {name: lab_input[name] if online else None for name in ONLINE_OPTIONS}
    key = lab_input.fingerprint(), options
    run: RecordedRun = yield from lab_input.cached("run", key, lambda: record_run(lab_input, options))
    objective, index = run.objective, bisect_right(run.steps, lab_input["step"]) - 1
    optimal = yield from lab_input.cached("optimal regions", (key, view), lambda: objective.regions(run.optimum, view))
    iterate, stream = run.iterates[index], _stream_so_far(lab_input, run, index) if options["stream"] else None
    shown = iterate.step.after if isinstance(iterate.step, OnlineStep) else iterate
    places = document.points[run.rows] if stream is None else stream.places
    frame = SolverStepsResult(
        solver=solver,
        formula=update_formula(solver, objective, run.method, run.budget.batch_size),
        other_formulas=other_formulas(objective, lab_input.options, document.settings.batch_size),
        steps=run.steps,
        index=index,
        primal=run.primal,
        dual=run.dual,
        optimal_value=run.optimal_value,
        regions=(yield from objective.regions(shown, view)),
        optimal_boundary=optimal.boundary,
        places=places,
        labels=document.labels[run.rows] if stream is None else stream.labels,
        classes=document.classes,
        explanation="",
        step_places=places[:0],
        step_rows=run.rows[:0],
        method=run.method,
        rule_curves=(yield from _compare_rules(lab_input, options, run)) if online else {},
        stream=stream,
    )
    frame = yield from _with_step(_with_solver_state(frame, run), run)
    return replace(frame, explanation=frame.explanation + run.note + note)


LAB = Lab(
    name="solver-steps",
    title="Solver steps",
    group="Optimisation",
    order=50,
    summary="A solver repeats one simple update until the primal and dual objectives meet.",
    formula=PAIR_UPDATE,
    compute=compute,
    takes=(Variant.WEIGHTS, Variant.NU),
    example=lambda: from_example("overlap", 40, 0.6, kernel="linear", C=0.5),
    parameters=(
        Parameter(
            name="solver",
            title="Solver",
            help="The solver to step through.",
            kind="choice",
            default="smo",
            choices={name: profile.title for name, profile in SOLVER_PROFILES.items()} | {USER_SOLVER: USER_TITLE},
        ),
        *step_rules.PARAMETERS,
        Parameter(
            name="stream",
            title="Stream of new points",
            help="Give an online solver a new point at each step.",
            kind="switch",
            default=False,
        ),
        Parameter(
            name="step",
            title="Step",
            help="The iteration to show. The final result follows the last iteration.",
            kind="integer",
            default=3,
            low=0,
            high=1e16,
        ),
    ),
    sequence_option="step",
    user_solver_options={"solver": USER_SOLVER, "step": _PAST_THE_END},
    follows_view=True,
)
