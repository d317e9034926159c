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
from ...svm.train import Fit
from ...svm.validation import prediction_error
from ..common.model_picture import ModelPicture, render_model
from ..lab import Lab, LabInput, LabResult
from .problem import LAMBDA_FORM, RegularisedProblem

_MOST_POINTS = 400


@dataclass(frozen=True, eq=False, kw_only=True)
class Rival:
    """The machine of one loss. A point's place is its margin y f, or in regression its residual y - f."""

    name: str
    title: str
    machine: str
    sketch: ModelPicture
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
    task: Task
    lam: float
    view: Viewport
    equal_axes: bool
    points: Floats
    labels: Ints
    rows: Ints
    worst: int  # of `points`: the one that the SVM fits worst
    rivals: tuple[Rival, ...]
    scaled: bool
    note: str
    page: str = "fits"

    @property
    def shown(self) -> tuple[Rival, ...]:
        """The perceptron's α counts its mistakes. It is not a slope of the loss, so it is not compared with those."""
        return self.penalised if self.page == "coefficients" else self.rivals

    @property
    def penalised(self) -> tuple[Rival, ...]:
        return tuple(rival for rival in self.rivals if LOSSES[rival.name].penalised)

    def numbers(self) -> dict[str, Any]:
        machines = {
            rival.name: {
                "coefficients": rival.coef,
                "intercept": rival.bias,
                "nonzero": rival.nonzero,
                "worst_share": rival.shares[self.worst],
                "training_error": rival.training_error,
                "test_error": rival.test_error,
                "converged": rival.converged,
                "duality_gap": rival.gap,
            }
            for rival in self.rivals
        }
        return {
            "lambda": self.lam,
            "rows": self.rows,
            "worst_row": self.rows[self.worst],
            "scaled": self.scaled,
            "machines": machines,
        }

    def readings(self) -> list[Reading]:
        rows = "Training" if self.rivals[0].test_error is None else "Test"
        score = f"{rows} {'RMSE' if self.task.is_regression else 'error'}"

        def reading(rival: Rival) -> Reading:
            error = rival.training_error if rival.test_error is None else rival.test_error
            text = format_number(error, 3) if self.task.is_regression else format_percent(error)
            return Reading(rival.title, text, f"{score} under this loss ({rival.machine}).")

        return [Reading("Loss", score), *map(reading, self.shown)]

    def conclusion(self) -> str:
        svm, count, penalised = self.rivals[0], len(self.points), self.penalised
        swayed = max(penalised, key=lambda rival: rival.shares[self.worst])
        densest = max(penalised[1:], key=lambda rival: rival.nonzero)
        text = (
            f"At λ = {format_number(self.lam)} in {LAMBDA_FORM}, the {svm.title.lower()} loss uses {svm.nonzero} of {count} "
            f"points, and the {densest.title.lower()} loss {densest.nonzero}. The marked point holds "
            f"{svm.shares[self.worst]:.0%} of Σ|α| in the {svm.machine}"
        )
        text += "." if swayed is svm else f", and {swayed.shares[self.worst]:.0%} under the {swayed.name} loss."
        for rival in self.shown:
            if rival not in penalised:
                text += " The perceptron has no λ" + ("." if rival.converged else ", and did not converge.")
        if unsolved := [rival.title.lower() for rival in penalised if not rival.converged]:
            text += f" Not converged: {', '.join(unsolved)}."
        return text + " λ and α refer to the scaled features." * self.scaled + self.note


def _curve(loss: Loss, low: float, high: float, problem: Problem) -> Floats:
    epsilon = problem.epsilon
    kinks = [0.0, 1.0] if problem.task.is_classification else [-epsilon, epsilon]
    places = np.union1d(np.linspace(low, high, 160), np.clip(kinks, low, high))
    y, f = (np.ones(len(places)), places) if problem.task.is_classification else (places, np.zeros(len(places)))
    return np.column_stack([places, loss.form(problem.task).value(y, f, epsilon)])


def _places(fit: Fit) -> Floats:
    problem, f = fit.binary_fits[0].problem, fit.decision_values[:, 0]
    return problem.y * f if problem.task.is_classification else problem.y - f


def _rival(lab_input: LabInput, study: RegularisedProblem, loss: Loss, view: Viewport, reach: float) -> Work[Rival]:
    fit = yield from study.fit_model(lab_input, loss.name, loss=loss.name)
    sketch = yield from render_model(fit.model, study.document, view)
    problem, coef, places = fit.binary_fits[0].problem, fit.binary_fits[0].solution.coef, _places(fit)
    form, test = loss.form(study.task), study.document.test_sample()
    low, high = (-reach, reach) if study.task.is_regression else (-max(0.5, 0.3 * float(places.max())), 1.5)
    return Rival(
        name=loss.name,
        title=form.title,
        machine=form.method,
        sketch=sketch,
        places=places,
        losses=problem.losses(fit.decision_values[:, 0]),
        curve=_curve(loss, min(low, float(places.min())), max(high, float(places.max())), problem),
        overview=_curve(loss, *((-reach, reach) if study.task.is_regression else (-2.0, 2.5)), problem),
        coef=coef,
        alphas=coef if study.task.is_regression else coef * problem.y,
        bias=float(fit.model.user_bias[0]),
        converged=fit.model.outcome.converged,
        gap=fit.model.outcome.gap,
        training_error=prediction_error(fit.model, fit.sample, fit.decision_values),
        test_error=None if test is None else prediction_error(fit.model, test.rows(np.arange(min(len(test.y), 5000)))),
    )


def _comparing(lab_input: LabInput) -> Work[LossesResult]:
    study = RegularisedProblem.of(lab_input, _MOST_POINTS)
    study.definite_setup()
    places = _places((yield from study.fit_model(lab_input, HINGE.name, loss=HINGE.name)))
    worst = int(np.abs(places).argmax() if study.task.is_regression else places.argmin())
    reach = max(float(np.abs(places).max()), 2 * study.settings.epsilon) or 1.0
    equal, losses = suits_equal_axes(study.document), losses_for(study.task)
    view, rivals = Viewport.around(study.points, 280, 260, equal), []
    for index, loss in enumerate(losses):
        rivals.append((yield from run_as_part(_rival(lab_input, study, loss, view, reach), index, len(losses))))
    return LossesResult(
        task=study.task,
        lam=study.lam,
        view=view,
        equal_axes=equal,
        points=study.points,
        labels=study.labels,
        rows=study.rows,
        worst=worst,
        rivals=tuple(rivals),
        scaled=study.scaled,
        note=study.note,
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    result: LossesResult = yield from lab_input.cached("result", lab_input.fingerprint(), lambda: _comparing(lab_input))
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
