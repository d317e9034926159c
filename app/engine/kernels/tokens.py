"""Splits a kernel expression into tokens, and reports a fault at its place in the text."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, NoReturn, TypeVar

from ..base import limits
from ..base.errors import SvmLabError
from . import KERNELS

T = TypeVar("T")

# The names that books give a kernel's two points.
_PAIRS = (("a", "b"), ("x", "z"), ("x", "y"), ("u", "v"), ("x", "x['′’]"), ("x_?i", "x_?j"), ("xᵢ", "xⱼ"))
_TIMES = r"[·⋅∙•.*×@]"
_TRANSPOSE = r"(?:['′’ᵀ⊤]|\^[T⊤]|\^\{[T⊤]\}|\.T)"
_BAR = r"(?:\|\||[‖∥|])"
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_SPELLINGS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "∙": "*", "÷": "/", "π": "pi", "ln": "log"}


def _of_points(*templates: str) -> str:
    """A pattern for any of the templates, with the two points as P and Q, and with optional spaces at each space."""
    orders = [order for pair in _PAIRS for order in (pair, pair[::-1])]
    patterns = (template.replace("P", p).replace("Q", q) for template in templates for p, q in orders)
    return "(?i:" + "|".join(patterns).replace(" ", r"\s*") + ")"


_NORM = _of_points(rf"{_BAR} P [-−–] Q {_BAR}", r"norm \( P [-−–] Q \)")
_SQUARED = r"(?:(?:\^|\*\*) 2|²)(?![0-9.⁰¹²³⁴-⁹])"
_KINDS = {
    "heading": r"^\s*" + _of_points(r"K \( P , Q \) ="),
    "dot": _of_points(rf"P {_TRANSPOSE}? {_TIMES}? Q(?![a-z0-9_])", "[<⟨〈] P [,|] Q [>⟩〉]", r"dot \( P , Q \)"),
    "l1_distance": _NORM + "(?:_1|₁)(?![0-9])",
    "distance": _NORM + "(?:_2|₂)?",
    "square": _of_points(rf"\( P [-−–] Q \) {_SQUARED}"),  # as written for one feature
    "squared_norms": _of_points(rf"{_BAR} P {_BAR} {_SQUARED} {_TIMES}? {_BAR} Q {_BAR} {_SQUARED}"),
    "superscript": "⁻?[⁰¹²³⁴-⁹]+",
    "number": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?",
    "name": "c₀|[A-Za-z_][A-Za-z0-9_]*|[α-ωℓ]",
    "sign": r"\*\*|\S",
}


class ExpressionError(SvmLabError):
    """A fault in an expression.

    `position` is the index of the character at fault, and `problem` the message without the place.
    """

    def __init__(self, message: str, problem: str = "", position: int = 0) -> None:
        super().__init__(message)
        self.problem, self.position = problem, position


class Token(NamedTuple):
    """A part of the text, of one of `_KINDS`, with its index there."""

    kind: str
    text: str
    position: int


def _tokenise(text: str) -> Iterator[Token]:
    spellings = _SPELLINGS | {alias: name for name, kernel in KERNELS.items() for alias in kernel.aliases}
    # The pattern is slow to compile, and most kernels are a single name.
    kinds = {"name": _KINDS["name"]} if text in KERNELS else _KINDS
    for match in re.finditer("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()), text):
        word, at = match[0].lower(), match.start()
        if match.lastgroup == "superscript":
            yield Token("sign", "^", at)
            if word.startswith("⁻"):
                yield Token("sign", "-", at)
            yield Token("number", word.lstrip("⁻").translate(_SUPERSCRIPTS), at)
        else:
            yield Token(str(match.lastgroup), spellings.get(word, word), at)
    yield Token("end", "", len(text))


class TokenReader:
    """Steps through the tokens of an expression, within the limits on its length and depth."""

    def __init__(self, text: str) -> None:
        if len(text) > limits.EXPRESSION_CHARACTERS:
            problem = f"The kernel has {len(text)} characters, and the limit is {limits.EXPRESSION_CHARACTERS}."
            raise ExpressionError(problem, problem, limits.EXPRESSION_CHARACTERS)
        self.text, self.tokens = text, list(_tokenise(text))
        self.index = self._depth = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.index]

    def take(self) -> Token:
        self.index += 1
        return self.tokens[self.index - 1]

    def accept(self, *texts: str) -> str:
        """Take the next token if it is one of these, and return its text. Otherwise return ""."""
        return self.take().text if self.next.text in texts else ""

    def require(self, text: str) -> None:
        if not self.accept(text):
            self.expected(repr(text))

    def number(self) -> float:
        sign = -1.0 if self.accept("-", "+") == "-" else 1.0
        if self.next.kind != "number":
            self.expected("a number")
        if math.isinf(float(self.next.text)):
            self.fail("This number is too large.", self.next)
        return sign * float(self.take().text)

    def listed(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def bracketed(self, content: Callable[[], T], brackets: str = "()") -> T:
        with self.nested():
            self.require(brackets[0])
            result = content()
            self.require(brackets[1])
        return result

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > limits.EXPRESSION_DEPTH:
            self.fail(f"The kernel is nested past the limit of {limits.EXPRESSION_DEPTH} levels.", self.next)
        yield
        self._depth -= 1

    def expected(self, wanted: str) -> NoReturn:
        found = "the end" if self.next.kind == "end" else repr(self.next.text)
        self.fail(f"Expected {wanted}, but found {found}.", self.next)

    def fail(self, problem: str, token: Token) -> NoReturn:
        at = token.position
        marked = " ".join(f"{self.text[max(0, at - 30) : at]}>>>{self.text[at : at + 20]}".split())
        raise ExpressionError(f"In the kernel at character {at + 1} ({marked}): {problem}", problem, at)
