"""Signs in held-out predictions that a model should not be relied on."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ..base.formatting import format_percent
from ..base.wording import quote
from ..svm.held_out import HeldOut, Source, default_metric
from ..svm.settings import Settings

_FEWEST_ROWS = 20  # a score on fewer is too noisy to warn about
_FEWEST_CLASS_ROWS = 5
_NEAR_BASELINE = {"rmse": 0.95, "accuracy": 0.9, "balanced_accuracy": 0.9}  # as a share of the baseline's loss
_HIGH_MISS_RATE, _HIGH_RARE_MISS_RATE = 1 / 3, 0.2  # the overall error shows least of a rare class
_MISS_RATIO, _FEWEST_MISSES = 2.0, 3  # the ratio is to the miss rate of the other classes
_RARE = 2  # the ratio of class sizes from which class weights can help


class ConcernKind(Enum):
    BASELINE = auto()  # the model is no better, or barely better, than predicting without the features
    RECALL = auto()  # the overall error hides a class that is often missed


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
    is_rare: bool
    is_neglected: bool  # it is missed often, and far more often than the other classes


def worst_class(held_out: HeldOut) -> WorstClass | None:
    """Among the classes that have enough rows to tell."""
    confusion = held_out.confusion[: len(held_out.classes)]
    rows = confusion.sum(axis=1)
    missed = rows - confusion.diagonal()
    if not len(candidates := np.flatnonzero(rows >= _FEWEST_CLASS_ROWS)):
        return None
    label = max(candidates.tolist(), key=lambda k: (missed[k] / rows[k], -rows[k]))
    rate, others = missed[label] / rows[label], (missed.sum() - missed[label]) / max(1, rows.sum() - rows[label])
    is_rare = bool(rows.max() >= _RARE * rows[label])
    limit = max(_HIGH_RARE_MISS_RATE if is_rare else _HIGH_MISS_RATE, _MISS_RATIO * others)
    return WorstClass(
        label=label,
        name=str(held_out.classes[label]),
        rows=int(rows[label]),
        missed=int(missed[label]),
        is_rare=is_rare,
        is_neglected=bool(missed[label] >= _FEWEST_MISSES and rate >= limit),
    )


def find_concern(held_out: HeldOut, settings: Settings) -> Concern | None:
    """The most serious concern, if there is any."""
    if len(held_out.truth) < _FEWEST_ROWS:
        return None
    where = "On the test set" if held_out.source is Source.TEST_SET else "In cross-validation"
    worst = worst_class(held_out) if held_out.task.is_classification else None
    weights_may_help = worst is not None and worst.is_rare and settings.class_weight is None
    if text := _compare_with_baseline(held_out):
        return Concern(ConcernKind.BASELINE, f"{where}, {text}", weights_may_help)
    if worst is None or not worst.is_neglected or _is_traded_away(held_out, worst, settings.threshold):
        return None
    text = (
        f"{where}, the model misses {worst.missed:,} of the {worst.rows:,} rows of class {quote(worst.name)} "
        f"(recall {format_percent(1 - worst.missed / worst.rows)}), although its overall error is "
        f"{format_percent(float(held_out.misclassified.mean()))}."
    )
    return Concern(ConcernKind.RECALL, text, weights_may_help)


def _compare_with_baseline(held_out: HeldOut) -> str:
    metric = default_metric(held_out.task, held_out.truth)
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


def _is_traded_away(held_out: HeldOut, worst: WorstClass, threshold: float) -> bool:
    """Whether the user moved the threshold to the cost of this class, in order to find more of the other."""
    return held_out.is_binary and threshold != 0 and worst.label == held_out.trained[int(threshold > 0)]
