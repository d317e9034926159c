"""A fit's numbers, and what a point or a place means, in words."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Label
from ..base.formatting import format_duration, format_number, format_percent
from ..document.document import Document
from ..runtime.work import Work
from ..solvers import SOLVERS
from ..svm import multiclass
from ..svm.fit import Fit
from ..svm.model import Model, NoticeKind
from ..svm.validation import prediction_error, r_squared, rmse
from ..svm.verdict import describe_outcome
from .point_roles import PointRoles

_MOST_TEST_VALUES = 3e7
_CLASSES_LISTED = 4  # in a tip, besides the predicted one
_ON_THE_MARGIN = 1e-6
_DECISION_RULES = {"ovo": "the pairwise votes", "ovr": "the largest f", "ecoc": "the nearest codeword"}


class Reading(NamedTuple):
    """One row of a readout, with its tooltip."""

    name: str
    value: str
    help: str = ""


def margin_width(fit: Fit, classifier: int = 0) -> float:
    """2 / |w| in feature space: infinite where w = 0, and NaN for an indefinite kernel or another loss."""
    solved = fit.binary_fits[classifier]
    if (
        solved.certificate is None
        or solved.problem.definiteness != "definite"
        or not solved.problem.loss.has_support_vectors
    ):
        return math.nan
    flat = solved.certificate.penalty <= 0 or fit.model.outcome.notice(NoticeKind.FLAT)
    return math.inf if flat else math.sqrt(2 / solved.certificate.penalty)


def status_line(fit: Fit, roles: PointRoles) -> str:
    support, noun = np.count_nonzero(roles.free | roles.bound), "support vectors"
    if not fit.model.settings.loss_function.has_support_vectors:
        support, noun = np.count_nonzero(roles.alpha), "points have a coefficient"
    return f"{describe_outcome(fit.model)} · {support:,} of {len(roles.free):,} {noun} · {format_duration(fit.seconds)}"


def compute_readings(fit: Fit, document: Document, roles: PointRoles) -> Work[tuple[Reading, ...]]:
    model, outcome = fit.model, fit.model.outcome
    free, bound = np.count_nonzero(roles.free), np.count_nonzero(roles.bound)
    has_support_vectors = model.settings.loss_function.has_support_vectors
    scaled = "" if model.scaling.is_identity else " (scaled)"
    units = " It is measured on the scaled columns, and not in the units of the axes." if scaled else ""
    kinds = "Free: 0 < α < C. Bound: α = C." + " C is multiplied by the class's weight." * _is_weighted(model)
    if SOLVERS[model.settings.solver].online:
        kinds = "This solver has no exact α. A point counts as free if it is near its margin, and as bound past it."
    rows = [Reading("Support vectors", f"{free:,} free + {bound:,} bound", kinds)]
    if not has_support_vectors:
        used = f"{np.count_nonzero(roles.alpha):,} of {len(roles.alpha):,}"
        rows = [Reading("Points used", used, "Those with a coefficient in f = Σ a K(x, ·) + b.")]
    if model.task.is_classification and has_support_vectors:
        narrowest = float(np.min([margin_width(fit, classifier) for classifier in range(len(fit.binary_fits))]))
        name = "Margin width" if len(fit.binary_fits) == 1 else "Narrowest margin"
        rows.insert(
            0, Reading(name + scaled, format_number(narrowest), f"2/‖w‖, in the kernel's feature space.{units}")
        )
    if model.task.is_classification:
        wrong = f"{np.count_nonzero(roles.wrong):,} of {len(document):,} training points are misclassified."
        rows.append(Reading("Training error", format_percent(float(roles.wrong.mean())), wrong))
    else:
        rows += _regression_scores(
            "Training", fit.sample.y, fit.decision_values, f"the {len(document):,} training points"
        )
    rows += yield from _test_readings(model, document)
    time = Reading("Time", format_duration(fit.seconds), f"For {outcome.iterations:,} iterations.")
    if not model.settings.loss_function.penalised:
        return (*rows, Reading("Rounds", f"{outcome.iterations:,}", "Passes over the points."), time)
    penalty, loss, summed = "Penalty ½‖w‖²", "Loss C Σ ξ" if has_support_vectors else "C Σ loss", ""
    if len(model.code) > 1:
        penalty, loss = "Summed ½‖w‖²", "Summed C Σ ξ" if has_support_vectors else "Summed C Σ loss"
        summed = " Summed over the binary classifiers."
    return (
        *rows,
        Reading(penalty + scaled, format_number(outcome.penalty), f"The first term of the objective.{summed}{units}"),
        Reading(loss, format_number(outcome.loss), f"The second term of the objective.{summed}"),
        _gap_reading(model),
        time,
    )


def _is_weighted(model: Model) -> bool:
    return bool(model.classes) and model.settings.class_weight is not None


def _gap_reading(model: Model) -> Reading:
    gap = model.outcome.gap
    value = "none" if math.isnan(gap) else "< 1e−12" if gap < 1e-12 else format_number(gap, 1)
    meaning = "(primal − dual) / primal. The objective is proved to be within this share of the least possible."
    worst = " It is the largest among the binary classifiers." * (len(model.code) > 1)
    return Reading("Relative duality gap", value, meaning + worst)


def _regression_scores(kind: str, targets: Floats, values: Floats, rows: str) -> list[Reading]:
    return [
        Reading(f"{kind} RMSE", format_number(rmse(targets, values[:, 0])), f"The root mean squared error on {rows}."),
        Reading(
            f"{kind} R²", format_number(r_squared(targets, values[:, 0])), f"The share of variance explained on {rows}."
        ),
    ]


def saved_readings(model: Model, document: Document) -> Work[tuple[Reading, ...]]:
    """What a model's file tells of its training, and its test score. Its own vectors can give no training score."""
    rows = [
        Reading(
            "Support vectors" if model.settings.loss_function.has_support_vectors else "Points used",
            f"{len(model.support):,}",
        )
    ]
    rows += yield from _test_readings(model, document)
    if not math.isnan(model.outcome.primal):
        name = "Objective" if len(model.code) == 1 else "Summed objective"
        name += "" if model.scaling.is_identity else " (scaled)"
        rows.append(Reading(name, format_number(model.outcome.primal), "As it was when the model was trained."))
    if not math.isnan(model.outcome.gap):
        rows.append(_gap_reading(model))
    return tuple(rows)


def _test_readings(model: Model, document: Document) -> Work[list[Reading]]:
    test = document.test_sample()
    if test is None:
        return []
    source = f"rows of {document.test.name}" if document.test else "test points from the example's distribution"
    if document.test is None and model.weights is None:
        test = test.rows(np.arange(min(len(test.y), max(200, int(_MOST_TEST_VALUES / (1 + len(model.support)))))))
    X, extra = test.X, None if document.test is None else document.test.extra
    if extra is not None and model.takes_extra_features:
        X = np.hstack([X, extra])
    values, rows = (yield from model.evaluate_stepwise(X)), f"{len(test.y):,} {source}"
    if not np.isfinite(values).all():
        name = "Test error" if model.task.is_classification else "Test RMSE"
        return [Reading(name, format_number(math.nan), f"The kernel has no finite value at some of the {rows}.")]
    if model.task.is_classification:
        return [Reading("Test error", format_percent(prediction_error(model, test, values)), f"On {rows}.")]
    scores = _regression_scores("Test", test.y, values, rows)
    return scores if document.test else scores[:1]


def describe_point(document: Document, row: int, fit: Fit | None, roles: PointRoles | None) -> str:
    """A few lines on one training point."""
    x, y = document.points[row].tolist()
    kind = "Point" if document.settings.task.is_regression else f"Class {document.classes[document.labels[row]]}"
    heading = f"{kind} at ({format_number(x)}, {format_number(y)}), row {row + 1}"
    if fit is None or roles is None:
        return heading
    model, regression = fit.model, fit.model.task.is_regression
    online = SOLVERS[model.settings.solver].online
    if not roles.seen[row]:
        return f"{heading}\nThis binary classifier is not trained on its class."
    if not model.settings.loss_function.has_support_vectors:
        role = _describe_coefficient(model, roles, row)
    elif online:
        edge = "edge of the tube" if regression else "margin"
        place = "past" if roles.bound[row] else "near" if roles.free[row] else ""
        role = f"It lies {place} the {edge}." if place else "It is not marked as a support vector."
    elif roles.free[row]:
        role = f"Free support vector: it lies on the {'edge of the tube' if regression else 'margin'}."
    elif not roles.bound[row]:
        role = f"Not a support vector: it lies {_place_without_alpha(fit, roles, row)}."
    elif roles.slack[row] < 1e-6:
        role = f"Bound support vector: α is at C, just on the {'edge of the tube' if regression else 'margin'}."
    elif regression:
        role = "Bound support vector: it lies outside the tube."
    else:
        role = f"Bound support vector: it is {'misclassified' if roles.wrong[row] else 'inside the margin'}."
    slack = 0.0 if roles.slack[row] < 1e-9 else float(roles.slack[row])
    numbers = f"α = {format_number(roles.alpha[row])}    slack ξ = {format_number(slack)}"
    if not model.settings.loss_function.has_support_vectors:
        numbers = f"|α| = {format_number(roles.alpha[row])}    loss = {format_number(roles.slack[row])}"
    elif online:
        numbers = f"slack ξ = {format_number(slack)}"
    if len(model.code) == 1 or roles.classifier is not None:
        f = float(fit.decision_values[row, roles.classifier or 0])
        numbers += f"    f(x) = {format_number(f)}"
    else:
        numbers += "    (largest among the binary classifiers)"
    return f"{heading}\n{role}\n{numbers}"


def _place_without_alpha(fit: Fit, roles: PointRoles, row: int) -> str:
    """Where the alphas are not unique, a point can lie on the margin and still have none."""
    model, f = fit.model, fit.decision_values[row]
    if model.task.is_regression:
        clearance = model.settings.epsilon - abs(fit.sample.y[row] - f[0])
        return "on the edge of the tube" if clearance <= _ON_THE_MARGIN * model.settings.epsilon else "inside the tube"
    sides = model.code[:, fit.sample.y[row]]
    chosen = np.flatnonzero(sides) if roles.classifier is None else [roles.classifier]
    return "on the margin, with α = 0" if (sides * f)[chosen].min() <= 1 + _ON_THE_MARGIN else "outside the margin"


def _describe_coefficient(model: Model, roles: PointRoles, row: int) -> str:
    if not model.settings.loss_function.penalised:
        return "The perceptron learnt from mistakes on it." if roles.alpha[row] else "It has no part in f."
    share = float(roles.alpha[row] / (roles.alpha.sum() or 1.0))
    return f"Its coefficient follows the slope of its loss, and is {format_percent(share)} of Σ|α|."


def describe_place(model: Model, document: Document, x: float, y: float) -> str:
    """A few lines on what the model makes of a place on the canvas."""
    values = model.decision_values(document.inputs_at(np.array([[x, y]])))
    if not np.isfinite(values).all():
        return "The kernel has no value here."
    if model.task.is_regression:
        return f"f({format_number(x)}) = {format_number(values[0, 0])}"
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
    listed = [f"{model.classes[k]}: {format_number(scores[k])}" for k in shown] + ["…"] * (len(shown) < len(scores))
    tied = np.count_nonzero(ranks == ranks.min()) > 1
    return ["    ".join([title, *listed]), *[tie_rule] * int(tied)]


def _why_not_likeliest(model: Model, likeliest: Label) -> str:
    rule = "the sign of f" if len(model.code) == 1 else _DECISION_RULES[model.settings.multiclass]
    return (
        f"{likeliest} is more probable, but the class is decided by {rule}.\n"
        "The probabilities are fitted separately, on held-out values of f, and can disagree."
    )
