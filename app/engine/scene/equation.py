"""The equation of a linear model, in the user's units and column names."""

import numpy as np

from ..base.fractions import TEXT, variable_text, without_noise
from ..data.encoding import encoded_names
from ..svm.fit import Fit
from ..svm.model import NoticeKind

BOUNDARY_LABEL = "Boundary: "
_MOST_TERMS = 4
_LONGEST_NAME = 20


def linear_equation(fit: Fit, classifier: int = 0) -> str:
    """The decision boundary of one binary classifier, or a regression's line. Empty if there is no short equation."""
    model, weights = fit.model, fit.model.user_weights
    if weights is None or weights.shape[1] > _MOST_TERMS:
        return ""
    sizes = np.abs(fit.sample.X).max(axis=0, initial=0.0).tolist()
    *w, b = without_noise([*weights[classifier], model.user_bias[classifier]], [*sizes, 1.0])
    names = [_symbol(name) for name in encoded_names(model.features)]
    if model.task.is_regression:
        return f"{_symbol(model.target)} = {TEXT.linear(w, names, b)}"
    if model.outcome.notice(NoticeKind.FLAT):
        return f"f(x) = {TEXT.number(b)}"
    threshold = TEXT.suited_to([*w, b]).number(model.threshold)
    return f"{BOUNDARY_LABEL}f(x) = {TEXT.linear(w, names, b)} = {threshold}"


def _symbol(name: str) -> str:
    return variable_text(name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…")
