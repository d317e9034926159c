"""The numbers of a fit, as rows of the readout. Scores on held-out rows are in score.py."""

import math
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ..base.formatting import format_duration, format_number, format_percent
from ..base.task import Task
from ..solvers import SOLVERS
from ..svm.fit import Fit
from ..svm.metrics import r_squared, rmse
from ..svm.model import Model, NoticeKind
from ..svm.settings import Settings
from ..svm.validation import prediction_error
from ..svm.verdict import describe_mercer, describe_outcome
from .point_roles import PointRoles

_SCALED = " It is measured on the scaled features, and not in the units of the axes."

_BY_KIND = "Support vectors (free + bound)"


class Tone(Enum):
    """How a reading's value is to be shown."""

    PLAIN = auto()
    STALE = auto()  # it belongs to an earlier model, and is being computed again
    WARNING = auto()


class Reading(NamedTuple):
    """One row of a readout, with its tooltip."""

    name: str
    value: str
    help: str = ""
    tone: Tone = Tone.PLAIN
    brief: tuple[str, str] | None = None  # another name with a shorter value, for where two values must fit in a row
    curve: str | None = None  # the key of the lab's curve that it describes, and is hidden with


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
        support, noun = np.count_nonzero(roles.alpha), "points have a non-zero coefficient"
    share = f"{support:,} of {np.count_nonzero(roles.seen):,} {noun}"
    return f"{describe_outcome(fit.model)} · {share} · {format_duration(fit.seconds)}"


def training_reading(fit: Fit, roles: PointRoles) -> Reading:
    task, weights, caution = fit.model.task, fit.sample.weights, "A training score is optimistically biased."
    name, points = f"Training {measure_name(task)}", f"{np.count_nonzero(roles.seen):,} training points"
    if weights is not None:
        caution = f"Each point counts as often as its weight says. {caution}"
    if task.is_regression:
        pair = fit.sample.y, fit.decision_values[:, 0]
        explained = f"The root mean squared error on the {points}, where R² = {r_squared(*pair, weights):.3f}."
        return Reading(name, format_number(rmse(*pair, weights)), f"{explained} {caution}")
    wrong = np.count_nonzero(roles.wrong)
    share = format_percent(
        wrong / len(roles.wrong) if weights is None else float(np.average(roles.wrong, weights=weights))
    )
    verdict = "lie outside the region, where f < 0" if task.is_novelty else "are misclassified"
    return Reading(name, share, f"{wrong:,} of {points} {verdict}. {caution}")


def solution_readings(fit: Fit, roles: PointRoles, with_objective: bool) -> list[Reading]:
    """The support vectors and the margin, and if wanted the objective and the duality gap."""
    model, loss = fit.model, fit.model.settings.loss_function
    rows = [_support_reading(fit, roles)]
    if model.task.is_classification and loss.has_support_vectors:
        narrowest = float(np.min([margin_width(fit, classifier) for classifier in range(len(fit.binary_fits))]))
        name = "Margin width" if len(fit.binary_fits) == 1 else "Narrowest margin"
        rows.append(_in_scaled_units(model, name, format_number(narrowest), "2/‖w‖, in the kernel's feature space."))
    if not model.kernel.mercer:
        verdict = "Fails" if fit.binary_fits[0].problem.definiteness == "indefinite" else "Not proved"
        rows.append(Reading("Mercer's condition", verdict, f"{describe_mercer(fit)}."))
    if not loss.penalised:
        return [*rows, Reading("Epochs", f"{model.outcome.iterations:,}", "Passes over the training points.")]
    if not with_objective or model.settings.uses_nu:  # ν has rows of its own, and the status line has the gap
        return rows
    return [*rows, _objective_reading(fit), _gap_reading(model)]


def blank_readings(settings: Settings) -> list[Reading]:
    """The main rows of the readout, without values, for when there is no model."""
    kept = "Support vectors" if settings.loss_function.has_support_vectors else "Points used"
    return [Reading(name, "–", "There is no model.") for name in (f"Training {measure_name(settings.task)}", kept)]


def measure_name(task: Task) -> str:
    """What a score of this task measures."""
    return "RMSE" if task.is_regression else "outliers" if task.is_novelty else "error"


def given_rows_reading(fit: Fit) -> Reading:
    """The score of a model that was trained elsewhere, on the rows that it is shown on."""
    model, error = fit.model, prediction_error(fit.model, fit.sample, fit.decision_values)
    value = format_number(error) if model.task.is_regression else format_percent(error)
    name, caution = measure_name(model.task), "If the model was trained on them, this is optimistically biased."
    return Reading(f"{name[0].upper()}{name[1:]} on these points", value, caution)


def saved_readings(model: Model) -> list[Reading]:
    """What a model's file records of its training. Its support vectors alone can give no training score."""
    kept = "Support vectors" if model.settings.loss_function.has_support_vectors else "Points used"
    rows = [Reading(kept, f"{len(model.support):,}", "The training points that the model stores.")]
    if not math.isnan(model.outcome.primal) and not model.settings.uses_nu:
        name = "Objective" if len(model.code) == 1 else "Summed objective"
        rows.append(_in_scaled_units(model, name, format_number(model.outcome.primal), "Its value after training."))
    if not math.isnan(model.outcome.gap):
        rows.append(_gap_reading(model))
    return rows


def _in_scaled_units(model: Model, name: str, value: str, meaning: str) -> Reading:
    if model.scaling.is_identity:
        return Reading(name, value, meaning)
    return Reading(f"{name} (scaled)", value, meaning + _SCALED)


def alpha_bound(fit: Fit) -> str:
    """The upper bound on a point's α, in symbols."""
    settings = fit.model.settings
    is_weighted = fit.sample.weights is not None or (settings.task.is_classification and bool(settings.class_weight))
    if settings.task.is_novelty:
        return "weight" if is_weighted else "1"
    return "weight × C" if is_weighted else "C"


def _support_reading(fit: Fit, roles: PointRoles) -> Reading:
    settings, free, bound = fit.model.settings, np.count_nonzero(roles.free), np.count_nonzero(roles.bound)
    if not settings.loss_function.has_support_vectors:
        used = f"{np.count_nonzero(roles.alpha):,} of {np.count_nonzero(roles.seen):,}"
        return Reading("Points used", used, "The training points with a non-zero coefficient in f = Σ a K(x, ·) + b.")
    if not settings.loss_function.has_svm_dual:
        unbounded = f"Under the squared hinge α has no upper bound: α = 2 × {alpha_bound(fit)} × ξ."
        return Reading("Support vectors", f"{free:,}", f"The training points with slack. {unbounded}")
    if settings.hard and not SOLVERS[settings.solver].online:
        meaning = "The points with α > 0. A hard margin puts no upper bound on α."
        return Reading("Support vectors", f"{free:,}", meaning, brief=(_BY_KIND, f"{free:,} + 0"))
    kinds = f"Free: 0 < α < {alpha_bound(fit)}. Bound: α = {alpha_bound(fit)}."
    if SOLVERS[settings.solver].online:
        kinds = "This solver has no exact α. A point counts as free if it is near its margin, and as bound past it."
    elif fit.model.classes and settings.class_weight is not None:
        kinds += " The weight is that of the point's class" + ("." if fit.sample.weights is None else " times its own.")
    brief = _BY_KIND, f"{free:,} + {bound:,}"
    return Reading("Support vectors", f"{free:,} free + {bound:,} bound", kinds, brief=brief)


def _objective_reading(fit: Fit) -> Reading:
    model, loss, outcome = fit.model, fit.model.settings.loss_function, fit.model.outcome
    term = "ξ" if loss.has_svm_dual else "ξ²" if loss.has_support_vectors else "loss"
    name = f"½‖w‖² + C Σ {term}"
    meaning = f"The objective's regularisation and loss terms, whose sum is {format_number(outcome.primal)}."
    if fit.sample.weights is not None:
        name, meaning = f"½‖w‖² + C Σ s {term}", f"{meaning} s is a point's weight."
    if len(model.code) > 1:
        name, meaning = f"Summed {name}", f"{meaning} Each is summed over the binary classifiers."
    return _in_scaled_units(model, name, f"{format_number(outcome.penalty)} + {format_number(outcome.loss)}", meaning)


def _gap_reading(model: Model) -> Reading:
    gap = model.outcome.gap
    value = "none" if math.isnan(gap) else "< 1e−12" if gap < 1e-12 else format_number(gap, 1)
    meaning = "(primal − dual) / primal: an upper bound on the relative distance of the objective from its minimum."
    if len(model.code) > 1:
        meaning += " It is the largest among the binary classifiers."
    return Reading("Relative duality gap", value, meaning)
