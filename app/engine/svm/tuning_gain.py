"""Whether tuning improved a model by more than the noise of cross-validation."""

import math
from enum import Enum, auto

import numpy as np

from .held_out import HeldOut, Metric


class Gain(Enum):
    """How one held-out score compares with another, by the one-standard-error rule."""

    BETTER = auto()
    WITHIN_NOISE = auto()
    WORSE = auto()


def judge_gain(before: HeldOut, after: HeldOut, metric: Metric) -> Gain:
    """Both were cross-validated on the same folds, so the standard error is that of the folds' differences."""

    def gain(old: HeldOut, new: HeldOut) -> float:
        return metric.loss(metric.compute(old)) - metric.loss(metric.compute(new))

    folds = (np.asarray(after.folds == fold) for fold in range(after.fold_count))
    gains = [each for rows in folds if math.isfinite(each := gain(before.rows(rows), after.rows(rows)))]
    overall = gain(before, after)
    if len(gains) < 2 or not abs(overall) > np.std(gains, ddof=1) / math.sqrt(len(gains)):
        return Gain.WITHIN_NOISE
    return Gain.BETTER if overall > 0 else Gain.WORSE
