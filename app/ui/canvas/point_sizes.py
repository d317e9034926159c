"""How large each point is drawn. Its area is proportional to its weight."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...engine.base.arrays import Floats, Ints
from ...engine.document.document import Document
from ..plots.drawing import Drawing, point_size
from ..plots.legend import LegendEntry
from ..plots.markers import Marker, class_marker
from ..theme import Theme, blend

_LARGEST_AREA = 16.0  # as a multiple of an ordinary point's; for a heavier point, the others shrink instead
_SMALLEST_SIZE = 3.0


@dataclass(frozen=True, eq=False)
class PointSizes:
    """The diameters in pixels, before the theme's zoom. Without weights, `each` is None and all are `usual`."""

    usual: float
    each: Floats | None = None
    weights: Floats | None = None

    @classmethod
    def of(cls, document: Document) -> "PointSizes":
        usual, weights = point_size(len(document)), document.sample_weights
        if weights is None:
            return cls(usual)
        unit = max(document.unit_weight, float(weights.max()) / _LARGEST_AREA)
        sizes = np.maximum(np.round(2 * usual * np.sqrt(weights / unit)) / 2, min(usual, _SMALLEST_SIZE))
        return cls(usual, np.where(weights > 0, sizes, usual), weights)

    def groups(self, rows: Ints) -> Iterator[tuple[float, Ints]]:
        """These rows by their size, from the largest, so that a heavy point hides no light one."""
        if self.each is None:
            yield self.usual, rows
            return
        sizes = self.each[rows]
        for size in np.unique(sizes)[::-1].tolist():
            yield size, rows[sizes == size]

    def mark(self, drawing: Drawing, positions: Floats, rows: Ints, marker: Marker) -> None:
        """Draw around these rows a marker that suits a usual point, keeping its distance from a larger one."""
        for size, group in self.groups(rows):
            grown = marker if size == self.usual else replace(marker, size=marker.size + 1.25 * (size - self.usual))
            drawing.markers(positions.take(group, axis=0), grown)

    def draw_points(self, drawing: Drawing, positions: Floats, labels: Ints, rows: Ints, dimmed: bool = False) -> None:
        """Draw these rows in the shapes of their classes. One of weight 0 is only an outline."""
        if self.weights is not None:
            absent, rows = rows[self.weights[rows] == 0], rows[self.weights[rows] > 0]
            for label in np.unique(labels[absent]).tolist():
                drawing.markers(positions[absent[labels[absent] == label]], _outline(drawing.theme, label, self.usual))
        for size, group in self.groups(rows):
            chosen = slice(None) if len(group) == len(labels) else group
            drawing.classes(positions[chosen], labels[chosen], size, dimmed)

    def legend_entries(self, theme: Theme) -> list[LegendEntry]:
        entries = []
        if self.weights is not None and ((self.weights != 1) & (self.weights > 0)).any():
            entries.append(LegendEntry("Area ∝ weight", class_marker(theme, -1, 14)))
        if self.weights is not None and not self.weights.all():
            entries.append(LegendEntry("Weight 0 (absent)", _outline(theme, -1, 9)))
        return entries


def _outline(theme: Theme, label: int, size: float) -> Marker:
    return replace(
        class_marker(theme, label, size), fill=None, edge=blend(theme.paper, theme.colour(label), 0.7), width=1.2
    )
