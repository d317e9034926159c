"""A pen and an eraser for marks over the canvas and the labs, in presenter mode."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPaintEvent,
    QPen,
    QRegion,
    QTransform,
)
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.document.lesson import Step
from ..command import Command, Menu
from ..store import Store
from ..view_state import PenMode, ViewState
from .pen_anchors import Anchor, anchor_at, anchor_transforms

_COLOURS = {"light": "#d6006e", "dark": "#ffe14d"}  # unlike those of the first classes
_LINE_PIXELS, _ERASER_PIXELS = 2.6, 12
_GEOMETRY_EVENTS = {QEvent.Type.Resize, QEvent.Type.Move, QEvent.Type.Show, QEvent.Type.Hide}


class Stroke(NamedTuple):
    """A mark, in the coordinates of its anchor."""

    anchor: Anchor
    path: QPainterPath


class PenOverlay(QWidget):
    """Covers the `surfaces`, and takes the mouse while the pen or the eraser is held.

    Each lab and each step of a lesson keeps its own marks, so that turning the page by mistake loses none.
    A stroke is anchored to what it was begun on, so it stays on its point through any change of size or zoom.
    """

    def __init__(self, store: Store, surfaces: Sequence[QWidget], parent: QWidget) -> None:
        super().__init__(parent)
        self._store, self._surfaces, self._window = store, surfaces, parent
        self._pages: dict[tuple[str | None, str | None], list[Stroke]] = {}
        self._step_title: str | None = None
        self._stroke: Stroke | None = None  # the one that is being drawn
        self._last_position = QPointF()
        self._painted_with: dict[Anchor, QTransform] = {}
        self.setAccessibleName("Pen marks")
        self.hide()
        store.view_state_changed.connect(self._view_state_changed)

    @property
    def strokes(self) -> list[Stroke]:
        """The marks on the present lab or step."""
        return self._pages.setdefault((self._step_title, self._store.view_state.lab), [])

    def menu(self) -> Menu:
        draw = "Draw marks over the canvas or the lab. The right button erases them, and Escape puts the pen down."
        return Menu(
            "Pen (while presentin&g)",
            (
                self._mode_command("draw", "&Pen", "D", draw, "draw"),
                self._mode_command("erase", "&Eraser for pen marks", "X", "Erase pen marks.", "marker-cancel"),
                Command("pen_clear", "Erase &all pen marks", self._clear, ("Shift+X",), enabled=self._is_presenting),
            ),
        )

    def turn_to_step(self, step: Step | None) -> None:
        self._step_title = None if step is None else step.title
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _GEOMETRY_EVENTS:
            self._cover_surfaces()
        elif isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._store.view_state.pen:
            # An Escape that closes a menu is released over the window, so only a press counts.
            if event.type() == QEvent.Type.KeyRelease or QApplication.activePopupWidget() is not None:
                return False
            if event.type() == QEvent.Type.KeyPress:
                self._store.set_view_state(pen=None)
            event.accept()  # before the window takes it to end the presentation
            return True
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_position, self._stroke = event.position(), None
        if self._store.view_state.pen == "draw" and event.button() == Qt.MouseButton.LeftButton:
            anchor = anchor_at(self._surfaces, self._window, event.position())
            # It starts a little to one side, since a path of no length would not leave a dot.
            start = self._transforms()[anchor].inverted()[0].map(event.position() - QPointF(0.1, 0))
            self._stroke = Stroke(anchor, QPainterPath(start))
            self.strokes.append(self._stroke)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        reach, transforms = _ERASER_PIXELS * self._store.view_state.theme.zoom, self._transforms()
        swept = QRectF(self._last_position, event.position()).normalized().adjusted(-reach, -reach, reach, reach)
        self._last_position = event.position()
        if self._stroke is None:
            erased = [id(stroke) for stroke, path in self._in_pixels(transforms) if self._passes_through(path, swept)]
            self.strokes[:] = [stroke for stroke in self.strokes if id(stroke) not in erased]
            self.update()
        elif self._stroke.anchor in transforms:
            self._stroke.path.lineTo(transforms[self._stroke.anchor].inverted()[0].map(event.position()))
            self.update(swept.toAlignedRect())

    def paintEvent(self, event: QPaintEvent) -> None:
        if (transforms := self._transforms()) != self._painted_with:
            self._painted_with = transforms
            self.update()  # a stroke may reach beyond the plot that has changed
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for _, path in self._in_pixels(transforms):
                painter.strokePath(path, self._ink())

    def _transforms(self) -> dict[Anchor, QTransform]:
        return anchor_transforms(self._surfaces, self._window)

    def _in_pixels(self, transforms: dict[Anchor, QTransform]) -> list[tuple[Stroke, QPainterPath]]:
        """The strokes whose anchors are on screen, each with its path there."""
        return [(each, transforms[each.anchor].map(each.path)) for each in self.strokes if each.anchor in transforms]

    def _ink(self) -> QPen:
        theme = self._store.view_state.theme
        ink = QPen(QColor(_COLOURS[theme.name]), _LINE_PIXELS * theme.zoom)
        ink.setCapStyle(Qt.PenCapStyle.RoundCap)
        ink.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        return ink

    def _passes_through(self, path: QPainterPath, area: QRectF) -> bool:
        """By its outline, since a path itself counts as filled, and a circle would be erased from inside."""
        return QPainterPathStroker(self._ink()).createStroke(path).intersects(area)

    def _mode_command(self, mode: PenMode, title: str, key: str, help_text: str, icon: str) -> Command:
        def is_held() -> bool:
            return self._store.view_state.pen == mode

        def toggle() -> None:
            self._store.set_view_state(pen=None if is_held() else mode)

        return Command(
            f"pen_{mode}", title, toggle, (key,), help_text, icon, enabled=self._is_presenting, checked=is_held
        )

    def _is_presenting(self) -> bool:
        return self._store.view_state.presenting

    def _clear(self) -> None:
        self.strokes.clear()
        self._refresh()

    def _view_state_changed(self, previous: ViewState) -> None:
        view_state = self._store.view_state
        if view_state.presenting != previous.presenting:
            for widget in (self._window, *self._surfaces):
                (widget.installEventFilter if view_state.presenting else widget.removeEventFilter)(self)
        if (view_state.presenting, view_state.pen, view_state.lab) != (previous.presenting, previous.pen, previous.lab):
            self._refresh()

    def _refresh(self) -> None:
        """It is hidden where it has nothing to do, since it would be painted with each frame of a drag."""
        pen = self._store.view_state.pen
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, pen is None)
        self.setCursor(Qt.CursorShape.CrossCursor if pen == "draw" else Qt.CursorShape.PointingHandCursor)
        self.setVisible(self._is_presenting() and (pen is not None or bool(self.strokes)))
        self._cover_surfaces()
        self.raise_()
        self.update()

    def _cover_surfaces(self) -> None:
        covered = QRegion()
        for surface in self._surfaces:
            if surface.isVisible():
                covered += QRect(surface.mapTo(self._window, QPoint()), surface.size())
        self.setGeometry(self._window.rect())
        self.setMask(covered)
