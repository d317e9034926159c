"""What the Regularisation labs share: the document's problem at a size they can redo on every drag."""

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
from ...runtime.work import Work, run_as_part
from ...scene.field import Regions, Viewport, cost_per_point, grid_values, regions_of
from ...solvers.auto import AUTO
from ...svm.model import Model
from ...svm.settings import CONVENTIONS, Settings
from ...svm.train import Fit, TrainingSetup, train_stepwise
from ..lab import LabInput, UnsuitablePoints

FACTOR = Parameter(
    "factor", "λ ×", "The λ on show, as a multiple of the workbench's.", "number", 1.0, high=1e200, positive=True
)
# These labs always use the default form of the objective, so they name it wherever they give λ.
LAMBDA_FORM = CONVENTIONS["mean"].title
_GRID_VALUES = 8e6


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
    def of(cls, lab_input: LabInput, most: int) -> "RegularisedProblem":
        document = lab_input.document
        if document.settings.task.is_classification:
            lab_input.require_classes(2, 2)
        elif len(document) < 2:
            raise UnsuitablePoints(f"This lab needs at least 2 points, and the canvas has {len(document)}.")
        rows = _thinned(document, most)
        settings = document.settings.changed(
            C=min(document.settings.C * (len(document) / len(rows)), 1e100),
            solver=AUTO.name, max_iter=None, hard_margin=False, probability=False, loss=document.settings.loss,
        )  # fmt: skip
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
        return self.document.labels[self.rows] * (self.task.is_classification)

    @property
    def scaled(self) -> bool:
        """Whether the kernel sees other coordinates than the user's."""
        return self.sample.scaling is not None and not self.sample.scaling.is_identity

    @property
    def sample_note(self) -> str:
        """A sentence to end a conclusion, where only some of the rows are used."""
        if len(self.rows) == len(self.document):
            return ""
        return f" The lab uses a sample of {len(self.rows):,} of the {len(self.document):,} points."

    @property
    def note(self) -> str:
        """How the lab's problem differs from the workbench's, to end a conclusion."""
        settings = self.document.settings
        note = f" The hard margin is replaced by C = {format_number(settings.C)}." * settings.hard + self.sample_note
        return note + f" To keep λ, it takes C = {format_number(self.settings.C)}." * bool(self.sample_note)

    def definite_setup(self) -> TrainingSetup:
        setup = TrainingSetup(self.sample, self.settings)
        if setup.definiteness == "indefinite":
            raise UnsuitablePoints("The kernel is indefinite on these points, so ‖w‖² is not a norm. Choose another.")
        return setup

    def fit_model(self, lab_input: LabInput, slot: str, **changes: Any) -> Work[Fit]:
        """Remembered under `slot`, and started from the last fit there."""
        settings, previous = self.settings.changed(**changes), lab_input.cache.get(slot, (None, None))[1]
        key = lab_input.fingerprint(), settings, len(self.rows)
        fit: Fit = yield from lab_input.cached(
            slot, key, lambda: run_as_part(train_stepwise(self.sample, settings, previous), 0, 1)
        )
        return fit


@dataclass(frozen=True, eq=False)
class ModelPicture:
    """A model over a view: its regions, or in regression its curve and the edges of any tube."""

    regions: Regions | None = None
    curve: Floats | None = None  # rows of (x, f)
    epsilon: float | None = None

    def edge(self, side: int) -> Floats:
        assert self.curve is not None and self.epsilon is not None
        return np.column_stack([self.curve[:, 0], self.curve[:, 1] + side * self.epsilon])


def render_model(model: Model, document: Document, view: Viewport, cell: float = 4.0) -> Work[ModelPicture]:
    hinge = model.settings.loss_function.has_svm_dual
    if model.task.is_regression:
        xs = view.grid(cell / 2)[0]
        curve = np.column_stack([xs, model.decision_values(inputs_along(document, xs))[:, 0]])
        return ModelPicture(curve=curve, epsilon=model.settings.epsilon if hinge else None)
    cell = max(cell, math.sqrt(view.width * view.height * cost_per_point(model) / _GRID_VALUES))
    values = yield from grid_values(model, document, *view.grid(cell))
    return ModelPicture(regions_of(model, document, view, values, hinge))


def uncentred(model: Model) -> Model:
    """The same f, with the terms and the bias of f = sum a_i K(x, x_i) + b as a student would write them.

    Training centres the points of a linear kernel, which moves a constant between b and the terms.
    """
    if model.weights is None:
        return model
    return replace(model, origin=np.zeros_like(model.origin), bias=model.bias - model.weights @ model.origin)


def inputs_along(document: Document, xs: Floats, height: float = 0.0) -> Floats:
    """What the machine sees along a horizontal line of the canvas."""
    return document.inputs_at(np.column_stack([xs, np.full(len(xs), height)]))


def lambda_grid(low: float, high: float, count: int) -> Floats:
    """Falling, between whole powers of ten, so that a drag seldom moves it."""
    ends = np.clip(np.log10([high, low]), -80, 80).round()
    return np.logspace(ends[0], min(ends[1], ends[0] - 1), count, dtype=np.float64)


def nearest_factor(factors: tuple[float, ...], wanted: float) -> float:
    return factors[int(np.abs(np.log(factors) - math.log(max(wanted, 1e-300))).argmin())]


def without_price(lab_input: LabInput) -> tuple[Any, ...]:
    """A key for work that sweeps λ, and so does not depend on C."""
    return replace(lab_input, document=lab_input.document.with_settings(C=1.0)).fingerprint()


def _thinned(document: Document, most: int) -> Ints:
    """The same rows for as long as none is added or removed. Each class keeps its share, and at least one point."""
    if len(document) <= most:
        return np.arange(len(document))
    order = np.random.default_rng(0).permutation(len(document))
    if document.settings.task.is_classification:
        order = order[np.argsort(document.labels[order], kind="stable")]
    return np.sort(order[np.linspace(0, len(order) - 1, most).round().astype(np.int64)])
