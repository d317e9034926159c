"""Paragraphs on a slide: real text that wraps, with formulas as paths on its baseline."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtSvg import QSvgRenderer

from ....engine.base.errors import SvmLabError
from ....engine.document.lesson import caption_parts
from ...formulas.formula import spell_for_inline
from ...formulas.typesetting import typeset
from ...plots.text import printable
from ...theme import LIGHT

_SIZE = 20  # text is laid out at this size in pixels, and scaled to the one that it is shown at
_FORMULA_SIZE = 22.0  # the letters of a formula are smaller than the text's
_PLACEHOLDER = "\u00a0"  # widened to a formula's width; no line breaks between it and the comma after it
_LEADING = 0.1
_SHRINK = 0.94
_LINE_BREAK, _BLANK_LINES = re.compile(r"\r\n?|\n"), re.compile(r"\n\s*\n")


class SlideParagraph(NamedTuple):
    """Plain text, in which LaTeX between dollar signs is typeset if `has_formulas`."""

    text: str
    lead: str = ""  # a word in bold before it
    colour: str = LIGHT.ink
    bold: bool = False
    has_formulas: bool = False
    space_above: float = 0.35  # in ems


class TextBlock:
    """Paragraphs laid out in a column."""

    def __init__(self, paragraphs: Sequence[SlideParagraph], width: float, size: float) -> None:
        self.size, self._scale = size, size / _SIZE
        self._layouts: list[_ParagraphLayout] = []
        bottom = 0.0
        for paragraph in paragraphs:
            if paragraph.text.strip():
                top = bottom + _SIZE * paragraph.space_above if self._layouts else 0.0
                self._layouts.append(_ParagraphLayout(paragraph, width / self._scale, top))
                bottom = self._layouts[-1].bottom
        self.height = bottom * self._scale

    def paint(self, painter: QPainter, corner: QPointF) -> None:
        painter.save()
        painter.translate(corner)
        painter.scale(self._scale, self._scale)
        for layout in self._layouts:
            layout.paint(painter)
        painter.restore()


def fit_text(
    paragraphs: Sequence[SlideParagraph], width: float, height: float, largest: float, least: float = 0.0
) -> TextBlock:
    """The paragraphs in the largest type that fits, or else at about the size `least`."""
    block = TextBlock(paragraphs, width, largest)
    while block.height > height and block.size * _SHRINK >= least:
        block = TextBlock(paragraphs, width, block.size * _SHRINK)
    return block


def paint_formula(painter: QPainter, latex: str, area: QRectF, size: float) -> None:
    """Paint a formula in the middle of `area`, smaller than `size` if need be."""
    if (renderer := _renderer(latex)) is not None:
        natural = renderer.viewBoxF().size()
        scale = min(size / _SIZE, area.width() / natural.width(), area.height() / natural.height())
        target = QRectF(QPointF(), natural * scale)
        target.moveCenter(area.center())
        renderer.render(painter, target)


@lru_cache(maxsize=64)  # text that shrinks is laid out many times
def _renderer(latex: str) -> QSvgRenderer | None:
    try:
        renderer = QSvgRenderer(QByteArray(typeset(spell_for_inline(latex), _FORMULA_SIZE, LIGHT.ink)))
    except SvmLabError:
        return None
    return renderer if renderer.isValid() and not renderer.viewBoxF().isEmpty() else None


class _InlineFormula(NamedTuple):
    position: int
    renderer: QSvgRenderer
    box: QRectF  # about the start of its baseline


class _ParagraphLayout:
    def __init__(self, paragraph: SlideParagraph, width: float, top: float) -> None:
        self._colour, self._font = QColor(paragraph.colour), LIGHT.font(_SIZE / 12, paragraph.bold)
        self._font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # hinted widths do not scale
        self._text, self._formats, self._formulas = "", list[QTextLayout.FormatRange](), list[_InlineFormula]()
        if paragraph.lead:
            lead = QTextCharFormat()
            lead.setFontWeight(QFont.Weight.Bold)
            lead.setForeground(QColor(LIGHT.accent))
            self._append(f"{paragraph.lead}  ", lead)
        text = _BLANK_LINES.sub("\n", paragraph.text.strip())
        for is_formula, part in caption_parts(text) if paragraph.has_formulas else [(False, text)]:
            if is_formula and (renderer := _renderer(part)) is not None:
                self._append_formula(renderer, width)
            else:
                self._append(f"${part}$" if is_formula else part)
        self._layout = QTextLayout(self._text, self._font)
        self.bottom = self._break_lines(width, top)

    def paint(self, painter: QPainter) -> None:
        painter.setPen(self._colour)
        self._layout.draw(painter, QPointF())
        for position, renderer, box in self._formulas:
            line = self._layout.lineForTextPosition(position)
            left = min(line.cursorToX(position)[0], line.cursorToX(position + 1)[0])  # type: ignore[index]
            renderer.render(painter, box.translated(left - box.left(), line.y() + line.ascent()))

    @property
    def _length(self) -> int:
        """In UTF-16 code units, as Qt counts."""
        return len(self._text.encode("utf-16-le")) // 2

    def _append(self, text: str, style: QTextCharFormat | None = None) -> None:
        start = self._length
        self._text += _LINE_BREAK.sub("\u2028", printable(text)).replace("\t", " ")
        if style is not None:
            styled = QTextLayout.FormatRange()
            styled.start, styled.length, styled.format = start, self._length - start, style
            self._formats.append(styled)

    def _append_formula(self, renderer: QSvgRenderer, line_width: float) -> None:
        box = renderer.viewBoxF()
        scale = min(1.0, (line_width - _SIZE) / box.width())
        box = QRectF(box.topLeft() * scale, box.size() * scale)
        widened = QTextCharFormat()
        widened.setFontLetterSpacingType(QFont.SpacingType.AbsoluteSpacing)
        widened.setFontLetterSpacing(box.width() - QFontMetricsF(self._font).horizontalAdvance(_PLACEHOLDER))
        self._formulas.append(_InlineFormula(self._length, renderer, box))
        self._append(_PLACEHOLDER, widened)

    def _break_lines(self, width: float, top: float) -> float:
        """Set each line far enough below the last for its formulas, and return the bottom of the paragraph."""
        layout, option = self._layout, QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setUseDesignMetrics(True)
        layout.setTextOption(option)
        layout.setFormats(self._formats)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            boxes = [box for at, _, box in self._formulas if 0 <= at - line.textStart() < line.textLength()]
            baseline = top + max([line.ascent(), *(-box.top() for box in boxes)])
            line.setPosition(QPointF(0, baseline - line.ascent()))
            top = baseline + max([line.descent(), *(box.bottom() for box in boxes)]) + _LEADING * _SIZE
        layout.endLayout()
        return top
