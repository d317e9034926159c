"""Computing the regions, lines and marks of a fit over a view."""

import math
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, as_float_array
from ..document.document import Document
from ..runtime.work import Progress, Work
from ..svm import multiclass
from ..svm.fit import Fit
from ..svm.model import Model
from .bayes_boundary import bayes_boundary
from .equation import linear_equation
from .field import (
    NO_LINES,
    Regions,
    Viewport,
    binary_regions,
    contour,
    cost_per_point,
    grid_values,
    novelty_scale,
    regions_of,
)
from .grid_memory import GridMemory
from .marks import contour_labels, curves_of, diagonal_curves, graph_slacks, residual_lines, slack_lines, weight_arrow
from .point_roles import roles_of
from .projection import project
from .scene import Scene, SceneRequest

PROBABILITY_LEVELS = (0.1, 0.3, 0.7, 0.9)
_FINEST_CELL = 4.0  # pixels
_LINE_CELL = 2.0  # pixels, where f depends on the horizontal axis alone
_LINE_ROWS = 9  # of such a grid, which gives the labels of its contours some choice of height
_QUICK_VALUES, _FINE_VALUES = 1.2e6, 3e8  # kernel values' worth of work for one grid
_MOST_STORED = 6e6  # decision values of one grid


def render_scene(
    fit: Fit, request: SceneRequest, unfinished: bool = False, memory: GridMemory | None = None
) -> Work[Scene]:
    """Compute the regions, lines and marks of `fit` that `request` asks for. A drag's frames share a `memory`."""
    model = fit.model
    classifier = request.classifier if len(model.code) > 1 and request.classifier in range(len(model.code)) else None
    if fit.binary_fits and not unfinished:
        yield from fit.evaluate_stepwise()
    roles = None if unfinished or not fit.binary_fits else roles_of(fit, classifier)
    scene = Scene(request=request, fit=fit, unfinished=unfinished, classifier=classifier, roles=roles)
    if scene.is_binary and not unfinished and (equation := linear_equation(fit, classifier or 0)):
        scene = replace(scene, equation=equation)
    yield Progress()
    if request.is_projected:
        return (yield from _render_projection(scene, fit))
    if model.task.is_regression:
        return _render_regression(scene, fit)
    if request.document.on_line:
        return (yield from _render_line(scene, fit))
    return (yield from _render_plane(scene, fit, memory))


def _shows_slack(scene: Scene) -> bool:
    # On a slice, a point does not lie where it is drawn, so no line leads from it to the margin.
    return "slack" in scene.request.layers and not scene.request.document.is_slice


def _render_regression(scene: Scene, fit: Fit) -> Scene:
    request, roles = scene.request, scene.roles
    curves = curves_of(fit, request.document, request.view, "least_squares" in request.layers and roles is not None)
    slacks = residual_lines(fit, request.document, roles) if roles and _shows_slack(scene) else NO_LINES
    return replace(scene, curves=curves, slacks=slacks)


def _render_projection(scene: Scene, fit: Fit) -> Work[Scene]:
    model, view = fit.model, scene.request.view
    values = fit.decision_values if fit.binary_fits else (yield from model.evaluate_stepwise(fit.sample.X))
    scene = replace(scene, projection=project(model, scene.request.document, values))
    if model.task.is_regression:
        return replace(scene, curves=diagonal_curves(model, view))
    if scene.is_binary:
        return _with_regions(scene, model, np.tile(view.grid(_LINE_CELL)[0][:, None], (_LINE_ROWS, 1, 1)))
    return scene


def _render_line(scene: Scene, fit: Fit) -> Work[Scene]:
    """A classifier of one feature: its regions are upright bands, and the vertical axis is free to show f."""
    document, xs = scene.request.document, scene.request.view.grid(_LINE_CELL)[0]
    values = yield from grid_values(fit.model, document, xs, np.zeros(_LINE_ROWS))
    scene, index = _with_regions(scene, fit.model, values), scene.classifier or 0
    if not scene.is_binary:
        return scene
    unit = novelty_scale(fit.model) if fit.model.task.is_novelty else 1.0
    if scene.roles and _shows_slack(scene):
        rows = np.flatnonzero(scene.roles.has_slack)
        f = fit.decision_values[rows, index] / unit
        scene = replace(scene, slacks=graph_slacks(document.points[rows, 0], f, _margin_levels(fit, index)[rows]))
    return replace(scene, graph=np.column_stack([xs, values[0, :, index] / unit]))


def _margin_levels(fit: Fit, classifier: int) -> Floats:
    """For each training point, the value of f from which its slack is measured."""
    if fit.model.task.is_novelty:
        return np.zeros(len(fit.sample.y))
    return as_float_array(fit.model.code[classifier][fit.sample.y])


def _render_plane(scene: Scene, fit: Fit, memory: GridMemory | None) -> Work[Scene]:
    request, model = scene.request, fit.model
    document, view, index = request.document, request.view, scene.classifier or 0
    cell, finest = max(request.min_cell, _cell_size(model, view, request.quick)), _cell_size(model, view, False)
    xs, ys = view.grid(cell)
    values = yield from (grid_values if memory is None else memory.values)(model, document, xs, ys)
    yield Progress()
    scene = replace(_with_regions(scene, model, values), coarse=cell > 1.1 * finest or memory is not None)
    if "bayes" in request.layers and scene.classifier is None:
        scene = replace(scene, bayes=bayes_boundary(document, view))
    if not scene.is_binary:
        return scene
    if scene.roles and _shows_slack(scene):
        side, has_slack = _margin_levels(fit, index), scene.roles.has_slack
        margins = {s: contour(xs, ys, values[..., index], s) for s in ((0,) if model.task.is_novelty else (-1, 1))}
        by_side = [slack_lines(document.points[has_slack & (side == s)], margins[s], view) for s in margins]
        scene = replace(scene, slacks=np.concatenate(by_side))
    has_direction = model.task.is_classification and not document.is_slice and document.inputs == document.axes
    if "weights" in request.layers and has_direction:
        scene = replace(scene, arrow=weight_arrow(model, index, view))
    return scene


def _with_regions(scene: Scene, model: Model, values: Floats) -> Scene:
    """Add what follows from the decision values over a grid of the view: regions, ties and probabilities."""
    request = scene.request
    document, view, margins = request.document, request.view, "margins" in request.layers
    if scene.classifier is not None:
        sides = _sides(model, document, scene.classifier)
        return replace(scene, regions=binary_regions(view, values[..., scene.classifier], sides, margins))
    regions = regions_of(model, document, view, values, margins)
    if len(model.code) > 1 and "ties" in request.layers:
        scene = replace(scene, ties=multiclass.undecided(model.settings.multiclass, model.code, values))
    if _calibration_fits(model, request):
        regions, lines = _by_probability(replace(model, sigmoids=request.sigmoids), document, regions, values)
        points = document.points if scene.projection is None else scene.projection.points
        scene = replace(scene, probability_lines=lines, probability_labels=contour_labels(lines, points, view))
    return replace(scene, regions=regions)


def _cell_size(model: Model, view: Viewport, quick: bool) -> float:
    points = min((_QUICK_VALUES if quick else _FINE_VALUES) / cost_per_point(model), _MOST_STORED / len(model.code))
    return max(_FINEST_CELL, math.sqrt(view.width * view.height / max(points, 900)))


def _sides(model: Model, document: Document, classifier: int) -> tuple[int, int]:
    """The class on each side of a binary classifier, or -1 where a side has several."""
    minus, plus = (np.flatnonzero(model.code[classifier] == side).tolist() for side in (-1, 1))
    first, second = (document.classes.index(model.classes[s[0]]) if len(s) == 1 else -1 for s in (minus, plus))
    return first, second


def _calibration_fits(model: Model, request: SceneRequest) -> bool:
    pairs, wanted = math.comb(len(model.classes), 2), request.document.settings.probability
    return wanted and model.task.is_classification and request.sigmoids is not None and len(request.sigmoids) == pairs


def _by_probability(
    model: Model, document: Document, regions: Regions, values: Floats
) -> tuple[Regions, dict[float, Floats]]:
    """Tint by the likeliest class. Contours follow P(second class), or with more classes the highest P."""
    count, view = len(model.classes), regions.view
    step = 1 if count == 2 else max(2, count // 3)  # coupling solves a system at each point
    rows, columns = (np.unique(np.append(np.arange(0, size, step), size - 1)) for size in values.shape[:2])
    probabilities = model.probabilities(np.nan_to_num(values[np.ix_(rows, columns)]))
    xs = np.linspace(view.left, view.right, values.shape[1])[columns]
    ys = np.linspace(view.bottom, view.top, values.shape[0])[rows]
    highest = probabilities.max(axis=-1)
    traced, levels = (probabilities[..., 1], PROBABILITY_LEVELS) if count == 2 else (highest, (0.5, 0.7, 0.9))
    in_document = np.array([document.classes.index(label) for label in model.classes])
    tinted = replace(
        regions, classes=in_document[probabilities.argmax(axis=-1)], strength=(highest * count - 1) / (count - 1)
    )
    return tinted, {level: contour(xs, ys, traced, level) for level in levels}
