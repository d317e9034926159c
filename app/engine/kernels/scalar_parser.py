"""The grammar of a function of one point, such as the f of outer(f) and the phi of warp(K, phi)."""

import math
import re
from functools import partial

from . import scalar
from .tokens import TokenReader


def parse_scalar(reader: TokenReader) -> scalar.Scalar:
    value = _product(reader)
    while sign := reader.accept("+", "-"):
        value = scalar.Operation(sign, value, _product(reader))
    return value


def _product(reader: TokenReader) -> scalar.Scalar:
    value = _power(reader)
    while sign := reader.accept("*", "/"):
        value = scalar.Operation(sign, value, _power(reader))
    return value


def _power(reader: TokenReader) -> scalar.Scalar:
    if reader.accept("-"):
        with reader.nested():
            return scalar.Negative(_power(reader))
    value = _atom(reader)
    if reader.accept("^"):
        with reader.nested():
            return scalar.Operation("^", value, _power(reader))
    return value


def _atom(reader: TokenReader) -> scalar.Scalar:
    if reader.next.kind == "number":
        return scalar.Number(reader.number())
    if reader.next.text == "(":
        return reader.bracketed(partial(parse_scalar, reader))
    if function := reader.accept(*scalar.FUNCTIONS):
        return scalar.Call(function, reader.bracketed(partial(parse_scalar, reader)))
    if reader.accept("pi"):
        return scalar.Number(math.pi)
    if not re.fullmatch(r"x[1-9]\d{0,4}", reader.next.text):
        reader.expected(f"a feature such as x1, a number or one of {', '.join(scalar.FUNCTIONS)}")
    return scalar.Coordinate(int(reader.take().text[1:]) - 1)
