"""A fit's numbers, and what a point or a place means, in words."""

import math
from typing import NamedTuple

import numpy as np

from ..document import Document
from ..losses import LOSSES
from ..model import Model
from ..solvers import SOLVERS
from ..solvers.certificate import OPTIMAL_GAP
from ..train import Fit
from ..validation import error_of, r_squared
from ..wording import counted
from ..work import Work
from .roles import Roles

_MOST_TEST_VALUES = 3e7


class Reading(NamedTuple):
    name: str
    value: str
    help: str = ""


def figure(value: float, digits: int = 4) -> str:
    """A number to read, with a true minus sign and a short exponent."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if 10**digits <= abs(value) < 1e6:
        return f"{value:.0f}".replace("-", "−")
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")


def percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{share:.1%}"


def duration(seconds: float) -> str:
    return f"{figure(seconds * 1000, 2 if seconds < 0.1 else 3)} ms" if seconds < 1 else f"{seconds:.1f} s"


def margin_width(fit: Fit, machine: int = 0) -> float:
    """2 / |w| in feature space: infinite where w = 0, and NaN for an indefinite kernel or another loss."""
    solved = fit.machines[machine]
    if solved.certificate is None or solved.problem.definiteness != "definite" or solved.problem.loss != "hinge":
        return math.nan
    flat = solved.certificate.penalty <= 0 or fit.model.outcome.notice("flat")
    return math.inf if flat else math.sqrt(2 / solved.certificate.penalty)


def verdict(fit: Fit) -> str:
    """Optimal is said only where the duality gap proves it."""
    outcome = fit.model.outcome
    gap = "gap under 1e−12" if outcome.gap < 1e-12 else f"gap {figure(outcome.gap, 1)}"
    if SOLVERS[fit.model.settings.solver].online:
        return f"Approximate, after {outcome.iterations:,} steps"
    if not LOSSES[fit.model.settings.loss].penalised:
        return f"{'Separated' if outcome.converged else 'Not separated'} after {counted(outcome.iterations, 'round')}"
    if math.isnan(outcome.gap):
        return "Converged, without a certificate" if outcome.converged else "Not converged"
    if not outcome.converged:
        return f"Not converged ({gap})"
    return f"Optimal ({gap})" if outcome.gap <= OPTIMAL_GAP else f"Stopped at its tolerance ({gap})"


def status_line(fit: Fit, roles: Roles) -> str:
    support, noun = np.count_nonzero(roles.free | roles.bound), "support vectors"
    if fit.model.settings.loss != "hinge":
        support, noun = np.count_nonzero(roles.alpha), "points have a coefficient"
    return f"{verdict(fit)} · {support:,} of {len(roles.free):,} {noun} · {duration(fit.seconds)}"


def reading_off(fit: Fit, document: Document, roles: Roles) -> Work[tuple[Reading, ...]]:
    model, outcome = fit.model, fit.model.outcome
    free, bound = np.count_nonzero(roles.free), np.count_nonzero(roles.bound)
    rows = [Reading("Support vectors", f"{free:,} free + {bound:,} bound", "Free: 0 < α < C. Bound: α = C.")]
    hinge = model.settings.loss == "hinge"
    if not hinge:
        used = f"{np.count_nonzero(roles.alpha):,} of {len(roles.alpha):,}"
        rows = [Reading("Points used", used, "Those with a coefficient in f = Σ a K(x, ·) + b.")]
    if model.classes and hinge:
        narrowest = float(np.min([margin_width(fit, machine) for machine in range(len(fit.machines))]))
        name = "Margin width" if len(fit.machines) == 1 else "Narrowest margin"
        rows.insert(0, Reading(name, figure(narrowest), "2/‖w‖, in the kernel's feature space after any scaling."))
    if model.classes:
        wrong = f"{np.count_nonzero(roles.wrong):,} of {len(document):,} points are misclassified."
        rows.append(Reading("Training error", percent(float(roles.wrong.mean())), wrong))
    else:
        fitted = fit.values[:, 0]
        rows.append(Reading("RMSE", figure(error_of(model, fit.sample, fit.values)), "Root mean squared error."))
        rows.append(Reading("R²", figure(r_squared(fit.sample.y, fitted)), "The share of the variance explained."))
    rows += yield from _testing(model, document)
    time = Reading("Time", duration(fit.seconds), f"For {outcome.iterations:,} iterations.")
    if not LOSSES[model.settings.loss].penalised:
        return (*rows, Reading("Rounds", f"{outcome.iterations:,}", "Passes over the points."), time)
    summed = " Summed over the machines." if len(fit.machines) > 1 else ""
    gap = "none" if math.isnan(outcome.gap) else "< 1e−12" if outcome.gap < 1e-12 else figure(outcome.gap, 1)
    return (
        *rows,
        Reading("Penalty ½‖w‖²", figure(outcome.penalty), f"The first term of the objective.{summed}"),
        Reading(
            "Loss C Σ ξ" if hinge else "C Σ loss", figure(outcome.loss), f"The second term of the objective.{summed}"
        ),
        Reading("Duality gap", gap, "The objective is proved to be within this share of the least possible."),
        time,
    )


def saved_readings(model: Model) -> tuple[Reading, ...]:
    """What a model's file tells of its training."""
    return (
        Reading("Support vectors" if model.settings.loss == "hinge" else "Points used", f"{len(model.support):,}"),
        Reading("Objective", figure(model.outcome.primal), "As it was when the model was trained."),
        Reading("Duality gap", figure(model.outcome.gap, 1), "As it was when the model was trained."),
    )


def _testing(model: Model, document: Document) -> Work[list[Reading]]:
    test = document.test_sample()
    if test is None:
        return []
    source = f"rows of {document.test.name}" if document.test else "fresh points from the example's distribution"
    if document.test is None and model.weights is None:
        test = test.rows(np.arange(min(len(test.y), max(200, int(_MOST_TEST_VALUES / (1 + len(model.support)))))))
    error, text = error_of(model, test, (yield from model.evaluating(test.X))), f"On {len(test.y):,} {source}."
    return [Reading("Test error", percent(error), text) if model.classes else Reading("Test RMSE", figure(error), text)]


def describe_point(document: Document, row: int, fit: Fit | None, roles: Roles | None) -> str:
    """A few lines on one training point."""
    x, y = document.points[row].tolist()
    kind = "Point" if document.settings.regression else f"Class {document.classes[document.labels[row]]}"
    heading = f"{kind} at ({figure(x)}, {figure(y)}), row {row + 1}"
    if fit is None or roles is None:
        return heading
    model, regression = fit.model, not fit.model.classes
    if not roles.seen[row]:
        role = "This machine never sees its class."
    elif model.settings.loss != "hinge":
        role = _pull(model, roles, row)
    elif roles.free[row]:
        role = f"Free support vector: it lies on the {'edge of the tube' if regression else 'margin'}."
    elif not roles.bound[row]:
        role = f"No support vector: it lies {'inside the tube' if regression else 'clear of the margin'}."
    elif roles.slack[row] < 1e-6:
        role = f"Bound support vector: α is at C, just on the {'edge of the tube' if regression else 'margin'}."
    elif regression:
        role = "Bound support vector: it lies outside the tube."
    else:
        role = f"Bound support vector: it is {'misclassified' if roles.wrong[row] else 'inside the margin'}."
    slack = 0.0 if roles.slack[row] < 1e-9 else float(roles.slack[row])
    numbers = f"α = {figure(roles.alpha[row])}    slack ξ = {figure(slack)}"
    if model.settings.loss != "hinge":
        numbers = f"|α| = {figure(roles.alpha[row])}    loss = {figure(roles.slack[row])}"
    if len(model.code) == 1:
        numbers += f"    f(x) = {figure(fit.values[row, 0])}"
    else:
        numbers += "    (largest among the machines)"
    return f"{heading}\n{role}\n{numbers}"


def _pull(model: Model, roles: Roles, row: int) -> str:
    if not LOSSES[model.settings.loss].penalised:
        return "The perceptron learnt from mistakes on it." if roles.alpha[row] else "It has no part in f."
    share = float(roles.alpha[row] / (roles.alpha.sum() or 1.0))
    return f"It pulls by the slope of its loss, and holds {percent(share)} of Σ|α|."


def describe_place(model: Model, document: Document, x: float, y: float) -> str:
    """A few lines on what the model makes of a place on the canvas."""
    values = model.values(document.inputs_at(np.array([[x, y]])))
    if not np.isfinite(values).all():
        return "The kernel has no value here."
    if not model.classes:
        return f"f({figure(x)}) = {figure(values[0, 0])}"
    winner = model.classes[int(model.winners(values)[0])]
    lines = [f"f(x) = {figure(values[0, 0])}, so class {winner}" if len(model.code) == 1 else f"Class {winner}"]
    if model.sigmoids is not None:
        chances = model.probabilities(values)[0]
        likeliest = sorted(np.argsort(-chances)[:4].tolist())
        lines.append("    ".join(f"P({model.classes[k]}) = {chances[k]:.3f}" for k in likeliest))
    return "\n".join(lines)
