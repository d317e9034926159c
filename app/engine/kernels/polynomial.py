"""The polynomial kernel."""

from dataclasses import dataclass

from ..base.arrays import Floats
from .base import NamedKernel
from .linear import squared_norms


@dataclass(frozen=True)
class Polynomial(NamedKernel):
    gamma: float
    degree: int
    coef0: float

    name = "poly"
    title = "Polynomial"
    order = 1
    formula = r"(<gamma> \, a \cdot b + <coef0>)^{<degree>}"

    def gram(self, A: Floats, B: Floats) -> Floats:
        return self._of_products(A @ B.T)

    def diagonal(self, A: Floats) -> Floats:
        return self._of_products(squared_norms(A))

    def _of_products(self, products: Floats) -> Floats:
        products *= self.gamma
        products += self.coef0
        # Squaring and multiplying is many times faster than numpy's power.
        result = products.copy()
        for bit in f"{self.degree:b}"[1:]:
            result *= result
            if bit == "1":
                result *= products
        return result

    @property
    def mercer(self) -> bool:
        return self.coef0 >= 0

    @property
    def polynomial_degree(self) -> int:
        return self.degree


KERNEL = Polynomial
