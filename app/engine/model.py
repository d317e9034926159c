"""A trained model: kernel expansions over shared support vectors, and all that predicting needs."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import multiclass, probability
from .arrays import AnyArray, Floats, Ints, Label
from .encoding import Feature
from .errors import SvmLabError
from .kernels import Kernel, Plane
from .scaling import Scaling
from .settings import Settings


@dataclass(frozen=True)
class Notice:
    """Something to know about a fit. `kind` lets a caller offer the remedy."""

    kind: str  # "indefinite", "unconverged", "flat", "one-sided", "scaling" or "probability"
    text: str


@dataclass(frozen=True)
class Outcome:
    """How training went. Objectives and iterations are summed over the machines; the gap is their worst."""

    converged: bool = False
    gap: float = math.nan
    penalty: float = math.nan
    loss: float = math.nan
    dual: float = math.nan
    iterations: int = 0
    notices: tuple[Notice, ...] = ()

    @property
    def primal(self) -> float:
        return self.penalty + self.loss

    def notice(self, kind: str) -> Notice | None:
        return next((notice for notice in self.notices if notice.kind == kind), None)


@dataclass(frozen=True, eq=False)
class Model:
    """Machine m is f_m(x) = sum_i coef[m, i] K(z(x), z(vectors[i])) + bias[m], with z(x) = scaled x - origin.

    The origin is zero but for the linear kernel, whose machines are evaluated as weights[m] . z(x) + bias[m]:
    centring keeps the digits that a far offset would cancel.
    """

    settings: Settings  # with a numeric gamma
    kernel: Kernel
    features: tuple[Feature, ...]
    target: str
    classes: tuple[Label, ...]  # empty for regression
    scaling: Scaling
    origin: Floats
    support: Ints  # the vectors' rows in the training data
    vectors: Floats  # encoded, in the user's units
    coef: Floats
    bias: Floats
    weights: Floats | None
    code: Ints  # see multiclass.py; regression has one row and no columns
    outcome: Outcome = Outcome()
    sigmoids: Floats | None = None  # Platt's A and B for each pair of classes

    def embed(self, X: Floats) -> Floats:
        scaled = self.scaling.apply(X)
        return scaled - self.origin if self.weights is not None else scaled

    @cached_property
    def centres(self) -> Floats:
        return self.embed(self.vectors)

    @cached_property
    def labels(self) -> AnyArray:
        mixed = len({type(label) for label in self.classes}) > 1
        return np.array([str(label) for label in self.classes] if mixed else self.classes)

    def values(self, X: Floats) -> Floats:
        """Each machine's f, shaped (points, machines). Not finite where the kernel has no value."""
        with np.errstate(all="ignore"):
            points = self.embed(X)
            if self.weights is not None:
                return points @ self.weights.T + self.bias
            if len(self.coef) == 1:
                return self.kernel.expand(points, self.centres, self.coef[0])[:, None] + self.bias
            return self.kernel.expand(points, self.centres, self.coef.T) + self.bias

    def grid_values(self, plane: Plane) -> Floats:
        """Each machine's f over a plane in the user's units, shaped (ys, xs, machines)."""
        across, up = plane.axes
        offset, spread = self.scaling.offset, self.scaling.spread
        xs = (plane.xs - offset[across]) / spread[across] - self.origin[across]
        ys = (plane.ys - offset[up]) / spread[up] - self.origin[up]
        base = self.embed(plane.base[None])[0].copy()
        base[[across, up]] = 0.0
        with np.errstate(all="ignore"):
            if self.weights is not None:
                rows = ys[:, None, None] * self.weights[:, up] + (self.weights @ base + self.bias)
                return np.asarray(rows + xs[:, None] * self.weights[:, across], dtype=np.float64)
            values = self.kernel.grid(Plane(xs, ys, plane.axes, base), self.centres, self.coef)
            values += self.bias[:, None, None]
        return np.moveaxis(values, 0, -1)

    def decisions(self, values: Floats) -> Floats:
        """f itself for one machine, and otherwise a score for each class."""
        if len(self.code) == 1:
            return values[..., 0]
        return multiclass.class_scores(self.settings.multiclass, self.code, values)

    def winners(self, values: Floats) -> Ints:
        """Indices into `classes`."""
        return multiclass.winners(self.settings.multiclass, self.code, values)

    def predictions(self, values: Floats) -> AnyArray:
        return self.labels[self.winners(values)] if self.classes else values[..., 0]

    def probabilities(self, values: Floats) -> Floats:
        if self.sigmoids is None:
            withheld = self.outcome.notice("probability")
            raise SvmLabError(withheld.text if withheld else "This model was trained without probabilities.")
        scores = values.reshape(-1, len(self.code)) @ multiclass.pair_contrasts(self.code)
        pairwise = probability.sigmoid(scores, self.sigmoids[:, 0], self.sigmoids[:, 1])
        return probability.couple(pairwise, len(self.classes)).reshape(*values.shape[:-1], len(self.classes))

    @property
    def user_weights(self) -> Floats | None:
        """w in the user's units, for the linear kernel."""
        return None if self.weights is None else self.weights / self.scaling.spread

    @property
    def user_bias(self) -> Floats:
        if self.weights is None:
            return self.bias
        return self.bias - self.weights @ (self.scaling.offset / self.scaling.spread + self.origin)


def defined(values: Floats) -> Floats:
    """`values`, unless the kernel had no value for some point."""
    if not np.isfinite(values).all():
        row = int(np.flatnonzero(~np.isfinite(values).all(axis=-1))[0])
        raise SvmLabError(
            f"The kernel has no finite value at row {row + 1}: it overflows, or a function in it is undefined there."
        )
    return values
