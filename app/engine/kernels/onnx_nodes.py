"""What a kernel may use to write itself as ONNX nodes. The ONNX format implements it, so no kernel imports onnx."""

from typing import Protocol

from ..base.arrays import AnyArray, Floats


class OnnxNodes(Protocol):
    """Adds nodes to a graph. A tensor is passed by its name, and each method returns the name of its result."""

    def apply(self, operator: str, *operands: str | float | AnyArray) -> str:
        """Add an ONNX operator such as "Mul" or "Exp". Numbers and arrays become constants."""

    def dot_products(self, points: str, centres: Floats) -> str:
        """The matrix of points[i] . centres[j]."""

    def squared_distances(self, points: str, centres: Floats, gamma: float) -> str:
        """The matrix of |points[i] - centres[j]|^2, precise enough to be multiplied by `gamma`."""

    def l1_distances(self, points: str, centres: Floats) -> str:
        """The matrix of sum_k |points[i, k] - centres[j, k]|."""
