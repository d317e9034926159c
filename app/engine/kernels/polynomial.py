"""The polynomial kernel."""

from dataclasses import dataclass

from ..base.arrays import Floats
from .base import DotProductPower, NamedKernel
from .onnx_nodes import OnnxNodes
from .parameters import COEF0, DEGREE, GAMMA
from .products import Points, product_tiles, squared_norms
from .tiles import Tiles


@dataclass(frozen=True)
class Polynomial(NamedKernel):
    """(gamma a . b + coef0)^degree"""

    gamma: float
    degree: int
    coef0: float

    name = "poly"
    aliases = ("polynomial",)
    title = "Polynomial"
    order = 1
    parameters = (GAMMA, DEGREE, COEF0)
    formula = r"(<gamma> \, a \cdot b + <coef0>)^{<degree>}"
    numpy_source = "return (gamma * (A @ B.T) + coef0) ** degree"
    libsvm_type = "polynomial"
    sklearn_name = "poly"
    takes_sparse_points = True

    def gram(self, A: Floats, B: Floats) -> Floats:
        return self._of_products(A @ B.T)

    def diagonal(self, A: Floats) -> Floats:
        return self._of_products(squared_norms(A))

    def tiles(self, A: Points, B: Points, single: bool = False) -> Tiles:
        single = single and 1e-15 < self.gamma < 1e15  # otherwise the products themselves may be out of its range
        return product_tiles(A, B, single, lambda products, rows, columns: self._of_products(products))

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

    def onnx_gram(self, nodes: OnnxNodes, points: str, centres: Floats) -> str:
        scaled = nodes.apply("Mul", nodes.dot_products(points, centres), self.gamma)
        return nodes.apply("Pow", nodes.apply("Add", scaled, self.coef0), self.degree)

    @property
    def dot_product_power(self) -> DotProductPower:
        return DotProductPower(gamma=self.gamma, degree=self.degree, coef0=self.coef0)

    @property
    def mercer(self) -> bool:
        return self.coef0 >= 0

    @property
    def polynomial_degree(self) -> int:
        return self.degree


KERNEL = Polynomial
