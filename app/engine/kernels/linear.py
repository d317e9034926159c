"""The plain dot product."""

from dataclasses import dataclass

from ..base.arrays import Floats
from .base import DotProductPower, NamedKernel
from .onnx_nodes import OnnxNodes
from .products import Points, product_tiles, squared_norms
from .tiles import Tiles


@dataclass(frozen=True)
class Linear(NamedKernel):
    """a . b"""

    name = "linear"
    title = "Linear"
    order = 0
    formula = r"a \cdot b"
    is_linear = takes_sparse_points = True
    numpy_source = "return A @ B.T"
    libsvm_type = sklearn_name = "linear"

    def gram(self, A: Floats, B: Floats) -> Floats:
        return A @ B.T

    def diagonal(self, A: Floats) -> Floats:
        return squared_norms(A)

    def expand(self, A: Floats, centres: Floats, weights: Floats) -> Floats:
        return A @ (centres.T @ weights)

    def tiles(self, A: Points, B: Points, single: bool = False) -> Tiles:
        return product_tiles(A, B, single, lambda products, rows, columns: products)

    def onnx_gram(self, nodes: OnnxNodes, points: str, centres: Floats) -> str:
        return nodes.dot_products(points, centres)

    @property
    def dot_product_power(self) -> DotProductPower:
        return DotProductPower(gamma=1.0, degree=1, coef0=0.0)

    @property
    def polynomial_degree(self) -> int:
        return 1


KERNEL = Linear
