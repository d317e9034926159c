"""A document's test set, from a second file."""

import contextlib
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.errors import SvmLabError
from ..data.matching import class_indices, match_columns, unknown_labels_doubt, values_for
from ..data.table import Column, Table
from ..svm.inputs import matched_rows
from .contents import MISSING_LABEL, RECONSTRUCTED, TestSet, feature_matrix_with_gaps
from .document import Document


def read_test_set(document: Document, table: Table, name: str) -> tuple[TestSet, list[str]]:
    """The table's rows in the document's columns, and notes. `name` is the file's."""
    task, up = document.settings.task, document.axes[1]
    wanted = [j for j in range(len(document.features)) if not (task.is_regression and j == up)]
    target = document.target_name.removesuffix(RECONSTRUCTED)
    if document.loaded is None:
        matched = match_columns([document.features[j] for j in wanted], table, target)
    else:  # exactly as `svmlab predict` reads it
        matched = matched_rows(document.loaded, table)[1]
    notes, truth = [*matched.doubts, *matched.notes], matched.target
    kept = np.arange(table.rows) if task.is_novelty else _rows_with_target(document, truth, name, notes)
    values = np.empty((len(kept), len(document.features)))
    values[:, wanted], extra = np.hsplit(feature_matrix_with_gaps(matched.raw[kept]), [len(wanted)])
    labels = np.full(len(kept), 0 if task.is_regression else MISSING_LABEL)
    if truth is not None and task.is_regression:
        values[:, up] = truth.values[kept]
    elif truth is not None and document.has_label_column:
        known = ~np.isnan(truth.values[kept])
        labels[known] = class_indices(document.classes, replace(truth, values=truth.known()))
        if task.is_classification and (labels < 0).all():
            notes[:0] = unknown_labels_doubt(document.classes, truth)
        elif task.is_classification and (unknown := np.count_nonzero(labels < 0)):
            notes.append(f"{unknown:,} test rows are of classes that the document lacks, and count as errors.")
    excluded = {name: values[kept] for name, values in _excluded_values(document, table).items()}
    extra = np.nan_to_num(extra)
    return TestSet(
        name=name, values=values, labels=labels, extra=extra if extra.size else None, excluded=excluded
    ), notes


def _rows_with_target(document: Document, truth: Column | None, name: str, notes: list[str]) -> Ints:
    regression, target = document.settings.task.is_regression, document.target_name.removesuffix(RECONSTRUCTED)
    if truth is None or (regression and truth.levels is not None):
        kind = "numeric column" if regression else "column"
        raise SvmLabError(f"A test set needs the {kind} {target!r}, and {name} has none.")
    rows = np.flatnonzero(~np.isnan(truth.values))
    if not len(rows):
        raise SvmLabError(f"No row of {name} has a value of {target!r}.")
    if left_out := len(truth.values) - len(rows):
        notes.append(f"Left out {left_out:,} test rows that have no {target!r}.")
    return rows


def _excluded_values(document: Document, table: Table) -> dict[str, Floats]:
    """A test file's values of the document's ignored and ID columns, in case those become features."""
    found = {}
    for each in document.source.excluded:
        if table.named and (column := table.column(each.name)) is not None:
            with contextlib.suppress(SvmLabError):  # values that do not fit matter only once they are used
                found[each.name] = values_for(each.feature, column, [])
    return found
