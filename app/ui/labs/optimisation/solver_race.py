"""The solvers' suboptimality, test error and boundaries as they run, and their time against the number of points."""

from collections.abc import Collection, Iterator

import numpy as np

from ....engine.base.arrays import Floats
from ....engine.base.formatting import format_duration, format_number
from ....engine.labs.optimisation.objective import OBJECTIVE_SETTINGS
from ....engine.labs.optimisation.size_sweep import SizeSweep
from ....engine.labs.optimisation.solver_profiles import SOLVER_PROFILES
from ....engine.labs.optimisation.solver_race import document_model_is_optimum
from ....engine.labs.optimisation.solver_race_result import TITLES, SolverRaceResult
from ....engine.labs.optimisation.user_run import USER_SOLVER
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...view_state import CanvasStyle
from ..tiles import TileGrid
from ..view import LabView
from .user_solver_notice import USER_OBJECTIVE_SETTINGS, UserSolverNotice

_SHAPES = ("square", "diamond", "circle", "triangle", "star")
_COLOURS = (3, 2, 0, 1)  # the online solvers, whose curves cross, have the two that differ most
_LOWEST_SUBOPTIMALITY = 1e-6
_ROOM_FOR_RATES = 0.1  # to the right of the runs, as a share of their span
_SUBOPTIMALITY = "Relative suboptimality"
_COSTS = (
    r"\text{Cost of an iteration:}\quad \text{sweep of SMO}\ O(m^2),\quad \text{interior point}\ O(m^{3.5}),\quad "
    r"\text{PEGASOS, OGD}\ O(1)"
)


class SolverRaceView(LabView):
    """The view of the lab solver-race."""

    name = "solver-race"
    prompt = "Compare the slopes with the dashed worst cases. Then open Time."
    rare_options = ("accuracy",)

    def build(self) -> Iterator[None]:
        self.notice = UserSolverNotice(self)
        by_iterations, by_time = {"page": "iterations"}, {"page": "time"}
        self.rates = self.add_plot_page(
            "rates", "Iterations", "Iterations t", _SUBOPTIMALITY, log_x=True, log_y=True, sets=by_iterations
        )
        self.times = self.add_plot_page(
            "time", "Time", "Seconds", _SUBOPTIMALITY, log_x=True, log_y=True, sets=by_time, formula=_COSTS
        )
        self.error = self.add_plot_page(
            "error", "Test error", "Iterations t", "Test error", log_x=True, sets=by_iterations
        )
        self.error.show_percent()
        yield
        self.boundaries = {name: Plot(self.theme, title=title, bare=True) for name, title in TITLES.items()}
        for name, plot in self.boundaries.items():
            plot.setObjectName(name)
        self._tiles = TileGrid()
        self._tiles.show_tiles(list(self.boundaries.values()))
        self._show_tiles(SOLVER_PROFILES)
        self.add_page("boundaries", "Boundaries", self._tiles, sets=by_time, formula=_COSTS)
        yield
        self.sweep = self.add_plot_page(
            "sweep",
            "Sample size",
            "Training points m",
            "Seconds to accuracy ε",
            log_x=True,
            log_y=True,
            sets={"page": "sweep"},
            formula=_COSTS,
        )

    def canvas_style(self) -> CanvasStyle:
        for_user = self.store.view_state.user_solver is not None
        used = USER_OBJECTIVE_SETTINGS if for_user else OBJECTIVE_SETTINGS
        return CanvasStyle(shows_model=document_model_is_optimum(self.document, for_user), used_settings=used)

    def show_result(self, result: SolverRaceResult) -> None:
        self.set_playback_visible(result.sweep is None)
        self.notice.show_run(result.user_run)
        if result.sweep is not None:
            self._draw_sweep(result.sweep, result.whole_sweep)
        elif result.by_time:
            self._draw_suboptimality(self.times, result)
            self._draw_boundaries(result)
        else:
            self._draw_suboptimality(self.rates, result)
            self._draw_worst_cases(result)
            self._draw_errors(result)

    def _marker(self, solver: str, size: float = 8) -> Marker:
        shape = _SHAPES[list(TITLES).index(solver) % len(_SHAPES)]
        if solver == USER_SOLVER:
            size *= 1.4  # a star looks smaller than it is
        return Marker(shape, size, self._colour(solver), self.theme.paper, 0.6)

    def _colour(self, solver: str) -> str:
        if solver == USER_SOLVER:
            return self.theme.ink
        return self.theme.colour(_COLOURS[list(TITLES).index(solver) % len(_COLOURS)])

    def _show_tiles(self, solvers: Collection[str]) -> None:
        self._tiles.show_tiles([self.boundaries[name] for name in solvers])

    def _draw_boundaries(self, result: SolverRaceResult) -> None:
        snapshot = result.snapshot
        assert snapshot is not None
        self._show_tiles(result.curves)
        for name in result.curves:
            plot = self.boundaries[name]
            if (regions := snapshot.regions[name]) is not None:
                plot.drawing.tint(regions)
            plot.drawing.classes(snapshot.places, snapshot.labels, 0.6 * point_size(len(snapshot.places)))
            count = 0 if regions is None else result.curves[name].iterations[snapshot.reached[name]]
            if regions is not None:
                plot.drawing.line(regions.boundary, self.theme.ink, 2.0)
            plot.drawing.line(snapshot.optimal_boundary, self.theme.ink, 1.3, "dotted")
            view = snapshot.view
            optimum = LegendEntry("Optimum", line=self.theme.ink, dash="dotted", width=1.3)
            # Five tiles are too narrow for a legend beside each title.
            plot.set_legend([optimum] if name == USER_SOLVER or USER_SOLVER not in result.curves else [])
            plot.show_view(view, snapshot.equal_axes)
            plot.drawing.text(
                ((view.left + view.right) / 2, view.bottom),
                f"Iteration {count:,.0f}",
                anchor=(0.5, 1),
                scale=0.92,
                background=True,
            )

    def _draw_runs(self, plot: Plot, result: SolverRaceResult, values: dict[str, Floats]) -> list[LegendEntry]:
        """Draw each solver's `values` up to the present moment of the race."""
        assert result.snapshot is not None
        entries = []
        for name, curve in result.curves.items():
            points = np.column_stack([result.clock(curve), values[name]])[: result.snapshot.reached[name] + 1]
            with plot.drawing.series(name):
                plot.drawing.line(points, self._colour(name), 2.8)
                plot.drawing.markers(points[::-3], self._marker(name, 7))
                plot.drawing.markers(points[-1:], self._marker(name, 11))
            entries.append(LegendEntry(TITLES[name], self._marker(name), key=name))
        return entries

    def _span(self, result: SolverRaceResult) -> tuple[float, float]:
        along = np.concatenate([result.clock(curve) for curve in result.curves.values()])
        return float(along.min()) / 1.5, float(along.max()) * 1.5

    def _draw_suboptimality(self, plot: Plot, result: SolverRaceResult) -> None:
        assert result.snapshot is not None
        theme, span = self.theme, self._span(result)
        plot.drawing.reference_line(theme.muted, y=result.accuracy)
        middle = float(np.sqrt(span[0] * span[1]))
        plot.drawing.text((middle, result.accuracy), f"ε = {format_number(result.accuracy, 2)}", theme.muted, (0.5, 0))
        entries = self._draw_runs(plot, result, {name: curve.suboptimality for name, curve in result.curves.items()})
        if result.by_time:
            plot.set_labels(f"Seconds (now {format_duration(result.snapshot.now)})", _SUBOPTIMALITY)
        else:
            entries.append(LegendEntry("Theory", line=theme.ink, dash="dashed", width=1.4, key="worst-case"))
            span = span[0], span[1] * (span[1] / span[0]) ** _ROOM_FOR_RATES
        plot.set_legend(entries)
        # A diverging solver's curve would otherwise be out of sight.
        own = result.curves.get(USER_SOLVER)
        ceiling = 5.0 if own is None else max(5.0, float(own.suboptimality[-1]))
        highest = max(float(curve.suboptimality.max()) for curve in result.curves.values())
        plot.fit_view(span, (min(_LOWEST_SUBOPTIMALITY, result.accuracy / 10), 2 * float(np.clip(highest, 1, ceiling))))

    def _draw_worst_cases(self, result: SolverRaceResult) -> None:
        """Draw each solver's theoretical rate, and name those that are straight lines."""
        drawing, ends = self.rates.drawing, {}
        for name in (name for name in result.curves if name in SOLVER_PROFILES):
            colour, curve = self._colour(name), result.curves[name]
            with drawing.series("worst-case"), drawing.series(name):
                drawing.curve(curve.iterations, curve.theoretical_rate, colour, 1.4, "dashed", auto_range=False)
            if SOLVER_PROFILES[name].worst_slope is not None and np.isfinite(curve.theoretical_rate[-1]):
                ends[name] = curve.iterations[-1], max(curve.theoretical_rate[-1], 10 * _LOWEST_SUBOPTIMALITY)
        # Past the end of the run, the highest line is named from above and any other from below, so nothing overlaps.
        highest = max(ends, key=lambda name: ends[name][1], default=None)
        for name, end in ends.items():
            with drawing.series("worst-case"), drawing.series(name):
                anchor = -0.1, float(name == highest)
                drawing.text(end, SOLVER_PROFILES[name].rate, self._colour(name), anchor, 1.3, bold=True)

    def _draw_errors(self, result: SolverRaceResult) -> None:
        plot, values = self.error, {name: curve.error for name, curve in result.curves.items()}
        entries = self._draw_runs(plot, result, values)
        plot.drawing.reference_line(self.theme.ink, y=result.best_error)
        plot.set_legend([*entries, LegendEntry("Optimum", line=self.theme.ink, dash="dotted", width=1.4)])
        plot.set_labels("Iterations t", result.error_name)
        errors = np.concatenate(list(values.values()))
        low = min(float(errors.min()), result.best_error)
        high = min(max(float(errors.max()), low + 0.02), result.best_error + 0.15)
        plot.fit_view(self._span(result), (low - 0.08 * (high - low), high + 0.05 * (high - low)))

    def _draw_sweep(self, built_in: SizeSweep, sweep: SizeSweep) -> None:
        """`sweep` also has the user's solver, which takes no part in the break-even."""
        theme, drawing, entries = self.theme, self.sweep.drawing, []
        size, measured = (built_in.break_even if built_in.finished else None) or (None, True)
        end = max(float(sweep.sizes[-1]), size or 0.0) * 1.5
        for name, seconds in sweep.seconds.items():
            with drawing.series(name):
                if name in sweep.lines:
                    along = sweep.lines[name][2][[0, -1]]
                    if not measured and name in sweep.extendable:
                        along[1] = end
                    drawing.curve(along, sweep.fitted(name, along), self._colour(name), 1.4, "dashed")
                drawing.curve(sweep.sizes, seconds, self._colour(name), 2.8)
                drawing.markers(np.column_stack([sweep.sizes, seconds]), self._marker(name, 9))
            entries.append(LegendEntry(TITLES[name], self._marker(name, 9), key=name))
        entries.append(LegendEntry("Fitted", line=theme.muted, dash="dashed", width=1.4))
        if any(failed.any() for failed in sweep.timed_out.values()):
            for level, (name, failed) in enumerate(sweep.timed_out.items(), start=1):
                # Each solver has a row of its own just over the limit, so that none hides another.
                heights = np.full(np.count_nonzero(failed), sweep.time_limit * 1.35**level)
                cross = Marker("cross", 8, None, self._colour(name), 2)
                with drawing.series(name):
                    drawing.markers(np.column_stack([sweep.sizes[failed], heights]), cross)
            entries.append(
                LegendEntry(f"Over {format_duration(sweep.time_limit)}", Marker("cross", 8, None, theme.muted, 2))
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
