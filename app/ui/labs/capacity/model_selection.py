"""The heat map of cross-validation errors. Pointing previews a cell, and a click adopts it."""

import numpy as np
from PySide6.QtGui import QColor

from ....engine.base.formatting import format_number, format_percent
from ....engine.labs.capacity.model_selection import COSTS, CRITERIA, CellIndex, ModelSelectionResult, varied_parameters
from ...plots.drawing import colour_ramp
from ...plots.legend import LegendEntry, text_colour_on
from ...plots.markers import Marker
from ...store import CanvasStyle
from ...theme import blend
from ..view import LabView

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
# Each criterion has its own corner of a cell, since several may choose the same one.
_MARKS = (("star", (-0.4, 0.28)), ("square", (0.39, 0.3)), ("down", (0.39, -0.26)), ("circle", (-0.39, -0.3)))


class ModelSelectionView(LabView):
    """The view of the model selection lab."""

    name = "model-selection"
    prompt = "Point at the lower left (underfit) and upper right (overfit). Click a cell to adopt it."

    def build(self) -> None:
        self._hovered: CellIndex | None = None
        self.map = self.add_plot(0, 0, "C", "γ")
        self.map.hovered.connect(lambda x, y: self._hover((round(y), round(x))))
        self.map.pointer_left.connect(lambda: self._hover(None))
        self.map.pressed.connect(self._adopt)

    def hidden_options(self) -> set[str]:
        return set() if len(varied_parameters(self.document.settings)) > 1 else {"parameter"}

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=self._hovered is None)

    def show_result(self, result: ModelSelectionResult) -> None:
        theme, drawing, errors = self.theme, self.map.drawing, result.scores()
        entries = self._draw_cells(result)
        for (criterion, title), (shape, corner), colour in zip(CRITERIA.items(), _MARKS, (4, 2, 3, 6), strict=True):
            if (place := result.choice(criterion)) is not None:
                marker = Marker(shape, 10 if shape == "star" else 7.5, theme.colour(colour), theme.ink, 1.2)
                drawing.markers([np.add(place[::-1], corner)], marker)
                entries.append(LegendEntry(f"{title} picks", marker))
        if failed := [place[::-1] for place, cell in result.cells.items() if cell is None]:
            cross = Marker("cross", 9, None, theme.muted, 1.5)
            drawing.markers(failed, cross)
            entries.append(LegendEntry("No optimum reached", cross))
        for place in result.cells:
            if all(self.document.settings.value_of(k) == v for k, v in result.settings_to_adopt(place).items()):
                drawing.line(_SQUARE + place[::-1], theme.ink, 2.6)
                entries.append(LegendEntry("In use", Marker("square", 11, None, theme.ink, 2.0)))
        if (place := self._hovered) is not None and (regions := result.regions(place, self.canvas.visible_area())):
            drawing.line(_SQUARE + place[::-1], theme.warning, 2.6)
            self.underlay.regions(regions, 2.4)
            text = f"{result.describe(place)}: CV error {format_percent(errors[place])}"
            self.add_canvas_legend_entry(LegendEntry(text, line=theme.ink, width=2.4))
        self.map.set_legend(entries)
        self.map.set_labels("C", result.parameter_title or "This kernel has no parameter to vary")
        self.map.set_ticks("bottom", [(column, format_number(cost)) for column, cost in enumerate(COSTS)])
        self.map.set_ticks("left", [(row, format_number(v)) for row, v in enumerate(result.values) if result.parameter])
        self.map.fit_view((-0.5, len(COSTS) - 0.5), (-0.5, len(result.values) - 0.5))

    def _draw_cells(self, result: ModelSelectionResult) -> list[LegendEntry]:
        theme, drawing, errors = self.theme, self.map.drawing, result.scores()
        known, pale = np.isfinite(errors), blend(theme.paper, theme.accent, 0.06)
        if not known.any():
            return []
        low, high = float(errors[known].min()), float(errors[known].max())

        def written(error: float) -> str:
            # The best cells need their decimal, or the least would look no better than its neighbours.
            return f"{100 * error:.{int(error < 0.0995 or error < low + 0.02 or high - low < 0.05)}f}"

        # The root spends most of the shades on the good cells, among which the choice lies.
        depth = np.sqrt(np.where(known, errors - low, 0) / (high - low or 1))
        shades = colour_ramp(theme.accent, pale)[np.round(255 * depth).astype(int)]
        drawing.image(
            np.where(known, shades, QColor(theme.paper).rgb()), -0.5, len(COSTS) - 0.5, -0.5, len(errors) - 0.5
        )
        for row, column in np.argwhere(known).tolist():
            ink = text_colour_on(QColor(int(shades[row, column])).name())
            drawing.text((column, row), written(errors[row, column]), ink)
        ticks = tuple(written(low + share * (high - low)) for share in (0, 0.25, 1))
        return [
            LegendEntry(
                "Cross-validation (CV) error, %", bar=(theme.accent, blend(theme.accent, pale, 0.5), pale), ticks=ticks
            )
        ]

    def _ready(self, place: CellIndex | None) -> bool:
        result = self.result
        return place is not None and isinstance(result, ModelSelectionResult) and result.cells.get(place) is not None

    def _hover(self, place: CellIndex | None) -> None:
        if (place := place if self._ready(place) else None) != self._hovered:
            self._hovered = place
            self.refresh_options()
            self.redraw()

    def _adopt(self, x: float, y: float) -> None:
        if self._ready(place := (round(y), round(x))) and isinstance(result := self.result, ModelSelectionResult):
            self.store.set("Adopt settings", **result.settings_to_adopt(place))
            self._hover(None)


VIEW = ModelSelectionView
