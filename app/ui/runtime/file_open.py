"""macOS hands a double-clicked file to the running program as an event, and not as an argument."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class FileOpeningApplication(QApplication):
    """A subclass sees only the application's own events, where an event filter would slow those of every widget."""

    file_opened = Signal(object)  # its Path

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        self._echoes = {Path(word).resolve() for word in sys.argv}  # macOS also sends each argument that names a file

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return super().event(event)
        path = Path(event.file()).resolve()
        if path in self._echoes:
            self._echoes.remove(path)
        else:
            self.file_opened.emit(path)
        return True
