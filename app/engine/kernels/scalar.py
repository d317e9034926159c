"""Real functions of a point, such as sin(x2), as the f and phi of the closure rules."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..base.errors import SvmLabError
from ..base.formatting import format_exact

FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "abs": np.abs,
    "cos": np.cos,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "sqrt": np.sqrt,
    "tanh": np.tanh,
}
_OPERATORS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}
_SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(5)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}


class Scalar(ABC):
    """A node of a function's syntax tree."""

    @abstractmethod
    def values(self, points: Floats) -> Floats: ...

    @abstractmethod
    def text(self) -> str: ...

    @property
    def binding(self) -> int:
        return _ATOM

    def operand(self, binding: int) -> str:
        """The text, in brackets if it binds less tightly than `binding`."""
        return self.text() if self.binding >= binding else f"({self.text()})"


@dataclass(frozen=True)
class Number(Scalar):
    """A constant."""

    value: float

    def values(self, points: Floats) -> Floats:
        return np.full(len(points), self.value)

    def text(self) -> str:
        return format_exact(self.value)


@dataclass(frozen=True)
class Coordinate(Scalar):
    """One feature of the point."""

    index: int  # x1 has index 0

    def values(self, points: Floats) -> Floats:
        if self.index >= points.shape[1]:
            raise SvmLabError(f"The kernel uses {self.text()}, but the last feature there is x{points.shape[1]}.")
        return points[:, self.index]

    def text(self) -> str:
        return f"x{self.index + 1}"


@dataclass(frozen=True)
class SquaredNorm(Scalar):
    """The sum of the squares of all the point's features."""

    def values(self, points: Floats) -> Floats:
        return np.asarray(np.square(points).sum(axis=1))

    def text(self) -> str:
        return "‖x‖^2"


@dataclass(frozen=True)
class Negative(Scalar):
    """Minus its argument."""

    argument: Scalar

    def values(self, points: Floats) -> Floats:
        return -self.argument.values(points)

    def text(self) -> str:
        return "-" + self.argument.operand(_SIGN)

    @property
    def binding(self) -> int:
        return _SIGN


@dataclass(frozen=True)
class Call(Scalar):
    """One of `FUNCTIONS`, applied to its argument."""

    function: str
    argument: Scalar

    def values(self, points: Floats) -> Floats:
        return FUNCTIONS[self.function](self.argument.values(points))

    def text(self) -> str:
        return f"{self.function}({self.argument.text()})"


@dataclass(frozen=True)
class Operation(Scalar):
    """An arithmetic operator with its two operands."""

    operator: str
    left: Scalar
    right: Scalar

    def values(self, points: Floats) -> Floats:
        return _OPERATORS[self.operator](self.left.values(points), self.right.values(points))

    def text(self) -> str:
        if self.operator == "^":
            return f"{self.left.operand(_ATOM)}^{self.right.operand(_SIGN)}"
        sign = f" {self.operator} " if self.binding == _SUM else self.operator
        return self.left.operand(self.binding) + sign + self.right.operand(self.binding + 1)

    @property
    def binding(self) -> int:
        return _BINDING[self.operator]
