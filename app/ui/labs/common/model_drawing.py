"""Drawing a model that a lab has fitted for itself."""

from ....engine.labs.common.model_picture import ModelPicture
from ...plots.drawing import Drawing
from ...plots.legend import LegendEntry
from ...theme import blend


def draw_background(drawing: Drawing, picture: ModelPicture) -> list[LegendEntry]:
    """Draw a classifier's tinted regions and margins, or a regression's tube."""
    theme = drawing.theme
    if picture.regions is not None:
        drawing.tint(picture.regions)
        drawing.line(picture.regions.margins, theme.muted, 1.3, "dashed", auto_range=False)
        return (
            [LegendEntry("f = ±1", line=theme.muted, dash="dashed", width=1.3)] if len(picture.regions.margins) else []
        )
    if picture.epsilon is None:
        return []
    lower, upper = picture.tube_edge(-1), picture.tube_edge(1)
    drawing.band(lower[:, 0], lower[:, 1], upper[:, 1], theme.colour(0), 0.16, auto_range=False)
    return [LegendEntry("Tube, ±ε", patch=blend(theme.paper, theme.colour(0), 0.25))]


def draw_model(drawing: Drawing, picture: ModelPicture, name: str = "") -> list[LegendEntry]:
    """Draw the background and the outline. The legend calls the outline `name`."""
    entries = draw_background(drawing, picture)
    return [draw_outline(drawing, picture, name, drawing.theme.ink, "solid"), *entries]


def draw_outline(
    drawing: Drawing, picture: ModelPicture, name: str, colour: str, dash: str, key: str = ""
) -> LegendEntry:
    """Draw a classifier's boundary, and the curve of f where there is one. With a `key`, the legend can hide it."""
    with drawing.series(key):
        for outline in (picture.curve, None if picture.regions is None else picture.regions.boundary):
            if outline is not None:
                drawing.line(outline, colour, 2.6, dash, auto_range=False)
    return LegendEntry(name, line=colour, dash=dash, width=2.6, key=key)
