"""A solver's step on the canvas and in its own space, beside the two objectives."""

import numpy as np

from ....engine.labs.optimisation.objective import OBJECTIVE_SETTINGS
from ....engine.labs.optimisation.solver_steps import ONLINE_OPTIONS
from ....engine.labs.optimisation.solver_steps_result import SolverStepsResult
from ....engine.solvers import SOLVERS
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...plots.markers import Marker, class_marker
from ...plots.plot import Plot
from ...store import CanvasStyle
from ...theme import blend
from ..tiles import TileGrid
from ..view import LabView
from .rule_plot import draw_rules
from .step_plots import draw_alphas, draw_kkt_conditions, draw_subproblem, draw_update

_RING_SIZES = 6
_MAX_LINEAR_STEPS = 200
_MAX_NUMBERED_POINTS = 4


class SolverStepsView(LabView):
    """The view of the lab solver-steps."""

    name = "solver-steps"
    prompt = "Press Play. Then choose PEGASOS, and give it a fixed step size."
    frames_per_second = 2
    rare_options = ("step_size", "projection", "averaging", "stream")
    formula_lines = 2.2

    def build(self) -> None:
        self.rules = self.add_plot_page(
            "step-rules", "Step rules", "Iteration t", "Relative suboptimality", log_x=True, log_y=True, in_all=False
        )
        self.detail = self.add_plot_page("step", "This step", "", "")
        # A long run needs logarithmic axes, and a short one reads better without.
        self._histories = [Plot(self.theme, "Iteration", "Objective", log_x=log, log_y=log) for log in (False, True)]
        self.objectives, self._history_page = self._histories[0], TileGrid()
        self.add_page("objectives", "Primal and dual", self._history_page)
        for plot in (self.rules, *self._histories):
            plot.pressed.connect(self._go_to_step)
            plot.dragged.connect(self._go_to_step)

    @property
    def _online(self) -> bool:
        return SOLVERS[self.options["solver"]].online

    def hidden_options(self) -> set[str]:
        return set() if self._online else set(ONLINE_OPTIONS)

    def hidden_pages(self) -> set[str]:
        return set() if self._online else {"step-rules"}

    def formula(self) -> str:
        return self.result.formula if isinstance(self.result, SolverStepsResult) else super().formula()

    def canvas_style(self) -> CanvasStyle:
        streaming = self.options["stream"] and self._online
        used = OBJECTIVE_SETTINGS - {"batch_size"} if streaming else OBJECTIVE_SETTINGS | {"tol", "max_iter"}
        return CanvasStyle(shows_model=False, shows_classes=not streaming, used_settings=used)

    def playback_label(self) -> str | None:
        result = self.result
        if not isinstance(result, SolverStepsResult):
            return None
        return "Result" if result.finished else f"{result.iteration:,} / {result.total_iterations:,}"

    def show_result(self, result: SolverStepsResult) -> None:
        self._draw_boundaries(result)
        self._mark_points(result)
        self._draw_objectives(result)
        if result.method is not None:
            draw_rules(self.rules, result)
        self.detail.box.setAspectLocked(result.update is not None)
        for side in ("left", "bottom"):
            self.detail.set_ticks(side, None)
        if result.subproblem is not None:
            draw_subproblem(self.detail, result.subproblem)
        elif result.update is not None:
            draw_update(self.detail, result.update, result)
        elif result.relative_alphas is not None and len(result.relative_alphas):
            draw_alphas(self.detail, result, [str(name) for name in result.classes])
        else:
            draw_kkt_conditions(self.detail, result)

    def _go_to_step(self, x: float, y: float) -> None:
        self.set_option("step", int(np.clip(round(x), 0, 1e15)))

    def _draw_boundaries(self, result: SolverStepsResult) -> None:
        theme = self.theme
        self.underlay.regions(result.regions, 2.4)
        self.add_canvas_legend_entry(LegendEntry("Result" if result.finished else "Iterate", line=theme.ink, width=2.4))
        self.add_canvas_legend_entry(LegendEntry("Margins", line=theme.muted, dash="dashed", width=1.4))
        self.underlay.line(result.optimal_boundary, theme.colour(2), 2.4, "dotted")
        self.add_canvas_legend_entry(LegendEntry("Optimum", line=theme.colour(2), dash="dotted", width=2.4))
        if result.average_boundary is not None:
            self.underlay.line(result.average_boundary, theme.colour(3), 2.4, "dashed")
            self.add_canvas_legend_entry(LegendEntry("Average", line=theme.colour(3), dash="dashed", width=2.4))

    def _mark_points(self, result: SolverStepsResult) -> None:
        theme, size = self.theme, point_size(len(result.places))
        if result.stream is not None:
            # The canvas's own points are not learnt from, so translucent discs fade them.
            fade = Marker("circle", point_size(len(self.document)) + 1, "#c0" + theme.paper[1:])
            self.overlay.markers(self.document.points, fade)
            self.overlay.classes(result.places, result.labels)
            for label in np.unique(result.labels).tolist():
                self.add_canvas_legend_entry(
                    LegendEntry(f"{result.classes[label]}, streamed", class_marker(theme, label))
                )
        if result.violators is not None:
            halo = blend(theme.paper, theme.colour(6), 0.65)
            self.underlay.markers(result.violators, Marker("circle", 2.1 * size, halo))
            self.add_canvas_legend_entry(LegendEntry("Violates KKT", Marker("circle", 13, halo)))
        if result.relative_alphas is not None and len(result.relative_alphas):
            relative_alphas = result.relative_alphas[-1]
            grades = np.round(_RING_SIZES * np.sqrt(relative_alphas / (relative_alphas.max() or 1.0)))
            for grade in range(1, _RING_SIZES + 1):
                ring = Marker("circle", size * (1.2 + 0.25 * grade), None, theme.ink, 0.4 + 0.2 * grade)
                self.overlay.markers(result.places[grades == grade], ring)
            self.add_canvas_legend_entry(LegendEntry("Size of α", Marker("circle", 13, None, theme.ink, 1.3)))
        if len(result.step_places):
            if result.subproblem is not None:
                self.overlay.line(result.step_places, theme.accent, 1.6)
            self.overlay.markers(result.step_places, Marker("circle", 25, None, theme.accent, 3))
            title = "Sampled" if result.subproblem is None else "Updated"
            self.add_canvas_legend_entry(LegendEntry(title, Marker("circle", 13, None, theme.accent, 2.4)))
        if len(result.step_places) <= _MAX_NUMBERED_POINTS:
            for place, row in zip(result.step_places, result.step_rows, strict=True):
                self.overlay.text(place, str(row + 1), theme.accent, (0.5, 1.8), 1.1, bold=True, background=True)

    def _draw_objectives(self, result: SolverStepsResult) -> None:
        theme, logarithmic = self.theme, result.steps[-1] > _MAX_LINEAR_STEPS
        self.objectives = plot = self._histories[logarithmic]
        self._history_page.show_tiles([plot])
        steps, so_far = result.iterations, slice(int(logarithmic and result.index > 0), result.index + 1)
        # The first values of a run can be huge, and would flatten the rest.
        bottom = result.optimal_value / 30 if logarithmic else 0.0
        top = float(
            np.clip(
                1.05 * result.primal.max(),
                1.3 * result.optimal_value,
                (300 if logarithmic else 3) * result.optimal_value,
            )
        )
        floor = bottom / 10 if logarithmic else -10 * top
        primal, dual = (np.clip(values[so_far], floor, 10 * top) for values in (result.primal, result.dual))
        along = np.maximum(steps[so_far], 0.9 * logarithmic)
        plot.drawing.reference_line(theme.colour(2), y=result.optimal_value)
        plot.drawing.band(along, dual, primal, theme.muted, 0.13)
        entries = []
        for name, values, colour, dash in (
            ("Primal", primal, theme.warning, "solid"),
            ("Dual", dual, theme.accent, "dashed"),
        ):
            shape = "triangle" if values[-1] > top else "down" if values[-1] < bottom else "circle"
            with plot.drawing.series(name.lower()):
                plot.drawing.curve(along, values, colour, 2.8, dash)
                plot.drawing.markers(
                    (along[-1], np.clip(values[-1], bottom, top)), Marker(shape, 10, colour, theme.paper)
                )
            entries.append(LegendEntry(name, line=colour, dash=dash, key=name.lower()))
        entries.append(LegendEntry("Optimum", line=theme.colour(2), dash="dotted", width=1.4))
        plot.set_legend(entries)
        plot.set_labels("Iteration", "Objective of the average" if result.averaged else "Objective")
        last = float(result.steps[-1])  # one past the last iteration, where a click goes to the result
        if logarithmic:
            plot.fit_view((0.7, 1.3 * last), (bottom / 1.2, 1.2 * top))
        else:
            plot.fit_view((-0.03 * last, 1.03 * last), (-0.03 * top, 1.03 * top))


VIEW = SolverStepsView
