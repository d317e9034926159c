"""Kernels made of kernels: the six closure rules, and the difference that breaks them."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import EPSILON, Floats
from ..base.errors import SvmLabError
from ..base.formatting import format_exact
from .base import Kernel, Plane, latex_number
from .scalar import Scalar, SquaredNorm


@dataclass(frozen=True)
class Constant(Kernel):
    """The same value for all points."""

    value: float

    def gram(self, A: Floats, B: Floats) -> Floats:
        return np.full((len(A), len(B)), self.value)

    def diagonal(self, A: Floats) -> Floats:
        return np.full(len(A), self.value)

    def text(self) -> str:
        return format_exact(self.value)

    def latex(self) -> str:
        return latex_number(self.value)

    @property
    def mercer(self) -> bool:
        return self.value >= 0

    @property
    def polynomial_degree(self) -> int:
        return 0


@dataclass(frozen=True)
class Sum(Kernel):
    """The sum or the difference of two kernels."""

    left: Kernel
    right: Kernel
    sign: int = 1  # -1 makes it a difference

    def gram(self, A: Floats, B: Floats) -> Floats:
        return self.left.gram(A, B) + self.sign * self.right.gram(A, B)

    def diagonal(self, A: Floats) -> Floats:
        return self.left.diagonal(A) + self.sign * self.right.diagonal(A)

    def expand(self, A: Floats, centres: Floats, weights: Floats) -> Floats:
        return self.left.expand(A, centres, weights) + self.right.expand(A, centres, self.sign * weights)

    def grid(self, plane: Plane, centres: Floats, weights: Floats) -> Floats:
        return self.left.grid(plane, centres, weights) + self.right.grid(plane, centres, self.sign * weights)

    def text(self) -> str:
        right = _bracketed(self.right.text(), isinstance(self.right, Sum))
        return f"{self.left.text()} {'+' if self.sign > 0 else '-'} {right}"

    def latex(self) -> str:
        right = _bracketed(self.right.latex(), isinstance(self.right, Sum))
        return f"{self.left.latex()} {'+' if self.sign > 0 else '-'} {right}"

    @property
    def mercer(self) -> bool:
        return self.sign > 0 and self.left.mercer and self.right.mercer

    @property
    def universal(self) -> bool:
        return self.mercer and (self.left.universal or self.right.universal)

    @property
    def polynomial_degree(self) -> int | None:
        left, right = self.left.polynomial_degree, self.right.polynomial_degree
        return None if left is None or right is None else max(left, right)

    @property
    def fast_grid(self) -> bool:
        return self.left.fast_grid and self.right.fast_grid


@dataclass(frozen=True)
class Product(Kernel):
    """The product of two kernels."""

    left: Kernel
    right: Kernel

    def gram(self, A: Floats, B: Floats) -> Floats:
        return self.left.gram(A, B) * self.right.gram(A, B)

    def diagonal(self, A: Floats) -> Floats:
        return self.left.diagonal(A) * self.right.diagonal(A)

    def grid(self, plane: Plane, centres: Floats, weights: Floats) -> Floats:
        if (multiple := self._as_multiple()) is not None:
            return multiple[1].grid(plane, centres, multiple[0] * weights)
        return super().grid(plane, centres, weights)

    def _as_multiple(self) -> tuple[float, Kernel] | None:
        for factor, other in ((self.left, self.right), (self.right, self.left)):
            if isinstance(factor, Constant):
                return factor.value, other
        return None

    def text(self) -> str:
        left = _bracketed(self.left.text(), isinstance(self.left, Sum))
        loose = isinstance(self.right, Sum | Product) or self.right.is_quotient
        return f"{left}*{_bracketed(self.right.text(), loose)}"

    def latex(self) -> str:
        def factor(side: Kernel) -> str:
            latex = side.latex()  # once only, or a long product would take exponential time
            return _bracketed(latex, isinstance(side, Sum) or latex == r"a \cdot b")

        left, right = factor(self.left), factor(self.right)
        if left == "-1" and right[0] not in "-0123456789":
            return f"{{-}}{right}"  # the braces make it a sign, with no space around it
        return rf"{left} \cdot {right}" if right[0] in "-0123456789" else rf"{left} \, {right}"

    @property
    def mercer(self) -> bool:
        return self.left.mercer and self.right.mercer

    @property
    def universal(self) -> bool:
        multiple = self._as_multiple()
        if multiple is not None:
            return multiple[0] > 0 and multiple[1].universal
        return self.left.universal and self.right.universal

    @property
    def polynomial_degree(self) -> int | None:
        left, right = self.left.polynomial_degree, self.right.polynomial_degree
        return None if left is None or right is None else left + right

    @property
    def fast_grid(self) -> bool:
        multiple = self._as_multiple()
        return super().fast_grid if multiple is None else multiple[1].fast_grid


@dataclass(frozen=True)
class Outer(Kernel):
    """f(a) f(b)."""

    function: Scalar

    def gram(self, A: Floats, B: Floats) -> Floats:
        return np.outer(self.function.values(A), self.function.values(B))

    def diagonal(self, A: Floats) -> Floats:
        return np.square(self.function.values(A))

    def text(self) -> str:
        return "||a||^2 ||b||^2" if self.function == SquaredNorm() else f"outer({self.function.text()})"

    def latex(self) -> str:
        return r"\|a\|^2 \, \|b\|^2" if self.function == SquaredNorm() else r"f(a) \, f(b)"


@dataclass(frozen=True)
class Warp(Kernel):
    """K(phi(a), phi(b))."""

    inner: Kernel
    coordinates: tuple[Scalar, ...]

    def _mapped(self, points: Floats) -> Floats:
        return np.column_stack([coordinate.values(points) for coordinate in self.coordinates])

    def gram(self, A: Floats, B: Floats) -> Floats:
        mapped_a, mapped_b = self._mapped(A), self._mapped(B)
        result = self.inner.gram(mapped_a, mapped_b)
        # Outside phi's domain there is no value, whatever the inner kernel makes of it.
        result[~np.isfinite(mapped_a).all(axis=1)] = np.nan
        result[:, ~np.isfinite(mapped_b).all(axis=1)] = np.nan
        return result

    def diagonal(self, A: Floats) -> Floats:
        mapped = self._mapped(A)
        return np.where(np.isfinite(mapped).all(axis=1), self.inner.diagonal(mapped), np.nan)

    def text(self) -> str:
        return f"warp({self.inner.text()}, {', '.join(coordinate.text() for coordinate in self.coordinates)})"

    def latex(self) -> str:
        return r"K'(\varphi(a), \varphi(b))"

    @property
    def mercer(self) -> bool:
        return self.inner.mercer


@dataclass(frozen=True)
class Bilinear(Kernel):
    """a'Bb, for a symmetric B."""

    matrix: tuple[tuple[float, ...], ...]

    def _times_matrix(self, points: Floats) -> Floats:
        if points.shape[1] != len(self.matrix):
            raise SvmLabError(
                f"The matrix of bilinear has {len(self.matrix)} rows, but there are {points.shape[1]} "
                "features. Give it a row and a column for each."
            )
        product: Floats = points @ np.array(self.matrix)
        return product

    def gram(self, A: Floats, B: Floats) -> Floats:
        result: Floats = self._times_matrix(A) @ B.T
        return result

    def diagonal(self, A: Floats) -> Floats:
        result: Floats = (self._times_matrix(A) * A).sum(axis=1)
        return result

    def text(self) -> str:
        rows = ", ".join("[" + ", ".join(map(format_exact, row)) + "]" for row in self.matrix)
        return f"bilinear([{rows}])"

    def latex(self) -> str:
        return r"a^\top B \, b"

    @property
    def mercer(self) -> bool:
        eigenvalues = np.linalg.eigvalsh(np.array(self.matrix))
        return bool(eigenvalues[0] >= -8 * EPSILON * abs(eigenvalues[-1]))

    @property
    def polynomial_degree(self) -> int:
        return 1


def _bracketed(text: str, needed: bool) -> str:
    return f"({text})" if needed else text
