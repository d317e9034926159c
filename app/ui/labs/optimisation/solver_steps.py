"""A solver's step on the canvas and in its own space, beside the two objectives."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit

from ....engine.base.arrays import Floats
from ....engine.labs.optimisation.objective import OBJECTIVE_SETTINGS
from ....engine.labs.optimisation.solver_race_result import TITLES
from ....engine.labs.optimisation.solver_steps import ONLINE_OPTIONS
from ....engine.labs.optimisation.solver_steps_result import SolverStepsResult
from ....engine.labs.optimisation.user_run import USER_SOLVER
from ....engine.labs.optimisation.user_steps import UserStepsResult
from ....engine.scene.field import Regions
from ....engine.solvers import SOLVERS
from ...canvas.point_marks import MOST_NUMBERED
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...plots.markers import Marker, class_marker
from ...plots.plot import Plot
from ...theme import blend
from ...view_state import CanvasStyle
from ...widgets import set_help
from ..tiles import TileGrid
from ..view import LabView
from .rule_plot import draw_rules
from .step_plots import draw_alphas, draw_kkt_conditions, draw_subproblem, draw_update
from .user_solver_notice import USER_OBJECTIVE_SETTINGS, UserSolverNotice
from .user_solver_plots import draw_user_objective, draw_user_weights

_RING_SIZES = 6
_MAX_LINEAR_STEPS = 200
_MAX_NUMBERED_POINTS = 4
_USER_OBJECTIVE = r"\min_{w,\, b}\ \lambda \|w\|^2 + \frac{1}{m} \sum_i \max(0,\ 1 - y_i (w \cdot x_i + b))"
_USER_OBJECTIVE_WITHOUT_BIAS = r"\min_w\ \lambda \|w\|^2 + \frac{1}{m} \sum_i \max(0,\ 1 - y_i\, w \cdot x_i)"
_USER_PROMPT = "Edit your file and save it, and the plots follow. Then open Solver race."
_BUILT_IN_PAGES = frozenset({"step-rules", "step", "objectives"})
_USER_PAGES = frozenset({"my-objective", "my-weights", "my-output"})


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
        self._build_user_pages()
        for plot in (self.rules, *self._histories, self.user_objective):
            plot.pressed.connect(self._go_to_step)
            plot.dragged.connect(self._go_to_step)

    def _build_user_pages(self) -> None:
        self.notice = UserSolverNotice(self)
        self.user_objective = self.add_plot_page(
            "my-objective", "Objective", "Step t", "λ‖w‖² + mean hinge loss", log_x=True, prompt=_USER_PROMPT
        )
        self.user_weights = self.add_plot_page("my-weights", "Path of w", "w₁", "w₂", prompt=_USER_PROMPT)
        monospaced = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.output = QPlainTextEdit(readOnly=True)
        self.output.setStyleSheet(f'font-family: "{monospaced}";')
        set_help(self.output, "Output", "What your solver printed during the whole run.")
        self.add_page("my-output", "Output", self.output, in_all=False, prompt=_USER_PROMPT)

    @property
    def _steps_user_solver(self) -> bool:
        return bool(self.options["solver"] == USER_SOLVER)

    @property
    def _online(self) -> bool:
        return not self._steps_user_solver and SOLVERS[self.options["solver"]].online

    def option_choices(self, name: str) -> Mapping[str, str] | None:
        if name != "solver":
            return None
        offered = self._steps_user_solver or self.store.view_state.user_solver is not None
        return {solver: title for solver, title in TITLES.items() if offered or solver != USER_SOLVER}

    def option_objections(self, name: str) -> Mapping[str, str]:
        return {key: reason for key, solver in SOLVERS.items() if (reason := solver.unavailable())}

    def hidden_options(self) -> set[str]:
        return set() if self._online else set(ONLINE_OPTIONS)

    def hidden_pages(self) -> set[str]:
        if not self._steps_user_solver:
            return {*_USER_PAGES} if self._online else {*_USER_PAGES, "step-rules"}
        hidden, run = {*_BUILT_IN_PAGES}, self.result.run if isinstance(self.result, UserStepsResult) else None
        if run is None or not run.yielded.output:
            hidden.add("my-output")
        if run is not None and run.shape[1] < 2:
            hidden.add("my-weights")
        return hidden

    def formula(self) -> str:
        if self._steps_user_solver:
            return _USER_OBJECTIVE if self.document.settings.fit_intercept else _USER_OBJECTIVE_WITHOUT_BIAS
        return self.result.formula if isinstance(self.result, SolverStepsResult) else super().formula()

    def other_formulas(self) -> Sequence[str]:
        return self.result.other_formulas if isinstance(self.result, SolverStepsResult) else ()

    def canvas_style(self) -> CanvasStyle:
        if self._steps_user_solver:
            return CanvasStyle(shows_model=False, used_settings=USER_OBJECTIVE_SETTINGS - {"batch_size"} | {"max_iter"})
        streaming = self.options["stream"] and self._online
        used = OBJECTIVE_SETTINGS - {"batch_size"} if streaming else OBJECTIVE_SETTINGS | {"tol", "max_iter"}
        return CanvasStyle(shows_model=False, shows_classes=not streaming, used_settings=used)

    def playback_label(self) -> str | None:
        result = self.result
        if isinstance(result, UserStepsResult) and result.index is not None:
            return f"{result.steps[result.index]:,} / {result.steps[-1]:,}"
        if not isinstance(result, SolverStepsResult):
            return None
        return "Result" if result.finished else f"{result.iteration:,} / {result.total_iterations:,}"

    def show_result(self, result: SolverStepsResult | UserStepsResult) -> None:
        self.notice.show_run(result.run if isinstance(result, UserStepsResult) else None)
        self.set_playback_visible(bool(result.sequence_values()))
        if isinstance(result, UserStepsResult):
            self._show_user_step(result)
        else:
            self._show_built_in_step(result)

    def _show_user_step(self, result: UserStepsResult) -> None:
        self._draw_boundaries(TITLES[USER_SOLVER], result.regions, result.optimal_boundary)
        draw_user_objective(self.user_objective, result)
        draw_user_weights(self.user_weights, result)
        if self.output.toPlainText() != result.run.yielded.output:  # or each step would scroll it to the top
            self.output.setPlainText(result.run.yielded.output)

    def _show_built_in_step(self, result: SolverStepsResult) -> None:
        self._draw_boundaries("Result" if result.finished else "Iterate", result.regions, result.optimal_boundary)
        if result.average_boundary is not None:
            colour = self.theme.colour(3)
            self.underlay.line(result.average_boundary, colour, 2.4, "dashed")
            self.add_canvas_legend_entry(LegendEntry("Average", line=colour, dash="dashed", width=2.4))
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

    def _draw_boundaries(self, title: str, regions: Regions | None, optimal_boundary: Floats) -> None:
        theme = self.theme
        if regions is not None:
            self.underlay.regions(regions, 2.4)
            self.add_canvas_legend_entry(LegendEntry(title, line=theme.ink, width=2.4))
            self.add_canvas_legend_entry(LegendEntry("Margins", line=theme.muted, dash="dashed", width=1.4))
        self.underlay.line(optimal_boundary, theme.colour(2), 2.4, "dotted")
        self.add_canvas_legend_entry(LegendEntry("Optimum", line=theme.colour(2), dash="dotted", width=2.4))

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
        is_numbered = "numbers" in self.store.view_state.layers and len(self.document) <= MOST_NUMBERED
        if len(result.step_places) <= _MAX_NUMBERED_POINTS and (result.stream is not None or not is_numbered):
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
