"""ν as another way to set the same model: converting between the two ways, and the readout's rows on ν."""

import math

import numpy as np

from ..base.formatting import format_number, format_percent
from ..document.document import Document
from ..svm.class_weights import class_weights
from ..svm.fit import Fit
from ..svm.nu import NuSummary, largest_nu, rounded_down
from ..svm.settings import DEFAULT_NU
from .readout import Reading

_DIGITS = 6  # of a converted C or ε: enough to keep the picture, and to drop the solver's rounding


def with_nu_form(document: Document, fit: Fit | None, uses_nu: bool) -> tuple[Document, str]:
    """The document set by ν, or else by C and ε, and a sentence on how its model compares with `fit`, its old one."""
    summaries, regression = () if fit is None else fit.nu_summaries, document.settings.task.is_regression
    old, new = ("ε" if regression else "C", "ν")[:: 1 if uses_nu else -1]
    values = [each.nu if uses_nu else each.epsilon if regression else each.C for each in summaries]
    if fit is not None and document.settings.hard:
        values = _nu_of_hard_margin(fit)
    if not values or not all(0 < value < math.inf or (value == 0 and new == "ε") for value in values):
        fallback = min(DEFAULT_NU, workable_nu(document)) if uses_nu else None
        return document.with_settings(nu=fallback), f"That {old} had no equivalent {new}, so the model has changed."
    value = sum(values) / len(values)
    if uses_nu:  # not rounded, since the model can be very sensitive to ν
        changed = document.with_settings(nu=min(value, largest_nu(document.sample, document.settings)))
    else:
        changed = document.with_settings(nu=None, **{"epsilon" if regression else "C": float(f"{value:.{_DIGITS}g}")})
    if len(values) > 1:
        return changed, f"Each binary classifier has its own equivalent {new}. With their mean, the model has changed."
    return changed, f"{new} = {format_number(value)} gives the same model."


def _nu_of_hard_margin(fit: Fit) -> list[float]:
    """For each binary classifier, the ν of a C so large that no α reaches half of its bound."""
    sample, settings = fit.sample, fit.model.settings
    if isinstance(settings.class_weight, tuple):  # it may name a class that has no points
        settings = settings.changed(class_weight={k: w for k, w in settings.class_weight if k in sample.classes})
    weights = class_weights(sample, settings)[sample.y] * (1.0 if sample.weights is None else sample.weights)
    pairs = ((np.abs(binary.solution.coef), weights[binary.rows]) for binary in fit.binary_fits)
    return [float(alpha.sum() / (2 * (alpha / own).max() * own.sum())) for alpha, own in pairs]


def workable_nu(document: Document) -> float:
    """The largest feasible ν, rounded down for reading."""
    return rounded_down(largest_nu(document.sample, document.settings))


def raised_nu(document: Document) -> float | None:
    """The next ν to try where the present one is too small to give a margin. None if there is no larger one."""
    nu = document.settings.nu or 0.0
    raised = min(workable_nu(document), round(nu + 0.1, 2))
    return raised if raised > nu else None


def nu_readings(fit: Fit) -> list[Reading]:
    """The two shares that enclose ν, and the setting that ν stands for."""
    task = fit.model.task
    if not fit.model.settings.uses_nu or not (summaries := fit.nu_summaries):
        return []
    if task.is_regression:
        found = Reading("ε found", format_number(summaries[0].epsilon), "The half-width of the tube that ν leads to.")
    elif task.is_novelty:
        found = Reading("Offset ρ", format_number(-float(fit.model.bias[0])), "f(x) = Σ α K(x, ·) − ρ, with Σ α = ν m.")
    else:
        found = _equivalent_c(summaries)
    if not all(each.support_vectors for each in summaries):  # w = 0, and the theorem needs a margin
        return [found]
    errors = "Outside the tube" if task.is_regression else "Outliers" if task.is_novelty else "Margin errors"
    return [_shares(summaries, errors, fit.sample.weights is not None or bool(fit.model.settings.class_weight)), found]


def _shares(summaries: tuple[NuSummary, ...], errors: str, is_weighted: bool) -> Reading:
    low, high = max(each.margin_errors for each in summaries), min(each.support_vectors for each in summaries)
    meaning = "ν is at least the share of training points with slack, and at most the share of support vectors."
    if is_weighted:
        meaning += " Both are shares of the total weight."
    if len(summaries) > 1:
        meaning += " That holds in each binary classifier, and these are the shares nearest to ν."
    value = f"{format_percent(low)} ≤ ν = {format_percent(summaries[0].nu)} ≤ {format_percent(high)}"
    brief = f"{errors}, support vectors (%)", f"{100 * low:.0f}, {100 * high:.0f}"
    if is_weighted:  # or they would seem to contradict the count of support vectors below them
        value = f"{format_percent(low)} ≤ ν ≤ {format_percent(high)} by weight"
    return Reading(f"{errors} ≤ ν ≤ support vectors", value, meaning, brief=brief)


def _equivalent_c(summaries: tuple[NuSummary, ...]) -> Reading:
    ends = min(each.C for each in summaries), max(each.C for each in summaries)
    meaning = "C = 1/(m ρ) gives the same classifier. It changes as the points move, while ν stays fixed."
    if len(summaries) > 1:
        meaning += " Each binary classifier has its own."
    return Reading("Equivalent C", " to ".join(dict.fromkeys(map(format_number, ends))), meaning)
