"""Run the user's solver on a lab's objective, and measure its steps as those of the built-in solvers are measured."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Floats, Label
from ...base.formatting import format_number
from ...runtime.user_solver.process import end_solver_process, run_in_process
from ...runtime.user_solver.record import RunEnding, SolveRequest, YieldedSteps
from ...runtime.work import Progress, Work
from ...solvers import Iterate
from ...solvers.certificate import OPTIMAL_GAP, certify
from ...solvers.iterates import weights_of
from ..lab import LabInput
from .objective import Objective, solve_exactly
from .timing import TimedRun

USER_SOLVER = "mine"  # its key beside those of the built-in solvers
USER_TITLE = "My solver"
_NOT_LOADED = "No solver of your own is loaded. Choose Labs > Load my solver, or give the command --my-solver FILE.py."


@dataclass(frozen=True, eq=False, kw_only=True)
class UserRun:
    """The steps of the user's solver, with objectives in its own units: lam |w|^2 + mean hinge loss."""

    file: str
    yielded: YieldedSteps
    shape: tuple[int, ...]  # of X
    positive_class: Label
    lam: float
    weight_note: str
    has_bias: bool
    objectives: Floats
    optimum: float
    optimal_weights: Floats
    optimal_bias: float
    optimum_without_bias: float | None  # where the problem has a bias, and the solver leaves it at 0

    @cached_property
    def suboptimality(self) -> Floats:
        return self.objectives / self.optimum - 1

    @property
    def needs_bias(self) -> bool | None:
        """The setting of the bias that would suit the solver, or None if the present one does."""
        if self.yielded.ending is RunEnding.UNEXPECTED_BIAS:
            return True
        return False if self._cost_of_no_bias > OPTIMAL_GAP and not self.yielded.error else None

    @property
    def warning(self) -> str:
        """The solver's error, or else anything that makes the comparison misleading."""
        if self.yielded.error:
            return self.yielded.error
        notes = []
        if self.needs_bias is False:
            notes.append(
                "Your solver keeps b = 0, but this problem has a bias. "
                f"With b = 0, the best objective is {describe_excess(self._cost_of_no_bias)}."
            )
        if self.yielded.changed_inputs:
            notes.append("Your solver changed X or y in place. Its steps are evaluated on the original points.")
        return " ".join(notes)

    @property
    def arguments(self) -> str:
        """A sentence on what the solver was given."""
        if not self.file:
            return ""
        return (
            f"For {self.file}, X has shape {self.shape}, y = +1 is class {self.positive_class}, "
            f"and lam = 1/(2Cm) = {format_number(self.lam)}{self.weight_note}."
        )

    def numbers(self) -> dict[str, Any]:
        yielded = self.yielded
        return {
            "file": self.file,
            "shape": self.shape,
            "positive_class": self.positive_class,
            "lam": self.lam,
            "fit_intercept": self.has_bias,
            "steps": yielded.numbers,
            "objective": self.objectives,
            "suboptimality": self.suboptimality,
            "w": yielded.weights[-1] if len(yielded.numbers) else None,
            "b": yielded.biases[-1] if len(yielded.numbers) else None,
            "optimum": self.optimum,
            "optimal_w": self.optimal_weights,
            "optimal_b": self.optimal_bias,
            "optimum_without_bias": self.optimum_without_bias,
            "ending": yielded.ending.value,
            "warning": self.warning or None,
            "output": yielded.output,
        }

    @property
    def _cost_of_no_bias(self) -> float:
        return 0.0 if self.optimum_without_bias is None else self.optimum_without_bias / self.optimum - 1


def describe_excess(suboptimality: float) -> str:
    if suboptimality < 1e-9:
        return "equal to the optimum"
    if suboptimality > 10:
        return f"{format_number(1 + suboptimality, 3)} times the optimum"
    return f"{format_number(100 * suboptimality, 3)}% above the optimum"


def end_unloaded_process(lab_input: LabInput) -> None:
    if lab_input.user_solver is None:
        end_solver_process()


def run_user_solver(
    lab_input: LabInput, objective: Objective, optimum: Iterate, *, max_steps: int, max_seconds: float, growth: float
) -> Work[tuple[UserRun, TimedRun]]:
    """Run the solver on a linear objective. The `TimedRun` has its steps as the built-in solvers' iterates."""
    setup, problem, solver = objective.setup, objective.problem, lab_input.user_solver
    # Not centred, so that w and b are those that the user reads on the canvas. The objective is the same.
    X = setup.scaling.apply(setup.sample.X)
    request = SolveRequest(
        X=np.ascontiguousarray(X, dtype=np.float64),
        y=problem.y,
        lam=objective.regularisation,
        has_bias=problem.fit_intercept,
        seed=setup.settings.random_state,
        max_steps=max_steps,
        max_seconds=max_seconds,
        growth=growth,
    )
    yielded = YieldedSteps(ending=RunEnding.FAILED, error=_NOT_LOADED)
    if solver is not None:
        yielded = yield from run_in_process(solver, request)
    iterates, values, no_coef = [], [], np.zeros(len(X))
    for number, w, b in zip(yielded.numbers.tolist(), yielded.weights, yielded.biases, strict=True):
        yield Progress()
        iterates.append(Iterate(coef=no_coef, weights=w, bias=float(b + w @ setup.origin), iterations=number))
        values.append(_mean_objective(objective, iterates[-1]))
    optimal_weights = weights_of(problem, optimum)
    ignores_bias = problem.fit_intercept and len(iterates) > 0 and not yielded.biases.any()
    run = UserRun(
        file="" if solver is None else solver.name,
        yielded=yielded,
        shape=X.shape,
        positive_class=setup.sample.classes[1],
        lam=request.lam,
        weight_note=objective.weight_note,
        has_bias=request.has_bias,
        objectives=np.array(values),
        optimum=_mean_objective(objective, optimum),
        optimal_weights=optimal_weights,
        optimal_bias=float(optimum.bias - optimal_weights @ setup.origin),
        optimum_without_bias=(yield from _optimum_without_bias(objective, X)) if ignores_bias else None,
    )
    return run, TimedRun(iterates, np.maximum(yielded.seconds, 1e-9), run.suboptimality)


def _mean_objective(objective: Objective, iterate: Iterate) -> float:
    return 2 * objective.regularisation * objective.primal(iterate, objective.scores(iterate))


def _optimum_without_bias(objective: Objective, X: Floats) -> Work[float | None]:
    """The least objective with b = 0, or None where rounding errors leave it uncertain."""
    problem = replace(objective.problem, X=X, fit_intercept=False)
    solution = yield from solve_exactly(problem)
    certificate = certify(problem, solution, X @ weights_of(problem, solution))
    return 2 * objective.regularisation * certificate.primal if certificate.gap <= OPTIMAL_GAP else None
