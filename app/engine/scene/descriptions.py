"""The text of the tips: the role of a training point, and the prediction at a place."""

import numpy as np

from ..base.arrays import Floats, Label
from ..base.formatting import format_number, format_percent
from ..document.document import Document
from ..solvers import SOLVERS
from ..svm import multiclass
from ..svm.fit import Fit
from ..svm.model import Model
from .field import novelty_scale
from .point_roles import PointRoles
from .readout import alpha_bound

_CLASSES_LISTED = 4  # in a tip, besides the predicted one
_ON_THE_MARGIN = 1e-6
_DECISION_RULES = {"ovo": "the pairwise votes", "ovr": "the largest f", "ecoc": "the nearest codeword"}


def describe_position(document: Document, x: float, y: float, digits: int = 4) -> str:
    """The coordinates of a place on the canvas."""
    if document.on_line:
        return format_number(x, digits)
    return f"({format_number(x, digits)}, {format_number(y, digits)})"


def describe_point(document: Document, row: int, fit: Fit | None, roles: PointRoles | None) -> str:
    """A few lines on one training point."""
    heading = _heading(document, row)
    if fit is None or roles is None or not roles.trained:
        return heading
    if document.weights is not None and not document.weights[row]:
        return f"{heading}\nIt counts as absent, and has no effect on the model."
    if not roles.seen[row]:
        return f"{heading}\nThis binary classifier is not trained on its class."
    model = fit.model
    if model.task.is_classification and roles.classifier is None and roles.wrong[row]:
        heading += f", predicted as {model.classes[int(model.predicted_indices(fit.decision_values[[row]])[0])]}"
    return "\n".join([heading, _describe_role(fit, roles, row), _describe_numbers(fit, roles, row)])


def _heading(document: Document, row: int) -> str:
    task, (x, y) = document.settings.task, document.points[row].tolist()
    details = [_class_of(document, row)] if task.is_classification else []
    if task.is_regression and document.is_slice:
        details.append(f"{document.target_name} = {format_number(y)}")
    if document.weights is not None and document.is_weighted:
        details.append(f"weight {format_number(document.weights[row])}")
    name = f"Row {row + 1}" if document.is_slice else f"Row {row + 1} at {describe_position(document, x, y)}"
    if (numbers := document.file_rows) is not None and abs(numbers[row] - row - 1) > 0:
        details.append(f"file row {numbers[row]:.0f}")
    return f"{name}: {', '.join(details)}" if details else name


def _class_of(document: Document, row: int) -> str:
    return f"class {document.classes[document.labels[row]]}"


def _describe_role(fit: Fit, roles: PointRoles, row: int) -> str:
    model, regression = fit.model, fit.model.task.is_regression
    edge = "edge of the tube" if regression else "boundary" if model.task.is_novelty else "margin"
    if not model.settings.loss_function.has_support_vectors:
        return _describe_coefficient(model, roles, row)
    if SOLVERS[model.settings.solver].online:
        place = "past" if roles.bound[row] else "near" if roles.free[row] else ""
        return f"It lies {place} the {edge}." if place else "It is not marked as a support vector."
    if roles.free[row] and not model.settings.loss_function.has_svm_dual:
        place = "is misclassified" if roles.wrong[row] else "lies inside the margin"
        return f"Support vector: it {place}, and α = 2 × {alpha_bound(fit)} × ξ."
    if roles.free[row]:
        return f"Free support vector: it lies on the {edge}."
    if not roles.bound[row]:
        return f"Not a support vector: it lies {_place_without_alpha(fit, roles, row)}."
    if model.task.is_novelty and roles.wrong[row]:
        return "Outlier, and a bound support vector: it lies outside the region."
    if roles.slack[row] < 1e-6:
        return f"Bound support vector: α = {alpha_bound(fit)}, and it lies exactly on the {edge}."
    if regression:
        return "Bound support vector: it lies outside the tube."
    if roles.wrong[row]:
        return "Bound support vector: it is misclassified."
    return "Bound support vector: it lies inside the margin."


def _describe_numbers(fit: Fit, roles: PointRoles, row: int) -> str:
    model = fit.model
    slack = 0.0 if roles.slack[row] < 1e-9 else float(roles.slack[row])
    numbers = (
        f"α = {format_number(roles.alpha[row])}{_describe_limit(fit, roles, row)}    slack ξ = {format_number(slack)}"
    )
    if not model.settings.loss_function.has_support_vectors:
        numbers = f"|α| = {format_number(roles.alpha[row])}    loss = {format_number(roles.slack[row])}"
    elif SOLVERS[model.settings.solver].online:
        numbers = f"slack ξ = {format_number(slack)}"
    if len(model.code) > 1 and roles.classifier is None:
        return f"{numbers}    (largest among the binary classifiers)"
    return f"{numbers}    f(x) = {format_number(float(fit.decision_values[row, roles.classifier or 0]))}"


def _describe_limit(fit: Fit, roles: PointRoles, row: int) -> str:
    """The bound on this point's α, where it is not simply the C on screen."""
    is_plain = alpha_bound(fit) == "C" and not fit.model.settings.uses_nu
    if is_plain or not fit.binary_fits or (len(fit.binary_fits) > 1 and roles.classifier is None):
        return ""
    binary = fit.binary_fits[roles.classifier or 0]
    limit = float(np.broadcast_to(binary.problem.alpha_limit, len(binary.rows))[binary.rows == row][0])
    if not np.isfinite(limit):
        return ""
    return " (at most 1)" if alpha_bound(fit) == "1" else f" (at most {alpha_bound(fit)} = {format_number(limit)})"


def _place_without_alpha(fit: Fit, roles: PointRoles, row: int) -> str:
    """Where the alphas are not unique, a point can lie on the margin and still have none."""
    model, f = fit.model, fit.decision_values[row]
    if model.task.is_regression:
        clearance = model.settings.epsilon - abs(fit.sample.y[row] - f[0])
        return "on the edge of the tube" if clearance <= _ON_THE_MARGIN * model.settings.epsilon else "inside the tube"
    if model.task.is_novelty:
        return "on the boundary, with α = 0" if f[0] <= _ON_THE_MARGIN * novelty_scale(model) else "inside the region"
    sides = model.code[:, fit.sample.y[row]]
    chosen = np.flatnonzero(sides) if roles.classifier is None else [roles.classifier]
    return "on the margin, with α = 0" if (sides * f)[chosen].min() <= 1 + _ON_THE_MARGIN else "outside the margin"


def _describe_coefficient(model: Model, roles: PointRoles, row: int) -> str:
    if not model.settings.loss_function.penalised:
        return "The perceptron was updated on it." if roles.alpha[row] else "Its coefficient is 0."
    share = float(roles.alpha[row] / (roles.alpha.sum() or 1.0))
    return f"Its coefficient is proportional to the derivative of its loss, and is {format_percent(share)} of Σ|α|."


def describe_place(model: Model, document: Document, x: float, y: float) -> str:
    """A few lines on the prediction at a place on the canvas."""
    values = model.decision_values(document.inputs_at(np.array([[x, y]])))
    if not np.isfinite(values).all():
        return "The kernel has no value here."
    if model.task.is_regression:
        return f"f({format_number(x)}) = {format_number(values[0, 0])}"
    if model.task.is_novelty:
        return f"f(x) = {format_number(values[0, 0])}, so {'an inlier' if values[0, 0] >= 0 else 'an outlier'}"
    chosen = int(model.predicted_indices(values)[0])
    winner = model.classes[chosen]
    lines = [f"f(x) = {format_number(values[0, 0])}, so class {winner}" if len(model.code) == 1 else f"Class {winner}"]
    if len(model.code) > 1:
        lines += _describe_class_scores(model, values[0], chosen)
    if model.sigmoids is not None:
        probabilities = model.probabilities(values)[0]
        shown = sorted({chosen, *np.argsort(-probabilities)[:_CLASSES_LISTED].tolist()})
        lines.append("    ".join(f"P({model.classes[k]}) = {probabilities[k]:.3f}" for k in shown))
        if probabilities.max() > probabilities[chosen]:
            lines.append(_why_not_likeliest(model, model.classes[int(probabilities.argmax())]))
    return "\n".join(lines)


def _describe_class_scores(model: Model, values: Floats, chosen: int) -> list[str]:
    """The numbers that decide among the classes at one place, for the leading classes, and what breaks a tie."""
    strategy = model.settings.multiclass
    votes = multiclass.votes(strategy, model.code, values)
    title, scores, ranks, tie_rule = {
        "ovo": ("Votes", votes, -votes, "A tie goes to the class that is first in the model's order."),
        "ovr": ("f(x) against the rest", values, -values, "A tie goes to the first class."),
        "ecoc": ("Distance to each codeword", len(model.code) - votes, -votes, "A tie goes to the smaller hinge loss."),
    }[strategy]
    shown = sorted({chosen, *np.argsort(ranks, kind="stable")[:_CLASSES_LISTED].tolist()})
    listed = [f"{model.classes[k]}: {format_number(scores[k])}" for k in shown]
    if len(shown) < len(scores):
        listed.append("…")
    line = "    ".join([title, *listed])
    return [line, tie_rule] if np.count_nonzero(ranks == ranks.min()) > 1 else [line]


def _why_not_likeliest(model: Model, likeliest: Label) -> str:
    rule = "the sign of f" if len(model.code) == 1 else _DECISION_RULES[model.settings.multiclass]
    if model.threshold:
        rule = f"whether f reaches the threshold, {format_number(model.threshold)}"
    return (
        f"{likeliest} is more probable, but the class is decided by {rule}.\n"
        "The probabilities are fitted separately, on held-out values of f, and can disagree."
    )


def describe_weight(document: Document, row: int) -> str:
    return f"Weight {format_number(1 if document.weights is None else float(document.weights[row]))}"
