"""The closure rules that build kernels from kernels, and the proof that a function is not a kernel."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...kernels import Kernel
from ...kernels.algebra import Bilinear, Constant, Outer, Product, Sum, Warp
from ...kernels.formulas import ONE, Applied, Power, Quotient, terms_of
from ...kernels.parser import is_formula, parse_kernel, split_definitions

_MAX_PRUNED = 32


@dataclass(frozen=True)
class ClosureRule:
    """A way to build a kernel, or a function that is not one, with an example."""

    title: str
    example: str
    template: str = ""  # how it builds on a kernel: <K> stands for that, and <(K)> for it as a factor

    def applied_to(self, expression: str) -> str:
        """Return the expression that this rule builds on another."""
        loose = is_formula(expression) or isinstance(parse_kernel(expression), Sum)
        body, definitions = split_definitions(expression)
        built = self.template.replace("<(K)>", f"({body})" if loose else body).replace("<K>", body)
        return f"{built} {definitions}" if definitions[:1].isalpha() else built + definitions


RULES = {
    "sum": ClosureRule("Sum, K₁ + K₂", "rbf + laplacian(gamma=3)", "<K> + linear"),
    "multiple": ClosureRule("Multiple, c K", "3*rbf", "2*<(K)>"),
    "product": ClosureRule("Product, K₁ K₂", "rbf*linear", "<(K)>*rbf"),
    "power": ClosureRule("Power, Kⁿ", "(rbf + a·b)^2", "(<K>)^2"),
    "exponential": ClosureRule("Exponential, exp(K)", "exp(a·b)", "exp(<K>)"),
    "function": ClosureRule("Function, f(a) f(b)", "outer(x1*x2)", "<K> + outer(x1*x2)"),
    "map": ClosureRule("Map, K(φ(a), φ(b))", "warp(rbf, x1^2, sin(2*x2))", "warp(<K>, x1^2, sin(2*x2))"),
    "matrix": ClosureRule("Matrix, aᵀB b", "bilinear([[2, 1], [1, 2]])", "<K> + bilinear([[2, 1], [1, 2]])"),
    "distance": ClosureRule("Distance, 1 / (1 + ‖a − b‖²)", "1/(1 + ||a-b||^2)"),
    "sigmoid": ClosureRule("Not a kernel: sigmoid", "sigmoid(gamma=1, coef0=1)"),
    "difference": ClosureRule("Not a kernel: K₁ − K₂", "rbf(gamma=2) - 0.7*rbf(gamma=0.3)", "<K> - 0.7*rbf(gamma=0.1)"),
}
EXAMPLES = (
    ClosureRule("Polynomial, (1 + a·b)²", "(1 + a·b)^2"),
    ClosureRule("Gaussian, exp(−‖a − b‖² / 2)", "exp(-||a-b||^2/2)"),
    *RULES.values(),
    ClosureRule("Not a kernel: exp(−‖a − b‖⁴)", "exp(-||a-b||^4)"),
    ClosureRule("Not covered by the rules: Matérn", "(1 + ||a-b||) exp(-||a-b||)"),
)


def rules_in(kernel: Kernel) -> list[str]:
    """List the rules that build the kernel, from the inside out, each once."""
    parts: list[Kernel] = []
    match kernel:
        case Sum():
            parts, own = [kernel.left, kernel.right], "sum" if kernel.sign > 0 else "difference"
        case Product():
            parts = [kernel.left, kernel.right]
            own = "multiple" if any(isinstance(part, Constant) for part in parts) else "product"
        case Warp():
            parts, own = [kernel.inner], "map"
        case Power() if kernel.is_repeated_product:
            parts, own = [kernel.base], "power"
        case Applied("exp", inner) if all(weight > 0 or term == ONE for term, weight in terms_of(inner).items()):
            parts, own = [inner] if inner.mercer else [], "exponential"
        case Power() | Quotient() | Applied() if kernel.mercer:  # by Schoenberg's theorems
            parts, own = [kernel.left] if isinstance(kernel, Quotient) else [], "distance"
        case Outer() | Bilinear():
            own = "function" if isinstance(kernel, Outer) else "matrix"
        case _:
            return []
    return list(dict.fromkeys([*(name for part in parts for name in rules_in(part)), own]))


def with_sums_for_differences(kernel: Kernel) -> Kernel:
    """Make every difference a sum. Where terms cancel, their rounding errors go by the size of this kernel."""
    match kernel:
        case Sum():
            return Sum(with_sums_for_differences(kernel.left), with_sums_for_differences(kernel.right))
        case Product():
            return Product(with_sums_for_differences(kernel.left), with_sums_for_differences(kernel.right))
        case Warp():
            return Warp(with_sums_for_differences(kernel.inner), kernel.coordinates)
        case Power() if kernel.is_repeated_product:
            return Power(with_sums_for_differences(kernel.base), kernel.exponent)
        case Constant():
            return Constant(abs(kernel.value))
    return kernel


@dataclass(frozen=True, eq=False)
class MercerWitness:
    """Points and unit weights g with g'Kg < 0, which no dot product allows."""

    rows: Ints
    weights: Floats
    value: float

    @classmethod
    def among(cls, gram: Floats, rows: Ints) -> "MercerWitness":
        """Take the eigenvector of the least eigenvalue of these rows' Gram matrix."""
        values, vectors = np.linalg.eigh(gram[np.ix_(rows, rows)])
        weights = vectors[:, 0]
        return cls(rows, weights * np.sign(weights[np.abs(weights).argmax()]), float(values[0]))


def find_witness(gram: Floats, rounding: float) -> MercerWitness | None:
    """Find one point or two where those suffice, and otherwise a few, greedily. None without a negative eigenvalue."""
    whole = MercerWitness.among(gram, np.arange(len(gram)))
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
    found = next((each for rows in candidates if (each := MercerWitness.among(gram, rows)).value < enough), whole)
    while 3 < len(found.rows) <= _MAX_PRUNED:
        smaller = (MercerWitness.among(gram, np.delete(found.rows, index)) for index in range(len(found.rows)))
        if (best := min(smaller, key=lambda each: each.value)).value >= enough:
            break
        found = best
    return found
