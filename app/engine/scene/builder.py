"""Everything that the canvas draws of a model, as one frozen result."""

import math
import time
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.errors import NotSeparableError, Remedy, SvmLabError
from ..document.document import Document
from ..runtime.work import Progress, Work, WorkRunner, run_to_completion
from ..solvers import SOLVERS
from ..svm import multiclass
from ..svm.calibration import calibrate
from ..svm.fit import Fit
from ..svm.model import Model
from ..svm.train import train_stepwise
from ..svm.warm_up import load_loops
from .field import NO_LINES, Regions, Viewport, binary_regions, contour, cost_per_point, grid_values, regions_of
from .marks import Curves, WeightArrow, contour_labels, curves_of, residual_lines, slack_lines, weight_arrow
from .point_roles import PointRoles, roles_of
from .readout import Reading, compute_readings, saved_readings, status_line

PROBABILITY_LEVELS = (0.1, 0.3, 0.7, 0.9)
_FINEST_CELL = 4.0  # pixels
_QUICK_VALUES, _FINE_VALUES = 1.2e6, 3e8  # kernel values' worth of work for one grid
_MOST_STORED = 6e6  # decision values of one grid


@dataclass(frozen=True)
class SceneRequest:
    """What to draw of which document, and how finely."""

    document: Document
    view: Viewport
    layers: frozenset[str] = frozenset()
    classifier: int | None = None  # show this binary classifier of a multiclass model alone
    quick: bool = False  # a coarse grid will do
    sigmoids: Floats | None = field(default=None, compare=False)  # the latest calibration
    min_cell: float = 0.0  # in pixels: the grid need be no finer than this


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """A fit with all that is drawn of it, or the reason why there is none."""

    request: SceneRequest
    fit: Fit | None = None
    message: str = ""  # why there is no fit
    remedy: Remedy | None = None
    conflicting_rows: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))  # rows that show why
    unfinished: bool = False  # the solver is still at work
    coarse: bool = False
    classifier: int | None = None
    regions: Regions | None = None
    ties: Bools | None = None
    probability_lines: dict[float, Floats] | None = None
    probability_labels: tuple[tuple[float, Floats], ...] = ()
    curves: Curves | None = None
    roles: PointRoles | None = None
    slacks: Floats = field(default_factory=lambda: NO_LINES)
    arrow: WeightArrow | None = None
    readings: tuple[Reading, ...] = ()
    status: str = ""

    @property
    def is_binary(self) -> bool:
        return self.fit is not None and (self.classifier is not None or len(self.fit.model.code) == 1)

    @property
    def wants_calibration(self) -> bool:
        document = self.request.document
        return document.settings.probability and document.settings.task.is_classification and document.loaded is None

    @property
    def has_alphas(self) -> bool:
        return not SOLVERS[self.request.document.settings.solver].online


class SceneBuilder:
    """Turns requests into scenes. It remembers its last fit, to reuse it or to start from it."""

    def __init__(self) -> None:
        self._fit: Fit | None = None
        self._fitted: Document | None = None
        self._readings: tuple[Reading, ...] = ()

    @property
    def last_fit(self) -> Fit | None:
        return self._fit

    def build(self, request: SceneRequest) -> Work[Scene]:
        """Train if need be, and render. The solver's steps, and only those, have a preview: an unfinished `Scene`."""
        document = request.document
        if document.loaded is not None:
            fit = Fit(model=document.loaded, sample=document.sample, binary_fits=())
            scene = yield from render_scene(fit, replace(request, sigmoids=document.loaded.sigmoids))
            if document is not self._fitted:
                self._readings = yield from saved_readings(fit.model, document)
                self._fit, self._fitted = None, document
            return replace(scene, readings=self._readings, status="A saved model, as it was loaded")
        if self._fit is None or document is not self._fitted:
            try:
                self._fit = yield from self._train(request)
            except SvmLabError as error:
                rows = error.rows if isinstance(error, NotSeparableError) else ()
                return Scene(
                    request=request,
                    message=str(error),
                    remedy=error.remedy,
                    conflicting_rows=np.array(rows, dtype=np.int64),
                )
            self._fitted, self._readings = document, ()
        scene = yield from render_scene(self._fit, request)
        assert scene.roles is not None
        roles = scene.roles if scene.classifier is None else roles_of(self._fit)
        self._readings = self._readings or (yield from compute_readings(self._fit, document, roles))
        return replace(scene, readings=self._readings, status=status_line(self._fit, roles))

    def build_calibrated(self, request: SceneRequest) -> Work[Scene]:
        """As `build`, with the calibration done on the spot and not by a separate worker."""
        scene = yield from self.build(request)
        if scene.fit is None or not scene.wants_calibration:
            return scene
        model = (yield from calibrate(scene.fit)).model
        scene = yield from self.build(replace(request, sigmoids=model.sigmoids))
        return replace(scene, fit=replace(self._fit, model=model)) if self._fit else scene

    def _train(self, request: SceneRequest) -> Work[Fit]:
        document = request.document
        load_loops()
        runner = WorkRunner(train_stepwise(document.sample, document.settings.changed(probability=False), self._fit))
        seconds, resumed_at = 0.0, time.perf_counter()  # of the solver alone, without what the caller does in between
        for progress in runner:
            seconds += time.perf_counter() - resumed_at
            yield Progress(progress.fraction, partial(_preview, progress, request))
            resumed_at = time.perf_counter()
        return replace(runner.result, seconds=seconds + time.perf_counter() - resumed_at)


def _preview(progress: Progress, request: SceneRequest) -> Scene | None:
    fit = progress.preview() if progress.preview else None
    if fit is None or not np.isfinite(fit.model.coef).all():
        return None
    return run_to_completion(render_scene(fit, replace(request, quick=True, sigmoids=None), unfinished=True))


def render_scene(fit: Fit, request: SceneRequest, unfinished: bool = False) -> Work[Scene]:
    """Compute the regions, lines and marks of `fit` that `request` asks for."""
    document, view, layers, model = request.document, request.view, request.layers, fit.model
    classifier = request.classifier if len(model.code) > 1 and request.classifier in range(len(model.code)) else None
    if fit.binary_fits and not unfinished:
        yield from fit.evaluate_stepwise()
    roles = None if unfinished or not fit.binary_fits else roles_of(fit, classifier)
    scene = Scene(request=request, fit=fit, unfinished=unfinished, classifier=classifier, roles=roles)
    yield Progress()
    # On a slice, a point does not lie where it is drawn, so no line leads from it to the margin.
    shows_slack = "slack" in layers and not document.is_slice
    if model.task.is_regression:
        curves = curves_of(fit, document, view, "least_squares" in layers and roles is not None)
        slacks = residual_lines(fit, document, roles) if roles and shows_slack else NO_LINES
        return replace(scene, curves=curves, slacks=slacks)

    cell, finest = max(request.min_cell, _cell_size(model, view, request.quick)), _cell_size(model, view, False)
    xs, ys = view.grid(cell)
    values = yield from grid_values(model, document, xs, ys)
    yield Progress()
    scene = replace(scene, coarse=cell > 1.1 * finest)
    if classifier is None:
        regions = regions_of(model, document, view, values, "margins" in layers)
    else:
        regions = binary_regions(
            view, values[..., classifier], _sides(model, document, classifier), "margins" in layers
        )
    if classifier is None and len(model.code) > 1 and "ties" in layers:
        scene = replace(scene, ties=multiclass.undecided(model.settings.multiclass, model.code, values))
    if classifier is None and _calibration_fits(model, request):
        regions, lines = _by_probability(replace(model, sigmoids=request.sigmoids), document, regions, values)
        scene = replace(scene, probability_lines=lines, probability_labels=contour_labels(lines, document.points, view))
    if classifier is not None or len(model.code) == 1:
        index = classifier or 0
        if roles and shows_slack:
            side = model.code[index][fit.sample.y]
            margins = {s: contour(xs, ys, values[..., index], s) for s in (-1, 1)}
            by_side = [slack_lines(document.points[roles.bound & (side == s)], margins[s], view) for s in margins]
            scene = replace(scene, slacks=np.concatenate(by_side))
        if "weights" in layers and not document.is_slice and document.inputs == document.axes:
            scene = replace(scene, arrow=weight_arrow(model, index, view))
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
    pairs = math.comb(len(model.classes), 2)
    return request.document.settings.probability and request.sigmoids is not None and len(request.sigmoids) == pairs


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
