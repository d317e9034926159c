"""A preview of a table, with the guesses about it open to change."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QTableView, QVBoxLayout, QWidget

from ...engine.base.formatting import format_exact
from ...engine.base.parameters import Parameter
from ...engine.base.task import Task
from ...engine.formats.importing import ImportOptions, ImportResult, ImportSource, import_table
from ...engine.svm.settings import PARAMETERS
from ..panels.controls import ChoiceControl, SwitchControl
from ..panels.form import Form
from ..panels.progress import ProgressIndicator
from ..plots.table import Cell, ReadOnlyTable
from ..runtime.scheduling import StepRunner
from ..runtime.worker import LatestJobWorker
from ..theme import Theme, blend
from ..widgets import plain_label

_CHOICES = (
    Parameter("sheet", "Sheet", "The sheet of the workbook to read.", "choice", None),
    Parameter("decimal", "Decimal mark", "How to read a number such as 1,234.", "choice", None),
    Parameter("target", "Target", "The column to predict.", "choice", None),
    PARAMETERS["task"],
    Parameter("horizontal", "Horizontal axis", "The column on the horizontal axis.", "choice", None),
    Parameter("vertical", "Vertical axis", "The column on the vertical axis.", "choice", None),
)
_ALL_COLUMNS = Parameter(
    "all_columns", "Train on all columns", "Otherwise, only on those that are drawn.", "switch", False
)
_DECIMALS = {None: "Detect", ".": "Point: 1.5", ",": "Comma: 1,5"}
# A choice was made among what the earlier ones offered, so changing one of those resets it.
_DEPENDENTS = {
    "sheet": ("target", "task", "horizontal", "vertical"),
    "target": ("task", "horizontal", "vertical"),
    "task": ("vertical",),
}


class ImportDialog(QDialog):
    """Reads the table again in the background whenever an option changes. `imported` is the latest result."""

    def __init__(self, parent: QWidget, theme: Theme, source: ImportSource, imported: ImportResult) -> None:
        super().__init__(parent)
        self._theme, self._source, self.imported = theme, source, imported
        self.setWindowTitle(f"Import {source.name}")
        self.form, self.table, self._cells = Form(2), QTableView(), ReadOnlyTable(self)
        self._choices = {parameter.name: ChoiceControl(parameter) for parameter in _CHOICES}
        for name, control in (*self._choices.items(), ("all_columns", SwitchControl(_ALL_COLUMNS))):
            self.form.add(control, partial(self._set_option, name))
        self.table.setModel(self._cells)
        self.table.setAccessibleName("Preview")
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().setDefaultSectionSize(22)
        self.summary, self.problem = plain_label(role="muted"), plain_label(role="problem", wrap=True)
        self.notes = QPlainTextEdit(readOnly=True)
        self.notes.setAccessibleName("What was assumed")
        self.notes.setMaximumHeight(110)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._progress = ProgressIndicator(self.reject)
        self._worker = LatestJobWorker(self)
        self._worker.finished.connect(self._show_result)
        self.finished.connect(self._worker.close)
        column = QVBoxLayout(self)
        for widget in (self.form, self.summary, self.table, self.notes, self.problem, self._progress, self.buttons):
            column.addWidget(widget)
        self.resize(820, 560)
        self._opening = StepRunner(self)
        self.finished.connect(self._opening.stop)

    def open_in_steps(self) -> None:
        """Fill and show the dialog over several events, since doing it at once would stall the window."""
        self._opening.start(self._open_steps())

    def _open_steps(self) -> Iterator[None]:
        self._show_result(self.imported, True)
        yield
        self.ensurePolished()
        yield
        self.open()

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def _set_option(self, name: str, value: Any) -> None:
        old = self.imported.choices
        changes: dict[str, Any] = dict.fromkeys(_DEPENDENTS.get(name, ())) | {name: value}
        if (name, value) in (("horizontal", old.vertical), ("vertical", old.horizontal)):
            changes |= {"horizontal": old.vertical, "vertical": old.horizontal}
        choices: ImportOptions = replace(old, **changes)
        self.imported = replace(self.imported, choices=choices, document=None)
        self.buttons.button(QDialogButtonBox.StandardButton.Open).setEnabled(False)
        self._progress.show_progress()
        self._worker.submit(partial(import_table, self._source, choices))

    def _show_result(self, imported: ImportResult, latest: bool) -> None:
        if not latest:
            return
        self.imported, choices, table = imported, imported.choices, imported.table
        self._progress.finish()
        columns = [column.name for column in table.columns] if table else []
        available = {
            "sheet": imported.sheets,
            "target": columns,
            "horizontal": imported.drawable,
            "vertical": imported.drawable,
        }
        for name, names in available.items():
            self._choices[name].set_choices(dict(zip(names, names, strict=True)))
        self._choices["decimal"].set_choices(_DECIMALS)
        for name, control in self.form.controls.items():
            control.show_value(getattr(choices, name))
        self.form.show_rows(
            {name for name, names in available.items() if not names}
            | ({"vertical"} if choices.task is Task.REGRESS else set())
        )
        self.notes.setPlainText("\n".join(imported.notes) or "Nothing was assumed, changed or left out.")
        self.notes.setVisible(imported.document is not None)
        self.problem.setText(imported.problem)
        self.problem.setVisible(bool(imported.problem))
        self.summary.setText(f"{table.rows:,} rows and {len(columns):,} columns" if table else "")
        self.buttons.button(QDialogButtonBox.StandardButton.Open).setEnabled(imported.document is not None)
        roles = {choices.horizontal: "horizontal", choices.vertical: "vertical", choices.target: "target"}
        headings = [f"{name}\n({roles[name]})" if name in roles else name for name in columns]
        self._cells.show_cells(table.rows if table else 0, headings, self._cell)
        metrics = self.table.fontMetrics()
        for index, name in enumerate(columns[:200]):
            self.table.setColumnWidth(index, min(max(metrics.horizontalAdvance(name) + 24, 96), 240))

    def _cell(self, row: int, index: int) -> Cell:
        assert self.imported.table is not None
        column, theme = self.imported.table.columns[index], self._theme
        value = column.values[row]
        if np.isnan(value):
            return Cell("missing", blend(theme.paper, theme.warning, 0.2))
        shade = blend(theme.paper, theme.accent, 0.15) if column.name == self.imported.choices.target else None
        if column.levels is None:
            return Cell(format_exact(value), shade, Qt.AlignmentFlag.AlignRight)
        return Cell(column.levels[int(value)], shade, Qt.AlignmentFlag.AlignLeft)
