"""The score of a document's model on rows that it was not trained on: a test set, or else cross-validation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Bools
from ..base.errors import SvmLabError
from ..base.formatting import format_number, format_percent
from ..base.wording import quote
from ..document.document import Document
from ..runtime.work import Work
from ..svm.held_out import METRICS, HeldOut, Source, default_metric, predict_rows
from ..svm.model import Model
from ..svm.validation import predict_held_out
from .concerns import (
    Concern,
    ConcernKind,
    WorstClass,
    by_weight,
    error_rate,
    find_concern,
    least_precise_class,
    worst_class,
)
from .novelty import cross_validate_novelty
from .readout import Reading, Tone, measure_name

_MOST_TEST_VALUES = 3e7
_LONGEST_CLASS_NAME = 12
_KINDS = {Source.NESTED: "Nested CV", Source.TUNED_ON_THESE_ROWS: "Non-nested CV"}
_PENDING = "It is being computed in the background."
_DUPLICATES = (
    "Rows that equal an earlier one in every feature and the target. If they are copies, and not separate "
    "observations, cross-validation is optimistic: it tests the model on rows that it was trained on."
)


@dataclass(frozen=True, eq=False)
class Score:
    """Held-out predictions for a document's model, or the reason why there are none."""

    document: Document
    held_out: HeldOut | None
    is_cross_validated: bool  # it then has a prediction for each row of the document
    rows: str = ""  # a noun phrase for the rows that were predicted
    reason: str = ""

    @cached_property
    def concern(self) -> Concern | None:
        if self.held_out is None or self.held_out.task.is_novelty:
            return None
        return find_concern(self.held_out, self.document.settings)

    @property
    def misclassified_rows(self) -> Bools | None:
        """Which of the document's rows are misclassified, or called outliers, when they are held out."""
        if self.held_out is None or not self.is_cross_validated or self.held_out.task.is_regression:
            return None
        weights = self.held_out.weights
        return self.held_out.misclassified if weights is None else self.held_out.misclassified & (weights > 0)

    @cached_property
    def readings(self) -> tuple[Reading, ...]:
        kind, held_out = "Cross-validated" if self.is_cross_validated else "Test", self.held_out
        if held_out is None:
            return (Reading(f"{kind} {measure_name(self.document.settings.task)}", "–", self.reason),)
        method = f", by {held_out.method}" if self.is_cross_validated else ""
        where = " ".join(filter(None, [f"On {self.rows}{method}.", held_out.caveat, *held_out.notes]))
        if held_out.task.is_novelty:
            return (_novelty_reading(held_out, kind, where),)
        rows = _regression_readings if held_out.task.is_regression else _classification_readings
        kind = _KINDS.get(held_out.source, kind)
        first, *others = rows(held_out, kind, where)
        if self.concern is not None and self.concern.kind is ConcernKind.BASELINE:
            first = first._replace(help=f"{self.concern.text} {first.help}", tone=Tone.WARNING)
        worst = None if held_out.task.is_regression else worst_class(held_out)
        metric = default_metric(held_out.task, held_out.truth, held_out.weights)
        is_imbalanced = metric is METRICS["balanced_accuracy"]
        lacks_precision = self.concern is not None and self.concern.kind is ConcernKind.PRECISION
        if is_imbalanced:
            others.append(_balanced_reading(held_out, kind))
        if worst is not None and (worst.is_neglected or is_imbalanced):
            others.append(_recall_reading(held_out, worst, kind))
        if is_imbalanced or lacks_precision:
            others += _precision_readings(held_out, kind, Tone.WARNING if lacks_precision else Tone.PLAIN)
        if held_out.duplicates and self.document.is_table:
            others.append(Reading("Duplicate rows", f"{held_out.duplicates:,}", _DUPLICATES))
        return first, *others

    def applies_to(self, document: Document) -> bool:
        """Whether cross-validating `document` would give the same decision values."""
        if not has_same_rows(self.document, document):
            return False
        then, now = (each.settings.without_threshold.changed(probability=False) for each in (self.document, document))
        return then == now and self.document.tuned == document.tuned

    def moved_to(self, document: Document) -> "Score":
        """For a document that it `applies_to`, which may have another threshold."""
        held_out = None if self.held_out is None else self.held_out.at_threshold(document.settings.threshold)
        return replace(self, document=document, held_out=held_out)


def has_same_rows(old: Document, new: Document) -> bool:
    """Whether both have the same training set. Arrays are compared by identity, since an edit replaces them."""
    same_columns = (old.inputs, old.target_name, old.features) == (new.inputs, new.target_name, new.features)
    same_arrays = old.values is new.values and old.labels is new.labels and old.weights is new.weights
    return same_arrays and old.classes == new.classes and same_columns


def pending_readings(document: Document, previous: Score | None) -> tuple[Reading, ...]:
    """What stands in for a cross-validated score until it arrives: the previous one, marked as out of date."""
    if previous is not None:
        help_text = f"This is the value from before the last change. {_PENDING}"
        return tuple(Reading(each.name, f"{each.value} …", help_text, Tone.STALE) for each in previous.readings)
    measure = measure_name(document.settings.task)
    kinds = ("Cross-validated",) if document.settings.task.is_novelty else ("Cross-validated", "Baseline")
    return tuple(Reading(f"{kind} {measure}", "…", _PENDING, Tone.STALE) for kind in kinds)


def score_by_cross_validation(document: Document) -> Work[Score]:
    try:
        if document.settings.task.is_novelty:
            held_out = yield from cross_validate_novelty(document.sample, document.settings)
        else:
            held_out = yield from predict_held_out(document.sample, document.settings, document.tuned)
    except SvmLabError as error:
        return Score(document, None, True, reason=str(error))
    return Score(
        document, held_out, True, f"the {len(document):,} {'weighted rows' if document.is_weighted else 'rows'}"
    )


def score_on_test_set(model: Model, document: Document) -> Work[Score | None]:
    """None where the document has neither a test set nor a distribution to draw one from."""
    test = document.test_sample()
    if test is None:
        return None
    source = f"rows of {document.test.name}" if document.test else "test points from the example's distribution"
    if document.test is None and model.weights is None:
        test = test.rows(np.arange(min(len(test.y), max(200, int(_MOST_TEST_VALUES / (1 + len(model.support)))))))
    X, extra = test.X, None if document.test is None else document.test.extra
    if extra is not None and model.takes_extra_features:
        X = np.hstack([X, extra])
    values, rows = (yield from model.evaluate_stepwise(X)), f"{len(test.y):,} {source}"
    if not np.isfinite(values).all():
        return Score(document, None, False, reason=f"The kernel has no finite value at some of the {rows}.")
    training = document.sample
    if document.loaded is not None and (not test.task.is_classification or test.y.max() >= 0):
        training = test.rows(test.y >= 0) if test.task.is_classification else test  # support vectors are no fair sample
    return Score(document, predict_rows(model, training, test, values), False, rows)


def _novelty_reading(held_out: HeldOut, kind: str, where: str) -> Reading:
    meaning = (
        f"The share of points with f < 0. {where} For points like the training ones it is the rate of false alarms, "
        "which is near ν unless the region fits the training points too closely."
    )
    return Reading(f"{kind} outliers", format_percent(error_rate(held_out)), meaning)


def _regression_readings(held_out: HeldOut, kind: str, where: str) -> list[Reading]:
    baseline = format_number(held_out.of_baseline().score("rmse"))
    return [
        Reading(f"{kind} RMSE", format_number(held_out.score("rmse")), f"The root mean squared error. {where}"),
        Reading("Baseline RMSE", baseline, "The RMSE of always predicting the mean, on the same rows."),
        Reading(f"{kind} R²", format_number(held_out.score("r2"), 3), f"The share of variance explained. {where}"),
    ]


def _classification_readings(held_out: HeldOut, kind: str, where: str) -> list[Reading]:
    error, baseline = error_rate(held_out), error_rate(held_out.of_baseline())
    counted = f"{np.count_nonzero(held_out.misclassified):,} are misclassified, so the accuracy is"
    counted = f"{counted if held_out.weights is None else 'The weighted accuracy is'} {format_percent(1 - error)}."
    trivial = "The error on the same rows of always predicting the most frequent class."
    return [
        Reading(f"{kind} error", format_percent(error), f"{where} {counted}"),
        Reading("Baseline error", format_percent(baseline), trivial),
    ]


def _balanced_reading(held_out: HeldOut, kind: str) -> Reading:
    ours, baseline = (format_percent(each.score("balanced_accuracy")) for each in (held_out, held_out.of_baseline()))
    meaning = f"The mean of the classes' recalls, which Tune maximises for these classes. The baseline's is {baseline}."
    return Reading(f"{kind} balanced accuracy", ours, meaning)


def _precision_readings(held_out: HeldOut, kind: str, tone: Tone) -> list[Reading]:
    if (least := least_precise_class(held_out)) is None or least.predicted == len(held_out.truth):
        return []
    meaning = (
        f"The lowest precision of any class{by_weight(held_out)}: {least.correct:,} of the {least.predicted:,} rows "
        f"that are predicted as {quote(least.name)} belong to it."
    )
    return [Reading(f"{kind} precision of {_shortened(least.name)}", format_percent(least.precision), meaning, tone)]


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_CLASS_NAME else f"{name[: _LONGEST_CLASS_NAME - 1]}…"


def _recall_reading(held_out: HeldOut, worst: WorstClass, kind: str) -> Reading:
    meaning = (
        f"The lowest recall of any class{by_weight(held_out)}: {worst.rows - worst.missed:,} of the {worst.rows:,} "
        f"rows of {quote(worst.name)} are classified correctly. The balanced accuracy, which is the mean recall, "
        f"is {format_percent(held_out.score('balanced_accuracy'))}."
    )
    tone = Tone.WARNING if worst.is_neglected else Tone.PLAIN
    return Reading(f"{kind} recall of {_shortened(worst.name)}", format_percent(worst.recall), meaning, tone)
