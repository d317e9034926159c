"""Platt's sigmoid over the held-out scores, and the reliability diagram."""

import numpy as np

from ....engine.labs.machines.calibration import CalibrationResult
from ...plots.legend import LegendEntry
from ...plots.markers import Marker, class_marker
from ..view import LabView


class CalibrationView(LabView):
    """The view of the lab calibration."""

    name = "calibration"
    prompt = "Raise C to 10,000 so that the model overfits, and watch the sigmoid flatten."

    def build(self) -> None:
        self.sigmoid = self.add_plot(0, 0, "Held-out f", "Probability")
        self.reliability = self.add_plot(0, 1, "Predicted probability", "Observed frequency")

    def hidden_options(self) -> set[str]:
        return set() if len(self.document.classes) > 2 else {"pair"}

    def show_result(self, result: CalibrationResult) -> None:
        self._draw_sigmoid(result)
        self._draw_reliability(result)

    def _draw_sigmoid(self, result: CalibrationResult) -> None:
        theme, drawing, scores = self.theme, self.sigmoid.drawing, result.clipped_scores
        low, high = result.curve[[0, -1], 0].tolist()
        inside = scores == result.scores
        # Points are spread out a little above 1 and below 0, so that they can be counted.
        jitter = 0.03 + 0.08 * (np.arange(len(result.scores)) * 0.618 % 1)
        heights = np.where(result.positive, 1 + jitter, -jitter)
        entries = [LegendEntry("Sigmoid", line=theme.ink, width=2.4)]
        for level in (0.0, 1.0):
            drawing.reference_line(theme.line, y=level, dash="solid")
        drawing.reference_line(theme.muted, x=0.0)
        if result.true_posterior is not None:
            truth = Marker("diamond", 5, None, theme.colour(2))
            drawing.markers(np.column_stack([scores, result.true_posterior])[inside], truth)
            entries.append(LegendEntry("True posterior", truth))
        drawing.line(result.curve, theme.ink, 2.4)
        drawing.classes(np.column_stack([scores, heights]), np.array(result.pair)[result.positive * 1], 6)
        entries += [
            LegendEntry(name, class_marker(theme, label)) for name, label in zip(result.names, result.pair, strict=True)
        ]
        condition = f" | {result.names[0]} or {result.names[1]}" if result.is_multiclass else ""
        note = " (zoomed in)" if result.zoomed else "" if inside.all() else f" ({np.count_nonzero(~inside):,} clipped)"
        self.sigmoid.set_labels(f"Held-out f{note}", f"P({result.names[1]}{condition})")
        self.sigmoid.set_legend(entries, "Platt's fit")
        self.sigmoid.set_ticks("left", [(tick / 5, f"{tick / 5:g}") for tick in range(6)])
        padding = 0.04 * (high - low)
        self.sigmoid.fit_view((low - padding, high + padding), (-0.14, 1.14))

    def _draw_reliability(self, result: CalibrationResult) -> None:
        theme, drawing, bins = self.theme, self.reliability.drawing, result.reliability
        drawing.line([(0, 0), (1, 1)], theme.muted, 1.3, "dashed")
        for x, (low, high) in zip(bins.predicted, bins.intervals, strict=True):
            drawing.line([(x, low), (x, high)], theme.accent, 1.2)
        drawing.curve(bins.predicted, bins.observed, theme.accent, 1.8)
        marker = Marker("circle", 8, theme.accent, theme.paper)
        drawing.markers(np.column_stack([bins.predicted, bins.observed]), marker)
        entries = [
            LegendEntry("Perfect", line=theme.muted, dash="dashed", width=1.3),
            LegendEntry("Bins ± 2 standard errors", marker),
        ]
        self.reliability.set_legend(entries, "Test reliability" if result.tested else "Held-out reliability")
        self.reliability.fit_view((-0.03, 1.03), (-0.03, 1.03))


VIEW = CalibrationView
