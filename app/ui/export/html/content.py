"""Text with typeset formulas, figures and tables, as HTML."""

import re
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from ....engine.base.errors import SvmLabError
from ....engine.document.lesson import caption_parts
from ...formulas.formula import spell_for_inline
from ...formulas.typesetting import typeset
from ...theme import LIGHT
from .markup import Html, data_url, element, join

SVG, PNG = "image/svg+xml", "image/png"
_FORMULA_PIXELS, _EM_PIXELS = 19.0, 17.0  # the letters of a formula are smaller than the text's at the same size
_BLANK_LINE = re.compile(r"\n\s*\n")
_CLINGING = re.compile(r"[^\s]{0,12}")  # what follows a formula without a space, such as a comma


def formula(latex: str) -> Html:
    """An image that stands on the text's baseline and grows with it, or the LaTeX as text if it cannot be typeset."""
    try:
        svg = typeset(spell_for_inline(latex), _FORMULA_PIXELS, LIGHT.ink)
        _, top, width, height = (float(size) / _EM_PIXELS for size in ElementTree.XML(svg).attrib["viewBox"].split())
    except (SvmLabError, ElementTree.ParseError):
        return element("code", f"${latex}$")
    style = f"width:{width:.3f}em;vertical-align:{-(top + height):.3f}em"  # the baseline is y = 0
    return element("img", class_="formula", src=data_url(svg, SVG), alt=latex, style=style)


def inline_text(text: str) -> Html:
    """Plain text with LaTeX between dollar signs, as in a lesson's caption."""
    pieces: list[str] = []
    after_formula = False
    for is_formula, part in caption_parts(text):
        if is_formula:
            pieces.append(formula(part))
        elif after_formula and (clinging := _CLINGING.match(part)) and clinging[0]:
            # A browser may break a line after any image.
            pieces[-1:] = element("span", pieces[-1], clinging[0], class_="unbroken"), part[clinging.end() :]
        else:
            pieces.append(part)
        after_formula = is_formula
    return join(pieces)


def paragraphs(text: str, lead: str = "") -> Html:
    """As `inline_text`, with a paragraph after each blank line. `lead` is a word in bold before the first."""
    blocks = [inline_text(block.strip()) for block in _BLANK_LINE.split(text) if block.strip()]
    if lead and blocks:
        blocks[0] = join([element("strong", lead, class_="lead"), " ", blocks[0]])
    return join(element("p", block, class_="text") for block in blocks)


def image(content: bytes, media_type: str, alternative: str, size: tuple[float, float] | None = None) -> Html:
    """An embedded image. It is at most `size` large, in CSS pixels, and shrinks to fit a narrow screen."""
    width, height = (None, None) if size is None else map(round, size)
    return element("img", src=data_url(content, media_type), alt=alternative, width=width, height=height)


def figure(*images: Html, caption: str = "") -> Html:
    """Images side by side, or one under another on a narrow screen."""
    row = element("div", *images, class_="images")
    return element("figure", row, element("figcaption", caption)) if caption else element("figure", row)


def table(rows: Iterable[Sequence[str]], headings: Sequence[str] = ()) -> Html:
    """A table whose first column names the rows."""
    head = element("thead", element("tr", *(element("th", text, scope="col") for text in headings))) if headings else ""
    body = (
        element("tr", element("th", row[0], scope="row"), *(element("td", cell) for cell in row[1:])) for row in rows
    )
    return element("div", element("table", head, element("tbody", *body)), class_="table")
