"""A kernel that declares the least that it can: no parameter and no export form."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from .base import NamedKernel


@dataclass(frozen=True)
class Cosine(NamedKernel):
    """The product of cos(a_k - b_k) over the features."""

    name = "cosine"
    title = "Cosine"
    order = 11
    formula = r"\prod_k \cos(a_k - b_k)"

    def gram(self, A: Floats, B: Floats) -> Floats:
        return np.cos(A[:, None] - B).prod(axis=2)

    def diagonal(self, A: Floats) -> Floats:
        return np.ones(len(A))


KERNEL = Cosine
