"""Adopting settings that cross-validation chose, with a record of that, so that their score is reported honestly."""

from dataclasses import replace

from ..base.errors import SvmLabError
from ..runtime.work import Progress, Work, WorkRunner
from ..svm.held_out import HeldOut
from ..svm.tuning import Tuning, tune
from ..svm.tuning_record import TuningRecord
from ..svm.validation import predict_held_out
from .document import Document


def tune_document(document: Document, metric: str | None = None) -> Work[tuple[Document, Tuning]]:
    """The document with the best settings that a search finds, and the report on that search."""
    if document.loaded is not None:
        raise SvmLabError("A saved model holds only its support vectors. Open its training data to tune it.")
    found = yield from tune(document.sample, document.settings.without_threshold, metric=metric)
    tuned = with_tuning(document, found.record)
    if found.record.applies_to(document.settings):
        found = replace(found, is_unchanged=True)
    else:
        found = replace(found, previous=(yield from _predict_as_it_is(document)))
    return tuned, found


def _predict_as_it_is(document: Document) -> Work[HeldOut | None]:
    """None where the settings cannot be trained, which may be why they are being tuned."""
    runner = WorkRunner(predict_held_out(document.sample, document.settings.without_threshold, document.tuned))
    try:
        for _ in runner:
            yield Progress(1.0)
    except SvmLabError:
        return None
    return runner.result


def with_tuning(document: Document, record: TuningRecord) -> Document:
    """With the chosen values. A threshold stays only if it was set for this very model."""
    tuned = replace(document.with_settings(**record.chosen), tuned=record)
    return tuned.with_threshold(0.0) if tuned.has_stale_threshold else tuned
