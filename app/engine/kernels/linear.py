"""The plain dot product."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from .base import NamedKernel


def squared_norms(A: Floats) -> Floats:
    norms: Floats = np.einsum("ij,ij->i", A, A)
    return norms


@dataclass(frozen=True)
class Linear(NamedKernel):
    name = "linear"
    title = "Linear"
    order = 0
    formula = r"a \cdot b"

    def gram(self, A: Floats, B: Floats) -> Floats:
        return A @ B.T

    def diagonal(self, A: Floats) -> Floats:
        return squared_norms(A)

    def expand(self, A: Floats, centres: Floats, weights: Floats) -> Floats:
        return A @ (centres.T @ weights)

    @property
    def polynomial_degree(self) -> int:
        return 1


KERNEL = Linear
