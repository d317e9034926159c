"""Data > Columns: the roles of the open table's columns. Each change is applied at once, and can be undone."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHBoxLayout, QVBoxLayout, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.data.roles import Role
from ...engine.document.columns import summarise_columns, with_role, with_type_of
from ...engine.document.document import Document
from ..runtime.scheduling import Debouncer
from ..store import Store
from ..widgets import ProblemLabel, plain_label, resize_within_screen
from .column_editor import INSTRUCTION, ColumnEditor, count_roles
from .model_form import LOADED_HELP

_REFRESH_MILLISECONDS = 200  # summarising a large table at every step of a drag would slow it


class ColumnsDialog(QDialog):
    """It is not modal, so that the score can be watched as columns come and go."""

    def __init__(self, store: Store, parent: QWidget) -> None:
        super().__init__(parent)
        self._store = store
        self.setWindowTitle("Columns")
        self.editor, self.problem = ColumnEditor(store.view_state.theme), ProblemLabel()
        self._instruction, self.summary = plain_label(wrap=True), plain_label(role="muted", wrap=True)
        self.editor.role_chosen.connect(self._choose_role)
        self.editor.type_chosen.connect(self._choose_type)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        row = QHBoxLayout()
        row.addWidget(self.summary, 1)
        row.addWidget(buttons)
        column = QVBoxLayout(self)
        column.addWidget(self._instruction)
        column.addWidget(self.editor, 1)
        column.addWidget(self.problem)
        column.addLayout(row)
        resize_within_screen(self, QSize(600, 520) * store.view_state.theme.zoom)
        self._later = Debouncer(self._refresh, self, _REFRESH_MILLISECONDS)
        store.document_changed.connect(self._later.request)
        store.view_state_changed.connect(self._follow_theme)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.problem.show_problem("")
        self._refresh()

    def _choose_role(self, positions: list[int], role: Role) -> None:
        names = [self.editor.columns[position].name for position in positions]
        self._apply(lambda document: with_role(document, names, role))

    def _choose_type(self, positions: list[int], categorical: bool) -> None:
        names = [self.editor.columns[position].name for position in positions]
        self._apply(lambda document: with_type_of(document, names, categorical))

    def _apply(self, change: Callable[[Document], Document]) -> None:
        try:
            changed = change(self._store.document)
        except SvmLabError as error:
            self.problem.show_problem(str(error))
            return
        self.problem.show_problem("")
        self._store.edit_problem("Change columns", lambda _: changed)
        self._later.cancel()
        self._refresh()

    def _follow_theme(self) -> None:
        if self.isVisible():
            self.editor.show_columns(self.editor.columns, self._store.view_state.theme)

    def _refresh(self) -> None:
        document = self._store.document
        if not self.isVisible():
            return
        if self._store.in_gesture:
            self._later.request()
            return
        self.editor.show_columns(summarise_columns(document), self._store.view_state.theme)
        self.editor.setEnabled(document.loaded is None)
        self._instruction.setText(INSTRUCTION if document.loaded is None else LOADED_HELP)
        roles = [column.role.role for column in self.editor.columns]
        summary = f"{count_roles(roles)}."
        if len(document.inputs) < roles.count(Role.FEATURE):
            summary += " The model uses only those on the axes. After a change here it uses all."
        self.summary.setText(summary)
