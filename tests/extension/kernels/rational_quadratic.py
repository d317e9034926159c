"""The rational quadratic kernel: a mixture of Gaussian kernels of all widths."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from .base import NamedKernel
from .onnx_nodes import OnnxNodes
from .parameters import GAMMA, KernelParameter

ALPHA = KernelParameter(
    name="alpha",
    title="Mixture",
    symbol=r"\alpha",
    help="How alike the mixed widths are. Large values give the Gaussian kernel.",
    kind="number",
    default=1.0,
    positive=True,
    slider=(0.01, 100),
    logarithmic=True,
)


@dataclass(frozen=True)
class RationalQuadratic(NamedKernel):
    """(1 + gamma |a - b|^2 / alpha)^-alpha"""

    gamma: float
    alpha: float

    name = "rq"
    aliases = ("rational_quadratic",)
    title = "Rational quadratic"
    order = 10
    parameters = (GAMMA, ALPHA)
    formula = r"(1 + <gamma> \, \Vert a - b \Vert^2 / <alpha>)^{-<alpha>}"
    translation_invariant = True
    numpy_source = "return (1 + gamma / alpha * sum((a[:, None] - b) ** 2 for a, b in zip(A.T, B.T))) ** -alpha"

    def gram(self, A: Floats, B: Floats) -> Floats:
        return (1 + self.gamma / self.alpha * np.square(A[:, None] - B).sum(axis=2)) ** -self.alpha

    def diagonal(self, A: Floats) -> Floats:
        return np.ones(len(A))

    def onnx_gram(self, nodes: OnnxNodes, points: str, centres: Floats) -> str:
        scaled = nodes.apply("Mul", nodes.squared_distances(points, centres, self.gamma), self.gamma / self.alpha)
        return nodes.apply("Pow", nodes.apply("Add", scaled, 1.0), -self.alpha)


KERNEL = RationalQuadratic
