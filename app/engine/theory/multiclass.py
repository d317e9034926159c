"""How two-class machines vote on several classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import multiclass
from ..arrays import Floats, Ints
from ..document import Document
from ..model import Model
from ..opening import from_example
from ..parameters import Parameter
from ..picture.field import grid_values
from ..picture.readout import Reading, margin_width, percent
from ..work import Work
from .lab import Lab, LabInput, LabResult

_RULES = {
    "ovo": "Each pair of classes has a machine, and the most votes win. In a tie the first class wins.",
    "ovr": "Each class has a machine against the rest. Where none or several claim a point, the largest f wins.",
    "ecoc": "Each class has a code word, and the nearest word wins. In a tie the smaller hinge loss wins.",
}


@dataclass(frozen=True, eq=False)
class Ballot:
    place: tuple[float, float]
    values: Floats  # each machine's f
    votes: Floats
    winner: int
    undecided: bool


@dataclass(frozen=True, eq=False)
class MulticlassResult(LabResult):
    model: Model
    document: Document
    names: list[str]
    support_vectors: list[int]
    margins: list[float]
    confusion: Ints  # a row for each true class
    undecided_share: float  # of the view

    def ballot(self, x: float, y: float) -> Ballot:
        model, strategy = self.model, self.model.settings.multiclass
        values = np.nan_to_num(model.values(self.document.inputs_at(np.array([[x, y]])))[0])
        votes, tied = multiclass.votes(strategy, model.code, values), multiclass.undecided(strategy, model.code, values)
        return Ballot((x, y), values, votes, int(model.winners(values)), bool(tied))

    def first_ballot(self) -> Ballot:
        return self.ballot(*self.document.points.mean(axis=0).tolist())

    def numbers(self) -> dict[str, Any]:
        return {
            "strategy": self.model.settings.multiclass,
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
            Reading("Machines", str(len(self.names))),
            Reading("Training error", percent(1 - np.trace(self.confusion) / self.confusion.sum())),
            Reading("Undecided area", percent(self.undecided_share), "Of the view: a tie, or no claim."),
            Reading("Code distance", str(distance), "The fewest machines that tell any two classes apart."),
        ]

    def conclusion(self) -> str:
        return _RULES[self.model.settings.multiclass]


def compute(given: LabInput) -> Work[LabResult]:
    given.require_classes(3)
    fit = yield from given.fitting()
    model, count = fit.model, len(fit.model.classes)
    confusion = np.bincount(fit.sample.y * count + model.winners(fit.values), minlength=count**2).reshape(count, count)
    values = yield from grid_values(model, given.document, *given.view.grid(max(6, count)))
    return MulticlassResult(
        model,
        given.document,
        [multiclass.machine_name(row, model.classes) for row in model.code],
        np.count_nonzero(model.coef, axis=1).tolist(),
        [margin_width(fit, machine) for machine in range(len(model.code))],
        confusion,
        float(multiclass.undecided(model.settings.multiclass, model.code, values).mean()),
    )


LAB = Lab(
    "multiclass",
    "Several classes",
    "Machines",
    10,
    "An SVM knows only two sides, so several vote. Hatching marks ties.",
    "Click a row to see that machine alone. Then try one against the rest.",
    compute,
    lambda: from_example("three", kernel="linear", C=1.0),
    (Parameter("machine", "Machine", "The machine to show alone, from 1; 0 shows all.", "integer", 0, 0, 2016),),
    follows_view=True,
)
