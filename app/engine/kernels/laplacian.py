"""The Laplacian kernel, on the L1 distance as in scikit-learn."""

from dataclasses import dataclass

from .decay import DecayKernel


@dataclass(frozen=True)
class Laplacian(DecayKernel):
    name = "laplacian"
    title = "Laplacian"
    order = 3
    formula = r"\exp(-<gamma> \, \Vert a - b \Vert_1)"
    squared = False


KERNEL = Laplacian
