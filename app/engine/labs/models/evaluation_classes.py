"""What the evaluation lab shows of a classifier: confusions, curves, decision values and the threshold."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import AnyArray, Bools, Floats, Ints
from ...base.errors import SvmLabError
from ...base.formatting import format_percent
from ...base.parameters import parse_number
from ...base.wording import quote
from ...scene.readout import Reading
from ...svm import metrics
from ...svm.held_out import METRICS, HeldOut, Source, default_metric
from .evaluation_result import EvaluationResult, format_total

_MOST_VERTICES = 1500
_UNKNOWN = "(unknown)"  # test rows of classes that the model was not trained on


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassCurves:
    """The ROC and precision-recall curves of one class against the rest. The areas use every cut-off."""

    cutoffs: Floats
    false_positive_rate: Floats
    recall: Floats
    precision: Floats
    roc_area: float
    average_precision: float
    prevalence: float

    @classmethod
    def of(cls, held_out: HeldOut, label: int) -> "ClassCurves":
        ranking = held_out.ranking(label)
        kept = np.unique(np.linspace(0, len(ranking.cutoffs) - 1, _MOST_VERTICES).round().astype(np.int64))
        return cls(
            cutoffs=ranking.cutoffs[kept],
            false_positive_rate=ranking.false_positive_rate[kept],
            recall=ranking.recall[kept],
            precision=ranking.precision[kept],
            roc_area=ranking.roc_area,
            average_precision=ranking.average_precision,
            prevalence=metrics.mean(held_out.truth == label, held_out.weights),
        )

    @property
    def roc(self) -> Floats:
        return np.column_stack([self.false_positive_rate, self.recall])

    @property
    def precision_recall(self) -> Floats:
        return np.column_stack([self.recall, self.precision])

    @property
    def precision_steps(self) -> Floats:
        """The step function whose area is the average precision."""
        return np.column_stack([self.recall.repeat(2)[1:-1], self.precision[1:].repeat(2)])


def all_curves(held_out: HeldOut) -> dict[int, ClassCurves]:
    """The curves of each class that has both positive and negative rows."""
    curves = {label: ClassCurves.of(held_out, label) for label in held_out.trained.tolist()}
    return {label: each for label, each in curves.items() if not math.isnan(each.roc_area)}


@dataclass(frozen=True, eq=False)
class Histogram:
    """Counts of decision values, with a row for the positive class and a row for the others."""

    edges: Floats
    counts: AnyArray  # or total weights
    bins: Ints  # each row's

    @property
    def shares(self) -> Floats:
        """Each side's counts as shares of its rows, so that a rare class shows."""
        totals = self.counts.sum(axis=1, keepdims=True)
        return np.asarray(self.counts / np.where(totals > 0, totals, 1))

    def rows_at(self, value: float) -> Ints:
        return np.flatnonzero(self.bins == np.searchsorted(self.edges, value, "right") - 1)

    def rounded(self, value: float) -> float:
        """A value within the bins, with no more digits than a pointer can choose."""
        digits = 1 - math.floor(math.log10(self.edges[1] - self.edges[0]))
        return round(float(np.clip(value, self.edges[0], self.edges[-1])), digits) + 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassEvaluation(EvaluationResult):
    """A classifier's held-out results. Classes are indices into the document's."""

    positive: int
    threshold: float
    curves: dict[int, ClassCurves]
    # Beside nested results: those of the adopted settings, whose f the threshold will be compared with.
    adopted: "ClassEvaluation | None" = None
    nested_auc: float | None = None  # where a threshold has taken the place of nested results
    is_threshold_stale: bool = False

    @property
    def for_threshold(self) -> "ClassEvaluation":
        return self.adopted or self

    @cached_property
    def labels(self) -> list[int]:
        """The classes of the confusion matrix: those that have training or held-out rows."""
        known = np.union1d(self.held_out.trained, self.held_out.truth[self.row_weights > 0]).tolist()
        return sorted(known, key=lambda label: label < 0)

    def name(self, label: int) -> str:
        return _UNKNOWN if label < 0 else str(self.held_out.classes[label])

    @cached_property
    def confusion(self) -> AnyArray:
        return self.confusion_of(np.arange(len(self.held_out.truth)))

    def confusion_of(self, rows: Ints) -> AnyArray:
        """The part of `confusion` that some rows make up."""
        places = np.zeros(len(self.held_out.classes) + 1, dtype=np.int64)
        places[self.labels] = np.arange(len(self.labels))
        truth, predicted = places[self.held_out.truth[rows]], places[self.held_out.predicted[rows]]
        weights = self.held_out.weights
        return metrics.confusion_matrix(truth, predicted, len(self.labels), None if weights is None else weights[rows])

    @property
    def precision(self) -> Floats:
        """NaN for a class that is never predicted."""
        return np.where(self.confusion.any(axis=0), metrics.precision(self.confusion), np.nan)

    @property
    def recall(self) -> Floats:
        """NaN for a class without rows."""
        return np.where(self.confusion.any(axis=1), metrics.recall(self.confusion), np.nan)

    def rows_of(self, true: int | None, predicted: int | None) -> Ints:
        """The rows in a cell of the matrix. With None for either class, the errors in that row or column."""
        held_out = self.held_out
        chosen = held_out.misclassified if None in (true, predicted) else np.ones(len(held_out.truth), dtype=bool)
        for classes, wanted in ((held_out.truth, true), (held_out.predicted, predicted)):
            if wanted is not None:
                chosen = chosen & (classes == wanted)
        return np.flatnonzero(chosen & (self.row_weights > 0))

    def _total(self, rows: Ints | Bools) -> float:
        return float(self.row_weights[rows].sum())

    @property
    def sensitivity(self) -> float:
        return float(self.recall[self.labels.index(self.positive)])

    @property
    def positive_precision(self) -> float:
        return float(self.precision[self.labels.index(self.positive)])

    @property
    def false_positive_rate(self) -> float:
        negatives = self._total(self.held_out.truth != self.positive)
        return self._total(self.rows_of(None, self.positive)) / negatives if negatives else math.nan

    @cached_property
    def histogram(self) -> Histogram:
        """Of f for two classes, and otherwise of the positive class's score."""
        held_out = self.held_out
        values = held_out.values if held_out.is_binary else held_out.class_scores(self.positive)
        edges, weights = _round_edges(values[self.row_weights > 0]), held_out.weights
        bins = np.clip(np.searchsorted(edges, values, "right") - 1, 0, len(edges) - 2)
        sides = (held_out.truth == self.positive, held_out.truth != self.positive)
        counts = [np.bincount(bins[side], None if weights is None else weights[side], len(edges) - 1) for side in sides]
        return Histogram(edges, np.array(counts), bins)

    def threshold_for(self, sensitivity: float) -> float:
        """The threshold that finds at least this share of the positive rows, with the fewest false positives."""
        if self.adopted is not None:
            return self.adopted.threshold_for(sensitivity)
        rows = np.flatnonzero((self.held_out.truth == self.positive) & (self.row_weights > 0))
        if not len(rows):
            raise SvmLabError(f"No row of {self.held_out.method} is of the class {quote(self.name(self.positive))}.")
        scores = self.held_out.class_scores(self.positive)
        rows = rows[np.argsort(-scores[rows])]
        found = np.cumsum(self.row_weights[rows])
        return self._threshold_at(float(scores[rows[np.searchsorted(found / found[-1], sensitivity - 1e-12)]]))

    def threshold_near(self, place: tuple[float, float], on_roc: bool) -> float:
        """The threshold of the nearest vertex of the positive class's ROC curve, or its precision-recall curve."""
        if self.adopted is not None:
            return self.adopted.threshold_near(place, on_roc)
        curves = self.curves[self.positive]
        distances = np.square((curves.roc if on_roc else curves.precision_recall) - place).sum(axis=1)
        return self._threshold_at(float(curves.cutoffs[1 + distances[1:].argmin()]))

    def _threshold_at(self, cutoff: float) -> float:
        """A round threshold on f that makes the rows whose score is at least `cutoff` positive, and no others."""
        scores = self.held_out.class_scores(self.positive)
        below = float(scores[scores < cutoff].max(initial=cutoff - 1))
        middle, quarter = (cutoff + below) / 2, (cutoff - below) / 4
        rounded = [round(middle, digits) for digits in range(16)]
        if self.held_out.source is Source.TUNED_ON_THESE_ROWS:  # at 0, nested predictions could take these ones' place
            rounded = [value for value in rounded if value]
        sign = 1 if self.positive == self.held_out.trained[1] else -1
        return sign * next((value for value in rounded if abs(value - middle) <= quarter), middle) + 0.0

    @property
    def worst_rows(self) -> Ints:
        return self.rows_of(None, None)

    def numbers(self) -> dict[str, Any]:
        held_out, curves = self.held_out, [self.curves.get(label) for label in self.labels]
        return {
            **super().numbers(),
            "predictions": [held_out.classes[label] for label in held_out.predicted.tolist()],
            "decision_values": held_out.values,
            "classes": [None if label < 0 else held_out.classes[label] for label in self.labels],
            **self.scores("accuracy", "balanced_accuracy"),
            "confusion": self.confusion,
            "precision": metrics.precision(self.confusion),
            "recall": metrics.recall(self.confusion),
            "auc": held_out.auc,
            "class_auc": [each and each.roc_area for each in curves],
            "average_precision": [each and each.average_precision for each in curves],
            "positive": held_out.classes[self.positive],
            "threshold": self.threshold if held_out.is_binary else None,
        }

    def readings(self) -> list[Reading]:
        name, binary = quote(self.name(self.positive)), self.held_out.is_binary
        readings = [
            self.reading("accuracy", "The share of rows that are classified correctly"),
            self.reading(
                "balanced_accuracy", "The mean of the classes' recalls, so a rare class counts as much as any"
            ),
        ]
        if binary:
            found, cleared = format_percent(self.sensitivity), format_percent(1 - self.false_positive_rate)
            source = f"by {self.held_out.method}"
            readings += [
                Reading("Sensitivity", found, f"The share of {name} rows that are predicted as such, {source}."),
                Reading("Specificity", cleared, f"The share of the other rows not predicted as {name}, {source}."),
            ]
        else:
            readings.append(
                self.reading("f1", "The mean over the classes of the harmonic mean of precision and recall")
            )
        averaged = "" if binary else ", averaged over each class against the rest"
        return [*readings, self.reading("auc", f"The area under the ROC curve{averaged}")]

    def findings(self) -> list[str]:
        held_out = self.held_out
        if held_out.is_binary:
            missed, total, alarms = (
                format_total(self._total(rows))
                for rows in (
                    self.rows_of(self.positive, None),
                    held_out.truth == self.positive,
                    self.rows_of(None, self.positive),
                )
            )
            noun = "false positive" if alarms == "1" else "false positives"
            first = f"misses {missed} of {total} {quote(self.name(self.positive))}, with {alarms} {noun}."
        else:
            errors, total = format_total(self._total(held_out.misclassified)), format_total(self.row_weights.sum())
            first = f"misclassifies {errors} of {total} rows{self._commonest_confusion()}."
        return [
            f"{self.opening}{'' if held_out.weights is None else ', by weight'}, the model {first}",
            self.baseline_verdict(default_metric(held_out.task, held_out.truth, held_out.weights)),
        ]

    def caveat(self) -> str:
        if not (self.threshold and self.held_out.is_binary):
            return super().caveat()
        if self.is_threshold_stale:
            return "The threshold was set for other settings: set it again, or reset it."
        if self.nested_auc is not None:
            return (
                "A threshold rules out nesting, so every score changes and tends to be optimistic. "
                f"Nested ROC AUC: {METRICS['auc'].format(self.nested_auc)}."
            )
        chosen = "settings and a threshold" if super().caveat() else "a threshold"
        return f"With {chosen} chosen on these rows, the scores tend to be optimistic."

    def _commonest_confusion(self) -> str:
        errors = self.confusion - np.diag(self.confusion.diagonal())
        if errors.max() < 2:
            return ""
        true, predicted = (quote(self.name(self.labels[k])) for k in np.unravel_index(errors.argmax(), errors.shape))
        return f", most often {true} as {predicted} ({format_total(errors.max())})"


def default_positive(held_out: HeldOut, counts: AnyArray) -> int:
    """The second of two classes, unless the first is much the rarer. Of several, the one with the lowest recall."""
    if not held_out.is_binary:
        recalls = np.where(held_out.confusion.any(axis=1), metrics.recall(held_out.confusion), math.inf)
        return int(held_out.trained[recalls[held_out.trained].argmin()])
    first, second = held_out.trained.tolist()
    return int(second if 2 * counts[first] > counts[second] else first)


def parse_sensitivity(text: str) -> float:
    """A share, typed as 95%, 95 or 0.95."""
    text = text.strip()
    try:
        value = parse_number(text.removesuffix("%"))
    except SvmLabError:
        value = math.nan
    share = value / 100 if text.endswith("%") or value > 1 else value
    if not 0 < share <= 1:
        raise SvmLabError("Type a percentage, such as 95%.")
    return share


def _round_edges(values: Floats) -> Floats:
    """The edges of about 15 to 60 bins, at round numbers that include 0."""
    low, high = float(values.min()), float(values.max())
    rough = max(high - low, 1e-9 * max(abs(low), 1.0)) / np.clip(2 * math.sqrt(len(values)), 20, 60)
    power = 10.0 ** math.floor(math.log10(rough))
    width = next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= rough)
    return width * np.arange(math.floor(low / width), math.floor(high / width) + 2, dtype=np.float64)
