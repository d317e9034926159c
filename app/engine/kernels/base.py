"""The base classes of kernels, which declare all that other code may ask of one."""

import dataclasses
import math
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ..base.arrays import EPSILON, Floats
from ..base.formatting import format_exact
from ..runtime.work import run_to_completion
from .onnx_nodes import OnnxNodes
from .parameters import KernelParameter
from .products import Points
from .tiles import Tiles

_BLOCK_CELLS = 2**17  # a block of the Gram matrix that stays in the processor's cache
_NEUTRAL = re.compile(r"(?<=[(-])1 \\, | \+ 0(?=\))|\^\{1\}$")  # in LaTeX: a factor of 1, a term of 0, a power of 1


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


class DotProductPower(NamedTuple):
    """The numbers of a kernel (gamma a.b + coef0)^degree."""

    gamma: float
    degree: int
    coef0: float


class Kernel(ABC):
    """K(a, b). Points are rows of float64 arrays."""

    is_linear: ClassVar[bool] = False  # the plain dot product, so that a model has explicit weights
    translation_invariant: ClassVar[bool] = False  # known to depend on a - b alone
    accepts_extra_features: ClassVar[bool] = False  # features that are zero in both points change nothing
    takes_sparse_points: ClassVar[bool] = False  # in `tiles`
    is_quotient: ClassVar[bool] = False  # its text needs brackets after a *
    short_title: ClassVar[str | None] = None  # as in "Gaussian-kernel classifiers"
    checked_points: ClassVar[int] = 0  # if Mercer's condition is not proved, test it in full on up to so many points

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
    def dot_product_power(self) -> DotProductPower | None:
        """Its numbers, where it has the form (gamma a.b + coef0)^degree."""
        return None

    @property
    def fast_grid(self) -> bool:
        """Whether `grid` costs much less than evaluating each of its points."""
        return self.polynomial_degree is not None

    def expand(self, A: Floats, centres: Floats, weights: Floats) -> Floats:
        """`gram(A, centres) @ weights`, in bounded memory."""
        if 0 < len(A) * len(centres) <= _BLOCK_CELLS:
            return self.gram(A, centres) @ weights
        return run_to_completion(self.tiles(A, centres).times(weights))

    def tiles(self, A: Points, B: Points, single: bool = False) -> Tiles:
        """`gram(A, B)`, to be computed in parts. With `single`, single precision will do."""
        return Tiles(
            shape=(len(A), len(B)), values=lambda rows, columns: self.gram(A[rows], B[columns]), cost=2 + A.shape[1] / 8
        )

    def reach(self, share: float) -> float:
        """Points that differ by more than this in any one feature have at most `share` of K(x, x) between them."""
        return math.inf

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
    """A kernel with a name of its own. A subclass has one field for each of its `parameters`, in their order.

    Every export form is optional. A format that lacks the one it needs refuses the kernel by name.
    """

    name: ClassVar[str]  # a lower-case identifier, for expressions and files
    aliases: ClassVar[tuple[str, ...]] = ()  # other spellings that expressions accept
    title: ClassVar[str]
    order: ClassVar[int]
    parameters: ClassVar[tuple[KernelParameter, ...]] = ()
    formula: ClassVar[str]  # LaTeX, with <gamma> and the like for the parameters

    numpy_source: ClassVar[str | None] = None  # the body of a function of A, B and the parameters; numpy is np
    libsvm_type: ClassVar[str | None] = None  # its kernel_type in a LIBSVM model file
    sklearn_name: ClassVar[str | None] = None  # its `kernel` in scikit-learn's SVC, which has the same parameters

    accepts_extra_features = True

    def onnx_gram(self, nodes: OnnxNodes, points: str, centres: Floats) -> str | None:
        """Add the nodes of K(points, centres), and return the result's name. None where it has no ONNX form."""
        return None

    @classmethod
    def parameter_names(cls) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in cls.parameters)

    @classmethod
    def symbolic_latex(cls) -> str:
        """The formula with a symbol for each parameter."""
        return cls._filled({parameter.name: parameter.symbol for parameter in cls.parameters})

    @property
    def arguments(self) -> dict[str, float]:
        """Each parameter's value, by name."""
        return {name: getattr(self, name) for name in self.parameter_names()}

    def text(self) -> str:
        arguments = ", ".join(f"{name}={format_exact(value)}" for name, value in self.arguments.items())
        return f"{self.name}({arguments})" if arguments else self.name

    def latex(self) -> str:
        values = {name: latex_number(value) for name, value in self.arguments.items()}
        return _NEUTRAL.sub("", self._filled(values)).replace("+ -", "- ").replace("(-", "({-}")

    @classmethod
    def _filled(cls, values: dict[str, str]) -> str:
        formula = cls.formula
        for name, value in values.items():
            formula = formula.replace(f"<{name}>", value)
        return formula


def latex_number(value: float) -> str:
    mantissa, _, exponent = f"{value:.3g}".partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa
