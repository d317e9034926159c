"""A model's result for each row of a document, as columns to show, sort and save."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..data.table import Column
from ..document.cells import column_groups, whole_column
from ..document.document import Document
from ..document.source_columns import SourceColumns
from ..runtime.work import Work
from ..solvers import SOLVERS
from ..svm.fit import Fit
from ..svm.held_out import HeldOut, Source, predict_rows
from ..svm.model import Model
from .points import csv_of_columns
from .predictions import with_distinct_headings


class ResultKind(StrEnum):
    """Which model predicted a row. The value starts the headings in a CSV file."""

    TRAINING = "training"
    HELD_OUT = "held_out"
    TEST = "test"


@dataclass(frozen=True, eq=False)
class ResultColumn:
    """`column` has the name that a CSV file gets, and `title` is the heading on screen."""

    column: Column
    title: str
    help: str


@dataclass(frozen=True, eq=False, kw_only=True)
class RowResults:
    """Results for each row of `document`, whose rows are the test set's if the kind is TEST."""

    kind: ResultKind
    document: Document
    columns: tuple[ResultColumn, ...]
    errors: Bools  # misclassified, outside the ε-tube, or an outlier; never a row of weight 0
    support: Bools | None  # None where the model has no support vectors among these rows
    method: str  # a noun phrase for where the predictions come from


def training_results(document: Document, fit: Fit, model: Model) -> Work[RowResults]:
    """`model` is the fit's, with any probabilities."""
    sample = document.sample
    values = yield from fit.evaluate_stepwise() if document.loaded is None else model.evaluate_stepwise(sample.X)
    predicted = predict_rows(model, sample, sample, values)
    probabilities = None if model.sigmoids is None else model.probabilities(values)
    return _results(ResultKind.TRAINING, document, model, predicted, probabilities)


def held_out_results(document: Document, model: Model, held_out: HeldOut) -> RowResults:
    """From cross-validation of the document, or else from its test set."""
    probabilities = None
    if model.sigmoids is not None and held_out.is_binary:
        probabilities = model.probabilities(held_out.values[:, None])
    if held_out.folds is not None:
        return _results(ResultKind.HELD_OUT, document, model, held_out, probabilities)
    return _results(ResultKind.TEST, _test_rows(document), model, held_out, probabilities)


def sort_rows(rows: Ints, column: Column, descending: bool) -> Ints:
    """Ties keep their order, and missing values come last either way."""
    keys = column.values[rows]
    return rows[np.argsort(-keys if descending else keys, kind="stable")]


def results_csv(document: Document, results: Sequence[ResultColumn], rows: Ints) -> str:
    """These rows in this order: their numbers from 1, the document's columns, and the results."""
    before, after = column_groups(document)
    columns = [whole_column(document, j) for j in (*before, *after)]
    added = [Column(name="row", values=np.arange(1.0, len(document) + 1)), *(each.column for each in results)]
    headings = with_distinct_headings([column.name for column in columns], [column.name for column in added])
    headings.insert(0, headings.pop(len(columns)))
    return csv_of_columns(headings, [added[0], *columns, *added[1:]], rows)


def _test_rows(document: Document) -> Document:
    assert document.test is not None
    rows = document.scored_test_rows
    values, labels = document.test.values[rows], document.test.labels[rows]
    source = SourceColumns(order=document.source.order)
    unweighted = replace(document, weights=None, weight_column=None)
    return replace(unweighted, values=values, labels=labels, ids=rows, source=source, test=None)


def _results(
    kind: ResultKind, document: Document, model: Model, predicted: HeldOut, probabilities: Floats | None
) -> RowResults:
    settings = model.settings
    if model.task.is_regression:
        columns = _regression_columns(kind, predicted)
        tube = settings.epsilon if settings.loss_function.has_svm_dual else 0.0
        errors = np.abs(predicted.residuals) > tube + settings.tol  # a free support vector lies on the tube's edge
    elif model.task.is_novelty:
        columns, errors = _novelty_columns(kind, predicted), predicted.misclassified
    else:
        columns, errors = _class_columns(kind, model, predicted, probabilities), predicted.misclassified
    if document.weights is not None:
        errors = errors & (document.weights > 0)
    support = None
    if kind is not ResultKind.TEST and (rows := _support_rows(document, model)) is not None:
        columns.append(_alpha_column(document, model, rows))
        support = columns[-1].column.values > 0 if _has_alphas(model) else None
    method = "the training fit" if kind is ResultKind.TRAINING else predicted.method
    if predicted.source is Source.TUNED_ON_THESE_ROWS:
        method += ", which tends to be optimistic"
    if (numbers := document.file_rows) is not None:
        meaning = "The row's number among the data rows of the file, some of which were left out or deleted."
        columns.append(ResultColumn(Column(name="file_row", values=numbers), "File row", meaning))
    return RowResults(
        kind=kind, document=document, columns=tuple(columns), errors=errors, support=support, method=method
    )


_PREDICTION_HELP = {
    ResultKind.TRAINING: "The prediction of the model that was trained on this row, which is optimistically biased.",
    ResultKind.HELD_OUT: "The prediction of a model that was trained without this row's cross-validation fold.",
    ResultKind.TEST: "The model's prediction for this row of the test set.",
}


def _regression_columns(kind: ResultKind, predicted: HeldOut) -> list[ResultColumn]:
    return [
        ResultColumn(Column(name=f"{kind}_prediction", values=predicted.values), "Predicted", _PREDICTION_HELP[kind]),
        ResultColumn(
            Column(name=f"{kind}_residual", values=predicted.residuals), "Residual", "The target minus the prediction."
        ),
    ]


def _novelty_columns(kind: ResultKind, predicted: HeldOut) -> list[ResultColumn]:
    inliers = (~predicted.misclassified).astype(np.float64)
    verdicts = Column(name=f"{kind}_prediction", values=inliers, levels=("outlier", "inlier"))
    rule = "The decision value. A row is an outlier where f < 0, and the lower f is, the more unusual is the row."
    return [
        ResultColumn(verdicts, "Predicted", _PREDICTION_HELP[kind]),
        ResultColumn(Column(name=f"{kind}_f", values=predicted.values), "f", rule),
    ]


def _class_columns(
    kind: ResultKind, model: Model, predicted: HeldOut, probabilities: Floats | None
) -> list[ResultColumn]:
    def column(name: str, values: Floats, title: str, help_text: str) -> ResultColumn:
        return ResultColumn(Column(name=f"{kind}_{name}", values=values), title, help_text)

    names = tuple(map(str, predicted.classes))
    classes = Column(name=f"{kind}_prediction", values=predicted.predicted.astype(np.float64), levels=names)
    columns = [ResultColumn(classes, "Predicted", _PREDICTION_HELP[kind])]
    if predicted.is_binary:
        positive = str(model.classes[1])
        rule = f"The decision value. The class {positive} is predicted where f ≥ {model.threshold:g}."
        columns.append(column("f", predicted.values, "f", rule))
        if probabilities is not None:
            meaning = f"The probability of {positive}: the final model's Platt sigmoid, applied to this f."
            columns.append(column(f"probability_{positive}", probabilities[:, 1], f"P({positive})", meaning))
        return columns
    winners = np.arange(len(predicted.predicted)), np.searchsorted(predicted.trained, predicted.predicted)
    assert predicted.least_margins is not None
    meaning = (
        "How clearly the predicted class wins: the smallest f among its binary classifiers, signed in its favour. "
        "From 1, the row is beyond every margin. Near 0 it is a close call, and below 0 a classifier disagrees."
    )
    columns.append(column("least_margin", predicted.least_margins, "Least margin", meaning))
    if probabilities is not None:
        meaning = "The probability of the predicted class."
        columns.append(column("probability", probabilities[winners], "Probability", meaning))
    return columns


def _has_alphas(model: Model) -> bool:
    return model.settings.loss_function.has_support_vectors and not SOLVERS[model.settings.solver].online


def _support_rows(document: Document, model: Model) -> Ints | None:
    """Where the model's vectors are among the document's rows. A loaded model may be shown on other rows."""
    X = document.sample.X
    if document.loaded is None:
        return model.support
    if np.array_equal(X, model.vectors):
        return np.arange(len(X))
    is_training_set = model.support.max(initial=0) < len(X) and np.array_equal(X[model.support], model.vectors)
    return model.support if is_training_set else None


def _alpha_column(document: Document, model: Model, rows: Ints) -> ResultColumn:
    sizes = np.zeros(len(document))
    sizes[rows] = np.abs(model.coef).max(axis=0)
    if not _has_alphas(model):
        name, title, meaning = "coefficient", "|coefficient|", "The size of the row's coefficient"
    elif model.task.is_regression:
        name, title, meaning = "alpha", "|α − α*|", "The size of the row's dual coefficient"
    else:
        name, title, meaning = "alpha", "α", "The row's dual variable"
    meaning += " in the model that was trained on all rows."
    if len(model.coef) > 1:
        title, meaning = f"Largest {title}", f"{meaning} It is the largest among the binary classifiers."
    return ResultColumn(Column(name=name, values=sizes), title, meaning)
