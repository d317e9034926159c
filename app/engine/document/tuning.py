"""Adopting settings that cross-validation chose, with a record of that, so that their score is reported honestly."""

from dataclasses import replace

from ..base.errors import SvmLabError
from ..runtime.work import Work
from ..svm.tuning import Tuning, tune
from ..svm.tuning_record import TuningRecord
from .document import Document


def tune_document(document: Document, metric: str | None = None) -> Work[tuple[Document, Tuning]]:
    """The document with the best settings that a search finds, and the report on that search."""
    if document.loaded is not None:
        raise SvmLabError("A saved model holds only its support vectors. Open its training data to tune it.")
    found = yield from tune(document.sample, document.settings.without_threshold, metric=metric)
    if document.settings.threshold and found.held_out.is_binary:
        found = replace(found, notes=(*found.notes, "The threshold is 0 again, since it was set for another model."))
    return with_tuning(document, found.record), found


def with_tuning(document: Document, record: TuningRecord) -> Document:
    """With the chosen values. Any threshold goes, since the decision values that it was set on change."""
    return replace(document.with_settings(**record.chosen, threshold=0.0), tuned=record)
