"""Drawing a scene's layers, and naming them in the legend."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...engine.base.arrays import Floats, Ints
from ...engine.document.document import Document
from ...engine.scene.builder import Scene
from ..plots.drawing import Drawing, point_size
from ..plots.legend import LegendEntry
from ..plots.markers import Marker, error_marker
from ..store import CanvasStyle
from ..theme import Theme, blend

_RING_SIZES = 5


def _is_classification(document: Document) -> bool:
    return document.settings.task.is_classification


def _has_support_vectors(document: Document) -> bool:
    return document.settings.loss_function.has_support_vectors


def _differs_from_least_squares(document: Document) -> bool:
    """With the linear kernel least squares has no penalty, and so differs even from the squared loss."""
    return not _is_classification(document) and (_has_support_vectors(document) or document.settings.has_linear_kernel)


@dataclass(frozen=True)
class Layer:
    """Something that the user can show or hide on the canvas."""

    name: str
    title: str
    help: str
    applies: Callable[[Document], bool] = lambda document: True
    needs_training: bool = False  # it shows what only training computes, which a loaded model lacks
    needs_binary_model: bool = False  # it belongs to one decision function, and a multiclass model has is_multiclass

    def is_offered(self, document: Document, style: CanvasStyle) -> bool:
        """Whether it can draw anything for this kind of model."""
        is_multiclass = _is_multiclass(document) and style.classifier is None
        unavailable = (self.needs_training and document.loaded is not None) or (
            self.needs_binary_model and is_multiclass
        )
        return self.applies(document) and not unavailable

    def is_replaced(self, document: Document, style: CanvasStyle) -> bool:
        """Whether the tint and the contours of the probabilities are drawn in its position."""
        calibrated = _is_classification(document) and document.settings.probability and style.classifier is None
        return calibrated and self.name in ("shading", "margins")


def _is_multiclass(document: Document) -> bool:
    count = document.classes_present if document.loaded is None else len(document.loaded.classes)
    return _is_classification(document) and count > 2


def _can_calibrate(document: Document) -> bool:
    return _is_classification(document) and (document.loaded is None or document.loaded.sigmoids is not None)


def _has_direction(document: Document) -> bool:
    return document.settings.has_linear_kernel and document.inputs == document.axes


LAYERS = (
    Layer(
        "shading",
        "Shading",
        "Tint by the predicted class; with two classes, the deeper, the larger |f|.",
        applies=lambda d: _is_classification(d) or _has_support_vectors(d),
    ),
    Layer("boundary", "Boundary", "Where the predicted class changes, or in regression the curve itself."),
    Layer(
        "margins",
        "Margins",
        "Where f = ±1, or in regression the edges of the tube.",
        applies=_has_support_vectors,
        needs_binary_model=True,
    ),
    Layer(
        "support",
        "Support vectors",
        "Ring the points with α > 0. A larger ring is a larger α.",
        applies=_has_support_vectors,
        needs_training=True,
    ),
    Layer(
        "coefficients",
        "Coefficients",
        "Ring each point by the size of its coefficient.",
        applies=lambda d: not _has_support_vectors(d),
        needs_training=True,
    ),
    Layer(
        "slack",
        "Slack",
        "Join each point that has slack to its own_steps margin.",
        applies=lambda d: _has_support_vectors(d) and (not d.is_slice),
        needs_training=True,
        needs_binary_model=True,
    ),
    Layer(
        "errors", "Errors", "Mark the misclassified training points.", applies=_is_classification, needs_training=True
    ),
    Layer(
        "weights",
        "w",
        "The weight vector. The wider the margin, the shorter it is.",
        applies=_has_direction,
        needs_binary_model=True,
    ),
    Layer("ties", "Ties", "Hatch where the votes name no single class.", applies=_is_multiclass),
    Layer(
        "probability",
        "Probability",
        "Calibrate the model, and tint by probability. Exports keep it.",
        applies=_can_calibrate,
    ),
    Layer(
        "least_squares",
        "Least squares",
        "The fit under the squared loss, to compare.",
        applies=_differs_from_least_squares,
        needs_training=True,
    ),
)


def draw_model(drawing: Drawing, scene: Scene, layers: frozenset[str]) -> list[LegendEntry]:
    """Draw all that lies under the points, and return its legend entries."""
    theme, entries, document = drawing.theme, list[LegendEntry](), scene.request.document
    if not _has_support_vectors(document):
        layers -= {"margins"}

    def line(points: Floats, text: str, colour: str, width: float, dash: str = "solid") -> None:
        drawing.line(points, colour, width, dash)
        entries.append(LegendEntry(text, line=colour, dash=dash, width=width))

    if (regions := scene.regions) is not None:
        if "shading" in layers or scene.probability_lines is not None:
            drawing.tint(regions)
        if scene.ties is not None:
            drawing.hatch(regions.view, scene.ties)
            entries.append(LegendEntry("Undecided", patch=theme.ink, hatched=True))
        if "boundary" in layers:
            line(regions.boundary, "Boundary", theme.ink, 1.2 if scene.unfinished else 2.4)
        if scene.probability_lines is not None:
            entries += _draw_probability(drawing, scene, scene.probability_lines)
        elif "margins" in layers and scene.is_binary:
            line(regions.margins, "Margins", blend(theme.paper, theme.ink, 0.72), 1.3, "dashed")
    if (curves := scene.curves) is not None:
        if "shading" in layers and _has_support_vectors(document):
            drawing.band(curves.xs, curves.lower, curves.upper, theme.colour(0), 0.14)
        if curves.least_squares is not None and _differs_from_least_squares(document):
            line(np.column_stack([curves.xs, curves.least_squares]), curves.least_squares_title, theme.colour(1), 1.8)
        if "boundary" in layers:
            line(np.column_stack([curves.xs, curves.f]), "f(x)", theme.ink, 2.4)
        if "margins" in layers:
            line(curves.tube, "Tube, ±ε", blend(theme.paper, theme.ink, 0.72), 1.3, "dashed")
    if len(scene.slacks):
        line(scene.slacks, "Slack", theme.colour(3) if theme.name == "dark" else "#9b3d86", 1.5)
    if scene.arrow is not None:
        drawing.labelled_arrow(*scene.arrow)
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
    drawing: Drawing, scene: Scene, document: Document, rows: Ints, layers: frozenset[str]
) -> list[LegendEntry]:
    """Draw rings and crosses. `rows` locates the scene's points in the current document, so that they follow a drag."""
    theme, roles, entries = drawing.theme, scene.roles, list[LegendEntry]()
    size, present = point_size(len(document)), rows >= 0
    if len(scene.conflicting_rows):
        ring, conflicting = Marker("circle", size + 14, None, theme.warning, 2.5), rows[scene.conflicting_rows]
        drawing.markers(document.points[conflicting[conflicting >= 0]], ring)
        entries.append(LegendEntry("In conflict", Marker("circle", 13, None, theme.warning, 2.0)))
    if roles is None:
        return entries
    if not _has_support_vectors(scene.request.document):
        if "coefficients" in layers:
            entries.append(draw_coefficients(drawing, document.points[rows[present]], roles.size[present], size))
    elif "support" in layers:
        steps = np.rint(roles.size * (_RING_SIZES - 1))
        weighted = _is_classification(document) and document.settings.class_weight is not None
        bound = "Bound SV (α = weight × C)" if weighted else "Bound SV (α = C)"
        for free, members, text in ((False, roles.bound, bound), (True, roles.free, "Free SV")):
            if (chosen := np.flatnonzero(members & present)).size:
                points, own_steps = document.points[rows[chosen]], steps[chosen]
                for step in sorted(set(own_steps.tolist())):
                    drawing.markers(points[own_steps == step], _ring(theme, size * (1.6 + 0.2 * step), free))
            entries.insert(
                0,
                LegendEntry(
                    text if scene.has_alphas else "On the margin" if free else "Has slack", _ring(theme, 13, free)
                ),
            )
    if "errors" in layers and scene.regions is not None:
        drawing.markers(document.points[rows[roles.wrong & present]], error_marker(theme, size))
        entries.append(LegendEntry("Misclassified", error_marker(theme, 7)))
    return entries
