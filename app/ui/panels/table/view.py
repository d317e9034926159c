"""The table itself: editing cells, selecting rows, sorting, and the menu of a column's role."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QEvent, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QComboBox, QHeaderView, QMenu, QStyledItemDelegate, QTableView, QWidget

from ....engine.data.roles import Role
from ....engine.document.cells import choices_in
from ....engine.document.columns import summarise_column, with_role, with_type_of
from ...plots.table import Index
from ...store import Store
from ..column_editor import add_role_actions, add_type_actions
from .model import THUMBNAIL_PIXELS, RowsModel, sampled_rows

Modifiers = Qt.KeyboardModifier
_NARROWEST, _WIDEST = 48, 200  # of a column, in pixels
_MEASURED_COLUMNS = 200


def next_sort_order(descending: bool | None) -> bool | None:
    """Clicks on a heading go through ascending, descending and the original order, which is None."""
    return {None: False, False: True, True: None}[descending]


def show_sort_order(header: QHeaderView, section: int, descending: bool | None) -> None:
    header.setSortIndicatorShown(section >= 0)
    header.setSortIndicator(section, Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder)


def fit_columns(table: QTableView, zoom: float, samples: Callable[[int], Iterable[str]] | None = None) -> None:
    """Size each column to its heading and to `samples` of its cells, or else to a few of its rows."""
    model, metrics = table.model(), table.fontMetrics()
    for section in range(min(model.columnCount(), _MEASURED_COLUMNS)):
        title = model.headerData(section, Qt.Orientation.Horizontal).splitlines()
        rows = (model.index(row, section).data() for row in sampled_rows(model.rowCount()))
        texts = [*title, *(rows if samples is None else samples(section))]
        needed = max(map(metrics.horizontalAdvance, texts), default=0) + 18 * zoom
        table.setColumnWidth(section, round(min(max(needed, _NARROWEST * zoom), _WIDEST * zoom)))


class _CellDelegate(QStyledItemDelegate):
    """Edits a class or a category in a drop-down list, and a number in a line edit."""

    def __init__(self, model: RowsModel) -> None:
        super().__init__(model)
        self._model = model

    def createEditor(self, parent: QWidget, option: Any, index: Index) -> QWidget:
        column = self._model.columns[index.column()]
        choices = choices_in(self._model.document, column) if isinstance(column, int) else None
        if choices is None:
            return super().createEditor(parent, option, index)
        box = QComboBox(parent)
        box.addItems(choices)
        box.activated.connect(self._picked)
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(editor.findText(index.data(Qt.ItemDataRole.EditRole)))
        else:
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QComboBox):
            model.setData(index, editor.currentText())
        else:
            super().setModelData(editor, model, index)

    def _picked(self) -> None:
        self.commitData.emit(self.sender())


class RowsTable(QTableView):
    """Shows the store's selection in place of Qt's own, which takes seconds over many scattered rows."""

    refreshed = Signal()

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._anchor, self._selecting = store, 0, False
        self._selection: tuple[int, ...] = ()
        self._fitted: tuple[object, ...] = ()
        self.rows_model, self.header_menu = RowsModel(store, self), QMenu(self)
        self.setModel(self.rows_model)
        self.setItemDelegate(_CellDelegate(self.rows_model))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setCornerButtonEnabled(False)
        self.setWordWrap(False)
        self.setAccessibleName("Table of rows and results")
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().sectionPressed.connect(self._row_header_pressed)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.sectionClicked.connect(self._sort)
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header.customContextMenuRequested.connect(self._open_header_menu)
        self.rows_model.shrinking.connect(self._scroll_within)
        store.document_changed.connect(self.refresh)
        store.view_state_changed.connect(self.refresh)
        store.gesture_ended.connect(self.refresh)

    def sizeHint(self) -> QSize:
        return QSize(486, 200) * self._store.view_state.theme.zoom

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self.refresh()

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
        if (position := self.rowAt(round(event.position().y()))) >= 0:
            self._select(position, event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, dragging = self.rowAt(round(event.position().y())), event.buttons() & Qt.MouseButton.LeftButton
        if dragging and position >= 0 and not event.modifiers() & Modifiers.ControlModifier:
            self._select(position, Modifiers.ShiftModifier)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != QTableView.State.EditingState:
            if before.isValid() and before.flags() & Qt.ItemFlag.ItemIsEditable:
                self.edit(before)
            return
        super().keyPressEvent(event)
        if (position := self.currentIndex().row()) not in (before.row(), -1):
            extends = event.key() != Qt.Key.Key_Backtab and event.modifiers() & Modifiers.ShiftModifier
            self._select(position, Modifiers.ShiftModifier if extends else Modifiers.NoModifier)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        model, selection, current = self.rows_model, self._store.view_state.selection, self.currentIndex()
        selected_elsewhere = selection != self._selection and not self._selecting
        self._selection = selection
        if selected_elsewhere:
            model.listed_ids = selection
        place = current.row(), max(current.column(), 0)
        model.refresh()
        self._fit()
        listed = np.flatnonzero(model.selected[model.rows])
        if selected_elsewhere and len(listed):
            self._anchor = int(listed[0])
            self.setCurrentIndex(model.index(self._anchor, min(place[1], model.columnCount() - 1)))
        elif not self.currentIndex().isValid() and len(listed) == 1 and place[0] >= 0:
            self._keep_current(int(listed[0]), place[1])
        self.viewport().update()
        self.refreshed.emit()

    def _keep_current(self, position: int, section: int) -> None:
        """After a reset, typing still goes to the selected row. The table does not scroll for that."""
        self.setAutoScroll(False)
        self.setCurrentIndex(self.rows_model.index(position, section))
        self.setAutoScroll(True)

    def _scroll_within(self, rows: int) -> None:
        # A header that is left scrolled past its end paints every one of its sections.
        bar, seen = self.verticalScrollBar(), self.viewport().height() // self.verticalHeader().defaultSectionSize()
        bar.setValue(min(bar.value(), rows - seen - 1))

    def _fit(self) -> None:
        model, zoom = self.rows_model, self._store.view_state.theme.zoom
        show_sort_order(self.horizontalHeader(), model.sorted_section, model.sort_key and model.sort_key[1])
        if (state := (model.titles, zoom)) != self._fitted:
            self._fitted = state
            self.verticalHeader().setDefaultSectionSize(round(23 * zoom))
            fit_columns(self, zoom, model.sample_texts)
            if model.pixel_grid is not None:
                self.setColumnWidth(0, self.columnWidth(0) + round(THUMBNAIL_PIXELS * zoom))

    def _sort(self, section: int) -> None:
        model = self.rows_model
        descending = next_sort_order(model.sort_key[1] if model.sort_key and model.sorted_section == section else None)
        model.sort_key = None if descending is None else (model.key_of(section), descending)
        self.refresh()
        self.scrollToTop()

    def _open_header_menu(self, place: QPoint) -> None:
        model, section, store = self.rows_model, self.horizontalHeader().logicalIndexAt(place), self._store
        if section < 0 or not isinstance(model.columns[section], int) or store.document.loaded is not None:
            return
        if model.titles[section] not in store.document.column_names:  # weights that are only offered for typing
            return
        column = summarise_column(store.document, model.titles[section])
        self.header_menu.clear()
        add_role_actions(self.header_menu, column, partial(self._choose_role, column.name))
        self.header_menu.addSeparator()
        add_type_actions(self.header_menu, column, partial(self._choose_type, column.name))
        self.header_menu.addSeparator()
        self.header_menu.addAction("All columns…", store.columns_requested.emit)
        self.header_menu.popup(self.horizontalHeader().viewport().mapToGlobal(place))

    def _choose_role(self, name: str, role: Role) -> None:
        self._store.edit_problem("Change columns", lambda document: with_role(document, [name], role))

    def _choose_type(self, name: str, categorical: bool) -> None:
        self._store.edit_problem("Change columns", lambda document: with_type_of(document, [name], categorical))

    def _row_header_pressed(self, position: int) -> None:
        self._select(position, QGuiApplication.keyboardModifiers())

    def _select(self, position: int, modifiers: Modifiers) -> None:
        listed = self.rows_model.rows
        if self.rows_model.shows_test_set:
            return
        if modifiers & Modifiers.ShiftModifier:
            first, last = sorted((position, min(self._anchor, len(listed) - 1)))
            rows = np.sort(listed[first : last + 1])
        else:
            self._anchor, rows = position, listed[[position]]
            if modifiers & Modifiers.ControlModifier:
                rows = np.setxor1d(self._store.selected_rows, rows)
        self._selecting = True
        try:
            self._store.select(rows)
        finally:
            self._selecting = False
