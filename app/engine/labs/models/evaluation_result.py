"""What the evaluation lab shows for any task, and for a regression."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import AnyArray, Floats, Ints
from ...base.formatting import format_number
from ...scene.readout import Reading
from ...svm import metrics
from ...svm.held_out import METRICS, HeldOut, Metric, Source
from ...svm.importance import Importance
from ..lab import LabResult

_TREND_GROUPS, _TREND_GROUP_SIZE = 12, 15
_WORST_ROWS = 20
_SOURCES = {
    Source.CROSS_VALIDATION: "cross-validation",
    Source.NESTED: "nested cross-validation",
    Source.TUNED_ON_THESE_ROWS: "cross-validation of tuned settings",
    Source.TEST_SET: "test set",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearWeights:
    """The weights of the linear model that is trained on all the rows, with a column for each encoded feature."""

    names: list[str]
    of_classifiers: Floats  # in the user's units
    shown: Floats  # those of f, or for several classes those that favour the positive class
    deviations: Floats  # each feature's standard deviation

    @property
    def effects(self) -> Floats:
        """The change in f for one standard deviation of each feature, which can be compared whatever the units."""
        return self.shown * self.deviations


@dataclass(frozen=True, eq=False, kw_only=True)
class EvaluationResult(LabResult):
    """Predictions for rows that the model was not trained on."""

    held_out: HeldOut
    ids: Ints | None  # of the document's rows; None for a test set
    test_rows: Ints | None  # their places in a test set from a file
    target: str
    columns: list[str]
    importance: Importance | None = None
    weights: LinearWeights | None = None

    @property
    def row_weights(self) -> AnyArray:
        """How often each row counts."""
        weights = self.held_out.weights
        return np.ones(len(self.held_out.truth), dtype=np.int64) if weights is None else weights

    @property
    def source_title(self) -> str:
        """Where the predictions come from, for the title of a plot."""
        return "Test set" if self.ids is None else self.held_out.method.capitalize()

    @property
    def opening(self) -> str:
        return "On the test set" if self.ids is None else f"In {self.held_out.method}"

    def numbers(self) -> dict[str, Any]:
        numbers: dict[str, Any] = {
            "source": _SOURCES[self.held_out.source],
            "rows": len(self.held_out.truth),
            "folds": self.held_out.folds,
        }
        if (importance := self.importance) is not None:
            numbers["importance"] = {
                "metric": importance.metric.name,
                "columns": self.columns,
                "mean": importance.mean,
                "std": importance.spread,
            }
        if self.weights is not None:
            numbers["weights"] = {"features": self.weights.names, "values": self.weights.of_classifiers}
        return numbers

    def scores(self, *names: str) -> dict[str, Any]:
        """These metrics for the JSON, with the baseline's under `baseline`."""
        baseline = self.held_out.of_baseline()
        return {name: self.held_out.score(name) for name in names} | {
            "baseline": {name: baseline.score(name) for name in names}
        }

    def reading(self, name: str, meaning: str) -> Reading:
        metric, held_out = METRICS[name], self.held_out
        baseline = metric.format(held_out.of_baseline().score(name))
        help_text = f"{meaning}. {self.opening}; the baseline, which {self._baseline_rule}, scores {baseline}."
        return Reading(metric.heading, metric.format(held_out.score(name)), f"{help_text} {held_out.caveat}".strip())

    def baseline_verdict(self, metric: Metric) -> str:
        ours, trivial = (each.score(metric.name) for each in (self.held_out, self.held_out.of_baseline()))
        if metric.loss(ours) >= metric.loss(trivial) - 1e-12 * abs(trivial):
            return f"That is no better than a baseline that {self._baseline_rule}."
        return f"Baseline {metric.title}: {metric.format(trivial)}."

    @property
    def _baseline_rule(self) -> str:
        return f"always predicts the {'mean' if self.held_out.task.is_regression else 'commonest class'}"

    @property
    @abstractmethod
    def worst_rows(self) -> Ints:
        """The rows that are misclassified, or those with the largest residuals."""

    def in_listing_order(self, rows: Ints) -> Ints:
        """The rows as a table should list them."""
        return rows

    @abstractmethod
    def findings(self) -> list[str]:
        """The sentences of the conclusion that depend on the task."""

    def caveat(self) -> str:
        return self.held_out.caveat if self.held_out.source is Source.TUNED_ON_THESE_ROWS else ""

    def conclusion(self) -> str:
        weighting = "" if self.held_out.weights is None else "Each row counts as often as its weight says."
        notes = weighting, self.caveat(), *self.held_out.notes, self.held_out.duplicates_note
        return " ".join(filter(None, [*self.findings(), *notes]))


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressionEvaluation(EvaluationResult):
    """A regression's held-out results."""

    @property
    def predictions(self) -> Floats:
        """Rows of (actual, predicted)."""
        return np.column_stack([self.held_out.truth, self.held_out.predicted])

    @property
    def residuals(self) -> Floats:
        """Rows of (predicted, actual - predicted)."""
        return np.column_stack([self.held_out.predicted, self.held_out.residuals])

    @property
    def residual_trend(self) -> Floats:
        """The means of `residuals` in groups of like predictions, which show a bias. Empty for few rows."""
        rows, weights = np.flatnonzero(self.row_weights), self.row_weights
        groups = min(_TREND_GROUPS, len(rows) // _TREND_GROUP_SIZE)
        if groups < 3:
            return np.zeros((0, 2))
        ordered, residuals = rows[np.argsort(self.held_out.predicted[rows], kind="stable")], self.residuals
        return np.array([np.average(residuals[each], 0, weights[each]) for each in np.array_split(ordered, groups)])

    @property
    def worst_rows(self) -> Ints:
        rows = np.flatnonzero(self.row_weights)
        sizes = np.abs(self.held_out.residuals[rows])
        return rows[np.argsort(-sizes, kind="stable")[: min(_WORST_ROWS, 1 + len(sizes) // 10)]]

    def in_listing_order(self, rows: Ints) -> Ints:
        return rows[np.argsort(-np.abs(self.held_out.residuals[rows]), kind="stable")]

    def numbers(self) -> dict[str, Any]:
        return {**super().numbers(), "predictions": self.held_out.predicted, **self.scores("rmse", "mae", "r2")}

    def readings(self) -> list[Reading]:
        bias = metrics.mean(self.held_out.residuals, self.held_out.weights)
        rule = "It is positive where the predictions are too low."
        return [
            self.reading("rmse", "The root mean squared error, in the target's units"),
            self.reading("mae", "The mean absolute error, in the target's units"),
            self.reading("r2", "1 minus the mean squared error over the target's variance"),
            Reading("Mean residual", format_number(bias, 2), f"{self.opening}, actual minus predicted. {rule}"),
        ]

    def findings(self) -> list[str]:
        half, most = (format_number(size, 3) for size in self._residual_quantiles(0.5, 0.9))
        sizes = f"{self.opening}, half of the predictions are within {half} of the actual value, and 90% within {most}."
        return [sizes, self.baseline_verdict(METRICS["rmse"])]

    def _residual_quantiles(self, *shares: float) -> Floats:
        sizes, weights = np.abs(self.held_out.residuals), self.held_out.weights
        if weights is None:
            return np.quantile(sizes, shares)
        order = np.argsort(sizes)
        return np.asarray(sizes[order[np.searchsorted(np.cumsum(weights[order]) / weights.sum(), shares)]])


def format_total(total: float) -> str:
    """A count of rows, or the sum of their weights."""
    return f"{total:,.0f}" if total == round(total) or total >= 1000 else format_number(total, 3)
