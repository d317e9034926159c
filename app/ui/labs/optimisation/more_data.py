"""The iterations to the target against the training set's size, and the learning curves behind them."""

import numpy as np

from ....engine.labs.optimisation.more_data import HORIZON, SIZES, MoreDataResult
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...view_state import CanvasStyle
from ..view import LabView

_SHOWN_SIZES = (50, 200, 400, 1000, 10_000)
_LEFT, _RIGHT, _TOP = SIZES[0] / 1.4, SIZES[-1] * 1.4, HORIZON * 1.5


class MoreDataView(LabView):
    """The view of the lab more-data."""

    name = "more-data"
    prompt = "Lower the target error, and watch the data-bounded regime grow."
    rare_options = ("dimension", "seed")

    def build(self) -> None:
        self.iterations_plot = self.add_plot_page(
            "iterations", "Iterations needed", "Training points m", "Iterations T to the target", log_x=True, log_y=True
        )
        self.learning_curves = self.add_plot_page(
            "learning-curves", "Learning curves", "PEGASOS iterations", "Mean test error", log_x=True
        )
        self.learning_curves.show_percent()
        self.learning_curves.pressed.connect(self._set_target)
        self.learning_curves.dragged.connect(self._set_target)

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=False, used_settings=frozenset())

    def show_result(self, result: MoreDataResult) -> None:
        self._draw_iterations(result)
        self._draw_learning_curves(result)

    def _set_target(self, x: float, y: float) -> None:
        self.set_option("target", round(float(np.clip(y, 0.001, 0.49)), 3))

    def _draw_iterations(self, result: MoreDataResult) -> None:
        theme, drawing, reached = self.theme, self.iterations_plot.drawing, np.isfinite(result.iterations)
        bottom = float(result.iterations[reached].min(initial=2000)) / 2.5
        measured, missed = Marker("circle", 12, theme.accent, theme.paper), Marker("cross", 9, None, theme.warning, 2)
        entries = [
            LegendEntry("Measured", measured),
            LegendEntry("Theory, with fitted constants", line=theme.ink, dash="dashed", width=1.6, key="theory"),
        ]
        if (edge := result.bounded_up_to) is not None:
            corners = [(_LEFT, bottom), (edge, bottom), (edge, _TOP), (_LEFT, _TOP)]
            drawing.fill(corners, theme.warning, 0.1)
            drawing.fill(corners, theme.warning, 0.35, hatched=True)
            middle = np.sqrt([_LEFT * edge, bottom * _TOP])
            drawing.text(middle, "Data-bounded\nregime", theme.warning, scale=1.4, bold=True, background=True)
        if not reached.all():
            drawing.markers(np.column_stack([result.sizes, np.full(len(reached), HORIZON)])[~reached], missed)
            entries.append(LegendEntry(f"Not reached in {HORIZON:,}", missed))
        with drawing.series("theory"):
            drawing.line(result.fitted_curve(), theme.ink, 1.6, "dashed")
        points = np.column_stack([result.sizes, result.iterations])[reached]
        drawing.line(points, theme.accent, 3.2)
        drawing.markers(points, measured)
        self.iterations_plot.set_legend(entries)
        self.iterations_plot.fit_view((_LEFT, _RIGHT), (bottom, _TOP))

    def _draw_learning_curves(self, result: MoreDataResult) -> None:
        theme, drawing, entries = self.theme, self.learning_curves.drawing, []
        for size, curve, arrival in zip(result.sizes, result.curves, result.iterations, strict=True):
            if size in _SHOWN_SIZES:
                index = _SHOWN_SIZES.index(size)
                marker = Marker(theme.shape(index), 8, theme.colour(index), theme.paper, 0.6)
                key = f"size-{size:.0f}"
                with drawing.series(key):
                    drawing.curve(result.checkpoints, curve, theme.colour(index), 2.6)
                    drawing.markers(np.column_stack([result.checkpoints, curve])[::-12], marker)
                    if np.isfinite(arrival):
                        drawing.markers((arrival, result.target), Marker("circle", 11, None, theme.ink, 1.6))
                entries.append(LegendEntry(f"{size:,.0f}", marker, key=key))
        drawing.reference_line(theme.ink, y=result.target, dash="dashed")
        drawing.text((10, result.target), "Target", anchor=(0, 1), bold=True)
        drawing.reference_line(theme.muted, y=result.noise)
        drawing.text((10, result.noise), "Bayes error (label noise)", theme.muted, (0, 1))
        self.learning_curves.set_legend(
            [*entries, LegendEntry("Target reached", Marker("circle", 11, None, theme.ink, 1.6))], "Points"
        )
        self.learning_curves.fit_view(
            (10, 1.2 * HORIZON), (0, 0.5 if max(result.target, result.noise + 0.1) > 0.33 else 0.36)
        )


VIEW = MoreDataView
