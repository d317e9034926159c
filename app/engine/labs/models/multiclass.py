"""How binary classifiers are combined to tell several classes apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.formatting import format_percent
from ...base.parameters import Parameter
from ...document.create import from_points
from ...document.document import Document
from ...runtime.work import Work
from ...scene.field import grid_values
from ...scene.readout import Reading, margin_width
from ...svm import multiclass
from ...svm.model import Model
from ..common.notes import scaling_note
from ..lab import Lab, LabInput, LabResult
from ..variants import Variant
from .multiclass_picture import VotePicture, render_votes

_RULES = {
    "ovo": "Each pair of classes has a binary classifier, which votes for the class on its side. The most votes win, "
    "and a tie goes to the first class.",
    "ovr": "Each class has a binary classifier against the rest. Where no f or several are positive, the signs do not "
    "decide, and the largest f wins.",
    "ecoc": "Each class has a codeword, and the one that matches the most signs of f wins. A tie goes to the smallest "
    "hinge loss.",
}
FORMULAS = {
    "ovo": r"\hat{y}(x) = \arg\max_k\ \sum_{j \ne k} \mathbb{1}[f_{kj}(x) > 0],\quad "
    r"f_{kj}\ \text{separates class}\ k\ \text{from class}\ j",
    "ovr": r"\hat{y}(x) = \arg\max_k\ f_k(x),\quad f_k\ \text{separates class}\ k\ \text{from the rest}",
    "ecoc": r"\hat{y}(x) = \arg\max_k\ \sum_j \mathbb{1}[\text{sign}\, f_j(x) = M_{jk}],\quad "
    r"M\ \text{is the code matrix}",
}
_AREA_CELLS = 480  # along a side, times the number of classes


@dataclass(frozen=True, eq=False, kw_only=True)
class PointDecision:
    """How the binary classifiers decide the class of one point."""

    place: tuple[float, float]
    values: Floats  # each binary classifier's f
    scores: Floats  # what the rule compares between the classes: votes, f itself, or matching bits
    supporting: Bools  # the entries of the code that add to those scores; against the rest, the winner's
    winner: int | None  # None where the kernel has no value
    undecided: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class MulticlassResult(LabResult):
    """A multiclass model's binary classifiers, its confusion matrix and the area that they leave undecided."""

    model: Model
    document: Document
    names: list[str]
    support_vectors: list[int]
    margins: list[float]
    confusion: Ints | Floats  # a row for each true class; with weights, their sums
    undecided_share: float  # of the points' bounding box
    picture: VotePicture

    def decision_at(self, x: float, y: float) -> PointDecision:
        model, strategy = self.model, self.model.settings.multiclass
        code, values = model.code, model.decision_values(self.document.inputs_at(np.array([[x, y]])))[0]
        if not np.isfinite(values).all():
            nothing = np.zeros(code.shape, dtype=bool)
            return PointDecision(
                place=(x, y),
                values=values,
                scores=np.zeros(code.shape[1]),
                supporting=nothing,
                winner=None,
                undecided=False,
            )
        winner = int(model.predicted_indices(values))
        if strategy == "ovr":
            scores, supporting = values, (code > 0) & (np.arange(code.shape[1]) == winner)
        else:
            scores, supporting = multiclass.votes(strategy, code, values), code == np.where(values >= 0, 1, -1)[:, None]
        return PointDecision(
            place=(x, y),
            values=values,
            scores=scores,
            supporting=supporting,
            winner=winner,
            undecided=bool(multiclass.undecided(strategy, code, values)),
        )

    def decision_at_centre(self) -> PointDecision:
        return self.decision_at(*self.document.points.mean(axis=0).tolist())

    def numbers(self) -> dict[str, Any]:
        return {
            "strategy": self.model.settings.multiclass,
            "scale": self.model.settings.scale,
            "classes": self.model.classes,
            "machines": self.names,
            "code": self.model.code,
            "support_vectors": self.support_vectors,
            "margins": self.margins,
            "confusion": self.confusion,
            "undecided_share": self.undecided_share,
        }

    def readings(self) -> list[Reading]:
        distance = multiclass.code_distance(self.model.code)
        return [
            Reading("Binary classifiers", str(len(self.names))),
            Reading("Training error", format_percent(1 - np.trace(self.confusion) / self.confusion.sum())),
            Reading(
                "Undecided area",
                f"{format_percent(self.undecided_share)} of the bounding box",
                "The hatched share of the smallest rectangle that holds all the training points.",
            ),
            Reading(
                "Code distance",
                str(distance),
                "The least number of binary classifiers that separate a pair of classes.",
            ),
        ]

    def conclusion(self) -> str:
        text = _RULES[self.model.settings.multiclass]
        if len(self.picture.boundaries) < len(self.names):
            text += " There are too many boundaries to draw together: choose one in the code matrix."
        if self.document.is_slice:
            text += " The picture and the undecided area are those of the canvas's slice."
        return text + scaling_note(self.model.settings, "Margins")


def _undecided_share(model: Model, document: Document) -> Work[float]:
    """Measure the undecided area on a grid over the points' bounding box, so that the zoom has no effect."""
    cells = max(30, _AREA_CELLS // len(model.classes))
    low, high = document.bounding_box
    xs, ys = (low + (high - low) * (np.arange(cells)[:, None] + 0.5) / cells).T
    values = yield from grid_values(model, document, xs, ys)
    undecided = multiclass.undecided(model.settings.multiclass, model.code, values)
    return float((undecided & np.isfinite(values).all(axis=-1)).mean())


def compute(lab_input: LabInput) -> Work[LabResult]:
    lab_input.require_classes(3)
    fit = yield from lab_input.fit_model()
    model, count = fit.model, len(fit.model.classes)
    sample, values = fit.sample.without_absent_rows(), fit.decision_values[fit.sample.present]
    cells = sample.y * count + model.predicted_indices(values)
    confusion = np.bincount(cells, sample.weights, minlength=count**2).reshape(count, count)
    return MulticlassResult(
        model=model,
        document=lab_input.document,
        names=[multiclass.classifier_name(row, model.classes) for row in model.code],
        support_vectors=np.count_nonzero(model.coef, axis=1).tolist(),
        margins=[margin_width(fit, classifier) for classifier in range(len(model.code))],
        confusion=confusion,
        undecided_share=(yield from _undecided_share(model, lab_input.document)),
        picture=(yield from render_votes(model, lab_input.document, lab_input["machine"] - 1)),
    )


def _pinwheel() -> Document:
    """Three long classes whose pairwise boundaries enclose a triangle of tied votes. Round ones leave almost none."""
    random, labels = np.random.default_rng(0), np.arange(60) // 20
    bars = random.uniform(-0.9, 2.6, 60) + 1j * random.normal(1.35, 0.2, 60)
    places = bars * np.exp(2j * np.pi * labels / 3)
    return from_points(np.column_stack([places.real, places.imag]), labels, kernel="linear", C=10.0)


LAB = Lab(
    name="multiclass",
    title="Several classes",
    group="Models",
    order=10,
    summary="Binary classifiers are combined. In the hatched regions, their signs do not decide.",
    formula=FORMULAS["ovo"],
    compute=compute,
    takes=(Variant.WEIGHTS, Variant.NU),
    example=_pinwheel,
    parameters=(
        Parameter(
            name="machine",
            title="Binary classifier",
            help="The binary classifier to show alone, counted from 1. 0 shows them all.",
            kind="integer",
            default=0,
            low=0,
            high=2016,
        ),
    ),
)
