"""What a one-class model says of rows that it was not trained on.

They have no true labels, so every row counts as an inlier, and the "error" is the share that are called outliers.
"""

import numpy as np

from ..base.errors import SvmLabError
from ..data.training_set import TrainingSet
from ..runtime.cores import run_all
from ..runtime.work import Work
from ..svm.held_out import HeldOut
from ..svm.held_out_split import Split
from ..svm.settings import Settings
from ..svm.train import suits_threads
from ..svm.validation import DEFAULT_FOLDS, assign_folds, fit_fold, pool


def cross_validate_novelty(sample: TrainingSet, settings: Settings) -> Work[HeldOut]:
    """Judge each row by the model of the other folds, so that an outlier cannot draw the region toward itself."""
    count = min(DEFAULT_FOLDS, int(np.count_nonzero(sample.present)))
    if count < 2:
        raise SvmLabError("Cross-validation needs at least 2 rows.")
    folds = assign_folds(sample, count, settings.random_state)
    jobs = [fit_fold(Split.of(sample, folds == fold), settings) for fold in range(count)]
    fits = yield from run_all(jobs, suits_threads(settings, len(folds)))
    return pool([fit.held_out for fit in fits], [fit.split.held_rows for fit in fits])
