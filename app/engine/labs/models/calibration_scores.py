"""How well predicted probabilities agree with the true classes."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Reliability:
    """For each bin of predicted probability that has points: their mean prediction, and the observed frequency."""

    predicted: Floats
    observed: Floats
    counts: Ints | Floats  # with weights, their sums

    @classmethod
    def from_predictions(
        cls, probabilities: Floats, outcomes: Bools, bins: int, weights: Floats | None = None
    ) -> "Reliability":
        index = np.minimum((probabilities * bins).astype(np.int64), bins - 1)
        counts = np.bincount(index, weights, bins)
        used = counts > 0
        predicted, observed = (
            np.bincount(index, values if weights is None else values * weights, bins)[used] / counts[used]
            for values in (probabilities, outcomes)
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


def brier_score(probabilities: Floats, labels: Ints, weights: Floats | None = None) -> float:
    """The mean squared error of the probabilities: of one class's if there are two, else summed over classes."""
    squares = np.square(probabilities - (labels[:, None] == np.arange(probabilities.shape[1]))).sum(axis=1)
    return float(np.average(squares, weights=weights)) / (2 if probabilities.shape[1] == 2 else 1)


def log_loss(probabilities: Floats, labels: Ints, weights: Floats | None = None) -> float:
    """The mean of -ln P(true class)."""
    losses = -np.log(np.maximum(probabilities[np.arange(len(labels)), labels], 1e-15))
    return float(np.average(losses, weights=weights))


@dataclass(frozen=True, eq=False, kw_only=True)
class ProbabilityScores:
    """The Brier score, the log loss and the reliability diagram of some probabilities."""

    brier: float
    log_loss: float
    reliability: Reliability

    @classmethod
    def measure(
        cls, probabilities: Floats, labels: Ints, bins: int, weights: Floats | None = None
    ) -> "ProbabilityScores":
        """With more than two classes, the diagram pools them all."""
        outcomes = labels[:, None] == np.arange(probabilities.shape[1])
        shown = slice(1, None) if probabilities.shape[1] == 2 else slice(None)
        pooled = None if weights is None else weights.repeat(outcomes[:, shown].shape[1])
        return cls(
            brier=brier_score(probabilities, labels, weights),
            log_loss=log_loss(probabilities, labels, weights),
            reliability=Reliability.from_predictions(
                probabilities[:, shown].ravel(), outcomes[:, shown].ravel(), bins, pooled
            ),
        )
