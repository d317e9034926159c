"""The fit under each loss, and the sentences that compare them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_number, format_percent
from ...base.task import Task
from ...losses import LOSSES
from ...scene.field import Viewport, segments
from ...scene.readout import Reading
from ..common.model_picture import ModelPicture
from ..lab import LabResult
from .problem import LAMBDA_FORM


@dataclass(frozen=True, eq=False, kw_only=True)
class LossFit:
    """The model of one loss. A point's place is its margin y f, or in regression its residual y - f."""

    name: str
    title: str
    method: str
    picture: ModelPicture
    places: Floats
    losses: Floats
    curve: Floats  # rows of (place, loss), across all the points' places
    overview: Floats  # the same, divided by `unit`
    unit: float  # the loss at y f = 0, which is scaled to 1 where losses are compared with the 0–1 loss
    bounds_zero_one: bool  # so scaled, it is nowhere below the 0–1 loss
    coef: Floats
    alphas: Floats  # y times the coefficient, or in regression the coefficient
    bias: float
    converged: bool
    gap: float
    training_error: float
    test_error: float | None

    @property
    def scaled_title(self) -> str:
        if math.isclose(self.unit, 1):
            return self.title
        return f"{self.title} / {'ln 2' if math.isclose(self.unit, math.log(2)) else format_number(self.unit, 3)}"

    @property
    def nonzero(self) -> int:
        return int(np.count_nonzero(self.coef))

    @property
    def shares(self) -> Floats:
        """Each point's part of the sum of |α|."""
        return np.abs(self.coef) / (float(np.abs(self.coef).sum()) or 1.0)

    @property
    def sizes(self) -> Floats:
        """|α| on a scale from 0 to 1."""
        return np.sqrt(self.shares / (float(self.shares.max()) or 1.0))

    @property
    def stems(self) -> Floats:
        return segments(*(np.column_stack([self.places, height]) for height in (0 * self.alphas, self.alphas)))


@dataclass(frozen=True, eq=False, kw_only=True)
class LossesResult(LabResult):
    """The fits of all the losses that suit the task."""

    task: Task
    lam: float
    view: Viewport
    equal_axes: bool
    points: Floats
    labels: Ints
    rows: Ints
    worst: int  # of `points`: the one that the SVM fits worst
    loss_fits: tuple[LossFit, ...]
    adopted: LossFit  # of the workbench's loss
    surrogate_means: dict[str, float]  # of each scaled loss that bounds the 0–1 loss, over that fit's margins
    scaled: bool
    note: str
    page: str = "fits"

    @property
    def shown(self) -> tuple[LossFit, ...]:
        """The fits on this page. The perceptron's α counts mistakes, so it is not compared with slopes of a loss."""
        return self.penalised if self.page == "coefficients" else self.loss_fits

    @property
    def overview_span(self) -> tuple[float, float]:
        """The range of places to compare the losses on. It grows to hold the worst fitted point, up to a limit."""
        low, high = self.adopted.overview[[0, -1], 0].tolist()
        if self.task.is_classification:
            low = float(np.clip(self.adopted.places.min() - 0.3, low, -high))
        return low, high

    @property
    def shared_axes(self) -> tuple[float, float, float]:
        """The least and the greatest place, and the greatest loss, that hold every point of the penalised fits."""
        low, high = self.loss_fits[0].curve[[0, -1], 0].tolist()
        return low, high, max(float(loss_fit.losses.max()) for loss_fit in self.penalised) or 1.0

    @property
    def penalised(self) -> tuple[LossFit, ...]:
        return tuple(loss_fit for loss_fit in self.loss_fits if LOSSES[loss_fit.name].penalised)

    def numbers(self) -> dict[str, Any]:
        by_loss = {
            loss_fit.name: {
                "coefficients": loss_fit.coef,
                "intercept": loss_fit.bias,
                "nonzero": loss_fit.nonzero,
                "worst_share": loss_fit.shares[self.worst],
                "training_error": loss_fit.training_error,
                "test_error": loss_fit.test_error,
                "converged": loss_fit.converged,
                "duality_gap": loss_fit.gap,
            }
            for loss_fit in self.loss_fits
        }
        return {
            "lambda": self.lam,
            "rows": self.rows,
            "worst_row": self.rows[self.worst],
            "scaled": self.scaled,
            "machines": by_loss,
        }

    def readings(self) -> list[Reading]:
        if self.page == "losses" and self.task.is_classification:
            return self._mean_losses()
        rows = "Training" if self.loss_fits[0].test_error is None else "Test"
        score = f"{rows} {'RMSE' if self.task.is_regression else 'error'}"

        def reading(loss_fit: LossFit) -> Reading:
            error = loss_fit.training_error if loss_fit.test_error is None else loss_fit.test_error
            text = format_number(error, 3) if self.task.is_regression else format_percent(error)
            return Reading(loss_fit.title, text, f"{score} under this loss ({loss_fit.method}).")

        return [Reading("Loss", score), *map(reading, self.shown)]

    def _mean_losses(self) -> list[Reading]:
        help_text = f"The mean over the training points, for the model of the {self.adopted.title.lower()} loss."
        help_text += " That of the 0–1 loss is the training error."
        means = {"0–1": self.adopted.training_error} | self.surrogate_means
        curves = {each.scaled_title: each.name for each in self.loss_fits}
        return [
            Reading("Loss", "Mean"),
            *(
                Reading(title, format_number(round(mean, 9), 3), help_text, curve=curves.get(title))
                for title, mean in means.items()
            ),
        ]

    def conclusion(self) -> str:
        text = self._describe_shapes() if self.page == "losses" else self._describe_fits()
        if unsolved := [loss_fit.title.lower() for loss_fit in self.penalised if not loss_fit.converged]:
            text += f" Not converged: {', '.join(unsolved)}."
        if self.scaled and self.page != "losses":
            text += " λ and α refer to the scaled features."
        return text + self.note

    def _describe_shapes(self) -> str:
        if self.task.is_regression:
            return (
                "The ε-insensitive loss is zero inside the tube and linear outside it. The squared loss is quadratic, "
                "so the largest residuals dominate its fit."
            )
        below = [loss_fit.title.lower() for loss_fit in self.loss_fits if not loss_fit.bounds_zero_one]
        exceptions = f", except the {' and the '.join(below)} loss" if below else ""
        return (
            f"Each is a convex upper bound on the 0–1 loss{exceptions}. The hinge loss is zero beyond the margin, "
            "so the points there have no effect on an SVM."
        )

    def _describe_fits(self) -> str:
        svm, count, penalised = self.loss_fits[0], len(self.points), self.penalised
        most_affected = max(penalised, key=lambda loss_fit: loss_fit.shares[self.worst])
        densest = max(penalised[1:], key=lambda loss_fit: loss_fit.nonzero)
        text = (
            f"At λ = {format_number(self.lam)} in {LAMBDA_FORM}, the {svm.title.lower()} loss uses {svm.nonzero} "
            f"of {count} points, and the {densest.title.lower()} loss {densest.nonzero}. The marked point has "
            f"{svm.shares[self.worst]:.0%} of Σ|α| in the {svm.method}"
        )
        if most_affected is not svm:
            text += f", and {most_affected.shares[self.worst]:.0%} under the {most_affected.title.lower()} loss"
        text += "."
        for loss_fit in self.shown:
            if loss_fit not in penalised:
                ending = "." if loss_fit.converged else ", and did not converge."
                text += f" The {loss_fit.title.lower()} has no λ{ending}"
        return text
