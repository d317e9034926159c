"""The report of `svmlab train`: as JSON, as text, and as warnings that name the flags to try."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..engine.base.task import Task
from ..engine.base.wording import format_count, format_list
from ..engine.document.document import MEASURED_SETTINGS
from ..engine.kernels import KERNELS
from ..engine.svm.advice import Advice, AdviceKind
from ..engine.svm.fit import Fit
from ..engine.svm.held_out import METRICS, HeldOut, Source, default_metric
from ..engine.svm.lambda_conventions import CONVENTIONS
from ..engine.svm.metrics import r_squared
from ..engine.svm.nu import NuSummary
from ..engine.svm.settings import Settings
from ..engine.svm.validation import fold_errors, prediction_error
from ..engine.svm.verdict import describe_mercer, describe_outcome

Line = tuple[str, str]  # a title and its text

_NU_ERRORS = {Task.CLASSIFY: "margin errors", Task.REGRESS: "outside the tube", Task.NOVELTY: "outliers"}
_SCALED = {"standard": "standardised features", "minmax": "features scaled to [-1, 1]"}


def fit_report(fit: Fit) -> dict[str, Any]:
    """The keys of the JSON that describe the model."""
    model, sample = fit.model, fit.sample
    settings, outcome, weights = model.settings, model.outcome, model.user_weights
    error, C = prediction_error(model, sample, fit.decision_values), _cost(fit)
    scores = {"outliers": error} if settings.task.is_novelty else {"accuracy": 1 - error}
    if settings.task.is_regression:
        scores = {"rmse": error, "r2": r_squared(sample.y, fit.decision_values[:, 0], sample.weights)}
    return {
        "task": settings.task,
        "rows": len(sample.y),
        "total_weight": sample.total_weight,
        "features": sample.X.shape[1],
        "target": None if settings.task.is_novelty else model.target,
        "classes": model.classes,
        "kernel": model.kernel.text(),
        "loss": settings.loss,
        "solver": settings.solver,
        "scale": settings.scale,
        "C": C,
        "lambda": CONVENTIONS["mean"].convert(C, sample.total_weight),
        "epsilon": settings.epsilon if settings.task.is_regression and settings.loss_function.has_svm_dual else None,
        "nu": settings.nu,
        "nu_bounds": [_bounds_report(each) for each in fit.nu_summaries] if settings.uses_nu else None,
        "converged": outcome.converged,
        "objective": outcome.primal,
        "dual_objective": outcome.dual,
        "duality_gap": outcome.gap,
        "iterations": outcome.iterations,
        "seconds": fit.seconds,
        "support_vectors": len(model.support),
        "coef": None if weights is None else weights.tolist(),
        "intercept": model.user_bias.tolist(),
        **scores,
    }


def _cost(fit: Fit) -> float:
    """C, or the C that nu stands for. It is NaN where there is none, or one for each binary classifier."""
    settings = fit.model.settings
    if settings.uses_nu and not settings.task.is_regression:
        return fit.nu_summaries[0].C if len(fit.nu_summaries) == 1 else math.nan
    return math.inf if settings.hard else settings.C


def _bounds_report(summary: NuSummary) -> dict[str, float]:
    return {"margin_errors": summary.margin_errors, "support_vectors": summary.support_vectors, "C": summary.C}


def cross_validation_report(held_out: HeldOut) -> dict[str, Any]:
    errors, baseline = fold_errors(held_out), fold_errors(held_out.of_baseline())
    regression = held_out.task.is_regression
    scores, baseline = (errors, baseline) if regression else (1 - errors, 1 - baseline)
    return {
        "folds": held_out.fold_count,
        "metric": "rmse" if regression else "accuracy",
        "mean": float(scores.mean()),
        "scores": scores.tolist(),
        "baseline": float(baseline.mean()),
    }


def summary_lines(report: Mapping[str, Any], fit: Fit, held_out: HeldOut | None) -> list[Line]:
    """The report for reading."""
    lines = _model_lines(report, fit)
    if fit.model.task.is_novelty:
        return [*lines, ("Training outliers", _share(report["outliers"], fit))]
    if fit.model.task.is_classification:
        lines.append(("Training accuracy", _share(report["accuracy"], fit)))
    else:
        lines.append(("Training RMSE", f"{report['rmse']:.6g} (training R² = {report['r2']:.4f})"))
    if held_out is None:
        return [*lines, ("", "A training score is optimistically biased. Add --cv 5 to score on held-out rows.")]
    return lines + _cross_validation_lines(report["cv"], held_out)


def _share(share: float, fit: Fit) -> str:
    rows = len(fit.sample.y)
    counted = f"({round(share * rows):,} of {rows:,})" if fit.sample.weights is None else "of the total weight"
    return f"{share:.2%} {counted}"


def _data_text(report: Mapping[str, Any], fit: Fit) -> str:
    model, rows = fit.model, format_count(report["rows"], "row")
    parts = [rows if fit.sample.weights is None else f"{rows} of total weight {report['total_weight']:g}"]
    parts.append(format_count(report["features"], "feature"))
    parts.append("no target (novelty detection)" if model.task.is_novelty else f"target {model.target!r}")
    if model.classes:
        parts.append(f"classes {format_list(map(str, model.classes))}")
    return ", ".join(parts)


def _setting_parts(report: Mapping[str, Any], settings: Settings) -> list[str]:
    loss, parts = settings.loss_function, [report["kernel"]]
    if not loss.has_svm_dual:
        parts.append(f"{settings.loss} loss")
    if settings.hard:
        parts.append("hard margin")
    if settings.uses_nu:
        parts.append(f"nu = {settings.nu:g}")
    if settings.uses_cost:
        parts.append(f"C = {settings.C:g} (lambda = {report['lambda']:g})")
    if settings.uses_epsilon:
        parts.append(f"epsilon = {settings.epsilon:g}")
    return [*parts, f"solver {settings.solver}"] if loss.has_svm_dual else parts


def _nu_lines(fit: Fit) -> list[Line]:
    """The C or epsilon that gives the same model, and the shares on either side of nu."""
    model, summaries, lines = fit.model, fit.nu_summaries, []
    if not model.settings.uses_nu or not summaries:
        return []
    if model.task.is_regression:
        lines.append(("Equivalent to", f"epsilon = {summaries[0].epsilon:.6g}, at the same C"))
    elif model.task.is_classification:
        costs = [each.C for each in summaries if math.isfinite(each.C)]
        text = f"C = {_span(costs, '.6g')}" if costs else "no finite C"
        if len(summaries) > 1:
            text += f", over {format_count(len(costs) or len(summaries), 'binary classifier')}"
        if len(costs) < len(summaries):
            text += ": the margin has vanished" if not costs else "; the margin has vanished in the others"
        lines.append(("Equivalent to", text))
    # Where the margin has vanished, nu bounds nothing.
    if bounded := [each for each in summaries if not math.isinf(each.C)]:
        errors = _span([each.margin_errors for each in bounded], ".2%")
        vectors = _span([each.support_vectors for each in bounded], ".2%")
        # An unfinished solution need not obey the bounds.
        between = f" <= nu = {model.settings.nu:g} <= " if model.outcome.converged else ", and "
        lines.append(("Bounds of nu", f"{_NU_ERRORS[model.task]} {errors}{between}support vectors {vectors}"))
    return lines


def _span(values: list[float], style: str) -> str:
    low, high = format(min(values), style), format(max(values), style)
    return low if low == high else f"{low} to {high}"


def _model_lines(report: Mapping[str, Any], fit: Fit) -> list[Line]:
    model, rows = fit.model, report["rows"]
    settings, loss = model.settings, model.settings.loss_function
    parts = _setting_parts(report, settings)
    dual = "" if math.isnan(report["dual_objective"]) else f" (dual, minimised: {report['dual_objective']:.8g})"
    objective = f"{report['objective']:.8g}{dual}"
    if len(model.code) > 1:
        objective += f", summed over {len(model.code):,} binary classifiers"
    if scaled := _SCALED.get(settings.scale):
        parts, objective = [*parts, f"on {scaled}"], f"{objective}, on {scaled}"
    lines = [("Data", _data_text(report, fit)), ("Model", ", ".join(parts)), *_nu_lines(fit)]
    if settings.kernel not in KERNELS or not model.kernel.mercer:
        lines.append(("Mercer condition", describe_mercer(fit)))
    if model.threshold:
        lines.append(("Threshold", f"predicts {str(model.classes[1])!r} where f >= {model.threshold:g}"))
    return [
        *lines,
        ("Result", describe_outcome(model)),
        ("Time", f"{report['seconds']:.3g} s, for {format_count(report['iterations'], 'iteration')}"),
        ("Objective", objective),
        ("Support vectors" if loss.has_support_vectors else "Points used", f"{len(model.support):,} of {rows:,}"),
    ]


def _cross_validation_lines(cv: Mapping[str, Any], held_out: HeldOut) -> list[Line]:
    regression = held_out.task.is_regression
    name, style = ("RMSE", ".6g") if regression else ("accuracy", ".2%")
    score = f"mean {name} {cv['mean']:{style}} on {cv['folds']} held-out folds"
    lines = [("Cross-validation", f"{score} (standard deviation {np.std(cv['scores']):{style}})")]
    second = METRICS["r2"] if regression else default_metric(held_out.task, held_out.truth, held_out.weights)
    if second.name != cv["metric"]:
        ours, baseline = (second.format(each.score(second.name)) for each in (held_out, held_out.of_baseline()))
        lines.append(("", f"{second.title} {ours} (baseline {baseline})"))
    if held_out.source is Source.NESTED:
        lines.append(("", held_out.caveat))
    rule = "the mean" if regression else "the most frequent class"
    return [*lines, ("Baseline", f"mean {name} {cv['baseline']:{style}} on the same folds, by predicting {rule}")]


def warning_text(advice: Advice, untried: list[str]) -> str:
    """The finding, with the flags to try. `untried` are those of --auto and --tune that were not given."""
    if advice.kind is AdviceKind.NOTICE:
        return advice.text
    if not advice.settings:
        return f"{advice.text} Try {' or '.join([*untried, 'another kernel'])}."
    flags = as_flags(advice.settings)
    if "--auto" in untried:
        flags = f"--auto, or {flags}" if advice.settings.keys() <= MEASURED_SETTINGS else f"{flags}, or --auto"
    return f"{advice.text} Try {flags}."


def as_flags(settings: Mapping[str, Any]) -> str:
    values = {name: value if isinstance(value, str) else f"{value:g}" for name, value in settings.items()}
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in values.items())
