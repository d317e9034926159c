"""Sets of points that the shattering lab offers."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...document.create import from_points
from ...document.document import Document


class ShatteringPreset(NamedTuple):
    """A set of points that illustrates one fact about shattering, with the options that show it."""

    title: str
    points: Any
    degree: int
    labelling: int  # the one to look at first

    def document(self) -> Document:
        return from_points(self.points, np.zeros(len(self.points)), kernel="linear")

    def options(self) -> dict[str, Any]:
        family = {"family": "lines"} if self.degree == 1 else {"family": "polynomial", "degree": self.degree}
        return {**family, "labelling": self.labelling, "least_margin": 0.0, "show": "all"}


_SIX = [(-1.6, -0.9), (0.1, -1.5), (1.6, -0.7), (1.1, 1.3), (-1.0, 1.3), (0.0, 0.0)]


PRESETS = (
    ShatteringPreset("Triangle", [(-1.5, -1.0), (0.0, 1.4), (1.5, -1.0)], 1, 3),
    ShatteringPreset("Collinear", [(-1.5, -1.0), (0.0, 0.0), (1.5, 1.0)], 1, 3),
    ShatteringPreset("Square", [(-1.2, -1.2), (1.2, -1.2), (1.2, 1.2), (-1.2, 1.2)], 1, 6),
    ShatteringPreset("Six for conics", _SIX, 2, 33),
    ShatteringPreset("Seven for conics", [*_SIX, (0.7, 0.4)], 2, 45),
    ShatteringPreset(
        "Hexagon", [(1.6 * math.cos(k * math.pi / 3), 1.6 * math.sin(k * math.pi / 3)) for k in range(6)], 2, 22
    ),
)
