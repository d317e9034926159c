"""The sigmoid kernel, which is not a dot product in any space for most of its parameters."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from .base import NamedKernel
from .onnx_nodes import OnnxNodes
from .parameters import COEF0, GAMMA
from .products import squared_norms


@dataclass(frozen=True)
class Sigmoid(NamedKernel):
    """tanh(gamma a . b + coef0)"""

    gamma: float
    coef0: float

    name = "sigmoid"
    title = "Sigmoid"
    order = 4
    parameters = (GAMMA, COEF0)
    formula = r"\tanh(<gamma> \, a \cdot b + <coef0>)"
    numpy_source = "return np.tanh(gamma * (A @ B.T) + coef0)"
    libsvm_type = sklearn_name = "sigmoid"

    def gram(self, A: Floats, B: Floats) -> Floats:
        return np.tanh(self.gamma * (A @ B.T) + self.coef0)

    def diagonal(self, A: Floats) -> Floats:
        return np.tanh(self.gamma * squared_norms(A) + self.coef0)

    def onnx_gram(self, nodes: OnnxNodes, points: str, centres: Floats) -> str:
        scaled = nodes.apply("Mul", nodes.dot_products(points, centres), self.gamma)
        return nodes.apply("Tanh", nodes.apply("Add", scaled, self.coef0))

    @property
    def mercer(self) -> bool:
        return False


KERNEL = Sigmoid
