"""Formulas in the dot product and the distance, and what is known of their definiteness.

Besides the closure rules, the proofs use Schoenberg's theorems (Berg, Christensen and Ressel 1984, chapter 3). Call
psi >= 0 "of negative type" if it is conditionally negative definite, as |a - b|^p is for 0 < p <= 2. Positive
combinations, powers up to 1 and log(1 + psi) are so too. Then exp(-psi) and (c + psi)^-p are kernels for c, p > 0.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..base.formatting import format_exact
from .algebra import Constant, Product, Sum
from .base import Kernel, NamedKernel, latex_number
from .scalar import FUNCTIONS

ONE = Constant(1.0)


@dataclass(frozen=True)
class Distance(Kernel):
    """|a - b|^exponent, for a positive exponent, in the Euclidean norm or the L1 norm."""

    exponent: float = 1.0
    euclidean: bool = True

    translation_invariant = True

    def gram(self, A: Floats, B: Floats) -> Floats:
        from scipy.spatial.distance import cdist  # slow to import

        sums: Floats = cdist(A, B, "sqeuclidean" if self.euclidean else "cityblock")
        return sums if self.exponent_of_sum == 1 else sums**self.exponent_of_sum

    @property
    def exponent_of_sum(self) -> float:
        """The power to which the sum of squared, or absolute, differences is raised."""
        return self.exponent / 2 if self.euclidean else self.exponent

    def diagonal(self, A: Floats) -> Floats:
        return np.zeros(len(A))

    def text(self) -> str:
        norm = "||a-b||" if self.euclidean else "||a-b||_1"
        return norm if self.exponent == 1 else f"{norm}^{format_exact(self.exponent)}"

    def latex(self) -> str:
        norm = r"\Vert a - b \Vert" if self.euclidean else r"\Vert a - b \Vert_1"
        return norm if self.exponent == 1 else f"{norm}^{{{latex_number(self.exponent)}}}"

    @property
    def mercer(self) -> bool:
        return False


@dataclass(frozen=True)
class Power(Kernel):
    """K(a, b)^exponent."""

    base: Kernel
    exponent: float

    def gram(self, A: Floats, B: Floats) -> Floats:
        return self.base.gram(A, B) ** self.exponent

    def diagonal(self, A: Floats) -> Floats:
        return self.base.diagonal(A) ** self.exponent

    def text(self) -> str:
        base = self.base.text()
        return f"{base if isinstance(self.base, NamedKernel | Applied) else f'({base})'}^{format_exact(self.exponent)}"

    def latex(self) -> str:
        return rf"\left({self.base.latex()}\right)^{{{latex_number(self.exponent)}}}"

    @property
    def is_repeated_product(self) -> bool:
        return self.exponent > 0 and self.exponent.is_integer()

    @property
    def mercer(self) -> bool:
        if self.is_repeated_product:
            return self.base.mercer
        return self.exponent < 0 and bool(_minimum_of_negative_type(self.base))

    @property
    def universal(self) -> bool:
        return self.is_repeated_product and self.base.universal

    @property
    def polynomial_degree(self) -> int | None:
        degree = self.base.polynomial_degree
        return degree * int(self.exponent) if degree is not None and self.is_repeated_product else None


@dataclass(frozen=True)
class Quotient(Kernel):
    """One formula divided by another, which is not a constant."""

    left: Kernel
    right: Kernel

    is_quotient = True

    def gram(self, A: Floats, B: Floats) -> Floats:
        return self.left.gram(A, B) / self.right.gram(A, B)

    def diagonal(self, A: Floats) -> Floats:
        return self.left.diagonal(A) / self.right.diagonal(A)

    def text(self) -> str:
        left = f"({self.left.text()})" if isinstance(self.left, Sum) else self.left.text()
        right = f"({self.right.text()})" if isinstance(self.right, Sum | Product | Quotient) else self.right.text()
        return f"{left}/{right}"

    def latex(self) -> str:
        return rf"\frac{{{self.left.latex()}}}{{{self.right.latex()}}}"

    @property
    def mercer(self) -> bool:
        return self.left.mercer and bool(_minimum_of_negative_type(self.right))


@dataclass(frozen=True)
class Applied(Kernel):
    """One of `FUNCTIONS`, applied to each value of a formula."""

    function: str
    inner: Kernel

    def gram(self, A: Floats, B: Floats) -> Floats:
        return FUNCTIONS[self.function](self.inner.gram(A, B))

    def diagonal(self, A: Floats) -> Floats:
        return FUNCTIONS[self.function](self.inner.diagonal(A))

    def text(self) -> str:
        return f"{self.function}({self.inner.text()})"

    def latex(self) -> str:
        special = {"sqrt": (r"\sqrt{", "}"), "abs": (r"\left|", r"\right|")}
        before, after = special.get(self.function, (rf"\{self.function}\left(", r"\right)"))
        return before + self.inner.latex() + after

    @property
    def mercer(self) -> bool:
        if self.function != "exp":
            return False
        # The exponential of a sum is the product of exponentials, and that of a kernel is a series of its powers.
        return all(
            term == ONE or (term.mercer if weight > 0 else _minimum_of_negative_type(term) is not None)
            for term, weight in terms_of(self.inner).items()
        )


def terms_of(kernel: Kernel) -> dict[Kernel, float]:
    """The kernel as a linear combination: each term with its weight, which is not 0. A constant's term is `ONE`."""
    match kernel:
        case Constant(value):
            terms: dict[Kernel, float] = {ONE: value}
        case Sum(left, right, sign):
            terms = terms_of(left)
            for term, weight in terms_of(right).items():
                terms[term] = terms.get(term, 0.0) + sign * weight
        case Product(left, right) if _is_number(right) or _is_number(left):
            number, other = (right, left) if _is_number(right) else (left, right)
            factor = terms_of(number).get(ONE, 0.0)
            terms = {term: weight * factor for term, weight in terms_of(other).items()}
        case _:
            return {kernel: 1.0}
    return {term: weight for term, weight in terms.items() if weight}


def _is_number(kernel: Kernel) -> bool:
    if isinstance(kernel, Sum | Product):
        return _is_number(kernel.right) and _is_number(kernel.left)
    return isinstance(kernel, Constant)


def _minimum_of_negative_type(formula: Kernel) -> float | None:
    """The formula's value at a = b, which is its minimum, if it is known to be of negative type. Otherwise None."""
    total = 0.0
    for term, weight in terms_of(formula).items():
        if weight < 0 or (minimum := _minimum_of_term(term)) is None:
            return None
        total += weight * minimum
    return total


def _minimum_of_term(term: Kernel) -> float | None:
    match term:
        case Constant(value):
            return value
        case Distance() if term.exponent_of_sum <= 1:
            return 0.0
        case Power(base, exponent) if 0 < exponent <= 1 and (inner := _minimum_of_negative_type(base)) is not None:
            return math.pow(inner, exponent)
        case Applied("sqrt", base) if (inner := _minimum_of_negative_type(base)) is not None:
            return math.sqrt(inner)
        case Applied("log", base) if (inner := _minimum_of_negative_type(base)) is not None and inner >= 1:
            return math.log(inner)
    return None
