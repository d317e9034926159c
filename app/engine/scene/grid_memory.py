"""Updating f over a grid from one frame of a drag to the next."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Floats
from ..document.document import Document
from ..runtime.work import Work
from ..svm.model import Model
from .field import grid_values


class GridMemory:
    """Keeps the last grid. A drag changes few coefficients, and f is linear in them, so only those are evaluated."""

    def __init__(self) -> None:
        self._last: tuple[tuple[object, ...], Model, Floats] | None = None

    def values(self, model: Model, document: Document, xs: Floats, ys: Floats) -> Work[Floats]:
        """As `grid_values`, but for the rounding that builds up over the frames."""
        if model.weights is not None:
            return (yield from grid_values(model, document, xs, ys))
        held = document.values[document.slice_row].tobytes() if document.slice_row is not None else None
        plane = xs.tobytes(), ys.tobytes(), document.features, document.axes, document.inputs, held
        key = *plane, model.kernel, model.scaling.offset.tobytes(), model.scaling.spread.tobytes(), len(model.code)
        last = self._last
        if last is not None and last[0] == key and (change := _difference(model, last[1])) is not None:
            values = last[2] + (yield from grid_values(change, document, xs, ys))
        else:
            values = yield from grid_values(model, document, xs, ys)
        self._last = (key, model, values) if np.isfinite(values).all() else None
        return values


def _difference(new: Model, old: Model) -> Model | None:
    """A model whose f is that of `new` minus that of `old`, or None if it is not much smaller than `new`."""
    if not (len(old.support) and len(new.support)):
        return None
    places = np.zeros(max(old.support.max(), new.support.max()) + 1, dtype=np.int64)
    places[old.support] = np.arange(len(old.support))
    source = places[new.support]
    stayed = old.support[source] == new.support
    for before, after in zip(old.vectors.T, new.vectors.T, strict=True):
        stayed &= before[source] == after
    gone = np.ones(len(old.support), dtype=bool)
    gone[source[stayed]] = False
    change = new.coef - old.coef.take(source, axis=1) * stayed
    changed, removed = change.any(axis=0).nonzero()[0], gone.nonzero()[0]
    if 2 * (len(changed) + len(removed)) > len(new.support):
        return None
    changed = changed if len(changed) else np.zeros(1, dtype=np.int64)  # a model needs a support vector
    return replace(
        new,
        support=np.concatenate([new.support[changed], old.support[removed]]),
        vectors=np.concatenate([new.vectors[changed], old.vectors[removed]]),
        coef=np.concatenate([change[:, changed], -old.coef[:, removed]], axis=1),
        bias=new.bias - old.bias,
        support_classes=None,
    )
