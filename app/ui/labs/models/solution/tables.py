"""The table of the points and the Gram matrix, in type as large as their room allows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QObject, Qt, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QHeaderView, QTableView

from .....engine.base.arrays import Bools, Ints
from .....engine.labs.models.solution.result import SolutionResult
from .....engine.labs.models.solution.tables import table_columns
from ....plots.table import Cell, ReadOnlyTable
from ....theme import Theme, blend
from ....widgets import set_help, tooltip

_SIZES = (22, 20, 18, 16, 15, 14, 13, 12)  # of the type, in pixels
_ROW_HEIGHT = 1.55  # in units of the type's size
_MEASURED_ROWS = 16
_MOST_SELECTED = 2000  # runs of rows, past which marking a selection would slow a drag


class _Cells(ReadOnlyTable):
    """Adds tooltips to the columns, and names to the rows."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.column_help: Sequence[str] = ()
        self.row_names: Sequence[str] = ()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return (
                self.row_names[section]
                if role == Qt.ItemDataRole.DisplayRole and section < len(self.row_names)
                else None
            )
        if role == Qt.ItemDataRole.ToolTipRole and section < len(self.column_help):
            return tooltip(self.column_help[section])
        return super().headerData(section, orientation, role)


class _FittedTable(QTableView):
    """A read-only table that lays itself out again whenever its cells or its size change."""

    points_chosen = Signal(object)  # their indices in the result

    def __init__(self, theme: Theme, name: str, help_text: str) -> None:
        super().__init__()
        self._theme, self.cells = theme, _Cells(self)
        self.type_size = 0
        self.setModel(self.cells)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setMinimumSectionSize(1)
            header.setHighlightSections(False)
            header.setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        set_help(self, name, help_text)

    def text_at(self, row: int, column: int) -> str:
        return str(self.cells.index(row, column).data())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        raise NotImplementedError

    def _metrics(self, pixels: int) -> QFontMetrics:
        font = self._theme.font(bold=True)
        font.setPixelSize(pixels)
        return QFontMetrics(font)

    def _set_type_size(self, pixels: int) -> None:
        if pixels != self.type_size:
            self.type_size, theme = pixels, self._theme
            self.setStyleSheet(
                f"QTableView, QHeaderView {{ font-size: {pixels}px; background: {theme.paper}; }}"
                f"QTableView {{ gridline-color: {theme.line}; }}"
                f"QHeaderView::section {{ background: {theme.panel}; border: 0; padding: 0; }}"
                f"QTableCornerButton::section {{ background: {theme.panel}; border: 0; }}"
            )


class PointTable(_FittedTable):
    """Each point's y, alpha, slack, y f and KKT case. Its selected rows are the canvas's selected points."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme, "Table of the points", "Select rows to find their points on the canvas.")
        self.indices: Ints = np.zeros(0, dtype=np.int64)  # of each row's point in the result
        self._following = False
        self.verticalHeader().hide()
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.selectionModel().selectionChanged.connect(self._report_selection)

    def show_points(self, result: SolutionResult, *, support_only: bool, hides_solution: bool) -> None:
        exercise, theme = result.exercise, self._theme
        columns, coef = table_columns(exercise), exercise.optimum.coef
        indices = exercise.optimum.support if support_only and not hides_solution else np.arange(len(coef))

        def cell(row: int, column: int) -> Cell:
            index = int(indices[row])
            if hides_solution and not columns[column].is_given:
                return Cell("?")
            tinted = columns[column].shows_class
            colour = blend(theme.paper, theme.colour(int(result.labels[index])), theme.tint) if tinted else None
            bold = columns[column].shows_support and bool(coef[index])
            return Cell(columns[column].cell(index), colour, bold=bold)

        self.indices, self.cells.column_help = indices, [column.help for column in columns]
        self.cells.show_cells(len(indices), [column.title for column in columns], cell)
        self._fit()

    def show_selection(self, selected: Bools, *, scroll: bool) -> None:
        """Mark the rows of the selected points, without reporting that as the user's choice."""
        edges = np.flatnonzero(np.diff(selected[self.indices], prepend=False, append=False)).reshape(-1, 2)
        selection, last_column = QItemSelection(), self.cells.columnCount() - 1
        for first, end in edges[:_MOST_SELECTED].tolist():
            selection.select(self.cells.index(first, 0), self.cells.index(end - 1, last_column))
        self._following = True
        try:
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        finally:
            self._following = False
        if scroll and len(edges):
            self.scrollTo(self.cells.index(int(edges[0, 0]), 0))

    def _report_selection(self) -> None:
        if not self._following:
            selection = self.selectionModel().selection()
            parts = map(selection.at, range(selection.count()))
            runs = [self.indices[part.top() : part.bottom() + 1] for part in parts]
            self.points_chosen.emit(np.unique(np.concatenate([self.indices[:0], *runs])))

    def _fit(self) -> None:
        rows, columns, zoom = self.cells.rowCount(), range(self.cells.columnCount()), self._theme.zoom
        if not columns:
            return
        first = max(self.rowAt(0), 0) if rows > _MEASURED_ROWS else 0
        sample = range(first, min(rows, first + _MEASURED_ROWS))
        reference = self._metrics(100)
        texts = (
            [self.cells.headerData(column, Qt.Orientation.Horizontal), *(self.text_at(row, column) for row in sample)]
            for column in columns
        )
        widths = np.array([max(map(reference.horizontalAdvance, each)) / 100 + 0.7 for each in texts])
        if rows > _MEASURED_ROWS:  # rows that are not measured may be longer
            widths[:-1] = np.maximum(
                widths[:-1], [0.7 * len(str(self.indices[-1] + 1)) + 0.7, *[3.5] * (len(widths) - 2)]
            )
        for size in _SIZES:
            pixels = round(size * zoom)
            height = round(_ROW_HEIGHT * pixels)
            scrolls = (rows + 1) * height > self.height()
            room = self.width() - (self.verticalScrollBar().sizeHint().width() + 1 if scrolls else 0)
            if widths.sum() * pixels <= room and (not scrolls or (rows > _MEASURED_ROWS and size <= 14)):
                break
        self._set_type_size(pixels)
        self.horizontalHeader().setFixedHeight(height)
        self.verticalHeader().setDefaultSectionSize(height)
        spare = max(room - widths.sum() * pixels, 0.0) / len(widths)
        for column in columns:
            self.setColumnWidth(column, int(widths[column] * pixels + spare))


class GramTable(_FittedTable):
    """K of each pair of points, in square cells that are shaded by their values."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme, "Gram matrix", "K of each pair of points. Click a cell to select the two points.")
        self._longest = "0"
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setCornerButtonEnabled(False)
        self.pressed.connect(lambda index: self.points_chosen.emit(np.unique([index.row(), index.column()])))

    def show_matrix(self, result: SolutionResult, selected: Bools) -> None:
        theme, gram = self._theme, result.gram
        largest = float(np.abs(gram.values).max()) or 1.0

        def cell(row: int, column: int) -> Cell:
            value = float(gram.values[row, column])
            chosen = int(selected[row]) + int(selected[column])
            shade = blend(theme.paper, theme.colour(2 if value > 0 else 3), round(0.55 * abs(value) / largest, 2))
            return Cell(gram.text(value), blend(shade, theme.accent, 0.18 * chosen), bold=chosen == 2)

        self._longest = max(map(gram.text, gram.values[:_MEASURED_ROWS, :_MEASURED_ROWS].ravel().tolist()), key=len)
        self.cells.row_names = names = [str(result.exercise.label(index)) for index in gram.indices]
        self.cells.show_cells(len(names), names, cell)
        self._fit()

    def _fit(self) -> None:
        count, zoom = self.cells.rowCount(), self._theme.zoom
        ems = max(self._metrics(100).horizontalAdvance(self._longest) / 100 + 0.5, 2.0)
        side = int(max(min(self.width(), self.height(), 110 * zoom * (count + 0.6)) / (count + 0.6), ems * 10 * zoom))
        self._set_type_size(min(int(side / ems), round(30 * zoom)))
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setDefaultSectionSize(side)
        self.horizontalHeader().setFixedHeight(int(0.6 * side))
        self.verticalHeader().setFixedWidth(int(0.6 * side))
