"""Two or three coordinates of feature space in which f is linear: the kernel's own features, or a projection."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...runtime.work import Progress, Work
from ...svm.fit import Fit
from ...svm.model import NoticeKind
from .feature_maps import explicit_map
from .gram import finite_gram, fit_orthogonal_pca

_BLOCK = 500


@dataclass(frozen=True, eq=False, kw_only=True)
class SpaceEmbedding:
    """Coordinates in feature space, in which f = normal . p + offset."""

    names: list[str]
    coordinates: Floats
    normal: Floats
    offset: float
    variance_ratio: float | None  # the share of the variance that a projection keeps; None for an exact map


def embed(fit: Fit, inputs: Floats, fitted: Ints, dimensions: int) -> Work[SpaceEmbedding]:
    """The coordinates of `inputs`. A projection's principal components are fitted to the training rows `fitted`."""
    return _exact_space(fit, inputs, dimensions) or (yield from _projected_space(fit, inputs, fitted, dimensions))


def weight_norm(fit: Fit) -> float:
    model = fit.model
    if model.outcome.notice(NoticeKind.FLAT):
        return 0.0
    if model.weights is not None:
        return float(np.linalg.norm(model.weights))
    return math.sqrt(max(float(model.coef[0] @ (fit.decision_values[model.support, 0] - model.bias[0])), 0.0))


def _exact_space(fit: Fit, inputs: Floats, dimensions: int) -> SpaceEmbedding | None:
    """Return the coordinates under the kernel's explicit map, or None where it has more features than that."""
    model = fit.model
    found = explicit_map(model.kernel, model.scaling.apply(np.concatenate([inputs, model.vectors])))
    if found is None or len(found[0]) > dimensions:
        return None
    names, (features, vectors) = found[0], np.split(found[1], [len(inputs)])
    normal = model.coef[0] @ vectors if model.weights is None else model.weights[0]
    offset = float(model.decision_values(inputs[:1])[0, 0] - features[0] @ normal)
    missing = (0, dimensions - len(names))
    return SpaceEmbedding(
        names=names + [""] * missing[1],
        coordinates=np.pad(features, ((0, 0), missing)),
        normal=np.pad(normal, missing),
        offset=offset,
        variance_ratio=None,
    )


def _projected_space(fit: Fit, inputs: Floats, fitted: Ints, dimensions: int) -> Work[SpaceEmbedding]:
    """Project on the first principal components orthogonal to w, and lastly on w."""
    model, norm = fit.model, weight_norm(fit)
    basis, bias = model.embed(fit.sample.X[fitted]), float(model.bias[0])
    per_unit = 1 / norm if norm else 0.0
    along = (fit.decision_values[fitted, 0] - bias) * per_unit
    components = fit_orthogonal_pca(finite_gram(model.kernel, basis), along, dimensions - 1)
    blocks = []
    for first in range(0, len(inputs), _BLOCK):
        yield Progress(first / len(inputs))
        block = inputs[first : first + _BLOCK]
        height = (model.decision_values(block)[:, 0] - bias) * per_unit
        with np.errstate(all="ignore"):
            rows = model.kernel.gram(model.embed(block), basis) - np.outer(height, along)
            blocks.append(np.column_stack([components.project(rows), height]))
    on_w = float(along.var()) * len(along)
    variance_ratio = (components.eigenvalues.sum() + on_w) / (components.total + on_w) if components.total else 1.0
    sizes = (*components.eigenvalues, norm)
    titles = [*(f"Kernel PC {number}" for number in range(1, dimensions)), "w"]
    names = [name if size else "" for name, size in zip(titles, sizes, strict=True)]
    coordinates = np.concatenate(blocks)
    if model.weights is not None:  # the linear kernel is solved on centred points, but heights start at the origin
        centring = float(model.weights[0] @ model.origin)
        coordinates[:, -1] += centring * per_unit
        bias -= centring
    return SpaceEmbedding(
        names=names,
        coordinates=coordinates,
        normal=norm * np.eye(dimensions)[-1],
        offset=bias,
        variance_ratio=float(variance_ratio),
    )
