"""A page of text and mathematics that wraps, and whose type is as large as its room allows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from ..theme import Theme
from .math_boxes import EM, Box, math_font
from .simple_latex import read_paragraph, reading_of

_SIZES = (28, 26, 24, 22, 20, 18, 17, 16, 15, 14)  # in pixels; if the least is too large, the sheet scrolls
_FIGURE_SIZES = (*_SIZES, 13, 12, 11, 10, 9, 8)  # a figure cannot scroll
_LEADING, _INDENT, _MARGIN = 0.26, 1.2, 0.2  # in ems
_STALE_OPACITY = 0.35


class SheetParagraph(NamedTuple):
    """LaTeX that `simple_latex` can read, with its colour and its relative size."""

    latex: str
    colour: str
    scale: float = 1.0


class _PlacedBox(NamedTuple):
    box: Box
    x: float
    y: float
    paragraph: SheetParagraph


def _lay_out(paragraphs: Sequence[SheetParagraph], width: float) -> tuple[list[_PlacedBox], float, bool]:
    """Break the lines. Return the boxes, the height, and whether all of them are within the width."""
    placed, top, fits = list[_PlacedBox](), 0.0, True
    for paragraph in paragraphs:
        lines, x, scale = [list[tuple[Box, float]]()], _MARGIN, paragraph.scale
        for box, space, _ in read_paragraph(paragraph.latex):
            x += scale * space
            if lines[-1] and x + scale * box.width > width - _MARGIN:
                lines.append([])
                x = _INDENT
            lines[-1].append((box, x))
            x += scale * box.width
            fits &= x <= width
        for line in lines:
            baseline = top + _LEADING + scale * max([0.72, *(box.ascent for box, _ in line)])
            placed += [_PlacedBox(box, left, baseline, paragraph) for box, left in line]
            top = baseline + scale * max([0.24, *(box.descent for box, _ in line)])
    return placed, top + _LEADING, fits


class Sheet(QAbstractScrollArea):
    """Paragraphs that are laid out at once, so that they never lag behind their numbers. It fades when disabled."""

    def __init__(self, theme: Theme, name: str) -> None:
        super().__init__()
        self._theme = theme
        self._paragraphs: list[SheetParagraph] = []
        self._placed: list[_PlacedBox] = []
        self.type_size = 0.0
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    @property
    def lines(self) -> list[str]:
        """Each paragraph as plain text."""
        return [reading_of(read_paragraph(paragraph.latex)) for paragraph in self._paragraphs]

    def show_paragraphs(self, paragraphs: Sequence[SheetParagraph]) -> None:
        if list(paragraphs) != self._paragraphs:
            self._paragraphs = list(paragraphs)
            self.setAccessibleDescription("\n".join(self.lines))
            self._fit()

    def height_at(self, size: float, width: int) -> int:
        """The height that the paragraphs need, in type of this size before the theme's zoom."""
        pixels = size * self._theme.zoom
        return math.ceil(pixels * _lay_out(self._paragraphs, width / pixels)[1])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(self._theme.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1.0 if self.isEnabled() else _STALE_OPACITY)
            painter.translate(-self.horizontalScrollBar().value(), -self.verticalScrollBar().value())
            painter.scale(self.type_size, self.type_size)
            page, as_outlines = painter.transform(), self._in_figure
            if not as_outlines:
                painter.setFont(math_font())
            for box, x, y, paragraph in self._placed:
                origin = QTransform(paragraph.scale, 0, 0, paragraph.scale, x, y) * page
                _paint_box(painter, box, origin, QColor(paragraph.colour), as_outlines)

    @property
    def _in_figure(self) -> bool:
        return self.window().testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)

    def _fit(self) -> None:
        """Take the largest type in which everything shows. Heeding the scroll bars would make them flicker."""
        room, sizes = self.maximumViewportSize(), _FIGURE_SIZES if self._in_figure else _SIZES
        for size in sizes:
            self.type_size = pixels = size * self._theme.zoom
            self._placed, height, fits = _lay_out(self._paragraphs, room.width() / pixels)
            if fits and height * pixels <= room.height():
                width = 0.0
                break
        else:
            narrower = room.width() - self.verticalScrollBar().sizeHint().width()
            self._placed, height, _ = _lay_out(self._paragraphs, narrower / pixels)
            width = max((x + paragraph.scale * box.width for box, x, _, paragraph in self._placed), default=0.0)
        shown = self.viewport().size() if width else room
        for bar, needed, page in (
            (self.horizontalScrollBar(), width, shown.width()),
            (self.verticalScrollBar(), height, shown.height()),
        ):
            bar.setPageStep(page)
            bar.setSingleStep(round(pixels))
            bar.setRange(0, max(0, math.ceil(needed * pixels) - page))
        self.viewport().update()


def _paint_box(painter: QPainter, box: Box, origin: QTransform, colour: QColor, as_outlines: bool) -> None:
    """A figure gets outlines, since its reader may lack the font."""
    painter.setPen(colour)
    for text, x, y, width_scale, height_scale in box.glyphs:
        painter.setTransform(QTransform(width_scale / EM, 0, 0, height_scale / EM, x, y) * origin)
        if as_outlines:
            outline = QPainterPath()
            outline.setFillRule(Qt.FillRule.WindingFill)
            outline.addText(QPointF(), math_font(), text)
            painter.fillPath(outline, colour)
        else:
            painter.drawText(QPointF(), text)
    painter.setTransform(origin)
    for rule in box.rules:
        painter.fillRect(QRectF(*rule), colour)
