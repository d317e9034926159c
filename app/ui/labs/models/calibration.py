"""Platt's sigmoid fitted to held-out and to training decision values, and the reliability of each."""

import numpy as np

from ....engine.base.arrays import Floats
from ....engine.labs.models.calibration import CalibrationResult, SigmoidFit
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ..view import LabView

_STRIP = 0.17  # the height of a row of points, in units of probability


class CalibrationView(LabView):
    """The view of the lab calibration."""

    name = "calibration"
    prompt = "Lower γ to 0.3. Without overfitting, the two sigmoids nearly agree."

    def build(self) -> None:
        self.sigmoids = self.add_plot_page("sigmoids", "Sigmoids", "Decision value f", "Probability")
        self.reliability = self.add_plot_page(
            "reliability", "Reliability diagram", "Predicted probability", "Observed frequency", uses=("bins",)
        )
        self.posterior = self.add_plot_page("posterior", "True posterior", "Held-out f", "Probability", in_all=False)

    def hidden_options(self) -> set[str]:
        return set() if len(self.document.classes) > 2 else {"pair"}

    def hidden_pages(self) -> set[str]:
        unknown = isinstance(self.result, CalibrationResult) and self.result.true_posterior is None
        return {"posterior"} if unknown else set()

    def show_result(self, result: CalibrationResult) -> None:
        self._draw_sigmoids(result)
        self._draw_reliability(result)
        if result.true_posterior is not None:
            self._draw_posterior(result, result.true_posterior)

    def _fits(self, result: CalibrationResult) -> list[tuple[SigmoidFit, LegendEntry]]:
        return [
            (result.held_out, LegendEntry("Held-out fit", line=self.theme.colour(2), width=3.4, key="held-out")),
            (
                result.training,
                LegendEntry("Training fit", line=self.theme.colour(3), dash="dashed", width=3.4, key="training"),
            ),
        ]

    def _draw_sigmoids(self, result: CalibrationResult) -> None:
        theme, plot, drawing = self.theme, self.sigmoids, self.sigmoids.drawing
        drawing.reference_line(theme.muted, x=0.0)
        jitter = 0.2 + 0.6 * (np.arange(len(result.positive)) * 0.618 % 1)  # so that the points can be counted
        labels, entries, clipped = np.array(result.pair)[result.positive.astype(int)], [], 0
        for row, (fit, entry) in enumerate(self._fits(result)):
            assert entry.key is not None and entry.line is not None
            values, depth = np.clip(fit.values, *result.span), _STRIP * (row + jitter)
            clipped += int(np.count_nonzero(values != fit.values))
            with drawing.series(entry.key):
                for edge, side in ((0.0, -1), (1.0, 1)):
                    inner, outer = (edge + side * _STRIP * k for k in (row, row + 1))
                    drawing.band(result.span, [inner] * 2, [outer] * 2, entry.line, 0.14)
                    # At the end of the axis where this class has few points.
                    place = result.span[edge == 0], (inner + outer) / 2
                    drawing.text(place, entry.key.capitalize(), anchor=(1 - edge, 0.5), scale=0.85)
                drawing.classes(np.column_stack([values, np.where(result.positive, 1 + depth, -depth)]), labels, 6)
                drawing.line(fit.curve(result.span), entry.line, entry.width, entry.dash)
            entries.append(entry)
        if result.test_frequencies is not None:
            marker = Marker("circle", 10, theme.ink, theme.paper)
            with drawing.series("test"):
                drawing.markers(result.test_frequencies, marker)
            entries.append(LegendEntry("Test frequency", marker, key="test"))
        note = " (zoomed in)" if result.zoomed else f" ({clipped:,} clipped)" if clipped else ""
        plot.set_labels(f"Decision value f{note}", _probability_label(result))
        plot.set_legend(entries)
        _show_probabilities(plot, result.span, 2 * _STRIP)

    def _draw_posterior(self, result: CalibrationResult, truth: Floats) -> None:
        plot, marker, (fit, entry) = self.posterior, Marker("diamond", 7, None, self.theme.ink), self._fits(result)[0]
        with plot.drawing.series("posterior"):
            plot.drawing.markers(np.column_stack([fit.values, truth]), marker)
        with plot.drawing.series("held-out"):
            plot.drawing.line(fit.curve(result.span), self.theme.colour(2), entry.width)
        plot.set_legend([entry, LegendEntry("True posterior of a point", marker, key="posterior")])
        label = "Held-out f"
        if (scores := result.true_scores) is not None:
            label += f" (the true posterior has test log loss {scores.log_loss:.3f}, Brier score {scores.brier:.3f})"
        plot.set_labels(label, _probability_label(result))
        _show_probabilities(plot, result.span, 0.04)

    def _draw_reliability(self, result: CalibrationResult) -> None:
        theme, drawing = self.theme, self.reliability.drawing
        drawing.line([(0, 0), (1, 1)], theme.muted, 1.4, "dotted")
        entries = []
        for fit, entry in self._fits(result):
            assert entry.key is not None and entry.line is not None
            bins = fit.scores.reliability
            with drawing.series(entry.key):
                for x, (low, high) in zip(bins.predicted, bins.intervals, strict=True):
                    drawing.line([(x, low), (x, high)], entry.line, 1.2)
                drawing.curve(bins.predicted, bins.observed, entry.line, entry.width, entry.dash)
                drawing.markers(
                    np.column_stack([bins.predicted, bins.observed]), Marker("circle", 9, entry.line, theme.paper)
                )
            entries.append(entry)
        self.reliability.set_legend([*entries, LegendEntry("Calibrated", line=theme.muted, dash="dotted", width=1.4)])
        rows = "Test" if result.tested else "Held-out"
        self.reliability.set_labels("Predicted probability", f"{rows} frequency ± 2 s.e.")
        self.reliability.fit_view((-0.03, 1.03), (-0.03, 1.03))


def _probability_label(result: CalibrationResult) -> str:
    condition = f" | {result.names[0]} or {result.names[1]}" if result.is_multiclass else ""
    return f"P(class {result.names[1]}{condition})"


def _show_probabilities(plot: Plot, span: tuple[float, float], room: float) -> None:
    """Show the `span` of f, and 0 to 1 with `room` above and below."""
    plot.set_ticks("left", [(0, "0"), (0.5, "0.5"), (1, "1")])
    padding = 0.015 * (span[1] - span[0])
    plot.fit_view((span[0] - padding, span[1] + padding), (-room, 1 + room))


VIEW = CalibrationView
