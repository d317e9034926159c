"""Scoring a model, and cross-validating its settings."""

import math
from dataclasses import replace

import numpy as np

from ..base.arrays import AnyArray, Floats, Ints
from ..base.errors import SvmLabError
from ..data.training_set import TrainingSet
from ..runtime.cores import run_all
from ..runtime.work import Work
from .model import Model, require_finite
from .settings import Settings
from .train import suits_threads, train_stepwise


def assign_folds(sample: TrainingSet, folds: int, seed: int) -> Ints:
    """Each row's fold: seeded, and stratified where there are classes."""
    order = np.random.default_rng(seed).permutation(len(sample.y))
    if sample.task.is_classification:
        order = order[np.argsort(sample.y[order], kind="stable")]
    assigned = np.empty(len(order), dtype=np.int64)
    assigned[order] = np.arange(len(order)) % folds
    return assigned


def class_indices(model: Model, sample: TrainingSet, values: Floats) -> Ints:
    """The model's predictions as indices into the sample's classes, or -1 for a class that it lacks."""
    classes = sample.classes
    lookup = np.array([classes.index(label) if label in classes else -1 for label in model.classes])
    return np.asarray(lookup[model.predicted_indices(values)], dtype=np.int64)


def prediction_error(model: Model, sample: TrainingSet, values: Floats | None = None) -> float:
    """The share of points misclassified, or for regression the root mean squared error."""
    values = model.decision_values(sample.X) if values is None else values
    if sample.task.is_regression:
        return rmse(sample.y, values[:, 0])
    return float(np.mean(class_indices(model, sample, values) != sample.y))


def rmse(truth: AnyArray, predicted: AnyArray) -> float:
    return math.sqrt(float(np.mean(np.square(truth - predicted))))


def r_squared(truth: AnyArray, predicted: AnyArray) -> float:
    """For a constant truth it is 1 if matched and 0 if not, as in scikit-learn."""
    residual, total = float(np.square(truth - predicted).sum()), float(np.square(truth - truth.mean()).sum())
    return 1 - residual / total if total else float(residual == 0)


def check_folds(sample: TrainingSet, folds: int) -> None:
    if not 2 <= folds <= len(sample.y):
        raise SvmLabError(f"Cross-validation takes from 2 to {len(sample.y):,} folds here, not {folds}.")


def cross_validate(sample: TrainingSet, settings: Settings, folds: int) -> Work[Floats]:
    """`prediction_error` on each held-out fold. Scaling is fitted inside each fold."""
    check_folds(sample, folds)
    assigned = assign_folds(sample, folds, settings.random_state)

    def scoring(fold: int) -> Work[float]:
        rest, held = replace(sample.rows(assigned != fold), scaling=None), sample.rows(assigned == fold)
        try:
            fit = yield from train_stepwise(rest, settings)
        except SvmLabError as error:
            raise SvmLabError(f"Without fold {fold + 1} of {folds}: {error}") from error
        return prediction_error(fit.model, held, require_finite((yield from fit.model.evaluate_stepwise(held.X))))

    errors = yield from run_all([scoring(fold) for fold in range(folds)], suits_threads(settings, len(sample.y)))
    return np.array(errors)
