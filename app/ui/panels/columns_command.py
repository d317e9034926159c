"""The command Data > Columns, whose dialog is built when it is first asked for."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ..command import Command
from ..store import Store

if TYPE_CHECKING:
    from .columns_dialog import ColumnsDialog


class ColumnsCommand(QObject):
    """Opens the dialog for the menu, and for any view that asks the store for it."""

    def __init__(self, store: Store, parent: QWidget) -> None:
        super().__init__(parent)
        self._store, self._parent = store, parent
        self.dialog: ColumnsDialog | None = None
        store.columns_requested.connect(self.show)

    def command(self) -> Command:
        return Command(
            "columns",
            "&Columns…",
            self.show,
            help="Choose the target and the features, and leave columns out.",
            enabled=lambda: self._store.document.is_table,
        )

    def show(self) -> None:
        if self.dialog is None:
            from .columns_dialog import ColumnsDialog

            self.dialog = ColumnsDialog(self._store, self._parent)
        self.dialog.show()
        self.dialog.raise_()
        self.dialog.activateWindow()

    def close(self) -> None:
        if self.dialog is not None:
            self.dialog.close()
