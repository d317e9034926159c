"""The grid of the model selection lab: each cell's cross-validation error, and the cell that each criterion picks."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.formatting import format_number, format_percent
from ...data.training_set import TrainingSet
from ...document.document import Document
from ...document.tuning import with_tuning
from ...losses.hinge import HINGE
from ...runtime.work import run_to_completion
from ...scene.field import Viewport
from ...scene.readout import Reading
from ...svm.held_out import Metric
from ...svm.model import Model
from ...svm.setting_parameters import PARAMETERS
from ...svm.tuning_grid import GridAxis, describe_choice
from ...svm.tuning_record import Choice, TuningRecord
from ..common.model_picture import ModelPicture, render_model
from ..lab import LabResult
from .error_bounds import ErrorBounds

CROSS_VALIDATION = "cross_validation"
CRITERIA = {
    CROSS_VALIDATION: "CV",
    "support_vectors": "SV bound",
    "radius_margin": "Radius–margin",
    "vc_risk": "VC heuristic",
}
_BOUND_NAMES = {"support_vectors": "SV bound", "radius_margin": "radius–margin bound", "vc_risk": "VC heuristic"}
_ERROR_NAMES = {"accuracy": "error", "balanced_accuracy": "balanced error"}  # these are shown as 1 minus the score
_LAB_SETTINGS: dict[str, Any] = {"hard_margin": False, "loss": HINGE.name, "fit_intercept": True}

CellIndex = tuple[int, int]  # a row for the second parameter, and a column for C


@dataclass(frozen=True, eq=False, kw_only=True)
class GridCell:
    """The outcome at one C and one value of the second parameter. An error is the metric's `loss`."""

    errors: Floats  # on each fold where the metric is defined
    training_error: float  # the mean over the folds' models, on their own training rows
    same_from: float = math.inf  # no alpha is at its bound in any fold, so each C from here up has the same models
    model: Model | None = None  # trained on the whole sample, and without its vectors, which the sample has
    bounds: ErrorBounds | None = None

    def score(self, criterion: str) -> float:
        if criterion == CROSS_VALIDATION:
            return float(f"{self.errors.mean():.12g}")  # equal errors must not be rounded differently on screen
        return math.nan if self.bounds is None else float(getattr(self.bounds, criterion))


@dataclass(frozen=True, eq=False, kw_only=True)
class ValidationCurve:
    """The cells along one parameter, with the other held. The numbers are as the lab shows them."""

    places: list[CellIndex]
    values: Floats
    training: Floats
    validation: Floats
    standard_error: Floats
    held: Choice


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelSelectionResult(LabResult):
    """The grid of cross-validation errors and bounds, as far as it is computed."""

    document: Document  # for its columns and classes: it has no rows
    sample: TrainingSet
    total_rows: int
    costs: tuple[float, ...]
    axis: GridAxis | None  # of the second parameter
    metric: Metric
    folds: int
    cells: dict[CellIndex, GridCell | None]  # those so far; None where no optimum was reached
    complete: bool  # no more cells will come, though a large table may lack the least likely
    caveat: str

    @property
    def parameter(self) -> str | None:
        return None if self.axis is None else self.axis.name

    @property
    def values(self) -> list[float]:
        return [1] if self.axis is None else list(self.axis.values)

    @property
    def parameter_title(self) -> str:
        return PARAMETERS[self.parameter].title if self.parameter else ""

    @property
    def recommends(self) -> bool:
        """The best settings depend on the number of rows, so those of a subsample are not offered for the table."""
        return len(self.sample.y) == self.total_rows

    @property
    def quantity(self) -> str:
        """The name of the number that is shown for a cell."""
        return _ERROR_NAMES.get(self.metric.name, self.metric.title)

    def shown(self, errors: Any) -> Any:
        """An error as `quantity`: the error rate for an accuracy, and otherwise the metric's own score."""
        return errors if self.metric.is_share else self.metric.loss(errors)

    def describe_error(self, place: CellIndex) -> str:
        value = self.shown(self.scores()[place])
        return f"CV {self.quantity} {format_percent(value) if self.metric.is_share else format_number(value, 3)}"

    def scores(self, criterion: str = CROSS_VALIDATION) -> Floats:
        return self._scores[criterion]

    @cached_property
    def _scores(self) -> dict[str, Floats]:
        scores = {criterion: np.full((len(self.values), len(self.costs)), np.nan) for criterion in CRITERIA}
        for place, cell in self.cells.items():
            for criterion, table in scores.items():
                table[place] = math.nan if cell is None else cell.score(criterion)
        return scores

    def choice(self, criterion: str = CROSS_VALIDATION) -> CellIndex | None:
        """The cell that a criterion picks. Among equals, the smallest C and then the smallest parameter."""
        scores = np.nan_to_num(self.scores(criterion), nan=math.inf, posinf=math.inf)
        if math.isinf(least := scores.min()):
            return None
        column, row = np.argwhere(least + 1e-9 * abs(least) >= scores.T)[0].tolist()
        return row, column

    def vacuous(self, criterion: str) -> bool:
        """Whether even its least value allows every point to be misclassified."""
        if (place := self.choice(criterion)) is None or self.sample.task.is_regression:
            return False
        whole = 1 if criterion in ("vc_risk", CROSS_VALIDATION) else len(self.sample.y)
        return bool(self.scores(criterion)[place] >= whole)

    def settings_at(self, place: CellIndex) -> Choice:
        return {"C": self.costs[place[1]]} | ({self.parameter: self.values[place[0]]} if self.parameter else {})

    def is_in_use(self, place: CellIndex, document: Document) -> bool:
        wanted = _LAB_SETTINGS | self.settings_at(place)
        return all(document.settings.value_of(name) == value for name, value in wanted.items())

    def adopted(self, place: CellIndex, document: Document) -> Document:
        """The document with this cell's problem, and a record that its settings were chosen on these rows."""
        record = TuningRecord(kernel=document.settings.kernel, chosen=self.settings_at(place))
        return with_tuning(document.with_settings(**_LAB_SETTINGS), record)

    def describe(self, place: CellIndex) -> str:
        return describe_choice(self.settings_at(place))

    def picture(self, place: CellIndex, view: Viewport) -> ModelPicture | None:
        if (cell := self.cells.get(place)) is None or cell.model is None:
            return None
        model = replace(cell.model, vectors=self.sample.X[cell.model.support])
        return run_to_completion(render_model(model, self.document, view, 5.0))

    def curve(self, along_c: bool) -> ValidationCurve | None:
        """The cells in the best cell's row, or in its column."""
        if (best := self.choice()) is None:
            return None
        name, fixed = ("C", 0) if along_c or self.parameter is None else (self.parameter, 1)
        line = sorted((place, cell) for place, cell in self.cells.items() if cell and place[fixed] == best[fixed])
        errors = [cell.errors for _, cell in line]
        return ValidationCurve(
            places=[place for place, _ in line],
            values=np.array([self.settings_at(place)[name] for place, _ in line], dtype=np.float64),
            training=self.shown(np.array([cell.training_error for _, cell in line])),
            validation=self.shown(np.array([each.mean() for each in errors])),
            standard_error=np.array([each.std() / math.sqrt(max(len(each) - 1, 1)) for each in errors]),
            held={other: value for other, value in self.settings_at(best).items() if other != name},
        )

    def numbers(self) -> dict[str, Any]:
        places, best = {criterion: self.choice(criterion) for criterion in CRITERIA}, self.choice()
        return {
            "points": len(self.sample.y),
            "folds": self.folds,
            "C": list(self.costs),
            "parameter": self.parameter,
            "values": self.values if self.parameter else [],
            "metric": self.metric.name,
            "errors": self.scores(),
            "choices": {
                name: place and self.settings_at(place) | {"error": self.scores()[place], "vacuous": self.vacuous(name)}
                for name, place in places.items()
            },
            "recommended": self.settings_at(best) if best and self.recommends else None,
        }

    def readings(self) -> list[Reading]:
        if not self.recommends:
            return [Reading("Rows used", f"{len(self.sample.y):,} of {self.total_rows:,}", "A seeded subsample.")]
        return [
            Reading(
                f"{title}'s pick",
                self.describe_error(place),
                f"It picks {self.describe(place)}. This is the cross-validation (CV) result there, not a bound.",
            )
            for criterion, title in CRITERIA.items()
            if (place := self.choice(criterion)) is not None
        ]

    def conclusion(self) -> str:
        total = len(self.values) * len(self.costs)
        if not self.complete:
            return f"Cross-validating the likeliest cells first: {len(self.cells)} of {total} so far…"
        if (place := self.choice()) is None:
            return "No cell reached its optimum. Scale the features, or choose another kernel."
        if not self.recommends:
            return (
                f"This grid uses a subsample of {len(self.sample.y):,} of the {self.total_rows:,} rows, so it "
                "recommends no setting. To choose on all the rows, use Tune, or the option Exhaustive."
            )
        notes = [
            f"{self.folds}-fold cross-validation picks {self.describe(place)}.",
            "As the best of many, its score there is optimistically biased.",
        ]
        if len(self.cells) < total:
            notes.append(f"To save time, only the {len(self.cells)} likeliest cells were scored.")
        if vacuous := [name for criterion, name in _BOUND_NAMES.items() if self.vacuous(criterion)]:
            notes.append(f"Vacuous in every cell: the {' and the '.join(vacuous)}.")
        return " ".join([*notes, self.caveat]).strip()
