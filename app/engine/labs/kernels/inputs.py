"""The inputs that the kernel receives, at the document's points and at other places in the plane."""

import numpy as np

from ...base.arrays import Floats
from ...document.document import Document
from ...scene.field import Viewport
from ..lab import LabInput, UnsuitablePoints

_MAX_GRID_CELLS = 4e6  # grid points times columns


def require_planar_inputs(lab_input: LabInput) -> None:
    """Raise `UnsuitablePoints` unless both axes are inputs of the kernel, and there are points to compare."""
    if lab_input.document.settings.task.is_regression:
        raise UnsuitablePoints("This lab needs both axes as inputs, and in regression one of them is the target.")
    if lab_input.document.on_line:
        raise UnsuitablePoints("This lab needs points in a plane, and these lie on the line of one feature.")
    lab_input.require_points(2)


def scale_inputs(document: Document, inputs: Floats) -> Floats:
    """Apply the document's feature scaling."""
    scaling = document.sample.scaling
    assert scaling is not None
    return scaling.apply(inputs)


def kernel_inputs_at(document: Document, places: Floats) -> Floats:
    """Return the kernel's scaled inputs at places in the plane."""
    return scale_inputs(document, document.inputs_at(places))


def grid_over(document: Document, view: Viewport, cell: float) -> tuple[Floats, Floats, Floats]:
    """Return the xs and ys of a grid, and its places row by row. It is coarser where there are many columns."""
    least = np.sqrt(view.width * view.height * document.sample.X.shape[1] / _MAX_GRID_CELLS)
    xs, ys = view.grid(max(cell, float(least)))
    return xs, ys, np.column_stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))])
