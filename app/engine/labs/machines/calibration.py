"""How decision values become probabilities, and whether those can be trusted."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...data.training_set import TrainingSet
from ...document.create import from_example
from ...runtime.work import Work, run_as_part
from ...scene.readout import Reading
from ...svm.calibration import FOLDS, calibrate
from ...svm.model import NoticeKind
from ...svm.multiclass import pair_contrasts
from ...svm.probability import sigmoid
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints

_SCORE_LIMIT = 4.0  # of the axis of f, in margins
_LEAST_SPREAD = 0.5


@dataclass(frozen=True, eq=False)
class Reliability:
    """For each bin of predicted probability that has points: their mean prediction, and how often it came true."""

    predicted: Floats
    observed: Floats
    counts: Ints

    @classmethod
    def from_predictions(cls, probabilities: Floats, outcomes: Bools, bins: int) -> "Reliability":
        index = np.minimum((probabilities * bins).astype(np.int64), bins - 1)
        counts = np.bincount(index, minlength=bins)
        used = counts > 0
        predicted, observed = (
            np.bincount(index, values, bins)[used] / counts[used] for values in (probabilities, outcomes)
        )
        return cls(predicted, observed, counts[used])

    @property
    def standard_error(self) -> Floats:
        """Of the observed share, if the predictions were right."""
        return np.sqrt(self.predicted * (1 - self.predicted) / self.counts)

    @property
    def intervals(self) -> Floats:
        """For each bin, the observed share less and plus two standard errors, within [0, 1]."""
        return np.clip(self.observed[:, None] + np.outer(self.standard_error, (-2, 2)), 0.0, 1.0)


def brier_score(probabilities: Floats, labels: Ints) -> float:
    """The mean squared error of the probabilities: of one class's if there are two, else summed over classes."""
    squares = np.square(probabilities - (labels[:, None] == np.arange(probabilities.shape[1]))).sum(axis=1)
    return float(squares.mean()) / (2 if probabilities.shape[1] == 2 else 1)


def log_loss(probabilities: Floats, labels: Ints) -> float:
    """The mean of -ln P(true class)."""
    return float(-np.log(np.maximum(probabilities[np.arange(len(labels)), labels], 1e-15)).mean())


@dataclass(frozen=True, eq=False, kw_only=True)
class CalibrationResult(LabResult):
    """Platt's sigmoid for one pair of classes, and how reliable the model's probabilities are."""

    pair: tuple[int, int]  # the document's negative and positive class
    names: tuple[str, str]
    is_multiclass: bool
    slope: float
    offset: float
    scores: Floats  # held out, of the pair's points
    positive: Bools
    curve: Floats  # rows of (f, P), from one end of the axis to the other
    zoomed: bool  # the axis was fitted to the scores, and is not the fixed one
    true_posterior: Floats | None  # the true P(positive | either) at those points
    reliability: Reliability
    evaluated_on: str
    tested: bool  # on a test set, and not on the held-out scores
    own_probabilities: bool  # the loss gives probabilities without Platt's sigmoid
    brier: float
    log_loss: float
    true_brier: float | None
    true_log_loss: float | None

    @property
    def clipped_scores(self) -> Floats:
        """The scores, clipped to the range of `curve`."""
        return np.clip(self.scores, self.curve[0, 0], self.curve[-1, 0])

    def numbers(self) -> dict[str, Any]:
        return {
            "pair": self.names,
            "A": self.slope,
            "B": self.offset,
            "brier": self.brier,
            "log_loss": self.log_loss,
            "true_brier": self.true_brier,
            "true_log_loss": self.true_log_loss,
            "judged_on": self.evaluated_on,
            "predicted": self.reliability.predicted,
            "observed": self.reliability.observed,
            "counts": self.reliability.counts,
        }

    def readings(self) -> list[Reading]:
        def with_truth(value: float, truth: float | None) -> str:
            return f"{value:.3f}" + ("" if truth is None else f" (true posterior {truth:.3f})")

        rows = "Test" if self.tested else "Held-out"
        exponent = (
            f"{format_number(self.slope, 3)} f {'−' if self.offset < 0 else '+'} {format_number(abs(self.offset), 2)}"
        )
        return [
            Reading("Sigmoid", f"1 / (1 + exp({exponent}))", "Platt's probability, as a function of f."),
            Reading(
                f"{rows} Brier score",
                with_truth(self.brier, self.true_brier),
                "The mean squared error of the probabilities. Lower is better.",
            ),
            Reading(
                f"{rows} log loss", with_truth(self.log_loss, self.true_log_loss), "The mean of −ln P(true class)."
            ),
        ]

    def conclusion(self) -> str:
        text = f"The sigmoid is fitted to scores from {FOLDS} held-out folds, and judged on {self.evaluated_on}."
        if self.is_multiclass:
            text += " Each pair of classes has its own sigmoid, and the pairs are coupled."
        if self.own_probabilities:
            text += " The canvas does not use it, since logistic regression has probabilities of its own."
        return text


def compute(lab_input: LabInput) -> Work[LabResult]:
    lab_input.require_classes(2)
    document = lab_input.document
    fit = yield from lab_input.fit_model()
    previous = lab_input.last_cached("calibration")
    calibration = yield from lab_input.cached(
        "calibration", lab_input.fingerprint(), lambda: run_as_part(calibrate(fit, previous, platt=True), 0, 1)
    )
    model = calibration.model
    if model.sigmoids is None:
        raise UnsuitablePoints(model.outcome.notice(NoticeKind.PROBABILITY).text)

    count, in_document = len(model.classes), [document.classes.index(label) for label in model.classes]
    index = min(lab_input["pair"], len(model.sigmoids)) - 1
    first, second = (int(side[index]) for side in np.triu_indices(count, 1))
    rows = np.flatnonzero((fit.sample.y == first) | (fit.sample.y == second))
    scores = calibration.held_out[rows] @ pair_contrasts(model.code)[:, index]
    slope, offset = model.sigmoids[index].tolist()
    # On an axis that followed the scores, a flatter sigmoid would look the same. Only scores that the fixed axis
    # would bunch together get their own, and the perceptron's, which have no unit.
    spread = float(np.ptp(scores))
    zoomed = spread > 0 and (spread < _LEAST_SPREAD or not model.settings.loss_function.penalised)
    low, high = (float(scores.min()), float(scores.max())) if zoomed else (-_SCORE_LIMIT, _SCORE_LIMIT)
    along = np.linspace(low, high, 400)

    def posterior(sample: TrainingSet) -> Floats | None:
        known = document.origin is not None and document.test is None and document.axes == (0, 1)
        truth = document.origin.posterior(sample.X) if known and document.origin else None
        return truth if truth is not None and in_document == list(range(truth.shape[1])) else None

    test = document.test_sample()
    tested = test is not None and bool(np.isin(test.y, in_document).all())
    if test is not None and tested:
        probabilities = model.probabilities(model.decision_values(test.X))
        labels, truth = np.searchsorted(in_document, test.y), posterior(test)
        evaluated_on = f"the {len(labels):,} test rows" if document.test else f"{len(labels):,} test points"
    else:
        probabilities, labels, truth = model.probabilities(calibration.held_out), fit.sample.y, None
        evaluated_on = "those same scores, which is optimistically biased"
    if count == 2:
        reliability = Reliability.from_predictions(probabilities[:, 1], labels == 1, lab_input["bins"])
    else:
        reliability = Reliability.from_predictions(
            probabilities.ravel(), (labels[:, None] == np.arange(count)).ravel(), lab_input["bins"]
        )
    at_points = posterior(fit.sample.rows(rows))
    return CalibrationResult(
        pair=(in_document[first], in_document[second]),
        names=(str(model.classes[first]), str(model.classes[second])),
        is_multiclass=count > 2,
        slope=slope,
        offset=offset,
        scores=scores,
        positive=fit.sample.y[rows] == second,
        curve=np.column_stack([along, sigmoid(along, slope, offset)]),
        zoomed=zoomed,
        true_posterior=(
            None if at_points is None else at_points[:, second] / (at_points[:, [first, second]].sum(axis=1) + 1e-300)
        ),
        reliability=reliability,
        evaluated_on=evaluated_on,
        tested=tested,
        own_probabilities=fit.model.sigmoids is not None,
        brier=brier_score(probabilities, labels),
        log_loss=log_loss(probabilities, labels),
        true_brier=None if truth is None else brier_score(truth, labels),
        true_log_loss=None if truth is None else log_loss(truth, labels),
    )


LAB = Lab(
    name="calibration",
    title="Calibration",
    group="Machines",
    order=11,
    summary="A decision value is not a probability. Platt's sigmoid makes it one, and the diagram checks it.",
    compute=compute,
    example=lambda: from_example("overlap", 200, gamma=0.3, C=1.0),
    parameters=(
        Parameter("bins", "Bins", "The bins of the reliability diagram.", "integer", 10, 2, 50, slider=(2, 20)),
        Parameter("pair", "Pair", "The pair of classes whose sigmoid is shown, from 1.", "integer", 1, 1, 2016),
    ),
)
