"""Draw all the binary classifiers of a multiclass model together."""

import numpy as np

from ....engine.base.arrays import Ints
from ....engine.labs.models.multiclass import MulticlassResult
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...plots.plot import Plot
from ...theme import Theme, blend

# What a cell's numbers count, and the name of an undecided cell.
_COUNTS = {
    "ovo": ("Votes for", "Tie"),
    "ovr": ("Signs of f for", "Undecided"),
    "ecoc": ("Matching bits for", "Tie"),
}
_SIDE_WIDTH = 3.6


def draw_boundaries(plot: Plot, result: MulticlassResult, labels: list[int], chosen: int | None) -> None:
    """Draw each boundary with the colour of the class on either side. `labels` are the classes in the document."""
    theme, drawing, picture, strategy = plot.theme, plot.drawing, result.picture, result.model.settings.multiclass
    counted, undecided = _COUNTS[strategy]
    drawing.tint(picture.regions)
    with drawing.series("undecided"):
        drawing.fill(picture.undecided, theme.ink, 0.22, auto_range=False)
        drawing.fill(picture.undecided, theme.ink, 0.55, hatched=True, auto_range=False)
    drawing.classes(result.document.points, result.document.labels, 0.7 * point_size(len(result.document)))
    if len(picture.boundaries) < len(result.names):
        drawing.line(picture.regions.boundary, theme.muted, 1.4)
    with drawing.series("boundaries"):
        for index in sorted(picture.boundaries, key=lambda index: index == chosen):
            boundary, code, strength = picture.boundaries[index], result.model.code[index], 1.0
            if chosen is not None and index != chosen:
                strength = 0.3
            for side, line in ((-1, boundary.negative_side), (1, boundary.positive_side)):
                colour = blend(theme.paper, _colour_of_side(theme, code, side, labels), strength)
                drawing.line(line, colour, _SIDE_WIDTH)
            drawing.line(boundary.middle, blend(theme.paper, theme.ink, strength), 1.0)
    with drawing.series("votes"):
        for cell in picture.cells:
            text = " ".join("−+"[v] for v in cell.votes) if strategy == "ovr" else " : ".join(map(str, cell.votes))
            drawing.text(cell.place, text, scale=1.15, bold=True, background=True)
    entries = [
        LegendEntry("f = 0, with each side's colour", line=theme.ink, width=1.4, key="boundaries"),
        LegendEntry(undecided, patch=theme.ink, hatched=True, key="undecided"),
    ]
    entries = entries if picture.boundaries else entries[1:]
    plot.set_legend(entries, f"{counted} {' : '.join(map(str, result.model.classes))}" if picture.cells else "")
    plot.show_view(picture.view, picture.equal_axes)


def _colour_of_side(theme: Theme, code: Ints, side: int, labels: list[int]) -> str:
    """That of the class on this side of a binary classifier, or grey where there are several."""
    (classes,) = np.nonzero(code == side)
    return theme.colour(labels[classes[0]]) if len(classes) == 1 else blend(theme.paper, theme.muted, 0.45)
