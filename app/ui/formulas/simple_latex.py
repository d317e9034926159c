"""Reads a paragraph in the small part of LaTeX that worked solutions use, as boxes between which a line may break.

ziamath takes a tenth of a second for a formula and cannot break lines. This is quick enough for numbers that change
with every step of a drag. It knows text, $...$, scripts, fractions, roots, brackets and a table of symbols.
"""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from . import math_boxes as boxes
from .math_boxes import Box, text_box

_TOKEN = re.compile(r"\\[A-Za-z]+ *|\\.|[0-9]+(?:\.[0-9]+)?|.", re.DOTALL)
_WORD_SPACE = 0.27
_SPACES = {r"\,": 0.17, r"\;": 0.28, r"\quad": 1.0, r"\qquad": 1.4}
_RELATIONS = {"=": "=", "<": "<", ">": ">", r"\leq": "≤", r"\geq": "≥"}
_SIGNS = {"+": "+", "-": "−"}
_PRODUCTS = {r"\cdot": "·", r"\times": "×"}
_SYMBOLS = {r"\Vert": "‖", r"\sum": "∑", r"\infty": "∞", r"\dots": "…", r"\top": "⊤", "'": "′", "*": "*"}
_GREEK_VARIANTS = {"varepsilon": "epsilon", "varphi": "phi", "lambda": "lamda"}
_TEXT_SYMBOLS = {
    r"\textbackslash": "\\",
    r"\textasciicircum": "^",
    r"\textasciitilde": "~",
    r"\textless": "<",
    r"\textgreater": ">",
    r"\textbar": "|",
}


class Piece(NamedTuple):
    """A box, with the space before it and whether a line may break there."""

    box: Box
    space: float = 0.0
    breaks: bool = False


@lru_cache(maxsize=256)
def read_paragraph(latex: str) -> tuple[Piece, ...]:
    """The paragraph's unbreakable parts, in order."""
    runs: list[list[Piece]] = []
    for piece in _Reader(latex).text():
        if piece.breaks or not runs:
            runs.append([])
        runs[-1].append(piece)
    return tuple(Piece(_joined(run), run[0].space, True) for run in runs)


def reading_of(pieces: tuple[Piece, ...] | list[Piece]) -> str:
    """The pieces as plain text."""
    return "".join(f" {box.reading}" if space > 0.2 else box.reading for box, space, _ in pieces).strip()


def _joined(pieces: list[Piece]) -> Box:
    if len(pieces) == 1:
        return pieces[0].box
    spaced = [box.placed(space) if index and space else box for index, (box, space, _) in enumerate(pieces)]
    return replace(boxes.row(spaced), reading=reading_of(pieces))


@lru_cache(maxsize=256)
def _styled(letter: str, style: str) -> Box:
    """A Latin or Greek letter in Unicode's mathematical italic or bold."""
    name = unicodedata.name(letter, "").replace("LATIN ", "").replace("GREEK ", "").replace("LETTER ", "")
    with suppress(KeyError):
        return text_box(unicodedata.lookup(f"MATHEMATICAL {style} {name}"), letter)
    return text_box(letter)


class _Reader:
    """Each method reads up to the token that closes its part, and consumes that too."""

    def __init__(self, latex: str) -> None:
        self._tokens = [token.rstrip(" ") or " " for token in reversed(_TOKEN.findall(latex))]

    def _next(self) -> str:
        return self._tokens.pop() if self._tokens else ""

    def text(self) -> list[Piece]:
        pieces, word, space = list[Piece](), "", 0.0
        while True:
            token = self._next()
            if token == "{":  # as in \textless{}
                word += reading_of(self.text())
            elif token not in ("", "}", " ", "$", *_SPACES):
                word += _TEXT_SYMBOLS.get(token, token.removeprefix("\\"))
            else:
                found = [Piece(text_box(word))] if word else []
                found += self.math("$") if token == "$" else []
                if found:
                    pieces += [Piece(found[0].box, space, space > 0), *found[1:]]
                    word, space = "", 0.0
                if token in ("", "}"):
                    return pieces
                space += _WORD_SPACE if token == " " else _SPACES.get(token, 0.0)

    def math(self, closing: str) -> list[Piece]:
        pieces, space, after_operand = list[Piece](), 0.0, False
        while (token := self._next()) not in (closing, ""):
            if token == " " or token in _SPACES:
                space += _SPACES.get(token, 0.0)
            elif token in _RELATIONS or token in _PRODUCTS or (token in _SIGNS and after_operand):
                around = 0.28 if token in _RELATIONS else 0.22 if token in _SIGNS else 0.1
                symbol = (_RELATIONS | _SIGNS | _PRODUCTS)[token]
                pieces.append(Piece(text_box(symbol), space + around, token not in _PRODUCTS))
                space, after_operand = around, False
            else:
                pieces.append(Piece(self._with_scripts(self._atom(token)), space))
                space, after_operand = 0.21 if token in (",", r"\sum") else 0.0, token not in ("(", ",", *_SIGNS)
        return pieces

    def _atom(self, token: str) -> Box:
        match token:
            case "{":
                return _joined(self.math("}"))
            case r"\frac":
                return boxes.fraction(self._argument(), self._argument())
            case r"\sqrt":
                return boxes.radical(self._argument())
            case r"\text":
                self._next()
                return _joined(self.text())
            case r"\mathbf":
                return _styled(self._argument().reading, "BOLD")
            case r"\left":
                opening, content, closing = self._next(), _joined(self.math(r"\right")), self._next()
                return boxes.row([boxes.bracket(opening, content), content, boxes.bracket(closing, content)])
        if token in _SYMBOLS or token in _SIGNS:
            return text_box((_SYMBOLS | _SIGNS)[token])
        name = token.removeprefix("\\")
        with suppress(KeyError):
            name = unicodedata.lookup(f"GREEK SMALL LETTER {_GREEK_VARIANTS.get(name, name)}")
        return _styled(name, "ITALIC") if len(name) == 1 and name.isalpha() else text_box(name)

    def _argument(self) -> Box:
        return self._atom(self._next())

    def _with_scripts(self, base: Box) -> Box:
        scripts = {}
        while self._tokens and self._tokens[-1] in ("_", "^"):
            mark = self._next()
            scripts[mark] = self._argument()
        return boxes.with_scripts(base, scripts.get("_"), scripts.get("^")) if scripts else base
