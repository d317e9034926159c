"""A model's predictions for the rows of a table, beside that table's own columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, as_float_array
from ..base.errors import SvmLabError
from ..base.wording import format_count
from ..data.table import Column, Table
from ..runtime.work import Work
from ..svm.inputs import matched_rows
from ..svm.model import Model, require_finite
from .importing import ImportOptions, ImportResult, ImportSource
from .points import Verbatim, csv_text

_NOVELTY_LEVELS = "−1 (outlier)", "1 (inlier)"  # a file gets the numbers alone, as from LIBSVM


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictions:
    """The model's decision values for every row of `table`."""

    model: Model
    table: Table
    values: Floats
    notes: list[str]
    doubts: list[str]

    @property
    def available(self) -> tuple[bool, bool]:
        """Whether the model has decision values besides its predictions, and whether it has probabilities."""
        return not self.model.task.is_regression, self.model.sigmoids is not None

    @cached_property
    def shown_columns(self) -> list[Column]:
        """All the results that are `available`, as columns of a table."""
        (name, predicted), *numbers = self.columns(*self.available)
        if self.model.task.is_classification:
            winners = self.model.predicted_indices(self.values).astype(np.float64)
            first = Column(name=name, values=winners, levels=tuple(map(str, self.model.classes)))
        elif self.model.task.is_novelty:
            first = Column(name=name, values=(self.values[:, 0] >= 0).astype(np.float64), levels=_NOVELTY_LEVELS)
        else:
            first = Column(name=name, values=as_float_array(predicted))
        return [first, *(Column(name=name, values=as_float_array(cells)) for name, cells in numbers)]

    def columns(self, decision: bool = False, probability: bool = False) -> list[tuple[str, list[object]]]:
        """The heading and the cells of the prediction, and if asked of the decision values and the probabilities."""
        model, values = self.model, self.values
        if model.task.is_classification:
            predicted: list[object] = [model.classes[winner] for winner in model.predicted_indices(values).tolist()]
        else:
            predicted = model.predictions(values).tolist()
        columns = [("prediction", predicted)]
        if decision:
            scores = model.decisions(values)
            columns += [("decision", scores.tolist())] if scores.ndim == 1 else self._by_class("decision", scores)
        if probability:
            columns += self._by_class("probability", model.probabilities(values))
        return columns

    def csv(self, keep: Sequence[Column] = (), decision: bool = False, probability: bool = False) -> str:
        """The kept columns with their exact text, and then the results. An empty row of the table keeps its place."""
        results = self.columns(decision, probability)
        headings = with_distinct_headings([column.name for column in keep], [name for name, _ in results])
        cells = [*(map(Verbatim, column.texts()) for column in keep), *(cells for _, cells in results)]
        rows: list[Sequence[object]] = list(zip(*cells, strict=True))
        if (positions := self.table.positions) is not None:
            placed = dict(zip(positions.tolist(), rows, strict=True))
            rows = [placed.get(place, [None] * len(headings)) for place in range(positions[-1] + 1)]
        return csv_text([headings, *rows])

    def _by_class(self, title: str, numbers: Floats) -> list[tuple[str, list[object]]]:
        return [(f"{title}_{name}", each.tolist()) for name, each in zip(self.model.classes, numbers.T, strict=True)]


def predict_table(model: Model, table: Table, target: str | None = None) -> Work[Predictions]:
    """Match the table's columns to the model's features, and evaluate every row. `target` names a column to skip."""
    X, matched = matched_rows(model, table, target)
    values = require_finite((yield from model.evaluate_stepwise(X)), table.positions)
    notes = matched.notes + _empty_row_notes(table)
    return Predictions(model=model, table=table, values=values, notes=notes, doubts=matched.doubts)


def predict_source(
    model: Model, source: ImportSource, choices: ImportOptions
) -> Work[tuple[ImportResult, Predictions | None]]:
    """What could be read, and the predictions. Without them, the result's `problem` says why."""
    result = ImportResult(choices=choices)
    try:
        result = replace(result, sheets=source.sheets())
        table = yield from source.table(choices.reading)
        result = replace(result, table=table)
        predictions = yield from predict_table(model, table)
    except SvmLabError as error:
        return replace(result, problem=str(error), remedy=error.remedy), None
    _ = predictions.shown_columns  # worked out here, or the window would pause for it
    return result, predictions


def with_distinct_headings(original: Sequence[str], results: Sequence[str]) -> list[str]:
    """Both lists as one. An original column that has the heading of a result is marked as the input's."""
    taken, headings = {*original, *results}, []
    for name in original:
        heading = name
        while name in results and heading in taken:
            heading += "_input"
        headings.append(heading)
    return [*headings, *results]


def _empty_row_notes(table: Table) -> list[str]:
    if table.positions is None:
        return []
    first = int(np.argmax(table.positions != np.arange(table.rows))) + 1
    place = f"row {first:,}" if table.empty_rows == 1 else f"the first is row {first:,}"
    return [f"Left the prediction empty for {format_count(table.empty_rows, 'empty row')} ({place} of the data)."]
