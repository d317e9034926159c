"""The Bayes decision boundary of the distribution that an example was drawn from."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..data.bayes import Mixture, bayes_error
from ..data.generators import GENERATORS
from ..document.document import Document
from .field import Viewport, contour, join_lines

_CELL_PIXELS = 5.0


class BayesBoundary(NamedTuple):
    """Where the most probable class changes, and the error rate of predicting that class."""

    lines: Floats
    error: float


def has_bayes_boundary(document: Document) -> bool:
    origin = document.origin
    if origin is None or origin.noise <= 0 or GENERATORS[origin.generator].mixture is None:
        return False
    return document.settings.task.is_classification and document.inputs == document.axes == (0, 1)


def bayes_boundary(document: Document, view: Viewport) -> BayesBoundary | None:
    origin = document.origin
    if origin is None or not has_bayes_boundary(document):
        return None
    return _trace(GENERATORS[origin.generator].mixture, origin.noise, view)


@lru_cache(maxsize=2)  # a drag changes neither the distribution nor the view
def _trace(mixture: Mixture, noise: float, view: Viewport) -> BayesBoundary:
    xs, ys = view.grid(_CELL_PIXELS)
    with np.errstate(all="ignore"):
        logs = mixture.log_joint(xs, ys, noise)
        leads = [logs[..., k] - np.delete(logs, k, axis=-1).max(axis=-1) for k in range(logs.shape[-1] - 1)]
    return BayesBoundary(join_lines([contour(xs, ys, lead, 0.0) for lead in leads]), bayes_error(mixture, noise))
