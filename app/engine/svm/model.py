"""A trained model: kernel expansions over shared support vectors, and all that predicting needs."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from ..base import limits
from ..base.arrays import AnyArray, Floats, Ints, Label
from ..base.errors import Remedy, SvmLabError
from ..base.task import Task
from ..data.encoding import Feature, libsvm_indices, unused_indices
from ..data.scaling import Scaling
from ..data.table import default_name
from ..kernels import Kernel, Plane
from ..runtime.work import Progress, Work
from . import multiclass, probability
from .settings import Settings

_PIECE_VALUES = 1e7  # kernel values' worth of work
_FEW_CLASSIFIERS, _LEAST_RUN, _RUN = 28, 48, 256


class NoticeKind(StrEnum):
    """What is odd about a fit. The values are stored in model files."""

    INDEFINITE = "indefinite"
    UNCONVERGED = "unconverged"
    FLAT = "flat"
    ONE_SIDED = "one-sided"
    SCALING = "scaling"
    CROSSOVER = "crossover"
    PROBABILITY = "probability"


@dataclass(frozen=True)
class Notice:
    """Something that the user should know about a fit."""

    kind: NoticeKind
    text: str
    remedy: Remedy | None = None


@dataclass(frozen=True, kw_only=True)
class TrainingOutcome:
    """How training went. Objectives and iterations are summed over the problems, and the gap is the worst."""

    converged: bool = False
    gap: float = math.nan
    penalty: float = math.nan
    loss: float = math.nan
    dual: float = math.nan
    iterations: int = 0
    iterations_each: tuple[int, ...] = ()  # for each problem, where that is known
    notices: tuple[Notice, ...] = ()

    @property
    def primal(self) -> float:
        return self.penalty + self.loss

    def notice(self, kind: NoticeKind) -> Notice | None:
        return next((notice for notice in self.notices if notice.kind == kind), None)


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """Classifier m has f_m(x) = sum_i coef[m, i] K(z(x), z(vectors[i])) + bias[m], with z(x) = scaled x - origin.

    Regression and novelty detection have one such function. The origin is zero but for the linear kernel, which is
    evaluated as weights[m] . z(x) + bias[m]: centring keeps the digits that a far offset would cancel.
    """

    settings: Settings  # with a numeric gamma; under nu, with the epsilon found, or for two classes the equivalent C
    kernel: Kernel
    features: tuple[Feature, ...]
    target: str
    classes: tuple[Label, ...]  # empty for regression and novelty detection
    scaling: Scaling
    origin: Floats
    support: Ints  # the vectors' rows in the training data
    vectors: Floats  # encoded, in the user's units
    coef: Floats
    bias: Floats
    weights: Floats | None
    code: Ints  # see multiclass.py; without classes, it has one row and no columns
    outcome: TrainingOutcome = TrainingOutcome()
    sigmoids: Floats | None = None  # Platt's A and B for each pair of classes
    support_classes: Ints | None = None  # each vector's class, where that is known
    # Only models that were read from LIBSVM's format have these two.
    tie_order: Ints | None = None  # the classes in the order in which they win a tied vote
    open_ended: bool = False  # the data may have more features, in which every vector is zero

    def __getstate__(self) -> dict[str, Any]:
        return dict(vars(self))  # a snapshot, for the reason in `Document`

    @property
    def task(self) -> Task:
        return self.settings.task

    @property
    def threshold(self) -> float:
        """The second of two classes is predicted where f >= threshold. For any other model it is 0."""
        return self.settings.threshold if len(self.classes) == 2 else 0.0

    def with_threshold(self, threshold: float) -> "Model":
        """The same f and probabilities, with another threshold. It has no effect unless there are two classes."""
        if len(self.classes) != 2 or threshold == self.threshold:
            return self
        return replace(self, settings=self.settings.changed(threshold=threshold))

    @property
    def breaks_ties(self) -> bool:
        """Whether a tied vote is settled by the decision values, and not by the order of the classes."""
        return self.settings.break_ties and len(self.code) > 1 and self.settings.multiclass == "ovo"

    def embed(self, X: Floats) -> Floats:
        """Map encoded features to z(x), on which the kernel is evaluated."""
        scaled = self.scaling.apply(X)
        return scaled - self.origin if self.weights is not None else scaled

    @cached_property
    def centres(self) -> Floats:
        return self.embed(self.vectors)

    @cached_property
    def labels(self) -> AnyArray:
        mixed = len({type(label) for label in self.classes}) > 1
        return np.array([str(label) for label in self.classes] if mixed else self.classes)

    def decision_values(self, X: Floats) -> Floats:
        """Each classifier's f, shaped (points, classifiers). It is not finite where the kernel has no value."""
        if X.shape[1] > len(self.origin) and self.takes_extra_features:
            return self.widened(X.shape[1]).decision_values(X)
        with np.errstate(all="ignore"):
            points = self.embed(X)
            if self.weights is not None:
                return points @ self.weights.T + self.bias
            if len(self.coef) == 1:
                return self.kernel.expand(points, self.centres, self.coef[0])[:, None] + self.bias
            values = np.tile(self.bias, (len(points), 1))
            for vectors, classifiers, weights in self._blocks:
                values[:, classifiers] += self.kernel.expand(points, self.centres[vectors], weights)
            return values

    def evaluate_stepwise(self, X: Floats) -> Work[Floats]:
        """Compute `decision_values` in steps that can be cancelled."""
        cost = 1 if self.weights is not None else len(self.support) * (1 + (X.shape[1] + len(self.classes)) / 8)
        height, pieces = max(16, int(_PIECE_VALUES / (cost + len(self.code)))), list[Floats]()
        for first in range(0, max(len(X), 1), height):
            if pieces:
                yield Progress(first / len(X))
            pieces.append(self.decision_values(X[first : first + height]))
        return np.concatenate(pieces)

    @cached_property
    def _blocks(self) -> list[tuple[slice, Ints | slice, Floats]]:
        """Runs of vectors, each with the classifiers that use it. The vectors are sorted by class."""
        count, classes = self.coef.shape[1], len(self.classes)
        if len(self.coef) <= _FEW_CLASSIFIERS or count <= _RUN:
            return [(slice(None), slice(None), self.coef.T)]
        edges = [*range(0, count, _RUN), count]
        if self.support_classes is not None and count >= _LEAST_RUN * classes:
            edges = [0, *(np.flatnonzero(np.diff(self.support_classes)) + 1).tolist(), count]
        runs = [slice(first, last) for first, last in pairwise(edges)]
        users = [np.flatnonzero(self.coef[:, run].any(axis=1)) for run in runs]
        return [(run, classifiers, self.coef[classifiers, run].T) for run, classifiers in zip(runs, users, strict=True)]

    @cached_property
    def takes_extra_features(self) -> bool:
        """Whether features that training never saw count, with every vector zero in them, as they do in LIBSVM.

        They do not under scaling, where svm-scale drops them, nor where only some of a file's columns were trained on.
        """
        if self.open_ended:
            return True
        return self.kernel.accepts_extra_features and self.scaling.is_identity and unused_indices(self.features) == []

    def widened(self, width: int) -> "Model":
        """The model with at least `width` features, if it takes extra ones. Otherwise it is returned as it is."""
        extra = width - len(self.origin)
        if extra <= 0 or not self.takes_extra_features:
            return self
        limits.check_shape(len(self.vectors), width)
        features = self.features + tuple(Feature(default_name(j)) for j in range(len(self.origin), width))
        if unused_indices(self.features) == []:  # the new features take the next indices of the LIBSVM file
            known = libsvm_indices(self.features)
            indices = [*known, *range(max(known) + 1, max(known) + 1 + extra)]
            span = (min(known), indices[-1])
            features = tuple(
                msgspec.structs.replace(feature, index=index, file_indices=span)
                for feature, index in zip(features, indices, strict=True)
            )
        after = (0, extra)
        return replace(
            self,
            features=features,
            scaling=Scaling(np.pad(self.scaling.offset, after), np.pad(self.scaling.spread, after, constant_values=1)),
            origin=np.pad(self.origin, after),
            vectors=np.pad(self.vectors, ((0, 0), after)),
            weights=None if self.weights is None else np.pad(self.weights, ((0, 0), after)),
        )

    def grid_values(self, plane: Plane) -> Floats:
        """Each classifier's f over a plane in the user's units, shaped (ys, xs, classifiers)."""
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
        """f itself for two classes or regression, and otherwise a score for each class."""
        if len(self.code) == 1:
            return values[..., 0]
        if self.breaks_ties:
            return multiclass.votes_with_confidence(self.code, values)
        if self.tie_order is None:
            return multiclass.class_scores(self.settings.multiclass, self.code, values)
        order, signs, code = self.voting_order
        return multiclass.class_scores("ovo", code, values * signs)[..., np.argsort(order)]

    def predicted_indices(self, values: Floats) -> Ints:
        """The predicted classes, as indices into `classes`. In novelty detection, 1 is an inlier and 0 an outlier."""
        if self.breaks_ties:
            return np.asarray(self.decisions(values).argmax(axis=-1), dtype=np.int64)
        if self.threshold:
            values = values - self.threshold
        if self.tie_order is None:
            return multiclass.predicted_indices(self.settings.multiclass, self.code, values)
        order, signs, code = self.voting_order
        return order[multiclass.predicted_indices("ovo", code, values * signs)]

    @cached_property
    def voting_order(self) -> tuple[Ints, Ints, Ints]:
        """The classes in the order that settles ties, and a sign for each classifier and the code to match.

        A classifier times its sign has the later of its two classes on the + side, which wins at f = 0.
        """
        if self.tie_order is None:
            return np.arange(len(self.classes)), np.ones(len(self.code), dtype=np.int64), self.code
        signs = np.sign(self.code @ np.argsort(self.tie_order))
        return self.tie_order, signs, (self.code * signs[:, None])[:, self.tie_order]

    def predictions(self, values: Floats) -> AnyArray:
        if self.task.is_novelty:
            return 2 * self.predicted_indices(values) - 1
        return self.labels[self.predicted_indices(values)] if self.task.is_classification else values[..., 0]

    def probabilities(self, values: Floats) -> Floats:
        if self.sigmoids is None:
            withheld = self.outcome.notice(NoticeKind.PROBABILITY)  # release 0.1 stored models in this state
            raise SvmLabError(withheld.text if withheld else "This model was trained without probabilities.")
        scores = values.reshape(-1, len(self.code)) @ multiclass.pair_contrasts(self.code)
        by_pair = probability.sigmoid(scores, self.sigmoids[:, 0], self.sigmoids[:, 1])
        return probability.couple(by_pair, len(self.classes)).reshape(*values.shape[:-1], len(self.classes))

    @property
    def user_weights(self) -> Floats | None:
        """w in the user's units, for the linear kernel."""
        return None if self.weights is None else self.weights / self.scaling.spread

    @property
    def user_bias(self) -> Floats:
        """b in the user's units."""
        if self.weights is None:
            return self.bias
        return self.bias - self.weights @ (self.scaling.offset / self.scaling.spread + self.origin)


def require_finite(values: Floats, positions: Ints | None = None) -> Floats:
    """`decision_values`, unless the kernel had no value for some point. `positions` are the points' rows in a file."""
    if not np.isfinite(values).all():
        row = int(np.flatnonzero(~np.isfinite(values).all(axis=-1))[0])
        row = row if positions is None else int(positions[row])
        raise SvmLabError(
            f"The kernel has no finite value at row {row + 1}: it overflows, or a function in it is undefined there."
        )
    return values
