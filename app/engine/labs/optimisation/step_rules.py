"""The step size, projection and averaging that the user chose for an online solver, and a comparison of step sizes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...runtime.work import Progress, Work
from ...solvers import ogd
from ...solvers.stepping import SteppingBudget, StepRule
from .objective import SUBOPTIMALITY_FLOOR, Objective, run_solver
from .solver_profiles import SOLVER_PROFILES

DECAYS = {"fixed": 0.0, "sqrt": 0.5, "inverse": 1.0}  # the step size is proportional to 1 / t^decay
_LARGEST_FIXED_RATE = 0.99  # at 1, each step would discard w
_COMPARISON_GROWTH = 0.03
_STALL_GAIN = 1.5  # a run has stalled if ten times the iterations divide its suboptimality by less
_LEAST_TO_STALL = 1000  # iterations

PARAMETERS = (
    Parameter(
        name="step_rule",
        title="Step rule",
        help="How the step size η depends on the iteration t. PEGASOS uses 1/t, and OGD 1/√t.",
        kind="choice",
        default="auto",
        choices={"auto": "Solver's default", "fixed": "Fixed", "sqrt": "1/√t", "inverse": "1/t"},
    ),
    Parameter(
        name="step_size",
        title="First step η₁",
        help="The step size at t = 1, at most 1/(2λ). If empty, it is 1/(2λ) for 1/t, and otherwise 1 / mean K(x, x).",
        kind="number",
        default=None,
        low=1e-100,
        high=1e100,
        slider=(1e-3, 100),
        logarithmic=True,
    ),
    Parameter(
        name="projection",
        title="Projection",
        help="Project w on a ball that contains the optimum, after each step. By default only OGD does.",
        kind="choice",
        default="auto",
        choices={"auto": "Solver's default", "on": "On", "off": "Off"},
    ),
    Parameter(
        name="averaging",
        title="Averaging",
        help="Return the average of the iterates, weighted by t, instead of the last iterate.",
        kind="switch",
        default=True,
    ),
)


@dataclass(frozen=True, kw_only=True)
class OnlineMethod:
    """An online solver's step rule, projection and averaging, on one objective."""

    name: str  # a key of DECAYS
    rule: StepRule
    averaged: bool
    regularisation: float
    limited: bool = False  # the chosen step size was too large

    @property
    def first_step(self) -> float:
        return self.rule.first_rate / (2 * self.regularisation)

    @property
    def projected(self) -> bool:
        return self.rule.radius < math.inf

    @property
    def is_pegasos_step(self) -> bool:
        return self.rule.decay == 1 and self.rule.first_rate == 1

    @property
    def step_text(self) -> str:
        """The step size as a function of t, such as 0.7/√t."""
        if self.is_pegasos_step:
            return "1/(2λt)"
        return format_number(self.first_step, 3) + {"fixed": "", "sqrt": "/√t", "inverse": "/t"}[self.name]

    @property
    def note(self) -> str:
        """A sentence to append to a conclusion, with its leading space, or ""."""
        if not self.limited:
            return ""
        return f" η₁ is limited to {format_number(self.first_step, 3)}, since a step over 1/(2λ) would reverse w."

    def applied_to(self, budget: SteppingBudget) -> SteppingBudget:
        return replace(budget, rule=self.rule, averaged=self.averaged)


def choose_method(objective: Objective, options: Mapping[str, Any]) -> OnlineMethod | None:
    """Return what the options ask of their solver, or None for a solver without a step rule."""
    problem, default_rule = objective.problem, SOLVER_PROFILES[options["solver"]].step_rule
    if default_rule is None:
        return None
    default = default_rule(problem)
    decay = DECAYS.get(options["step_rule"], default.decay)
    rate = 1.0 if decay == 1 else ogd.first_rate(problem)
    if options["step_size"] is not None:
        rate = 2 * objective.regularisation * options["step_size"]
    largest = 1.0 if decay else _LARGEST_FIXED_RATE
    radius = {"auto": default.radius, "on": ogd.radius_of(problem), "off": math.inf}[options["projection"]]
    return OnlineMethod(
        name=next(name for name, each in DECAYS.items() if each == decay),
        rule=StepRule(first_rate=min(rate, largest), decay=decay, radius=radius),
        averaged=options["averaging"],
        regularisation=objective.regularisation,
        limited=options["step_size"] is not None and rate > largest * (1 + 1e-9),
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleCurve:
    """The relative suboptimality of a run with one step rule."""

    method: OnlineMethod
    iterations: Floats
    suboptimality: Floats

    @classmethod
    def from_primal(cls, method: OnlineMethod, iterations: Any, primal: Any, optimal_value: float) -> "RuleCurve":
        excess = np.maximum(np.asarray(primal) / optimal_value - 1, SUBOPTIMALITY_FLOOR)
        return cls(method=method, iterations=np.asarray(iterations, dtype=np.float64), suboptimality=excess)

    @property
    def final_level(self) -> float:
        """The typical suboptimality at the end. A single iterate is too noisy to quote."""
        return self._level_before(self.iterations[-1])

    @property
    def stalled(self) -> bool:
        last = self.iterations[-1]
        return bool(last >= _LEAST_TO_STALL and self._level_before(last / 10) < _STALL_GAIN * self.final_level)

    def _level_before(self, iteration: float) -> float:
        return float(np.median(self.suboptimality[(self.iterations > iteration / 3) & (self.iterations <= iteration)]))


def measure_rule(
    solver: str, objective: Objective, optimal_value: float, method: OnlineMethod, budget: SteppingBudget
) -> Work[RuleCurve]:
    """Run the solver on the draws of `budget`, with another method."""
    budget, primal = method.applied_to(replace(budget, growth=_COMPARISON_GROWTH, explained=False)), {}
    for iterate in run_solver(solver, objective.problem, budget):
        yield Progress()
        if iterate.iterations not in primal:  # the result repeats the last iteration, with another bias
            primal[iterate.iterations] = objective.primal(iterate, objective.scores(iterate))
    return RuleCurve.from_primal(method, list(primal), list(primal.values()), optimal_value)
