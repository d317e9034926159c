"""Settings chosen from the data by rules of thumb. The window and `--auto` share them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..data.scaling import Scaling
from ..data.training_set import TrainingSet
from ..kernels.parser import free_parameters
from .settings import Settings

UNLIKE_RANGES = 8  # features whose ranges differ by more than this factor are standardised


def automatic_scale(X: Floats) -> str:
    """Standardise features whose ranges are unlike, or far from 1."""
    ranges = np.ptp(X, axis=0)
    ranges = ranges[ranges > 0]
    suitable = not len(ranges) or (ranges.max() <= UNLIKE_RANGES * ranges.min() and 0.05 <= ranges.max() <= 100)
    return "none" if suitable else "standard"


def gamma_from_variance(points: Floats) -> float:
    """1 / (features x variance), with each scaled feature's variance about its own mean."""
    variance = float(points.var(axis=0).sum()) if len(points) else 0.0
    return float(f"{1 / variance:.3g}") if variance > 1e-300 else 1.0


def settings_from_target(sample: TrainingSet) -> dict[str, float]:
    """C and epsilon, which in regression have the target's units."""
    spread = float(sample.y.std()) if sample.task.is_regression else 0.0
    return {"epsilon": float(f"{spread / 10:.1g}") or 0.1, "C": float(f"{spread:.1g}") or 1.0}


def automatic_settings(sample: TrainingSet, settings: Settings, fixed: Collection[str] = ()) -> dict[str, Any]:
    """The scaling, gamma, C and epsilon, as far as they affect this model and are not `fixed`."""
    if not len(sample.y):
        return {}
    scale, loss = settings.scale if "scale" in fixed else automatic_scale(sample.X), settings.loss_function
    chosen: dict[str, Any] = {"scale": scale}
    if "gamma" in free_parameters(settings.kernel):
        chosen["gamma"] = gamma_from_variance(Scaling.learn(scale, sample.X).apply(sample.X))
    from_target = settings_from_target(sample)
    if loss.penalised and not settings.hard:
        chosen["C"] = from_target["C"]
    if settings.task.is_regression and loss.has_svm_dual:
        chosen["epsilon"] = from_target["epsilon"]
    return {name: value for name, value in chosen.items() if name not in fixed}
