"""A read-only table of predictions, followed by the columns that they were made from."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView

from ...engine.data.table import Column
from ...engine.document.cells import value_text
from ...engine.formats.predictions import Predictions
from ...engine.formats.results import sort_rows
from ..panels.table.view import fit_columns, next_sort_order, show_sort_order
from ..plots.table import Cell, ReadOnlyTable
from ..theme import LIGHT, Theme, blend

_CACHED_COLUMNS = 32  # more than are seen at once


class PredictionsTable(QTableView):
    """A click on a heading sorts by that column."""

    def __init__(self) -> None:
        super().__init__()
        self._cells, self._theme = ReadOnlyTable(self), LIGHT
        self._columns: list[Column] = []
        self._results, self._rows = 0, np.arange(0)
        self._sorted_by: tuple[int, bool | None] = -1, None
        self._texts: Callable[[Column], list[str]] = Column.texts
        self.setModel(self._cells)
        self.setAccessibleName("Predictions")
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()  # its numbers would not follow the sorting
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().sectionClicked.connect(self._sort)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.verticalHeader().setDefaultSectionSize(round(23 * theme.zoom))
        self.viewport().update()

    def show_predictions(self, predictions: Predictions | None) -> None:
        results = [] if predictions is None else predictions.shown_columns
        self._columns = [] if predictions is None else [*results, *predictions.table.columns]
        self._results, self._texts = len(results), lru_cache(_CACHED_COLUMNS)(Column.texts)
        self._show(-1, None)
        fit_columns(self, self._theme.zoom)

    def _sort(self, section: int) -> None:
        descending = next_sort_order(self._sorted_by[1] if section == self._sorted_by[0] else None)
        self._show(-1 if descending is None else section, descending)

    def _show(self, section: int, descending: bool | None) -> None:
        self._sorted_by, self._rows = (
            (section, descending),
            np.arange(len(self._columns[0].values) if self._columns else 0),
        )
        if descending is not None:
            self._rows = sort_rows(self._rows, self._columns[section], descending)
        self._cells.show_cells(len(self._rows), [column.name for column in self._columns], self._cell)
        show_sort_order(self.horizontalHeader(), section, descending)

    def _cell(self, position: int, section: int) -> Cell:
        column, row = self._columns[section], int(self._rows[position])
        side = Qt.AlignmentFlag.AlignRight if column.levels is None else Qt.AlignmentFlag.AlignHCenter
        if section < self._results:
            shade = blend(self._theme.paper, self._theme.accent, 0.15)
            return Cell(value_text(float(column.values[row]), column.levels), shade, side, bold=section == 0)
        return Cell(self._texts(column)[row], None, side)
