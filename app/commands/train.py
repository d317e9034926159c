"""`svmlab train`: fit a model to a data file, report on it and save it."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.base.parameters import Parameter
from ..engine.base.wording import format_count, format_list
from ..engine.data.training_set import TrainingSet
from ..engine.document.document import Document
from ..engine.formats.documents import is_document, load_document
from ..engine.formats.exporting import export_model
from ..engine.formats.models import MODEL_FORMATS, format_for, save_model
from ..engine.svm.calibration import calibrate
from ..engine.svm.fit import Fit
from ..engine.svm.inputs import to_training_set
from ..engine.svm.model import Model
from ..engine.svm.settings import CONVENTIONS, Settings
from ..engine.svm.train import train_stepwise
from ..engine.svm.validation import check_folds, cross_validate, prediction_error, r_squared
from ..engine.svm.verdict import describe_outcome
from . import Subcommand
from .flags import (
    add_data_flags,
    add_training_flags,
    apply_flags,
    check_output,
    drop_saved_model,
    flag_type,
    notes_on_ignored_flags,
    read_dataset,
    settings_from_flags,
)
from .terminal import exit_on_interrupt, print_json, print_messages, printable, run_with_progress, write_output

_FOLDS = Parameter("K", "Folds", "Also report the score of K-fold cross-validation.", "integer", 5, low=2)
_SCALED = {"standard": "standardised features", "minmax": "features scaled to [-1, 1]"}


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="A data file, or a .svmlab document.")
    parser.add_argument("-o", "--output", metavar="MODEL", help=f"Save the model as {', '.join(MODEL_FORMATS)}.")
    parser.add_argument("--cv", type=flag_type(_FOLDS.parse), metavar="K", help=_FOLDS.help)
    parser.add_argument("--json", action="store_true", help="Write the report as JSON.")
    add_data_flags(parser)
    add_training_flags(parser)


def run(arguments: Namespace) -> int:
    if arguments.output is not None:
        format_for(arguments.output)
        check_output(Path(arguments.output), Path(arguments.data))
    sample, settings, notes, doubts, document = _read_problem(arguments)
    if arguments.cv is not None:
        check_folds(sample, arguments.cv)

    fit = run_with_progress(train_stepwise(sample, settings), "Training")
    model = run_with_progress(calibrate(fit), "Calibrating").model if settings.probability else fit.model
    with exit_on_interrupt():
        report = _report(fit, model, notes)
    report["warnings"][:0] = doubts
    if arguments.cv is not None:
        report["cv"] = _cross_validated(sample, settings, arguments.cv)
    if arguments.output is not None:
        path = arguments.output
        report["notes"] += save_model(model, path) if document is None else export_model(model, path, document)

    if arguments.json:
        print_json(report)
    else:
        write_output(
            "".join(f"{title:<18}{printable(text)}\n" for title, text in _summary(report, model, arguments.output))
        )
    # Notes wait until nothing can fail, so that an error is the only line on standard error.
    print_messages("note", report["notes"])
    print_messages("warning", report["warnings"])
    return 0


def _read_problem(arguments: Namespace) -> tuple[TrainingSet, Settings, list[str], Sequence[str], Document | None]:
    """The training set, the settings, notes, doubts, and any document, which keeps its settings but for the flags."""
    if is_document(arguments.data):
        document, notes = apply_flags(load_document(arguments.data), arguments)
        document, notes = drop_saved_model(document, notes)
        return document.sample, document.settings, notes_on_ignored_flags(arguments) + notes, (), document
    data = read_dataset(arguments.data, arguments)
    sample = to_training_set(data, None, data.task)
    flagged = settings_from_flags(arguments, len(sample.y), sample.classes)
    return sample, Settings(task=data.task).changed(**flagged), list(data.notes), data.doubts, None


def _report(fit: Fit, model: Model, notes: list[str]) -> dict[str, Any]:
    sample, settings, outcome = fit.sample, model.settings, model.outcome
    error, rows = prediction_error(model, sample, fit.decision_values), len(sample.y)
    scores = {"accuracy": 1 - error}
    if settings.task.is_regression:
        scores = {"rmse": error, "r2": r_squared(sample.y, fit.decision_values[:, 0])}
    weights = model.user_weights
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
        "notes": notes,
        "warnings": [notice.text for notice in outcome.notices],
    }


def _cross_validated(sample: TrainingSet, settings: Settings, folds: int) -> dict[str, Any]:
    errors = run_with_progress(cross_validate(sample, settings.changed(probability=False), folds), "Cross-validating")
    metric, scores = ("rmse", errors) if settings.task.is_regression else ("accuracy", 1 - errors)
    return {"folds": folds, "metric": metric, "mean": float(scores.mean()), "scores": scores.tolist()}


def _summary(report: dict[str, Any], model: Model, output: str | None) -> list[tuple[str, str]]:
    rows = report["rows"]
    shape = f"{format_count(rows, 'row')}, {format_count(report['features'], 'feature')}"
    classes = f", classes {format_list(map(str, report['classes']))}" if report["classes"] else ""
    cost = "hard margin" if math.isinf(report["C"]) else f"C = {report['C']:g} (lambda = {report['lambda']:g})"
    dual = "" if math.isnan(report["dual_objective"]) else f" (dual, minimised: {report['dual_objective']:.8g})"
    method, svm = f"{cost}, solver {report['solver']}", model.settings.loss_function.has_support_vectors
    if not svm:
        method = f"{report['loss']} loss" + f", {cost}" * model.settings.loss_function.penalised
    objective = f"{report['objective']:.8g}{dual}"
    if len(report["intercept"]) > 1:
        objective += f", summed over {len(report['intercept']):,} binary classifiers"
    if scaled := _SCALED.get(report["scale"]):
        method, objective = f"{method}, on {scaled}", f"{objective}, on {scaled}"
    lines = [
        ("Data", f"{shape}, target {report['target']!r}{classes}"),
        ("Machine", f"{report['kernel']}, {method}"),
        ("Result", describe_outcome(model)),
        ("Time", f"{report['seconds']:.3g} s, for {format_count(report['iterations'], 'iteration')}"),
        ("Objective", objective),
        ("Support vectors" if svm else "Points used", f"{report['support_vectors']:,} of {rows:,}"),
    ]
    if "accuracy" in report:
        right = round(report["accuracy"] * rows)
        lines.append(("Training accuracy", f"{report['accuracy']:.2%} ({right:,} of {rows:,})"))
    else:
        lines.append(("Training RMSE", f"{report['rmse']:.6g} (training R² = {report['r2']:.4f})"))
    if cv := report.get("cv"):
        name, style = ("RMSE", ".6g") if cv["metric"] == "rmse" else ("accuracy", ".2%")
        spread = f"standard deviation {np.std(cv['scores']):{style}}"
        lines.append(
            ("Cross-validation", f"mean {name} {cv['mean']:{style}} on {cv['folds']} held-out folds ({spread})")
        )
    return lines if output is None else [*lines, ("Saved", output)]


COMMAND = Subcommand("train", "Train a model on a data file, report on it and save it.", 0, add_flags, run)
