"""The risks and the bound of each degree, and the sentences that describe them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_number, format_percent
from ...scene.field import Regions
from ...scene.readout import Reading
from ..lab import LabResult
from .vc_theory import confidence

DEGREES = np.arange(1, 11)


@dataclass(frozen=True, eq=False, kw_only=True)
class RiskBoundResult(LabResult):
    """The empirical risk, the bound and the test error of each degree so far."""

    size: int
    eta: float
    vc: list[int]
    empirical: Floats  # for each degree so far
    true: Floats  # the error on the test points, which estimates the true risk
    judged_on: str
    test_size: int
    generated: bool
    held_out: bool
    edited: bool  # the training points are not a sample of the distribution that tests them
    intervals: Floats  # a 95% confidence interval for each true risk
    caveat: str
    requested_degree: int | None
    regions: Regions | None = None
    points: Floats | None = None  # the training sample's places, where it is not just the canvas's points
    labels: Ints | None = None
    draws: Floats | None = None  # rows of (the one model's empirical risk, a refit's empirical risk, its true risk)

    @property
    def degrees(self) -> Ints:
        return DEGREES[: len(self.empirical)]

    @property
    def confidence(self) -> Floats:
        return np.array([confidence(h, self.size, self.eta) for h in self.vc[: len(self.empirical)]])

    @property
    def bound(self) -> Floats:
        return self.empirical + self.confidence

    @property
    def choice(self) -> int | None:
        return int(self.bound.argmin()) + 1 if np.isfinite(self.bound).any() else None

    @property
    def best(self) -> int:
        return int(self.true.argmin()) + 1

    @property
    def best_degrees(self) -> Ints:
        """All that tie for the least test error."""
        return np.flatnonzero(self.true == self.true.min()) + 1

    @property
    def error_name(self) -> str:
        return "held-out error" if self.held_out else "test error"

    @property
    def risk_name(self) -> str:
        """Only the generator gives enough test points for their error to stand for the true risk."""
        return "True risk (estimate)" if self.generated else self.error_name.capitalize()

    @property
    def degree(self) -> int:
        """The degree that is drawn and resampled."""
        return min(self.requested_degree or self.choice or 1, len(self.empirical))

    @property
    def violations(self) -> int:
        assert self.draws is not None
        return int(np.count_nonzero(self.draws[:, 2] > self.draws[:, 1] + self.confidence[self.degree - 1]))

    def numbers(self) -> dict[str, Any]:
        numbers = {
            "N": self.size,
            "degrees": self.degrees,
            "h": [float(h) if h > 2**53 else h for h in self.vc],
            "empirical_risk": self.empirical,
            "confidence": self.confidence,
            "bound": self.bound,
            "vacuous": self.bound >= 1,
            "true_risk": self.true,
            "true_risk_interval": self.intervals,
            "judged_on": self.judged_on,
            "chosen_degree": self.choice,
            "best_degree": self.best,
        }
        if self.draws is None:
            return numbers
        names = ("fixed_empirical_risk", "refitted_empirical_risk", "refitted_true_risk")
        return numbers | dict(zip(names, self.draws.T, strict=True)) | {"violations": self.violations}

    def readings(self) -> list[Reading]:
        at = self.degree - 1
        parts = round(self.empirical[at], 2), round(self.confidence[at], 2)
        adds_up = f"{sum(parts):.2f}" == f"{self.bound[at]:.2f}"
        terms = f"{parts[0]:.2f} + {parts[1]:.2f} {'=' if adds_up else '≈'} {self.bound[at]:.2f}"
        terms = "none: h > N" if self.vc[at] > self.size else f"{terms}, vacuous" if self.bound[at] >= 1 else terms
        error = f"{self.true[at]:.3f}"
        if not self.generated:
            error = f"{round(self.true[at] * self.test_size):,} of {self.test_size:,}"
        rows = [
            Reading("N", f"{self.size:,}", "The number of training points."),
            Reading(
                f"Bound: degree {self.degree}, h = {format_number(self.vc[at])}",
                terms,
                "Empirical risk + confidence term.",
            ),
            Reading(self.risk_name, error, f"The error of degree {self.degree} on {self.judged_on}.", curve="true"),
        ]
        if self.draws is not None:
            exceeded = f"in {self.violations} of {len(self.draws):,} samples"
            return [
                *rows,
                Reading(
                    "Bound exceeded",
                    "no bound" if self.vc[at] > self.size else exceeded,
                    f"By the error on {self.judged_on}. The true risk may exceed it with probability η.",
                ),
            ]
        tied = self.best_degrees.tolist()
        best = f"Degree{'s' if len(tied) > 1 else ''} {', '.join(map(str, tied))}"
        return [
            *rows,
            Reading(
                f"Lowest {self.error_name}",
                f"{len(tied)} degrees tie" if len(tied) > 3 else best,
                f"On {self.judged_on}.",
                curve="true",
            ),
        ]

    def conclusion(self) -> str:
        if self.draws is not None and len(self.draws):
            return self._resampling_conclusion(*self.draws.mean(axis=0).tolist())
        if self.choice is None or self.bound.min() >= 1:
            verdict = "Every bound is vacuous: it says only that the risk is at most 1."
        elif self.edited:
            verdict = "The edited points are not a random sample of the example, so the bounds need not hold."
        else:
            least = self.bound[self.choice - 1]
            verdict = (
                f"Each bound holds with probability at least {format_number(1 - self.eta)}. The lowest is {least:.2f}, "
                f"at degree {self.choice}"
                f"{', no better than guessing' if least >= 0.5 else ''}."
            )
        estimate = f"The true risk is estimated on {self.judged_on}."
        if not self.generated:
            low, high = self.intervals[self.degree - 1]
            estimate = f"From {self.judged_on}, the true risk is between {low:.2f} and {high:.2f} (95% confidence)."
        return f"{verdict} {estimate} {self.caveat}".strip()

    def _resampling_conclusion(self, fixed: float, empirical: float, tested: float) -> str:
        refits = (
            f"A model fitted to each sample averages {format_percent(empirical)} on it and {format_percent(tested)} on"
        )
        if not self.generated:
            return (
                f"{refits} {self.judged_on}. Samples are drawn from your points with replacement, so they only "
                "imitate new samples and do not test the bound."
            )
        optimism = " The bound allows for that optimistic bias." if empirical < tested else ""
        return (
            f"One fixed model's error averages {format_percent(fixed)} on new samples. {refits} test points.{optimism}"
        )
