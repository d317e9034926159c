"""How decision values become probabilities, and whether those can be trusted."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..calibration import FOLDS, calibrating
from ..multiclass import pair_contrasts
from ..opening import from_example
from ..parameters import Parameter
from ..picture.readout import Reading, figure
from ..probability import sigmoid
from ..sample import Sample
from ..work import Work, part
from .lab import Lab, LabInput, LabResult, UnsuitablePoints


@dataclass(frozen=True, eq=False)
class Reliability:
    """For each bin of predicted probability that has points: their mean prediction, and how often it came true."""

    predicted: Floats
    observed: Floats
    counts: Ints

    @classmethod
    def of(cls, chances: Floats, happened: Bools, bins: int) -> "Reliability":
        index = np.minimum((chances * bins).astype(np.int64), bins - 1)
        counts = np.bincount(index, minlength=bins)
        used = counts > 0
        predicted, observed = (np.bincount(index, values, bins)[used] / counts[used] for values in (chances, happened))
        return cls(predicted, observed, counts[used])

    @property
    def standard_error(self) -> Floats:
        """Of the observed share, if the predictions were right."""
        return np.sqrt(self.predicted * (1 - self.predicted) / self.counts)


def brier_score(chances: Floats, labels: Ints) -> float:
    """The mean squared error of the probabilities: of one class's if there are two, else summed over classes."""
    squares = np.square(chances - (labels[:, None] == np.arange(chances.shape[1]))).sum(axis=1)
    return float(squares.mean()) / (2 if chances.shape[1] == 2 else 1)


def log_loss(chances: Floats, labels: Ints) -> float:
    return float(-np.log(np.maximum(chances[np.arange(len(labels)), labels], 1e-15)).mean())


@dataclass(frozen=True, eq=False)
class CalibrationResult(LabResult):
    pair: tuple[int, int]  # the document's classes on the - and + side
    names: tuple[str, str]
    several: bool
    slope: float
    offset: float
    scores: Floats  # held out, of the pair's points
    positive: Bools
    curve: Floats  # rows of (f, P)
    true_chances: Floats | None  # the true P(+ side | either) at those points
    reliability: Reliability
    judged_on: str
    brier: float
    log_loss: float
    true_brier: float | None
    true_log_loss: float | None

    def numbers(self) -> dict[str, Any]:
        return {
            "pair": self.names,
            "A": self.slope,
            "B": self.offset,
            "brier": self.brier,
            "log_loss": self.log_loss,
            "true_brier": self.true_brier,
            "true_log_loss": self.true_log_loss,
            "judged_on": self.judged_on,
            "predicted": self.reliability.predicted,
            "observed": self.reliability.observed,
            "counts": self.reliability.counts,
        }

    def readings(self) -> list[Reading]:
        def beside(value: float, truth: float | None) -> str:
            return f"{value:.3f}" + ("" if truth is None else f" (true posterior {truth:.3f})")

        return [
            Reading("A, B", f"{figure(self.slope, 3)}, {figure(self.offset, 2)}", "P = 1 / (1 + exp(A f + B))"),
            Reading("Brier score", beside(self.brier, self.true_brier), "Mean squared error. Lower is better."),
            Reading("Log loss", beside(self.log_loss, self.true_log_loss), "Mean of −ln P(true class)."),
        ]

    def conclusion(self) -> str:
        coupled = " Each pair of classes has its own sigmoid, and the pairs are coupled." if self.several else ""
        return f"The sigmoid is fitted to scores from {FOLDS} held-out folds, and judged on {self.judged_on}.{coupled}"


def compute(given: LabInput) -> Work[LabResult]:
    given.require_classes(2)
    document = given.document
    fit = yield from given.fitting()
    previous = given.memory.get("calibration", (None, None))[1]
    calibration = yield from given.remembered(
        "calibration", given.fingerprint(), lambda: part(calibrating(fit, previous, platt=True), 0, 1)
    )
    model = calibration.model
    if model.sigmoids is None:
        raise UnsuitablePoints(model.outcome.notice("probability").text)

    count, in_document = len(model.classes), [document.classes.index(label) for label in model.classes]
    index = min(given["pair"], len(model.sigmoids)) - 1
    first, second = (int(side[index]) for side in np.triu_indices(count, 1))
    rows = np.flatnonzero((fit.sample.y == first) | (fit.sample.y == second))
    scores = calibration.held_out[rows] @ pair_contrasts(model.code)[:, index]
    slope, offset = model.sigmoids[index].tolist()
    along = np.linspace(scores.min(), scores.max(), 200)

    def posterior(sample: Sample) -> Floats | None:
        known = document.origin is not None and document.test is None and document.axes == (0, 1)
        truth = document.origin.posterior(sample.X) if known and document.origin else None
        return truth if truth is not None and in_document == list(range(truth.shape[1])) else None

    test = document.test_sample()
    if test is not None and np.isin(test.y, in_document).all():
        chances = model.probabilities(model.values(test.X))
        labels, truth = np.searchsorted(in_document, test.y), posterior(test)
        judged_on = f"the {len(labels):,} test rows" if document.test else f"{len(labels):,} fresh points"
    else:
        chances, labels, truth = model.probabilities(calibration.held_out), fit.sample.y, None
        judged_on = "those same scores, which flatters it a little"
    if count == 2:
        reliability = Reliability.of(chances[:, 1], labels == 1, given["bins"])
    else:
        reliability = Reliability.of(chances.ravel(), (labels[:, None] == np.arange(count)).ravel(), given["bins"])
    at_points = posterior(fit.sample.rows(rows))
    return CalibrationResult(
        (in_document[first], in_document[second]),
        (str(model.classes[first]), str(model.classes[second])),
        count > 2,
        slope,
        offset,
        scores,
        fit.sample.y[rows] == second,
        np.column_stack([along, sigmoid(along, slope, offset)]),
        None if at_points is None else at_points[:, second] / (at_points[:, [first, second]].sum(axis=1) + 1e-300),
        reliability,
        judged_on,
        brier_score(chances, labels),
        log_loss(chances, labels),
        None if truth is None else brier_score(truth, labels),
        None if truth is None else log_loss(truth, labels),
    )


LAB = Lab(
    "calibration",
    "Calibration",
    "Machines",
    11,
    "A decision value is no probability. Platt's sigmoid makes it one, and the diagram checks it.",
    "Raise γ and C until the machine overfits, and watch the sigmoid flatten.",
    compute,
    lambda: from_example("overlap", 200, gamma=0.3, C=1.0),
    (
        Parameter("bins", "Bins", "The bins of the reliability diagram.", "integer", 10, 2, 50, slider=(2, 20)),
        Parameter("pair", "Pair", "The pair of classes whose sigmoid is shown, from 1.", "integer", 1, 1, 2016),
    ),
)
