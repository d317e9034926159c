"""Drawing what marks single points: rings, crosses, the selection and row numbers.

`positions` has the place of each row of the current document, so that the marks follow a drag. `rows` locates the
scene's points among them, with -1 for a point that has been removed.
"""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QFontMetricsF

from ...engine.base.arrays import Floats, Ints
from ...engine.scene.builder import Scene
from ...engine.scene.point_roles import PointRoles
from ..plots.drawing import Drawing, point_size
from ..plots.legend import LegendEntry
from ..plots.markers import Marker, error_marker
from ..theme import Theme, blend

MOST_NUMBERED = 300
_FEW_SELECTED = 12  # so few are numbered, and highlighted strongly enough to be seen across a room
_FEW_NUMBERED = 16  # so few points have room for large numbers
_RING_SIZES = 5
_MOST_RINGED = 100  # rows of a projection whose rings show the size of alpha


def _ring(theme: Theme, size: float, free: bool) -> Marker:
    if free:
        return Marker("circle", size, None, theme.ink, 1.7)
    return Marker("circle", size, None, blend(theme.paper, theme.ink, 0.7), 1.1, dashed=True)


def draw_coefficients(drawing: Drawing, points: Floats, sizes: Floats, marker_size: float) -> LegendEntry:
    """Rings for coefficients with `sizes` from 0 to 1. The smallest are faint, and a coefficient of 0 has none."""
    theme, steps = drawing.theme, np.ceil(sizes * _RING_SIZES)
    for step in range(1, _RING_SIZES + 1):
        colour = blend(theme.paper, theme.ink, 0.1 + 0.9 * step / _RING_SIZES)
        drawing.markers(points[steps == step], Marker("circle", marker_size * (1.15 + 0.3 * step), None, colour, 1.1))
    return LegendEntry("Size of |α|", Marker("circle", 13, None, theme.ink, 1.1))


def draw_roles(
    drawing: Drawing, scene: Scene, positions: Floats, rows: Ints, layers: frozenset[str]
) -> list[LegendEntry]:
    """Draw the rings and the crosses, and return their legend entries."""
    theme, roles, entries = drawing.theme, scene.roles, list[LegendEntry]()
    size, present, settings = point_size(len(positions)), rows >= 0, scene.request.document.settings
    if len(scene.conflicting_rows):
        ring, conflicting = Marker("circle", size + 14, None, theme.warning, 2.5), rows[scene.conflicting_rows]
        drawing.markers(positions[conflicting[conflicting >= 0]], ring)
        entries.append(LegendEntry("Not separable", Marker("circle", 13, None, theme.warning, 2.0)))
    if roles is None:
        return entries
    if not settings.loss_function.has_support_vectors:
        if "coefficients" in layers:
            entries.append(draw_coefficients(drawing, positions[rows[present]], roles.size[present], size))
    elif "support" in layers:
        entries += _draw_support_vectors(drawing, scene, roles, positions, rows)
    if "errors" in layers and settings.task.is_classification:
        drawing.markers(positions[rows[roles.wrong & present]], error_marker(theme, size))
        entries.append(LegendEntry("Misclassified", error_marker(theme, 7)))
        if scene.projection is not None:
            entries += _draw_held_out_errors(drawing, scene, positions, np.where(roles.wrong, -1, rows))
    return entries


def _draw_support_vectors(
    drawing: Drawing, scene: Scene, roles: PointRoles, positions: Floats, rows: Ints
) -> list[LegendEntry]:
    theme, settings, size = drawing.theme, scene.request.document.settings, point_size(len(positions))
    steps = np.rint(roles.size * (_RING_SIZES - 1))
    # A projection gathers the support vectors in a few places, where full rings would hide the points.
    crowded = scene.projection is not None and len(positions) > _MOST_RINGED
    for free, members in ((False, roles.bound), (True, roles.free)):
        chosen = np.flatnonzero(members & (rows >= 0))
        points, own_steps = positions[rows[chosen]], steps[chosen]
        if crowded:
            drawing.markers(points, replace(_ring(theme, 1.5 * size, free), edge=theme.ink, width=0.9))
            continue
        for step in sorted(set(own_steps.tolist())):
            drawing.markers(points[own_steps == step], _ring(theme, size * (1.6 + 0.2 * step), free))
    weighted = settings.task.is_classification and settings.class_weight is not None
    texts = "Free SV", "Bound SV (α = weight × C)" if weighted else "Bound SV (α = C)"
    if not scene.has_alphas:
        texts = "On the margin", "Has slack"
    return [LegendEntry(text, _ring(theme, 13, free)) for text, free in zip(texts, (True, False), strict=True)]


def _draw_held_out_errors(drawing: Drawing, scene: Scene, positions: Floats, rows: Ints) -> list[LegendEntry]:
    """A model of many columns may fit all its training rows, and then only cross-validation shows where it fails."""
    marker = Marker("diamond", point_size(len(positions)) + 7, None, drawing.theme.warning, 1.8)
    if scene.score is not None and (wrong := scene.score.misclassified_rows) is not None:
        drawing.markers(positions[rows[wrong & (rows >= 0)]], marker)
        return [LegendEntry("Misclassified only when held out", replace(marker, size=10))]
    return []


def draw_selection(drawing: Drawing, positions: Floats, selected: Ints) -> None:
    accent, size = drawing.theme.accent, point_size(len(positions))
    if len(selected) > _FEW_SELECTED:
        drawing.markers(positions[selected], Marker("square", size + 8, None, accent, 2.0))
    else:
        drawing.markers(positions[selected], Marker("square", size + 19, f"#38{accent[1:]}", accent, 3.5))


def highlighted_rows(selected: Ints) -> Ints:
    """The selected rows, if they are few enough for each to be numbered."""
    return selected if len(selected) <= _FEW_SELECTED else selected[:0]


def draw_row_numbers(drawing: Drawing, positions: Floats, numbered: Ints, highlighted: bool = False) -> None:
    """Label the `numbered` rows. Points in one place share a label."""
    at_place: dict[tuple[float, float], list[int]] = {}
    for row in numbered.tolist():
        at_place.setdefault((positions[row, 0], positions[row, 1]), []).append(row)
    size, scale = point_size(len(positions)), 1.3 if len(positions) <= _FEW_NUMBERED else 0.92
    for place, rows in at_place.items():
        text = ", ".join(str(row + 1) for row in rows[:3]) + (", …" if len(rows) > 3 else "")
        if not highlighted:
            write_beside(drawing, place, text, size * (0.9 if scale > 1 else 0.4), scale)
        else:
            write_beside(drawing, place, text, size / 2 + 9, 1.5, drawing.theme.accent)


def write_beside(
    drawing: Drawing, place: tuple[float, float], text: str, gap: float, scale: float, colour: str | None = None
) -> None:
    """Write above and to the right of a place, `gap` pixels away. Large text is bold, and stands on a background."""
    zoom, is_large = drawing.theme.zoom, scale > 1
    box = QFontMetricsF(drawing.theme.font(scale, is_large)).size(0, text)
    anchor = -gap * zoom / (box.width() + 6 * zoom), 1 + 0.6 * gap * zoom / (box.height() + 2 * zoom)
    drawing.text(place, text, colour, anchor, scale, bold=is_large, background=is_large)
