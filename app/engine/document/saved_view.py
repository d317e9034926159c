"""How a document is shown: what a saved document and a lesson's step keep beside the points."""

import contextlib
import math
from typing import Any

import msgspec

ALL_PLOTS = "all"  # as `shown_plot`: all of a lab's plots, side by side


class SavedView(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The open lab and the choices of what to draw. It may name a lab or an option that this version lacks."""

    lab: str | None = None  # None for the workbench
    options: dict[str, Any] = {}  # the lab's; those left out have their defaults
    zoom: tuple[float, float, float, float] | None = None  # left, right, bottom, top; None fits the points
    layers: frozenset[str] | None = None  # None for the default layers
    convention: str = "mean"  # the form in which λ is written
    solution_hidden: bool = False
    shown_plot: str | None = None  # None for the plot that the lab opens on
    hidden_curves: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.zoom is not None:
            left, right, bottom, top = self.zoom
            if not (0 < right - left < math.inf and 0 < top - bottom < math.inf):
                raise ValueError("zoom should be left, right, bottom and top, with left < right and bottom < top")

    def changed(self, **changes: Any) -> "SavedView":
        return msgspec.structs.replace(self, **changes)


def to_stored_view(view: SavedView) -> dict[str, Any]:
    """The view as plain JSON values, in an order that is the same at every save."""
    stored: dict[str, Any] = msgspec.to_builtins(view, order="deterministic")
    return stored


def from_stored_view(stored: Any) -> SavedView:
    """Read any JSON value. A field that is unknown or invalid keeps its default, since a view is never worth a file."""
    valid = {}
    for name, value in stored.items() if isinstance(stored, dict) else ():
        with contextlib.suppress(msgspec.ValidationError):
            msgspec.convert({name: value}, SavedView)
            valid[name] = value
    return msgspec.convert(valid, SavedView)
