"""The command Data > Predict new rows, whose dialog is built when it is first asked for."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ..command import Command
from ..store import Store
from ..workbench import Workbench
from .opener import FileOpener
from .saver import FileSaver

if TYPE_CHECKING:
    from .predict_dialog import PredictDialog


class PredictCommand(QObject):
    """Opens the dialog, and ends its background work with the window."""

    def __init__(
        self, store: Store, workbench: Workbench, opener: FileOpener, saver: FileSaver, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._store, self._workbench, self._opener, self._saver, self._parent = store, workbench, opener, saver, parent
        self.dialog: PredictDialog | None = None

    @property
    def busy(self) -> bool:
        return self.dialog is not None and self.dialog.busy

    def command(self) -> Command:
        return Command(
            "predict",
            "&Predict new rows…",
            self.show,
            help="Apply the model to a file or to pasted rows, and save the predictions.",
            icon="table-arrow-right",
        )

    def show(self) -> None:
        if self.dialog is None:
            from .predict_dialog import PredictDialog

            self.dialog = PredictDialog(self._store, self._workbench, self._opener, self._saver, self._parent)
        self.dialog.show()
        self.dialog.raise_()
        self.dialog.activateWindow()

    def close(self) -> None:
        if self.dialog is not None:
            self.dialog.shut_down()
