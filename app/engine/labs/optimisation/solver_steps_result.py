"""One frame of a solver's run, as the lab Solver steps shows it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints, Label
from ...base.formatting import format_number
from ...scene.field import Regions
from ...scene.readout import Reading
from ..lab import LabResult
from .step_explanations import OnlineUpdate, PairSubproblem
from .step_rules import OnlineMethod, RuleCurve

_PLAYED_FRAMES = 45  # at two a second
_PLAYED_SINGLY = 10


def played_frames(steps: list[int]) -> list[int]:
    """All of a short run. Of a long one, the first iterations and then ever longer strides."""
    if len(steps) <= _PLAYED_FRAMES:
        return steps
    wanted = np.geomspace(_PLAYED_SINGLY, steps[-1], _PLAYED_FRAMES - _PLAYED_SINGLY).round()
    return sorted({*steps[:_PLAYED_SINGLY], *(steps[k] for k in np.searchsorted(steps, wanted))})


@dataclass(frozen=True, eq=False, kw_only=True)
class PointStream:
    """The points that an online solver has seen so far, one at each step."""

    places: Floats
    labels: Ints
    mistakes: int  # points that were misclassified on arrival
    source: str


@dataclass(frozen=True, eq=False, kw_only=True)
class SolverStepsResult(LabResult):
    """One frame of a solver's run, with the primal and dual objectives of all the frames."""

    solver: str
    formula: str  # the update, in LaTeX
    other_formulas: tuple[str, ...]  # those of the other solvers and step rules
    steps: list[int]
    index: int
    primal: Floats  # for every frame
    dual: Floats
    optimal_value: float
    regions: Regions
    optimal_boundary: Floats
    places: Floats
    labels: Ints
    classes: tuple[Label, ...]
    explanation: str
    step_places: Floats  # the points that this step used
    step_rows: Ints
    margins_and_alphas: Floats | None = None  # at the start and the end: rows of (y f, alpha / C)
    # For SMO:
    violators: Floats | None = None
    subproblem: PairSubproblem | None = None
    # For the interior point method:
    relative_alphas: Floats | None = None  # alpha / C, with a row for each iteration so far
    # For an online solver:
    method: OnlineMethod | None = None
    rule_curves: dict[str, RuleCurve] = field(default_factory=dict)  # this run, and one for each other step rule
    update: OnlineUpdate | None = None
    average_boundary: Floats | None = None
    trail: Floats | None = None  # w in the frames before
    stream: PointStream | None = None

    @property
    def total_iterations(self) -> int:
        return self.steps[-1] - 1

    @property
    def iterations(self) -> Ints:
        """How many iterations each frame comes after. Forming the result is not an iteration."""
        return np.minimum(self.steps, self.total_iterations)

    @property
    def iteration(self) -> int:
        return int(self.iterations[self.index])

    @property
    def finished(self) -> bool:
        return self.index == len(self.steps) - 1

    @property
    def averaged(self) -> bool:
        return self.method is not None and self.method.averaged

    def sequence_values(self) -> Sequence[int]:
        return self.steps

    def played_values(self) -> Sequence[int]:
        return played_frames(self.steps)

    def numbers(self) -> dict[str, Any]:
        rules = {
            name: {
                "first_step": curve.method.first_step,
                "iterations": curve.iterations.astype(np.int64),
                "suboptimality": curve.suboptimality,
                "stalled": curve.stalled,
            }
            for name, curve in self.rule_curves.items()
        }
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
            "step_rule": None if self.method is None else self.method.name,
            "step_rules": rules or None,
        }

    def readings(self) -> list[Reading]:
        primal, dual = self.primal[self.index], self.dual[self.index]
        total = f"{self.total_iterations:,}"
        position = f"Result, after {total}" if self.finished else f"{self.iteration:,} of {total}"
        readings = [
            Reading("Iteration", position, "After the first 200 iterations, frames are 1% apart."),
            Reading(
                "Primal of the average" if self.averaged else "Primal",
                format_number(primal),
                "½‖w‖² + C Σ ξ, an upper bound on the optimum.",
            ),
            Reading("Dual", format_number(dual), "A lower bound on the optimum. Infeasible α are first made feasible."),
            Reading("Relative duality gap", format_number(abs(primal - dual) / primal, 2), "(Primal − dual) / primal."),
        ]
        if self.violators is not None:
            help_text = "The points that violate their KKT condition after this step."
            readings.append(Reading("KKT violators", f"{len(self.violators):,}", help_text))
        if self.stream is not None:
            wrong = f"{self.stream.mistakes:,} of {len(self.stream.labels):,}"
            readings.append(Reading("Mistakes", wrong, "Each point is classified before the solver learns from it."))
        return readings

    def conclusion(self) -> str:
        return self.explanation
