"""The confusion matrix, with each class's recall beside it and its precision below."""

import numpy as np
from PySide6.QtGui import QColor

from ....engine.base.arrays import Ints
from ....engine.base.formatting import format_percent
from ....engine.base.wording import format_count, quote
from ....engine.labs.machines.evaluation_classes import ClassEvaluation
from ...plots.legend import LegendEntry, text_colour_on
from ...plots.plot import Plot
from ...theme import blend
from .evaluation_features import shortened

Cell = tuple[int | None, int | None]  # the true and the predicted class; None in the margins

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
_OUTCOMES = {
    (True, True): "true positives",
    (True, False): "false negatives",
    (False, True): "false positives",
    (False, False): "true negatives",
}
_TEXT_SCALES = ((4, 1.25), (7, 1.0), (12, 0.85), (18, 0.62))  # by the number of rows that must fit
_CHARACTERS_ACROSS = 56


class ConfusionMatrix:
    """Draws on a plot. True class i lies at y = -i, and predicted class j at x = j."""

    def __init__(self, plot: Plot, result: ClassEvaluation) -> None:
        self._plot, self._result, self._size = plot, result, len(result.labels)
        self._margin_width = max(0.6, self._size / 6)

    def draw(self, selected: Ints, title: str, has_room: bool) -> None:
        plot, size, theme = self._plot, self._size, self._plot.theme
        rows_to_fit = size if has_room else 2.2 * size
        scale = next((scale for most, scale in _TEXT_SCALES if rows_to_fit <= most), 0.0)
        self._draw_cells(scale, names_outcomes=has_room and size == 2 and self._result.held_out.is_binary)
        if scale:
            self._draw_margins(min(scale, 1.0), has_room)
        self._outline(selected)
        names = [self._result.name(label) for label in self._result.labels]
        across = max(2, _CHARACTERS_ACROSS // (size + 1) // (1 if has_room else 2))
        bottom = [(float(j), shortened(name, across)) for j, name in enumerate(names)]
        left = [(-float(i), shortened(name, 14)) for i, name in enumerate(names)]
        margin_x, margin_y = self._margin_centre
        plot.set_ticks("bottom", [*bottom, (margin_x, "Recall")] if scale else bottom)
        plot.set_ticks("left", [*left, (margin_y, "Precision")] if scale else left)
        right, low = (2 * margin_x - size + 0.5, 2 * margin_y + size - 0.5) if scale else (size - 0.5, 0.5 - size)
        plot.fit_view((-0.5, right), (low, 0.5))
        patches = (("Correct", theme.accent), ("Errors", theme.warning))
        plot.set_legend([LegendEntry(text, patch=blend(theme.paper, colour, 0.6)) for text, colour in patches], title)

    def cell_at(self, x: float, y: float) -> Cell:
        true, predicted = (max(round(place), 0) for place in (-y, x))
        labels = self._result.labels
        return labels[true] if true < self._size else None, labels[predicted] if predicted < self._size else None

    def describe(self, cell: Cell) -> str:
        result, (true, predicted) = self._result, cell
        rows = format_count(len(result.rows_of(true, predicted)), "row")
        if true is not None and predicted is not None:
            return f"{rows} of class {quote(result.name(true))}, predicted as {quote(result.name(predicted))}."
        if true is not None:
            share = format_percent(result.recall[result.labels.index(true)])
            return f"The recall of {quote(result.name(true))} is {share}: {rows} missed."
        if predicted is not None:
            share = format_percent(result.precision[result.labels.index(predicted)])
            return f"The precision of {quote(result.name(predicted))} is {share}: {rows} wrongly predicted as it."
        return f"{rows} misclassified."

    @property
    def _margin_centre(self) -> tuple[float, float]:
        return self._size - 0.5 + self._margin_width / 2, 0.5 - self._size - min(1.0, self._size / 5) / 2

    def _draw_cells(self, scale: float, names_outcomes: bool) -> None:
        drawing, theme, result, size = self._plot.drawing, self._plot.theme, self._result, self._size
        shades = np.full((size, size), QColor(theme.paper).rgb(), dtype=np.uint32)
        for (i, j), count in np.ndenumerate(result.confusion):
            shade = theme.paper
            if count:  # the root keeps a single error visible beside hundreds of correct rows
                depth = 0.12 + 0.7 * (count / result.confusion[i].sum()) ** 0.5
                shade = blend(theme.paper, theme.accent if i == j else theme.warning, round(float(depth), 2))
                shades[i, j] = QColor(shade).rgb()
            ink = text_colour_on(shade) if count else theme.muted
            if names_outcomes:
                outcome = _OUTCOMES[result.labels[i] == result.positive, result.labels[j] == result.positive]
                drawing.text((j, -i), f"{count:,}", ink, (0.5, 0.9), 1.5, bold=True)
                drawing.text((j, -i), outcome if count != 1 else outcome[:-1], ink, (0.5, 0.0))
            elif scale and (count or size <= 4):
                drawing.text((j, -i), f"{count:,}", ink, scale=scale, bold=bool(count) and i != j)
        drawing.image(shades[::-1], -0.5, size - 0.5, 0.5 - size, 0.5)
        for edge in np.arange(size) + 0.5:
            drawing.line([(edge, 0.5), (edge, 0.5 - size)], theme.line, 0.8)
            drawing.line([(-0.5, -edge), (size - 0.5, -edge)], theme.line, 0.8)

    def _draw_margins(self, scale: float, has_room: bool) -> None:
        drawing, result, (x, y) = self._plot.drawing, self._result, self._margin_centre
        whole = self._size > (7 if has_room else 3)
        for index, (recall, precision) in enumerate(zip(result.recall, result.precision, strict=True)):
            drawing.text((x, -index), format_percent(recall), scale=scale)
            rounded = 1.0 if precision == 1 else min(precision, 0.99)  # 100% is for a class without errors
            text = f"{rounded:.0%}" if whole and precision >= 0 else format_percent(precision)
            drawing.text((index, y), text, scale=scale)

    def _outline(self, selected: Ints) -> None:
        """Mark the selected cells, where the selection consists of whole cells."""
        counts = self._result.confusion_of(selected)
        if ((counts > 0) & (counts < self._result.confusion)).any():
            return
        for i, j in np.argwhere(counts).tolist():
            self._plot.drawing.line(np.add(_SQUARE, (j, -i)), self._plot.theme.ink, 2.4 if self._size < 8 else 1.6)
