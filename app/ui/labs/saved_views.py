"""Reads a `SavedView`, leaving out whatever this version does not know."""

import contextlib
from typing import Any

from ...engine.base.errors import SvmLabError
from ...engine.document.saved_view import SavedView
from ...engine.labs import LABS, Lab
from ...engine.svm.lambda_conventions import CONVENTIONS
from ..view_state import DEFAULT_LAYERS

# The fields that a `SavedView` and the `ViewState` have in common, with the same meaning.
SHARED_FIELDS = ("solution_hidden", "shown_plot", "hidden_curves")


def lab_and_options(view: SavedView) -> tuple[Lab | None, dict[str, Any]]:
    """The view's lab, or None, and a value for each of its options: the view's if it is valid, or else the default."""
    if view.lab is None or view.lab not in LABS:
        return None, {}
    lab = LABS[view.lab]
    options = lab.options({})
    for name, value in view.options.items():
        with contextlib.suppress(SvmLabError):
            options[name] = lab.options({name: value})[name]
    return lab, options


def view_state_fields(view: SavedView) -> dict[str, Any]:
    """The fields of a `ViewState` that the view sets, apart from the lab."""
    return {
        "layers": DEFAULT_LAYERS if view.layers is None else view.layers,
        "convention": view.convention if view.convention in CONVENTIONS else SavedView().convention,
        **{name: getattr(view, name) for name in SHARED_FIELDS},
    }
