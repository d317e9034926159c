"""Fitting probabilities to a trained model, on scores of points that were held out."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.wording import quote
from ..data.training_set import TrainingSet
from ..runtime.cores import run_all
from ..runtime.work import Progress, Work
from .fit import Fit
from .model import Model, Notice, NoticeKind
from .multiclass import pair_contrasts
from .nu import with_feasible_nu
from .probability import fit_sigmoid
from .settings import Settings
from .train import suits_threads, train_stepwise
from .validation import assign_folds, fold_count

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Calibration:
    """A model with its probabilities, and the held-out scores that they were fitted to."""

    model: Model  # with its sigmoids, and a notice if they say little
    held_out: Floats | None = None  # each classifier's f at each point, from the fold that did not see it; else 0
    folds: tuple[Fit, ...] = ()


def calibrate(fit: Fit, previous: Calibration | None = None, platt: bool = False) -> Work[Calibration]:
    """Fit Platt's sigmoids. Logistic regression keeps its own probabilities, unless `platt` is set."""
    if not fit.model.task.is_classification:  # a document keeps its `probability` setting under another task
        return Calibration(fit.model)
    if fit.model.sigmoids is not None and not fit.model.settings.loss_function.has_svm_dual and not platt:
        return Calibration(fit.model)
    sample = replace(fit.sample, scaling=fit.model.scaling)
    model = replace(fit.model, settings=fit.model.settings.changed(probability=True), sigmoids=None)
    count, settings = fold_count(sample, FOLDS), _for_present_classes(model)
    assigned = assign_folds(sample, count, model.settings.random_state)
    # A class's only point is never held out, since the other folds could not learn that class.
    assigned[sample.present & (sample.counts()[sample.y] == 1)] = -1
    held_out = np.zeros((len(sample.y), len(model.code)))

    def scoring(fold: int) -> Work[Fit]:
        start = previous.folds[fold] if previous is not None and len(previous.folds) == count else fit
        training = sample.rows(assigned != fold)
        rest = yield from train_stepwise(training, with_feasible_nu(training, settings), start)
        held_out[assigned == fold] = yield from rest.model.evaluate_stepwise(sample.X[assigned == fold])
        return rest

    folds = yield from run_all([scoring(fold) for fold in range(count)], suits_threads(model.settings, len(sample.y)))

    sigmoids = yield from fit_sigmoids(model.code, held_out, sample.y, sample.weights, fewest=2)
    outcome = model.outcome
    if caveat := _caveat(sample, sigmoids):
        outcome = replace(outcome, notices=(*outcome.notices, Notice(NoticeKind.PROBABILITY, caveat)))
    return Calibration(replace(model, sigmoids=sigmoids, outcome=outcome), held_out, tuple(folds))


def _for_present_classes(model: Model) -> Settings:
    """The model's settings, without the weight of any class that turned out to be absent."""
    if not isinstance(pairs := model.settings.class_weight, tuple):
        return model.settings
    return model.settings.changed(class_weight=tuple(pair for pair in pairs if pair[0] in model.classes))


def fit_sigmoids(
    code: Ints, values: Floats, labels: Ints, weights: Floats | None = None, fewest: int = 1
) -> Work[Floats]:
    """Fit Platt's A and B for each pair of classes, to each binary classifier's f at points with these labels.

    Where one of the two classes has fewer points than `fewest`, f is ignored, and the sigmoid is flat.
    """
    contrasts = pair_contrasts(code)
    sigmoids = np.empty((contrasts.shape[1], 2))
    labels = labels if weights is None else np.where(weights > 0, labels, -1)
    for pair, (first, second) in enumerate(zip(*np.triu_indices(code.shape[1], 1), strict=True)):
        rows = np.flatnonzero((labels == first) | (labels == second))
        positive, scores = labels[rows] == second, values[rows] @ contrasts[:, pair]
        if min(positive.sum(), (~positive).sum()) < fewest:
            scores = np.zeros(len(rows))
        sigmoids[pair] = fit_sigmoid(scores, positive, None if weights is None else weights[rows])
        yield Progress(1.0)
    return sigmoids


def _caveat(sample: TrainingSet, sigmoids: Floats) -> str | None:
    """Why the probabilities say little, if they do."""
    counts = sample.counts()
    if counts.min() < FOLDS:
        return (
            f"The probabilities are rough: each class needs {FOLDS} points, one for each held-out fold, "
            f"and {quote(str(sample.classes[int(counts.argmin())]))} has {counts.min()}. Add more points."
        )
    if not sigmoids[:, 0].any():
        return (
            "The probabilities are uninformative: on held-out points a larger f does not make its class more probable, "
            "so every point gets about the classes' shares of the training set. Try other settings."
        )
    return None
