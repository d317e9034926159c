"""The lifted points, the sheet that they lie on and the plane that cuts it, painted from back to front."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt

from ....engine.base.arrays import Floats
from ....engine.base.formatting import format_number
from ....engine.labs.kernels.feature_space import PARABOLOID, QUADRATIC, FeatureSpaceResult
from ....engine.scene.field import Viewport, segments
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...theme import blend
from ...widgets import plain_label, small_button
from ..view import LabView
from .camera import Camera, cross_section
from .shared import in_figure, ring, row_of

_MAPS = (
    ("Paraboloid", PARABOLOID, "φ(x) = (x1, x2, x1² + x2²): a plane there is a circle on the canvas."),
    ("Quadratic", QUADRATIC, "K = (a·b)², so φ(x) = (x1², x2², √2 x1 x2)."),
    ("Gaussian", "rbf", "Its feature space has infinitely many dimensions, of which three are shown."),
)
_DEGREES_PER_PIXEL = 0.45
_MOST_RINGS = 400
_CORNERS = np.array([(-1.0, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1), (-1, -1, -1)])


class FeatureSpaceView(LabView):
    name = "feature-space"
    prompt = "Press Play to lift the points. Drag the picture to turn it, or drag a point."
    frames_per_second = 12

    def build(self) -> None:
        self._grip: tuple[QPointF, float, float] | None = None
        self._pointed: int | None = None
        self.maps = {kernel: small_button(title, about, partial(self._use, kernel)) for title, kernel, about in _MAPS}
        for button in self.maps.values():
            button.setCheckable(True)
        self._buttons = row_of(plain_label("Set the kernel to"), *self.maps.values())
        self.grid.addWidget(self._buttons, 0, 0)
        self.space = self.add_plot(1, 0, "", "", "Feature space", bare=True)
        self.grid.setRowStretch(1, 1)
        self.space.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self.space.pressed.connect(self._take)
        self.space.dragged.connect(self._turn)
        self.space.released.connect(self._drop)

    def probe(self, x: float, y: float) -> None:
        result = self.result
        if isinstance(result, FeatureSpaceResult) and (pointed := result.nearest(x, y)) != self._pointed:
            self._pointed = pointed
            self.redraw()

    def show_result(self, result: FeatureSpaceResult) -> None:
        self._buttons.setVisible(not in_figure(self))
        self._check_buttons()
        theme, drawing = self.theme, self.space.drawing
        camera = Camera(self.options["turn"], self.options["tilt"])
        self._draw_floor(result, camera)
        keys = [LegendEntry("The canvas", line=self._wire, width=1.0)]
        if len(result.boundary.flat):
            keys.append(LegendEntry("Boundary", line=theme.ink, width=2.4))
        # On the way up the points are not yet in feature space, so no plane belongs among them.
        plane = result.plane if result.lift == 1 else None
        if plane is not None:
            self._draw_side(result, camera, plane, True)
            # As on the canvas, only the hinge loss has margins.
            levels = (-1, 1) if result.settings.loss_function.has_support_vectors else ()
            for level in levels:
                drawing.line(camera.screen(cross_section(plane[0], plane[1] - level)), theme.muted, 1.1, "dashed")
            outline = camera.screen(cross_section(*plane))
            drawing.fill(outline, theme.colour(2), 0.27)
            drawing.line(outline, theme.colour(2), 1.6)
            keys.append(LegendEntry("Plane f = 0", patch=blend(theme.paper, theme.colour(2), 0.35)))
            if levels:
                keys.append(LegendEntry("f = ±1", line=theme.muted, dash="dashed", width=1.1))
        drawing.line(camera.screen(result.boundary.at(result.lift)), theme.ink, 2.4)
        self._draw_side(result, camera, plane, False)
        if 0 < result.support.sum() <= _MOST_RINGS:
            keys.append(LegendEntry("Support vector", ring(theme)))
        self._draw_names(result, camera)
        self._draw_pointed(result, camera)
        self.space.set_legend(keys, "Exact" if result.space.share is None else "Projection")
        across, up = camera.reach
        self.space.show_view(Viewport(-across, across, -up, up))

    @property
    def _wire(self) -> str:
        return blend(self.theme.paper, self.theme.muted, 0.45)

    def _use(self, kernel: str) -> None:
        self.store.set("Change the kernel", kernel=kernel)
        self._check_buttons()

    def _check_buttons(self) -> None:
        for kernel, button in self.maps.items():
            button.setChecked(kernel == self.document.settings.kernel)

    def _take(self, x: float, y: float) -> None:
        self._grip = self.space.map_from_data(x, y), self.options["turn"], self.options["tilt"]

    def _drop(self) -> None:
        self._grip = None

    def _turn(self, x: float, y: float) -> None:
        if self._grip is not None:
            start, turn, tilt = self._grip
            moved = (self.space.map_from_data(x, y) - start) * _DEGREES_PER_PIXEL
            turn, tilt = turn + moved.x(), tilt + moved.y()
            self.set_options(turn=round((turn + 180) % 360 - 180), tilt=round(min(max(tilt, -90), 90)))

    def _axes(self, result: FeatureSpaceResult) -> list[tuple[str, Floats, Floats]]:
        """Each name, tail and head. They give directions only: the tail is no origin."""
        names, directions = result.space.names, result.directions
        if result.lift < 1:
            names, directions = [self.document.features[axis].name for axis in self.document.axes], np.eye(3)[:2]
        # Principal components lie at any angle to the floor's edges, so they start from its middle.
        centred = result.space.share is not None and result.lift == 1
        tail, length = (np.array([0.0, 0.0, -1.0]), 1.2) if centred else (_CORNERS[0], 2.1)
        return [
            (name, tail, tail + direction * (2.25 if direction[2] else length))
            for name, direction in zip(names, directions, strict=True)
            if name
        ]

    def _draw_floor(self, result: FeatureSpaceResult, camera: Camera) -> None:
        drawing, floor = self.space.drawing, camera.screen(_CORNERS)
        drawing.fill(floor, self.theme.muted, 0.07)
        drawing.line(floor, self.theme.line, 1.0)
        for _, tail, head in self._axes(result):
            drawing.arrow(camera.screen(tail), camera.screen(head), self.theme.muted, 1.4)

    def _draw_names(self, result: FeatureSpaceResult, camera: Camera) -> None:
        for name, tail, head in self._axes(result):
            place = camera.screen(head)
            anchor = (0.0 if place[0] >= camera.screen(tail)[0] - 1e-9 else 1.0, 0.5)
            self.space.drawing.text(place, f" {name[:40]} ", anchor=anchor, bold=True, background=True)

    def _draw_side(
        self, result: FeatureSpaceResult, camera: Camera, plane: tuple[Floats, float] | None, behind: bool
    ) -> None:
        drawing, size = self.space.drawing, point_size(len(result.labels))
        sheet, points = result.sheet.at(result.lift), result.points.at(result.lift)
        shown = np.ones(len(points), dtype=bool)
        wire = camera.screen(sheet)
        if plane is not None:
            shown = camera.behind(points, *plane) == behind
            chosen = (camera.behind(sheet, *plane) == behind)[:-1]
            wire = segments(wire[:-1][chosen], wire[1:][chosen])
        drawing.line(wire, self._wire, 1.0)
        drawing.classes(camera.screen(points[shown]), result.labels[shown], size)
        if result.support.sum() <= _MOST_RINGS:
            drawing.markers(camera.screen(points[shown & result.support]), ring(self.theme, 1.7 * size))

    def _draw_pointed(self, result: FeatureSpaceResult, camera: Camera) -> None:
        index, drawing = self._pointed, self.space.drawing
        if index is not None and index < len(result.labels):
            ends = camera.screen(np.array([result.points.flat[index], result.points.at(result.lift)[index]]))
            drawing.line(ends, self.theme.accent, 1.6, "dotted")
            drawing.markers(ends[1], ring(self.theme, 24))
            if result.lift == 1:
                named = zip(result.space.names, result.space.coordinates[index], strict=True)
                numbers = ", ".join(format_number(value, 3) for name, value in named if name)
                units = "" if result.settings.scale == "none" else " after scaling"
                drawing.text(ends[1], f"({numbers}){units}", anchor=(0.5, 1.8), background=True)


VIEW = FeatureSpaceView
