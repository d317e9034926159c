"""The grid of cross-validation errors, and curves through its best cell. Pointing previews, and a click adopts."""

from functools import partial

import numpy as np
from PySide6.QtGui import QColor

from ....engine.base.formatting import format_number
from ....engine.labs.capacity.model_selection import (
    MAX_POINTS,
    METRIC,
    range_options,
    second_parameter,
    varied_parameters,
)
from ....engine.labs.capacity.model_selection_result import CRITERIA, CellIndex, ModelSelectionResult
from ....engine.svm.held_out import METRICS
from ....engine.svm.setting_parameters import PARAMETERS
from ....engine.svm.tuning_grid import describe_choice
from ...plots.drawing import colour_ramp
from ...plots.legend import LegendEntry, text_colour_on
from ...plots.markers import Marker
from ...plots.notation import numbered_ticks
from ...plots.plot import Plot
from ...theme import blend
from ...view_state import CanvasStyle
from ..common.model_drawing import draw_model
from ..common.series import draw_series
from ..view import LabView

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
# Each criterion has its own corner of a cell, since several may choose the same one.
_MARKS = (("star", (-0.4, 0.28)), ("square", (0.39, 0.3)), ("down", (0.39, -0.26)), ("circle", (-0.39, -0.3)))
_RANGES = {name: range_options(name) for name in ("C", "degree", "gamma", "epsilon")}
_CELL_TEXT_SCALE = 0.8


class ModelSelectionView(LabView):
    """The view of the model selection lab."""

    name = "model-selection"
    prompt = "Point at the lower left (underfit) and upper right (overfit). Click a cell to adopt it."
    rare_options = ("folds", "exhaustive", *(option for ends in _RANGES.values() for option in ends))

    def build(self) -> None:
        self._hovered: CellIndex | None = None
        self.map = self.add_plot_page("grid", "Grid", "C", "γ")
        self.map.hovered.connect(lambda x, y: self._hover((round(y), round(x))))
        self.map.pressed.connect(lambda x, y: self._adopt((round(y), round(x))))
        self.c_curve = self.add_plot_page("c-curve", "Curve over C", log_x=True, in_all=False)
        self.kernel_curve = self.add_plot_page("curve", "Curve over the other parameter", log_x=True, in_all=False)
        for plot in (self.c_curve, self.kernel_curve):
            plot.hovered.connect(lambda x, _, plot=plot: self._hover(self._place_on(plot, x)))
            plot.pressed.connect(lambda x, _, plot=plot: self._adopt(self._place_on(plot, x)))
        for plot in (self.map, self.c_curve, self.kernel_curve):
            plot.pointer_left.connect(partial(self._hover, None))
        self.store.document_changed.connect(self._drop_stale_metric)
        self._drop_stale_metric()

    def hidden_options(self) -> set[str]:
        settings = self.document.settings
        shown = "C", second_parameter(settings, self.options["parameter"])
        hidden = {option for name, ends in _RANGES.items() if name not in shown for option in ends}
        if len(varied_parameters(settings)) < 2:
            hidden.add("parameter")
        if len(self.document) <= MAX_POINTS:
            hidden.add("exhaustive")
        return hidden

    def option_choices(self, name: str) -> dict[str, str] | None:
        settings = self.document.settings
        if name == METRIC.name:
            usual, *others = (metric for metric in METRICS.values() if metric.task is settings.task)
            chosen = usual.name if self.options[name] == usual.name else METRIC.default
            return {chosen: usual.heading} | {metric.name: metric.heading for metric in others}
        if name == "parameter":
            # An option that the kernel lacks stands for the parameter that is varied in its place.
            option, varied = self.options[name], second_parameter(settings, self.options[name])
            return {option if each == varied else each: PARAMETERS[each].title for each in varied_parameters(settings)}
        return None

    def hidden_pages(self) -> set[str]:
        return set() if varied_parameters(self.document.settings) else {"curve"}

    def canvas_style(self) -> CanvasStyle:
        result = self.result
        cell = result.cells.get(self._hovered) if self._hovered and isinstance(result, ModelSelectionResult) else None
        return CanvasStyle(shows_model=cell is None or cell.model is None)

    def show_result(self, result: ModelSelectionResult) -> None:
        if self.shows("grid"):
            self._draw_grid(result)
        for key, plot in (("c-curve", self.c_curve), ("curve", self.kernel_curve)):
            if self.shows(key):
                self._draw_curve(plot, result)
        if (place := self._hovered) is not None and (picture := result.picture(place, self.canvas.visible_area())):
            text = f"{result.describe(place)}: {result.describe_error(place)}"
            self.add_canvas_legend_entry(draw_model(self.underlay, picture, text)[0])

    def _draw_grid(self, result: ModelSelectionResult) -> None:
        theme, drawing = self.theme, self.map.drawing
        entries = self._draw_cells(result)
        for (criterion, title), (shape, corner), colour in zip(CRITERIA.items(), _MARKS, (4, 2, 3, 6), strict=True):
            if result.recommends and (place := result.choice(criterion)) is not None:
                marker = Marker(shape, 10 if shape == "star" else 7, theme.colour(colour), theme.ink, 1.0)
                with drawing.series(criterion):
                    drawing.markers([np.add(place[::-1], corner)], marker)
                entries.append(LegendEntry(f"{title}'s pick" if shape == "star" else title, marker, key=criterion))
        if failed := [place[::-1] for place, cell in result.cells.items() if cell is None]:
            cross = Marker("cross", 9, None, theme.muted, 1.5)
            drawing.markers(failed, cross)
            entries.append(LegendEntry("No optimum reached", cross))
        for place in result.cells:
            if result.is_in_use(place, self.document):
                drawing.line(_SQUARE + place[::-1], theme.ink, 2.2)
                entries.append(LegendEntry("In use", Marker("square", 11, None, theme.ink, 2.0)))
        if self._hovered is not None:
            drawing.line(_SQUARE + self._hovered[::-1], theme.warning, 2.2)
        self.map.set_legend(entries)
        self.map.set_labels("C", result.parameter_title or "No other parameter")
        self.map.set_ticks("bottom", numbered_ticks(range(len(result.costs)), result.costs))
        self.map.set_ticks("left", numbered_ticks(range(len(result.values)), result.values) if result.parameter else [])
        self.map.fit_view((-0.5, len(result.costs) - 0.5), (-0.5, len(result.values) - 0.5))

    def _draw_cells(self, result: ModelSelectionResult) -> list[LegendEntry]:
        theme, drawing, errors = self.theme, self.map.drawing, result.scores()
        known, pale = np.isfinite(errors), blend(theme.paper, theme.accent, 0.06)
        if not known.any():
            return []
        low, high = float(errors[known].min()), float(errors[known].max())

        def written(error: float) -> str:
            if not result.metric.is_share:
                return _cell_text(result.shown(error))
            # The best cells need their decimal, or the least would look no better than its neighbours.
            return f"{100 * error:.{int(error < 0.0995 or error < low + 0.02 or high - low < 0.05)}f}"

        # The root spends most of the shades on the good cells, among which the choice lies.
        depth = np.sqrt(np.where(known, errors - low, 0) / (high - low or 1))
        shades = colour_ramp(theme.accent, pale)[np.round(255 * depth).astype(int)]
        rows, columns = errors.shape
        drawing.image(np.where(known, shades, QColor(theme.paper).rgb()), -0.5, columns - 0.5, -0.5, rows - 0.5)
        for row, column in np.argwhere(known).tolist():
            ink = text_colour_on(QColor(int(shades[row, column])).name())
            drawing.text((column, row), written(errors[row, column]), ink, scale=_CELL_TEXT_SCALE)
        ticks = tuple(written(low + share * (high - low)) for share in (0, 0.25, 1))
        title = f"CV {result.quantity}, %" if result.metric.is_share else f"CV {result.quantity}"
        return [LegendEntry(title, bar=(theme.accent, blend(theme.accent, pale, 0.5), pale), ticks=ticks)]

    def _draw_curve(self, plot: Plot, result: ModelSelectionResult) -> None:
        if (curve := result.curve(along_c=plot is self.c_curve)) is None:
            return
        theme, drawing, xs, middle = self.theme, plot.drawing, curve.values, curve.validation
        with drawing.series("validation"):
            drawing.band(xs, middle - curve.standard_error, middle + curve.standard_error, theme.colour(0))
        entries = [
            draw_series(drawing, xs, middle, "CV ± 1 standard error", theme.colour(0), "circle", key="validation"),
            draw_series(drawing, xs, curve.training, "Training", theme.colour(1), "square", "dashed", key="training"),
        ]
        for place, x, y in zip(curve.places, xs, middle, strict=True):
            if result.recommends and place == result.choice():
                drawing.markers([(x, y)], star := Marker("star", 13, theme.colour(4), theme.ink, 1.0))
                entries.append(LegendEntry("Best", star))
            if result.is_in_use(place, self.document):
                drawing.reference_line(theme.ink, x=x)
                entries.append(LegendEntry("In use", line=theme.ink, dash="dotted", width=1.4))
            if place == self._hovered:
                drawing.reference_line(theme.warning, x=x, dash="solid")
        plot.axis["left"].percent = result.metric.is_share
        name = "C" if plot is self.c_curve else result.parameter_title
        label = f"{name}, at {describe_choice(curve.held)}" if curve.held else name
        plot.set_labels(label, result.quantity[0].upper() + result.quantity[1:])
        plot.set_ticks("bottom", numbered_ticks(np.log10(xs), xs))
        plot.set_legend(entries)
        plot.fit_view()

    def _place_on(self, plot: Plot, x: float) -> CellIndex | None:
        result = self.result
        if not isinstance(result, ModelSelectionResult) or (curve := result.curve(plot is self.c_curve)) is None:
            return None
        return curve.places[int(np.abs(np.log(curve.values / x)).argmin())]

    def _is_scored(self, place: CellIndex | None) -> bool:
        result = self.result
        return place is not None and isinstance(result, ModelSelectionResult) and result.cells.get(place) is not None

    def _hover(self, place: CellIndex | None) -> None:
        if (place := place if self._is_scored(place) else None) != self._hovered:
            self._hovered = place
            self.refresh_options()
            self.redraw()

    def _adopt(self, place: CellIndex | None) -> None:
        if place is None or not self._is_scored(place) or not isinstance(result := self.result, ModelSelectionResult):
            return
        if not result.recommends:
            self.store.refused.emit("This grid is of a subsample, so it offers no setting for the whole table.")
        elif not result.is_in_use(place, self.document):
            self.store.edit("Adopt settings", partial(result.adopted, place))
        self._hover(None)

    def _drop_stale_metric(self) -> None:
        if self.store.view_state.lab != self.name or not self.options:  # closed, but not yet deleted
            return
        metric = METRICS.get(self.options[METRIC.name])
        if metric is not None and metric.task is not self.document.settings.task:
            self.set_option(METRIC.name, METRIC.default)


def _cell_text(value: float) -> str:
    """Short enough for a cell: 0.6214 is written .621."""
    if 0.01 <= abs(value) < 0.9995:
        return f"{value:.3f}".replace("0.", ".").replace("-", "−")
    return format_number(value, 3 if 0.01 <= abs(value) < 1e5 else 2)


VIEW = ModelSelectionView
