"""Settings chosen from the data by rules of thumb. The window and `--auto` share them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..data.scaling import Scaling, column_variances
from ..data.training_set import TrainingSet
from ..kernels.parser import free_parameters
from .settings import Settings

UNLIKE_RANGES = 8  # features whose ranges differ by more than this factor are standardised


def automatic_scale(X: Floats, weights: Floats | None = None) -> str:
    """Standardise features whose ranges are unlike, or far from 1."""
    ranges = np.ptp(X if weights is None or not weights.any() else X[weights > 0], axis=0)
    ranges = ranges[ranges > 0]
    suitable = not len(ranges) or (ranges.max() <= UNLIKE_RANGES * ranges.min() and 0.05 <= ranges.max() <= 100)
    return "none" if suitable else "standard"


def gamma_from_variance(points: Floats, weights: Floats | None = None) -> float:
    """1 / (features x variance), with each scaled feature's variance about its own mean."""
    variance = float(column_variances(points, weights).sum()) if len(points) else 0.0
    return float(f"{1 / variance:.3g}") if variance > 1e-300 else 1.0


def target_spread(sample: TrainingSet) -> float:
    """The standard deviation of a regression's target."""
    return float(np.sqrt(column_variances(sample.y, sample.weights)))


def settings_from_target(sample: TrainingSet) -> dict[str, float]:
    """C and epsilon, which in regression have the target's units."""
    spread = target_spread(sample) if sample.task.is_regression else 0.0
    return {"epsilon": float(f"{spread / 10:.1g}") or 0.1, "C": float(f"{spread:.1g}") or 1.0}


def automatic_settings(sample: TrainingSet, settings: Settings, fixed: Collection[str] = ()) -> dict[str, Any]:
    """The scaling, gamma, C and epsilon, as far as they affect this model and are not `fixed`."""
    if not len(sample.y):
        return {}
    scale = settings.scale if "scale" in fixed else automatic_scale(sample.X, sample.weights)
    chosen: dict[str, Any] = {"scale": scale}
    if "gamma" in free_parameters(settings.kernel):
        scaled = Scaling.learn(scale, sample.X, sample.weights).apply(sample.X)
        chosen["gamma"] = gamma_from_variance(scaled, sample.weights)
    from_target = settings_from_target(sample)
    if settings.uses_cost:
        chosen["C"] = from_target["C"]
    if settings.uses_epsilon:
        chosen["epsilon"] = from_target["epsilon"]
    return {name: value for name, value in chosen.items() if name not in fixed}
