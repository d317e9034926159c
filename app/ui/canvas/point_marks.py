"""Drawing what marks single points: rings, crosses, the selection and row numbers.

`positions` has the place of each row of the current document, so that the marks follow a drag. `rows` locates the
scene's points among them, with -1 for a point that has been removed.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QFontMetricsF

from ...engine.base.arrays import Bools, Floats, Ints
from ...engine.scene.builder import Scene
from ...engine.scene.point_roles import PointRoles
from ...engine.scene.readout import alpha_bound
from ..plots.drawing import Drawing, point_size
from ..plots.legend import LegendEntry
from ..plots.markers import Marker, error_marker
from ..theme import Theme, blend
from .canvas_drawing import CanvasDrawing
from .point_sizes import PointSizes

MOST_NUMBERED = 300
_FEW_SELECTED = 12  # so few are numbered, and highlighted strongly enough to be seen across a room
_FEW_NUMBERED = 16  # so few points have room for large numbers
_UNCROWDED = 100  # among so few points, the numbers of the selected ones are large
_MOST_AVOIDED = 3000  # points that the numbers keep off
_RING_SIZES = 5
_MOST_RINGED = 100  # rows of a projection whose rings show the size of alpha
_MOST_BOLD = 400  # support vectors of a kind with rings in full ink; more would paint the plot black

_Mark = Callable[[Bools | Ints, Marker], None]  # draws a marker around some of the scene's points


@lru_cache(maxsize=256)
def _ring(theme: Theme, size: float, free: bool) -> Marker:
    if free:
        return Marker("circle", size, None, theme.ink, 1.7)
    return Marker("circle", size, None, blend(theme.paper, theme.ink, 0.7), 1.1, dashed=True)


def draw_coefficients(drawing: Drawing, points: Floats, sizes: Floats, marker_size: float) -> LegendEntry:
    """Rings for coefficients with `sizes` from 0 to 1. The smallest are faint, and a coefficient of 0 has none."""
    _mark_coefficients(drawing.theme, lambda rows, marker: drawing.markers(points[rows], marker), sizes, marker_size)
    return _coefficient_entry(drawing.theme)


def _mark_coefficients(theme: Theme, mark: _Mark, sizes: Floats, marker_size: float) -> None:
    steps = np.ceil(sizes * _RING_SIZES)
    for step in range(1, _RING_SIZES + 1):
        colour = blend(theme.paper, theme.ink, 0.1 + 0.9 * step / _RING_SIZES)
        mark(steps == step, Marker("circle", marker_size * (1.15 + 0.3 * step), None, colour, 1.1))


def _coefficient_entry(theme: Theme) -> LegendEntry:
    return LegendEntry("Size of |α|", Marker("circle", 13, None, theme.ink, 1.1))


def draw_roles(
    drawing: Drawing, scene: Scene, positions: Floats, sizes: PointSizes, rows: Ints, layers: frozenset[str]
) -> list[LegendEntry]:
    """Draw the rings and the crosses, and return their legend entries."""
    theme, roles, entries = drawing.theme, scene.roles, list[LegendEntry]()
    size, settings = sizes.usual, scene.request.document.settings

    def mark(members: Bools | Ints, marker: Marker) -> None:
        chosen = rows[members]
        sizes.mark(drawing, positions, chosen[chosen >= 0], marker)

    if len(scene.conflicting_rows):
        mark(scene.conflicting_rows, Marker("circle", size + 14, None, theme.warning, 2.5))
        entries.append(LegendEntry("Not separable", Marker("circle", 13, None, theme.warning, 2.0)))
    if roles is None:
        return entries
    if settings.task.is_novelty:
        mark(roles.wrong, Marker("circle", 2.1 * size, None, theme.warning, max(1.2, size / 4.2)))
        entries.append(LegendEntry("Outlier (f < 0)", Marker("circle", 13, None, theme.warning, 2.2)))
    if not settings.loss_function.has_support_vectors:
        if "coefficients" in layers and roles.trained:
            _mark_coefficients(theme, mark, roles.size, size)
            entries.append(_coefficient_entry(theme))
    elif "support" in layers and roles.trained:
        entries += _draw_support_vectors(theme, mark, scene, roles, size)
    if "errors" in layers and settings.task.is_classification:
        mark(roles.wrong, error_marker(theme, size))
        entries.append(LegendEntry("Misclassified", error_marker(theme, 7)))
    if scene.projection is not None and ("errors" in layers or settings.task.is_novelty):
        entries += _draw_held_out_errors(theme, mark, scene, roles, size)
    return entries


def _draw_support_vectors(theme: Theme, mark: _Mark, scene: Scene, roles: PointRoles, size: float) -> list[LegendEntry]:
    assert scene.fit is not None
    settings, largest = scene.request.document.settings, float(roles.alpha.max()) or 1.0
    # An outlier is a bound support vector, and has a ring already.
    bound = roles.bound & ~roles.wrong if settings.task.is_novelty else roles.bound
    # A projection gathers the support vectors in a few places, where full rings would hide the points.
    crowded = scene.projection is not None and len(bound) > _MOST_RINGED
    for free, members in ((False, bound), (True, roles.free)):
        chosen = members.nonzero()[0]
        if len(chosen) > _MOST_BOLD:
            mark(chosen, replace(_ring(theme, 1.5 * size, free), edge=blend(theme.paper, theme.ink, 0.55), width=0.6))
            continue
        if crowded:
            mark(chosen, replace(_ring(theme, 1.5 * size, free), edge=theme.ink, width=0.9))
            continue
        own_steps = (np.sqrt(roles.alpha[chosen] / largest) * (_RING_SIZES - 1) + 0.5).astype(np.int64)
        for step in np.bincount(own_steps).nonzero()[0].tolist():
            mark(chosen[own_steps == step], _ring(theme, size * (1.6 + 0.2 * step), free))
    texts = ["Free SV", f"Bound SV (α = {alpha_bound(scene.fit)})"]
    if not scene.has_alphas:
        texts = ["On the margin", "Has slack"]
    elif not settings.loss_function.has_svm_dual:
        texts = ["Support vector (α grows with its slack)"]
    elif settings.hard:
        texts = ["Support vector"]
    elif settings.task.is_novelty and not bound.any():
        texts = ["Free SV"]
    return [LegendEntry(text, _ring(theme, 13, free)) for text, free in zip(texts, (True, False), strict=False)]


def _draw_held_out_errors(theme: Theme, mark: _Mark, scene: Scene, roles: PointRoles, size: float) -> list[LegendEntry]:
    """A model of many columns may fit all its training rows, and then only cross-validation shows where it fails."""
    if scene.score is None or (wrong := scene.score.misclassified_rows) is None:
        return []
    marker = Marker("diamond", 1.7 * size, None, theme.warning, max(1.0, 0.18 * size))
    mark(wrong & ~roles.wrong, marker)
    verdict = "Outlier" if scene.request.document.settings.task.is_novelty else "Misclassified"
    return [LegendEntry(f"{verdict} only when held out", replace(marker, size=10, width=1.8))]


def draw_selection(drawing: Drawing, positions: Floats, sizes: PointSizes, selected: Ints) -> None:
    accent, size = drawing.theme.accent, sizes.usual
    if len(selected) > _FEW_SELECTED:
        sizes.mark(drawing, positions, selected, Marker("square", size + 8, None, accent, 2.0))
    elif len(selected):
        sizes.mark(drawing, positions, selected, Marker("square", size + 19, f"#38{accent[1:]}", accent, 3.5))


def highlighted_rows(selected: Ints) -> Ints:
    """The selected rows, if they are few enough for each to be numbered."""
    return selected if len(selected) <= _FEW_SELECTED else selected[:0]


def draw_row_numbers(drawing: CanvasDrawing, positions: Floats, numbered: Ints, highlighted: bool = False) -> None:
    """Label the `numbered` rows. Points in one place share a label."""
    if not len(numbered):
        return
    at_place: dict[tuple[float, float], list[int]] = {}
    for row in numbered.tolist():
        at_place.setdefault((positions[row, 0], positions[row, 1]), []).append(row)
    size, scale = point_size(len(positions)), 1.3 if len(positions) <= _FEW_NUMBERED else 0.92
    texts = [
        ", ".join(str(row + 1) for row in rows[:3]) + (", …" if len(rows) > 3 else "") for rows in at_place.values()
    ]
    if highlighted and len(at_place) > 1:
        others = positions[:: 1 + len(positions) // _MOST_AVOIDED]
        scale = 1.5 if len(positions) <= _UNCROWDED else 1.0
        drawing.labels_apart(np.array(list(at_place)), texts, size / 2 + 11, scale, others)
        return
    for place, text in zip(at_place, texts, strict=True):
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
