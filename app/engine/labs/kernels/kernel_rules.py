"""The rules that make kernels of kernels, and the proof that something is not a kernel."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...kernels import Kernel
from ...kernels.algebra import Bilinear, Constant, Outer, Product, Sum, Warp
from ...kernels.parser import parse_kernel

_MOST_PRUNED = 32


@dataclass(frozen=True)
class Rule:
    title: str
    example: str
    step: str = ""  # how it builds on a kernel: <K> stands for that, and <(K)> for it as a factor

    def applied_to(self, expression: str) -> str:
        factor = f"({expression})" if isinstance(parse_kernel(expression), Sum) else expression
        return self.step.replace("<(K)>", factor).replace("<K>", expression)


RULES = {
    "sum": Rule("Sum, K₁ + K₂", "rbf + laplacian(gamma=3)", "<K> + linear"),
    "multiple": Rule("Multiple, c K", "3*rbf", "2*<(K)>"),
    "product": Rule("Product, K₁ K₂", "rbf*linear", "<(K)>*rbf"),
    "function": Rule("Function, f(a) f(b)", "outer(x1*x2)", "<K> + outer(x1*x2)"),
    "map": Rule("Map, K(φ(a), φ(b))", "warp(rbf, x1^2, sin(2*x2))", "warp(<K>, x1^2, sin(2*x2))"),
    "matrix": Rule("Matrix, aᵀB b", "bilinear([[2, 1], [1, 2]])", "<K> + bilinear([[2, 1], [1, 2]])"),
    "sigmoid": Rule("Not a kernel: sigmoid", "sigmoid(gamma=1, coef0=1)"),
    "difference": Rule("Not a kernel: K₁ − K₂", "rbf(gamma=2) - 0.7*rbf(gamma=0.3)", "<K> - 0.7*rbf(gamma=0.1)"),
}


def rules_in(kernel: Kernel) -> list[str]:
    """The names of the rules that build it, from the inside out, each once."""
    parts: list[Kernel] = []
    match kernel:
        case Sum():
            parts, own = [kernel.left, kernel.right], "sum" if kernel.sign > 0 else "difference"
        case Product():
            parts = [kernel.left, kernel.right]
            own = "multiple" if any(isinstance(part, Constant) for part in parts) else "product"
        case Warp():
            parts, own = [kernel.inner], "map"
        case Outer() | Bilinear():
            own = "function" if isinstance(kernel, Outer) else "matrix"
        case _:
            return []
    return list(dict.fromkeys([*(name for part in parts for name in rules_in(part)), own]))


def without_minus(kernel: Kernel) -> Kernel:
    """With every difference made a sum. Where terms cancel, their rounding errors go by the size of this."""
    match kernel:
        case Sum():
            return Sum(without_minus(kernel.left), without_minus(kernel.right))
        case Product():
            return Product(without_minus(kernel.left), without_minus(kernel.right))
        case Warp():
            return Warp(without_minus(kernel.inner), kernel.coordinates)
        case Constant():
            return Constant(abs(kernel.value))
    return kernel


@dataclass(frozen=True, eq=False)
class Witness:
    """Points and unit weights g with g'Kg < 0, which no dot product allows."""

    rows: Ints
    weights: Floats
    value: float

    @classmethod
    def among(cls, gram: Floats, rows: Ints) -> "Witness":
        values, vectors = np.linalg.eigh(gram[np.ix_(rows, rows)])
        weights = vectors[:, 0]
        return cls(rows, weights * np.sign(weights[np.abs(weights).argmax()]), float(values[0]))


def find_witness(gram: Floats, rounding: float) -> Witness | None:
    """One point or two where those do, and otherwise a few, found greedily. None without a negative eigenvalue."""
    whole = Witness.among(gram, np.arange(len(gram)))
    if whole.value >= -rounding:
        return None
    diagonal = gram.diagonal()
    # The smaller eigenvalue of each 2 by 2 block.
    pairs = (diagonal + diagonal[:, None]) / 2 - np.hypot((diagonal - diagonal[:, None]) / 2, gram)
    np.fill_diagonal(pairs, np.inf)
    heaviest = np.argsort(-np.abs(whole.weights), kind="stable")
    candidates = [np.array([diagonal.argmin()]), np.array(np.unravel_index(pairs.argmin(), pairs.shape))]
    candidates += [heaviest[: 2**power] for power in range(2, len(gram).bit_length())]
    # A witness should be plain to see, and not negative by a hair.
    enough = min(-rounding, whole.value / len(gram) / 4)
    found = next((each for rows in candidates if (each := Witness.among(gram, rows)).value < enough), whole)
    while 3 < len(found.rows) <= _MOST_PRUNED:
        smaller = (Witness.among(gram, np.delete(found.rows, index)) for index in range(len(found.rows)))
        if (best := min(smaller, key=lambda each: each.value)).value >= enough:
            break
        found = best
    return found
