"""The sigmoid kernel, which is no dot product in any space for most of its parameters."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from .base import NamedKernel
from .linear import squared_norms


@dataclass(frozen=True)
class Sigmoid(NamedKernel):
    gamma: float
    coef0: float

    name = "sigmoid"
    title = "Sigmoid"
    order = 4
    formula = r"\tanh(<gamma> \, a \cdot b + <coef0>)"

    def gram(self, A: Floats, B: Floats) -> Floats:
        return np.tanh(self.gamma * (A @ B.T) + self.coef0)

    def diagonal(self, A: Floats) -> Floats:
        return np.tanh(self.gamma * squared_norms(A) + self.coef0)

    @property
    def mercer(self) -> bool:
        return False


KERNEL = Sigmoid
