"""The iterations to the target against the training set's size, and the learning curves behind them."""

import numpy as np

from ....engine.labs.optimisation.more_data import HORIZON, SIZES, MoreDataResult
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...store import CanvasStyle
from ..view import LabView

_SHOWN_SIZES = (50, 200, 400, 1000, 10_000)
_LEFT, _RIGHT, _TOP = SIZES[0] / 1.4, SIZES[-1] * 1.4, HORIZON * 1.5


class MoreDataView(LabView):
    name = "more-data"
    prompt = "Lower the target error, and watch the data-bounded regime grow."

    def build(self) -> None:
        self.work = self.add_plot(0, 0, "Training points m", "Iterations T to the target", log_x=True, log_y=True)
        self.learning = self.add_plot(0, 1, "PEGASOS iterations", "Mean true error", log_x=True)
        self.learning.show_percent()
        self.learning.pressed.connect(self._aim)
        self.learning.dragged.connect(self._aim)

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=False, used_settings=frozenset())

    def show_result(self, result: MoreDataResult) -> None:
        self._draw_work(result)
        self._draw_learning(result)

    def _aim(self, x: float, y: float) -> None:
        self.set_option("target", round(float(np.clip(y, 0.001, 0.49)), 3))

    def _draw_work(self, result: MoreDataResult) -> None:
        theme, drawing, reached = self.theme, self.work.drawing, np.isfinite(result.iterations)
        bottom = float(result.iterations[reached].min(initial=2000)) / 2.5
        measured, missed = Marker("circle", 10, theme.accent, theme.paper), Marker("cross", 9, None, theme.warning, 2)
        keys = [
            LegendEntry("Measured", measured),
            LegendEntry("Theory's shape, fitted", line=theme.ink, dash="dashed", width=1.6),
        ]
        if (edge := result.bounded_up_to) is not None:
            corners = [(_LEFT, bottom), (edge, bottom), (edge, _TOP), (_LEFT, _TOP)]
            drawing.fill(corners, theme.warning, 0.1)
            drawing.fill(corners, theme.warning, 0.35, hatched=True)
            middle = np.sqrt([_LEFT * edge, bottom * _TOP])
            drawing.text(middle, "Data-bounded\nregime", theme.warning, scale=1.15, bold=True, background=True)
        if not reached.all():
            drawing.markers(np.column_stack([result.sizes, np.full(len(reached), HORIZON)])[~reached], missed)
            keys.append(LegendEntry(f"Not in {HORIZON:,}", missed))
        drawing.line(result.fitted_curve(), theme.ink, 1.6, "dashed")
        points = np.column_stack([result.sizes, result.iterations])[reached]
        drawing.line(points, theme.accent, 2.2)
        drawing.markers(points, measured)
        self.work.set_legend(keys)
        self.work.fit_view((_LEFT, _RIGHT), (bottom, _TOP))

    def _draw_learning(self, result: MoreDataResult) -> None:
        theme, drawing, keys = self.theme, self.learning.drawing, []
        for size, curve, arrival in zip(result.sizes, result.curves, result.iterations, strict=True):
            if size in _SHOWN_SIZES:
                index = _SHOWN_SIZES.index(size)
                marker = Marker(theme.shape(index), 8, theme.colour(index), theme.paper, 0.6)
                drawing.curve(result.pauses, curve, theme.colour(index), 2.0)
                drawing.markers(np.column_stack([result.pauses, curve])[::-12], marker)
                if np.isfinite(arrival):
                    drawing.markers((arrival, result.target), Marker("circle", 11, None, theme.ink, 1.6))
                keys.append(LegendEntry(f"{size:,.0f}", marker))
        drawing.reference_line(theme.ink, y=result.target, dash="dashed")
        drawing.text((10, result.target), "Target", anchor=(0, 1), bold=True)
        drawing.reference_line(theme.muted, y=result.noise)
        drawing.text((10, result.noise), "Noise: no w does better", theme.muted, (0, 1))
        self.learning.set_legend([*keys, LegendEntry("Arrival", Marker("circle", 11, None, theme.ink, 1.6))], "Points")
        self.learning.fit_view((10, 1.2 * HORIZON), (0, 0.5 if max(result.target, result.noise + 0.1) > 0.33 else 0.36))


VIEW = MoreDataView
