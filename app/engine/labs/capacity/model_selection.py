"""Cross-validation over a grid of C and a second parameter, and where the error bounds would have chosen."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from ...base.arrays import Ints
from ...base.errors import SvmLabError
from ...base.parameters import Parameter
from ...data.training_set import TrainingSet
from ...document.create import from_example
from ...document.document import Document
from ...runtime.cores import run_all
from ...runtime.work import Progress, Work, WorkRunner
from ...svm.class_blocks import KeptBlocks
from ...svm.held_out import METRICS, Metric, predict_rows
from ...svm.held_out_split import Split
from ...svm.model import NoticeKind
from ...svm.setting_parameters import PARAMETERS
from ...svm.settings import Settings
from ...svm.train import suits_threads
from ...svm.tuning import metric_for
from ...svm.tuning_grid import WORK_PER_SECOND, Grid, GridAxis, searchable, standard_axis, work_of
from ...svm.validation import TooFewRowsError, assign_folds, check_rows, fit_fold
from ..common.model_picture import without_rows
from ..common.subsample import subsample_rows
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints
from .error_bounds import FOLDS, compute_bounds, train_to_optimum
from .inputs import NONSTANDARD_SVM_NOTE, exact_fingerprint, exact_settings, is_standard_svm
from .model_selection_result import CROSS_VALIDATION, CellIndex, GridCell, ModelSelectionResult

MAX_POINTS = 600  # up to so many rows, every cell is scored and has its bounds; it is also the size of a subsample
_BUDGET = 15 * WORK_PER_SECOND
_FEWEST_CELLS = 9
_MOST_KEPT_CELLS, _MOST_KEPT_FOLDS = 1e7, 10  # up to these, each fold keeps its rows and its kernel values
_MOST_GRAM_WORK = 1.2e9  # rows squared, times the work of one kernel value; a larger table is subsampled

METRIC = Parameter(
    name="metric",
    title="Metric",
    help="The score that cross-validation optimises. Balanced accuracy suits a rare class.",
    kind="choice",
    default="auto",
    choices={"auto": "Accuracy or RMSE"} | {name: metric.heading for name, metric in METRICS.items()},
)


def varied_parameters(settings: Settings) -> list[str]:
    """The parameters that the grid can vary beside C, the usual one first."""
    return [name for name in searchable(_lab_settings(settings)) if name != "C"]


def second_parameter(settings: Settings, wanted: str) -> str | None:
    offered = varied_parameters(settings)
    return wanted if wanted in offered else next(iter(offered), None)


def range_options(name: str) -> tuple[str, str]:
    return f"{name.lower()}_min", f"{name.lower()}_max"


def _lab_settings(settings: Settings) -> Settings:
    return exact_settings(settings).changed(hard_margin=False, threshold=0.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class _CellScorer:
    """Scores one cell after another on the same folds. Each fit starts afresh."""

    sample: TrainingSet
    metric: Metric
    assigned: Ints
    keeps_models: bool
    _folds: dict[int, tuple[Split, KeptBlocks]] = field(default_factory=dict)

    def score(self, settings: Settings, row: Iterable[GridCell]) -> Work[tuple[GridCell | None, float]]:
        """The cell, or None where some fit reaches no optimum, and the work that it took. `row` differs only in C."""
        try:
            cell, work = next((other for other in row if other.same_from <= settings.C), None), 0.0
            if cell is None:
                cell, work = yield from self._score_folds(settings)
            if self.keeps_models:
                cell = yield from self._with_model(cell, settings)
        except SvmLabError:
            return None, _BUDGET / _FEWEST_CELLS / 4
        return cell if len(cell.errors) else None, work

    def _score_folds(self, settings: Settings) -> Work[tuple[GridCell, float]]:
        folds = [self._score_fold(fold, settings) for fold in range(int(self.assigned.max()) + 1)]
        scored = yield from run_all(folds, suits_threads(settings, len(self.sample.y)))
        errors, training, same_from, work = np.array(scored).T
        cell = GridCell(
            errors=errors[~np.isnan(errors)], training_error=float(training.mean()), same_from=float(same_from.max())
        )
        return cell, float(work.sum())

    def _score_fold(self, fold: int, settings: Settings) -> Work[tuple[float, float, float, float]]:
        split, kept = self._folds.get(fold) or (Split.of(self.sample, self.assigned == fold), [])
        if (
            self.sample.X.size * (self.assigned.max() + 1) <= _MOST_KEPT_CELLS
            and self.assigned.max() < _MOST_KEPT_FOLDS
        ):
            self._folds[fold] = split, kept
        fitted = yield from fit_fold(split, settings, kept=kept)
        model, training = fitted.fit.model, fitted.split.training
        if notice := model.outcome.notice(NoticeKind.UNCONVERGED):
            raise SvmLabError(notice.text)
        values = fitted.fit.evaluate_stepwise() if self.metric.ranks_rows else fitted.fit.deciding_values()
        seen = predict_rows(model, training, training, (yield from values))
        error, training_error = (self.metric.loss(self.metric.compute(each)) for each in (fitted.held_out, seen))
        share = max(float((np.abs(each.solution.coef) / each.problem.cost).max()) for each in fitted.fit.binary_fits)
        is_unbound = share < 1 and fitted.fit.binary_fits[0].problem.definiteness == "definite" and not settings.nu
        return error, training_error, share * settings.C if is_unbound else math.inf, work_of(fitted.fit)

    def _with_model(self, cell: GridCell, settings: Settings) -> Work[GridCell]:
        fit = yield from train_to_optimum(self.sample, settings, None)
        bounded = len(fit.model.classes) == 2 and fit.binary_fits[0].problem.definiteness == "definite"
        bounds = (yield from compute_bounds(fit)) if bounded and len(self.sample.y) <= MAX_POINTS else None
        return replace(cell, model=replace(fit.model, vectors=self.sample.X[:0]), bounds=bounds)


def _sample_of(document: Document, exhaustive: bool) -> TrainingSet:
    sample = document.sample
    if not exhaustive and len(document) ** 2 * (16 + sample.X.shape[1] / 2) > _MOST_GRAM_WORK:
        sample = sample.rows(subsample_rows(document, MAX_POINTS))
    try:
        check_rows(sample)
    except TooFewRowsError as error:
        raise UnsuitablePoints(str(error)) from error
    return sample


def _grid_of(lab_input: LabInput, sample: TrainingSet, settings: Settings) -> Grid:
    """Its first axis is the second parameter, with one unnamed value where there is none, and its second is C."""

    def axis(name: str) -> GridAxis:
        return standard_axis(name, sample, settings).between(*(lab_input[end] for end in range_options(name)))

    parameter = second_parameter(settings, lab_input["parameter"])
    return Grid((axis(parameter) if parameter else GridAxis("", (1,), 1), axis("C")))


def _caveat(document: Document, sample: TrainingSet, cells: dict[CellIndex, GridCell | None]) -> str:
    notes = []
    if sample.task.is_classification and any(cell is not None and cell.bounds is None for cell in cells.values()):
        many = len(sample.y) > MAX_POINTS
        needs = f"at most {MAX_POINTS} points" if many else "a positive semi-definite kernel"
        notes.append(f"The bounds need two classes and {needs}.")
    if not is_standard_svm(document.settings):
        notes.append(NONSTANDARD_SVM_NOTE)
    return " ".join(notes)


def _next_cell(grid: Grid, cells: dict[CellIndex, GridCell | None], coarse: bool) -> CellIndex | None:
    losses = {place: math.inf if cell is None else cell.score(CROSS_VALIDATION) for place, cell in cells.items()}
    place = grid.next_cell(losses.items(), coarse)
    return None if place is None else (place[0], place[1])


def _cells_of_row(grid: Grid, row: int) -> list[CellIndex]:
    return [(row, column) for column in range(len(grid.axes[1].values))]


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Score the cells, the likeliest first, going on from the cached ones."""
    document, exhaustive = lab_input.document, lab_input["exhaustive"]
    if document.settings.task.is_classification:
        lab_input.require_classes(2)
    settings, sample = _lab_settings(document.settings), _sample_of(document, exhaustive)
    usual = "rmse" if sample.task.is_regression else "accuracy"
    metric = metric_for(sample, usual if lab_input["metric"] == METRIC.default else lab_input["metric"])
    grid, rows = _grid_of(lab_input, sample, settings), len(sample.y)
    count, small = min(lab_input["folds"], rows), rows <= MAX_POINTS
    scorer = _CellScorer(
        sample=sample,
        metric=metric,
        assigned=assign_folds(sample, count, settings.random_state),
        keeps_models=small or (not document.is_slice and document.classes_present <= 2),  # every preview carries them
    )
    fixed = {axis.name: 1 for axis in grid.axes if axis.name}
    key = exact_fingerprint(lab_input, hard_margin=False, threshold=0.0, **fixed), grid, count, metric.name, exhaustive
    cells, work = lab_input.remembered_dict("cells", key), lab_input.remembered_dict("work", key)
    empty_document, budget = without_rows(document), math.inf if small or exhaustive else _BUDGET

    def result(complete: bool = False) -> ModelSelectionResult:
        return ModelSelectionResult(
            document=empty_document,
            sample=sample,
            total_rows=len(document),
            costs=grid.axes[1].values,
            axis=grid.axes[0] if grid.axes[0].name else None,
            metric=metric,
            folds=count,
            cells=dict(cells),
            complete=complete,
            caveat=_caveat(document, sample, cells),
        )

    by_rows = exhaustive and len(sample.classes) > 2  # the cells of a row then share their kernel values
    while (spent := min(sum(work.values()) / budget, len(cells) / _FEWEST_CELLS)) < 1:
        if (place := _next_cell(grid, cells, coarse=spent < 0.5)) is None:
            break
        if by_rows and cells:
            last_row = next(reversed(cells))[0]
            place = next((other for other in _cells_of_row(grid, last_row) if other not in cells), place)
        choice = {name: value for name, value in grid.choice(place).items() if name}
        row = [cell for (index, _), cell in cells.items() if cell is not None and index == place[0]]
        for _ in (runner := WorkRunner(scorer.score(settings.changed(**choice), row))):
            yield Progress(max(spent, len(cells) / len(grid.cells)), result)
        cells[place], work[place] = runner.result
    return result(complete=True)


def _range_parameters(name: str) -> list[Parameter]:
    setting = PARAMETERS[name]
    return [
        Parameter(
            name=option,
            title=f"{setting.title} {word}",
            help=f"The {end} value of {setting.title} in the grid. Leave it empty to choose it from the data.",
            kind=setting.kind,
            default=None,
            high=min(setting.high, 1e100),
            positive=True,
        )
        for option, word, end in zip(range_options(name), ("from", "to"), ("smallest", "largest"), strict=True)
    ]


LAB = Lab(
    name="model-selection",
    title="Model selection",
    group="Capacity",
    order=24,
    summary="Cross-validation (CV) scores each setting on folds that it was not trained on.",
    formula=r"\text{CV error} = \frac{1}{K} \sum_{k}\ \text{error on fold } k \text{ of the model trained without it}",
    compute=compute,
    example=lambda: from_example("moons", 120, 0.4, gamma=1.0, C=1.0),
    parameters=(
        METRIC,
        FOLDS,
        *(parameter for name in ("C", "degree", "gamma", "epsilon") for parameter in _range_parameters(name)),
        Parameter(
            name="parameter",
            title="Vary",
            help="The parameter to vary beside C, where the model has several. The others keep their values.",
            kind="choice",
            default="degree",
            choices={"degree": "Degree", "gamma": "γ", "epsilon": "ε"},
        ),
        Parameter("exhaustive", "Exhaustive", "Score every cell on every row, however long it takes.", "switch", False),
    ),
)
