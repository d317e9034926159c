"""Reads a kernel expression by recursive descent. Nothing in the text is ever run."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, NoReturn, TypeVar

from ..base import limits
from ..base.errors import SvmLabError
from ..base.formatting import format_exact
from . import KERNELS, kernel_parameters, scalar
from .algebra import Bilinear, Constant, Outer, Product, Sum, Warp
from .base import Kernel, NamedKernel

T = TypeVar("T")

_TOKEN = re.compile(
    r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)|(?P<name>[A-Za-z_]\w*)|(?P<sign>\*\*|\S)", re.ASCII
)
_SPELLINGS = {"**": "^", "−": "-", "×": "*", "·": "*"}
_RULES = ("outer", "warp", "bilinear")


class ExpressionError(SvmLabError):
    """A fault in an expression.

    `position` is the index of the character at fault, and `problem` the message without the place.
    """

    def __init__(self, message: str, problem: str = "", position: int = 0) -> None:
        super().__init__(message)
        self.problem, self.position = problem, position


class _Token(NamedTuple):
    """A number, a name or a sign, with its index in the text."""

    kind: str
    text: str
    position: int


class _Call(NamedTuple):
    """A named kernel in the text: the span of its name and brackets, and the arguments written there."""

    kernel: type[NamedKernel]
    start: int
    end: int
    arguments: dict[str, float]


def parse_kernel(text: str, defaults: Mapping[str, float] | None = None) -> Kernel:
    """`defaults` gives the parameters that the expression leaves out. Any others get their declared defaults."""
    return _parse(text, tuple((defaults or {}).items()))


@lru_cache(maxsize=64)
def _parse(text: str, defaults: tuple[tuple[str, float], ...]) -> Kernel:
    return _Parser(text, dict(defaults)).parse()


@lru_cache(maxsize=64)
def free_parameters(text: str) -> frozenset[str]:
    """The parameters that the expression takes from the settings."""
    return frozenset(
        name for call in _calls(text) for name in call.kernel.parameter_names() if name not in call.arguments
    )


def bind_parameters(text: str, values: Mapping[str, float]) -> str:
    """The expression with `values` written into each kernel that leaves them out. Other parameters stay free."""
    for call in reversed(_calls(text)):
        bound = {name: values[name] for name in call.kernel.parameter_names() if name in values} | call.arguments
        if bound != call.arguments:
            arguments = ", ".join(f"{name}={format_exact(value)}" for name, value in bound.items())
            text = f"{text[: call.start]}{call.kernel.name}({arguments}){text[call.end :]}"
    return text


def _calls(text: str) -> list[_Call]:
    parser = _Parser(text, {})
    parser.parse()
    return parser.calls


class _Parser:
    """Has a method for each rule of the grammar."""

    def __init__(self, text: str, defaults: Mapping[str, float]) -> None:
        if len(text) > limits.EXPRESSION_CHARACTERS:
            problem = f"The kernel has {len(text)} characters, and the limit is {limits.EXPRESSION_CHARACTERS}."
            raise ExpressionError(problem, problem, limits.EXPRESSION_CHARACTERS)
        # A default that is a rule, such as gamma="scale", needs data. Without data, it stands for 1.
        declared = {name: 1.0 if each.choices else each.default for name, each in kernel_parameters().items()}
        self._text, self._defaults = text, declared | dict(defaults)
        spellings = _SPELLINGS | {alias: name for name, kernel in KERNELS.items() for alias in kernel.aliases}
        self._tokens = [
            _Token(str(match.lastgroup), spellings.get(match[0].lower(), match[0].lower()), match.start())
            for match in _TOKEN.finditer(text)
            if not match[0].isspace()
        ]
        self._tokens.append(_Token("end", "", len(text)))
        self._index = self._depth = 0
        self.calls: list[_Call] = []

    def parse(self) -> Kernel:
        kernel = self._sum()
        if self._next.kind != "end":
            self._expected("+, - or *")
        return kernel

    # Kernels

    def _sum(self) -> Kernel:
        kernel = self._product()
        while sign := self._accept("+", "-"):
            kernel = Sum(kernel, self._product(), 1 if sign == "+" else -1)
        return kernel

    def _product(self) -> Kernel:
        kernel = self._factor()
        while self._accept("*"):
            kernel = Product(kernel, self._factor())
        return kernel

    def _factor(self) -> Kernel:
        token = self._next
        if token.kind == "number":
            return Constant(self._number())
        if self._accept("-"):
            with self._nested():
                inner = self._factor()
            return Constant(-inner.value) if isinstance(inner, Constant) else Product(Constant(-1.0), inner)
        if token.text == "(":
            return self._bracketed(self._sum)
        if token.kind != "name":
            self._expected("a kernel, a number or a bracket")
        self._index += 1
        if token.text in KERNELS:
            return self._named(token)
        if token.text not in _RULES:
            self._fail(f"There is no kernel {token.text!r}. Choose from {', '.join([*KERNELS, *_RULES])}.", token)
        if token.text == "outer":
            return Outer(self._bracketed(self._scalar_sum))
        return self._bracketed(self._warp if token.text == "warp" else self._bilinear)

    def _named(self, token: _Token) -> Kernel:
        name, kernel = token.text, KERNELS[token.text]
        names = kernel.parameter_names()
        arguments: dict[str, float] = {}

        def argument() -> None:
            keyword = self._next
            if keyword.text not in names:
                self._fail(f"{name} takes {', '.join(f'{n}=…' for n in names) or 'no parameters'}.", keyword)
            if keyword.text in arguments:
                self._fail(f"{keyword.text} is given twice.", keyword)
            self._index += 1
            self._require("=")
            start, value = self._next, self._number()
            try:
                arguments[keyword.text] = replace(kernel_parameters()[keyword.text], choices={}).check(value)
            except SvmLabError as error:
                self._fail(str(error), start)

        if self._accept("(") and not self._accept(")"):
            self._listed(argument)
            self._require(")")
        end = len(self._text[: self._next.position].rstrip())
        self.calls.append(_Call(kernel, token.position, end, arguments))
        return kernel(**{key: arguments.get(key, self._defaults[key]) for key in names})

    def _warp(self) -> Kernel:
        inner = self._sum()
        self._require(",")
        return Warp(inner, tuple(self._listed(self._scalar_sum)))

    def _bilinear(self) -> Kernel:
        def row() -> tuple[float, ...]:
            return tuple(self._bracketed(lambda: self._listed(self._number), "[]"))

        start = self._next
        matrix = tuple(self._bracketed(lambda: self._listed(row), "[]"))
        if any(len(entries) != len(matrix) for entries in matrix):
            self._fail("The matrix must be square.", start)
        if matrix != tuple(zip(*matrix, strict=True)):
            self._fail("The matrix must be symmetric.", start)
        return Bilinear(matrix)

    # Functions of a point

    def _scalar_sum(self) -> scalar.Scalar:
        value = self._scalar_product()
        while sign := self._accept("+", "-"):
            value = scalar.Operation(sign, value, self._scalar_product())
        return value

    def _scalar_product(self) -> scalar.Scalar:
        value = self._scalar_power()
        while sign := self._accept("*", "/"):
            value = scalar.Operation(sign, value, self._scalar_power())
        return value

    def _scalar_power(self) -> scalar.Scalar:
        if self._accept("-"):
            with self._nested():
                return scalar.Negative(self._scalar_power())
        value = self._scalar_atom()
        if self._accept("^"):
            with self._nested():
                return scalar.Operation("^", value, self._scalar_power())
        return value

    def _scalar_atom(self) -> scalar.Scalar:
        token = self._next
        if token.kind == "number":
            return scalar.Number(self._number())
        if token.text == "(":
            return self._bracketed(self._scalar_sum)
        if self._accept(*scalar.FUNCTIONS):
            return scalar.Call(token.text, self._bracketed(self._scalar_sum))
        if self._accept("pi"):
            return scalar.Number(math.pi)
        if not re.fullmatch(r"x[1-9]\d{0,4}", token.text):
            self._expected(f"a feature such as x1, a number or one of {', '.join(scalar.FUNCTIONS)}")
        self._index += 1
        return scalar.Coordinate(int(token.text[1:]) - 1)

    # Tokens

    @property
    def _next(self) -> _Token:
        return self._tokens[self._index]

    def _accept(self, *texts: str) -> str:
        if (text := self._next.text) not in texts:
            return ""
        self._index += 1
        return text

    def _require(self, text: str) -> None:
        if not self._accept(text):
            self._expected(repr(text))

    def _number(self) -> float:
        sign = -1.0 if self._accept("-", "+") == "-" else 1.0
        token = self._next
        if token.kind != "number":
            self._expected("a number")
        if math.isinf(float(token.text)):
            self._fail("This number is too large.", token)
        self._index += 1
        return sign * float(token.text)

    def _listed(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self._accept(","):
            items.append(item())
        return items

    def _bracketed(self, content: Callable[[], T], brackets: str = "()") -> T:
        with self._nested():
            self._require(brackets[0])
            result = content()
            self._require(brackets[1])
        return result

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > limits.EXPRESSION_DEPTH:
            self._fail(f"The kernel is nested past the limit of {limits.EXPRESSION_DEPTH} levels.", self._next)
        yield
        self._depth -= 1

    def _expected(self, wanted: str) -> NoReturn:
        found = "the end" if self._next.kind == "end" else repr(self._next.text)
        self._fail(f"Expected {wanted}, but found {found}.", self._next)

    def _fail(self, problem: str, token: _Token) -> NoReturn:
        at = token.position
        marked = " ".join(f"{self._text[max(0, at - 30) : at]}>>>{self._text[at : at + 20]}".split())
        raise ExpressionError(f"In the kernel at character {at + 1} ({marked}): {problem}", problem, at)
