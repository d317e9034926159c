"""The solvers' boundaries side by side, over their suboptimality and error; or their time against the points."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QWidget

from ....engine.base.formatting import format_duration
from ....engine.labs.optimisation.objective import OBJECTIVE_SETTINGS
from ....engine.labs.optimisation.size_sweep import SizeSweep
from ....engine.labs.optimisation.solver_profiles import SOLVER_PROFILES
from ....engine.labs.optimisation.solver_race import SolverRaceResult, document_model_is_optimum
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...store import CanvasStyle
from ..view import LabView

_TITLES = {name: profile.title for name, profile in SOLVER_PROFILES.items()}
_SHAPES = ("square", "diamond", "circle", "triangle")
_FIRST_COLOUR = 2  # the two classes have those before it
_LOWEST_SUBOPTIMALITY = 1e-7


class SolverRaceView(LabView):
    """The view of the lab solver-race."""

    name = "solver-race"
    prompt = "Play the race against time. Then sweep the points to find the break-even."

    def build(self) -> Iterator[None]:
        self._boundary_row = QWidget()
        row = QHBoxLayout(self._boundary_row)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        self.boundaries = {name: Plot(self.theme, title=title, bare=True) for name, title in _TITLES.items()}
        for plot in self.boundaries.values():
            row.addWidget(plot)
        self.grid.addWidget(self._boundary_row, 0, 0, 1, 2)
        yield
        self.suboptimality = self.add_plot(1, 0, "Seconds", "Suboptimality", log_x=True, log_y=True)
        self.error = self.add_plot(1, 1, "Seconds", "Test error", log_x=True)
        self.error.show_percent()
        self.sweep = self.add_plot(
            0, 0, "Number of points m", "Seconds to the accuracy", span=(2, 2), log_x=True, log_y=True
        )
        self.sweep.hide()
        self.grid.setRowStretch(0, 1)
        self.grid.setRowStretch(1, 2)

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=document_model_is_optimum(self.document), used_settings=OBJECTIVE_SETTINGS)

    def show_result(self, result: SolverRaceResult) -> None:
        for widget in (self._boundary_row, self.suboptimality, self.error):
            widget.setVisible(result.sweep is None)
        self.sweep.setVisible(result.sweep is not None)
        if result.sweep is not None:
            self._draw_sweep(result.sweep)
        else:
            self._draw_boundaries(result)
            self._draw_curves(result)

    def _marker(self, solver: str, size: float = 8) -> Marker:
        shape = _SHAPES[list(_TITLES).index(solver) % len(_SHAPES)]
        return Marker(shape, size, self._colour(solver), self.theme.paper, 0.6)

    def _colour(self, solver: str) -> str:
        return self.theme.colour(_FIRST_COLOUR + list(_TITLES).index(solver))

    def _draw_boundaries(self, result: SolverRaceResult) -> None:
        snapshot = result.snapshot
        assert snapshot is not None
        for name, plot in self.boundaries.items():
            if (regions := snapshot.regions[name]) is not None:
                plot.drawing.tint(regions)
            plot.drawing.classes(snapshot.places, snapshot.labels, 3.5)
            count = 0 if regions is None else result.curves[name].iterations[snapshot.reached[name]]
            if regions is not None:
                plot.drawing.line(regions.boundary, self.theme.ink, 2.0)
            plot.drawing.line(snapshot.optimal_boundary, self.theme.ink, 1.3, "dotted")
            view = snapshot.view
            plot.set_legend([LegendEntry(_TITLES[name], self._marker(name, 10))], "")
            plot.show_view(view, snapshot.equal_axes)
            plot.drawing.text(
                ((view.left + view.right) / 2, view.bottom),
                f"step {count:,.0f}",
                anchor=(0.5, 1),
                scale=0.92,
                background=True,
            )

    def _draw_curves(self, result: SolverRaceResult) -> None:
        theme, snapshot, by_time = self.theme, result.snapshot, result.by_time
        assert snapshot is not None
        for name, curve in result.curves.items():
            along, so_far = curve.seconds if by_time else curve.iterations, slice(snapshot.reached[name] + 1)
            colour = self._colour(name)
            self.suboptimality.drawing.curve(along, curve.theoretical_rate, colour, 1.2, "dashed", auto_range=False)
            for plot, values in ((self.suboptimality, curve.suboptimality), (self.error, curve.error)):
                points = np.column_stack([along, values])[so_far]
                plot.drawing.line(points, colour, 2.0)
                plot.drawing.markers(points[::-3], self._marker(name, 6))
                plot.drawing.markers(points[-1:], self._marker(name, 9))
        self.suboptimality.drawing.reference_line(theme.ink, y=result.accuracy)
        self.error.drawing.reference_line(theme.ink, y=result.best_error)
        rates = [
            LegendEntry(SOLVER_PROFILES[name].rate, line=self._colour(name), dash="dashed", width=1.4)
            for name in result.curves
        ]
        self.suboptimality.set_legend(rates, "Rates")
        names = [LegendEntry(_TITLES[name], self._marker(name)) for name in result.curves]
        self.error.set_legend([*names, LegendEntry("Optimum", line=theme.ink, dash="dotted", width=1.4)])
        label = f"Seconds (now {format_duration(snapshot.now)})" if by_time else "Iterations t"
        self.suboptimality.set_labels(label, "Suboptimality")
        self.error.set_labels(label, result.error_name)

        curves = result.curves.values()
        along = np.concatenate([curve.seconds if by_time else curve.iterations for curve in curves])
        span = float(along.min()) / 1.5, float(along.max()) * 1.5
        self.suboptimality.drawing.text((span[1], result.accuracy), "accuracy", theme.muted, (1, 1), 0.92)
        highest = max(float(curve.suboptimality.max()) for curve in curves)
        self.suboptimality.fit_view(
            span, (min(_LOWEST_SUBOPTIMALITY, result.accuracy / 10), 2 * float(np.clip(highest, 1, 1e3)))
        )
        errors = np.concatenate([curve.error for curve in curves])
        low = min(float(errors.min()), result.best_error)
        high = min(max(float(errors.max()), low + 0.02), result.best_error + 0.15)
        self.error.fit_view(span, (low - 0.08 * (high - low), high + 0.05 * (high - low)))

    def _draw_sweep(self, sweep: SizeSweep) -> None:
        theme, drawing, entries = self.theme, self.sweep.drawing, []
        size, measured = (sweep.break_even if sweep.finished else None) or (None, True)
        end = max(float(sweep.sizes[-1]), size or 0.0) * 1.5
        for name, seconds in sweep.seconds.items():
            if name in sweep.lines:
                along = sweep.lines[name][2][[0, -1]]
                if not measured and name in sweep.extendable:
                    along[1] = end
                drawing.curve(along, sweep.fitted(name, along), self._colour(name), 1.4, "dashed")
            drawing.curve(sweep.sizes, seconds, self._colour(name), 2.0)
            drawing.markers(np.column_stack([sweep.sizes, seconds]), self._marker(name, 9))
            entries.append(LegendEntry(_TITLES[name], self._marker(name, 9)))
        entries.append(LegendEntry("Fitted", line=theme.muted, dash="dashed", width=1.4))
        if any(failed.any() for failed in sweep.timed_out.values()):
            for level, (name, failed) in enumerate(sweep.timed_out.items(), start=1):
                # Each solver has a row of its own just over the limit, so that none hides another.
                heights = np.full(np.count_nonzero(failed), sweep.time_limit * 1.35**level)
                cross = Marker("cross", 8, None, self._colour(name), 2)
                drawing.markers(np.column_stack([sweep.sizes[failed], heights]), cross)
            entries.append(
                LegendEntry(f"Not in {format_duration(sweep.time_limit)}", Marker("cross", 8, None, theme.muted, 2))
            )
        if size is not None:
            drawing.reference_line(theme.ink, x=size)
            entries.append(
                LegendEntry(
                    "Break-even" if measured else "Break-even, extrapolated", line=theme.ink, dash="dotted", width=1.4
                )
            )
        self.sweep.set_legend(entries)
        self.sweep.fit_view(
            (float(sweep.sizes[0]) / 1.5, end),
            (None, None) if np.isfinite(list(sweep.seconds.values())).any() else (1e-4, 1),
        )


VIEW = SolverRaceView
