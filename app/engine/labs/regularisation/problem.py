"""What the Regularisation labs share: the document's problem, small enough to solve again on every drag."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...base.task import Task
from ...data.training_set import TrainingSet
from ...document.document import Document
from ...runtime.work import Work
from ...solvers.auto import AUTO
from ...svm.fit import Fit
from ...svm.lambda_conventions import CONVENTIONS
from ...svm.model import Model
from ...svm.settings import Settings
from ...svm.setup import TrainingSetup
from ..common.notes import threshold_note
from ..common.subsample import subsample_note, subsample_rows
from ..lab import LabInput, UnsuitablePoints

FACTOR = Parameter(
    "factor", "λ ×", "The λ that is shown, as a multiple of the workbench's.", "number", 1.0, high=1e200, positive=True
)
# These labs always use the default form of the objective, so they name it wherever they give λ.
LAMBDA_FORM = CONVENTIONS["mean"].title


def c_to_lambda(value: float, rows: int) -> float:
    """C for a λ, or λ for a C, where the objective is λ |w|^2 + mean loss."""
    return CONVENTIONS["mean"].convert(value, rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class RegularisedProblem:
    """Some or all of the document's rows, with settings that keep its λ and ask for the exact, soft solution."""

    document: Document
    rows: Ints
    sample: TrainingSet
    settings: Settings

    @classmethod
    def of(cls, lab_input: LabInput, limit: int) -> "RegularisedProblem":
        """Pose the document's problem on at most `limit` rows."""
        document = lab_input.document
        if document.settings.task.is_classification:
            lab_input.require_classes(2, 2)
        else:
            lab_input.require_points(2)
        rows = subsample_rows(document, limit)
        settings = document.settings.changed(
            C=min(document.settings.C * (len(document) / len(rows)), 1e100),
            solver=AUTO.name,
            max_iter=None,
            hard_margin=False,
            probability=False,
            threshold=0.0,
        )
        return cls(document=document, rows=rows, sample=document.sample.rows(rows), settings=settings)

    @property
    def lam(self) -> float:
        return c_to_lambda(self.settings.C, len(self.rows))

    @property
    def task(self) -> Task:
        return self.settings.task

    @property
    def points(self) -> Floats:
        return self.document.points[self.rows]

    @property
    def labels(self) -> Ints:
        """For drawing: the document's classes, or 0 in regression."""
        return self.document.labels[self.rows] if self.task.is_classification else np.zeros_like(self.rows)

    @property
    def scaled(self) -> bool:
        """Whether the kernel sees other coordinates than the user's."""
        return self.sample.scaling is not None and not self.sample.scaling.is_identity

    @property
    def is_subsample(self) -> bool:
        return len(self.rows) < len(self.document)

    @property
    def sample_note(self) -> str:
        """A sentence to end a conclusion, where only some of the rows are used."""
        return subsample_note(len(self.rows), len(self.document))

    @property
    def note(self) -> str:
        """How the lab's problem differs from the workbench's, to end a conclusion."""
        settings = self.document.settings
        note = f" The hard margin is replaced by C = {format_number(settings.C)}." if settings.hard else ""
        if self.is_subsample:
            note += f"{self.sample_note} To keep λ, it takes C = {format_number(self.settings.C)}."
        return note + threshold_note(settings)

    def definite_setup(self) -> TrainingSetup:
        """Prepare for training, and raise `UnsuitablePoints` if the kernel is indefinite."""
        setup = TrainingSetup(self.sample, self.settings)
        if setup.definiteness == "indefinite":
            raise UnsuitablePoints("The kernel is indefinite on these points, so ‖w‖² is not a norm. Choose another.")
        return setup

    def fit_model(self, lab_input: LabInput, slot: str, **changes: Any) -> Work[Fit]:
        """Train with these settings changed, cached in `slot`."""
        return lab_input.fit_cached(slot, self.sample, self.settings.changed(**changes))


def uncentred(model: Model) -> Model:
    """The same f, with the terms and the bias of f = sum a_i K(x, x_i) + b as a student would write them.

    Training centres the points of a linear kernel, which moves a constant between b and the terms.
    """
    if model.weights is None:
        return model
    return replace(model, origin=np.zeros_like(model.origin), bias=model.bias - model.weights @ model.origin)


def lambda_grid(low: float, high: float, count: int) -> Floats:
    """Falling values of λ between whole powers of ten, so that a drag seldom moves them."""
    ends = np.clip(np.log10([high, low]), -80, 80).round()
    return np.logspace(ends[0], min(ends[1], ends[0] - 1), count, dtype=np.float64)


def nearest_factor(factors: tuple[float, ...], wanted: float) -> float:
    """The factor nearest to `wanted`, on a logarithmic scale."""
    return factors[int(np.abs(np.log(factors) - math.log(max(wanted, 1e-300))).argmin())]
