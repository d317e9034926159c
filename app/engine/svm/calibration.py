"""Fitting probabilities to a trained model, on scores of points that were held out."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, Ints
from ..runtime.cores import run_all
from ..runtime.work import Progress, Work
from .fit import Fit
from .model import Model, Notice, NoticeKind
from .multiclass import pair_contrasts
from .probability import fit_sigmoid
from .train import suits_threads, train_stepwise
from .validation import assign_folds

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Calibration:
    """A model with its probabilities, and the held-out scores that they were fitted to."""

    model: Model  # with its sigmoids, or with a notice that says why they are withheld
    held_out: Floats | None = None  # each classifier's f at each point, from the folds that did not see it
    folds: tuple[Fit, ...] = ()


def calibrate(fit: Fit, previous: Calibration | None = None, platt: bool = False) -> Work[Calibration]:
    """Fit Platt's sigmoids. Logistic regression keeps its own probabilities, unless `platt` is set."""
    if fit.model.task.is_regression:  # a document keeps its `probability` setting while its task is regression
        return Calibration(fit.model)
    if fit.model.sigmoids is not None and not fit.model.settings.loss_function.has_svm_dual and not platt:
        return Calibration(fit.model)
    sample = replace(fit.sample, scaling=fit.model.scaling)
    model = replace(fit.model, settings=fit.model.settings.changed(probability=True), sigmoids=None)
    counts = sample.counts()
    if counts.min() < FOLDS:
        reason = (
            f"each class needs {FOLDS} points, one for each held-out fold, "
            f"and {model.classes[int(counts.argmin())]} has {counts.min()}. Add more points."
        )
        return Calibration(_withheld(model, reason))

    assigned = assign_folds(sample, FOLDS, model.settings.random_state)
    held_out = np.empty((len(sample.y), len(model.code)))

    def scoring(fold: int) -> Work[Fit]:
        start = previous.folds[fold] if previous is not None and previous.folds else fit
        rest = yield from train_stepwise(sample.rows(assigned != fold), model.settings, start)
        held_out[assigned == fold] = yield from rest.model.evaluate_stepwise(sample.X[assigned == fold])
        return rest

    folds = yield from run_all([scoring(fold) for fold in range(FOLDS)], suits_threads(model.settings, len(sample.y)))

    sigmoids = yield from fit_sigmoids(model.code, held_out, sample.y)
    if not sigmoids[:, 0].any():
        reason = "on held-out points, a larger f does not make its class likelier. Try other settings."
        return Calibration(_withheld(model, reason), held_out, tuple(folds))
    return Calibration(replace(model, sigmoids=sigmoids), held_out, tuple(folds))


def fit_sigmoids(code: Ints, values: Floats, labels: Ints) -> Work[Floats]:
    """Fit Platt's A and B for each pair of classes, to each binary classifier's f at points with these labels."""
    contrasts = pair_contrasts(code)
    sigmoids = np.empty((contrasts.shape[1], 2))
    for pair, (first, second) in enumerate(zip(*np.triu_indices(code.shape[1], 1), strict=True)):
        rows = np.flatnonzero((labels == first) | (labels == second))
        sigmoids[pair] = fit_sigmoid(values[rows] @ contrasts[:, pair], labels[rows] == second)
        yield Progress(1.0)
    return sigmoids


def _withheld(model: Model, reason: str) -> Model:
    notices = (*model.outcome.notices, Notice(NoticeKind.PROBABILITY, f"Probabilities are withheld: {reason}"))
    return replace(model, outcome=replace(model.outcome, notices=notices))
