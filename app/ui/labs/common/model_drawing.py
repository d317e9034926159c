"""Drawing a model that a lab has fitted for itself."""

from ....engine.labs.common.model_picture import ModelPicture
from ...plots.drawing import Drawing
from ...plots.legend import LegendEntry
from ...theme import blend


def draw_ground(drawing: Drawing, sketch: ModelPicture) -> list[LegendEntry]:
    """Its tint and margins, or its tube."""
    theme = drawing.theme
    if sketch.regions is not None:
        drawing.tint(sketch.regions)
        drawing.line(sketch.regions.margins, theme.muted, 1.3, "dashed", auto_range=False)
        return [LegendEntry("f = ±1", line=theme.muted, dash="dashed", width=1.3)] * bool(len(sketch.regions.margins))
    if sketch.epsilon is None:
        return []
    lower, upper = sketch.tube_edge(-1), sketch.tube_edge(1)
    drawing.band(lower[:, 0], lower[:, 1], upper[:, 1], theme.colour(0), 0.16, auto_range=False)
    return [LegendEntry("Tube, ±ε", patch=blend(theme.paper, theme.colour(0), 0.25))]


def draw_sketch(drawing: Drawing, sketch: ModelPicture, name: str = "") -> list[LegendEntry]:
    """All of it. The legend calls its boundary or curve `name`."""
    keys = draw_ground(drawing, sketch)
    return [draw_outline(drawing, sketch, name, drawing.theme.ink, "solid"), *keys]


def draw_outline(drawing: Drawing, sketch: ModelPicture, name: str, colour: str, dash: str) -> LegendEntry:
    """Its boundary or curve alone."""
    drawing.line(
        sketch.curve if sketch.regions is None else sketch.regions.boundary, colour, 2.2, dash, auto_range=False
    )
    return LegendEntry(name, line=colour, dash=dash, width=2.2)
