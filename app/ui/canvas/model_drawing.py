"""Drawing what lies under the points, such as the regions and the boundary, and naming it in the legend."""

import numpy as np

from ...engine.base.arrays import Floats
from ...engine.base.formatting import format_number, format_percent
from ...engine.document.document import Document
from ...engine.scene.builder import Scene
from ...engine.scene.field import Regions, segments
from ...engine.scene.marks import Curves
from ..plots.drawing import Drawing
from ..plots.legend import LegendEntry
from ..theme import blend

# On light and on dark paper.
_SLACK_COLOURS, _SECOND_CURVE_COLOURS = ("#9b3d86", "#e08fbc"), ("#00794f", "#6fe3a5")


def differs_from_least_squares(document: Document) -> bool:
    """With the linear kernel least squares has no penalty, and so differs even from the squared loss."""
    settings = document.settings
    return settings.task.is_regression and (settings.loss_function.has_support_vectors or settings.has_linear_kernel)


def draw_model(
    drawing: Drawing, scene: Scene, layers: frozenset[str], above: Drawing | None = None
) -> list[LegendEntry]:
    """Draw all that lies under the points, and return its legend entries. The boundary may go `above` them instead."""
    entries, is_dark = list[LegendEntry](), drawing.theme.name == "dark"
    settings = scene.request.document.settings
    if settings.task.is_novelty or not settings.loss_function.has_support_vectors:
        layers -= {"margins"}
    if scene.regions is not None:
        entries += _draw_regions(drawing, above or drawing, scene, scene.regions, layers)
    if scene.curves is not None:
        entries += _draw_curves(drawing, scene, scene.curves, layers)
    if scene.graph is not None and "boundary" in layers:
        text = "f(x)/ρ" if settings.task.is_novelty else "f(x)"
        entries.append(_line(drawing, scene.graph, text, _SECOND_CURVE_COLOURS[is_dark], 2.8))
    if scene.bayes is not None:
        text = f"Bayes boundary (error {format_percent(scene.bayes.error)})"
        entries.append(_line(drawing, scene.bayes.lines, text, _SECOND_CURVE_COLOURS[is_dark], 2.6, "dashed"))
    if len(scene.slacks):
        entries.append(_line(drawing, scene.slacks, "Slack", _SLACK_COLOURS[is_dark], 1.5))
    if scene.arrow is not None:
        drawing.labelled_arrow(*scene.arrow, scene.request.document.points)
    return entries


def _line(drawing: Drawing, points: Floats, text: str, colour: str, width: float, dash: str = "solid") -> LegendEntry:
    drawing.line(points, colour, width, dash)
    return LegendEntry(text, line=colour, dash=dash, width=width)


def _margin_line(drawing: Drawing, points: Floats, text: str) -> LegendEntry:
    return _line(drawing, points, text, blend(drawing.theme.paper, drawing.theme.ink, 0.72), 1.3, "dashed")


def _draw_regions(
    drawing: Drawing, for_boundary: Drawing, scene: Scene, regions: Regions, layers: frozenset[str]
) -> list[LegendEntry]:
    theme, entries, view = drawing.theme, list[LegendEntry](), regions.view
    threshold = 0.0 if scene.fit is None else scene.fit.model.threshold
    if "shading" in layers or scene.probability_lines is not None:
        drawing.tint(regions)
        if scene.request.document.settings.task.is_novelty:
            entries.append(LegendEntry("Inliers (f ≥ 0)", patch=blend(theme.paper, theme.colour(0), 0.7 * theme.tint)))
    if scene.ties is not None:
        drawing.hatch(view, scene.ties)
        entries.append(LegendEntry("Undecided", patch=theme.ink, hatched=True))
    if "boundary" in layers:
        text = f"Boundary (threshold f = {format_number(threshold, 3)})" if threshold else "Boundary"
        entries.append(_line(for_boundary, regions.boundary, text, theme.ink, 1.2 if scene.unfinished else 2.4))
        if scene.graph is not None and threshold:
            drawing.reference_line(theme.ink, y=threshold)
    if scene.probability_lines is not None:
        entries += _draw_probability(drawing, scene, scene.probability_lines)
    elif "margins" in layers and scene.graph is not None:
        levels = segments(*(np.array([[x, -1.0], [x, 1.0]]) for x in (view.left, view.right)))
        entries.append(_margin_line(drawing, levels, "Margins (f = ±1)"))
    elif "margins" in layers and scene.is_binary:
        entries.append(_margin_line(drawing, regions.margins, "Margins (f = ±1)" if threshold else "Margins"))
    return entries


def _draw_curves(drawing: Drawing, scene: Scene, curves: Curves, layers: frozenset[str]) -> list[LegendEntry]:
    theme, entries = drawing.theme, list[LegendEntry]()
    if "shading" in layers and curves.has_tube:
        drawing.band(curves.xs, curves.lower, curves.upper, theme.colour(0), 0.14)
    if curves.least_squares is not None and differs_from_least_squares(scene.request.document):
        points = np.column_stack([curves.xs, curves.least_squares])
        entries.append(_line(drawing, points, curves.least_squares_title, theme.colour(1), 1.8))
    if "boundary" in layers:
        text = "f(x)" if scene.projection is None else "Predicted = actual"
        entries.append(_line(drawing, np.column_stack([curves.xs, curves.f]), text, theme.ink, 2.4))
    if "margins" in layers:
        entries.append(_margin_line(drawing, curves.tube, "Tube, ±ε"))
    return entries


def _draw_probability(drawing: Drawing, scene: Scene, lines: dict[float, Floats]) -> list[LegendEntry]:
    theme, document = drawing.theme, scene.request.document
    assert scene.fit is not None
    for points in lines.values():
        drawing.line(points, theme.muted, 1.0)
    for level, position in scene.probability_labels:
        drawing.text(position, f"{level:g}", theme.ink, scale=0.92, background=True)
    classes = scene.fit.model.classes
    if len(classes) > 2:
        shades = theme.paper, blend(theme.paper, theme.muted, 1.5 * theme.tint)
        return [LegendEntry("Highest probability", bar=shades, ticks=(f"1/{len(classes)}", "1"))]
    low, high = (blend(theme.paper, theme.colour(document.classes.index(label)), theme.tint) for label in classes)
    return [LegendEntry(f"P({classes[1]})", bar=(low, theme.paper, high), ticks=("0", "0.5", "1"))]
