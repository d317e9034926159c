"""The text of a worked solution. It is LaTeX, with $ around mathematics, for the screen and the clipboard alike."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

_LONGEST_NAME = 28
_INDEXED_X = re.compile(r"([xX])_?([0-9]{0,4})")
_ESCAPES = {character: f"\\{character}" for character in "{}$&#%_"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


class Style(Enum):
    """The part that a paragraph plays."""

    HEADING = auto()
    BODY = auto()
    NOTE = auto()


class LatexParagraph(NamedTuple):
    """One paragraph of LaTeX."""

    latex: str
    style: Style = Style.BODY


def heading(latex: str) -> LatexParagraph:
    return LatexParagraph(latex, Style.HEADING)


def note(latex: str) -> LatexParagraph:
    return LatexParagraph(latex, Style.NOTE)


def equation(*sides: str) -> LatexParagraph:
    """A chain of equalities, without a step that only repeats the one before."""
    steps = [side for before, side in zip(("", *sides), sides, strict=False) if side and side != before]
    return LatexParagraph(f"${' = '.join(steps)}$")


def escape(name: str) -> str:
    """A user's name for a class or a column, as text that LaTeX prints and does not interpret."""
    name = unicodedata.normalize("NFC", name)
    name = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 3]}..."
    return "".join(_ESCAPES.get(character, character if character.isprintable() else " ") for character in name)


def variable(name: str) -> str:
    """A column in a formula. Only x and x1, x2, ... are set as symbols, since other letters have their meanings."""
    if match := _INDEXED_X.fullmatch(name):
        return f"{match[1]}_{{{match[2]}}}" if match[2] else match[1]
    return rf"\text{{{escape(name)}}}"


def bracketed(latex: str) -> str:
    return rf"\left({latex}\right)"


def factor(number: str) -> str:
    """A number that is to be multiplied or subtracted, in brackets if it has a sign."""
    return bracketed(number) if number.startswith("-") else number


def signed_sum(terms: Iterable[str]) -> str:
    """Join terms that carry their own minus signs."""
    parts = [f"- {term[1:]}" if term.startswith("-") else f"+ {term}" for term in terms]
    return " ".join(parts).removeprefix("+ ") or "0"


def vector(entries: Sequence[str]) -> str:
    return entries[0] if len(entries) == 1 else bracketed(r",\, ".join(entries))
