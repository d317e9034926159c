"""Presenter mode: the whole screen, large type, and a highlight that follows the pointer."""

from PySide6.QtCore import QByteArray, QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...engine.labs import GROUPS, LABS
from ..command import Command
from ..store import Store
from .theme_switcher import ThemeSwitcher

_HIGHLIGHT_PIXELS = 38
_HIGHLIGHT_COLOUR = "#ffd400"


class Presenter(QObject):
    """Puts its parent, a top-level widget, into presenter mode and back."""

    def __init__(self, store: Store, theme_switcher: ThemeSwitcher, canvas: QWidget, parent: QWidget) -> None:
        super().__init__(parent)
        self._store, self._theme_switcher, self._canvas, self._parent = store, theme_switcher, canvas, parent
        self.highlight = PointerHighlight(store, parent)
        self.normal_geometry: QByteArray | None = None  # the parent's, kept while presenting
        self._normal_state = Qt.WindowState.WindowNoState

    @property
    def active(self) -> bool:
        return self._store.view_state.presenting

    def commands(self) -> tuple[Command, ...]:
        return (
            Command(
                "present",
                "&Presenter mode",
                self.toggle,
                ("F5", "Shift+F5"),
                help="Fill the screen with large type and few controls, or go back.",
                icon="presentation-play",
                checked=lambda: self.active,
            ),
            Command(
                "stop_presenting",
                "Lea&ve presenter mode",
                self.stop,
                ("Esc",),
                help="Go back to the ordinary window.",
                icon="fullscreen-exit",
                enabled=self._can_stop,
            ),
        )

    def toggle(self) -> None:
        (self.stop if self.active else self.start)()

    def start(self) -> None:
        if not self.active:
            self.normal_geometry, self._normal_state = self._parent.saveGeometry(), self._parent.windowState()
            self._theme_switcher.apply(presenting=True, area=self._parent.screen().size())
            self._parent.showFullScreen()
            self._parent.windowHandle().installEventFilter(self.highlight)
            self._canvas.setFocus()

    def stop(self) -> None:
        if self.active:
            self.normal_geometry = None
            self._parent.windowHandle().removeEventFilter(self.highlight)
            self.highlight.hide()
            self._store.set_view_state(pen=None)
            self._theme_switcher.apply(presenting=False)
            self._parent.setWindowState(self._normal_state)

    def switch_lab(self, offset: int) -> None:
        """Open the next or the previous lab, as a clicker does when no lesson is open."""
        names = [None, *(lab.name for group in GROUPS for lab in LABS.values() if lab.group == group)]
        if 0 <= (index := names.index(self._store.view_state.lab) + offset) < len(names):
            self._store.set_view_state(lab=names[index])

    def _can_stop(self) -> bool:
        """While points are selected, Escape belongs to Select none."""
        view_state = self._store.view_state
        return self.active and not (view_state.selection and view_state.has_canvas)


class PointerHighlight(QWidget):
    """A ring round the pointer, which fills while a button is down. Its dark edge shows without colour too."""

    def __init__(self, store: Store, parent: QWidget) -> None:
        super().__init__(parent)
        self._store, self._pressed = store, False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            self._pressed = event.buttons() != Qt.MouseButton.NoButton
            side = round(_HIGHLIGHT_PIXELS * self._store.view_state.theme.zoom)
            self.resize(side, side)
            self.move(event.position().toPoint() - self.rect().center())
            if self.isHidden():
                self.show()
                self.raise_()
            self.update()
        elif event.type() == QEvent.Type.Leave:
            self.hide()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        ring, fill, edge = (
            QColor(_HIGHLIGHT_COLOUR),
            QColor(_HIGHLIGHT_COLOUR),
            QColor(self._store.view_state.theme.ink),
        )
        ring.setAlphaF(0.8)
        fill.setAlphaF(0.4 if self._pressed else 0.15)
        edge.setAlphaF(0.7)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setWindow(0, 0, _HIGHLIGHT_PIXELS, _HIGHLIGHT_PIXELS)
            painter.setPen(QPen(edge, 1))
            painter.drawEllipse(QRectF(painter.window()).adjusted(1, 1, -1, -1))
            painter.setPen(QPen(ring, 3))
            painter.setBrush(fill)
            painter.drawEllipse(QRectF(painter.window()).adjusted(3, 3, -3, -3))
