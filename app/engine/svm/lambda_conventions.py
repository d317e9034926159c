"""The ways in which textbooks write the objective with a lambda in place of C."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class LambdaConvention:
    """One way of writing the objective with a lambda. Then C = 1 / (factor * lambda * m ** mean)."""

    title: str
    latex: str  # with <loss> for the loss of point i
    factor: float
    mean: bool

    def convert(self, value: float, rows: float) -> float:
        """C for a lambda, or lambda for a C: the relation is its own inverse."""
        product = self.factor * value * ((rows or 1) if self.mean else 1)
        return 1 / product if product else math.inf


CONVENTIONS = {
    "mean": LambdaConvention("λ‖w‖² + mean loss", r"\lambda \Vert w \Vert^2 + \frac{1}{m} \sum <loss>", 2, True),
    "pegasos": LambdaConvention(
        "½λ‖w‖² + mean loss", r"\frac{\lambda}{2} \Vert w \Vert^2 + \frac{1}{m} \sum <loss>", 1, True
    ),
    "sum": LambdaConvention("total loss + λ‖w‖²", r"\sum <loss> + \lambda \Vert w \Vert^2", 2, False),
}
