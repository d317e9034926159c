"""Cross-validation, with scaling, encoding, imputation and any rule among the settings learnt inside each fold.

A row lies in one fold with all of its weight, so that no model is tested on a copy of a point that it was trained on.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import AnyArray, Floats, Ints
from ..base.errors import SvmLabError
from ..base.wording import format_list, quote
from ..data.training_set import TrainingSet
from ..runtime.cores import run_all
from ..runtime.work import Work
from .class_blocks import KeptBlocks
from .fit import Fit
from .held_out import HeldOut, Source, predict_rows
from .held_out_split import Split
from .metrics import mean, rmse
from .model import Model, require_finite
from .nu import check_nu, with_feasible_nu
from .settings import Settings
from .train import suits_threads, train_stepwise
from .tuning_record import TuningRecord

DEFAULT_FOLDS = 5
_FEWEST_DUPLICATES, _LEAST_DUPLICATE_SHARE = 5, 0.02  # that are worth a mention
_FAR_BELOW_CHANCE = 0.05


class TooFewRowsError(SvmLabError):
    """Some fold would leave nothing to train on."""


class NoTargetError(TooFewRowsError):
    """Novelty detection has no labelled rows to score a prediction against."""


def assign_folds(sample: TrainingSet, folds: int, seed: int) -> Ints:
    """Each row's fold: seeded, and stratified where there are classes. Absent rows do not affect the others'."""
    present = sample.present
    order = np.random.default_rng(seed).permutation(np.flatnonzero(present))
    if sample.task.is_classification:
        order = order[np.argsort(sample.y[order], kind="stable")]
    order = np.concatenate([order, np.flatnonzero(~present)])
    assigned = np.empty(len(order), dtype=np.int64)
    assigned[order] = np.arange(len(order)) % folds
    return assigned


def class_indices(model: Model, sample: TrainingSet, values: Floats) -> Ints:
    """The model's predictions as indices into the sample's classes, or -1 for a class that it lacks."""
    classes = sample.classes
    lookup = np.array([classes.index(label) if label in classes else -1 for label in model.classes])
    return np.asarray(lookup[model.predicted_indices(values)], dtype=np.int64)


def prediction_error(model: Model, sample: TrainingSet, values: Floats | None = None) -> float:
    """The share of points that are misclassified or outliers, or for regression the root mean squared error."""
    values = model.decision_values(sample.X) if values is None else values
    if sample.task.is_regression:
        return rmse(sample.y, values[:, 0], sample.weights)
    if sample.task.is_novelty:
        return mean(values[:, 0] < 0, sample.weights)
    return mean(class_indices(model, sample, values) != sample.y, sample.weights)


def check_folds(sample: TrainingSet, folds: int) -> None:
    if not 2 <= folds <= (rows := np.count_nonzero(sample.present)):
        raise SvmLabError(f"Cross-validation takes from 2 to {rows:,} folds here, not {folds}.")


def fold_count(sample: TrainingSet, folds: int) -> int:
    """With fewer rows than `folds`, each row is a fold."""
    return min(folds, int(np.count_nonzero(sample.present)))


def check_rows(sample: TrainingSet) -> None:
    """Raise `TooFewRowsError` unless every fold leaves something to train on."""
    if sample.task.is_novelty:
        raise NoTargetError(
            "Novelty detection has no target to score predictions against, so it cannot be cross-validated or tuned. "
            "Set ν to the share of outliers that you expect."
        )
    if sample.task.is_regression:
        if np.count_nonzero(sample.present) < 2:
            raise TooFewRowsError("Cross-validation needs at least 2 rows.")
    elif np.count_nonzero(sample.counts() >= 2) < 2:
        single = np.flatnonzero(sample.counts() == 1)
        which = f", and {quote(str(sample.classes[single[0]]))} has only one" if len(single) else ""
        raise TooFewRowsError(f"Cross-validation needs two classes with at least 2 rows each{which}.")


@dataclass(frozen=True, eq=False)
class FoldFit:
    """A model that was trained without some rows, and its predictions for them."""

    split: Split
    fit: Fit
    held_out: HeldOut


def fit_fold(
    split: Split, settings: Settings, previous: Fit | None = None, kept: KeptBlocks | None = None
) -> Work[FoldFit]:
    if len(split.training.classes) > 2 and np.count_nonzero(split.training.counts() + split.held.counts()) > 2:
        settings = settings.without_threshold  # even where a rare class is held out, and leaves two to train on
    fit = yield from train_stepwise(split.training, with_feasible_nu(split.training, settings), previous, kept)
    values = require_finite((yield from fit.model.evaluate_stepwise(split.held.X)), split.held_rows)
    return FoldFit(split, fit, predict_rows(fit.model, split.training, split.held, values))


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """The held-out predictions, and each fold's model. The models make it large, so keep `held_out` alone."""

    held_out: HeldOut
    fits: tuple[FoldFit, ...]


def run_cross_validation(
    sample: TrainingSet, settings: Settings, tuned: TuningRecord | None = None, folds: int = DEFAULT_FOLDS
) -> Work[CrossValidation]:
    """Tuned settings get nested cross-validation. A fold for which nu is just too large takes the largest it can."""
    check_rows(sample)
    check_nu(sample, settings)
    count = fold_count(sample, folds)
    assigned = assign_folds(sample, count, settings.random_state)
    settings = settings.changed(probability=False)
    source, each = Source.CROSS_VALIDATION, [settings] * count
    if tuned is not None and tuned.applies_to(settings):
        source = Source.TUNED_ON_THESE_ROWS
        if tuned.is_nested_in(sample.y, assigned):
            source, each = Source.NESTED, [settings.changed(**choice) for choice in tuned.fold_choices]
    jobs = list(enumerate(each))
    has_threshold = source is Source.NESTED and sample.task.is_classification and np.count_nonzero(sample.counts()) == 2
    if has_threshold:
        jobs += [(fold, settings) for fold, own in enumerate(each) if own != settings]

    def fitting(fold: int, own: Settings) -> Work[FoldFit]:
        try:
            return (yield from fit_fold(Split.of(sample, assigned == fold), own))
        except SvmLabError as error:
            raise SvmLabError(f"Without fold {fold + 1} of {count}: {error}") from error

    fits = yield from run_all([fitting(*job) for job in jobs], suits_threads(settings, len(sample.y)))
    pooled = pool([fit.held_out for fit in fits[:count]], [fit.split.held_rows for fit in fits[:count]])
    pooled = replace(pooled, source=source, notes=_notes(sample, fits[:count], each))
    pooled = replace(pooled, baseline=_fair_baseline(pooled, sample), duplicates=_count_duplicates(sample))
    if has_threshold:
        both = np.column_stack([pooled.values, pooled.values])
        for fit in fits[count:]:
            both[fit.split.held_rows, 1] = fit.held_out.values
        pooled = replace(pooled, nested_and_adopted=both).at_threshold(settings.threshold)
    return CrossValidation(pooled, tuple(fits[:count]))


def predict_held_out(
    sample: TrainingSet, settings: Settings, tuned: TuningRecord | None = None, folds: int = DEFAULT_FOLDS
) -> Work[HeldOut]:
    """Predict each row with the model that was trained on the other folds."""
    return (yield from run_cross_validation(sample, settings, tuned, folds)).held_out


def fold_errors(held_out: HeldOut) -> Floats:
    """On each fold, the share of rows misclassified, or for regression the root mean squared error."""
    parts = [held_out.rows(np.asarray(held_out.folds == fold)) for fold in range(held_out.fold_count)]
    return np.array(
        [part.score("rmse") if part.task.is_regression else mean(part.misclassified, part.weights) for part in parts]
    )


def pool(parts: Sequence[HeldOut], rows: Sequence[Ints]) -> HeldOut:
    """The predictions of several folds as one, in the order of their `rows`."""
    order = np.argsort(np.concatenate(rows))
    trained = np.unique(np.concatenate([part.trained for part in parts]))

    def joined(arrays: list[AnyArray]) -> AnyArray:
        return np.concatenate(arrays)[order]

    margins = [part.least_margins for part in parts if part.least_margins is not None]
    lowest = min(float(-np.abs(part.values).max(initial=0.0)) for part in parts) - 1
    return replace(
        parts[0],
        source=Source.CROSS_VALIDATION,
        trained=trained,
        truth=joined([part.truth for part in parts]),
        predicted=joined([part.predicted for part in parts]),
        values=joined([_values_for(part, trained, lowest) for part in parts]),
        baseline=joined([part.baseline for part in parts]),
        weights=None if parts[0].weights is None else joined([np.asarray(part.weights) for part in parts]),
        least_margins=joined(margins) if margins else None,
        folds=joined([np.full(len(each), fold) for fold, each in enumerate(rows)]),
    )


def _values_for(part: HeldOut, trained: Ints, lowest: float) -> Floats:
    """A fold's values, with the `lowest` score for each class that its training rows lack."""
    if len(part.trained) == len(trained):
        return part.values
    absent = np.full(len(part.truth), lowest)
    return np.column_stack([part.class_scores(k) if k in part.trained else absent for k in trained.tolist()])


def _fair_baseline(pooled: HeldOut, sample: TrainingSet) -> AnyArray:
    """With very few rows, holding one out makes its class the rarer, so that each fold's commonest class is wrong."""
    if not sample.task.is_classification:
        return pooled.baseline
    if mean(pooled.baseline == pooled.truth, pooled.weights) >= 1 / len(pooled.trained) - _FAR_BELOW_CHANCE:
        return pooled.baseline
    return np.full_like(pooled.baseline, sample.totals().argmax())


def _count_duplicates(sample: TrainingSet) -> int:
    """The rows that equal an earlier one in every feature and the target, or 0 if they are too few to matter."""
    rows = np.column_stack([sample.X, sample.y])[sample.present] + 0.0  # which turns -0.0 into 0.0
    count = len(rows) - len({row.tobytes() for row in rows})
    return count if count >= max(_FEWEST_DUPLICATES, _LEAST_DUPLICATE_SHARE * len(rows)) else 0


def _notes(sample: TrainingSet, fits: Sequence[FoldFit], asked: Sequence[Settings]) -> tuple[str, ...]:
    notes = []
    if sample.task.is_classification and len(single := np.flatnonzero(sample.counts() == 1)):
        names = format_list(str(sample.classes[k]) for k in single.tolist())
        notes.append(f"A class with one row ({names}) is unknown when that row is held out, so it counts as an error.")
    if lowered := sum(fold.fit.model.settings.nu != own.nu for fold, own in zip(fits, asked, strict=True)):
        notes.append(f"ν was lowered to the largest feasible value in {lowered} of {len(fits)} folds.")
    if unconverged := sum(not fold.fit.model.outcome.converged for fold in fits):
        notes.append(f"Training did not converge in {unconverged} of {len(fits)} folds.")
    return tuple(notes)
