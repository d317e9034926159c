"""A read-only table whose cells are made only when they are shown, and a view that fits its rows."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont, QIcon
from PySide6.QtWidgets import QTableView

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class Cell(NamedTuple):
    """The text and the look of one cell."""

    text: str
    background: str | None = None
    alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignHCenter
    bold: bool = False


class ReadOnlyTable(QAbstractTableModel):
    """A table model that asks a function for each cell."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._rows = 0
        self._headings: Sequence[str] = ()
        self._icons: Sequence[QIcon | None] = ()
        self._cell: Callable[[int, int], Cell] = lambda row, column: Cell("")

    def show_cells(
        self, rows: int, headings: Sequence[str], cell: Callable[[int, int], Cell], icons: Sequence[QIcon | None] = ()
    ) -> bool:
        """Show `cell(row, column)` in each cell. Return whether the table's shape changed."""
        reshaped = (rows, list(headings)) != (self._rows, list(self._headings))
        if reshaped:
            self.beginResetModel()
        self._rows, self._headings, self._cell, self._icons = rows, headings, cell, icons
        if reshaped:
            self.endResetModel()
        elif rows and headings:
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, len(headings) - 1))
        return reshaped

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == Qt.ItemDataRole.DisplayRole else None
        if role == Qt.ItemDataRole.DecorationRole and section < len(self._icons):
            return self._icons[section]
        return self._headings[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        return _ROLES[role](self._cell(index.row(), index.column()))


class FittedTableView(QTableView):
    """Its rows are `row_height` high, or as low as their text allows where that saves scrolling."""

    def __init__(self, model: ReadOnlyTable, row_height: int) -> None:
        super().__init__()
        self._row_height = row_height
        self.setModel(model)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        height = min(self._row_height, self.viewport().height() // max(1, self.model().rowCount()))
        self.verticalHeader().setDefaultSectionSize(
            height if height > self.fontMetrics().height() else self._row_height
        )


def _bold() -> QFont:
    font = QFont()
    font.setBold(True)
    return font


_ROLES: dict[int, Callable[[Cell], Any]] = {
    Qt.ItemDataRole.DisplayRole: lambda cell: cell.text,
    Qt.ItemDataRole.BackgroundRole: lambda cell: cell.background and QColor(cell.background),
    Qt.ItemDataRole.TextAlignmentRole: lambda cell: cell.alignment | Qt.AlignmentFlag.AlignVCenter,
    Qt.ItemDataRole.FontRole: lambda cell: _bold() if cell.bold else None,
}
