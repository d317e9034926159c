"""What the λ path lab found, and the sentences that describe it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_number, format_percent
from ...base.task import Task
from ...scene.readout import Reading
from ..common.model_picture import ModelPicture
from ..lab import LabResult
from .problem import (
    LAMBDA_FORM,
    nearest_factor,
)
from .sweeps import RegularisationPath


@dataclass(frozen=True, eq=False, kw_only=True)
class PathResult(LabResult):
    """The regularisation paths of one page, and the models at the chosen λ."""

    page: str
    task: Task
    factors: tuple[float, ...]
    paths: tuple[RegularisationPath, ...]  # under L2, and on the pages that compare them under L1
    current_row: int  # the row of the λ shown
    judged_by: str
    points: Floats
    labels: Ints
    costs: Floats  # C at each λ
    real_features: int  # on the noise page, how many features come before the noise
    pictures: tuple[ModelPicture, ...]
    note: str
    base: float  # the workbench's λ
    C: float  # that gives the workbench the λ shown
    is_subsample: bool
    scaled: bool  # the penalties and coefficients are those of scaled features

    @property
    def lam(self) -> float:
        return float(self.paths[0].lambdas[self.current_row])

    @property
    def alphas(self) -> Floats:
        """Each |α| at each λ, as a share of C."""
        return np.abs(self.paths[0].coef) / self.costs[:, None]

    @property
    def used(self) -> Floats:
        """The points that have a coefficient, under L1 where it is shown. The noise page penalises no points."""
        return self.points[np.flatnonzero(self.paths[-1].coef[self.current_row])]

    @property
    def error_kind(self) -> str:
        return "RMSE" if self.task.is_regression else "error"

    @property
    def score_name(self) -> str:
        return f"{self.judged_by} {self.error_kind}"

    @property
    def recommended_row(self) -> int | None:
        """The row of the best λ. The best λ of a subsample is not that of all the points, so it gives none."""
        return None if self.is_subsample else self.paths[0].best

    @property
    def poor_ends(self) -> tuple[bool, bool]:
        """Whether the least λ overfits, and whether the greatest underfits."""
        path = self.paths[0]
        if path.best is None:
            return False, False
        worse, training = path.test_error > 1.1 * path.test_error[path.best], path.training_error
        return bool(worse[0] and training[0] <= training[path.best]), bool(
            worse[-1] and training[-1] > training[path.best]
        )

    @property
    def counted(self) -> str:
        return {"noise": "Features used", "expansion": "Points used"}.get(self.page, "Support vectors")

    @property
    def corner(self) -> tuple[float, float]:
        """J and L at the λ shown."""
        return float(self.paths[0].penalty[self.current_row]), float(self.paths[0].loss[self.current_row])

    @property
    def frontier_span(self) -> tuple[float, float]:
        """A window on the frontier in which its tangent has a slope that can be seen."""
        (penalty, loss), lam = self.corner, self.lam
        return 2.6 * penalty or 1.0, max(1.15 * loss + 2.6 * lam * penalty, 1e-300) if loss or penalty else 1.0

    @property
    def tangent(self) -> Floats:
        """The line on which L + λJ is at its least value."""
        (penalty, loss), across = self.corner, np.array([0.0, self.frontier_span[0]])
        return np.column_stack([across, loss + self.lam * (penalty - across)])

    def factor_at(self, lam: float) -> float:
        """The factor whose λ is nearest to this."""
        return nearest_factor(self.factors, lam / self.base)

    def factor_for_budget(self, penalty: float) -> float:
        """The factor whose J is nearest to this."""
        path = self.paths[0]
        return self.factor_at(float(path.lambdas[np.abs(path.penalty - penalty).argmin()]))

    def sequence_unit(self) -> float:
        return self.base

    def sequence_values(self) -> Sequence[Any]:
        return self.factors

    def numbers(self) -> dict[str, Any]:
        def of(path: RegularisationPath) -> dict[str, Any]:
            arrays = {name: getattr(path, name) for name in ("penalty", "loss", "training_error", "test_error")}
            return {**arrays, "nonzero": path.nonzero.astype(int), "coefficients": path.coef[self.current_row]}

        penalties = {name: of(path) for name, path in zip(("l2", "l1"), self.paths, strict=False)}
        return {
            "lambda": self.lam,
            "lambdas": self.paths[0].lambdas,
            "judged_by": self.judged_by or None,
            "scaled": self.scaled,
            **penalties,
        }

    @property
    def penalty_name(self) -> str:
        return "J = ‖w‖² (scaled features)" if self.scaled else "Penalty J = ‖w‖²"

    def _error(self, value: float) -> str:
        return format_number(value, 3) if self.task.is_regression else format_percent(value)

    def readings(self) -> list[Reading]:
        row, lam = self.current_row, format_number(self.lam, 3)
        if len(self.paths) > 1:
            heads = [Reading("λ", lam, "The objective is λJ + mean loss, where J is the L2 or the L1 penalty.")]
        else:
            heads = [
                Reading("λ", lam, f"The λ of the model on the canvas, in {LAMBDA_FORM}."),
                Reading("C", format_number(self.C, 3), "The C that gives the workbench this λ: 1/(2λm), for m points."),
            ]
        if self.page == "frontier":
            return heads + self._frontier_readings()
        both = "" if len(self.paths) == 1 else ", L2 and L1"
        counts = " and ".join(f"{path.nonzero[row]:.0f}" for path in self.paths)
        readings = [*heads, Reading(self.counted + both, f"{counts} of {self.paths[0].coef.shape[1]}")]
        if not both:
            readings.append(Reading(f"Training {self.error_kind}", self._error(self.paths[0].training_error[row])))
        if self.judged_by:
            errors = " and ".join(self._error(path.test_error[row]) for path in self.paths)
            readings.append(Reading(self.score_name + both, errors))
        return readings

    def _frontier_readings(self) -> list[Reading]:
        penalty, loss = self.corner
        return [
            Reading(self.penalty_name, format_number(penalty), "The budget t on J that selects this model."),
            Reading("Training loss L", format_number(loss), "The mean loss: the budget on L that selects this model."),
            Reading("L + λJ", format_number(loss + self.lam * penalty), "The minimum of the penalised objective."),
        ]

    def conclusion(self) -> str:
        unsolved = "" if all(path.converged for path in self.paths) else " Some fits did not converge."
        return self._finding() + unsolved + self.note

    def _finding(self) -> str:
        if self.page == "frontier":
            return (
                "The minimum of L + λJ, the least L within the budget on J, and the least J within the budget on L "
                "are the same point of the frontier, where its slope is −λ."
            )
        bests = [path.best for path in self.paths]
        if bests[0] is None or bests[-1] is None:
            return "There are too few points to hold any out, so the best λ cannot be estimated."
        l2, l1, (at_l2, at_l1) = self.paths[0], self.paths[-1], (bests[0], bests[-1])
        least = self._error(l2.test_error[at_l2])
        score = self.score_name.replace("Test", "test")
        if self.page == "path" and self.is_subsample:
            return "The best λ depends on the number of points, so none is recommended for the whole table."
        if self.page == "path":
            return (
                f"The lowest {score} on this path is {least}, at λ = {format_number(l2.lambdas[at_l2], 3)}, with "
                f"{l2.nonzero[at_l2]:.0f} support vectors. As a minimum over many λ, it is optimistically biased."
            )
        first, noun = (self.real_features, "noise features") if self.page == "noise" else (0, "points")
        used = [np.count_nonzero(path.coef[at, first:]) for path, at in ((l2, at_l2), (l1, at_l1))]
        return (
            f"At its own best λ, L2 has a {score} of {least} and uses {used[0]} of the {l2.coef.shape[1] - first} "
            f"{noun}; L1 has {self._error(l1.test_error[at_l1])} and uses {used[1]}."
        )
