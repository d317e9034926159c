"""The table in its dock, with the choice of results and rows, and its buttons."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QComboBox, QDockWidget, QHBoxLayout, QVBoxLayout, QWidget

from ....engine.base.parameters import Parameter
from ....engine.base.task import Task
from ....engine.base.wording import format_count
from ....engine.formats.results import ResultKind, results_csv
from ...store import Store
from ...widgets import ProblemLabel, plain_label, small_button, tooltip
from ..controls import ChoiceControl
from .model import RowFilter
from .results import ResultSource
from .view import RowsTable

SaveCsv = Callable[[str, str, Callable[[], str]], object]  # the dialog's title, the end of the file's name, the text

_KIND = Parameter(
    "results",
    "Predictions",
    "Held-out predictions come from models that were trained without the row. The training fit's are optimistic.",
    "choice",
    None,
)
_KINDS = {ResultKind.HELD_OUT: "Held out", ResultKind.TRAINING: "Training fit", ResultKind.TEST: "Test set"}
_FILTER = Parameter("rows", "Show", "Which rows to list.", "choice", None)
_OUTSIDE_TUBE = "Outside the ε-tube"
_ERROR_FILTERS = {Task.CLASSIFY: "Errors only", Task.REGRESS: _OUTSIDE_TUBE, Task.NOVELTY: "Outliers only"}


class TableDock(QDockWidget):
    """The rows of the document beside their results."""

    def __init__(
        self, store: Store, source: ResultSource, add_point: Callable[[], None], save_csv: SaveCsv, parent: QWidget
    ) -> None:
        super().__init__("Table", parent)
        self._store, self._source, self._add_point, self._save_csv = store, source, add_point, save_csv
        self.setObjectName("points")
        features = QDockWidget.DockWidgetFeature
        self.setFeatures(features.DockWidgetClosable | features.DockWidgetFloatable)
        self.toggleViewAction().setVisible(False)
        self.table, self.problem, self.count = RowsTable(store), ProblemLabel(), plain_label(role="muted", wrap=True)
        self.kind, self.row_filter = ChoiceControl(_KIND), ChoiceControl(_FILTER)
        self.add = small_button("Add", "Add a row, to type its values.", self._add)
        self.delete = small_button("Delete", "Delete the selected rows.", self._delete)
        self.export = small_button(
            "Save as CSV…", "Save the listed rows with their results, in this order.", self._save
        )
        self._lay_out()
        self.kind.edited.connect(source.choose)
        self.row_filter.edited.connect(self.set_filter)
        self.table.rows_model.problem_changed.connect(self.problem.show_problem)
        self.table.refreshed.connect(self._show_controls)
        source.changed.connect(self._show_results)
        self._columns = set(store.document.column_names)
        store.replaced.connect(self._list_all)

    def set_filter(self, row_filter: RowFilter) -> None:
        model = self.table.rows_model
        model.row_filter, model.listed_ids = row_filter, self._store.view_state.selection
        self.table.refresh()

    def list_selection(self) -> None:
        """List the selected rows with their held-out results, by which a lab has chosen them."""
        self._source.choose(ResultKind.HELD_OUT)
        self.table.rows_model.sort_key = None  # the lab has put them in order
        self.set_filter(RowFilter.SELECTED)
        self.table.scrollToTop()

    def set_wide(self, wide: bool) -> None:
        """A wide dock has its controls in one line, and a narrow one in three."""
        self._bar.setDirection(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom)

    def _lay_out(self) -> None:
        choices, buttons = QHBoxLayout(), QHBoxLayout()
        for control in (self.kind, self.row_filter):
            choices.addWidget(plain_label(control.parameter.title))
            choices.addWidget(control, 1)
            control.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.row_filter.box.setMinimumContentsLength(len(_OUTSIDE_TUBE))
        for button in (self.add, self.delete, self.export):
            buttons.addWidget(button)
        buttons.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self._bar = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        self._bar.addLayout(choices)
        self._bar.addWidget(self.count, 1)
        self._bar.addLayout(buttons)
        body = QWidget()
        column = QVBoxLayout(body)
        column.setContentsMargins(6, 2, 6, 4)
        column.setSpacing(4)
        column.addLayout(self._bar)
        column.addWidget(self.problem)
        column.addWidget(self.table, 1)
        self.setWidget(body)

    def _add(self) -> None:
        self.set_filter(RowFilter.ALL)
        store, count = self._store, len(self._store.document)
        if store.document.is_table:  # the canvas may show decision values, which are no position
            store.edit("Add row", lambda document: document.with_typical_row(store.view_state.current_class))
            store.select(np.arange(count, len(store.document)))
        else:
            self._add_point()
        self.table.setFocus()

    def _delete(self) -> None:
        rows = self._store.selected_rows
        self._store.edit("Delete points", lambda document: document.removed(rows))

    def _save(self) -> None:
        model = self.table.rows_model
        columns = () if model.results is None else model.results.columns
        self._save_csv("Save the table", "-results", partial(results_csv, model.document, columns, model.rows))

    def _list_all(self) -> None:
        """Another table starts unsorted and unfiltered. Other roles for the same columns only clear the selection."""
        model, previous = self.table.rows_model, self._columns
        self._columns = set(self._store.document.column_names)
        if previous != self._columns:
            model.sort_key = None
        if previous != self._columns or model.row_filter is RowFilter.SELECTED:
            model.row_filter = RowFilter.ALL

    def _show_results(self) -> None:
        self.table.rows_model.results = self._source.results
        self.table.refresh()

    def _show_controls(self) -> None:
        model, source, hidden = self.table.rows_model, self._source, self._store.view_state.solution_hidden
        self.kind.set_choices(_KINDS, source.unavailable)
        self.kind.show_value(source.kind)
        self.kind.setEnabled(not hidden)
        self.kind.setToolTip(tooltip("The solution is hidden." if hidden else ""))
        self.row_filter.set_choices(self._filter_titles(), self._unavailable_filters())
        self.row_filter.show_value(model.row_filter)
        self.count.setText(self._describe())
        self.add.setEnabled(not model.shows_test_set)
        self.delete.setEnabled(bool(model.selected.any()))
        results = model.results
        self.export.setEnabled(results is None or (results.document is model.document and not source.reason))

    def _filter_titles(self) -> dict[RowFilter, str]:
        return {
            RowFilter.ALL: "All rows",
            RowFilter.ERRORS: _ERROR_FILTERS[self._store.document.settings.task],
            RowFilter.SUPPORT: "Support vectors",
            RowFilter.SELECTED: "Selected rows",
        }

    def _unavailable_filters(self) -> dict[RowFilter, str]:
        model, reasons = self.table.rows_model, {}
        if model.results is None:
            reasons = dict.fromkeys((RowFilter.ERRORS, RowFilter.SUPPORT), "There are no results yet.")
        elif model.results.support is None:
            reasons[RowFilter.SUPPORT] = "The model has no support vectors among these rows."
        if model.shows_test_set:
            reasons[RowFilter.SELECTED] = "The rows of a test set cannot be selected."
        return reasons

    def _describe(self) -> str:
        model, results = self.table.rows_model, self.table.rows_model.results
        total, selected = format_count(len(model.document), "row"), int(model.selected.sum())
        text = total if len(model.rows) == len(model.document) else f"{len(model.rows):,} of {total}"
        text += f", {selected:,} selected." if selected else "."
        if self._source.reason or results is None:
            return f"{text} {self._source.reason}"
        if model.document.settings.task.is_regression:
            return f"{text} Predicted by {results.method}." if results.kind is ResultKind.HELD_OUT else text
        noun = "outlier" if model.document.settings.task.is_novelty else "error"
        return f"{text} {format_count(int(results.errors.sum()), noun)} in {results.method}."
