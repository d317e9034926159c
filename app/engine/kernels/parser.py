"""Reads a kernel expression by recursive descent. Nothing in the text is ever run.

An expression of named kernels, +, - and * is kept exactly as written, since stored models depend on that. Anything
more makes it a formula, which `simplify` may recognise as a named kernel.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple, NoReturn, TypeVar

from ..base.errors import SvmLabError
from ..base.formatting import format_exact
from . import KERNELS, kernel_parameters, simplify
from .algebra import Bilinear, Constant, Outer, Product, Sum, Warp
from .base import Kernel, NamedKernel
from .formulas import Distance
from .linear import Linear
from .polynomial import Polynomial
from .scalar import FUNCTIONS, SquaredNorm
from .scalar_parser import parse_scalar
from .tokens import ExpressionError, Token, TokenReader

__all__ = [
    "ExpressionError",
    "bind_parameters",
    "free_parameters",
    "gamma_of",
    "is_formula",
    "parse_kernel",
    "sigma_of",
    "split_definitions",
    "uses_sigma",
]

T = TypeVar("T")

_RULES = ("outer", "warp", "bilinear")
_BRACKETS = {"(": "()", "[": "[]", "{": "{}"}
_OF_TWO_POINTS = {
    "dot": Linear(),
    "distance": Distance(),
    "square": Distance(2.0),
    "l1_distance": Distance(euclidean=False),
    "squared_norms": Outer(SquaredNorm()),
}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_SYMBOLS = {"γ": "gamma", "σ": "sigma", "p": "degree", "d": "degree"} | dict.fromkeys(("c", "c0", "c_0", "c₀"), "coef0")
_SETTING_OF = {"gamma": "gamma", "sigma": "gamma", "degree": "degree", "coef0": "coef0"}
_POINT = re.compile(r"[abuvxyz]{1,2}|x_?\w|[|‖∥<⟨]")
_FORMULA_SPELLING = re.compile(r"[^\x00-\x7f−×·\s]|(?i:\bln\b)")


class _Call(NamedTuple):
    """A named kernel in the text: the span of its name and brackets, and the arguments written there."""

    kernel: type[NamedKernel]
    start: int
    end: int
    arguments: dict[str, float]


class _Parsed(NamedTuple):
    """A kernel, and what its text consists of."""

    kernel: Kernel
    calls: tuple[_Call, ...]
    symbols: frozenset[str]  # those in a formula that take their values from the settings
    is_formula: bool
    span: tuple[int, int]  # of the text between any heading and any definitions


def parse_kernel(text: str, defaults: Mapping[str, float] | None = None) -> Kernel:
    """`defaults` gives the parameters that the expression leaves out. Any others get their declared defaults."""
    return _parse(text, tuple((defaults or {}).items())).kernel


@lru_cache(maxsize=128)
def _parse(text: str, defaults: tuple[tuple[str, float], ...]) -> _Parsed:
    return _Parser(text, dict(defaults)).parse()


@lru_cache(maxsize=64)
def free_parameters(text: str) -> frozenset[str]:
    """The parameters that the expression takes from the settings."""
    parsed = _parse(text, ())
    named = frozenset(_SETTING_OF[symbol] for symbol in parsed.symbols)
    return named.union(*(set(call.kernel.parameter_names()) - call.arguments.keys() for call in parsed.calls))


def uses_sigma(text: str) -> bool:
    """Whether it names σ without giving it a value, so that σ follows from γ."""
    return "sigma" in _parse(text, ()).symbols


def sigma_of(gamma: float) -> float:
    return math.sqrt(0.5 / gamma)


def gamma_of(sigma: float) -> float:
    return 0.5 / sigma**2


def is_formula(text: str) -> bool:
    """Whether it uses more than named kernels, the closure rules, +, - and *."""
    return _parse(text, ()).is_formula


def split_definitions(text: str) -> tuple[str, str]:
    """The formula without any "K(a, b) =", and its ending such as ", σ = 2"."""
    start, end = _parse(text, ()).span
    return text[start:end].strip(), text[end:]


def bind_parameters(text: str, values: Mapping[str, float]) -> str:
    """The expression with `values` written into each kernel that leaves them out. Other parameters stay free."""
    for call in reversed(_parse(text, ()).calls):
        bound = {name: values[name] for name in call.kernel.parameter_names() if name in values} | call.arguments
        if bound != call.arguments:
            arguments = ", ".join(f"{name}={format_exact(value)}" for name, value in bound.items())
            text = f"{text[: call.start]}{call.kernel.name}({arguments}){text[call.end :]}"
    return text


class _Parser(TokenReader):
    """Has a method for each rule of the grammar."""

    def __init__(self, text: str, given: Mapping[str, float]) -> None:
        super().__init__(text)
        self._given = given
        self._calls: list[_Call] = []
        self._symbols: set[str] = set()
        self._defined: dict[str, float] = {}
        self._unused: dict[str, Token] = {}
        self._is_formula = bool(_FORMULA_SPELLING.search(text))

    def parse(self) -> _Parsed:
        self._read_definitions()
        if self.next.kind == "heading":
            self._is_formula, self.index = True, 1
        first, kernel = self.next, self._sum()
        if self.next.kind != "end":
            self.expected("an operator, such as + or *")
        for token in self._unused.values():
            self.fail(f"The formula does not use {token.text}.", token)
        if self._is_formula and (form := self._built(first, lambda: simplify.affine_form(kernel))) is not None:
            # Whether a model has explicit weights must not depend on the values of the settings.
            kernel = Linear() if form == (1, 1, 0) and not self._symbols else Polynomial(*form)
        span = (first.position, self.next.position)
        return _Parsed(kernel, tuple(self._calls), frozenset(self._symbols), self._is_formula, span)

    def _read_definitions(self) -> None:
        """Read an ending such as "where σ = 2, c = 1", and remove it from the tokens."""
        depth = 0
        while self.next.kind != "end" and (depth or self.next.text not in (",", ";", "where")):
            text = self.take().text
            depth += (text in _BRACKETS) - (text in (")", "]", "}"))
        end = self.index
        while self.accept(",", ";", "where", "and"):
            self.accept("where")
            token, name = self.next, _SYMBOLS.get(self.next.text, self.next.text)
            if token.kind != "name" or name in (*KERNELS, *_RULES, *FUNCTIONS, *self._defined):
                self.expected("a new symbol and its value, such as σ = 2")
            self.take()
            self.require("=")
            self._defined[name], self._unused[name] = self.number(), token
        if self.next.kind != "end":
            self.expected("a comma")
        self.tokens[end:], self.index = [Token("end", "", self.tokens[end].position)], 0

    def _sum(self) -> Kernel:
        kernel = self._product()
        while sign := self.accept("+", "-"):
            kernel = Sum(kernel, self._product(), 1 if sign == "+" else -1)
        return kernel

    def _product(self) -> Kernel:
        kernel = self._factor()
        while True:
            token = self.next
            if self.accept("*"):
                kernel = Product(kernel, self._factor())
            elif self.accept("/"):
                kernel = self._built(token, partial(simplify.divide, kernel, self._divisor()))
            elif self._implies_product():
                kernel = self._built(token, partial(simplify.multiply, kernel, self._factor()))
            else:
                return kernel

    def _divisor(self) -> Kernel:
        """As in books, /2σ^2 divides by all of 2σ^2, but 1/2 a·b is half of a·b."""
        kernel = self._factor()
        while self._is_symbol(token := self.next):
            kernel = self._built(token, partial(simplify.multiply, kernel, self._factor()))
        return kernel

    def _implies_product(self) -> bool:
        token = self.next
        if self.tokens[self.index - 1].text in KERNELS:  # "rbf linear" more likely lacks a + than a *
            return False
        return token.kind in (*_OF_TWO_POINTS, "name") or token.text in (*_BRACKETS, "√")

    def _factor(self) -> Kernel:
        if self.accept("-"):
            with self.nested():
                inner = self._factor()
            return Constant(-inner.value) if isinstance(inner, Constant) else Product(Constant(-1.0), inner)
        base = self._atom()
        token = self.next
        if not self.accept("^"):
            return base
        with self.nested():
            return self._built(token, partial(simplify.raise_to, base, self._factor()))

    def _atom(self) -> Kernel:
        token = self.next
        if token.kind == "number":
            return Constant(self.number())
        if token.text in _BRACKETS:
            return self._group()
        if token.text in KERNELS:
            return self._named(self.take())
        if self.accept("outer"):
            return Outer(self.bracketed(partial(parse_scalar, self)))
        if rule := self.accept("warp", "bilinear"):
            return self.bracketed(self._warp if rule == "warp" else self._bilinear)
        self._is_formula = True
        if token.kind in _OF_TWO_POINTS:
            return _OF_TWO_POINTS[self.take().kind]
        if function := self.accept(*FUNCTIONS):
            return self._built(token, partial(simplify.apply_function, function, self._group()))
        if self.accept("√"):
            with self.nested():
                return self._built(token, partial(simplify.apply_function, "sqrt", self._atom()))
        if not self._is_symbol(token):
            self._unknown(token)
        return Constant(self._value_of(self.take()))

    def _group(self) -> Kernel:
        brackets = _BRACKETS.get(self.next.text, "()")
        self._is_formula |= brackets != "()"
        return self.bracketed(self._sum, brackets)

    def _unknown(self, token: Token) -> NoReturn:
        if _POINT.fullmatch(token.text):
            self.fail("Use the two points as in a·b or ||a-b||. For functions of one point, use outer or warp.", token)
        if token.kind != "name":
            self.expected("a kernel, a number or a bracket")
        if len(token.text) == 1:
            self.fail(f"{token.text} has no value. Write a number, or end with: where {token.text} = 1", token)
        names = ", ".join([*KERNELS, *_RULES])
        self.fail(
            f"There is no kernel {token.text!r}. Choose from {names}, or write a formula in a·b and ||a-b||.", token
        )

    def _is_symbol(self, token: Token) -> bool:
        return _SYMBOLS.get(token.text, token.text) in (*self._defined, *_CONSTANTS, *_SETTING_OF)

    def _value_of(self, token: Token) -> float:
        name = _SYMBOLS.get(token.text, token.text)
        if name in self._defined:
            self._unused.pop(name, None)
            return self._defined[name]
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if self.text[token.position] == "C" and token.text == "c":
            self.fail("C is the cost, which is not part of a kernel. For the constant term, write c.", token)
        self._symbols.add(name)
        value = float(self._given.get(_SETTING_OF[name], 1.0))  # without settings, only the form matters
        return sigma_of(value) if name == "sigma" else value

    def _built(self, token: Token, build: Callable[[], T]) -> T:
        """Do a step that only formulas have, and report a fault in it at `token`."""
        self._is_formula = True
        try:
            return build()
        except SvmLabError as error:
            self.fail(str(error), token)

    def _named(self, token: Token) -> Kernel:
        name, kernel = token.text, KERNELS[token.text]
        names = kernel.parameter_names()
        arguments: dict[str, float] = {}

        def argument() -> None:
            keyword = self.next
            if keyword.text not in names:
                self.fail(f"{name} takes {', '.join(f'{n}=…' for n in names) or 'no parameters'}.", keyword)
            if keyword.text in arguments:
                self.fail(f"{keyword.text} is given twice.", keyword)
            self.take()
            self.require("=")
            start, value = self.next, self.number()
            try:
                arguments[keyword.text] = replace(kernel_parameters()[keyword.text], choices={}).check(value)
            except SvmLabError as error:
                self.fail(str(error), start)

        if self.accept("(") and not self.accept(")"):
            self.listed(argument)
            self.require(")")
        end = len(self.text[: self.next.position].rstrip())
        self._calls.append(_Call(kernel, token.position, end, arguments))
        # A default that is a rule, such as gamma="scale", needs data. Without data, it stands for 1.
        declared = {each.name: 1.0 if each.choices else each.default for each in kernel.parameters}
        return kernel(**{key: arguments.get(key, self._given.get(key, declared[key])) for key in names})

    def _warp(self) -> Kernel:
        inner = self._sum()
        self.require(",")
        return Warp(inner, tuple(self.listed(partial(parse_scalar, self))))

    def _bilinear(self) -> Kernel:
        def row() -> tuple[float, ...]:
            return tuple(self.bracketed(lambda: self.listed(self.number), "[]"))

        start = self.next
        matrix = tuple(self.bracketed(lambda: self.listed(row), "[]"))
        if any(len(entries) != len(matrix) for entries in matrix):
            self.fail("The matrix must be square.", start)
        if matrix != tuple(zip(*matrix, strict=True)):
            self.fail("The matrix must be symmetric.", start)
        return Bilinear(matrix)
