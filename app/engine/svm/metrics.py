"""Scores of predictions, as scikit-learn defines them. Classes are indices, and a score that is undefined is NaN.

With weights, a row counts as often as its weight says.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import AnyArray, Bools, Floats, Ints
from ..data.scaling import column_variances


def mean(values: AnyArray, weights: Floats | None = None) -> float:
    if weights is None:
        return float(np.mean(values))
    return float(weights @ values) / total if (total := float(weights.sum())) else math.nan


def rmse(truth: AnyArray, predicted: AnyArray, weights: Floats | None = None) -> float:
    return math.sqrt(mean(np.square(truth - predicted), weights))


def mae(truth: AnyArray, predicted: AnyArray, weights: Floats | None = None) -> float:
    return mean(np.abs(truth - predicted), weights)


def r_squared(truth: AnyArray, predicted: AnyArray, weights: Floats | None = None) -> float:
    """For a constant truth it is 1 if matched and 0 if not, as in scikit-learn."""
    residual, total = mean(np.square(truth - predicted), weights), float(column_variances(truth, weights))
    return 1 - residual / total if total else float(residual == 0)


def accuracy(truth: Ints, predicted: Ints, weights: Floats | None = None) -> float:
    return mean(truth == predicted, weights)


def confusion_matrix(truth: Ints, predicted: Ints, classes: int, weights: Floats | None = None) -> AnyArray:
    """Counts, or total weights, with a row for each true class, and a column for each predicted class."""
    return np.bincount(truth * classes + predicted, weights, minlength=classes**2).reshape(classes, classes)


def precision(confusion: AnyArray) -> Floats:
    """For each class, the share of its predictions that are right. It is 0 for a class that is never predicted."""
    return _shares(confusion.diagonal(), confusion.sum(axis=0))


def recall(confusion: AnyArray) -> Floats:
    """For each class, the share of its rows that are found. It is 0 for a class without rows."""
    return _shares(confusion.diagonal(), confusion.sum(axis=1))


def balanced_accuracy(confusion: AnyArray) -> float:
    """The mean recall of the classes that have rows."""
    return float(recall(confusion)[confusion.any(axis=1)].mean())


def macro_f1(confusion: AnyArray) -> float:
    """The mean F1 score of the classes that have rows or are predicted."""
    totals = confusion.sum(axis=0) + confusion.sum(axis=1)
    return float(_shares(2 * confusion.diagonal(), totals)[totals > 0].mean())


def _shares(parts: AnyArray, wholes: AnyArray) -> Floats:
    return np.asarray(parts / np.where(wholes > 0, wholes, 1), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The outcome of calling a row positive where its score is at least a cut-off, for every distinct cut-off."""

    cutoffs: Floats  # falling, from infinity
    true_positives: AnyArray  # counts, or total weights
    false_positives: AnyArray

    @classmethod
    def of(cls, positive: Bools, scores: Floats, weights: Floats | None = None) -> "Ranking":
        sizes = np.ones(len(scores), dtype=np.int64) if weights is None else weights
        order = np.argsort(-scores, kind="stable")
        order = order[sizes[order] > 0]
        falling = scores[order]
        last_of_tie = np.flatnonzero(np.append(falling[1:] != falling[:-1], True)[: len(order)])
        hits, misses = (np.append(0, np.cumsum((sizes * side)[order])[last_of_tie]) for side in (positive, ~positive))
        return cls(np.append(math.inf, falling[last_of_tie]), hits, misses)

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
