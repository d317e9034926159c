"""The confusion matrix, with each class's recall beside it and its precision below."""

import numpy as np
from PySide6.QtGui import QColor

from ....engine.base.arrays import Ints
from ....engine.base.formatting import format_percent
from ....engine.base.wording import format_count, quote
from ....engine.labs.models.evaluation_classes import ClassEvaluation
from ....engine.labs.models.evaluation_result import format_total
from ...plots.legend import text_colour_on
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
_SMALLEST_TEXT = 0.55  # as a scale; below it the colours and the tooltips must do
_CHARACTER_WIDTH, _LINE_HEIGHT = 7.2, 14.0  # in pixels, at a zoom and a scale of 1


class ConfusionMatrix:
    """Draws on a plot, with text sized to the cells. True class i lies at y = -i, and predicted class j at x = j."""

    def __init__(self, plot: Plot, result: ClassEvaluation) -> None:
        self._plot, self._result, self._size = plot, result, len(result.labels)
        self._names = [result.name(label) for label in result.labels]
        # The room is estimated from the widget, in characters and lines, since the frame depends on the labels.
        columns = plot.width() / (_CHARACTER_WIDTH * plot.theme.zoom)
        lines = plot.height() / (_LINE_HEIGHT * plot.theme.zoom) - 4.5
        self._name_length = int(np.clip(columns / 5, 9, 16))
        columns -= 6 + max(8, min(max(map(len, self._names)), self._name_length))
        self._has_margins = columns > 7 + 2.6 * self._size and lines > 0.65 * (self._size + 1)
        self._cell_width = max((columns - 7 * self._has_margins) / self._size, 0.1)
        self._margin = max(7 / self._cell_width, 0.4), min(1.0, self._size / 5)
        self._cell_height = lines / (self._size + self._margin[1] * self._has_margins)

    def draw(self, selected: Ints, title: str) -> None:
        plot, size, (width, height) = self._plot, self._size, self._margin if self._has_margins else (0.0, 0.0)
        self._draw_cells()
        self._outline(selected)
        bottom = [(float(j), shortened(name, max(2, int(self._cell_width)))) for j, name in enumerate(self._names)]
        left = [(-float(i), shortened(name, self._name_length)) for i, name in enumerate(self._names)]
        if self._has_margins:
            x, y = size - 0.5 + width / 2, 0.5 - size - height / 2
            self._draw_margins(x, y)
            bottom, left = [*bottom, (x, "Recall")], [*left, (y, "Precision")]
        plot.set_ticks("bottom", bottom)
        plot.set_ticks("left", left)
        plot.fit_view((-0.5, size - 0.5 + width), (0.5 - size - height, 0.5))
        plot.set_legend([], title)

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

    def _text_scale(self, characters: float, largest: float) -> float:
        return min(largest, self._cell_width / characters, self._cell_height)

    def _draw_cells(self) -> None:
        drawing, theme, result, size = self._plot.drawing, self._plot.theme, self._result, self._size
        scale = self._text_scale(1.2 * max(map(len, map(format_total, result.confusion.flat))) + 0.8, 1.25)
        names_outcomes = size == 2 and result.held_out.is_binary and self._cell_width > 15 and self._cell_height > 3.2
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
                drawing.text((j, -i), format_total(count), ink, (0.5, 0.9), 1.5, bold=True)
                drawing.text((j, -i), outcome if count != 1 else outcome[:-1], ink, (0.5, 0.0))
            elif scale >= _SMALLEST_TEXT and (count or size <= 4):
                drawing.text((j, -i), format_total(count), ink, scale=scale, bold=bool(count) and i != j)
        drawing.image(shades[::-1], -0.5, size - 0.5, 0.5 - size, 0.5)
        for edge in np.arange(size) + 0.5:
            drawing.line([(edge, 0.5), (edge, 0.5 - size)], theme.line, 0.8)
            drawing.line([(-0.5, -edge), (size - 0.5, -edge)], theme.line, 0.8)

    def _draw_margins(self, x: float, y: float) -> None:
        drawing, result, whole = self._plot.drawing, self._result, self._cell_width < 7
        scale = self._text_scale(5.2 if whole else 7, 1.0)
        for index, (recall, precision) in enumerate(zip(result.recall, result.precision, strict=True)):
            drawing.text((x, -index), format_percent(recall), scale=scale)
            rounded = 1.0 if precision == 1 else min(precision, 0.99)  # 100% is for a class without errors
            text = f"{rounded:.0%}" if whole and precision >= 0 else format_percent(precision)
            drawing.text((index, y), text, scale=scale)

    def _outline(self, selected: Ints) -> None:
        """Mark the selected cells, where the selection consists of whole cells."""
        counts = self._result.confusion_of(selected)
        if ((counts > 0) & ~np.isclose(counts, self._result.confusion, rtol=1e-12, atol=0)).any():
            return
        for i, j in np.argwhere(counts).tolist():
            self._plot.drawing.line(np.add(_SQUARE, (j, -i)), self._plot.theme.ink, 2.4 if self._size < 8 else 1.6)
