"""Paragraphs of plain text with typeset formulas in their lines."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRegularExpression, QSize, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
)
from PySide6.QtWidgets import QSizePolicy, QTextEdit

from ...engine.document.lesson import caption_parts
from ..formulas.formula import inline_image, prepare_inline
from ..theme import Theme

_MAX_WINDOW_SHARE = 0.33  # longer text scrolls
_TYPESETTING_SECONDS = 4.0  # of processor time for one caption, after which its formulas stay text
_MAX_PREPARED = 40
TEXT_SCALE = 17 / 12
_MATHS_SCALE = 1.12  # its letters are smaller than the text's
_FORMULA_WITH_SUFFIX = QRegularExpression("\\S*\ufffc\\S+")  # U+FFFC stands for an image
_LINE_BREAK = "\u2028"


class Paragraph(NamedTuple):
    """One paragraph of a caption."""

    text: str
    lead: str = ""  # a word in bold before it


class Caption(QTextEdit):
    """A read-only text that is as tall as its content, and is never read as markup."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setObjectName("caption")
        self.setAccessibleName("Caption")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(0)
        self._content: tuple[Theme, list[Paragraph]] | None = None
        self._line_breaks: list[QTextCursor] = []  # each just after a break that `_wrap` inserted

    def show_paragraphs(self, theme: Theme, paragraphs: Sequence[Paragraph]) -> None:
        shown = [paragraph for paragraph in paragraphs if paragraph.text.strip()]
        if (theme, shown) == self._content:
            return
        self._content = theme, shown
        self._line_breaks.clear()
        self.clear()
        cursor, spaced = QTextCursor(self.document()), QTextBlockFormat()
        spaced.setTopMargin(3 * theme.zoom)
        plain, lead = QTextCharFormat(), QTextCharFormat()
        for style, colour, bold in ((plain, theme.ink, False), (lead, theme.accent, True)):
            style.setFont(theme.font(TEXT_SCALE, bold))
            style.setForeground(QColor(colour))
        deadline = time.thread_time() + _TYPESETTING_SECONDS
        for index, paragraph in enumerate(shown):
            if index:
                cursor.insertBlock(spaced)
            if paragraph.lead:
                cursor.insertText(f"{paragraph.lead}  ", lead)
            for is_formula, text in caption_parts(paragraph.text.strip()):
                wanted = is_formula and time.thread_time() < deadline
                if not (wanted and self._insert_formula(cursor, text, theme, plain.font())):
                    cursor.insertText(f"${text}$" if is_formula else text, plain)
        self.setAccessibleDescription(" ".join(f"{each.lead} {each.text}".strip() for each in shown))
        self.setVisible(bool(shown))
        self._fit_height()

    def prepare(self, theme: Theme, *texts: str) -> None:
        """Typeset in the background what may be shown next."""
        formulas = [latex for text in texts for is_formula, latex in caption_parts(text.strip()) if is_formula]
        for latex in formulas[:_MAX_PREPARED]:
            prepare_inline(latex, _MATHS_SCALE * theme.font(TEXT_SCALE).pixelSize())

    def _insert_formula(self, cursor: QTextCursor, latex: str, theme: Theme, font: QFont) -> bool:
        size, descent = _MATHS_SCALE * font.pixelSize(), QFontMetrics(font).descent()
        typeset = inline_image(latex, size, theme.ink, self.devicePixelRatioF(), descent)
        if typeset is None:
            return False
        (image, deep), style, alignments = typeset, QTextImageFormat(), QTextCharFormat.VerticalAlignment
        style.setName(f"formula:{cursor.position()}")
        style.setFont(font)
        style.setWidth(image.deviceIndependentSize().width())
        style.setHeight(image.deviceIndependentSize().height())
        style.setVerticalAlignment(alignments.AlignMiddle if deep else alignments.AlignBaseline)
        self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(style.name()), image)
        cursor.insertImage(style)
        return True

    def minimumSizeHint(self) -> QSize:
        return QSize(100, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def _fit_height(self) -> None:
        # Measured at full width, or a scroll bar would keep the need for itself alive.
        document, max_height = self.document(), round(_MAX_WINDOW_SHARE * self.window().height())
        self._wrap(self.width())
        needed, policies = math.ceil(document.size().height()), Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policies.ScrollBarAlwaysOn if needed > max_height else policies.ScrollBarAlwaysOff
        )
        self._wrap(self.viewport().width())
        self.setFixedHeight(min(needed, max_height))

    def _wrap(self, width: int) -> None:
        """Wrap the text, keeping punctuation with the formula before it: Qt may break a line after any image."""
        document = self.document()
        while self._line_breaks:
            self._line_breaks.pop().deletePreviousChar()
        document.setTextWidth(width)
        found = document.find(_FORMULA_WITH_SUFFIX)
        while not found.isNull():
            document.size()  # lays the text out
            block = found.block()
            start, end = found.selectionStart() - block.position(), found.selectionEnd() - block.position()
            line = block.layout().lineForTextPosition(start)
            if line.isValid() and line.textStart() < start and line.textStart() + line.textLength() < end:
                cursor = QTextCursor(document)
                cursor.setPosition(found.selectionStart())
                cursor.insertText(_LINE_BREAK)
                self._line_breaks.append(cursor)
            found = document.find(_FORMULA_WITH_SUFFIX, found)
