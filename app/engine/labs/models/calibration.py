"""How decision values become probabilities, and why Platt's sigmoid is fitted to held-out ones."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...data.training_set import TrainingSet
from ...document.create import from_example
from ...document.document import Document
from ...runtime.work import Work, run_as_part
from ...scene.readout import Reading
from ...svm.calibration import FOLDS, calibrate, fit_sigmoids
from ...svm.model import Model, NoticeKind
from ...svm.multiclass import pair_contrasts
from ...svm.probability import sigmoid
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints
from ..variants import Variant
from .calibration_scores import ProbabilityScores

_SCORE_LIMIT = 3.0  # of the axis of f, in margins
_LEAST_SPREAD = 0.5
_CLEARLY_STEEPER = 1.2
_FREQUENCY_BINS = 14
_LEAST_IN_BIN = 20


@dataclass(frozen=True, eq=False, kw_only=True)
class SigmoidFit:
    """Platt's sigmoid for one pair of classes, the decision values that it was fitted to, and the model's scores."""

    slope: float
    offset: float
    values: Floats  # f at the pair's points
    scores: ProbabilityScores

    def curve(self, span: tuple[float, float]) -> Floats:
        """Rows of (f, P)."""
        along = np.linspace(*span, 400)
        return np.column_stack([along, sigmoid(along, self.slope, self.offset)])

    @property
    def parameters_text(self) -> str:
        return f"{format_number(self.slope, 3)}, {format_number(round(self.offset, 2))}"


@dataclass(frozen=True, eq=False, kw_only=True)
class CalibrationResult(LabResult):
    """Platt's sigmoid fitted to held-out and to training decision values, and how reliable each is."""

    pair: tuple[int, int]  # the document's negative and positive class
    names: tuple[str, str]
    is_multiclass: bool
    held_out: SigmoidFit
    training: SigmoidFit
    positive: Bools  # of the pair's points
    span: tuple[float, float]  # of the axis of f
    zoomed: bool  # the axis was fitted to the decision values, and is not the fixed one
    test_frequencies: Floats | None  # rows of (mean f, share of the positive class), for bins of the test points
    true_posterior: Floats | None  # the true P(positive | either) at the pair's points
    true_scores: ProbabilityScores | None
    evaluated_on: str
    tested: bool  # on a test set, and not on the held-out decision values
    own_probabilities: bool  # the loss gives probabilities without Platt's sigmoid

    def numbers(self) -> dict[str, Any]:
        def summary(fit: SigmoidFit) -> dict[str, Any]:
            return {"A": fit.slope, "B": fit.offset, "brier": fit.scores.brier, "log_loss": fit.scores.log_loss}

        reliability, truth = self.held_out.scores.reliability, self.true_scores
        return {
            "pair": self.names,
            **summary(self.held_out),
            "true_brier": None if truth is None else truth.brier,
            "true_log_loss": None if truth is None else truth.log_loss,
            "judged_on": self.evaluated_on,
            "predicted": reliability.predicted,
            "observed": reliability.observed,
            "counts": reliability.counts,
            "training_fit": summary(self.training),
        }

    def readings(self) -> list[Reading]:
        rows, held_out, training = "Test" if self.tested else "Held-out", self.held_out.scores, self.training.scores
        order = "Lower is better. The held-out fit comes first, and then the training fit."
        return [
            Reading("Held-out θ₁, θ₀", self.held_out.parameters_text, "Platt calls these parameters A and B."),
            Reading(
                "Training θ₁, θ₀",
                self.training.parameters_text,
                "Fitted to the model's own training points.",
                curve="training",
            ),
            Reading(
                f"{rows} log loss",
                f"{held_out.log_loss:.3f} vs {training.log_loss:.3f}",
                f"The mean of −ln P(true class). {order}",
                curve="training",
            ),
            Reading(
                f"{rows} Brier score",
                f"{held_out.brier:.3f} vs {training.brier:.3f}",
                f"The mean squared error of the probabilities. {order}",
                curve="training",
            ),
        ]

    def conclusion(self) -> str:
        steeper = self.training.slope < _CLEARLY_STEEPER * self.held_out.slope
        if steeper and self.training.scores.log_loss > self.held_out.scores.log_loss:
            text = "Training points look better separated than new ones, so their sigmoid is too steep."
        else:
            text = "The training fit is not clearly too steep here. It becomes so if the model overfits."
        text += f" Held-out values come from {FOLDS} folds. Both fits are scored on {self.evaluated_on}."
        if self.is_multiclass:
            text += " Each pair of classes has its own sigmoid, and the pairs are coupled."
        if self.own_probabilities:
            text += " The canvas uses neither, since logistic regression has probabilities of its own."
        return text


def _true_posterior(document: Document, sample: TrainingSet, in_document: list[int]) -> Floats | None:
    if document.origin is None or document.test is not None or document.inputs != (0, 1):
        return None
    truth = document.origin.posterior(sample.X)
    return truth if truth is not None and in_document == list(range(truth.shape[1])) else None


def _axis_span(values: Floats, model: Model) -> tuple[tuple[float, float], bool]:
    """Return the range of f to show, and whether it was fitted to the values.

    On an axis that followed the values, a flatter sigmoid would look the same. Only values that the fixed axis would
    bunch together get their own, and the perceptron's, which have no unit.
    """
    spread = float(np.ptp(values))
    if spread > 0 and (spread < _LEAST_SPREAD or not model.settings.loss_function.penalised):
        return (float(values.min()), float(values.max())), True
    return (-_SCORE_LIMIT, _SCORE_LIMIT), False


def observed_frequencies(values: Floats, positive: Bools, span: tuple[float, float]) -> Floats:
    """Rows of (mean f, share of positives), for each bin of `span` with enough points to estimate that share."""
    counts, sums, positives = (
        np.histogram(values, _FREQUENCY_BINS, span, weights=weights)[0]
        for weights in (np.ones(len(values)), values, positive.astype(np.float64))
    )
    used = counts >= _LEAST_IN_BIN
    return np.asarray(np.column_stack([sums, positives])[used] / counts[used, None])


@dataclass(frozen=True, eq=False, kw_only=True)
class _Evaluation:
    """The points on which the probabilities are scored."""

    values: Floats  # each binary classifier's f
    labels: Ints
    description: str
    test: TrainingSet | None = None
    weights: Floats | None = None


def _evaluation(document: Document, model: Model, held_out: Floats, sample: TrainingSet) -> Work[_Evaluation]:
    test, in_document = document.test_sample(), [document.classes.index(label) for label in model.classes]
    if test is None or not np.isin(test.y, in_document).all():
        counted, description = sample.without_absent_rows(), "those values, which is optimistically biased"
        return _Evaluation(
            values=held_out[sample.present], labels=counted.y, description=description, weights=counted.weights
        )
    return _Evaluation(
        values=(yield from run_as_part(model.evaluate_stepwise(test.X), 0, 1)),
        labels=np.searchsorted(in_document, test.y),
        description=f"the {len(test.y):,} test rows" if document.test else f"{len(test.y):,} test points",
        test=test,
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    lab_input.require_classes(2)
    document, bins = lab_input.document, lab_input["bins"]
    fit = yield from lab_input.fit_model()
    previous = lab_input.last_cached("calibration")
    calibration = yield from lab_input.cached(
        "calibration", lab_input.fingerprint(), lambda: run_as_part(calibrate(fit, previous, platt=True), 0, 1)
    )
    model, y = calibration.model, fit.sample.y
    if weak := model.outcome.notice(NoticeKind.PROBABILITY):
        raise UnsuitablePoints(weak.text)
    training_values = yield from run_as_part(fit.evaluate_stepwise(), 0, 1)
    training_sigmoids = yield from fit_sigmoids(model.code, training_values, y, fit.sample.weights)
    evaluation = yield from _evaluation(document, model, calibration.held_out, fit.sample)

    count, in_document = len(model.classes), [document.classes.index(label) for label in model.classes]
    index = min(lab_input["pair"], len(model.sigmoids)) - 1
    first, second = (int(side[index]) for side in np.triu_indices(count, 1))
    rows, contrast = (
        np.flatnonzero(np.isin(y, (first, second)) & fit.sample.present),
        pair_contrasts(model.code)[:, index],
    )

    def sigmoid_fit(sigmoids: Floats, values: Floats) -> SigmoidFit:
        probabilities = replace(model, sigmoids=sigmoids).probabilities(evaluation.values)
        slope, offset = sigmoids[index].tolist()
        scores = ProbabilityScores.measure(probabilities, evaluation.labels, bins, evaluation.weights)
        return SigmoidFit(slope=slope, offset=offset, values=values[rows] @ contrast, scores=scores)

    held_out = sigmoid_fit(model.sigmoids, calibration.held_out)
    span, zoomed = _axis_span(held_out.values, model)
    frequencies = true_scores = None
    if evaluation.test is not None:
        in_pair = np.isin(evaluation.labels, (first, second))
        frequencies = observed_frequencies(
            evaluation.values[in_pair] @ contrast, evaluation.labels[in_pair] == second, span
        )
        if (truth := _true_posterior(document, evaluation.test, in_document)) is not None:
            true_scores = ProbabilityScores.measure(truth, evaluation.labels, bins)
    truth = _true_posterior(document, fit.sample.rows(rows), in_document)
    return CalibrationResult(
        pair=(in_document[first], in_document[second]),
        names=(str(model.classes[first]), str(model.classes[second])),
        is_multiclass=count > 2,
        held_out=held_out,
        training=sigmoid_fit(training_sigmoids, training_values),
        positive=y[rows] == second,
        span=span,
        zoomed=zoomed,
        test_frequencies=frequencies,
        true_posterior=None if truth is None else truth[:, second] / (truth[:, [first, second]].sum(axis=1) + 1e-300),
        true_scores=true_scores,
        evaluated_on=evaluation.description,
        tested=evaluation.test is not None,
        own_probabilities=fit.model.sigmoids is not None,
    )


LAB = Lab(
    name="calibration",
    title="Calibration",
    group="Models",
    order=11,
    summary="A sigmoid turns f into a probability. Fitted to training points, it is overconfident.",
    # Platt's own names for the parameters, A and B, are also the default names of the classes.
    formula=r"P(y = {+1} \mid f) = 1 / (1 + \exp(\theta_1 f + \theta_0))",
    compute=compute,
    takes=(Variant.WEIGHTS, Variant.NU),
    example=lambda: from_example("xor", 200, 0.9, gamma=10.0, C=3.0),  # the model overfits
    parameters=(
        Parameter(
            name="bins",
            title="Bins",
            help="The number of bins in the reliability diagram.",
            kind="integer",
            default=10,
            low=2,
            high=50,
            slider=(2, 20),
        ),
        Parameter(
            name="pair",
            title="Pair of classes",
            help="The pair of classes whose sigmoid is shown, counted from 1.",
            kind="integer",
            default=1,
            low=1,
            high=2016,
        ),
    ),
)
