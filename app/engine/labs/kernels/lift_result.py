"""What Feature space shows: points lifted from the plane into three dimensions, or from a line into two."""

import math
import re
from dataclasses import dataclass
from typing import Any

from ...base.arrays import Bools, Floats, Ints
from ...base.formatting import format_percent
from ...base.fractions import TEXT
from ...base.wording import quote
from ...scene.readout import Reading
from ...svm.settings import Settings
from ..common.notes import scaling_note
from ..common.subsample import subsample_note
from ..lab import LabResult
from .cube import LiftedPoints
from .space_embedding import SpaceEmbedding

MAX_FITTED = 400  # the points to which the principal components are fitted
_LIFT_STEPS = 30


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureSpaceResult(LabResult):
    """The points, a mesh and the boundary in feature space, with the separating hyperplane.

    Three coordinates are scaled to the cube. Two are drawn as they are.
    """

    space: SpaceEmbedding  # of the drawn points
    rows: Ints
    places: Floats  # on the canvas
    labels: Ints
    support: Bools
    points: LiftedPoints
    mesh: LiftedPoints  # rings and spokes in the input plane, or the input line, which show how phi bends it
    boundary: LiftedPoints
    directions: Floats  # in the picture, of each coordinate's axis
    plane: tuple[Floats, float] | None  # f's normal and offset in the picture; None where w = 0
    margin: float
    errors: int
    total: int
    settings: Settings
    inputs: tuple[str, ...]  # the names of the columns that the kernel calls x1, x2, ...

    @property
    def is_planar(self) -> bool:
        return len(self.space.names) == 2

    def sequence_values(self) -> list[float]:
        return [step / _LIFT_STEPS for step in range(_LIFT_STEPS + 1)]

    def numbers(self) -> dict[str, Any]:
        return {
            "scale": self.settings.scale,
            "exact": self.space.variance_ratio is None,
            "axes": self.space.names,
            "rows": self.rows,
            "coordinates": self.space.coordinates,
            "normal": self.space.normal,
            "offset": self.space.offset,
            "margin": self.margin if math.isfinite(self.margin) else None,
            "variance_shown": 1.0 if self.space.variance_ratio is None else self.space.variance_ratio,
        }

    def readings(self) -> list[Reading]:
        variance_ratio = self.space.variance_ratio
        shown = (
            "Exact map" if variance_ratio is None else f"Projection, {format_percent(variance_ratio)} of the variance"
        )
        width = "Margin 2/‖w‖" if self.settings.loss_function.has_svm_dual else "2/‖w‖"
        return [
            Reading("View", shown, "A projection omits the other dimensions of feature space."),
            Reading(
                width + ("" if self.settings.scale == "none" else ", after scaling"),
                TEXT.root(self.margin),
                "The distance in feature space between the hyperplanes f = −1 and f = +1.",
            ),
            Reading(
                "Training errors", f"{self.errors:,} of {self.total:,}", "The training points that are misclassified."
            ),
        ]

    def conclusion(self) -> str:
        if self.plane is None:
            text = "Here w = 0, so there is no separating hyperplane. Try another kernel."
        elif self.space.variance_ratio is None:
            names = ", ".join(name for name in self.space.names if name)
            text = f"φ(x) = ({names}){self._input_names_note(names)}. "
            cut = "line meets the curve φ(x)" if self.is_planar else "plane meets the surface φ(x)"
            text += f"The separating {cut} at the decision boundary."
        else:
            across = "axis is the first principal component" if self.is_planar else "axes are principal components"
            text = f"The vertical axis is the exact coordinate along w. The horizontal {across} orthogonal to w."
            text += subsample_note(MAX_FITTED, self.total, "The PCA")
        text += scaling_note(self.settings, "Coordinates")
        return text + subsample_note(len(self.rows), self.total, "The plot")

    def _input_names_note(self, formula: str) -> str:
        """A kernel numbers its inputs, and the user's columns may have other names, or these in another order."""
        used = set(re.findall(r"x\d+", formula))
        renamed = [
            f"{symbol} is {quote(name)}"
            for index, name in enumerate(self.inputs, 1)
            if (symbol := f"x{index}") in used and symbol != name
        ]
        return f", where {' and '.join(renamed)}" if renamed else ""
