"""The words around the canvas: its title, the labels and ticks of its axes, and the names of the classes."""

import textwrap
from typing import NamedTuple

import numpy as np

from ...engine.base.arrays import Floats
from ...engine.document.document import Document
from ...engine.scene.builder import Scene
from ...engine.scene.marks import region_labels
from ...engine.scene.projection import Projection
from ..plots.legend import LegendEntry
from ..plots.markers import class_marker
from ..plots.text import one_line
from ..theme import Theme

Ticks = tuple[tuple[float, str], ...]

_MAX_CLASS_ENTRIES = 16
_MAX_NAME_WIDTH = 14  # characters in a line of a class's name on the plot


class AxisCaptions(NamedTuple):
    """Ticks of None are automatic."""

    title: str
    x_label: str
    y_label: str
    x_ticks: Ticks | None = None
    y_ticks: Ticks | None = None


def caption_axes(document: Document, projection: Projection | None, is_projected: bool) -> AxisCaptions:
    if projection is not None:
        ticks = projection.y_ticks and tuple((place, _shortened(name)) for place, name in projection.y_ticks)
        return AxisCaptions(projection.title, projection.x_label, projection.y_label, None, ticks)
    if is_projected:
        return AxisCaptions("Training…", "", "", (), ())
    across, up = (document.features[axis].name for axis in document.axes)
    levels = document.axis_levels
    ticks = None if levels is None else tuple((float(place), _shortened(name)) for place, name in enumerate(levels))
    if document.on_line:
        up = "Decision value f(x)/ρ" if document.settings.task.is_novelty else "Decision value f(x)"
    return AxisCaptions(_slice_title(document), across, up, ticks)


def _slice_title(document: Document) -> str:
    if not document.is_slice:
        return ""
    if document.slice_row is not None:
        return f"Slice through row {document.slice_row + 1}"
    return "Slice at the other columns' medians" if document.loaded is None else "Slice with the other columns fixed"


def class_entries(document: Document, scene: Scene | None, theme: Theme) -> list[LegendEntry]:
    """The classes' markers. For one binary classifier, each name says whether that class is y = −1 or y = +1."""
    is_named_on_plot = scene is not None and scene.projection is not None and scene.projection.class_places
    if len(document.classes) > _MAX_CLASS_ENTRIES or is_named_on_plot:
        return []
    signs = _signs(document, scene)
    return [
        LegendEntry(_with_sign(str(name), signs.get(index, 0)), class_marker(theme, index))
        for index, name in enumerate(document.classes)
    ]


def _signs(document: Document, scene: Scene | None) -> dict[int, int]:
    if scene is not None and scene.fit is not None and scene.classifier is not None:
        model = scene.fit.model
        sides = dict(zip(model.classes, model.code[scene.classifier].tolist(), strict=True))
        return {index: sides.get(name, 0) for index, name in enumerate(document.classes)}
    if len(document.classes) == 2:
        return {0: -1, 1: 1}
    if document.loaded is None and document.classes_present == 2:
        return dict(zip(np.unique(document.labels).tolist(), (-1, 1), strict=True))
    return {}


def _with_sign(name: str, sign: int) -> str:
    if not sign:
        return name
    return f"{_shortened(name, 28)} ({'+1' if sign > 0 else '−1'})"  # the legend would cut a long name's sign off


def class_names(scene: Scene, theme: Theme, layers: frozenset[str]) -> list[tuple[Floats, str]]:
    """Names to write on the plot: beside a projection's clusters, or in regions whose tints are too many to match."""
    document = scene.request.document
    if scene.projection is not None:
        places = dict(scene.projection.class_places)
    elif scene.regions is not None and "shading" in layers and len(document.classes) > len(theme.colours):
        places = region_labels(scene.regions, document.points)
    else:
        return []
    return [
        (place, textwrap.fill(one_line(str(document.classes[label])), _MAX_NAME_WIDTH, max_lines=2, placeholder="…"))
        for label, place in places.items()
    ]


def _shortened(name: str, most: int = _MAX_NAME_WIDTH) -> str:
    return one_line(name if len(name) <= most else f"{name[: most - 1]}…")
