"""Shows and hides the table of points, which is built when it is first asked for."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMainWindow

from ..canvas.canvas import Canvas
from ..command import Command
from ..store import Store

if TYPE_CHECKING:
    from .points_table import PointsDock


class PointsDockToggle(QObject):
    """Offers the command that docks the table in its parent."""

    visibility_changed = Signal()

    def __init__(self, store: Store, canvas: Canvas, parent: QMainWindow) -> None:
        super().__init__(parent)
        self._store, self._canvas, self._parent = store, canvas, parent
        self.dock: PointsDock | None = None

    @property
    def shown(self) -> bool:
        return self.dock is not None and not self.dock.isHidden()

    def command(self) -> Command:
        return Command(
            "table",
            "Table of &points",
            self.toggle,
            ("Ctrl+T",),
            help="Read and type the points' values.",
            icon="table",
            checked=lambda: self.shown,
            needs_canvas=True,
        )

    def toggle(self) -> None:
        shown = self.shown
        if self.dock is None:
            from .points_table import PointsDock

            self.dock = PointsDock(self._store, self._canvas.add_in_middle, self._parent)
            self.dock.visibilityChanged.connect(self.visibility_changed)
            self._parent.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.dock.setVisible(not shown)
        (self._canvas if shown else self.dock.table).setFocus()
