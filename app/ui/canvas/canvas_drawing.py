"""A drawing with the things that the canvas places by its frame, and not by data coordinates."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from ...engine.base.arrays import Floats
from ...engine.scene.field import Viewport
from ...engine.scene.grid import grid_steps
from ..plots.drawing import Drawing
from ..plots.text import one_line

_GRID_OPACITIES = 0.09, 0.2, 0.55  # of the minor lines, the major lines, and the axes through the origin
_CAPTION_SCALES = 1.45, 1.2, 1.0, 0.85  # the largest that fits is used
_CAPTION_MARGIN = 6
_LABEL_SIDES = ((1, -1), (-1, -1), (1, 1), (-1, 1), (1, 0), (-1, 0), (0, -1), (0, 1))  # in order of preference
CAPTION_HEIGHT = 36  # in pixels from the top of the plot, before the theme's zoom


class CanvasDrawing(Drawing):
    """One layer of the canvas."""

    def grid(self) -> None:
        """Lines at the steps that points snap to. They are chosen when painting, and so follow the zoom."""
        self._add_step(self._paint_grid)

    def caption(self, points: Floats, *wordings: str) -> None:
        """Large text, in the corner where it hides the fewest points. The first wording that fits is used."""
        self._add_step(lambda painter: self._paint_caption(painter, points, [one_line(text) for text in wordings]))

    def labels_apart(self, places: Floats, texts: list[str], gap: float, scale: float, others: Floats) -> None:
        """Label places, each on the side where it hides the fewest `others`, and neither a label nor another place.

        A label is `gap` pixels from its place, and is left out where there is no room.
        """
        self._add_step(lambda painter: self._paint_labels(painter, places, texts, gap, scale, others))

    def _paint_labels(
        self, painter: QPainter, places: Floats, texts: list[str], gap: float, scale: float, others: Floats
    ) -> None:
        theme, pixels, (xs, ys) = self.theme, self._to_pixels(places).tolist(), self._to_pixels(others).T
        font, gap = theme.font(scale, True), gap * theme.zoom
        taken = [QRectF(x - gap + 1, y - gap + 1, 2 * gap - 2, 2 * gap - 2) for x, y in pixels]

        def hidden_points(box: QRectF) -> int:
            return int(np.sum((box.left() < xs) & (xs < box.right()) & (box.top() < ys) & (ys < box.bottom())))

        painter.setFont(font)
        painter.setPen(QColor(theme.accent))
        for (x, y), text in zip(pixels, texts, strict=True):
            width, height = QFontMetricsF(font).horizontalAdvance(text) + 4 * theme.zoom, QFontMetricsF(font).height()
            centred = QRectF(x - width / 2, y - height / 2, width, height)
            boxes = [centred.translated(i * (gap + width / 2), j * (gap + height / 2)) for i, j in _LABEL_SIDES]
            free = [box for box in boxes if self._frame.contains(box) and not any(map(box.intersects, taken))]
            if free and self._frame.contains(x, y):
                taken.append(min(free, key=hidden_points))
                painter.fillRect(taken[-1], QColor(f"#d9{theme.paper[1:]}"))
                painter.drawText(taken[-1], Qt.AlignmentFlag.AlignCenter, text)

    def _paint_grid(self, painter: QPainter) -> None:
        (left, right), (bottom, top) = self._box.viewRange()
        width, height = (max(1, round(size)) for size in self._size)
        across, up = grid_steps(Viewport(left, right, bottom, top, width, height), self.theme.zoom)
        columns, rows, origin = across.lines(left, right), up.lines(bottom, top), np.zeros(1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not self._on_screen)
        for xs, ys, opacity in zip((*columns, origin), (*rows, origin), _GRID_OPACITIES, strict=True):
            colour = QColor(self.theme.ink)
            colour.setAlphaF(opacity)
            painter.setPen(QPen(colour, max(1, round(self.theme.zoom))))
            lines = [QLineF(x, 0, x, height) for x in self._along(0, xs, width)]
            painter.drawLines([*lines, *(QLineF(0, y, width, y) for y in self._along(1, ys, height))])
        painter.restore()

    def _along(self, axis: int, values: Floats, length: int) -> list[float]:
        """The positions in pixels of those values of an axis that are in view."""
        pixels = self._to_pixels(np.column_stack([values, values]))[:, axis]
        return [position for position in pixels.tolist() if 0 <= position <= length]

    def _paint_caption(self, painter: QPainter, points: Floats, wordings: list[str]) -> None:
        theme, margin = self.theme, _CAPTION_MARGIN * self.theme.zoom
        room = self._frame.width() - 4 * margin
        choices = [(theme.font(scale, True), text) for scale in _CAPTION_SCALES for text in wordings]
        fitting = (choice for choice in choices if QFontMetricsF(choice[0]).horizontalAdvance(choice[1]) <= room)
        font, text = next(fitting, choices[-1])
        flags = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap
        box = QFontMetricsF(font).boundingRect(QRectF(2 * margin, 1.5 * margin, room, 1e4), flags, text)
        right, down = room - box.width(), self._frame.height() - box.height() - 3 * margin
        box = self._clearest([box.translated(x, y) for y in (0, down) for x in (0, right)], points)
        painter.setPen(QColor(theme.line))
        painter.setBrush(QColor(f"#e6{theme.paper[1:]}"))
        painter.drawRoundedRect(box.adjusted(-margin, -margin / 2, margin, margin / 2), margin, margin)
        painter.setFont(font)
        painter.setPen(QColor(theme.ink))
        painter.drawText(box.adjusted(0, 0, 1, 0), flags, text)
