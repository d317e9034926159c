"""Presenter mode: the whole screen, large type, and a highlight that follows the pointer."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...engine.labs import GROUPS, LABS
from ..store import Store
from ..theme import theme_for

if TYPE_CHECKING:
    from .window import Window

ZOOM = 1.35
_HALO_PIXELS = 52
_HALO_COLOUR = "#ffd400"


class Presenter(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._store = window, window.store
        self.highlight = PointerHighlight(window, window.store)
        self.normal_geometry: QByteArray | None = None  # while presenting
        self._normal_state = Qt.WindowState.WindowNoState

    @property
    def active(self) -> bool:
        return self._store.view_state.presenting

    def toggle(self) -> None:
        (self.stop if self.active else self.start)()

    def start(self) -> None:
        if not self.active:
            window = self._window
            self.normal_geometry, self._normal_state = window.saveGeometry(), window.windowState()
            window.show_theme(theme_for(window.theme_choice, ZOOM), presenting=True)
            window.showFullScreen()
            window.windowHandle().installEventFilter(self.highlight)
            window.canvas.setFocus()

    def stop(self) -> None:
        if self.active:
            window, self.normal_geometry = self._window, None
            window.windowHandle().removeEventFilter(self.highlight)
            self.highlight.hide()
            window.show_theme(theme_for(window.theme_choice), presenting=False)
            window.setWindowState(self._normal_state)

    def switch_lab(self, by: int) -> None:
        """Without a lesson, a clicker moves through the labs."""
        names = [None, *(lab.name for group in GROUPS for lab in LABS.values() if lab.group == group)]
        if 0 <= (index := names.index(self._store.view_state.lab) + by) < len(names):
            self._store.set_view_state(lab=names[index])


class PointerHighlight(QWidget):
    """A ring round the pointer, which fills while a button is down. Its dark edge shows without colour too."""

    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self._store, self._pressed = store, False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFixedSize(_HALO_PIXELS, _HALO_PIXELS)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            self._pressed = event.buttons() != Qt.MouseButton.NoButton
            self.move(event.position().toPoint() - self.rect().center())
            if self.isHidden():
                self.show()
                self.raise_()
            self.update()
        elif event.type() == QEvent.Type.Leave:
            self.hide()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        ring, fill, edge = QColor(_HALO_COLOUR), QColor(_HALO_COLOUR), QColor(self._store.view_state.theme.ink)
        ring.setAlphaF(0.8)
        fill.setAlphaF(0.4 if self._pressed else 0.15)
        edge.setAlphaF(0.7)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(edge, 1.5))
            painter.drawEllipse(QRectF(self.rect()).adjusted(1, 1, -1, -1))
            painter.setPen(QPen(ring, 4))
            painter.setBrush(fill)
            painter.drawEllipse(QRectF(self.rect()).adjusted(4, 4, -4, -4))
