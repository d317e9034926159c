"""The lifted points, the mesh that they lie on and the plane that cuts it, painted from back to front."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt

from ....engine.base.arrays import Floats
from ....engine.base.formatting import format_number
from ....engine.labs.kernels.cube import LiftedPoints, cross_section
from ....engine.labs.kernels.feature_space import PARABOLOID, QUADRATIC, FeatureSpaceResult
from ....engine.scene.field import Viewport, segments
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...theme import blend
from ...widgets import plain_label, small_button
from ..view import LabView
from .camera import Camera
from .shared import ring_marker, row_of

_KERNEL_CHOICES = (
    ("Paraboloid", PARABOLOID, "φ(x) = (x1, x2, x1² + x2²): a plane there is a circle on the canvas."),
    ("Quadratic", QUADRATIC, "K = (a·b)², so φ(x) = (x1², x2², √2 x1 x2)."),
    ("Gaussian", "rbf", "Its feature space has infinitely many dimensions, of which three are shown."),
)
_DEGREES_PER_PIXEL = 0.45
_MAX_RINGS = 400
_FLOOR = np.array([(-1.0, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1), (-1, -1, -1)])
_HOVER_DISTANCE = 0.04  # as a share of the points' range


def _nearest_point(result: FeatureSpaceResult, x: float, y: float) -> int | None:
    """Return the drawn point that lies about at this place on the canvas, if there is one."""
    distances = np.hypot(*((result.places - (x, y)) / (np.ptp(result.places, axis=0) + 1e-300)).T)
    return int(distances.argmin()) if distances.min() < _HOVER_DISTANCE else None


class FeatureSpaceView(LabView):
    """The view of the lab feature-space."""

    name = "feature-space"
    prompt = "Press Play to lift the points. Drag the picture to turn it, or drag a point."
    frames_per_second = 12

    def build(self) -> None:
        self._drag_start: tuple[QPointF, float, float] | None = None
        self._hovered: int | None = None
        self.kernel_buttons = {
            kernel: small_button(title, help_text, partial(self._set_kernel, kernel))
            for title, kernel, help_text in _KERNEL_CHOICES
        }
        for button in self.kernel_buttons.values():
            button.setCheckable(True)
        self._buttons = row_of(plain_label("Set the kernel to"), *self.kernel_buttons.values())
        self.grid.addWidget(self._buttons, 0, 0)
        self.space = self.add_plot(1, 0, "", "", "Feature space", bare=True)
        self.grid.setRowStretch(1, 1)
        self.space.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self.space.pressed.connect(self._start_drag)
        self.space.dragged.connect(self._rotate)
        self.space.released.connect(self._end_drag)

    def probe(self, x: float, y: float) -> None:
        result = self.result
        if isinstance(result, FeatureSpaceResult) and (hovered := _nearest_point(result, x, y)) != self._hovered:
            self._hovered = hovered
            self.redraw()

    def show_result(self, result: FeatureSpaceResult) -> None:
        self._buttons.setVisible(not self.in_figure)
        self._check_buttons()
        theme, drawing = self.theme, self.space.drawing
        camera = Camera(self.options["turn"], self.options["tilt"])
        self._draw_floor(result, camera)
        entries = [LegendEntry("The canvas", line=self._mesh_colour, width=1.0)]
        if len(result.boundary.flat):
            entries.append(LegendEntry("Boundary", line=theme.ink, width=2.4))
        # On the way up the points are not yet in feature space, so no plane belongs among them.
        plane = result.plane if self._is_fully_lifted else None
        if plane is not None:
            self._draw_side_of_plane(result, camera, plane, True)
            # As on the canvas, only the hinge loss has margins.
            levels = (-1, 1) if result.settings.loss_function.has_support_vectors else ()
            for level in levels:
                drawing.line(camera.project(cross_section(plane[0], plane[1] - level)), theme.muted, 1.1, "dashed")
            outline = camera.project(cross_section(*plane))
            drawing.fill(outline, theme.colour(2), 0.27)
            drawing.line(outline, theme.colour(2), 1.6)
            entries.append(LegendEntry("Plane f = 0", patch=blend(theme.paper, theme.colour(2), 0.35)))
            if levels:
                entries.append(LegendEntry("f = ±1", line=theme.muted, dash="dashed", width=1.1))
        drawing.line(camera.project(self._partly_lifted(result.boundary)), theme.ink, 2.4)
        self._draw_side_of_plane(result, camera, plane, False)
        if 0 < result.support.sum() <= _MAX_RINGS:
            entries.append(LegendEntry("Support vector", ring_marker(theme)))
        self._draw_axis_names(result, camera)
        self._draw_hovered(result, camera)
        self.space.set_legend(entries, "Exact" if result.space.variance_ratio is None else "Projection")
        across, up = camera.half_extent
        self.space.show_view(Viewport(-across, across, -up, up))

    @property
    def _is_fully_lifted(self) -> bool:
        return bool(self.options["lift"] == 1)

    def _partly_lifted(self, points: LiftedPoints) -> Floats:
        """Return the points on their way from the floor to feature space."""
        lift: float = self.options["lift"]
        return (1 - lift) * points.flat + lift * points.lifted

    @property
    def _mesh_colour(self) -> str:
        return blend(self.theme.paper, self.theme.muted, 0.45)

    def _set_kernel(self, kernel: str) -> None:
        self.store.set("Change the kernel", kernel=kernel)
        self._check_buttons()

    def _check_buttons(self) -> None:
        for kernel, button in self.kernel_buttons.items():
            button.setChecked(kernel == self.document.settings.kernel)

    def _start_drag(self, x: float, y: float) -> None:
        self._drag_start = self.space.map_from_data(x, y), self.options["turn"], self.options["tilt"]

    def _end_drag(self) -> None:
        self._drag_start = None

    def _rotate(self, x: float, y: float) -> None:
        if self._drag_start is not None:
            start, turn, tilt = self._drag_start
            moved = (self.space.map_from_data(x, y) - start) * _DEGREES_PER_PIXEL
            turn, tilt = turn + moved.x(), tilt + moved.y()
            self.set_options(turn=round((turn + 180) % 360 - 180), tilt=round(min(max(tilt, -90), 90)))

    def _axes(self, result: FeatureSpaceResult) -> list[tuple[str, Floats, Floats]]:
        """Each name, tail and head. They give directions only: the tail is no origin."""
        names, directions = result.space.names, result.directions
        if not self._is_fully_lifted:
            names, directions = [self.document.features[axis].name for axis in self.document.axes], np.eye(3)[:2]
        # Principal components lie at any angle to the floor's edges, so they start from its middle.
        centred = result.space.variance_ratio is not None and self._is_fully_lifted
        tail, length = (np.array([0.0, 0.0, -1.0]), 1.2) if centred else (_FLOOR[0], 2.1)
        return [
            (name, tail, tail + direction * (2.25 if direction[2] else length))
            for name, direction in zip(names, directions, strict=True)
            if name
        ]

    def _draw_floor(self, result: FeatureSpaceResult, camera: Camera) -> None:
        drawing, floor = self.space.drawing, camera.project(_FLOOR)
        drawing.fill(floor, self.theme.muted, 0.07)
        drawing.line(floor, self.theme.line, 1.0)
        for _, tail, head in self._axes(result):
            drawing.arrow(camera.project(tail), camera.project(head), self.theme.muted, 1.4)

    def _draw_axis_names(self, result: FeatureSpaceResult, camera: Camera) -> None:
        for name, tail, head in self._axes(result):
            place = camera.project(head)
            anchor = (0.0 if place[0] >= camera.project(tail)[0] - 1e-9 else 1.0, 0.5)
            self.space.drawing.text(place, f" {name[:40]} ", anchor=anchor, bold=True, background=True)

    def _draw_side_of_plane(
        self, result: FeatureSpaceResult, camera: Camera, plane: tuple[Floats, float] | None, behind: bool
    ) -> None:
        drawing, size = self.space.drawing, point_size(len(result.labels))
        mesh, points = self._partly_lifted(result.mesh), self._partly_lifted(result.points)
        shown = np.ones(len(points), dtype=bool)
        mesh_lines = camera.project(mesh)
        if plane is not None:
            shown = camera.is_behind(points, *plane) == behind
            chosen = (camera.is_behind(mesh, *plane) == behind)[:-1]
            mesh_lines = segments(mesh_lines[:-1][chosen], mesh_lines[1:][chosen])
        drawing.line(mesh_lines, self._mesh_colour, 1.0)
        drawing.classes(camera.project(points[shown]), result.labels[shown], size)
        if result.support.sum() <= _MAX_RINGS:
            drawing.markers(camera.project(points[shown & result.support]), ring_marker(self.theme, 1.7 * size))

    def _draw_hovered(self, result: FeatureSpaceResult, camera: Camera) -> None:
        index, drawing = self._hovered, self.space.drawing
        if index is not None and index < len(result.labels):
            ends = camera.project(np.array([result.points.flat[index], self._partly_lifted(result.points)[index]]))
            drawing.line(ends, self.theme.accent, 1.6, "dotted")
            drawing.markers(ends[1], ring_marker(self.theme, 24))
            if self._is_fully_lifted:
                named = zip(result.space.names, result.space.coordinates[index], strict=True)
                numbers = ", ".join(format_number(value, 3) for name, value in named if name)
                units = "" if result.settings.scale == "none" else " after scaling"
                drawing.text(ends[1], f"({numbers}){units}", anchor=(0.5, 1.8), background=True)


VIEW = FeatureSpaceView
