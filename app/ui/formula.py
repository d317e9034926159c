"""A typeset formula."""

import contextlib
import hashlib
import math
import re
from functools import lru_cache

from PySide6.QtCore import QByteArray, QRectF, QSize
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from ..engine.errors import SvmLabError
from ..engine.formats.files import write_atomically
from .files.preferences import home
from .theme import Theme

_LONGEST_INLINE = 500
_ANY_COLOUR = "#010203"
_MOST_KEPT = 400
_NORM_BARS = re.compile(r"‖|\\[lr]?Vert(?![a-zA-Z])")  # spelt so, they would stretch and push the lines apart
_MARGIN = 1  # that the typesetter leaves all round


@lru_cache(maxsize=128)
def typeset(latex: str, size: float, colour: str) -> bytes:
    """As SVG. Formulas are kept on disk, since loading the typesetter would be a fifth of the start-up."""
    folder = home() / "formulas"
    kept = folder / f"{hashlib.sha256(f'{size} {latex}'.encode()).hexdigest()[:32]}.svg"
    try:
        svg = kept.read_bytes()
    except OSError:
        import ziamath

        ziamath.config.svg2 = False  # QtSvg reads SVG Tiny only
        svg = str(ziamath.Latex(latex, size=size, color=_ANY_COLOUR, inline=True).svg()).encode()
        with contextlib.suppress(OSError, SvmLabError):
            folder.mkdir(parents=True, exist_ok=True)
            if len(list(folder.iterdir())) < _MOST_KEPT:
                write_atomically(kept, svg)
    # Without a stroke of its own, a glyph is outlined by the pen of a vector figure, and looks bold.
    return svg.replace(_ANY_COLOUR.encode(), colour.encode()).replace(b"<svg ", b'<svg stroke="transparent" ', 1)


def inline_image(latex: str, size: float, colour: str, ratio: float, descent: int) -> tuple[QImage, bool] | None:
    """A formula to stand in a line of text, or None if it cannot be typeset.

    Its baseline lies `descent` above its foot. One too deep for that (True) is padded, to be centred on the line.
    """
    if len(latex) > _LONGEST_INLINE:
        return None
    try:
        renderer = QSvgRenderer(QByteArray(typeset(_NORM_BARS.sub(r"\\|", latex), size, colour)))
    except Exception:  # the parser raises errors of many kinds, with no common base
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
    """Centred, and shrunk if it is too wide. It is typeset when first painted."""

    def __init__(self, theme: Theme, latex: str = "", spoken: str = "", lines: float = 1.0) -> None:
        super().__init__()
        self._lines = lines
        self._content: tuple[str, Theme] | None = None
        self._renderer: QSvgRenderer | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.show_formula(theme, latex, spoken)

    @property
    def latex(self) -> str:
        return self._content[0] if self._content else ""

    def show_formula(self, theme: Theme, latex: str, spoken: str = "") -> None:
        if (latex, theme) != self._content:
            self._content, self._renderer = (latex, theme), None
            self.setAccessibleName(spoken or latex)
            self.setFixedHeight(round(24 * self._lines * theme.zoom))
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(160, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._content is None or not self.latex:
            return
        if self._renderer is None:
            latex, theme = self._content
            self._renderer = QSvgRenderer(QByteArray(typeset(latex, 15 * theme.zoom, theme.ink)))
        natural = self._renderer.viewBoxF().size()
        size = natural * min(1.0, self.width() / natural.width(), self.height() / natural.height())
        left, top = (self.width() - size.width()) / 2, (self.height() - size.height()) / 2
        with QPainter(self) as painter:
            self._renderer.render(painter, QRectF(left, top, size.width(), size.height()))
