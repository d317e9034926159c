"""A preview of a table, with the roles of its columns and the other guesses open to change."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QSplitter,
    QTableView,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from ...engine.base.formatting import format_exact
from ...engine.base.wording import format_count
from ...engine.data.read_options import with_dialog_names
from ...engine.data.roles import Role
from ...engine.data.table import Column
from ...engine.formats.importing import ImportOptions, ImportResult, ImportSource, import_table
from ..panels.column_editor import INSTRUCTION, ROLE_TITLES, ColumnEditor, count_roles
from ..panels.progress import ProgressIndicator
from ..panels.table.view import fit_columns
from ..plots.table import Cell, ReadOnlyTable
from ..runtime.scheduling import StepRunner
from ..runtime.worker import LatestJobWorker
from ..theme import Theme, blend
from ..widgets import plain_label, resize_within_screen
from .import_form import ImportForm

_MOST_NOTES_SHARE = 0.4  # of the dialog's height; longer notes scroll
_CACHED_COLUMNS = 32


class ImportDialog(QDialog):
    """Reads the table again in the background whenever an option changes. `imported` is the latest result."""

    def __init__(self, parent: QWidget, theme: Theme, source: ImportSource, imported: ImportResult) -> None:
        super().__init__(parent)
        self._theme, self._source, self.imported = theme, source, imported
        self._texts = lru_cache(_CACHED_COLUMNS)(Column.texts)
        self.setWindowTitle(f"Import {source.name}")
        self.form, self.table, self._cells = ImportForm(), QTableView(), ReadOnlyTable(self)
        self.form.options_changed.connect(self._import_again)
        self.editor = ColumnEditor(theme)
        self.editor.role_chosen.connect(self.form.choose_role)
        self.editor.type_chosen.connect(self.form.choose_type)
        self.table.horizontalHeader().sectionClicked.connect(self._toggle_ignored)
        self.table.setModel(self._cells)
        self.table.setAccessibleName("Preview")
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().setDefaultSectionSize(round(22 * theme.zoom))
        self.summary, self.problem = plain_label(role="muted"), plain_label(role="problem", wrap=True)
        self.notes = QTextEdit(readOnly=True)
        self.notes.document().documentLayout().documentSizeChanged.connect(self._fit_notes)
        self.notes.setAccessibleName("What was assumed")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._progress = ProgressIndicator(self.reject)
        self._worker = LatestJobWorker(self)
        self._worker.finished.connect(self._show_result)
        self.finished.connect(self._worker.close)
        self._lay_out()
        self._opening = StepRunner(self)
        self.finished.connect(self._opening.stop)

    def _lay_out(self) -> None:
        tables = QSplitter(childrenCollapsible=False)
        tables.addWidget(self.editor)
        tables.addWidget(self.table)
        tables.setSizes([1000, 1000])
        instruction, last_row = plain_label(INSTRUCTION, wrap=True), QHBoxLayout()
        last_row.addWidget(self.summary, 1)
        last_row.addWidget(self.buttons)
        column = QVBoxLayout(self)
        for widget in (self.form, instruction, tables, self.problem, self.notes, self._progress):
            column.addWidget(widget)
        column.addLayout(last_row)
        column.setStretchFactor(tables, 1)
        resize_within_screen(self, QSize(1040, 650) * self._theme.zoom)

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

    def _toggle_ignored(self, index: int) -> None:
        excluded = self.imported.columns[index].role.role.is_excluded
        self.form.choose_role([index], Role.FEATURE if excluded else Role.IGNORED)

    def _fit_notes(self) -> None:
        needed = self.notes.document().size().height() + 2 * self.notes.frameWidth()
        self.notes.setFixedHeight(round(min(needed + 1, _MOST_NOTES_SHARE * self.height())))

    def _import_again(self, choices: ImportOptions) -> None:
        self.imported = replace(self.imported, choices=choices, document=None)
        self.buttons.button(QDialogButtonBox.StandardButton.Open).setEnabled(False)
        self._progress.show_progress()
        self._worker.submit(partial(import_table, self._source, choices))

    def _show_result(self, imported: ImportResult, latest: bool) -> None:
        if not latest:
            return
        self.imported, table = imported, imported.table
        self._progress.finish()
        self.editor.show_columns(imported.columns, self._theme)
        self.form.show_result(imported)
        self.notes.setPlainText(
            with_dialog_names("\n".join(imported.notes)) or "Nothing was assumed, changed or left out."
        )
        self.notes.setVisible(imported.document is not None)
        self.problem.setText(with_dialog_names(imported.problem or "\n".join(imported.doubts)))
        self.problem.setVisible(bool(self.problem.text()))
        roles = [column.role.role for column in imported.columns]
        self.summary.setText(f"{format_count(table.rows, 'row')}; {count_roles(roles)}" if table else "")
        self.buttons.button(QDialogButtonBox.StandardButton.Open).setEnabled(imported.document is not None)
        headings = [
            column.name if role is Role.FEATURE else f"{column.name}\n({ROLE_TITLES[role]})"
            for column, role in zip(imported.columns, roles, strict=True)
        ]
        self._cells.show_cells(table.rows if table else 0, headings, self._cell)
        fit_columns(self.table, self._theme.zoom)

    def _cell(self, row: int, index: int) -> Cell:
        assert self.imported.table is not None
        column, theme = self.imported.table.columns[index], self._theme
        value = column.values[row]
        role = self.imported.columns[index].role.role
        if np.isnan(value) and not role.is_excluded:
            return Cell("missing", blend(theme.paper, theme.warning, 0.2))
        tint = theme.accent if role is Role.TARGET else theme.muted
        shade = None if role is Role.FEATURE else blend(theme.paper, tint, 0.15)
        if role.is_excluded:
            return Cell(self._texts(column)[row], shade, Qt.AlignmentFlag.AlignLeft)
        if column.levels is None:
            return Cell(format_exact(value), shade, Qt.AlignmentFlag.AlignRight)
        return Cell(column.levels[int(value)], shade, Qt.AlignmentFlag.AlignLeft)
