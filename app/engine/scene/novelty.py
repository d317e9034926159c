"""What a one-class model says of rows that it was not trained on.

They have no true labels, so every row counts as an inlier, and the "error" is the share that are called outliers.
"""

from dataclasses import replace

import numpy as np

from ..base.arrays import Floats
from ..base.errors import SvmLabError
from ..base.task import Task
from ..data.training_set import TrainingSet
from ..runtime.cores import run_all
from ..runtime.work import Work
from ..svm.held_out import HeldOut, Source
from ..svm.held_out_split import Split
from ..svm.model import require_finite
from ..svm.settings import Settings
from ..svm.train import suits_threads, train_stepwise
from ..svm.validation import DEFAULT_FOLDS, assign_folds


def novelty_predictions(sample: TrainingSet, f: Floats) -> HeldOut:
    """The verdicts on the sample's rows, given their decision values: 1 for an inlier, and −1 for an outlier."""
    inliers = np.ones(len(f))
    return HeldOut(
        task=Task.NOVELTY,
        source=Source.TEST_SET,
        classes=(),
        trained=np.zeros(0, dtype=np.int64),
        truth=inliers,
        predicted=np.where(f >= 0, 1.0, -1.0),
        values=f,
        baseline=inliers,
        weights=sample.weights,
    )


def cross_validate_novelty(sample: TrainingSet, settings: Settings) -> Work[HeldOut]:
    """Judge each row by the model of the other folds, so that an outlier cannot draw the region toward itself."""
    count = min(DEFAULT_FOLDS, int(np.count_nonzero(sample.present)))
    if count < 2:
        raise SvmLabError("Cross-validation needs at least 2 rows.")
    folds, f = assign_folds(sample, count, settings.random_state), np.empty(len(sample.y))

    def predict_fold(fold: int) -> Work[None]:
        split = Split.of(sample, folds == fold)
        model = (yield from train_stepwise(split.training, settings)).model
        f[split.held_rows] = require_finite((yield from model.evaluate_stepwise(split.held.X)), split.held_rows)[:, 0]

    yield from run_all([predict_fold(fold) for fold in range(count)], suits_threads(settings, len(f)))
    return replace(novelty_predictions(sample, f), source=Source.CROSS_VALIDATION, folds=folds)
