"""Shows and hides the table, which is built when it is first asked for."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QMainWindow

from ...canvas.canvas import Canvas
from ...command import Command
from ...store import Store
from ...workbench import Workbench

if TYPE_CHECKING:
    from .dock import SaveCsv, TableDock
    from .results import ResultSource

_BOTTOM_SHARE = 0.34  # of the window's height
_HEIGHT_FOR_LAB_AND_TABLE = 940
_WIDTH_FOR_THREE_PANELS = 1050
_Area = Qt.DockWidgetArea


class TableToggle(QObject):
    """Docks the table beside drawn points, and below a data file or in a narrow window.

    It floats where a lab leaves no room.
    """

    visibility_changed = Signal()

    def __init__(
        self, store: Store, workbench: Workbench, canvas: Canvas, save_csv: "SaveCsv", parent: QMainWindow
    ) -> None:
        super().__init__(parent)
        self._store, self._workbench, self._canvas = store, workbench, canvas
        self._save_csv, self._parent = save_csv, parent
        self.dock: TableDock | None = None
        self._source: ResultSource | None = None
        self._area: Qt.DockWidgetArea | None = None
        store.table_requested.connect(self._show_selection)
        store.replaced.connect(self._place)
        store.view_state_changed.connect(self._place)

    @property
    def shown(self) -> bool:
        return self.dock is not None and not self.dock.isHidden()

    @property
    def busy(self) -> bool:
        return self._source is not None and self._source.busy

    def command(self) -> Command:
        return Command(
            "table",
            "Ta&ble of rows and results",
            self.toggle,
            ("Ctrl+T",),
            help="Read and edit the rows, and see each one's prediction.",
            icon="table",
            checked=lambda: self.shown,
            needs_canvas=True,
        )

    def toggle(self) -> None:
        shown, dock = self.shown, self._built_dock()
        dock.setVisible(not shown)
        self._place()
        (self._canvas if shown else dock.table).setFocus()

    def close(self) -> None:
        if self._source is not None:
            self._source.close()
        if self.dock is not None and self.dock.isFloating():
            self.dock.hide()

    def _show_selection(self) -> None:
        if not self.shown:
            self.toggle()
        self._built_dock().list_selection()

    def _built_dock(self) -> "TableDock":
        if self.dock is None:
            from .dock import TableDock
            from .results import ResultSource

            self._source = ResultSource(self._store, self._workbench, self)
            self.dock = TableDock(self._store, self._source, self._canvas.add_in_middle, self._save_csv, self._parent)
            self.dock.visibilityChanged.connect(self._source.set_active)
            self.dock.visibilityChanged.connect(self.visibility_changed)
            self.dock.visibilityChanged.connect(self._keep_banner_in_view)
            self.dock.topLevelChanged.connect(self._keep_banner_in_view)
        return self.dock

    def _keep_banner_in_view(self) -> None:
        """A floating table covers the bottom of the canvas."""
        self._canvas.banner.set_at_top(self.dock is not None and self.shown and self.dock.isFloating())

    def _place(self) -> None:
        """Move the table when another place suits it. In between, it stays where the user puts it."""
        dock, window = self.dock, self._parent
        if dock is None or dock.isHidden() or (area := self._suitable_area()) == self._area:
            return
        self._area, wide = area, area != _Area.RightDockWidgetArea
        dock.set_wide(area == _Area.BottomDockWidgetArea)
        window.addDockWidget(_Area.BottomDockWidgetArea if wide else area, dock)
        dock.setFloating(area == _Area.NoDockWidgetArea)
        if dock.isFloating():
            QTimer.singleShot(0, self, self._cover_canvas)  # once the lab has been laid out
        elif wide:
            window.resizeDocks([dock], [round(_BOTTOM_SHARE * window.height())], Qt.Orientation.Vertical)
        else:
            window.resizeDocks([dock], [dock.table.sizeHint().width()], Qt.Orientation.Horizontal)

    def _suitable_area(self) -> Qt.DockWidgetArea:
        view_state = self._store.view_state
        if view_state.lab is None:
            is_narrow = self._parent.width() < _WIDTH_FOR_THREE_PANELS * view_state.theme.zoom
            return (
                _Area.BottomDockWidgetArea if self._store.document.is_table or is_narrow else _Area.RightDockWidgetArea
            )
        has_room = self._parent.height() >= _HEIGHT_FOR_LAB_AND_TABLE * view_state.theme.zoom
        return _Area.BottomDockWidgetArea if has_room else _Area.NoDockWidgetArea

    def _cover_canvas(self) -> None:
        """Float over the lower left of the window, which leaves the lab in full view."""
        window, canvas = self._parent, self._canvas
        if self.dock is not None and self.dock.isFloating():
            top = window.height() // 2 - window.statusBar().height()
            width = max(canvas.mapTo(window, canvas.rect().topRight()).x(), window.width() // 3)
            self.dock.setGeometry(QRect(window.mapToGlobal(QPoint(0, top)), QSize(width, window.height() // 2)))
