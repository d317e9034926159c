"""The user's line and the optimum on the canvas, with the points' distances and the separation by direction."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from ....engine.base.formatting import format_number
from ....engine.labs.capacity.margin import HANDLES
from ....engine.labs.capacity.margin_result import MarginBand, MarginResult, OptimalLine
from ....engine.scene.field import join_lines
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...plots.markers import Marker, class_marker
from ...view_state import CanvasStyle
from ...widgets import small_button
from ..view import LabView

_COORDINATES = [name for pair in HANDLES for name in pair]
_USED_SETTINGS = frozenset({"task", "C", "hard_margin", "class_weight", "scale"})
_DISTANCE, _DIRECTION = "Signed distance from the line", "Direction of the line's normal (°)"
_SOFT_MARGIN = (
    r"\min_{w,b}\ \frac12\|w\|^2+C\sum_i\xi_i\quad\text{subject to}\quad y_i\,(w\cdot x_i+b)\ge1-\xi_i,\ \ \xi_i\ge0"
)


class MarginView(LabView):
    """The view of the margin lab."""

    name = "margin"
    prompt = "Drag the squares to widen your margin. Then drag a point into the other class."
    draws_hidden_solution = True

    def build(self) -> None:
        self.distances = self.add_plot_page("distances", "Distances from the line", _DISTANCE)
        self.directions = self.add_plot_page("directions", "Margin by direction", _DIRECTION, "d₊ + d₋")
        self.reset = small_button("Reset your line", "Make your line vertical, in the middle of the view.", self._reset)

    def heading_widgets(self) -> list[QWidget]:
        return [self.reset]

    def hidden_options(self) -> set[str]:
        return {*_COORDINATES, "reveal"} if self.solution_hidden else set(_COORDINATES)

    def hidden_pages(self) -> set[str]:
        return {"directions"} if self.solution_hidden else set()  # its peak is the optimum

    def formula(self) -> str:
        return super().formula() if self.document.settings.hard_margin else _SOFT_MARGIN

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=False, used_settings=_USED_SETTINGS)

    def show_result(self, result: MarginResult) -> None:
        theme, best = self.theme, result.optimum if result.revealed and not self.solution_hidden else None
        if self.options["hulls"]:
            for outline, label in zip(result.hulls, result.classes, strict=True):
                self.underlay.fill(outline, theme.colour(label), 0.16)
                self.underlay.line(outline, theme.colour(label), 1.2)
            self.add_canvas_legend_entry(LegendEntry("Convex hulls", patch=theme.line))
        self._draw_user_line(result, faint=best is not None)
        if best is not None:
            self._draw_optimum(best)
        if len(result.conflicting) and not self.solution_hidden:
            self.overlay.markers(result.conflicting, Marker("circle", 24, None, theme.warning, 2.5))
            self.add_canvas_legend_entry(LegendEntry("Not separable", Marker("circle", 13, None, theme.warning, 2.0)))
        units = ", after scaling" if result.scaled else ""
        self.distances.set_labels(_DISTANCE + units, "")
        self.directions.set_labels(_DIRECTION + units, "d₊ + d₋")
        self._plot_distances(result, best)
        self._plot_directions(result, best)

    def _reset(self) -> None:
        self.set_options(**dict.fromkeys(_COORDINATES))

    def _drag_handle(self, places: list[list[float]], index: int, x: float, y: float) -> None:
        places[index] = [x, y]
        self.set_options(**dict(zip(_COORDINATES, places[0] + places[1], strict=True)))

    def _draw_edges(self, band: MarginBand, colour: str, dash: str, opacity: float) -> None:
        self.underlay.fill(band.edges[[0, 1, 3, 2]], colour, opacity)
        self.underlay.line(join_lines([band.edges[:2], band.edges[2:]]), colour, 1.4, dash)

    def _draw_user_line(self, result: MarginResult, faint: bool) -> None:
        user_line, colour = result.user_line, self.theme.colour(2)
        handle = Marker("square", 13, self.theme.paper, colour, 3.0)
        self.underlay.line(user_line.centre, colour, 2.6)
        self.add_canvas_legend_entry(
            LegendEntry("Your line", Marker("square", 8, self.theme.paper, colour, 2.0), colour)
        )
        if user_line.separates:
            self._draw_edges(user_line, colour, "dotted", 0.0 if faint else 0.12)
            self.add_canvas_legend_entry(LegendEntry("Your margin", line=colour, dash="dotted", width=1.4))
        for ruler, text in zip(result.rulers, ("d₋", "d₊"), strict=True):
            if not faint:
                self.underlay.arrow(ruler[0], ruler[1], colour, 2.0)
                self.overlay.text(ruler.mean(axis=0), text, anchor=(0.5, 1.15), scale=1.3, bold=True)
        self.overlay.markers(result.handles, handle)
        for index, (x, y) in enumerate(result.handles.tolist()):
            self.add_handle((x, y), partial(self._drag_handle, result.handles.tolist(), index))

    def _draw_optimum(self, best: OptimalLine) -> None:
        theme = self.theme
        self._draw_edges(best.band, theme.ink, "dashed", 0.06)
        self.underlay.line(best.band.centre, theme.ink, 2.6)
        self.overlay.labelled_arrow(*best.arrow, self.document.points)
        self.overlay.markers(best.support, Marker("circle", 1.9 * point_size(len(self.document)), None, theme.ink, 1.5))
        self.add_canvas_legend_entry(LegendEntry("Optimum", line=theme.ink, width=2.6))
        self.add_canvas_legend_entry(LegendEntry("f = ±1", line=theme.ink, dash="dashed", width=1.4))
        self.add_canvas_legend_entry(LegendEntry("Support vector", Marker("circle", 13, None, theme.ink, 1.5)))
        for lines, text in ((best.slacks, "Slack"), (best.hull_segment, "Distance between the hulls")):
            if len(lines):
                self.underlay.line(lines, theme.colour(3), 2.4)
                self.add_canvas_legend_entry(LegendEntry(text, line=theme.colour(3), width=2.4))

    def _plot_distances(self, result: MarginResult, best: OptimalLine | None) -> None:
        theme, drawing, user_line = self.theme, self.distances.drawing, result.user_line
        rows = [
            (
                "Yours",
                user_line,
                theme.colour(2),
                (-user_line.d_minus, user_line.d_plus) if user_line.separates else None,
            )
        ]
        if best is not None:
            rows.append(("Optimum", best.band, theme.ink, (-best.width / 2, best.width / 2)))
        # Points are spread out a little, so that they can be counted.
        spread = 0.6 * (np.arange(len(result.positive)) * 0.618 % 1 - 0.5) - 0.1
        labels = np.array(result.classes)[result.positive * 1]
        for index, (_, band, colour, edges) in enumerate(rows):
            low, high = -index - 0.46, -index + 0.46
            drawing.line([(0, low), (0, high)], colour, 3.4)
            if edges is not None:
                drawing.band(edges, [low] * 2, [high] * 2, colour, 0.22)
                width = f"Margin {format_number(edges[1] - edges[0], 3)}"
                drawing.text((sum(edges) / 2, high), width, anchor=(0.5, 0), scale=1.3, bold=True, background=True)
            drawing.classes(np.column_stack([band.distances, spread - index]), labels, point_size(len(labels)))
        self.distances.set_ticks("left", [(-index, row[0]) for index, row in enumerate(rows)])
        self.distances.set_legend(
            [
                LegendEntry(f"{name} ({sign}1)", class_marker(theme, label))
                for name, label, sign in zip(result.names, result.classes, "−+", strict=True)
            ]
        )
        self.distances.fit_view(y=(0.5 - len(rows), 0.5))

    def _plot_directions(self, result: MarginResult, best: OptimalLine | None) -> None:
        theme, drawing, user_line = self.theme, self.directions.drawing, result.user_line
        angles, separation = result.separations.T
        drawing.band(angles, np.zeros(len(separation)), np.maximum(separation, 0), theme.accent, 0.2)
        drawing.reference_line(theme.muted, y=0.0)
        drawing.line(result.separations, theme.accent, 3.0)
        mine = Marker("square", 10, theme.paper, theme.colour(2), 2.5)
        entries = [LegendEntry("Separable where positive", line=theme.accent), LegendEntry("Yours", mine)]
        height = user_line.d_plus + user_line.d_minus
        drawing.markers([(user_line.angle, height)], mine)
        if best is not None:
            star = Marker("star", 13, theme.ink)
            drawing.markers([(best.band.angle, best.band.d_plus + best.band.d_minus)], star)
            entries.append(LegendEntry("Optimum", star))
        self.directions.set_legend(entries)
        self.directions.set_ticks("bottom", [(angle, f"{angle}".replace("-", "−")) for angle in range(-180, 181, 45)])
        reach = max(abs(separation.max()), 0.15 * float(np.ptp(separation))) or 1.0
        self.directions.fit_view(
            (-185, 185), (min(height, separation.max() - reach, 0) - 0.6 * reach, max(separation.max(), 0) + reach / 4)
        )


VIEW = MarginView
