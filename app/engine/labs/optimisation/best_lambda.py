"""The lambda with the least expected loss, for each training set size."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.formatting import format_number
from ...scene.readout import Reading
from ..lab import LabResult

LAMBDAS = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
BOUND_SLOPE = -0.5  # lambda |w0|^2 + c / (lambda m) is least at a lambda proportional to m to this power
_SLOPE_TOLERANCE = 0.1


def locate_minimum(lambdas: Floats, losses: Floats) -> float:
    """The vertex of the parabola in log lambda through the least loss and its neighbours, or an end of the range."""
    best = int(losses.argmin())
    if best in (0, len(losses) - 1):
        return float(lambdas[best])
    square, linear, _ = np.polyfit(np.log(lambdas[best - 1 : best + 2]), losses[best - 1 : best + 2], 2)
    return float(np.exp(-linear / (2 * square)))


@dataclass(frozen=True, eq=False, kw_only=True)
class BestLambdaResult(LabResult):
    """The expected loss of the exact optimum, which has no optimisation error, at each size and each of `LAMBDAS`."""

    sizes: Floats
    losses: Floats  # (sizes, lambdas), averaged over the draws
    draws: int

    @cached_property
    def best(self) -> Floats:
        return np.array([locate_minimum(np.array(LAMBDAS), row) for row in self.losses])

    @property
    def interior(self) -> Bools:
        """Where the minimum lies inside the range that was tried. Elsewhere, `best` is only a bound."""
        return np.asarray(~np.isin(self.losses.argmin(axis=1), (0, len(LAMBDAS) - 1)))

    @property
    def slope(self) -> float | None:
        """Of log lambda against log m."""
        if np.count_nonzero(self.interior) < 3:
            return None
        return float(np.polyfit(np.log(self.sizes[self.interior]), np.log(self.best[self.interior]), 1)[0])

    def bound_curve(self) -> Floats:
        """Rows of (m, lambda) with the slope of the bound's minimiser, through the first measurement."""
        return np.column_stack([self.sizes, self.best[0] * (self.sizes / self.sizes[0]) ** BOUND_SLOPE])

    def numbers(self) -> dict[str, Any]:
        return {
            "sizes": self.sizes.astype(np.int64),
            "lambdas": LAMBDAS,
            "losses": self.losses,
            "best_lambda": self.best,
            "slope": self.slope,
        }

    def readings(self) -> list[Reading]:
        readings = []
        for k in (0, -1):
            relation = "=" if self.interior[k] else "≤" if self.best[k] == LAMBDAS[0] else "≥"
            value = f"λ {relation} {format_number(self.best[k], 2)}"
            readings.append(Reading(f"Best for {self.sizes[k]:,.0f} points", value, "It has the least expected loss."))
        if self.slope is not None:
            value = f"{format_number(round(self.slope, 2))} (bound {format_number(BOUND_SLOPE)})"
            readings.append(Reading("Slope", value, "The best λ is proportional to m to this power."))
        return readings

    def conclusion(self) -> str:
        method = f"Losses are those of the exact optimum, averaged over {self.draws} training sets."
        if self.slope is None or self.slope >= 0:
            return f"These measurements show no decrease of the best λ inside the range that was tried. {method}"
        text = "More points leave less estimation error, so less regularisation is best."
        if abs(self.slope - BOUND_SLOPE) > _SLOPE_TOLERANCE:
            text += " The bound is a worst case, so its slope need not be the measured one."
        return f"{text} {method}"
