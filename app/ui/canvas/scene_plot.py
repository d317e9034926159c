"""A document and its scene on a plot. It takes no input, so figures use it too."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsItem, QGraphicsWidget

from ...engine.base.arrays import Bools, Floats, Ints
from ...engine.document.create import suits_equal_axes
from ...engine.document.document import Document
from ...engine.scene.builder import Scene, SceneRequest
from ...engine.scene.equation import BOUNDARY_LABEL
from ...engine.scene.field import NO_LINES, Viewport
from ...engine.scene.projection import Projection
from ..plots.drawing import Drawing, point_size
from ..plots.legend import LegendEntry
from ..plots.plot import Plot
from ..theme import Theme
from ..view_state import ViewState
from ..workbench import drawn_layers
from .canvas_drawing import CAPTION_HEIGHT, CanvasDrawing
from .captions import caption_axes, class_entries, class_names
from .model_drawing import draw_model
from .point_marks import MOST_NUMBERED, draw_roles, draw_row_numbers, draw_selection, highlighted_rows
from .point_sizes import PointSizes

DragHandler = Callable[[float, float], None]

_SQUARED_PAPER = 5.6  # an empty canvas with a grid shows this far from the origin, which suits textbook exercises
_FEW_POINTS = 20
_CROWD = 2000  # so many points would hide the boundary, so it is drawn over them
_GRAPH_HEIGHT = 3.2  # the largest |f| in view, for a classifier of one feature
_NOVELTY_GRAPH = -1.15, 0.85  # the range of f/ρ in view; it is −1 far from all points
_PINNED_COLOURS, _PINNED_WIDTH = ("#7a3fc4", "#c9a6ff"), 3.2  # on light and on dark paper; no class has either
_PROVISIONAL = "Provisional: fitted to merged points", "Provisional"
_NO_ROWS = np.zeros(0, dtype=np.int64)


class _StaticPoints(NamedTuple):
    """What the cached layer of points was drawn from. It leaves out the rows that are being dragged."""

    points: Floats
    labels: Ints
    dimmed: Bools
    dragged_rows: Ints
    numbered_rows: Ints
    theme: Theme
    grid: tuple[bool, bool]  # whether there is a grid, and whether there is a number line
    sizes: PointSizes  # compared by identity

    def looks_like(self, other: "_StaticPoints") -> bool:
        if self[5:] != other[5:] or not all(
            a is b or np.array_equal(a, b) for a, b in zip(self[1:5], other[1:5], strict=True)
        ):
            return False
        if self.points is other.points:
            return True
        moved = self.points != other.points
        moved[self.dragged_rows] = False
        return not moved.any()


class _PlotItem(pg.PlotItem):
    """A plot item that keeps the canvas's own layers when a script clears it."""

    def removeItem(self, item: QGraphicsItem) -> None:
        if not isinstance(item, Drawing):
            super().removeItem(item)


class ScenePlot(Plot, pg.PlotWidget):
    """A `PlotWidget` whose items are the layers of a scene. Auto-range frames the points and ignores the rest."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.projection: Projection | None = None  # what the axes show, if it is not the plane of two columns
        self.is_projected = False  # true even before the first projection arrives
        self.positions = NO_LINES  # where each row of the document is drawn
        self.sizes = PointSizes(0.0)  # and how large
        self._has_grid = self._is_faded = False
        self._pinned = self._add_layer("pinned model", -50)
        self._pinned.hide()
        self.pinned_line, self._pinned_title, self._shows_model = NO_LINES, "", True
        self.underlay = self._add_layer("lab underlay", -40)
        self._points = self._add_layer("points", -30, in_range=True)
        self._marks = self._add_layer("marks", -20, in_range=True)  # rings, crosses and the points being dragged
        self._boundary = self._add_layer("boundary", -15)
        self._captions = self._add_layer("captions", -12)
        self.overlay = self._add_layer("lab overlay", -10)
        self.pointer = self._add_layer("pointer", 1000)  # a script's items lie under it, at 0 by default
        self.lab_legend_entries: list[LegendEntry] = []
        self.handles: list[tuple[tuple[float, float], DragHandler]] = []  # what a lab lets the user drag
        self._scene_entries: list[LegendEntry] = []
        self._pinned_entries: list[LegendEntry] = []
        self._static_points: _StaticPoints | None = None
        self._model_state: tuple[object, ...] = ()
        self._drag_legend_state: tuple[object, ...] | None = None
        self._ticks: tuple[object, ...] = (None, None)
        self._shows_lab = True
        self._model_entries: list[LegendEntry] = []
        self._role_entries: list[LegendEntry] = []
        self._region_names: list[tuple[Floats, str]] = []
        cached: list[Any] = [self._points, self.legend, *self.axis.values()]
        for item in cached:
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.setAccessibleName("Canvas")

    def fit_points(self, document: Document) -> None:
        shape, equal, box = self.visible_area(), suits_equal_axes(document), document.bounding_box
        if self.projection is not None:
            self.show_view(self.projection.view(shape.width, shape.height))
            return
        if 0 < len(document) <= _FEW_POINTS:  # leave room for the row numbers and the banner
            box = box + 0.1 * (box - box[::-1])
        if len(document) and document.settings.has_linear_kernel:
            share = min(0.3, CAPTION_HEIGHT * self.theme.zoom / shape.height)
            box = box + np.diag([0, share / (1 - share) * np.ptp(box[:, 1])])  # room at the top for the equation
        view = Viewport.around(box, shape.width, shape.height, equal and not document.on_line)
        if self._has_grid and not len(document):
            view = Viewport(-_SQUARED_PAPER, _SQUARED_PAPER, -_SQUARED_PAPER, _SQUARED_PAPER)
        if document.on_line:
            bottom, top = _NOVELTY_GRAPH if document.settings.task.is_novelty else (-_GRAPH_HEIGHT, _GRAPH_HEIGHT)
            view, equal = replace(view, bottom=bottom, top=top), False
        self.show_view(view, equal)

    def show_view(self, view: Viewport, equal: bool = True, crop: bool = False) -> None:
        if self.is_projected:
            equal = self.projection is not None and self.projection.equal_axes
        super().show_view(view, equal, crop)

    def draw(
        self, document: Document, scene: Scene | None, view_state: ViewState, dragged_rows: Ints = _NO_ROWS
    ) -> None:
        """Draw the points and the model. `dragged_rows` are drawn apart, so that the other points can stay cached."""
        theme, style, layers = view_state.theme, view_state.style, drawn_layers(view_state)
        if theme != self.theme:
            self.set_theme(theme)
        own_layers = self._points, self._marks, self._boundary, self._captions
        for drawing in (self.underlay, *own_layers, self.overlay, self.pointer):
            drawing.theme = theme
        scene = self._choose_picture(document, scene, view_state)
        self._has_grid = "grid" in layers and not self.is_projected
        self._show_other_models(view_state)
        if (scene, layers, theme) != self._model_state:
            self._model_state = scene, layers, theme
            self.drawing.clear()
            self._boundary.clear()
            above = self._boundary if len(document) >= _CROWD else None
            self._model_entries = [] if scene is None else draw_model(self.drawing, scene, layers, above)
            self._region_names = class_names(scene, theme, layers) if scene and style.shows_classes else []

        by_class = style.shows_classes and document.settings.task.is_classification
        labels = document.labels if by_class else np.full(len(document), 0 if style.shows_classes else -1)
        rows = _NO_ROWS if scene is None else document.rows_of(scene.request.document.ids)
        self._place_points(document, rows)
        if self.sizes.usual != point_size(len(document)) or self.sizes.weights is not document.sample_weights:
            self.sizes = PointSizes.of(document)
        dimmed = np.zeros(len(document), dtype=bool)
        if scene is not None and scene.classifier is not None and scene.roles is not None:
            dimmed[rows[~scene.roles.seen & (rows >= 0)]] = True
        selected, numbered = document.rows_of(np.array(view_state.selection, dtype=np.int64)), _NO_ROWS
        if "numbers" in layers and len(document) <= MOST_NUMBERED:
            numbered = np.setdiff1d(np.arange(len(document)), highlighted_rows(selected))
        is_dragged = np.isin(numbered, dragged_rows) if len(numbered) else np.zeros(0, dtype=bool)
        self._draw_static_points(document, labels, dimmed, dragged_rows, numbered[~is_dragged])
        self._marks.clear()
        self._captions.clear()
        if len(dragged_rows):
            self.sizes.draw_points(self._marks, self.positions, labels, dragged_rows)
            draw_row_numbers(self._marks, self.positions, numbered[is_dragged])
        role_entries = self._draw_marks(scene, layers, rows, selected)
        if scene is not None and scene.provisional:
            self._captions.caption(self.positions[:0], *_PROVISIONAL)
            return  # the legend stays, since another could wrap differently and move the plot
        if scene is not None and scene.unfinished:  # it has no rings or crosses yet, and the legend stays likewise
            role_entries = role_entries or self._role_entries
        self._role_entries = role_entries
        # Moving points changes neither the classes nor the axes, and a frame of a drag has no time to spare.
        state = (view_state, self._model_entries, role_entries, scene is None) if len(dragged_rows) else None
        previous, self._drag_legend_state = self._drag_legend_state, state
        if state is not None and state == previous:
            return
        entries = class_entries(document, scene, theme) if by_class else []
        self._scene_entries = entries + self.sizes.legend_entries(theme) + self._model_entries + role_entries
        self._caption_axes(document)
        self.refresh_legend()

    def refresh_legend(self) -> None:
        self.set_legend(
            self._scene_entries + self._pinned_entries + (self.lab_legend_entries if self._shows_lab else [])
        )

    def show_pinned_line(self, title: str, line: Floats) -> None:
        """Show the line of a pinned model. An empty title removes it."""
        self._pinned_title, self.pinned_line = title, line
        self._draw_pinned_line()
        self.refresh_legend()

    def set_faded(self, faded: bool) -> None:
        if faded != self._is_faded:
            self._is_faded = faded
            for layer in (self.drawing, self._boundary):
                layer.setOpacity(0.3 if faded else 1.0)

    def _build_widget(self) -> QGraphicsWidget:
        """Build a whole `PlotWidget`, which scripts are promised, but lay out its box and axes as `Plot` does."""
        item = _PlotItem(viewBox=self.box, axisItems=self.axis, enableMenu=False)
        pg.PlotWidget.__init__(self, plotItem=item)
        item.hideButtons()
        layout: Any = QGraphicsWidget.layout(item)  # pyqtgraph hides this method behind an attribute
        for part in (self.box, *self.axis.values()):
            layout.removeItem(part)
        return cast(QGraphicsWidget, item)

    def _add_drawing(self) -> Drawing:
        return self._add_layer("model", -60)

    def _add_layer(self, name: str, z: float, in_range: bool = False) -> CanvasDrawing:
        layer = CanvasDrawing(self.box, name)
        layer.setZValue(z)
        self.addItem(layer, ignoreBounds=not in_range)
        return layer

    def _choose_picture(self, document: Document, scene: Scene | None, view_state: ViewState) -> Scene | None:
        """Decide between the plane and the projection. Return the scene, if it may be drawn there."""
        if view_state.solution_hidden or not view_state.style.shows_model:
            self.is_projected, self.projection = False, None
            return None
        has_failed = scene is not None and scene.fit is None
        self.is_projected = SceneRequest(document, Viewport(), drawn_layers(view_state)).is_projected and not has_failed
        if scene is not None and (scene.projection is not None) != self.is_projected:
            scene = None  # it was made for the other picture
        self.projection = None if scene is None else scene.projection
        return scene

    def _show_other_models(self, view_state: ViewState) -> None:
        """Show or hide the pinned model and a lab's drawings, which lie in the plane."""
        self._shows_lab = not self.is_projected
        self.underlay.setVisible(self._shows_lab)
        self.overlay.setVisible(self._shows_lab)
        shows_model = self._shows_lab and view_state.style.shows_model and not view_state.solution_hidden
        if self._pinned.theme != self.theme or self._shows_model != shows_model:
            self._shows_model = shows_model
            self._draw_pinned_line()

    def _place_points(self, document: Document, rows: Ints) -> None:
        if not self.is_projected:
            self.positions = document.points
        elif self.projection is not None and len(rows) == len(document) and (rows >= 0).all():
            self.positions = self.projection.points
        else:  # a row that the model has not seen yet has no place
            self.positions = np.full((len(document), 2), np.nan)
            if self.projection is not None:
                self.positions[rows[rows >= 0]] = self.projection.points[rows >= 0]

    def _draw_marks(self, scene: Scene | None, layers: frozenset[str], rows: Ints, selected: Ints) -> list[LegendEntry]:
        marks = self._marks
        entries = [] if scene is None else draw_roles(marks, scene, self.positions, self.sizes, rows, layers)
        for place, name in self._region_names:
            marks.text(place, name, scale=1.3 if self.is_projected else 0.92, bold=self.is_projected, background=True)
        draw_selection(marks, self.positions, self.sizes, selected)
        draw_row_numbers(marks, self.positions, highlighted_rows(selected), highlighted=True)
        if scene is not None and scene.equation and "boundary" in layers:
            self._captions.caption(self.positions, scene.equation, scene.equation.removeprefix(BOUNDARY_LABEL))
        return entries

    def _caption_axes(self, document: Document) -> None:
        captions = caption_axes(document, self.projection, self.is_projected)
        self._title = captions.title
        self.set_labels(captions.x_label, captions.y_label)
        if self._ticks != (ticks := (captions.x_ticks, captions.y_ticks)):
            self._ticks = ticks
            self.set_ticks("bottom", captions.x_ticks)
            self.set_ticks("left", captions.y_ticks)

    def _draw_pinned_line(self) -> None:
        shown, colour = bool(self._pinned_title) and self._shows_model, _PINNED_COLOURS[self.theme.name == "dark"]
        self._pinned.theme = self.theme
        self._pinned.clear()
        self._pinned.setVisible(shown)
        self._pinned_entries = (
            [LegendEntry(self._pinned_title, line=colour, dash="dotted", width=_PINNED_WIDTH)] if shown else []
        )
        if shown:
            self._pinned.line(self.pinned_line, colour, _PINNED_WIDTH, "dotted", auto_range=False)

    def _draw_static_points(
        self, document: Document, labels: Ints, dimmed: Bools, dragged_rows: Ints, numbered: Ints
    ) -> None:
        positions, on_line = self.positions, document.on_line and not self.is_projected
        static = _StaticPoints(
            points=positions,
            labels=labels,
            dimmed=dimmed,
            dragged_rows=dragged_rows,
            numbered_rows=numbered,
            theme=self.theme,
            grid=(self._has_grid, on_line),
            sizes=self.sizes,
        )
        if self._static_points is None or not static.looks_like(self._static_points):
            self._points.clear()
            if self._has_grid:
                self._points.grid()
            if on_line:
                self._points.reference_line(self.theme.muted, y=0.0, dash="solid")
            draw_row_numbers(self._points, positions, numbered)  # first, so that no label hides a point
            shown = np.ones(len(document), dtype=bool)
            shown[dragged_rows] = False
            for chosen, dim in ((shown & dimmed, True), (shown & ~dimmed, False)):
                self.sizes.draw_points(self._points, positions, labels, np.flatnonzero(chosen), dim)
        self._static_points = static
