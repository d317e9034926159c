"""The worked solution's numbers and readout."""

import math
from dataclasses import dataclass, replace
from typing import Any

from ....base.arrays import Ints
from ....base.formatting import format_number
from ....scene.readout import Reading
from ....svm.uniqueness import Uniqueness
from ...lab import LabResult
from .exercise import Exercise
from .optimum import KktCase
from .remarks import remarks_on
from .tables import GramMatrix, residuals


@dataclass(frozen=True, eq=False, kw_only=True)
class SolutionResult(LabResult):
    """The solved problem of one binary classifier, or of the regression."""

    exercise: Exercise
    gram: GramMatrix
    ids: Ints  # of its points in the document
    labels: Ints  # their classes
    classifiers: list[str]  # the names of all that could be chosen
    classifier: int
    nu: float | None = None  # where it sets the model; the exercise then has the equivalent C or ε

    def numbers(self) -> dict[str, Any]:
        exercise, optimum = self.exercise, self.exercise.optimum
        numbers: dict[str, Any] = {} if exercise.user_weights is None else {"w": exercise.user_weights}
        numbers |= {"b": exercise.in_user_units(optimum.bias), **self._task_numbers(), "slack": optimum.slack}
        numbers |= {
            "primal": optimum.primal,
            "dual": optimum.dual,
            "rows": exercise.rows,
            "y": optimum.y,
            "f": optimum.f,
            "kkt_case": [KktCase(case).name.lower() for case in optimum.cases.tolist()],
            "b_interval": [exercise.in_user_units(end) for end in optimum.bias_interval],
            "alpha_unique": {Uniqueness.UNIQUE: True, Uniqueness.NOT_UNIQUE: False}.get(optimum.uniqueness),
            "scale": exercise.settings.scale,
        }
        if exercise.is_scaled and optimum.weights is not None:
            numbers |= {"scaled_w": optimum.weights, "scaled_b": optimum.bias}
        return numbers

    def _task_numbers(self) -> dict[str, Any]:
        exercise, optimum = self.exercise, self.exercise.optimum
        if exercise.sides is None:
            return {"alpha": optimum.coef, "margins": None, "residuals": residuals(exercise)}
        return {
            "alpha": optimum.alpha,
            "margins": optimum.y * optimum.f,
            "margin_width": optimum.margin if math.isfinite(optimum.margin) else None,
            "negative_class": exercise.sides[0],
            "positive_class": exercise.sides[1],
            "threshold": exercise.threshold,
        }

    def readings(self) -> list[Reading]:
        exercise, optimum = self.exercise, self.exercise.optimum
        number = replace(exercise.notation, latex=False).number
        readings = [
            Reading("Support vectors", f"{len(optimum.support):,} of {len(exercise.rows):,}", "Their α is not 0."),
            Reading("Primal", number(optimum.primal), "The primal objective, ½‖w‖² + C Σ ξ."),
            Reading("Dual", number(optimum.dual), "The dual objective. It equals the primal only at the optimum."),
        ]
        if exercise.has_bias:
            name = "Σ β" if exercise.is_regression else "Σ α y"
            readings.append(Reading(name, number(optimum.coef_sum), "The dual's equality constraint requires 0."))
        return readings

    def conclusion(self) -> str:
        remarks, settings = remarks_on(self.exercise), self.exercise.settings
        if self.nu is None:
            return remarks
        symbol, value = ("ε", settings.epsilon) if self.exercise.is_regression else ("C", settings.C)
        return (
            f"ν = {format_number(self.nu)} is worked out as the equivalent {symbol} = {format_number(value)}. {remarks}"
        )
