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


def _classifies(document: Document) -> bool:
    return document.settings.task.is_classification


def _is_svm(document: Document) -> bool:
    return document.settings.loss_function.has_support_vectors


def _differs_from_least_squares(document: Document) -> bool:
    """With the linear kernel the rival has no penalty, and so differs even from the squared loss."""
    return not _classifies(document) and (_is_svm(document) or document.settings.kernel == "linear")


@dataclass(frozen=True)
class Layer:
    name: str
    title: str
    help: str
    applies: Callable[[Document], bool] = lambda document: True
    needs_training: bool = False  # it shows what only training tells, which a loaded model lacks
    needs_one_f: bool = False  # it belongs to one decision function, and a multiclass model has several

    def is_offered(self, document: Document, style: CanvasStyle) -> bool:
        """Whether it can draw anything for this kind of model."""
        several = _is_multiclass(document) and style.classifier is None
        lacking = (self.needs_training and document.loaded is not None) or (self.needs_one_f and several)
        return self.applies(document) and not lacking

    def is_replaced(self, document: Document, style: CanvasStyle) -> bool:
        """Whether the tint and the contours of the probabilities are drawn in its place."""
        calibrated = _classifies(document) and document.settings.probability and style.classifier is None
        return calibrated and self.name in ("shading", "margins")


def _is_multiclass(document: Document) -> bool:
    count = document.classes_present if document.loaded is None else len(document.loaded.classes)
    return _classifies(document) and count > 2


def _can_calibrate(document: Document) -> bool:
    return _classifies(document) and (document.loaded is None or document.loaded.sigmoids is not None)


def _has_direction(document: Document) -> bool:
    return document.settings.kernel == "linear" and document.inputs == document.axes


LAYERS = (
    Layer(
        "shading", "Shading", "Tint by the predicted class; with two classes, the deeper, the larger |f|.",
        lambda d: _classifies(d) or _is_svm(d),
    ),
    Layer("boundary", "Boundary", "Where the predicted class changes, or in regression the curve itself."),
    Layer("margins", "Margins", "Where f = ±1, or in regression the edges of the tube.", _is_svm, needs_one_f=True),
    Layer(
        "support", "Support vectors", "Ring the points with α > 0. A larger ring is a larger α.", _is_svm,
        needs_training=True,
    ),
    Layer(
        "coefficients", "Coefficients", "Ring each point by the size of its coefficient.", lambda d: not _is_svm(d),
        needs_training=True,
    ),
    Layer(
        "slack", "Slack", "Join each point that has slack to its own margin.", lambda d: _is_svm(d) and not d.is_slice,
        needs_training=True, needs_one_f=True,
    ),
    Layer("errors", "Errors", "Mark the misclassified training points.", _classifies, needs_training=True),
    Layer(
        "weights", "w", "The weight vector. The wider the margin, the shorter it is.", _has_direction, needs_one_f=True
    ),
    Layer("ties", "Ties", "Hatch where the votes name no single class.", _is_multiclass),
    Layer(
        "probability", "Probability", "Calibrate the model, and tint by probability. Exports keep it.", _can_calibrate
    ),
    Layer(
        "least_squares", "Least squares", "The fit under the squared loss, to compare.", _differs_from_least_squares,
        needs_training=True,
    ),
)  # fmt: skip


def draw_model(drawing: Drawing, scene: Scene, layers: frozenset[str]) -> list[LegendEntry]:
    """All that lies under the points."""
    theme, keys, document = drawing.theme, list[LegendEntry](), scene.request.document
    if not _is_svm(document):
        layers -= {"margins"}

    def line(points: Floats, text: str, colour: str, width: float, dash: str = "solid") -> None:
        drawing.line(points, colour, width, dash)
        keys.append(LegendEntry(text, line=colour, dash=dash, width=width))

    if (regions := scene.regions) is not None:
        if "shading" in layers or scene.probability_lines is not None:
            drawing.tint(regions)
        if scene.ties is not None:
            drawing.hatch(regions.view, scene.ties)
            keys.append(LegendEntry("Undecided", patch=theme.ink, hatched=True))
        if "boundary" in layers:
            line(regions.boundary, "Boundary", theme.ink, 1.2 if scene.unfinished else 2.4)
        if scene.probability_lines is not None:
            keys += _draw_probability(drawing, scene, scene.probability_lines)
        elif "margins" in layers and scene.is_binary:
            line(regions.margins, "Margins", blend(theme.paper, theme.ink, 0.72), 1.3, "dashed")
    if (curves := scene.curves) is not None:
        if "shading" in layers and _is_svm(document):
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
    return keys


def _draw_probability(drawing: Drawing, scene: Scene, lines: dict[float, Floats]) -> list[LegendEntry]:
    theme, document = drawing.theme, scene.request.document
    assert scene.fit is not None
    for points in lines.values():
        drawing.line(points, theme.muted, 1.0)
    for level, place in scene.probability_labels:
        drawing.text(place, f"{level:g}", theme.ink, scale=0.92, background=True)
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


def draw_coefficients(drawing: Drawing, points: Floats, sizes: Floats, point: float) -> LegendEntry:
    """Rings for coefficients with `sizes` from 0 to 1. The smallest are faint, and a coefficient of 0 has none."""
    theme, steps = drawing.theme, np.ceil(sizes * _RING_SIZES)
    for step in range(1, _RING_SIZES + 1):
        colour = blend(theme.paper, theme.ink, 0.1 + 0.9 * step / _RING_SIZES)
        drawing.markers(points[steps == step], Marker("circle", point * (1.15 + 0.3 * step), None, colour, 1.1))
    return LegendEntry("Size of |α|", Marker("circle", 13, None, theme.ink, 1.1))


def draw_roles(
    drawing: Drawing, scene: Scene, document: Document, rows: Ints, layers: frozenset[str]
) -> list[LegendEntry]:
    """Rings and crosses. `rows` are the scene's points in today's document, so that they stay with the hand."""
    theme, roles, keys = drawing.theme, scene.roles, list[LegendEntry]()
    size, present = point_size(len(document)), rows >= 0
    if len(scene.conflicting_rows):
        alarm, culprits = Marker("circle", size + 14, None, theme.warning, 2.5), rows[scene.conflicting_rows]
        drawing.markers(document.points[culprits[culprits >= 0]], alarm)
        keys.append(LegendEntry("In conflict", Marker("circle", 13, None, theme.warning, 2.0)))
    if roles is None:
        return keys
    if not _is_svm(scene.request.document):
        if "coefficients" in layers:
            keys.append(draw_coefficients(drawing, document.points[rows[present]], roles.size[present], size))
    elif "support" in layers:
        steps = np.rint(roles.size * (_RING_SIZES - 1))
        weighted = _classifies(document) and document.settings.class_weight is not None
        bound = "Bound SV (α = weight × C)" if weighted else "Bound SV (α = C)"
        for free, members, text in ((False, roles.bound, bound), (True, roles.free, "Free SV")):
            if (chosen := np.flatnonzero(members & present)).size:
                places, own = document.points[rows[chosen]], steps[chosen]
                for step in sorted(set(own.tolist())):
                    drawing.markers(places[own == step], _ring(theme, size * (1.6 + 0.2 * step), free))
            keys.insert(
                0,
                LegendEntry(
                    text if scene.has_alphas else "On the margin" if free else "Has slack", _ring(theme, 13, free)
                ),
            )
    if "errors" in layers and scene.regions is not None:
        drawing.markers(document.points[rows[roles.wrong & present]], error_marker(theme, size))
        keys.append(LegendEntry("Misclassified", error_marker(theme, 7)))
    return keys
