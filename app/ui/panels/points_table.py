"""An editable table of the points."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QEvent, QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDockWidget,
    QHBoxLayout,
    QHeaderView,
    QStyledItemDelegate,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from ...engine.base.errors import SvmLabError
from ...engine.base.wording import format_count
from ...engine.document.cells import cell_text, choices_in, with_cell
from ..plots.table import Index
from ..store import Store
from ..theme import blend
from ..widgets import ElidedLabel, plain_label, small_button

Role = Qt.ItemDataRole
Modifiers = Qt.KeyboardModifier
_ROOT = QModelIndex()
_COLUMN_PIXELS = 78


def headings(document: Any) -> list[str]:
    names = [feature.name for feature in document.features]
    return names if document.settings.task.is_regression else [*names, document.target]


class PointsModel(QAbstractTableModel):
    """The document as a table model, which formats only the cells that are asked for."""

    problem_changed = Signal(str)  # what is wrong with the text that was typed, or ""

    def __init__(self, store: Store, parent: QWidget) -> None:
        super().__init__(parent)
        self._store, self.document = store, store.document
        self._headings = headings(self.document)
        self.selected = np.zeros(len(self.document), dtype=bool)

    def refresh(self) -> None:
        document, names = self._store.document, headings(self._store.document)
        # A reset also closes an open editor, whose row may now be another point.
        reshaped = document.ids is not self.document.ids or names != self._headings
        if reshaped:
            self.beginResetModel()
        self.document, self._headings = document, names
        self.selected = np.zeros(len(document), dtype=bool)
        self.selected[self._store.selected_rows] = True
        if reshaped:
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.document)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._headings)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        return section + 1 if orientation == Qt.Orientation.Vertical else self._headings[section]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return cell_text(self.document, index.row(), index.column(), exact=role == Role.EditRole)
        if role == Role.BackgroundRole and self.selected[index.row()]:
            theme = self._store.view_state.theme
            return QColor(blend(theme.paper, theme.accent, 0.25))
        if role == Role.TextAlignmentRole:
            numeric = choices_in(self.document, index.column()) is None
            side = Qt.AlignmentFlag.AlignRight if numeric else Qt.AlignmentFlag.AlignHCenter
            return side | Qt.AlignmentFlag.AlignVCenter
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        try:
            document = with_cell(self._store.document, index.row(), index.column(), str(value))
        except SvmLabError as error:
            self.problem_changed.emit(str(error))
            return False
        self.problem_changed.emit("")
        self._store.commit(document, "Edit point")
        return True


class _CellDelegate(QStyledItemDelegate):
    """Edits a class or a category in a drop-down list, and a number in a line edit."""

    def __init__(self, model: PointsModel) -> None:
        super().__init__(model)
        self._model = model

    def createEditor(self, parent: QWidget, option: Any, index: Index) -> QWidget:
        choices = choices_in(self._model.document, index.column())
        if choices is None:
            return super().createEditor(parent, option, index)
        box = QComboBox(parent)
        box.addItems(choices)
        box.activated.connect(self._picked)
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(editor.findText(index.data(Role.EditRole)))
        else:
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QComboBox):
            model.setData(index, editor.currentText())
        else:
            super().setModelData(editor, model, index)

    def _picked(self) -> None:
        self.commitData.emit(self.sender())


class PointsTable(QTableView):
    """Shows the store's selection in place of Qt's own, which takes seconds over many scattered rows."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._anchor, self._selecting = store, 0, False
        self._selection: tuple[int, ...] = ()
        self.points = PointsModel(store, self)
        self.setModel(self.points)
        self.setItemDelegate(_CellDelegate(self.points))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setCornerButtonEnabled(False)
        self.setWordWrap(False)
        self.setAccessibleName("Table of points")
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().sectionPressed.connect(self._row_header_pressed)
        self.horizontalHeader().setSectionsClickable(False)
        store.document_changed.connect(self._refresh)
        store.view_state_changed.connect(self._refresh)

    def sizeHint(self) -> QSize:
        return QSize(round((3 * _COLUMN_PIXELS + 60) * self._store.view_state.theme.zoom), 400)

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._refresh()

    def event(self, event: QEvent) -> bool:
        # Digits and F2 start an edit here, and elsewhere choose and rename a class.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            typed = event.text() and event.text().isprintable() and not event.modifiers() & Modifiers.ControlModifier
            if typed or event.key() == Qt.Key.Key_F2:
                event.accept()
                return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if (row := self.rowAt(round(event.position().y()))) >= 0:
            self._select(row, event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(round(event.position().y()))
        if (
            event.buttons() & Qt.MouseButton.LeftButton
            and row >= 0
            and not event.modifiers() & Modifiers.ControlModifier
        ):
            self._select(row, Modifiers.ShiftModifier)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != QTableView.State.EditingState:
            if before.isValid():
                self.edit(before)
            return
        super().keyPressEvent(event)
        if (row := self.currentIndex().row()) not in (before.row(), -1):
            extends = event.key() != Qt.Key.Key_Backtab and event.modifiers() & Modifiers.ShiftModifier
            self._select(row, Modifiers.ShiftModifier if extends else Modifiers.NoModifier)

    def _row_header_pressed(self, row: int) -> None:
        self._select(row, QGuiApplication.keyboardModifiers())

    def _select(self, row: int, modifiers: Modifiers) -> None:
        anchor = min(self._anchor, len(self._store.document) - 1)
        if modifiers & Modifiers.ShiftModifier:
            rows = np.arange(min(row, anchor), max(row, anchor) + 1)
        else:
            self._anchor = row
            rows = (
                np.setxor1d(self._store.selected_rows, [row])
                if modifiers & Modifiers.ControlModifier
                else np.array([row])
            )
        self._selecting = True
        try:
            self._store.select(rows)
        finally:
            self._selecting = False

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        zoom, column = self._store.view_state.theme.zoom, max(self.currentIndex().column(), 0)
        if self.verticalHeader().defaultSectionSize() != round(23 * zoom):
            self.verticalHeader().setDefaultSectionSize(round(23 * zoom))
            self.horizontalHeader().setDefaultSectionSize(round(1.4 * _COLUMN_PIXELS * zoom))
        if len(self._store.document) < self.points.rowCount():
            # A header that is left scrolled past its end paints every one of its sections.
            bar, seen = self.verticalScrollBar(), self.viewport().height() // self.verticalHeader().defaultSectionSize()
            bar.setValue(min(bar.value(), len(self._store.document) - seen - 1))
        self.points.refresh()
        modes = QHeaderView.ResizeMode
        mode = modes.Stretch if self.points.columnCount() <= 3 else modes.Interactive
        if self.horizontalHeader().sectionResizeMode(0) != mode:
            self.horizontalHeader().setSectionResizeMode(mode)
        previous, self._selection = self._selection, self._store.view_state.selection
        if self._selection and not self._selecting and self._selection != previous:
            self._anchor = int(self.points.selected.argmax())
            self.setCurrentIndex(self.points.index(self._anchor, column))
            self.scrollTo(self.currentIndex())
        self.viewport().update()


class PointsDock(QDockWidget):
    """The table, with its count of points and its Add and Delete buttons."""

    def __init__(self, store: Store, add_point: Callable[[], None], parent: QWidget) -> None:
        super().__init__("Points", parent)
        self._store, self._add_point = store, add_point
        self.setObjectName("points")
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.toggleViewAction().setVisible(False)
        self.table, self.problem, self.count = (
            PointsTable(store),
            plain_label("", "problem", True),
            ElidedLabel("muted"),
        )
        self.add = small_button("Add", "Add a point in the middle of the canvas, to type its values.", self._add)
        self.delete = small_button("Delete", "Delete the selected points.", self._delete)
        row = QHBoxLayout()
        row.addWidget(self.count, 1)
        row.addWidget(self.add)
        row.addWidget(self.delete)
        body = QWidget()
        column = QVBoxLayout(body)
        column.setContentsMargins(0, 0, 6, 6)
        column.addWidget(self.table, 1)
        column.addWidget(self.problem)
        column.addLayout(row)
        self.setWidget(body)
        self.problem.hide()
        self.table.points.problem_changed.connect(self._show_problem)
        store.document_changed.connect(self._refresh)
        store.view_state_changed.connect(self._refresh)
        self._refresh()

    def _add(self) -> None:
        self._add_point()
        self.table.setFocus()

    def _delete(self) -> None:
        rows = self._store.selected_rows
        self._store.edit("Delete points", lambda document: document.removed(rows))

    def _show_problem(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _refresh(self) -> None:
        total, selected = len(self._store.document), len(self._store.view_state.selection)
        self.count.setText(f"{selected:,} of {total:,} selected" if selected else format_count(total, "point"))
        self.delete.setEnabled(bool(selected))
