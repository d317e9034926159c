"""The Laplacian kernel, on the L1 distance as in scikit-learn."""

from dataclasses import dataclass

from .decay import DecayKernel


@dataclass(frozen=True)
class Laplacian(DecayKernel):
    """exp(-gamma |a - b|_1)"""

    name = "laplacian"
    title = "Laplacian"
    order = 3
    formula = r"\exp(-<gamma> \, \Vert a - b \Vert_1)"
    squared = False
    numpy_source = "return np.exp(-gamma * sum(np.abs(a[:, None] - b) for a, b in zip(A.T, B.T)))"


KERNEL = Laplacian
