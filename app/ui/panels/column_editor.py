"""The list of a table's columns, each with its role and type. The import dialog and Data > Columns share it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from ...engine.base.wording import format_count
from ...engine.data.roles import ColumnSummary, Role
from ..plots.table import Index
from ..theme import Theme, blend
from ..widgets import tooltip

ROLE_TITLES = {
    Role.FEATURE: "Feature",
    Role.TARGET: "Target",
    Role.WEIGHT: "Weight",
    Role.IGNORED: "Ignored",
    Role.ID: "ID",
}
INSTRUCTION = "Untick a column to leave it out of the model. Click a role or a type to change it."
NAME, ROLE, TYPE, VALUES = range(4)
ROLE_HELP = {
    Role.FEATURE: "The model learns from this column.",
    Role.TARGET: "The model predicts this column.",
    Role.WEIGHT: "How much each row counts: 2 is a repeated row, and 0 an absent one. It is not needed to predict.",
    Role.IGNORED: "The column is kept, but the model does not see it.",
    Role.ID: "The column names the rows. It is shown first, and the model does not see it.",
}
_TYPE_TITLES = {False: "Number", True: "Category"}
_TYPE_HELP = {
    False: "The values are quantities. A numeric target is predicted by regression.",
    True: "The values are names. A feature gets one 0/1 column for each, and a target is classified.",
}
_HEADINGS = ("Column", "Role", "Type", "Values")
_Data = Qt.ItemDataRole
_ROOT = QModelIndex()


def add_role_actions(menu: QMenu, column: ColumnSummary, choose: Callable[[Role], object]) -> None:
    menu.setToolTipsVisible(True)
    for role, title in ROLE_TITLES.items():
        action = menu.addAction(title, partial(choose, role))
        action.setCheckable(True)
        action.setChecked(role is column.role.role)
        objection = _objection_to(role, column)
        action.setEnabled(not objection)
        action.setToolTip(objection or ROLE_HELP[role])


def _objection_to(role: Role, column: ColumnSummary) -> str:
    if column.role.role is Role.TARGET and role is not Role.TARGET:
        return "Make another column the target first."
    return "This column holds text, and weights are numbers." if role is Role.WEIGHT and column.holds_text else ""


def add_type_actions(menu: QMenu, column: ColumnSummary, choose: Callable[[bool], object]) -> None:
    menu.setToolTipsVisible(True)
    for categorical, title in _TYPE_TITLES.items():
        action = menu.addAction(title, partial(choose, categorical))
        action.setCheckable(True)
        action.setChecked(categorical == column.role.categorical)
        action.setEnabled(column.role.role is not Role.WEIGHT if categorical else not column.holds_text)
        objection = "Weights are numbers." if categorical else "This column holds text."
        action.setToolTip(_TYPE_HELP[categorical] if action.isEnabled() else objection)


def count_roles(roles: Sequence[Role]) -> str:
    """Such as "12 features, 1 ignored, 1 ID"."""
    parts = [format_count(roles.count(Role.FEATURE), "feature")]
    if Role.WEIGHT in roles:
        parts.append("weights")
    if ignored := roles.count(Role.IGNORED):
        parts.append(f"{ignored:,} ignored")
    if ids := roles.count(Role.ID):
        parts.append(format_count(ids, "ID"))
    return ", ".join(parts)


class _ColumnsModel(QAbstractTableModel):
    """A row for each column. The tick says whether the model uses it."""

    ticked = Signal(int, bool)

    def __init__(self, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self.theme = theme
        self.columns: Sequence[ColumnSummary] = ()

    def show_columns(self, columns: Sequence[ColumnSummary]) -> None:
        if len(columns) != len(self.columns):
            self.beginResetModel()
            self.columns = columns
            self.endResetModel()
        elif columns:
            self.columns = columns
            self.dataChanged.emit(self.index(0, 0), self.index(len(columns) - 1, VALUES))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Data.DisplayRole) -> Any:
        return _HEADINGS[section] if role == _Data.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == NAME else flags

    def data(self, index: Index, role: int = _Data.DisplayRole) -> Any:
        column, theme = self.columns[index.row()], self.theme
        use, categorical = column.role.role, column.role.categorical
        values = f"{column.missing:,} missing; {column.values}" if column.missing else column.values
        if role == _Data.DisplayRole:
            return (column.name, ROLE_TITLES[use], _TYPE_TITLES[categorical], values)[index.column()]
        if role == _Data.ToolTipRole:
            return tooltip((column.name, ROLE_HELP[use], _TYPE_HELP[categorical], values)[index.column()])
        if role == _Data.CheckStateRole and index.column() == NAME:
            return Qt.CheckState.Unchecked if use.is_excluded else Qt.CheckState.Checked
        if role == _Data.ForegroundRole and (use.is_excluded or index.column() == VALUES):
            return QColor(theme.muted)
        if role == _Data.BackgroundRole and use is Role.TARGET:
            return QColor(blend(theme.paper, theme.accent, 0.15))
        if role == _Data.FontRole and use is Role.TARGET and index.column() in (NAME, ROLE):
            font = QFont()
            font.setBold(True)
            return font
        return None

    def setData(self, index: Index, value: Any, role: int = _Data.EditRole) -> bool:
        if role == _Data.CheckStateRole:
            self.ticked.emit(index.row(), Qt.CheckState(value) == Qt.CheckState.Checked)
        return False  # the owner shows the outcome, which may be a refusal


class _DropDownDelegate(QStyledItemDelegate):
    """Marks a cell that opens a menu. A combo box in each would be too slow for thousands of columns."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        arrow, size = QStyleOptionViewItem(option), option.fontMetrics.height()
        arrow.rect = option.rect.adjusted(option.rect.width() - size - 2, size // 4, -size // 4, -size // 4)
        option.widget.style().drawPrimitive(QStyle.PrimitiveElement.PE_IndicatorArrowDown, arrow, painter)


class ColumnEditor(QTableView):
    """Emits what the user chooses for a column, or for all that are selected, and shows only what it is given."""

    role_chosen = Signal(object, object)  # the columns' positions, and a Role
    type_chosen = Signal(object, bool)  # the columns' positions, and whether they are categorical

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._model, self.menu = _ColumnsModel(theme, self), QMenu(self)
        self._model.ticked.connect(self._ticked)
        self.setModel(self._model)
        for column in (ROLE, TYPE):
            self.setItemDelegateForColumn(column, _DropDownDelegate(self))
        self.setAccessibleName("Columns and their roles")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    @property
    def columns(self) -> Sequence[ColumnSummary]:
        return self._model.columns

    def show_columns(self, columns: Sequence[ColumnSummary], theme: Theme) -> None:
        self._model.theme = theme
        self._model.show_columns(columns)
        self.verticalHeader().setDefaultSectionSize(round(24 * theme.zoom))
        longest = max((self.fontMetrics().horizontalAdvance(column.name) for column in columns[:200]), default=0)
        name_pixels = min(max(longest / theme.zoom + 48, 110), 220)
        for column, pixels in ((NAME, name_pixels), (ROLE, 86), (TYPE, 94)):
            self.setColumnWidth(column, round(pixels * theme.zoom))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.column() in (ROLE, TYPE) and event.modifiers() == Qt.KeyboardModifier.NoModifier:
            self._open_menu(index)  # which keeps a selection of several columns
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().column() in (ROLE, TYPE):
            self._open_menu(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _affected(self, row: int) -> list[int]:
        """The selected columns but the target, if this is one of them, and otherwise this one alone."""
        selected = [index.row() for index in self.selectionModel().selectedRows()]
        others = [each for each in selected if self.columns[each].role.role is not Role.TARGET]
        return sorted(others) if row in others else [row]

    def _ticked(self, row: int, used: bool) -> None:
        self.role_chosen.emit(self._affected(row), Role.FEATURE if used else Role.IGNORED)

    def _open_menu(self, index: QModelIndex) -> None:
        row, rows = index.row(), self._affected(index.row())
        self.menu.clear()
        if index.column() == ROLE:
            add_role_actions(self.menu, self.columns[row], partial(self._choose_role, row, rows))
        else:
            add_type_actions(self.menu, self.columns[row], partial(self.type_chosen.emit, rows))
        self.menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft() + QPoint(0, 1)))

    def _choose_role(self, row: int, rows: list[int], role: Role) -> None:
        self.role_chosen.emit([row] if role in (Role.TARGET, Role.WEIGHT) else rows, role)
