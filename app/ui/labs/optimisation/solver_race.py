"""The solvers' boundaries side by side, over their suboptimality and error; or their time against the points."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QWidget

from ....engine.base.formatting import format_duration
from ....engine.labs.optimisation.objective import OBJECTIVE_SETTINGS, SOLVER_TITLES
from ....engine.labs.optimisation.solver_race import RATES, RaceResult, races_to_workbench_model
from ....engine.labs.optimisation.timing import Sweep
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...store import CanvasStyle
from ..view import LabView

_LOOKS = {"smo": (2, "square"), "qp": (3, "diamond"), "pegasos": (4, "circle"), "ogd": (5, "triangle")}
_LOWEST = 1e-7


class SolverRaceView(LabView):
    name = "solver-race"
    prompt = "Play the race against time. Then sweep the points to find the break-even."

    def build(self) -> Iterator[None]:
        self._strip = QWidget()
        row = QHBoxLayout(self._strip)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        self.pictures = {name: Plot(self.theme, title=title, bare=True) for name, title in SOLVER_TITLES.items()}
        for plot in self.pictures.values():
            row.addWidget(plot)
        self.grid.addWidget(self._strip, 0, 0, 1, 2)
        yield
        self.excess = self.add_plot(1, 0, "Seconds", "Suboptimality", log_x=True, log_y=True)
        self.error = self.add_plot(1, 1, "Seconds", "Test error", log_x=True)
        self.error.show_percent()
        self.sweep = self.add_plot(
            0, 0, "Number of points m", "Seconds to the accuracy", span=(2, 2), log_x=True, log_y=True
        )
        self.sweep.hide()
        self.grid.setRowStretch(0, 1)
        self.grid.setRowStretch(1, 2)

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=races_to_workbench_model(self.document), used_settings=OBJECTIVE_SETTINGS)

    def show_result(self, result: RaceResult) -> None:
        for widget in (self._strip, self.excess, self.error):
            widget.setVisible(result.sweep is None)
        self.sweep.setVisible(result.sweep is not None)
        if result.sweep is not None:
            self._draw_sweep(result.sweep)
        else:
            self._draw_pictures(result)
            self._draw_curves(result)

    def _marker(self, solver: str, size: float = 8) -> Marker:
        colour, shape = _LOOKS[solver]
        return Marker(shape, size, self.theme.colour(colour), self.theme.paper, 0.6)

    def _colour(self, solver: str) -> str:
        return self.theme.colour(_LOOKS[solver][0])

    def _draw_pictures(self, result: RaceResult) -> None:
        snapshot = result.snapshot
        assert snapshot is not None
        for name, plot in self.pictures.items():
            if (regions := snapshot.regions[name]) is not None:
                plot.drawing.tint(regions)
            plot.drawing.classes(snapshot.places, snapshot.labels, 3.5)
            count = 0 if regions is None else result.lanes[name].iterations[snapshot.reached[name]]
            if regions is not None:
                plot.drawing.line(regions.boundary, self.theme.ink, 2.0)
            plot.drawing.line(snapshot.best, self.theme.ink, 1.3, "dotted")
            view = snapshot.view
            plot.set_legend([LegendEntry(SOLVER_TITLES[name], self._marker(name, 10))], "")
            plot.show_view(view, snapshot.equal_axes)
            plot.drawing.text(
                ((view.left + view.right) / 2, view.bottom),
                f"step {count:,.0f}",
                anchor=(0.5, 1),
                scale=0.92,
                background=True,
            )

    def _draw_curves(self, result: RaceResult) -> None:
        theme, snapshot, by_time = self.theme, result.snapshot, result.by_time
        assert snapshot is not None
        for name, lane in result.lanes.items():
            along, so_far = lane.seconds if by_time else lane.iterations, slice(snapshot.reached[name] + 1)
            colour = self._colour(name)
            self.excess.drawing.curve(along, lane.guide, colour, 1.2, "dashed", auto_range=False)
            for plot, values in ((self.excess, lane.suboptimality), (self.error, lane.error)):
                points = np.column_stack([along, values])[so_far]
                plot.drawing.line(points, colour, 2.0)
                plot.drawing.markers(points[::-3], self._marker(name, 6))
                plot.drawing.markers(points[-1:], self._marker(name, 9))
        self.excess.drawing.reference_line(theme.ink, y=result.accuracy)
        self.error.drawing.reference_line(theme.ink, y=result.best_error)
        rates = [LegendEntry(RATES[name], line=self._colour(name), dash="dashed", width=1.4) for name in result.lanes]
        self.excess.set_legend(rates, "Rates")
        names = [LegendEntry(SOLVER_TITLES[name], self._marker(name)) for name in result.lanes]
        self.error.set_legend([*names, LegendEntry("Optimum", line=theme.ink, dash="dotted", width=1.4)])
        label = f"Seconds (now {format_duration(snapshot.now)})" if by_time else "Iterations t"
        self.excess.set_labels(label, "Suboptimality")
        self.error.set_labels(label, result.error_name)

        lanes = result.lanes.values()
        along = np.concatenate([lane.seconds if by_time else lane.iterations for lane in lanes])
        span = float(along.min()) / 1.5, float(along.max()) * 1.5
        self.excess.drawing.text((span[1], result.accuracy), "accuracy", theme.muted, (1, 1), 0.92)
        highest = max(float(lane.suboptimality.max()) for lane in lanes)
        self.excess.fit_view(span, (min(_LOWEST, result.accuracy / 10), 2 * float(np.clip(highest, 1, 1e3))))
        errors = np.concatenate([lane.error for lane in lanes])
        low = min(float(errors.min()), result.best_error)
        high = min(max(float(errors.max()), low + 0.02), result.best_error + 0.15)
        self.error.fit_view(span, (low - 0.08 * (high - low), high + 0.05 * (high - low)))

    def _draw_sweep(self, sweep: Sweep) -> None:
        theme, drawing, keys = self.theme, self.sweep.drawing, []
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
            keys.append(LegendEntry(SOLVER_TITLES[name], self._marker(name, 9)))
        keys.append(LegendEntry("Fitted", line=theme.muted, dash="dashed", width=1.4))
        if any(failed.any() for failed in sweep.timed_out.values()):
            for level, (name, failed) in enumerate(sweep.timed_out.items(), start=1):
                # Each solver has a row of its own just over the limit, so that none hides another.
                heights = np.full(np.count_nonzero(failed), sweep.time_limit * 1.35**level)
                cross = Marker("cross", 8, None, self._colour(name), 2)
                drawing.markers(np.column_stack([sweep.sizes[failed], heights]), cross)
            keys.append(
                LegendEntry(f"Not in {format_duration(sweep.time_limit)}", Marker("cross", 8, None, theme.muted, 2))
            )
        if size is not None:
            drawing.reference_line(theme.ink, x=size)
            keys.append(
                LegendEntry(
                    "Break-even" if measured else "Break-even, extrapolated", line=theme.ink, dash="dotted", width=1.4
                )
            )
        self.sweep.set_legend(keys)
        self.sweep.fit_view(
            (float(sweep.sizes[0]) / 1.5, end),
            (None, None) if np.isfinite(list(sweep.seconds.values())).any() else (1e-4, 1),
        )


VIEW = SolverRaceView
