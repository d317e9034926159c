"""The report of `svmlab train`: as JSON, as text, and as warnings that name the flags to try."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..engine.base.wording import format_count, format_list
from ..engine.document.document import MEASURED_SETTINGS
from ..engine.kernels import KERNELS
from ..engine.svm.advice import Advice, AdviceKind
from ..engine.svm.fit import Fit
from ..engine.svm.held_out import METRICS, HeldOut, Source, default_metric
from ..engine.svm.metrics import r_squared
from ..engine.svm.settings import CONVENTIONS
from ..engine.svm.validation import fold_errors, prediction_error
from ..engine.svm.verdict import describe_mercer, describe_outcome

Line = tuple[str, str]  # a title and its text

_SCALED = {"standard": "standardised features", "minmax": "features scaled to [-1, 1]"}


def fit_report(fit: Fit) -> dict[str, Any]:
    """The keys of the JSON that describe the model."""
    model, sample = fit.model, fit.sample
    settings, outcome, weights = model.settings, model.outcome, model.user_weights
    error, rows = prediction_error(model, sample, fit.decision_values), len(sample.y)
    scores = {"accuracy": 1 - error}
    if settings.task.is_regression:
        scores = {"rmse": error, "r2": r_squared(sample.y, fit.decision_values[:, 0])}
    return {
        "task": settings.task,
        "rows": rows,
        "features": sample.X.shape[1],
        "target": model.target,
        "classes": model.classes,
        "kernel": model.kernel.text(),
        "loss": settings.loss,
        "solver": settings.solver,
        "scale": settings.scale,
        "C": math.inf if settings.hard else settings.C,
        "lambda": 0.0 if settings.hard else CONVENTIONS["mean"].convert(settings.C, rows),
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
    if "accuracy" in report:
        right = round(report["accuracy"] * report["rows"])
        lines.append(("Training accuracy", f"{report['accuracy']:.2%} ({right:,} of {report['rows']:,})"))
    else:
        lines.append(("Training RMSE", f"{report['rmse']:.6g} (training R² = {report['r2']:.4f})"))
    if held_out is None:
        return [*lines, ("", "A training score is optimistically biased. Add --cv 5 to score on held-out rows.")]
    return lines + _cross_validation_lines(report["cv"], held_out)


def _model_lines(report: Mapping[str, Any], fit: Fit) -> list[Line]:
    model, rows = fit.model, report["rows"]
    settings, loss = model.settings, model.settings.loss_function
    shape = f"{format_count(rows, 'row')}, {format_count(report['features'], 'feature')}"
    classes = f", classes {format_list(map(str, model.classes))}" if model.classes else ""
    parts = [report["kernel"]] if loss.has_support_vectors else [report["kernel"], f"{settings.loss} loss"]
    if loss.penalised:
        parts.append("hard margin" if settings.hard else f"C = {settings.C:g} (lambda = {report['lambda']:g})")
    if settings.task.is_regression and loss.has_svm_dual:
        parts.append(f"epsilon = {settings.epsilon:g}")
    if loss.has_support_vectors:
        parts.append(f"solver {settings.solver}")
    dual = "" if math.isnan(report["dual_objective"]) else f" (dual, minimised: {report['dual_objective']:.8g})"
    objective = f"{report['objective']:.8g}{dual}"
    if len(model.code) > 1:
        objective += f", summed over {len(model.code):,} binary classifiers"
    if scaled := _SCALED.get(settings.scale):
        parts, objective = [*parts, f"on {scaled}"], f"{objective}, on {scaled}"
    lines = [("Data", f"{shape}, target {model.target!r}{classes}"), ("Model", ", ".join(parts))]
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
    second = METRICS["r2"] if regression else default_metric(held_out.task, held_out.truth)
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
