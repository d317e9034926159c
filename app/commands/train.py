"""`svmlab train`: fit a model, report on it and save it."""

from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..engine.base.parameters import Parameter
from ..engine.data.training_set import TrainingSet
from ..engine.document.document import Document
from ..engine.formats.documents import is_document, load_document
from ..engine.formats.exporting import export_model
from ..engine.formats.models import MODEL_FORMATS, format_for, save_model
from ..engine.svm.advice import advise
from ..engine.svm.automatic import automatic_settings
from ..engine.svm.calibration import calibrate
from ..engine.svm.fit import Fit
from ..engine.svm.held_out import HeldOut, Source
from ..engine.svm.inputs import to_training_set
from ..engine.svm.settings import DEFAULT_NU, Settings
from ..engine.svm.train import train_stepwise
from ..engine.svm.tuning import tune
from ..engine.svm.validation import DEFAULT_FOLDS, check_folds, check_rows, predict_held_out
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
    settings_for_document,
    settings_from_flags,
)
from .report import as_flags, cross_validation_report, fit_report, summary_lines, warning_text
from .terminal import exit_on_interrupt, print_json, print_messages, printable, run_with_progress, write_output

_DEFAULT_NU_NOTE = (
    f"Without --nu, up to {DEFAULT_NU:.0%} of the training rows are called outliers. "
    "Give the share of false alarms that you accept, such as --nu 0.05."
)
_FOLDS = Parameter("K", "Folds", "Also report the score of K-fold cross-validation.", "integer", 5, low=2)


@dataclass(frozen=True, kw_only=True)
class _Job:
    """What to train, and what has been found out so far."""

    sample: TrainingSet
    settings: Settings
    flagged: frozenset[str]  # the settings that the user gave, which --auto and --tune leave alone
    notes: tuple[str, ...]
    doubts: tuple[str, ...] = ()
    document: Document | None = None
    tuned: dict[str, Any] | None = None
    held_out: HeldOut | None = None


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="A data file, or a .svmlab document.")
    parser.add_argument("-o", "--output", metavar="MODEL", help=f"Save the model as {', '.join(MODEL_FORMATS)}.")
    parser.add_argument("--cv", type=flag_type(_FOLDS.parse), metavar="K", help=_FOLDS.help)
    parser.add_argument(
        "--auto",
        action="store_true",
        help="Choose the scaling, gamma, C and epsilon from the data, as the window does. Their own flags override it.",
    )
    parser.add_argument(
        "--tune",
        action="store_true",
        help="As --auto, then search C, gamma, degree and epsilon, and score them by nested cross-validation.",
    )
    parser.add_argument("--json", action="store_true", help="Write the report as JSON.")
    add_data_flags(parser)
    add_training_flags(parser)


def run(arguments: Namespace) -> int:
    output = arguments.output
    if output is not None:
        format_for(output)
        check_output(Path(output), Path(arguments.data))
    job = _read_job(arguments)
    if job.settings.task.is_novelty and (arguments.cv is not None or arguments.tune):
        check_rows(job.sample)  # it refuses, and should do so before any training
    if arguments.cv is not None:
        check_folds(job.sample, arguments.cv)
    if job.settings.task.is_novelty and job.document is None and "nu" not in job.flagged:
        job = replace(job, notes=(*job.notes, _DEFAULT_NU_NOTE))
    if arguments.tune:
        job = _tuned(job, arguments.cv or DEFAULT_FOLDS)
    elif arguments.auto:
        job = _automatic(job)
    fit = _trained(job)
    if arguments.cv is not None and job.held_out is None:
        job = _cross_validated(job, arguments.cv)
    with exit_on_interrupt():
        report = _report(job, fit, _untried_flags(arguments, job.settings))
    if output is not None:
        document = job.document
        report["notes"] += (
            save_model(fit.model, output) if document is None else export_model(fit.model, output, document)
        )

    if arguments.json:
        print_json(report)
    else:
        lines = summary_lines(report, fit, job.held_out) + ([] if output is None else [("Saved", output)])
        write_output("".join(f"{title:<18}{printable(text)}\n" for title, text in lines))
    # Notes wait until nothing can fail, so that an error is the only line on standard error.
    print_messages("note", report["notes"])
    print_messages("warning", report["warnings"])
    return 0


def _read_job(arguments: Namespace) -> _Job:
    """A document keeps its settings but for the flags."""
    if is_document(arguments.data):
        document, notes = drop_saved_model(*apply_flags(load_document(arguments.data), arguments))
        return _Job(
            sample=document.sample,
            settings=document.settings,
            flagged=frozenset(settings_for_document(arguments, document)),
            notes=(*notes_on_ignored_flags(arguments), *notes),
            document=document,
        )
    data = read_dataset(arguments.data, arguments)
    sample = to_training_set(data, None, data.task)
    flagged = settings_from_flags(arguments, data.task, sample.total_weight, sample.classes)
    return _Job(
        sample=sample,
        settings=Settings(task=data.task).changed(**flagged),
        flagged=frozenset(flagged),
        notes=tuple(data.notes),
        doubts=data.doubts,
    )


def _changed(job: _Job, chosen: dict[str, Any]) -> _Job:
    sample = replace(job.sample, scaling=None) if "scale" in chosen else job.sample  # a document's is for its own kind
    return replace(job, sample=sample, settings=job.settings.changed(**chosen))


def _automatic(job: _Job) -> _Job:
    chosen = automatic_settings(job.sample, job.settings, job.flagged)
    note = f"--auto chose {as_flags(chosen)}." if chosen else "--auto had nothing to choose, since flags set it all."
    return replace(_changed(job, chosen), notes=(*job.notes, note))


def _tuned(job: _Job, folds: int) -> _Job:
    start = automatic_settings(job.sample, job.settings, job.flagged)
    job = _changed(job, start)
    found = run_with_progress(tune(job.sample, job.settings, fixed=job.flagged, folds=folds), "Tuning")
    chosen = start | found.chosen
    note = f"--tune chose {as_flags(chosen)}, by the cross-validated {found.metric.title} of {found.tried} candidates."
    notes = (*job.notes, note, *found.notes)
    return replace(job, settings=found.settings, notes=notes, tuned=chosen, held_out=found.held_out)


def _trained(job: _Job) -> Fit:
    fit = run_with_progress(train_stepwise(job.sample, job.settings), "Training")
    if not job.settings.probability:
        return fit
    return replace(fit, model=run_with_progress(calibrate(fit), "Calibrating").model)


def _cross_validated(job: _Job, folds: int) -> _Job:
    record = None if job.document is None else job.document.tuned
    held_out = run_with_progress(predict_held_out(job.sample, job.settings, record, folds), "Cross-validating")
    return replace(job, held_out=held_out, notes=(*job.notes, *held_out.notes))


def _untried_flags(arguments: Namespace, settings: Settings) -> list[str]:
    if arguments.tune:
        return []
    return ([] if arguments.auto else ["--auto"]) + ([] if settings.task.is_novelty else ["--tune"])


def _report(job: _Job, fit: Fit, untried: list[str]) -> dict[str, Any]:
    report = fit_report(fit)
    report["notes"] = list(job.notes)
    report["warnings"] = [*job.doubts, *(warning_text(advice, untried) for advice in advise(fit, job.held_out))]
    if job.tuned is not None:
        report["tuned"] = job.tuned
    if job.held_out is not None:
        report["cv"] = cross_validation_report(job.held_out)
        if job.held_out.source is Source.TUNED_ON_THESE_ROWS:
            report["warnings"].append(job.held_out.caveat)
    return report


COMMAND = Subcommand("train", "Train a model on a data file, report on it and save it.", 0, add_flags, run)
