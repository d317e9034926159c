"""Typeset formulas, as a widget and as images within text."""

import math
import re
from collections.abc import Sequence
from concurrent.futures import Future

from PySide6.QtCore import QByteArray, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...engine.base.errors import SvmLabError
from ..theme import Theme
from .typesetting import typeset, typeset_later

_LONGEST_INLINE = 500
_NORM_BARS = re.compile(r"‖|\\[lr]?Vert(?![a-zA-Z])")  # spelt so, they would stretch and push the lines apart
_MARGIN = 1  # that the typesetter leaves all round
_POLL_MILLISECONDS = 20
_LEAST_SCALE = 0.45
_SIZE = 15.0  # it is typeset once and scaled, so that a change of zoom does not wait for the typesetter


def spell_for_inline(latex: str) -> str:
    """Respell the norm's bars. Preparing and showing both use this, so that they share one cache entry."""
    return _NORM_BARS.sub(r"\\|", latex)


def prepare_inline(latex: str, size: float) -> None:
    """Start on a formula that `inline_image` will soon be asked for."""
    if len(latex) <= _LONGEST_INLINE:
        typeset_later(spell_for_inline(latex), size)


def inline_image(latex: str, size: float, colour: str, ratio: float, descent: int) -> tuple[QImage, bool] | None:
    """A formula to stand in a line of text, or None if it cannot be typeset.

    Its baseline lies `descent` above its bottom edge. If it is too deep for that, it is padded to be centred on the
    line, and the second value is True.
    """
    if len(latex) > _LONGEST_INLINE:
        return None
    try:
        renderer = QSvgRenderer(QByteArray(typeset(spell_for_inline(latex), size, colour)))
    except SvmLabError:
        return None
    box = renderer.viewBoxF()  # the baseline is y = 0
    if not renderer.isValid() or box.isEmpty() or max(box.width(), box.height()) > 100 * size:
        return None
    above, below = math.ceil(-box.top() - _MARGIN), math.ceil(box.bottom() - _MARGIN)
    if deep := below > descent + 1:
        shift = round(size / 8)
        reach = max(above - shift, below + shift)
        above, below = reach + shift, reach - shift
    else:
        below = max(below, descent)
    width, height = math.ceil(box.width()), max(above + below, 1)
    image = QImage(round(width * ratio), round(height * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        renderer.render(painter, QRectF(0, above + box.top(), box.width(), box.height()))
    return image, deep


class Formula(QWidget):
    """A formula, centred and shrunk to fit. When first painted, it is typeset in the background.

    One that cannot be typeset is shown as text: its spoken form if it has one. That form also replaces a formula
    that would be too small to read.
    """

    def __init__(self, theme: Theme, latex: str = "", spoken: str = "", lines: float = 1.0) -> None:
        super().__init__()
        self._lines = lines
        self._content: tuple[str, Theme] | None = None
        self._renderer: QSvgRenderer | None = None
        self._job: Future[None] | None = None
        self._upcoming: Sequence[str] = ()
        self._upcoming_jobs: list[Future[None]] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.show_formula(theme, latex, spoken)

    @property
    def latex(self) -> str:
        return self._content[0] if self._content else ""

    def show_formula(self, theme: Theme, latex: str, spoken: str = "") -> None:
        if (latex, theme) != self._content:
            for job in filter(None, (self._job, *self._upcoming_jobs)):
                job.cancel()
            self._content, self._renderer, self._job = (latex, theme), None, None
            self.setAccessibleName(spoken or latex)
            self.setFixedHeight(round(24 * self._lines * theme.zoom))
            self.update()

    def prepare(self, upcoming: Sequence[str]) -> None:
        """Typeset formulas that may be shown next, as soon as the present one is done."""
        if upcoming != self._upcoming:
            self._upcoming = upcoming
            if self._renderer is not None:
                self._start_upcoming()

    def sizeHint(self) -> QSize:
        return QSize(160, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._content is None or not self.latex:
            return
        if self._renderer is None:
            if (svg := self._typeset(*self._content)) is None:
                QTimer.singleShot(_POLL_MILLISECONDS, self, self.update)
                return
            self._renderer = QSvgRenderer(QByteArray(svg)) if svg else QSvgRenderer()
            self._start_upcoming()
        natural = self._renderer.viewBoxF().size() * self._content[1].zoom
        illegible = self.width() < _LEAST_SCALE * natural.width() and self.accessibleName() != self.latex
        if not self._renderer.isValid() or natural.isEmpty() or illegible:
            self._paint_as_text(self._content[1])
            return
        size = natural * min(1.0, self.width() / natural.width(), self.height() / natural.height())
        left, top = (self.width() - size.width()) / 2, (self.height() - size.height()) / 2
        with QPainter(self) as painter:
            self._renderer.render(painter, QRectF(left, top, size.width(), size.height()))

    @property
    def _in_figure(self) -> bool:
        return self.window().testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)

    def _start_upcoming(self) -> None:
        if not self._in_figure:
            self._upcoming_jobs = [job for latex in self._upcoming if (job := typeset_later(latex, _SIZE))]

    def _paint_as_text(self, theme: Theme) -> None:
        with QPainter(self) as painter:
            painter.setFont(theme.font())
            painter.setPen(QColor(theme.ink))
            text = painter.fontMetrics().elidedText(self.accessibleName(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)

    def _typeset(self, latex: str, theme: Theme) -> bytes | None:
        """Return the SVG: None while it is being typeset, and empty if it cannot be.

        It is typeset here and now for a figure, which cannot wait, and where the other process has failed.
        """
        if not self._in_figure:
            self._job = self._job or typeset_later(latex, _SIZE)
            if self._job is not None and not self._job.done():
                return None
        try:
            return typeset(latex, _SIZE, theme.ink)
        except SvmLabError:
            return b""
