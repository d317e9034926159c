"""Measures the numbers that a goal can name, and checks a goal against them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import SvmLabError
from ..document.document import Document
from ..document.goal import Condition
from ..runtime.work import Work
from ..scene.point_roles import roles_of
from ..scene.readout import margin_width
from ..svm.fit import Fit
from ..svm.model import Model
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


def measure_model(fit: Fit, document: Document) -> Work[dict[str, float]]:
    """Those of MODEL_QUANTITIES that this model has. A loaded model has none that need its training points."""
    model, measured = fit.model, dict[str, float]()
    is_regression = model.task.is_regression
    if (test_error := (yield from _test_error(model, document))) is not None:
        measured["test_rmse" if is_regression else "test_error"] = test_error
    if not fit.binary_fits:
        return measured | {"support_vectors": len(model.support)}
    roles, has_support_vectors = roles_of(fit), model.settings.loss_function.has_support_vectors
    measured["points"] = len(document)
    measured["support_vectors"] = int(
        np.count_nonzero(roles.free | roles.bound if has_support_vectors else roles.alpha)
    )
    measured["training_rmse" if is_regression else "training_error"] = prediction_error(
        model, fit.sample, fit.decision_values
    )
    if not is_regression:
        measured["margin_width"] = float(np.min([margin_width(fit, index) for index in range(len(fit.binary_fits))]))
    return measured


def _test_error(model: Model, document: Document) -> Work[float | None]:
    if (test := document.test_sample()) is None:
        return None
    X, extra = test.X, None if document.test is None else document.test.extra
    if extra is not None and model.takes_extra_features:
        X = np.hstack([X, extra])
    values = yield from model.evaluate_stepwise(X)
    return prediction_error(model, test, values) if np.isfinite(values).all() else None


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
