"""A document and its scene on a plot. It takes no input, so figures use it too."""

import textwrap
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsItem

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

_MOST_CLASS_KEYS = 16
_LONGEST_NAME = 14  # characters in a line of a region's name
_GHOST_COLOURS, _GHOST_WIDTH = ("#7a3fc4", "#c9a6ff"), 3.2  # on light and on dark paper; no class has either
_NO_ROWS = np.zeros(0, dtype=np.int64)


class _Still(NamedTuple):
    """The points that are not in the hand."""

    points: Floats
    labels: Ints
    dimmed: Bools
    held: Ints
    theme: Theme

    def looks_like(self, other: "_Still") -> bool:
        if self.theme != other.theme or not all(map(np.array_equal, self[1:4], other[1:4])):
            return False
        if self.points is other.points:
            return True
        moved = self.points != other.points
        moved[self.held] = False
        return not moved.any()


def _region_names(scene: Scene | None, theme: Theme) -> list[tuple[Floats, str]]:
    """With more classes than Okabe and Ito have colours, pale tints are hard to match, so each region is named."""
    if scene is None or scene.regions is None or len(scene.request.document.classes) <= len(theme.colours):
        return []
    document = scene.request.document
    return [
        (place, textwrap.fill(one_line(str(document.classes[label])), _LONGEST_NAME, max_lines=2, placeholder="…"))
        for label, place in region_labels(scene.regions, document.points).items()
    ]


class ScenePlot(Plot, pg.PlotWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._ghost = Drawing(self.box, 0.5)  # over the model, under all else
        self._ghost.hide()
        self.pinned_line, self._ghost_title, self._shows_model = NO_LINES, "", True
        self.underlay = Drawing(self.box, 1)  # a lab's, under the points
        self._points, self._marks = Drawing(self.box, 2), Drawing(self.box, 3)
        self.overlay = Drawing(self.box, 4)  # a lab's, over the points
        self.pointer = Drawing(self.box, 5)
        self.lab_legend_entries: list[LegendEntry] = []
        self.handles: list[tuple[tuple[float, float], DragHandler]] = []  # what a lab lets the user drag
        self._own_keys: list[LegendEntry] = []
        self._ghost_keys: list[LegendEntry] = []
        self._still: _Still | None = None
        self._model_state: tuple[object, ...] = ()
        self._model_keys: list[LegendEntry] = []
        self._region_names: list[tuple[Floats, str]] = []
        still: list[Any] = [self._points, self.legend, *self.axis.values()]
        for item in still:
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.setAccessibleName("Canvas")

    def fit_points(self, document: Document) -> None:
        shape, equal = self.visible_area(), suits_equal_axes(document)
        self.show_view(Viewport.around(document.bounding_box, shape.width, shape.height, equal), equal)

    def draw(self, document: Document, scene: Scene | None, view_state: ViewState, held: Ints = _NO_ROWS) -> None:
        """`held` are the rows in the hand, which are drawn apart so that the others can stay cached."""
        theme, style = view_state.theme, view_state.style
        if theme != self.theme:
            self.set_theme(theme)
        for drawing in (self.underlay, self._points, self._marks, self.overlay, self.pointer):
            drawing.theme = theme
        scene, layers = scene if style.shows_model else None, view_state.layers | style.forced_layers
        if self._ghost.theme != theme or self._shows_model != style.shows_model:
            self._shows_model = style.shows_model
            self._draw_ghost()
        self.set_labels(*(document.features[axis].name for axis in document.axes))
        if (scene, layers, theme) != self._model_state:
            self._model_state = scene, layers, theme
            self.drawing.clear()
            self._model_keys = [] if scene is None else draw_model(self.drawing, scene, layers)
            self._region_names = _region_names(scene, theme) if style.shows_classes and "shading" in layers else []

        by_class = style.shows_classes and document.settings.task.is_classification
        labels = document.labels if by_class else np.full(len(document), 0 if style.shows_classes else -1)
        rows, dimmed = _NO_ROWS, np.zeros(len(document), dtype=bool)
        if scene is not None:
            rows = document.rows_of(scene.request.document.ids)
            if scene.classifier is not None and scene.roles is not None:
                dimmed[rows[~scene.roles.seen & (rows >= 0)]] = True
        self._draw_still_points(document, labels, dimmed, held)

        size = point_size(len(document))
        self._marks.clear()
        if len(held):
            self._marks.classes(document.points[held], labels[held], size)
        role_keys = [] if scene is None else draw_roles(self._marks, scene, document, rows, layers)
        for place, name in self._region_names:
            self._marks.text(place, name, scale=0.92, background=True)
        if view_state.selection:
            selected = document.rows_of(np.array(view_state.selection, dtype=np.int64))
            self._marks.markers(document.points[selected], Marker("square", size + 9, None, theme.accent, 1.6))

        keys = []
        if by_class and len(document.classes) <= _MOST_CLASS_KEYS:
            keys = [LegendEntry(str(name), class_marker(theme, index)) for index, name in enumerate(document.classes)]
        self._own_keys = keys + self._model_keys + role_keys
        where = "at the other columns' medians" if document.loaded is None else "with the other columns held fixed"
        self._title = f"Slice {where}" if document.is_slice else ""
        self.refresh_legend()

    def refresh_legend(self) -> None:
        self.set_legend(self._own_keys + self._ghost_keys + self.lab_legend_entries)

    def show_pinned_line(self, title: str, line: Floats) -> None:
        """The line of a pinned model. Without a title there is none."""
        self._ghost_title, self.pinned_line = title, line
        self._draw_ghost()
        self.refresh_legend()

    def set_faded(self, faded: bool) -> None:
        self.drawing.setOpacity(0.3 if faded else 1.0)

    def _assemble(self) -> None:
        """Scripts are promised a whole `PlotWidget`."""
        pg.PlotWidget.__init__(self, viewBox=self.box, axisItems=self.axis, enableMenu=False)
        item = self.getPlotItem()
        item.hideButtons()
        for part in (self.box, *self.axis.values()):
            item.layout.removeItem(part)

    def _draw_ghost(self) -> None:
        shown, colour = bool(self._ghost_title) and self._shows_model, _GHOST_COLOURS[self.theme.name == "dark"]
        self._ghost.theme = self.theme
        self._ghost.clear()
        self._ghost.setVisible(shown)
        self._ghost_keys = (
            [LegendEntry(self._ghost_title, line=colour, dash="dotted", width=_GHOST_WIDTH)] if shown else []
        )
        if shown:
            self._ghost.line(self.pinned_line, colour, _GHOST_WIDTH, "dotted", auto_range=False)

    def _draw_still_points(self, document: Document, labels: Ints, dimmed: Bools, held: Ints) -> None:
        still = _Still(document.points, labels, dimmed, held, self.theme)
        if self._still is None or not still.looks_like(self._still):
            self._points.clear()
            shown = np.ones(len(document), dtype=bool)
            shown[held] = False
            for chosen, dim in ((shown & dimmed, True), (shown & ~dimmed, False)):
                rows = slice(None) if chosen.all() else chosen
                self._points.classes(document.points[rows], labels[rows], point_size(len(document)), dim)
        self._still = still
