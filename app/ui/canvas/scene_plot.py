"""A document and its scene on a plot. It takes no input, so figures use it too."""

import textwrap
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsItem, QGraphicsWidget

from ...engine.base.arrays import Bools, Floats, Ints
from ...engine.document.create import suits_equal_axes
from ...engine.document.document import Document
from ...engine.scene.builder import Scene
from ...engine.scene.field import NO_LINES, Viewport
from ...engine.scene.marks import region_labels
from ..plots.drawing import Drawing, point_size
from ..plots.legend import LegendEntry
from ..plots.markers import Marker, class_marker
from ..plots.plot import Plot
from ..plots.text import one_line
from ..store import ViewState
from ..theme import Theme
from .layers import draw_model, draw_roles

DragHandler = Callable[[float, float], None]

_MAX_CLASS_ENTRIES = 16
_MAX_NAME_WIDTH = 14  # characters in a line of a region's name
_PINNED_COLOURS, _PINNED_WIDTH = ("#7a3fc4", "#c9a6ff"), 3.2  # on light and on dark paper; no class has either
_NO_ROWS = np.zeros(0, dtype=np.int64)


class _StaticPoints(NamedTuple):
    """What the cached layer of points was drawn from. It leaves out the rows that are being dragged."""

    points: Floats
    labels: Ints
    dimmed: Bools
    dragged_rows: Ints
    theme: Theme

    def looks_like(self, other: "_StaticPoints") -> bool:
        if self.theme != other.theme or not all(map(np.array_equal, self[1:4], other[1:4])):
            return False
        if self.points is other.points:
            return True
        moved = self.points != other.points
        moved[self.dragged_rows] = False
        return not moved.any()


def _region_names(scene: Scene | None, theme: Theme) -> list[tuple[Floats, str]]:
    """With more classes than Okabe and Ito have colours, pale tints are hard to match, so each region is named."""
    if scene is None or scene.regions is None or len(scene.request.document.classes) <= len(theme.colours):
        return []
    document = scene.request.document
    return [
        (place, textwrap.fill(one_line(str(document.classes[label])), _MAX_NAME_WIDTH, max_lines=2, placeholder="…"))
        for label, place in region_labels(scene.regions, document.points).items()
    ]


class _PlotItem(pg.PlotItem):
    """A plot item that keeps the canvas's own layers when a script clears it."""

    def removeItem(self, item: QGraphicsItem) -> None:
        if not isinstance(item, Drawing):
            super().removeItem(item)


class ScenePlot(Plot, pg.PlotWidget):
    """A `PlotWidget` whose items are the layers of a scene. Auto-range frames the points and ignores the rest."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._pinned = self._add_layer("pinned model", -50)
        self._pinned.hide()
        self.pinned_line, self._pinned_title, self._shows_model = NO_LINES, "", True
        self.underlay = self._add_layer("lab underlay", -40)
        self._points = self._add_layer("points", -30, in_range=True)
        self._marks = self._add_layer("marks", -20, in_range=True)  # rings, crosses and the points being dragged
        self.overlay = self._add_layer("lab overlay", -10)
        self.pointer = self._add_layer("pointer", 1000)  # a script's items lie under it, at 0 by default
        self.lab_legend_entries: list[LegendEntry] = []
        self.handles: list[tuple[tuple[float, float], DragHandler]] = []  # what a lab lets the user drag
        self._scene_entries: list[LegendEntry] = []
        self._pinned_entries: list[LegendEntry] = []
        self._static_points: _StaticPoints | None = None
        self._model_state: tuple[object, ...] = ()
        self._model_entries: list[LegendEntry] = []
        self._region_names: list[tuple[Floats, str]] = []
        cached: list[Any] = [self._points, self.legend, *self.axis.values()]
        for item in cached:
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.setAccessibleName("Canvas")

    def fit_points(self, document: Document) -> None:
        shape, equal = self.visible_area(), suits_equal_axes(document)
        self.show_view(Viewport.around(document.bounding_box, shape.width, shape.height, equal), equal)

    def draw(
        self, document: Document, scene: Scene | None, view_state: ViewState, dragged_rows: Ints = _NO_ROWS
    ) -> None:
        """Draw the points and the model. `dragged_rows` are drawn apart, so that the other points can stay cached."""
        theme, style = view_state.theme, view_state.style
        if theme != self.theme:
            self.set_theme(theme)
        for drawing in (self.underlay, self._points, self._marks, self.overlay, self.pointer):
            drawing.theme = theme
        scene, layers = scene if style.shows_model else None, view_state.layers | style.forced_layers
        if self._pinned.theme != theme or self._shows_model != style.shows_model:
            self._shows_model = style.shows_model
            self._draw_pinned_line()
        self.set_labels(*(document.features[axis].name for axis in document.axes))
        if (scene, layers, theme) != self._model_state:
            self._model_state = scene, layers, theme
            self.drawing.clear()
            self._model_entries = [] if scene is None else draw_model(self.drawing, scene, layers)
            self._region_names = _region_names(scene, theme) if style.shows_classes and "shading" in layers else []

        by_class = style.shows_classes and document.settings.task.is_classification
        labels = document.labels if by_class else np.full(len(document), 0 if style.shows_classes else -1)
        rows, dimmed = _NO_ROWS, np.zeros(len(document), dtype=bool)
        if scene is not None:
            rows = document.rows_of(scene.request.document.ids)
            if scene.classifier is not None and scene.roles is not None:
                dimmed[rows[~scene.roles.seen & (rows >= 0)]] = True
        self._draw_static_points(document, labels, dimmed, dragged_rows)

        size = point_size(len(document))
        self._marks.clear()
        if len(dragged_rows):
            self._marks.classes(document.points[dragged_rows], labels[dragged_rows], size)
        role_entries = [] if scene is None else draw_roles(self._marks, scene, document, rows, layers)
        for place, name in self._region_names:
            self._marks.text(place, name, scale=0.92, background=True)
        if view_state.selection:
            selected = document.rows_of(np.array(view_state.selection, dtype=np.int64))
            self._marks.markers(document.points[selected], Marker("square", size + 9, None, theme.accent, 1.6))

        class_entries = []
        if by_class and len(document.classes) <= _MAX_CLASS_ENTRIES:
            class_entries = [
                LegendEntry(str(name), class_marker(theme, index)) for index, name in enumerate(document.classes)
            ]
        self._scene_entries = class_entries + self._model_entries + role_entries
        where = "at the other columns' medians" if document.loaded is None else "with the other columns held fixed"
        self._title = f"Slice {where}" if document.is_slice else ""
        self.refresh_legend()

    def refresh_legend(self) -> None:
        self.set_legend(self._scene_entries + self._pinned_entries + self.lab_legend_entries)

    def show_pinned_line(self, title: str, line: Floats) -> None:
        """Show the line of a pinned model. An empty title removes it."""
        self._pinned_title, self.pinned_line = title, line
        self._draw_pinned_line()
        self.refresh_legend()

    def set_faded(self, faded: bool) -> None:
        self.drawing.setOpacity(0.3 if faded else 1.0)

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

    def _add_layer(self, name: str, z: float, in_range: bool = False) -> Drawing:
        layer = Drawing(self.box, name)
        layer.setZValue(z)
        self.addItem(layer, ignoreBounds=not in_range)
        return layer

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

    def _draw_static_points(self, document: Document, labels: Ints, dimmed: Bools, dragged_rows: Ints) -> None:
        static = _StaticPoints(document.points, labels, dimmed, dragged_rows, self.theme)
        if self._static_points is None or not static.looks_like(self._static_points):
            self._points.clear()
            shown = np.ones(len(document), dtype=bool)
            shown[dragged_rows] = False
            for chosen, dim in ((shown & dimmed, True), (shown & ~dimmed, False)):
                rows = slice(None) if chosen.all() else chosen
                self._points.classes(document.points[rows], labels[rows], point_size(len(document)), dim)
        self._static_points = static
