"""Evaluating a model that a lab has trained over the visible part of the plane."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats
from ...document.document import Document
from ...runtime.work import Work
from ...scene.field import Regions, Viewport, cost_per_point, grid_values, regions_of
from ...svm.model import Model

_MAX_GRID_COST = 8e6  # grid points times `cost_per_point`


@dataclass(frozen=True, eq=False)
class ModelPicture:
    """A model over a view: its regions, or its curve and the width of any tube. A classifier on a line has both."""

    regions: Regions | None = None
    curve: Floats | None = None  # rows of (x, f)
    epsilon: float | None = None

    def tube_edge(self, side: int) -> Floats:
        """Rows of (x, f + side * epsilon)."""
        assert self.curve is not None and self.epsilon is not None
        return np.column_stack([self.curve[:, 0], self.curve[:, 1] + side * self.epsilon])


def render_regions(
    model: Model, document: Document, view: Viewport, *, margins: bool = False, cell: float = 5.0
) -> Work[Regions]:
    """Find a classifier's regions and boundary on a grid whose points are `cell` pixels apart."""
    values = yield from grid_values(model, document, *view.grid(cell))
    return regions_of(model, document, view, values, margins=margins)


def render_model(model: Model, document: Document, view: Viewport, cell: float = 4.0) -> Work[ModelPicture]:
    """Picture a model of either task, with any margins or tube. The grid is coarser for an expensive model."""
    has_margins = model.settings.loss_function.has_svm_dual
    curve = None
    if model.task.is_regression or (document.on_line and len(model.classes) == 2):
        xs = view.grid(cell / 2)[0]
        curve = np.column_stack([xs, model.decision_values(inputs_along(document, xs))[:, 0]])
    if model.task.is_regression:
        return ModelPicture(curve=curve, epsilon=model.settings.epsilon if has_margins else None)
    cell = max(cell, math.sqrt(view.width * view.height * cost_per_point(model) / _MAX_GRID_COST))
    return ModelPicture((yield from render_regions(model, document, view, margins=has_margins, cell=cell)), curve)


def inputs_along(document: Document, xs: Floats, height: float = 0.0) -> Floats:
    """The model's inputs at points on a horizontal line of the plane."""
    return document.inputs_at(np.column_stack([xs, np.full(len(xs), height)]))


def without_rows(document: Document) -> Document:
    """The document's columns and classes alone: enough to render a model, and cheap to pickle with a result."""
    return replace(document.removed(np.arange(len(document))), test=None)
