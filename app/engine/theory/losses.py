"""One kernel and one λ under every loss."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..document import Document
from ..losses import LOSSES, Loss, losses_for
from ..opening import from_example, has_like_axes
from ..parameters import Parameter
from ..picture.field import View, segments
from ..picture.readout import Reading, figure, percent
from ..train import Fit
from ..validation import error_of
from ..work import Work, part
from .lab import Lab, LabInput, LabResult
from .penalised import Sketch, Study, sketching

_MOST_POINTS = 400


@dataclass(frozen=True, eq=False)
class Rival:
    """The machine of one loss. A point's place is its margin y f, or in regression its residual y - f."""

    name: str
    title: str
    machine: str
    sketch: Sketch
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


@dataclass(frozen=True, eq=False)
class LossesResult(LabResult):
    regression: bool
    lam: float
    view: View
    equal_axes: bool
    points: Floats
    labels: Ints
    rows: Ints
    worst: int  # of `points`: the one that the SVM fits worst
    rivals: tuple[Rival, ...]
    note: str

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
        return {"lambda": self.lam, "rows": self.rows, "worst_row": self.rows[self.worst], "machines": machines}

    def readings(self) -> list[Reading]:
        def reading(rival: Rival) -> Reading:
            error = rival.training_error if rival.test_error is None else rival.test_error
            kind = "train" if rival.test_error is None else "test"
            text = f"{kind} RMSE {figure(error, 3)}" if self.regression else f"{kind} {percent(error)}"
            return Reading(rival.title, text, f"The {kind} error under this loss ({rival.machine}).")

        return [reading(rival) for rival in self.rivals]

    def conclusion(self) -> str:
        svm, count = self.rivals[0], len(self.points)
        penalised = [rival for rival in self.rivals if LOSSES[rival.name].penalised]
        swayed = max(penalised, key=lambda rival: rival.shares[self.worst])
        densest = max(penalised[1:], key=lambda rival: rival.nonzero)
        text = (
            f"At λ = {figure(self.lam, 2)} the {svm.title.lower()} loss uses {svm.nonzero} of {count} points, and the "
            f"{densest.title.lower()} loss {densest.nonzero}. The worst point holds "
            f"{svm.shares[self.worst]:.0%} of Σ|α| in the {svm.machine}"
        )
        text += "." if swayed is svm else f", and {swayed.shares[self.worst]:.0%} under the {swayed.name} loss."
        if any(not rival.converged for rival in self.rivals if rival not in penalised):
            text += " The perceptron did not settle: its best try is shown."
        if unsolved := [rival.title.lower() for rival in penalised if not rival.converged]:
            text += f" Not converged: {', '.join(unsolved)}."
        return text + self.note


def _curve(loss: Loss, low: float, high: float, epsilon: float | None) -> Floats:
    kinks = [0.0, 1.0] if epsilon is None else [-epsilon, epsilon]
    places = np.union1d(np.linspace(low, high, 160), np.clip(kinks, low, high))
    y, f = (np.ones(len(places)), places) if epsilon is None else (places, np.zeros(len(places)))
    return np.column_stack([places, loss.value(y, f, epsilon)])


def _places(fit: Fit) -> Floats:
    problem, f = fit.machines[0].problem, fit.values[:, 0]
    return problem.y * f if problem.epsilon is None else problem.y - f


def _rival(given: LabInput, study: Study, loss: Loss, view: View, reach: float) -> Work[Rival]:
    fit = yield from study.fitting(given, loss.name, loss=loss.name)
    sketch = yield from sketching(fit.model, study.document, view)
    problem, coef, places = fit.machines[0].problem, fit.machines[0].solution.coef, _places(fit)
    form, test = loss.form(study.regression), study.document.test_sample()
    low, high = (-reach, reach) if study.regression else (-max(0.5, 0.3 * float(places.max())), 1.5)
    return Rival(
        loss.name, form.title, form.machine, sketch, places, problem.losses(fit.values[:, 0]),
        _curve(loss, min(low, float(places.min())), max(high, float(places.max())), problem.epsilon),
        _curve(loss, *((-reach, reach) if study.regression else (-2.0, 2.5)), problem.epsilon),
        coef, coef if study.regression else coef * problem.y, float(fit.model.user_bias[0]),
        fit.model.outcome.converged, fit.model.outcome.gap, error_of(fit.model, fit.sample, fit.values),
        None if test is None else error_of(fit.model, test.rows(np.arange(min(len(test.y), 5000)))),
    )  # fmt: skip


def _comparing(given: LabInput) -> Work[LossesResult]:
    study = Study.of(given, _MOST_POINTS)
    study.definite_setup()
    places = _places((yield from study.fitting(given, "hinge", loss="hinge")))
    worst = int(np.abs(places).argmax() if study.regression else places.argmin())
    reach = max(float(np.abs(places).max()), 2 * study.settings.epsilon) or 1.0
    equal, losses = has_like_axes(study.document), losses_for(study.regression)
    view, rivals = View.around(study.points, 280, 260, equal), []
    for index, loss in enumerate(losses):
        rivals.append((yield from part(_rival(given, study, loss, view, reach), index, len(losses))))
    return LossesResult(
        study.regression, study.lam, view, equal, study.points, study.labels, study.rows, worst, tuple(rivals),
        study.note,
    )  # fmt: skip


def compute(given: LabInput) -> Work[LabResult]:
    result: LossesResult = yield from given.remembered("result", given.fingerprint(), lambda: _comparing(given))
    return result


def _example() -> Document:
    document = from_example("blobs", 40, 0.5, kernel="linear", C=1.0)
    stray = np.flatnonzero(document.labels == 0)[:1]
    return document.moved(stray, np.array([[3.0, 0.2]]))


LAB = Lab(
    "losses",
    "Losses",
    "Regularisation",
    30,
    "One kernel and one λ: the loss alone decides which points pull, and how hard.",
    "Drag the marked point further out. Click a plot to train with its loss.",
    compute,
    _example,
    (
        Parameter(
            "page", "Show", "What to compare.", "choice", "fits",
            choices={
                "fits": "The fits, with rings for |α|",
                "curves": "The points on each loss",
                "coefficients": "The coefficients",
            },
        ),
    ),
)  # fmt: skip
