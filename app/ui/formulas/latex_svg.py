"""LaTeX as SVG. The typesetter takes half a second to load, and up to a tenth for each ordinary formula."""

import re
from xml.etree import ElementTree

from ...engine.base import limits
from ...engine.base.errors import SvmLabError

ANY_COLOUR = "#010203"  # a placeholder, replaced by the theme's colour
_NEWEST_KNOWN = (0, 13)  # of ziamath, whose module `tex` is not public

# A macro can expand without bound before there is anything to measure, and a tag is typeset apart from the rest.
_UNMEASURABLE = re.compile(r"\\(?:(?:re)?newcommand|(?:re)?newenvironment|def|tag)(?![a-zA-Z])")
# The typesetter lays out the contents of these MathML elements twice: always, or if they have several children.
_ROWS = frozenset({"math", "mrow", "mfenced", "mpadded", "mphantom", "mtd"})
_IMPLIED_ROWS = frozenset({"msqrt", "menclose", "mstyle"})
_LENGTH = re.compile(r"\s*[-+]?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(\S*)", re.IGNORECASE)
_EMS_PER_UNIT = {"in": 7.2, "cm": 2.8, "pc": 1.2, "ex": 0.5, "mm": 0.3, "pt": 0.1, "px": 0.1, "mu": 0.06, "%": 0.01}
_MOST_EMS = 40  # of spaces and rules, since a bracket round them is slowly assembled from pieces


def latex_as_svg(latex: str, size: float) -> bytes:
    """Raises SvmLabError for a formula that is malformed, or that would take too long."""
    if len(latex) > limits.FORMULA_CHARACTERS or _UNMEASURABLE.search(latex):
        raise SvmLabError("The formula is too long to typeset, or has a macro or a tag.")
    import ziamath

    ziamath.config.svg2 = False  # QtSvg reads SVG Tiny only
    try:
        # Measured on the parsed formula, since LaTeX has many ways to nest without braces.
        tree = ElementTree.fromstring(_to_mathml(latex, ziamath.__version__))
        if _layout_steps(tree) <= limits.FORMULA_LAYOUT_STEPS and _stated_ems(tree) <= _MOST_EMS:
            return str(ziamath.Latex(latex, size=size, color=ANY_COLOUR, inline=True).svg()).encode()
    except Exception as error:  # the parser raises errors of many kinds, with no common base
        raise SvmLabError("The formula cannot be typeset.") from error
    raise SvmLabError("The formula is too large, or nested too deeply, to typeset.")


def _to_mathml(latex: str, ziamath_version: str) -> str:
    """Convert as ziamath does. For a newer one, use the converter beneath it, which lacks only a few rewrites."""
    if tuple(map(int, re.findall(r"\d+", ziamath_version)[:2])) <= _NEWEST_KNOWN:
        from ziamath.tex import tex2mml

        return str(tex2mml(latex, inline=True))
    from latex2mathml.converter import convert

    return str(convert(latex, display="inline"))


def _layout_steps(element: ElementTree.Element) -> int:
    """An estimate of the typesetter's work, which doubles with each level of nesting."""
    tag = element.tag.rpartition("}")[2]
    passes = 2 if tag in _ROWS or (tag in _IMPLIED_ROWS and len(element) > 1) else 1
    return max(1, len(element.text or "")) + passes * sum(map(_layout_steps, element))


def _stated_ems(tree: ElementTree.Element) -> float:
    """The sum of the lengths that the formula spells out, without the small ones of ordinary spacing."""
    matches = (_LENGTH.match(value) for element in tree.iter() for value in element.attrib.values())
    lengths = (float(match[1]) * _EMS_PER_UNIT.get(match[2], 1.0) for match in matches if match)
    return sum(length for length in lengths if length > 1)
