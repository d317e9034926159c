"""Boxes of glyphs and rules, from which a formula is put together. Lengths are in ems, and y grows downwards."""

import importlib.util
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF

EM = 100  # the size in pixels at which glyphs are measured
_AXIS = 0.26  # the height of a fraction's bar
_RULE = 0.055
_SCRIPT, _FRACTION = 0.72, 0.88


class Glyphs(NamedTuple):
    """Text with the left end of its baseline at (x, y)."""

    text: str
    x: float = 0.0
    y: float = 0.0
    width_scale: float = 1.0
    height_scale: float = 1.0


class Rule(NamedTuple):
    """A filled rectangle."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, eq=False)  # equal only to itself, so that it is a cheap key for a cache
class Box:
    """A part of a formula, with its origin at the left end of its baseline."""

    width: float = 0.0
    ascent: float = 0.0
    descent: float = 0.0
    glyphs: tuple[Glyphs, ...] = ()
    rules: tuple[Rule, ...] = ()
    reading: str = ""  # as plain text, for screen readers

    def placed(self, x: float = 0.0, y: float = 0.0, scale: float = 1.0) -> "Box":
        """Scaled about its origin, and then moved. The new box reaches from the old origin to its right edge."""
        return Box(
            x + scale * self.width,
            scale * self.ascent - y,
            scale * self.descent + y,
            tuple(Glyphs(t, x + scale * gx, y + scale * gy, scale * w, scale * h) for t, gx, gy, w, h in self.glyphs),
            tuple(Rule(x + scale * rx, y + scale * ry, scale * w, scale * h) for rx, ry, w, h in self.rules),
            self.reading,
        )


@cache
def math_font() -> QFont:
    """The font that ziamath ships and uses for all other formulas, or else the system's serif font."""
    spec = importlib.util.find_spec("ziamath")  # importing it would take half a second
    files = sorted(Path(spec.origin).parent.glob("fonts/*.ttf")) if spec and spec.origin else []
    families = QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(files[0]))) if files else []
    font = QFont(families[0] if families else "serif")
    font.setStyleHint(QFont.StyleHint.Serif)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setPixelSize(EM)
    return font


@lru_cache(maxsize=4096)
def text_box(text: str, reading: str | None = None) -> Box:
    metrics = QFontMetricsF(math_font())
    ink, width = metrics.tightBoundingRect(text), metrics.horizontalAdvance(text)
    return Box(
        width / EM, -ink.top() / EM, ink.bottom() / EM, (Glyphs(text),), (), text if reading is None else reading
    )


def overlay(boxes: Sequence[Box], reading: str) -> Box:
    """Boxes that share an origin."""
    return Box(
        max((box.width for box in boxes), default=0.0),
        max((box.ascent for box in boxes), default=0.0),
        max((box.descent for box in boxes), default=0.0),
        tuple(glyphs for box in boxes for glyphs in box.glyphs),
        tuple(rule for box in boxes for rule in box.rules),
        reading,
    )


def row(boxes: Sequence[Box]) -> Box:
    if len(boxes) == 1:
        return boxes[0]
    placed, x = [], 0.0
    for box in boxes:
        placed.append(box.placed(x))
        x += box.width
    return overlay(placed, "".join(box.reading for box in boxes))


def fraction(above: Box, below: Box) -> Box:
    width, gap = _FRACTION * max(above.width, below.width) + 0.3, 0.13
    top = above.placed((width - _FRACTION * above.width) / 2, -_AXIS - gap - _FRACTION * above.descent, _FRACTION)
    bottom = below.placed((width - _FRACTION * below.width) / 2, gap - _AXIS + _FRACTION * below.ascent, _FRACTION)
    bar = Box(width, rules=(Rule(0.07, -_AXIS - _RULE / 2, width - 0.14, _RULE),))
    return overlay([top, bottom, bar], f"{_as_operand(above.reading)}/{_as_operand(below.reading)}")


@lru_cache(maxsize=1024)
def with_scripts(base: Box, lower: Box | None, upper: Box | None) -> Box:
    parts, reading = [base], base.reading
    if lower is not None:
        parts.append(lower.placed(base.width, max(0.2, base.descent - 0.05), _SCRIPT))
        reading += _as_script(lower.reading, _SUBSCRIPTS, "_")
    if upper is not None:
        parts.append(upper.placed(base.width + 0.04, -max(0.38, base.ascent - 0.32), _SCRIPT))
        reading += _as_script(upper.reading, _SUPERSCRIPTS, "^")
    return overlay(parts, reading)


def stretched(symbol: str, ascent: float, descent: float) -> Box:
    """A bracket or a radical sign that spans this height."""
    plain = text_box(symbol)
    scale = (ascent + descent) / (plain.ascent + plain.descent)
    glyphs = Glyphs(symbol, 0.0, descent - scale * plain.descent, 1.0, scale)
    return Box(plain.width, ascent, descent, (glyphs,), (), symbol)


def bracket(symbol: str, content: Box) -> Box:
    plain = text_box(symbol)
    is_tall = content.ascent + content.descent > 1.2 * (plain.ascent + plain.descent)
    return stretched(symbol, content.ascent + 0.05, content.descent + 0.05) if is_tall else plain


def radical(content: Box) -> Box:
    top = content.ascent + 0.18
    sign = stretched("√", top, content.descent + 0.1)
    bar = Box(rules=(Rule(sign.width - 0.03, -top, content.width + 0.08, _RULE),))
    return overlay([sign, content.placed(sign.width), bar], f"√{_as_operand(content.reading)}")


_SUBSCRIPTS = dict(zip("0123456789ij", "₀₁₂₃₄₅₆₇₈₉ᵢⱼ", strict=True))
_SUPERSCRIPTS = dict(zip("0123456789−*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻*", strict=True))


def _as_script(reading: str, forms: dict[str, str], mark: str) -> str:
    return "".join(map(forms.__getitem__, reading)) if set(reading) <= forms.keys() else f"{mark}({reading})"


def _as_operand(reading: str) -> str:
    return f"({reading})" if " " in reading else reading
