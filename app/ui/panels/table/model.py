"""The rows of a document and their results as a table model, filtered and sorted."""

from enum import Enum, auto
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QColor, QImage

from ....engine.base.arrays import Bools, Ints
from ....engine.base.errors import SvmLabError
from ....engine.data.roles import Role
from ....engine.document import cells
from ....engine.formats.result_images import PixelGrid
from ....engine.formats.results import ResultColumn, ResultKind, RowResults, sort_rows
from ...plots.table import Index
from ...store import Store
from ...theme import blend
from ...widgets import tooltip
from ..column_editor import ROLE_HELP, ROLE_TITLES
from .images import image_tooltip, row_image

_Data = Qt.ItemDataRole
_ROOT = QModelIndex()
_LONG_NUMBER = "−0.00000"
THUMBNAIL_PIXELS, _IMAGE_PIXELS = 20, 112

ShownColumn = int | ResultColumn  # a column of the document, as `cells` numbers them, or a result


def sampled_rows(count: int) -> range:
    """A few rows, evenly spread and including the last, so that measuring a long table takes no longer."""
    return range(count - 1, -1, -(1 + count // 16))


class RowFilter(Enum):
    """Which rows the table lists."""

    ALL = auto()
    ERRORS = auto()
    SUPPORT = auto()
    SELECTED = auto()


class RowsModel(QAbstractTableModel):
    """Formats only the cells that are asked for. `rows` are the document's rows that it lists, in their order."""

    problem_changed = Signal(str)  # what is wrong with the text that was typed, or ""
    shrinking = Signal(int)  # the number of rows that it is about to have

    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self.document = store, store.document
        self.results: RowResults | None = None  # they may be those of an earlier document
        self.row_filter = RowFilter.ALL
        self.listed_ids: tuple[int, ...] = ()  # for RowFilter.SELECTED, in order; a click in the table keeps them
        self.sort_key: tuple[int | str, bool] | None = None  # a document's heading or a result's place, and descending
        self.rows: Ints = np.arange(0)
        self.selected: Bools = np.zeros(0, dtype=bool)  # for each row of the document
        self.columns: list[ShownColumn] = []
        self.titles: list[str] = []
        self.pixel_grid = PixelGrid.find(self.document)
        self._listing: tuple[object, ...] = ()  # all that `rows` depend on
        self.refresh()

    @property
    def shows_test_set(self) -> bool:
        """Whether the rows are a test set's, which can be neither edited nor selected."""
        return self.results is not None and self.results.kind is ResultKind.TEST

    @property
    def has_results(self) -> bool:
        """Whether the results belong to these rows."""
        return self.results is not None and self.results.document.ids is self.document.ids

    @property
    def sorted_section(self) -> int:
        """The position of the column that the rows are sorted by, or -1."""
        return self._section_of_sort_key(self.columns, self.titles)

    def key_of(self, section: int) -> int | str:
        """What identifies a column while others come and go."""
        column = self.columns[section]
        if self.results is not None and isinstance(column, ResultColumn):
            return self.results.columns.index(column)
        return self.titles[section]

    def sample_texts(self, section: int) -> list[str]:
        """Texts that a column should have room for, whatever the filter lists and wherever a point is dragged."""
        column, document = self.columns[section], self.document
        if isinstance(column, ResultColumn):
            return [f"{level} ✗" for level in column.column.levels or ()] or [_LONG_NUMBER]
        if (levels := cells.choices_in(document, column)) is not None:
            return [levels[row] for row in sampled_rows(len(levels))]
        if not document.is_table and column != cells.WEIGHT_COLUMN:
            return [_LONG_NUMBER]
        return [cells.cell_text(document, row, column) for row in sampled_rows(len(document))]

    def refresh(self) -> None:
        old, results = self.document, self.results
        self.document = document = results.document if results and self.shows_test_set else self._store.document
        if document.values is not old.values or document.settings.task is not old.settings.task:
            self.pixel_grid = PixelGrid.find(document)
        before, after = cells.column_groups(document)
        if document.weights is None and not (document.is_table or self.shows_test_set):  # so that one can be typed
            after = [cells.WEIGHT_COLUMN, *after]
        columns: list[ShownColumn] = [*before, *(results.columns if results else ()), *after]
        titles = [cells.heading(document, each) if isinstance(each, int) else each.title for each in columns]
        same_rows = document.ids is old.ids
        listed = self.listed_ids if self.row_filter is RowFilter.SELECTED else ()
        rows, listing = self.rows, (document, results, self.row_filter, listed, self.sort_key)
        # Rows stay in place during a drag, which must not wait for sorting.
        if listing != self._listing and not (same_rows and self._store.in_gesture):
            rows, self._listing = self._listed_rows(columns, titles), listing
        # A reset also closes an open editor, whose cell may now be another.
        reshaped = not same_rows or titles != self.titles or not np.array_equal(rows, self.rows)
        if len(rows) < len(self.rows):
            self.shrinking.emit(len(rows))
        if reshaped:
            self.beginResetModel()
        self.columns, self.titles, self.rows = columns, titles, rows
        self.selected = np.zeros(len(document), dtype=bool)
        if not self.shows_test_set:
            self.selected[self._store.selected_rows] = True
        if reshaped:
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        column = self.columns[index.column()]
        if isinstance(column, int) and not self.shows_test_set and not cells.role_of(self.document, column).is_excluded:
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsEditable
        return Qt.ItemFlag.ItemIsEnabled

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Data.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return int(self.rows[section]) + 1 if role == _Data.DisplayRole and section < len(self.rows) else None
        if role == _Data.DisplayRole:
            return self.titles[section]
        if role != _Data.ToolTipRole:
            return None
        if isinstance(column := self.columns[section], ResultColumn):
            return tooltip(f"{column.help} Click to sort.")
        if column == cells.WEIGHT_COLUMN:
            return tooltip(f"{ROLE_HELP[Role.WEIGHT]} Click to sort.")
        use = ROLE_TITLES[cells.role_of(self.document, column)]
        return tooltip(f"{self.titles[section]} ({use}). Click to sort, or right-click to change its role.")

    def data(self, index: Index, role: int = _Data.DisplayRole) -> Any:
        if self.pixel_grid is not None and role in (_Data.ToolTipRole, _Data.DecorationRole):
            return self._picture(self.pixel_grid, index, role)
        if role == _Data.ToolTipRole:  # every digit, where the cell is too narrow for them
            return tooltip(self.data(index, _Data.EditRole))
        if role not in _ANSWERED:
            return None
        row, column = int(self.rows[index.row()]), self.columns[index.column()]
        if role == _Data.BackgroundRole:
            return self._background(row, column)
        if role == _Data.ForegroundRole:
            return QColor(self._store.view_state.theme.muted) if self._is_muted(column) else None
        levels = cells.choices_in(self.document, column) if isinstance(column, int) else column.column.levels
        if role == _Data.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignRight if levels is None else Qt.AlignmentFlag.AlignHCenter
            return side | Qt.AlignmentFlag.AlignVCenter
        if isinstance(column, int):
            return cells.cell_text(self.document, row, column, exact=role == _Data.EditRole)
        if not self.has_results:
            return "…"
        text = cells.value_text(float(column.column.values[row]), levels, exact=role == _Data.EditRole)
        return f"{text} ✗" if self.document.settings.task.is_classification and self._is_error(row, column) else text

    def setData(self, index: Index, value: Any, role: int = _Data.EditRole) -> bool:
        column = self.columns[index.column()]
        assert isinstance(column, int), "results are not editable"
        try:
            document = cells.with_cell(self._store.document, int(self.rows[index.row()]), column, str(value))
        except SvmLabError as error:
            self.problem_changed.emit(str(error))
            return False
        self.problem_changed.emit("")
        self._store.commit(document, "Edit point")
        return True

    def _picture(self, grid: PixelGrid, index: Index, role: int) -> QImage | str | None:
        """A thumbnail of the row in its first cell, and a larger image in every cell's tooltip."""
        if role == _Data.DecorationRole and index.column():
            return None
        shades, zoom = grid.image(self.document, int(self.rows[index.row()])), self._store.view_state.theme.zoom
        if role == _Data.DecorationRole:
            return row_image(shades, round(THUMBNAIL_PIXELS * zoom))
        caption = f"{self.titles[index.column()]}: {self.data(index, _Data.EditRole)}"
        return image_tooltip(row_image(shades, round(_IMAGE_PIXELS * zoom)), caption)

    def _is_error(self, row: int, column: ShownColumn) -> bool:
        """Whether this is the prediction of a misclassified row, or of an outlier."""
        results = self.results
        if results is None or column is not results.columns[0] or not self.has_results:
            return False
        return not self.document.settings.task.is_regression and bool(results.errors[row])

    def _is_muted(self, column: ShownColumn) -> bool:
        if isinstance(column, int):
            return cells.role_of(self.document, column) is Role.IGNORED
        return self.results is not None and self.results.document is not self.document and not self._store.in_gesture

    def _background(self, row: int, column: ShownColumn) -> QColor | None:
        theme = self._store.view_state.theme
        if self._is_error(row, column):
            return QColor(blend(theme.paper, theme.warning, 0.25))
        if self.selected[row]:
            return QColor(blend(theme.paper, theme.accent, 0.25))
        return None if isinstance(column, int) else QColor(blend(theme.paper, theme.muted, 0.08))

    def _section_of_sort_key(self, columns: list[ShownColumn], titles: list[str]) -> int:
        key = None if self.sort_key is None else self.sort_key[0]
        if isinstance(key, int):
            places = [section for section, column in enumerate(columns) if isinstance(column, ResultColumn)]
            return places[key] if key < len(places) else -1
        return next((j for j, column in enumerate(columns) if isinstance(column, int) and titles[j] == key), -1)

    def _listed_rows(self, columns: list[ShownColumn], titles: list[str]) -> Ints:
        rows, section = self._filtered_rows(), self._section_of_sort_key(columns, titles)
        if self.sort_key is None or section < 0:
            return rows
        if isinstance(column := columns[section], int):
            return sort_rows(rows, cells.whole_column(self.document, column), self.sort_key[1])
        return sort_rows(rows, column.column, self.sort_key[1]) if self.has_results else rows

    def _filtered_rows(self) -> Ints:
        if self.row_filter is RowFilter.SELECTED and not self.shows_test_set:
            rows = self.document.rows_of(np.array(self.listed_ids, dtype=np.int64))
            return rows[rows >= 0]
        if self.results is not None and self.row_filter in (RowFilter.ERRORS, RowFilter.SUPPORT):
            kept = self.results.errors if self.row_filter is RowFilter.ERRORS else self.results.support
            if kept is not None:  # by id, so that the list holds still while a deleted row is trained away
                rows = self.document.rows_of(self.results.document.ids[kept])
                return rows[rows >= 0]
        return np.arange(len(self.document))


_ANSWERED = frozenset(
    {_Data.DisplayRole, _Data.EditRole, _Data.BackgroundRole, _Data.ForegroundRole, _Data.TextAlignmentRole}
)
