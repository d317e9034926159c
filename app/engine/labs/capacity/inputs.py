"""What the capacity labs take from a document: its drawn columns, exact settings, and ranges to sweep."""

from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...data.scaling import Scaling
from ...document.document import Document
from ...losses.hinge import HINGE
from ...solvers.auto import AUTO
from ...svm.settings import Settings
from ..lab import LabInput

NONSTANDARD_SVM_NOTE = "This lab uses the hinge loss and a bias, unlike the workbench."
_EXACT_SETTINGS: dict[str, Any] = {
    "solver": AUTO.name,
    "loss": HINGE.name,
    "fit_intercept": True,
    "max_iter": None,
    "probability": False,
    "threshold": 0.0,
}


def drawn_columns(document: Document) -> list[int]:
    """The columns of the document's training set that the two axes show."""
    return [document.input_column(axis) for axis in (0, 1)]


def plane_positions(document: Document, X: Floats) -> Floats:
    """Where rows of the training set's columns lie on the canvas. With one feature, they lie on the horizontal axis."""
    places = X[:, drawn_columns(document)]
    return np.column_stack([places[:, 0], np.zeros(len(X))]) if document.on_line else places


def plane_scaling(document: Document) -> Scaling:
    """The document's scaling of the two drawn columns."""
    scaling, columns = document.sample.scaling, drawn_columns(document)
    assert scaling is not None
    return Scaling(scaling.offset[columns], scaling.spread[columns])


def unscale(scaling: Scaling, places: Floats) -> Floats:
    """Map scaled points back to the user's units."""
    return places * scaling.spread + scaling.offset


def exact_settings(settings: Settings) -> Settings:
    """Ask for the optimum of the hinge loss with a bias, which the bounds are about, whatever the workbench runs."""
    return settings.changed(**_EXACT_SETTINGS)


def exact_fingerprint(lab_input: LabInput, **fixed: Any) -> tuple[Any, ...]:
    """A cache key that is independent of the settings in `fixed`, and of those that `exact_settings` overrides."""
    return lab_input.fingerprint(**_EXACT_SETTINGS | fixed)


def is_standard_svm(settings: Settings) -> bool:
    """Whether the workbench poses the same problem as `exact_settings`."""
    return settings.loss_function.has_svm_dual and settings.fit_intercept
