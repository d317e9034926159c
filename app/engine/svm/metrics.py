"""Scores of predictions, as scikit-learn defines them. Classes are indices, and a score that is undefined is NaN."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import AnyArray, Bools, Floats, Ints


def rmse(truth: AnyArray, predicted: AnyArray) -> float:
    return math.sqrt(float(np.mean(np.square(truth - predicted))))


def mae(truth: AnyArray, predicted: AnyArray) -> float:
    return float(np.mean(np.abs(truth - predicted)))


def r_squared(truth: AnyArray, predicted: AnyArray) -> float:
    """For a constant truth it is 1 if matched and 0 if not, as in scikit-learn."""
    residual, total = float(np.square(truth - predicted).sum()), float(np.square(truth - truth.mean()).sum())
    return 1 - residual / total if total else float(residual == 0)


def accuracy(truth: Ints, predicted: Ints) -> float:
    return float(np.mean(truth == predicted))


def confusion_matrix(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts with a row for each true class, and a column for each predicted class."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def precision(confusion: Ints) -> Floats:
    """For each class, the share of its predictions that are right. It is 0 for a class that is never predicted."""
    return _shares(confusion.diagonal(), confusion.sum(axis=0))


def recall(confusion: Ints) -> Floats:
    """For each class, the share of its rows that are found. It is 0 for a class without rows."""
    return _shares(confusion.diagonal(), confusion.sum(axis=1))


def balanced_accuracy(confusion: Ints) -> float:
    """The mean recall of the classes that have rows."""
    return float(recall(confusion)[confusion.any(axis=1)].mean())


def macro_f1(confusion: Ints) -> float:
    """The mean F1 score of the classes that have rows or are predicted."""
    totals = confusion.sum(axis=0) + confusion.sum(axis=1)
    return float(_shares(2 * confusion.diagonal(), totals)[totals > 0].mean())


def _shares(parts: Ints, wholes: Ints) -> Floats:
    return np.asarray(parts / np.maximum(wholes, 1), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The outcome of calling a row positive where its score is at least a cut-off, for every distinct cut-off."""

    cutoffs: Floats  # falling, from infinity
    true_positives: Ints
    false_positives: Ints

    @classmethod
    def of(cls, positive: Bools, scores: Floats) -> "Ranking":
        order = np.argsort(-scores, kind="stable")
        falling = scores[order]
        last_of_tie = np.flatnonzero(np.append(falling[1:] != falling[:-1], True))
        hits = np.cumsum(positive[order])[last_of_tie]
        return cls(np.append(math.inf, falling[last_of_tie]), np.append(0, hits), np.append(0, last_of_tie + 1 - hits))

    @property
    def is_defined(self) -> bool:
        """Whether there are both positive and negative rows."""
        return bool(self.true_positives[-1] and self.false_positives[-1])

    @property
    def recall(self) -> Floats:
        """Also called the sensitivity, or the true positive rate."""
        return _shares(self.true_positives, self.true_positives[-1:])

    @property
    def false_positive_rate(self) -> Floats:
        return _shares(self.false_positives, self.false_positives[-1:])

    @property
    def precision(self) -> Floats:
        """It is 1 by convention where no row is called positive."""
        called = self.true_positives + self.false_positives
        return np.where(called > 0, _shares(self.true_positives, called), 1.0)

    @property
    def roc_area(self) -> float:
        heights = (self.recall[1:] + self.recall[:-1]) / 2
        return float(np.diff(self.false_positive_rate) @ heights) if self.is_defined else math.nan

    @property
    def average_precision(self) -> float:
        """The area under the precision-recall curve as a step function. Straight segments would overstate it."""
        return float(np.diff(self.recall) @ self.precision[1:]) if self.true_positives[-1] else math.nan
