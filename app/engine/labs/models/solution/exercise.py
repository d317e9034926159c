"""A solved problem with the names and symbols in which it is written out."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....base.arrays import Floats, Ints
from ....base.fractions import Notation, without_noise
from ....data.scaling import Scaling
from ....kernels import Kernel
from ....svm.settings import Settings
from .optimum import Optimum
from .paragraphs import bracketed, factor, signed_sum, variable, vector
from .polynomial import ExpandedPolynomial

FEW_POINTS = 10  # up to so many points, or terms of a sum, are written out
FEW_FEATURES = 6
DATA = Notation(latex=True, exact=False)  # the data's own numbers stay decimals: 0.1 is not shown as 1/10
_KERNEL_ARGUMENT = re.compile(r"(?<![\\A-Za-z])[ab](?![A-Za-z])")


@dataclass(frozen=True, eq=False, kw_only=True)
class Exercise:
    """One binary or regression problem of the document, and its optimum. Methods that return text give LaTeX."""

    optimum: Optimum
    settings: Settings
    kernel: Kernel
    scaling: Scaling
    threshold: float
    rows: Ints  # in the document, rising
    columns: list[str]  # the encoded features' names
    inputs: Floats  # the points in the user's units
    sides: tuple[str, str] | None  # the classes at y = -1 and y = +1; None in regression
    polynomial: ExpandedPolynomial | None

    @property
    def is_regression(self) -> bool:
        return self.sides is None

    @property
    def is_scaled(self) -> bool:
        return not self.scaling.is_identity

    @property
    def has_bias(self) -> bool:
        return self.settings.fit_intercept

    @property
    def has_few_points(self) -> bool:
        return len(self.rows) <= FEW_POINTS

    @property
    def has_few_features(self) -> bool:
        return len(self.columns) <= FEW_FEATURES

    @cached_property
    def is_weighted(self) -> bool:
        return not self.optimum.is_hard and bool((self.optimum.cost != self.settings.C).any())

    @cached_property
    def user_weights(self) -> Floats | None:
        return None if self.optimum.weights is None else self.optimum.weights / self.scaling.spread

    def in_user_units(self, bias: float) -> float:
        """The b that goes with `user_weights`, for this b of the scaled problem."""
        if self.user_weights is None:
            return bias
        shift = float(self.user_weights @ self.scaling.offset)
        return without_noise([bias - shift, shift])[0]

    def gram(self, first: Ints, second: Ints) -> Floats:
        points = self.optimum.points
        return self.kernel.gram(points[first], points[second])

    # Numbers

    @property
    def notation(self) -> Notation:
        return Notation(latex=True, exact=self.optimum.exact)

    def number(self, value: float) -> str:
        return self.notation.number(value)

    def numbers(self, values: Floats) -> str:
        """A vector, cut short if it is long. Either all of its entries are fractions, or none."""
        shown = values[:FEW_FEATURES]
        entries = [self.notation.suited_to(shown).number(value) for value in shown]
        return vector(entries if len(shown) == len(values) else [*entries, r"\dots"])

    def label(self, index: int) -> int:
        """A point's number on the canvas."""
        return int(self.rows[index]) + 1

    def point(self, index: int) -> str:
        """A point's coordinates, or its symbol where it has too many."""
        if not self.has_few_features:
            return self.x(self.label(index))
        return bracketed(r",\, ".join(DATA.number(value) for value in self.optimum.points[index]))

    def over_support(self, term: Callable[[int], str]) -> str:
        """The sum of a term for each support vector, or "" where there are too many to write out."""
        support = self.optimum.support.tolist()
        return signed_sum(map(term, support)) if len(support) <= FEW_POINTS else ""

    def times_coefficient(self, index: int, latex: str, sign: str = r"\,") -> str:
        coefficient = self.number(self.optimum.coef[index])
        return f"{coefficient} {sign} {factor(latex)}"

    # Symbols

    def x(self, index: int | str = "") -> str:
        """A point as the kernel sees it: z where the features are scaled."""
        symbol = r"\mathbf{z}" if self.is_scaled else r"\mathbf{x}"
        return symbol if index == "" else f"{symbol}_{{{index}}}"

    @property
    def _prime(self) -> str:
        """It marks the w and b of scaled features, which differ from those in the user's units."""
        return "'" if self.is_scaled and self.kernel.is_linear else ""

    @property
    def w(self) -> str:
        return r"\mathbf{w}" + self._prime

    @property
    def b(self) -> str:
        return "b" + self._prime

    @property
    def plus_b(self) -> str:
        return f" + {self.b}" if self.has_bias else ""

    @property
    def norm(self) -> str:
        return rf"\Vert {self.w} \Vert"

    @property
    def cost(self) -> str:
        return "C_i" if self.is_weighted else "C"

    @property
    def coefficient(self) -> str:
        return r"\beta_i" if self.is_regression else r"\alpha_i y_i"

    def lifted(self, point: str) -> str:
        return point if self.kernel.is_linear else rf"\varphi({point})"

    def product(self, first: str, second: str) -> str:
        return rf"{first} \cdot {second}" if self.kernel.is_linear else f"K({first}, {second})"

    @property
    def kernel_definition(self) -> str:
        """The kernel's formula, in which a and b are renamed, since b is the bias here."""
        names = {"a": self.x(), "b": f"{{{self.x()}'}}"}
        formula = _KERNEL_ARGUMENT.sub(lambda match: names[match[0]], self.kernel.latex())
        return f"K({self.x()}, {self.x()}') = {formula}"

    @property
    def variables(self) -> list[str]:
        return ["x"] if self.columns == ["x1"] else [variable(name) for name in self.columns]

    @property
    def kernel_variables(self) -> list[str]:
        return [f"z_{{{j + 1}}}" for j in np.arange(len(self.columns))] if self.is_scaled else self.variables
