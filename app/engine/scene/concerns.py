"""Signs in held-out predictions that a model should not be relied on."""

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ..base.arrays import AnyArray
from ..base.formatting import format_percent
from ..base.wording import quote
from ..svm.held_out import HeldOut, Source, default_metric
from ..svm.metrics import precision
from ..svm.settings import Settings

_FEWEST_ROWS = 20  # a score on fewer is too noisy to warn about
_FEWEST_CLASS_ROWS = 5
_NEAR_BASELINE = {"rmse": 0.95, "accuracy": 0.9, "balanced_accuracy": 0.9}  # as a share of the baseline's loss
_HIGH_MISS_RATE, _HIGH_RARE_MISS_RATE = 1 / 3, 0.2  # the overall error shows least of a rare class
_MISS_RATIO, _FEWEST_MISSES = 2.0, 3  # the ratio is to the miss rate of the other classes
_LOW_PRECISION = 0.5
_RARE = 2  # the ratio of class sizes from which class weights can help


class ConcernKind(Enum):
    BASELINE = auto()  # the model is no better, or barely better, than predicting without the features
    RECALL = auto()  # the overall error hides a class that is often missed
    PRECISION = auto()  # most predictions of a class are wrong, so the model errs more often than the baseline


class Concern(NamedTuple):
    """What is wrong with a model, in a sentence for the user."""

    kind: ConcernKind
    text: str
    weights_may_help: bool = False


class WorstClass(NamedTuple):
    """The class with the lowest recall."""

    label: int
    name: str
    rows: int
    missed: int
    recall: float  # by weight, where the rows have weights
    is_rare: bool
    is_neglected: bool  # it is missed often, and far more often than the other classes


class LeastPrecise(NamedTuple):
    """The class with the lowest precision."""

    name: str
    predicted: int  # rows
    correct: int
    precision: float  # by weight, where the rows have weights


def error_rate(held_out: HeldOut) -> float:
    """The share of the rows, by weight, that are misclassified or are called outliers."""
    return float(np.average(held_out.misclassified, weights=held_out.weights))


def by_weight(held_out: HeldOut) -> str:
    """The words after a weighted share that stands beside a count of rows, from which it cannot be computed."""
    return "" if held_out.weights is None else " by weight"


def worst_class(held_out: HeldOut) -> WorstClass | None:
    """Among the classes that have enough rows to tell."""
    (rows, missed), (totals, losses) = _class_totals(_without_weights(held_out)), _class_totals(held_out)
    if not len(candidates := np.flatnonzero(rows >= _FEWEST_CLASS_ROWS)):
        return None
    label = max(candidates.tolist(), key=lambda k: (losses[k] / totals[k], -totals[k]))
    rate, others = losses[label] / totals[label], (losses.sum() - losses[label]) / (totals.sum() - totals[label] or 1)
    is_rare = bool(totals.max() >= _RARE * totals[label])
    limit = max(_HIGH_RARE_MISS_RATE if is_rare else _HIGH_MISS_RATE, _MISS_RATIO * others)
    return WorstClass(
        label=label,
        name=str(held_out.classes[label]),
        rows=int(rows[label]),
        missed=int(missed[label]),
        recall=float(1 - rate),
        is_rare=is_rare,
        is_neglected=bool(missed[label] >= _FEWEST_MISSES and rate >= limit),
    )


def least_precise_class(held_out: HeldOut) -> LeastPrecise | None:
    """Among the classes that are predicted often enough to tell."""
    counts, precisions = _without_weights(held_out).confusion, precision(held_out.confusion)
    if not len(candidates := np.flatnonzero(counts.sum(axis=0) >= _FEWEST_CLASS_ROWS)):
        return None
    label = int(candidates[precisions[candidates].argmin()])
    name = str(held_out.classes[label])
    return LeastPrecise(name, int(counts[:, label].sum()), int(counts[label, label]), float(precisions[label]))


def _without_weights(held_out: HeldOut) -> HeldOut:
    return held_out if held_out.weights is None else replace(held_out.rows(held_out.weights > 0), weights=None)


def _class_totals(held_out: HeldOut) -> tuple[AnyArray, AnyArray]:
    """The weight of each class, and of its misclassified rows."""
    confusion = held_out.confusion[: len(held_out.classes)]
    return confusion.sum(axis=1), confusion.sum(axis=1) - confusion.diagonal()


def find_concern(held_out: HeldOut, settings: Settings) -> Concern | None:
    """The most serious concern, if there is any."""
    if len(held_out.truth) < _FEWEST_ROWS:
        return None
    where = "On the test set" if held_out.source is Source.TEST_SET else "In cross-validation"
    worst = worst_class(held_out) if held_out.task.is_classification else None
    weights_may_help = worst is not None and worst.is_rare and settings.class_weight is None
    if text := _compare_with_baseline(held_out):
        return Concern(ConcernKind.BASELINE, f"{where}, {text}", weights_may_help)
    if held_out.task.is_classification and (text := _describe_false_positives(held_out)):
        return Concern(ConcernKind.PRECISION, f"{where}, {text}")
    if worst is None or not worst.is_neglected or _is_traded_away(held_out, worst, settings.threshold):
        return None
    text = (
        f"{where}, the model misses {worst.missed:,} of the {worst.rows:,} rows of class {quote(worst.name)} "
        f"(recall {format_percent(worst.recall)}{by_weight(held_out)}), although its overall error is "
        f"{format_percent(error_rate(held_out))}."
    )
    return Concern(ConcernKind.RECALL, text, weights_may_help)


def _compare_with_baseline(held_out: HeldOut) -> str:
    metric = default_metric(held_out.task, held_out.truth, held_out.weights)
    score, baseline = held_out.score(metric.name), held_out.of_baseline().score(metric.name)
    loss, baseline_loss = metric.loss(score), metric.loss(baseline)
    if loss == 0 or loss < _NEAR_BASELINE[metric.name] * baseline_loss:
        return ""
    verdict = "no better" if loss >= baseline_loss else "barely better"
    trivial = "the mean" if held_out.task.is_regression else "the most frequent class"
    return (
        f"the model is {verdict} than always predicting {trivial}: its {metric.title} is {metric.format(score)}, "
        f"against {metric.format(baseline)}."
    )


def _describe_false_positives(held_out: HeldOut) -> str:
    least, error, baseline = least_precise_class(held_out), error_rate(held_out), error_rate(held_out.of_baseline())
    if least is None or least.precision >= _LOW_PRECISION or error <= baseline:
        return ""
    return (
        f"only {least.correct:,} of the {least.predicted:,} rows that are predicted as {quote(least.name)} belong to "
        f"that class (precision {format_percent(least.precision)}{by_weight(held_out)}). The error is "
        f"{format_percent(error)}, against {format_percent(baseline)} for always predicting the most frequent class."
    )


def _is_traded_away(held_out: HeldOut, worst: WorstClass, threshold: float) -> bool:
    """Whether the user moved the threshold to the cost of this class, in order to find more of the other."""
    return held_out.is_binary and threshold != 0 and worst.label == held_out.trained[int(threshold > 0)]
