"""What every kernel offers."""

import dataclasses
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..base import limits
from ..base.arrays import EPSILON, Floats
from ..base.formatting import number_text
from ..base.parameters import Parameter

KERNEL_PARAMETERS = {
    parameter.name: parameter
    for parameter in (
        Parameter(
            "gamma", "γ", "How fast the kernel changes with position. Larger values give a wigglier fit.",
            "number", "scale", positive=True, slider=(1e-3, 1e3), logarithmic=True,
            choices={"scale": "1 / (features × variance)", "auto": "1 / features"},
        ),
        Parameter(
            "degree", "Degree", "The highest power in the polynomial.",
            "integer", 3, low=1, high=limits.DEGREE, slider=(1, 10),
        ),
        Parameter(
            "coef0", "c₀", "The constant added to the dot product. In a polynomial it brings the lower powers.",
            "number", 0.0, slider=(-3, 3),
        ),
    )
}  # fmt: skip

_BLOCK_CELLS = 2**17  # a block of the Gram matrix that stays in the processor's cache


@dataclass(frozen=True, eq=False)
class Plane:
    """A grid of points: `base`, with coordinate `axes[0]` taken from `xs` and `axes[1]` from `ys`."""

    xs: Floats
    ys: Floats
    axes: tuple[int, int]
    base: Floats

    def points(self, first: int = 0, last: int | None = None) -> Floats:
        """The points of the grid's rows from `first` to `last`, row by row."""
        ys = self.ys[first:last]
        points = np.tile(self.base, (len(ys) * len(self.xs), 1))
        points[:, self.axes[0]] = np.tile(self.xs, len(ys))
        points[:, self.axes[1]] = np.repeat(ys, len(self.xs))
        return points


class Kernel(ABC):
    """K(a, b). Points are rows of float64 arrays."""

    @abstractmethod
    def gram(self, A: Floats, B: Floats) -> Floats:
        """The matrix K(A[i], B[j]), as a new contiguous array."""

    @abstractmethod
    def diagonal(self, A: Floats) -> Floats:
        """K(A[i], A[i])."""

    @abstractmethod
    def text(self) -> str:
        """An expression that parses back to this kernel."""

    @abstractmethod
    def latex(self) -> str:
        """The right-hand side of K(a, b) = ..."""

    @property
    def mercer(self) -> bool:
        """Whether it is positive semi-definite by construction."""
        return True

    @property
    def universal(self) -> bool:
        """Whether it can separate any distinct points."""
        return False

    @property
    def polynomial_degree(self) -> int | None:
        """Its degree in a, where it is a polynomial."""
        return None

    @property
    def fast_grid(self) -> bool:
        """Whether `grid` costs much less than evaluating each of its points."""
        return self.polynomial_degree is not None

    def expand(self, A: Floats, centres: Floats, weights: Floats) -> Floats:
        """`gram(A, centres) @ weights`, in bounded memory."""
        result = np.zeros((len(A), *weights.shape[1:]))
        if len(centres):
            height = max(32, _BLOCK_CELLS // len(centres))
            for first in range(0, len(A), height):
                result[first : first + height] = self.gram(A[first : first + height], centres) @ weights
        return result

    def grid(self, plane: Plane, centres: Floats, weights: Floats) -> Floats:
        """The expansion with each row of `weights` over the plane, shaped (expansions, ys, xs)."""
        degree = self.polynomial_degree
        if degree is not None and min(len(set(plane.xs)), len(set(plane.ys))) > degree + 1:
            # A polynomial is fixed by its values on a small Chebyshev grid.
            (x_nodes, to_xs), (y_nodes, to_ys) = _chebyshev(plane.xs, degree), _chebyshev(plane.ys, degree)
            nodes = self._grid_by_points(dataclasses.replace(plane, xs=x_nodes, ys=y_nodes), centres, weights)
            # Interpolation spreads the rounding of the largest value over the whole grid.
            if np.abs(nodes).max() * EPSILON < 1e-8:
                return to_ys @ nodes @ to_xs.T
        return self._grid_by_points(plane, centres, weights)

    def _grid_by_points(self, plane: Plane, centres: Floats, weights: Floats) -> Floats:
        result = np.empty((len(weights), len(plane.ys), len(plane.xs)))
        height = max(1, 8 * _BLOCK_CELLS // (len(plane.xs) * len(plane.base)))
        for first in range(0, len(plane.ys), height):
            values = self.expand(plane.points(first, first + height), centres, weights.T)
            result[:, first : first + height] = values.T.reshape(len(weights), -1, len(plane.xs))
        return result


def _chebyshev(positions: Floats, degree: int) -> tuple[Floats, Floats]:
    """Nodes over the span of `positions`, and the matrix from values at the nodes to values there."""
    middle, half = (positions.max() + positions.min()) / 2, (positions.max() - positions.min()) / 2
    nodes = middle + half * np.polynomial.chebyshev.chebpts1(degree + 1)
    at_nodes = np.polynomial.chebyshev.chebvander((nodes - middle) / half, degree)
    at_positions = np.polynomial.chebyshev.chebvander((positions - middle) / half, degree)
    return nodes, np.asarray(at_positions @ np.linalg.pinv(at_nodes), dtype=np.float64)


@dataclass(frozen=True)
class NamedKernel(Kernel):
    """A kernel with a name of its own. Its fields are its parameters, out of `KERNEL_PARAMETERS`."""

    name: ClassVar[str]
    title: ClassVar[str]
    order: ClassVar[int]
    formula: ClassVar[str]  # LaTeX, with <gamma> and the like for the parameters

    @classmethod
    def parameter_names(cls) -> tuple[str, ...]:
        return tuple(field.name for field in dataclasses.fields(cls))

    @classmethod
    def symbolic_latex(cls) -> str:
        return cls._filled({"gamma": r"\gamma", "degree": "p", "coef0": "c_0"})

    def text(self) -> str:
        arguments = ", ".join(f"{name}={number_text(getattr(self, name))}" for name in self.parameter_names())
        return f"{self.name}({arguments})" if arguments else self.name

    def latex(self) -> str:
        values = {name: latex_number(getattr(self, name)) for name in self.parameter_names()}
        return self._filled(values).replace("+ -", "- ")

    @classmethod
    def _filled(cls, values: dict[str, str]) -> str:
        formula = cls.formula
        for name, value in values.items():
            formula = formula.replace(f"<{name}>", value)
        return formula


def latex_number(value: float) -> str:
    mantissa, _, exponent = f"{value:.3g}".partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa
