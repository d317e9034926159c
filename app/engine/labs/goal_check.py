"""Measures the numbers that a goal can name, and checks a goal against them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import SvmLabError
from ..document.goal import Condition
from ..scene.builder import Scene
from ..scene.concerns import error_rate
from ..scene.point_roles import roles_of
from ..scene.readout import margin_width
from ..svm.validation import prediction_error
from .lab import LabResult

Measurements = Mapping[str, float]


class CheckedCondition(NamedTuple):
    """A condition with the present value of its quantity, which is NaN if there is none."""

    condition: Condition
    actual: float

    @property
    def met(self) -> bool:
        return self.condition.holds_for(self.actual)


def check_goal(goal: Iterable[Condition], model: Measurements, lab: Measurements) -> tuple[CheckedCondition, ...]:
    sources = {"model": model, "lab": lab}
    return tuple(CheckedCondition(each, sources[each.source].get(each.quantity, math.nan)) for each in goal)


def measure_model(scene: Scene) -> dict[str, float]:
    """Those of MODEL_QUANTITIES that the scene's model has. A loaded model has none that need its training points."""
    fit, score = scene.fit, scene.score
    if fit is None or scene.unfinished:
        return {}
    model, measured = fit.model, dict[str, float]()
    error = "rmse" if model.task.is_regression else "error"
    if score is not None and (held_out := score.held_out) is not None:
        value = held_out.score("rmse") if model.task.is_regression else error_rate(held_out)
        measured[f"cross_validated_{error}" if score.is_cross_validated else f"test_{error}"] = value
    if not fit.binary_fits:
        return measured | {"support_vectors": len(model.support)}
    roles = roles_of(fit)
    used = roles.free | roles.bound if model.settings.loss_function.has_support_vectors else roles.alpha
    measured["points"], measured["support_vectors"] = len(used), int(np.count_nonzero(used))
    measured[f"training_{error}"] = prediction_error(model, fit.sample, fit.decision_values)
    if model.task.is_classification:
        measured["margin_width"] = float(np.min([margin_width(fit, index) for index in range(len(fit.binary_fits))]))
    return measured


def measure_lab(result: LabResult) -> dict[str, float]:
    """The single numbers among those that `svmlab lab` prints, with dots between nested keys. True counts as 1."""
    try:
        return dict(_single_numbers("", result.numbers()))
    except SvmLabError:  # the result only explains a mistake in what was typed
        return {}


def _single_numbers(prefix: str, numbers: Mapping[str, Any]) -> Iterator[tuple[str, float]]:
    for key, value in numbers.items():
        if isinstance(value, Mapping):
            yield from _single_numbers(f"{prefix}{key}.", value)
        elif isinstance(value, Real | np.bool_):
            yield f"{prefix}{key}", float(value)
