"""The lifted points, the surface that they lie on and the plane that cuts it, painted from back to front."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QWidget

from ....engine.base.arrays import Floats
from ....engine.base.formatting import format_number
from ....engine.labs.kernels.cube import LiftedPoints, cross_section
from ....engine.labs.kernels.feature_space import PARABOLA, PARABOLOID, QUADRATIC, one_feature_example
from ....engine.labs.kernels.lift_result import FeatureSpaceResult
from ....engine.scene.field import Viewport, segments
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...theme import blend
from ...widgets import HIDDEN_IN_LESSONS, plain_label, small_button
from ..view import LabView
from .camera import Camera
from .lifted_line import draw_lifted_line
from .shared import ring_marker, row_of

_KERNEL_CHOICES = (  # each with the numbers of features for which it is offered
    ("Paraboloid", PARABOLOID, {2}, "φ(x) = (x₁, x₂, x₁² + x₂²). A plane there is a circle in the input space."),
    ("Quadratic", QUADRATIC, {2}, "K = (a·b)², so φ(x) = (x₁², x₂², √2 x₁x₂)."),
    ("Parabola", PARABOLA, {1}, "φ(x) = (x, x²). A line there cuts off an interval of x."),
    ("(1 + ab)²", "(1 + a·b)^2", {1}, "φ(x) = (1, √2 x, x²). The constant feature is not drawn."),
    ("Gaussian", "rbf", {1, 2}, "Its feature space is infinite-dimensional, so a projection is shown."),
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
    prompt = "Press Play to lift the points. Drag the plot to rotate it, or move a point."
    rare_options = ("turn", "tilt")
    frames_per_second = 12

    def build(self) -> None:
        self._drag_start: tuple[QPointF, float, float] | None = None
        self._hovered: int | None = None
        self.kernel_buttons = {
            kernel: small_button(title, help_text, partial(self._set_kernel, kernel))
            for title, kernel, _, help_text in _KERNEL_CHOICES
        }
        for button in self.kernel_buttons.values():
            button.setCheckable(True)
        self._buttons = row_of(plain_label("Kernel"), *self.kernel_buttons.values())
        self._buttons.setObjectName(HIDDEN_IN_LESSONS)
        self.grid.addWidget(self._buttons, 0, 1)
        self._buttons.setVisible(not self.in_figure)
        self.one_feature = small_button(
            "1D example", "Use points with one feature, which the map x → (x, x²) makes separable.", self._use_line
        )
        self.space = self.add_plot_page("space", "Feature space", bare=True)
        prompt = "Press Play to lift the points. Then move one, and watch the separating line."
        self.lifted_line = self.add_plot_page("plane", "Feature space", prompt=prompt)
        self.space.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self.space.pressed.connect(self._start_drag)
        self.space.dragged.connect(self._rotate)
        self.space.released.connect(self._end_drag)

    def heading_widgets(self) -> list[QWidget]:
        return [self.one_feature]

    def hidden_pages(self) -> set[str]:
        return {"space" if self.document.on_line else "plane"}

    def hidden_options(self) -> set[str]:
        return {"turn", "tilt"} if self.document.on_line else set()

    def probe(self, x: float, y: float) -> None:
        result = self.result
        if not isinstance(result, FeatureSpaceResult):
            return
        if (hovered := _nearest_point(result, x, 0.0 if result.is_planar else y)) != self._hovered:
            self._hovered = hovered
            self.redraw()

    def show_result(self, result: FeatureSpaceResult) -> None:
        self._check_buttons()
        if result.is_planar:
            draw_lifted_line(self.lifted_line, result, self.options["lift"], self._hovered)
        else:
            self._draw_space(result)

    def _draw_space(self, result: FeatureSpaceResult) -> None:
        theme, drawing, threshold = self.theme, self.space.drawing, result.settings.threshold
        camera = Camera(self.options["turn"], self.options["tilt"])
        self._draw_floor(result, camera)
        entries = [LegendEntry("Input plane", line=self._mesh_colour, width=1.0)]
        if len(result.boundary.flat):
            entries.append(LegendEntry("Boundary", line=theme.ink, width=2.4))
        # On the way up the points are not yet in feature space, so no plane belongs among them.
        plane = None
        if result.plane is not None and self._is_fully_lifted:
            normal, offset = result.plane
            plane = normal, offset - threshold
            self._draw_side_of_plane(result, camera, plane, True)
            # As on the canvas, only the hinge loss has margins.
            levels = (-1, 1) if result.settings.loss_function.has_support_vectors else ()
            for level in levels:
                drawing.line(camera.project(cross_section(normal, offset - level)), theme.muted, 1.1, "dashed")
            outline = camera.project(cross_section(*plane))
            drawing.fill(outline, theme.colour(2), 0.27)
            drawing.line(outline, theme.colour(2), 1.6)
            entries.append(
                LegendEntry(f"Plane f = {format_number(threshold)}", patch=blend(theme.paper, theme.colour(2), 0.35))
            )
            if levels:
                entries.append(LegendEntry("f = ±1", line=theme.muted, dash="dashed", width=1.1))
        drawing.line(camera.project(self._partly_lifted(result.boundary)), theme.ink, 2.4)
        self._draw_side_of_plane(result, camera, plane, False)
        if 0 < result.support.sum() <= _MAX_RINGS:
            entries.append(LegendEntry("Support vector", ring_marker(theme)))
        self._draw_axis_names(result, camera)
        self._draw_hovered(result, camera)
        self.space.set_legend(entries)
        across, up = camera.half_extent
        self.space.show_view(Viewport(-across, across, -up, up))

    @property
    def _is_fully_lifted(self) -> bool:
        return bool(self.options["lift"] == 1)

    def _partly_lifted(self, points: LiftedPoints) -> Floats:
        return points.at(self.options["lift"])

    @property
    def _mesh_colour(self) -> str:
        return blend(self.theme.paper, self.theme.muted, 0.45)

    def _set_kernel(self, kernel: str) -> None:
        self.store.set("Change the kernel", kernel=kernel)
        self._check_buttons()

    def _check_buttons(self) -> None:
        for _, kernel, features, _ in _KERNEL_CHOICES:
            button = self.kernel_buttons[kernel]
            button.setChecked(kernel == self.document.settings.kernel)
            button.setVisible((1 if self.document.on_line else 2) in features)

    def _use_line(self) -> None:
        self.store.commit(one_feature_example(), "Use example points", replaces=True)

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
        points = camera.project(self._partly_lifted(result.points))
        for name, _, head in self._axes(result):
            self.space.drawing.label_clear_of(camera.project(head), name[:40], points)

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
