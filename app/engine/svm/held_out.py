"""Predictions for rows that the model was not trained on, and the metrics that score them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import AnyArray, Bools, Floats, Ints, Label
from ..base.formatting import format_number, format_percent
from ..base.task import Task
from ..data.training_set import TrainingSet
from . import metrics, multiclass
from .model import Model


class Source(Enum):
    """How the rows were kept from the model."""

    CROSS_VALIDATION = auto()
    NESTED = auto()  # each fold is predicted with the settings that were tuned without it
    TUNED_ON_THESE_ROWS = auto()  # cross-validation of settings that it helped to choose, so optimistically biased
    TEST_SET = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class HeldOut:
    """A prediction for each row. Classes are indices into `classes`, and a true class of -1 is unknown to the model."""

    task: Task
    source: Source
    classes: tuple[Label, ...]
    trained: Ints  # the classes that have training rows
    truth: AnyArray
    predicted: AnyArray
    values: Floats  # f for two classes or regression; otherwise a column of scores for each of `trained`
    baseline: AnyArray  # the prediction without features: the commonest class, or the mean, of the training rows
    folds: Ints | None = None  # each row's, from 0
    weights: Floats | None = None  # how often each row counts in a score, where that is not once
    notes: tuple[str, ...] = ()
    least_margins: Floats | None = None  # of classes: the smallest f that is signed in favour of the predicted one
    duplicates: int = 0  # the rows that repeat an earlier one, where they are enough to bias cross-validation
    # Of nested cross-validation with two classes, a column each: f with each fold's own settings, and with the adopted
    # ones. A threshold is on the scale of one model's f, so only the second can tell what a moved threshold does.
    nested_and_adopted: Floats | None = None

    @property
    def is_binary(self) -> bool:
        return len(self.trained) == 2

    @property
    def fold_count(self) -> int:
        return 0 if self.folds is None else int(self.folds.max()) + 1

    @property
    def method(self) -> str:
        """A noun phrase that says where the predictions come from."""
        if self.source is Source.TEST_SET:
            return "the test set"
        return f"{_NESTING.get(self.source, '')}{self.fold_count}-fold cross-validation"

    @property
    def caveat(self) -> str:
        """What a reader of the scores must know about tuning, if anything."""
        return _CAVEATS.get(self.source, "")

    @property
    def duplicates_note(self) -> str:
        if not self.duplicates:
            return ""
        return f"{self.duplicates:,} rows are duplicates, which make cross-validation optimistic if they are copies."

    @property
    def compared(self) -> tuple[AnyArray, AnyArray, Floats | None]:
        """The arguments of a function in `metrics`."""
        return self.truth, self.predicted, self.weights

    @property
    def misclassified(self) -> Bools:
        return np.asarray(self.truth != self.predicted)

    @property
    def residuals(self) -> Floats:
        return np.asarray(self.truth - self.predicted, dtype=np.float64)

    @cached_property
    def confusion(self) -> AnyArray:
        """Rows are true classes. Where some are unknown to the model, they share one more row and column."""
        count = len(self.classes)
        truth = np.where(self.truth < 0, count, self.truth)
        return metrics.confusion_matrix(truth, self.predicted, count + bool((self.truth < 0).any()), self.weights)

    def class_scores(self, label: int) -> Floats:
        """A score for each row that rises with the evidence for one of the `trained` classes."""
        place = self.trained.tolist().index(label)
        return self.values * (2 * place - 1) if self.is_binary else self.values[:, place]

    def ranking(self, label: int) -> metrics.Ranking:
        """One of the `trained` classes against the rest."""
        return metrics.Ranking.of(self.truth == label, self.class_scores(label), self.weights)

    @property
    def auc(self) -> float:
        """The area under the ROC curve. For several classes, the mean over each class against the rest."""
        labels = self.trained[1:] if self.is_binary else self.trained
        areas = [area for label in labels.tolist() if not math.isnan(area := self.ranking(label).roc_area)]
        return float(np.mean(areas)) if areas else math.nan

    def at_threshold(self, threshold: float) -> "HeldOut":
        """With the second of two classes predicted where f >= threshold. Other problems have no threshold."""
        if not self.is_binary:
            return self
        moved = self._with_values(adopted=bool(threshold))
        return replace(moved, predicted=self.trained[(moved.values >= threshold).astype(np.int64)])

    def of_adopted_settings(self) -> "HeldOut":
        """Nested predictions of two classes, replaced by those to choose a threshold on. Others stay as they are."""
        if self.source is not Source.NESTED or self.nested_and_adopted is None:
            return self
        return replace(self._with_values(adopted=True), nested_and_adopted=None).at_threshold(0.0)

    def _with_values(self, adopted: bool) -> "HeldOut":
        if self.nested_and_adopted is None:
            return self
        source = Source.TUNED_ON_THESE_ROWS if adopted else Source.NESTED
        return replace(self, source=source, values=self.nested_and_adopted[:, int(adopted)])

    def of_baseline(self) -> "HeldOut":
        """The baseline's predictions, to be scored in the same way."""
        return replace(self, predicted=self.baseline, values=np.zeros_like(self.values))

    def rows(self, chosen: Ints | Bools) -> "HeldOut":
        return replace(
            self,
            truth=self.truth[chosen],
            predicted=self.predicted[chosen],
            values=self.values[chosen],
            baseline=self.baseline[chosen],
            folds=None if self.folds is None else self.folds[chosen],
            weights=None if self.weights is None else self.weights[chosen],
            least_margins=None if self.least_margins is None else self.least_margins[chosen],
            nested_and_adopted=None if self.nested_and_adopted is None else self.nested_and_adopted[chosen],
        )

    def score(self, metric: str) -> float:
        """One of `METRICS`, over all the rows together."""
        return METRICS[metric].compute(self)


_NESTING = {Source.NESTED: "nested ", Source.TUNED_ON_THESE_ROWS: "non-nested "}
_CAVEATS = {
    Source.NESTED: "Each fold is predicted with settings that were tuned without it, so tuning adds no bias.",
    Source.TUNED_ON_THESE_ROWS: "Tuning used these rows, so the score tends to be optimistically biased.",
}


def predict_rows(model: Model, training: TrainingSet, unseen: TrainingSet, values: Floats) -> HeldOut:
    """The predictions for a test set or one fold, given the model's `decision_values` there."""
    baseline: Any
    least_margins = None
    if not training.task.is_classification:
        trained, scores = np.zeros(0, dtype=np.int64), values[:, 0]
        predicted, baseline = model.predictions(values), metrics.mean(training.y, training.weights)
    else:
        trained = np.array([training.classes.index(label) for label in model.classes])
        scores, baseline = values[:, 0] if len(trained) == 2 else _scores(model, values), training.totals().argmax()
        winners = model.predicted_indices(values)
        sides = model.code.T[winners]
        predicted, least_margins = trained[winners], np.where(sides != 0, sides * values, np.inf).min(axis=1)
    return HeldOut(
        task=training.task,
        source=Source.TEST_SET,
        classes=training.classes,
        trained=trained,
        truth=unseen.y,
        predicted=predicted,
        values=scores,
        baseline=np.full(len(unseen.y), baseline),
        weights=unseen.weights,
        least_margins=least_margins,
    )


def _scores(model: Model, values: Floats) -> Floats:
    """A score for each of several classes. One against one is ranked as in scikit-learn, with no bonus for a tie."""
    if model.settings.multiclass != "ovo":
        return model.decisions(values)
    return multiclass.votes_with_confidence(model.code, values)


@dataclass(frozen=True)
class Metric:
    """A way to score predictions."""

    name: str
    title: str  # as it is written inside a sentence
    task: Task
    compute: Callable[[HeldOut], float]
    higher_is_better: bool = True
    is_share: bool = False  # shown as a percentage
    ranks_rows: bool = False  # by their decision values, so that the predictions are not enough

    def __reduce__(self) -> tuple[Callable[[str], "Metric"], tuple[str]]:
        return _metric_named, (self.name,)  # results travel between processes, and a lambda cannot

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:]

    def loss(self, score: float) -> float:
        """The score as a quantity to minimise, which is 0 for perfect predictions."""
        return 1 - score if self.higher_is_better else score

    def format(self, score: float) -> str:
        if self.is_share:
            return format_percent(score)
        return (
            f"{score:.3f}".replace("-", "−") if self.higher_is_better and abs(score) <= 1 else format_number(score, 3)
        )


METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "accuracy", Task.CLASSIFY, lambda p: metrics.accuracy(*p.compared), is_share=True),
        Metric(
            "balanced_accuracy",
            "balanced accuracy",
            Task.CLASSIFY,
            lambda p: metrics.balanced_accuracy(p.confusion),
            is_share=True,
        ),
        Metric("f1", "macro F1", Task.CLASSIFY, lambda p: metrics.macro_f1(p.confusion)),
        Metric("auc", "ROC AUC", Task.CLASSIFY, lambda p: p.auc, ranks_rows=True),
        Metric("rmse", "RMSE", Task.REGRESS, lambda p: metrics.rmse(*p.compared), higher_is_better=False),
        Metric("mae", "MAE", Task.REGRESS, lambda p: metrics.mae(*p.compared), higher_is_better=False),
        Metric("r2", "R²", Task.REGRESS, lambda p: metrics.r_squared(*p.compared)),
    )
}


def _metric_named(name: str) -> Metric:
    return METRICS[name]


_IMBALANCE = 3  # the ratio of class sizes from which accuracy hides the errors on the smaller class


def default_metric(task: Task, truth: AnyArray, weights: Floats | None = None) -> Metric:
    """RMSE for regression, balanced accuracy where a class is rare, and otherwise accuracy."""
    if task.is_regression:
        return METRICS["rmse"]
    counts = np.bincount(np.unique(truth, return_inverse=True)[1], weights)
    counts = counts[counts > 0]
    return METRICS["balanced_accuracy" if len(counts) and counts.max() >= _IMBALANCE * counts.min() else "accuracy"]
