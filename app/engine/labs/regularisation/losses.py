"""One kernel and one λ under every loss."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_number, format_percent
from ...base.parameters import Parameter
from ...base.task import Task
from ...document.create import from_example, suits_equal_axes
from ...document.document import Document
from ...losses import LOSSES, Loss, losses_for
from ...losses.hinge import HINGE
from ...runtime.work import Work, run_as_part
from ...scene.field import Viewport, segments
from ...scene.readout import Reading
from ...solvers import Problem
from ...svm.fit import Fit
from ...svm.validation import prediction_error
from ..common.model_picture import ModelPicture, render_model
from ..lab import Lab, LabInput, LabResult
from .problem import LAMBDA_FORM, RegularisedProblem

_MAX_POINTS = 400


@dataclass(frozen=True, eq=False, kw_only=True)
class LossFit:
    """The model of one loss. A point's place is its margin y f, or in regression its residual y - f."""

    name: str
    title: str
    method: str
    picture: ModelPicture
    places: Floats
    losses: Floats
    curve: Floats  # rows of (place, loss), across the points' places
    overview: Floats  # the same, on a span that all losses share
    coef: Floats
    alphas: Floats  # y times the coefficient, or in regression the coefficient
    bias: float
    converged: bool
    gap: float
    training_error: float
    test_error: float | None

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
    scaled: bool
    note: str
    page: str = "fits"

    @property
    def shown(self) -> tuple[LossFit, ...]:
        """The fits on this page. The perceptron's α counts mistakes, so it is not compared with slopes of a loss."""
        return self.penalised if self.page == "coefficients" else self.loss_fits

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
        rows = "Training" if self.loss_fits[0].test_error is None else "Test"
        score = f"{rows} {'RMSE' if self.task.is_regression else 'error'}"

        def reading(loss_fit: LossFit) -> Reading:
            error = loss_fit.training_error if loss_fit.test_error is None else loss_fit.test_error
            text = format_number(error, 3) if self.task.is_regression else format_percent(error)
            return Reading(loss_fit.title, text, f"{score} under this loss ({loss_fit.method}).")

        return [Reading("Loss", score), *map(reading, self.shown)]

    def conclusion(self) -> str:
        svm, count, penalised = self.loss_fits[0], len(self.points), self.penalised
        most_affected = max(penalised, key=lambda loss_fit: loss_fit.shares[self.worst])
        densest = max(penalised[1:], key=lambda loss_fit: loss_fit.nonzero)
        text = (
            f"At λ = {format_number(self.lam)} in {LAMBDA_FORM}, the {svm.title.lower()} loss uses {svm.nonzero} "
            f"of {count} points, and the {densest.title.lower()} loss {densest.nonzero}. The marked point holds "
            f"{svm.shares[self.worst]:.0%} of Σ|α| in the {svm.method}"
        )
        text += (
            "."
            if most_affected is svm
            else f", and {most_affected.shares[self.worst]:.0%} under the {most_affected.name} loss."
        )
        for loss_fit in self.shown:
            if loss_fit not in penalised:
                text += f" The {loss_fit.title.lower()} has no λ" + (
                    "." if loss_fit.converged else ", and did not converge."
                )
        if unsolved := [loss_fit.title.lower() for loss_fit in penalised if not loss_fit.converged]:
            text += f" Not converged: {', '.join(unsolved)}."
        return text + " λ and α refer to the scaled features." * self.scaled + self.note


def _curve(loss: Loss, low: float, high: float, binary: Problem) -> Floats:
    epsilon = binary.epsilon
    kinks = [0.0, 1.0] if binary.task.is_classification else [-epsilon, epsilon]
    places = np.union1d(np.linspace(low, high, 160), np.clip(kinks, low, high))
    y, f = (np.ones(len(places)), places) if binary.task.is_classification else (places, np.zeros(len(places)))
    return np.column_stack([places, loss.form(binary.task).value(y, f, epsilon)])


def _places(fit: Fit) -> Floats:
    binary, f = fit.binary_fits[0].problem, fit.decision_values[:, 0]
    return binary.y * f if binary.task.is_classification else binary.y - f


def _fit_loss(
    lab_input: LabInput, problem: RegularisedProblem, loss: Loss, view: Viewport, reach: float
) -> Work[LossFit]:
    fit = yield from problem.fit_model(lab_input, loss.name, loss=loss.name)
    picture = yield from render_model(fit.model, problem.document, view)
    binary, coef, places = fit.binary_fits[0].problem, fit.binary_fits[0].solution.coef, _places(fit)
    form, test = loss.form(problem.task), problem.document.test_sample()
    low, high = (-reach, reach) if problem.task.is_regression else (-max(0.5, 0.3 * float(places.max())), 1.5)
    return LossFit(
        name=loss.name,
        title=form.title,
        method=form.method,
        picture=picture,
        places=places,
        losses=binary.losses(fit.decision_values[:, 0]),
        curve=_curve(loss, min(low, float(places.min())), max(high, float(places.max())), binary),
        overview=_curve(loss, *((-reach, reach) if problem.task.is_regression else (-2.0, 2.5)), binary),
        coef=coef,
        alphas=coef if problem.task.is_regression else coef * binary.y,
        bias=float(fit.model.user_bias[0]),
        converged=fit.model.outcome.converged,
        gap=fit.model.outcome.gap,
        training_error=prediction_error(fit.model, fit.sample, fit.decision_values),
        test_error=None if test is None else prediction_error(fit.model, test.rows(np.arange(min(len(test.y), 5000)))),
    )


def _compare_losses(lab_input: LabInput) -> Work[LossesResult]:
    problem = RegularisedProblem.of(lab_input, _MAX_POINTS)
    problem.definite_setup()
    places = _places((yield from problem.fit_model(lab_input, HINGE.name, loss=HINGE.name)))
    worst = int(np.abs(places).argmax() if problem.task.is_regression else places.argmin())
    reach = max(float(np.abs(places).max()), 2 * problem.settings.epsilon) or 1.0
    equal, losses = suits_equal_axes(problem.document), losses_for(problem.task)
    view, loss_fits = Viewport.around(problem.points, 280, 260, equal), []
    for index, loss in enumerate(losses):
        loss_fits.append((yield from run_as_part(_fit_loss(lab_input, problem, loss, view, reach), index, len(losses))))
    return LossesResult(
        task=problem.task,
        lam=problem.lam,
        view=view,
        equal_axes=equal,
        points=problem.points,
        labels=problem.labels,
        rows=problem.rows,
        worst=worst,
        loss_fits=tuple(loss_fits),
        scaled=problem.scaled,
        note=problem.note,
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Fit every loss with the document's kernel and λ."""
    result: LossesResult = yield from lab_input.cached(
        "result", lab_input.fingerprint(), lambda: _compare_losses(lab_input)
    )
    return replace(result, page=lab_input["page"])


def _example() -> Document:
    document = from_example("blobs", 40, 0.5, kernel="linear", C=1.0)
    stray = np.flatnonzero(document.labels == 0)[:1]
    return document.moved(stray, np.array([[3.0, 0.2]]))


LAB = Lab(
    name="losses",
    title="Losses",
    group="Regularisation",
    order=30,
    summary="With one kernel and one λ, the loss decides each point's coefficient α.",
    compute=compute,
    example=_example,
    parameters=(
        Parameter(
            "page",
            "Show",
            "What to compare.",
            "choice",
            "fits",
            choices={
                "fits": "The fits, with rings for |α|",
                "curves": "The points on each loss",
                "coefficients": "The coefficients",
            },
        ),
    ),
)
