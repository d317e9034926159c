"""Shows and hides the table of points, which is built when it is first asked for."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from ..command import Command

if TYPE_CHECKING:
    from ..shell.window import Window
    from .points_table import PointsDock


class PointsDockToggle:
    def __init__(self, window: "Window") -> None:
        self._window = window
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
            "Read and type the points' values.",
            "table",
            checked=lambda: self.shown,
        )

    def toggle(self) -> None:
        window, shown = self._window, self.shown
        if self.dock is None:
            from .points_table import PointsDock

            self.dock = PointsDock(window.store, window.canvas.add_in_middle, window)
            self.dock.visibilityChanged.connect(window.commands.refresh)
            window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.dock.setVisible(not shown)
        (window.canvas if shown else self.dock.table).setFocus()
