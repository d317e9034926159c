"""Cross-validation over a grid of C and the kernel's parameter, and where the bounds would have chosen."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SvmLabError
from ...base.formatting import format_number, format_percent
from ...base.parameters import Parameter
from ...data.training_set import TrainingSet
from ...document.create import from_example
from ...document.document import Document
from ...kernels.parser import free_parameters
from ...losses.hinge import HINGE
from ...runtime.work import Work, run_as_part, run_to_completion
from ...scene.field import Regions, Viewport
from ...scene.readout import Reading
from ...svm.fit import Fit
from ...svm.model import Model
from ...svm.settings import KERNEL_PARAMETERS, Settings
from ..common.model_picture import render_regions, without_rows
from ..common.subsample import subsample_note, subsample_rows
from ..lab import Lab, LabInput, LabResult
from .error_bounds import FOLDS, CrossValidator, ErrorBounds, compute_bounds, require_two_per_class, train_to_optimum
from .inputs import (
    NONSTANDARD_SVM_NOTE,
    exact_fingerprint,
    exact_settings,
    gamma_range,
    half_decades,
    is_standard_svm,
)

MAX_POINTS = 600
COSTS = half_decades(-2, 4)
CRITERIA = {
    "cross_validation": "CV",
    "support_vectors": "SV bound",
    "radius_margin": "Radius–margin",
    "vc_risk": "VC heuristic",
}
_BOUND_NAMES = {"support_vectors": "SV bound", "radius_margin": "radius–margin bound", "vc_risk": "VC heuristic"}

CellIndex = tuple[int, int]  # a row for the kernel's parameter, and a column for C


@dataclass(frozen=True, eq=False)
class GridCell:
    """The outcome at one C and one value of the kernel's parameter."""

    errors: Floats  # on each fold
    model: Model  # trained on the whole sample, and without its vectors, which the sample has
    bounds: ErrorBounds | None

    def score(self, criterion: str) -> float:
        if criterion == "cross_validation":
            return round(float(self.errors.mean()), 12)  # equal errors must not be rounded differently on screen
        return math.nan if self.bounds is None else float(getattr(self.bounds, criterion))


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelSelectionResult(LabResult):
    """The grid of cross-validation errors and bounds, as far as it is computed."""

    document: Document  # for its columns and classes: it has no rows
    sample: TrainingSet
    parameter: str | None
    values: list[float]
    folds: int
    cells: dict[CellIndex, GridCell | None]  # those so far; None where no optimum was reached
    caveat: str

    @property
    def parameter_title(self) -> str:
        return KERNEL_PARAMETERS[self.parameter].title if self.parameter else ""

    @property
    def complete(self) -> bool:
        return len(self.cells) == len(self.values) * len(COSTS)

    def scores(self, criterion: str = "cross_validation") -> Floats:
        return self._scores[criterion]

    @cached_property
    def _scores(self) -> dict[str, Floats]:
        scores = {criterion: np.full((len(self.values), len(COSTS)), np.nan) for criterion in CRITERIA}
        for place, cell in self.cells.items():
            for criterion, table in scores.items():
                table[place] = math.nan if cell is None else cell.score(criterion)
        return scores

    def choice(self, criterion: str = "cross_validation") -> CellIndex | None:
        """The cell that a criterion picks. Among equals, the smallest C and then the smallest parameter."""
        scores = np.nan_to_num(self.scores(criterion), nan=math.inf, posinf=math.inf)
        if math.isinf(scores.min()):
            return None
        column, row = np.argwhere(scores.min() * (1 + 1e-9) >= scores.T)[0].tolist()
        return row, column

    def vacuous(self, criterion: str) -> bool:
        """Whether even its least value allows every point to be wrong."""
        place = self.choice(criterion)
        whole = 1 if criterion in ("vc_risk", "cross_validation") else len(self.sample.y)
        return place is not None and bool(self.scores(criterion)[place] >= whole)

    def settings_at(self, place: CellIndex) -> dict[str, float]:
        return {"C": COSTS[place[1]]} | ({self.parameter: self.values[place[0]]} if self.parameter else {})

    def settings_to_adopt(self, place: CellIndex) -> dict[str, Any]:
        """All that the workbench needs in order to pose this cell's problem."""
        return {"hard_margin": False, "loss": HINGE.name, "fit_intercept": True, **self.settings_at(place)}

    def describe(self, place: CellIndex) -> str:
        other = f", {self.parameter_title.lower()} = {format_number(self.values[place[0]])}" if self.parameter else ""
        return f"C = {format_number(COSTS[place[1]])}{other}"

    def regions(self, place: CellIndex, view: Viewport) -> Regions | None:
        if (cell := self.cells.get(place)) is None:
            return None
        return run_to_completion(
            render_regions(replace(cell.model, vectors=self.sample.X[cell.model.support]), self.document, view)
        )

    def numbers(self) -> dict[str, Any]:
        places = {criterion: self.choice(criterion) for criterion in CRITERIA}
        return {
            "points": len(self.sample.y),
            "folds": self.folds,
            "C": COSTS,
            "parameter": self.parameter,
            "values": self.values if self.parameter else [],
            "errors": self.scores(),
            "choices": {
                name: place and self.settings_at(place) | {"error": self.scores()[place], "vacuous": self.vacuous(name)}
                for name, place in places.items()
            },
        }

    def readings(self) -> list[Reading]:
        return [
            Reading(
                f"{title}'s pick",
                f"CV error {format_percent(self.scores()[place])}",
                f"It picks {self.describe(place)}. This is the cross-validation (CV) error there, not a bound.",
            )
            for criterion, title in CRITERIA.items()
            if (place := self.choice(criterion)) is not None
        ]

    def conclusion(self) -> str:
        if not self.complete:
            return f"Cross-validating: {len(self.cells)} of {len(self.values) * len(COSTS)} cells so far…"
        if (place := self.choice()) is None:
            return "No cell reached its optimum. Scale the features, or choose another kernel."
        vacuous = [name for criterion, name in _BOUND_NAMES.items() if self.vacuous(criterion)]
        notes = (
            f"{self.folds}-fold cross-validation picks {self.describe(place)}.",
            "As the least of many, its error there is optimistically biased.",
            f"Vacuous in every cell: the {' and the '.join(vacuous)}." * bool(vacuous),
            self.caveat,
        )
        return " ".join(filter(None, notes))


def varied_parameters(settings: Settings) -> list[str]:
    """The kernel's parameters that the grid can vary, the usual one first."""
    return [name for name in ("degree", "gamma") if name in free_parameters(settings.kernel)]


def _score_cell(
    sample: TrainingSet, settings: Settings, folds: CrossValidator, previous: Fit | None
) -> Work[tuple[GridCell, Fit]]:
    errors, fit = (yield from folds.fold_errors(settings)), (yield from train_to_optimum(sample, settings, previous))
    bounded = len(fit.model.classes) == 2 and fit.binary_fits[0].problem.definiteness == "definite"
    bounds = (yield from compute_bounds(fit)) if bounded else None
    return GridCell(errors, replace(fit.model, vectors=sample.X[:0]), bounds), fit


def _caveat(document: Document, sample: TrainingSet, cells: dict[CellIndex, GridCell | None]) -> str:
    notes = []
    if len(sample.y) < len(document):
        notes.append(subsample_note(len(sample.y), len(document)).strip())
    if any(cell is not None and cell.bounds is None for cell in cells.values()):
        notes.append("The bounds need two classes and a positive semi-definite kernel.")
    if document.settings.scale != "none":
        notes.append("Scaling is fitted inside each fold.")
    if not is_standard_svm(document.settings):
        notes.append(NONSTANDARD_SVM_NOTE)
    return " ".join(notes)


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Score each cell of the grid, going on from the cached ones."""
    lab_input.require_classes(2)
    document = lab_input.document
    settings = exact_settings(document.settings).changed(hard_margin=False)
    sample = document.sample.rows(subsample_rows(document, MAX_POINTS))
    require_two_per_class(sample)
    offered = varied_parameters(settings)
    parameter = lab_input["parameter"] if lab_input["parameter"] in offered else offered[0] if offered else None
    values: list[float] = gamma_range(sample) if parameter == "gamma" else [*range(1, 7)] if parameter else [1]

    def varied(value: float) -> dict[str, float]:
        return {parameter: value} if parameter else {}

    key = exact_fingerprint(lab_input, C=1.0, hard_margin=False, **varied(1)), parameter, lab_input["folds"]
    cells, folds = (
        lab_input.cached_dict("cells", key),
        CrossValidator(sample, lab_input["folds"], settings.random_state),
    )
    empty_document = without_rows(document)

    def result() -> ModelSelectionResult:
        return ModelSelectionResult(
            document=empty_document,
            sample=sample,
            parameter=parameter,
            values=values,
            folds=len(folds),
            cells=dict(cells),
            caveat=_caveat(document, sample, cells),
        )

    places, fit = list(np.ndindex(len(values), len(COSTS))), None
    for index in range(len(cells), len(places)):
        row, column = places[index]
        work = _score_cell(sample, settings.changed(C=COSTS[column], **varied(values[row])), folds, fit)
        try:
            cells[row, column], fit = yield from run_as_part(work, index, len(places), result)
        except SvmLabError:
            cells[row, column] = None
    return result()


LAB = Lab(
    name="model-selection",
    title="Model selection",
    group="Capacity",
    order=24,
    summary="Cross-validation scores each setting on points that it was not trained on.",
    compute=compute,
    example=lambda: from_example("moons", 120, 0.4, gamma=1.0, C=1.0),
    parameters=(
        FOLDS,
        Parameter(
            "parameter",
            "Vary",
            "The kernel's parameter on the vertical axis, where it has both.",
            "choice",
            "degree",
            choices={"degree": "Degree", "gamma": "γ"},
        ),
    ),
)
