"""The user's points and settings. A document never changes: every edit makes a new one."""

import itertools
import string
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base import limits
from ..base.arrays import Floats, Ints, Label
from ..base.errors import SvmLabError
from ..base.task import Task
from ..data.encoding import encode
from ..data.scaling import Scaling
from ..data.training_set import LARGEST_VALUE, TrainingSet
from ..data.weights import WEIGHT_RULE, are_valid_weights
from ..svm.class_weights import class_weights
from ..svm.model import Model
from ..svm.settings import Settings
from ..svm.setup import automatic_gamma
from .contents import DocumentContents, TestSet

MEASURED_SETTINGS = frozenset({"gamma", "scale", "C", "epsilon"})  # the settings that can be chosen from the data
_NOVELTY_NU = 0.1


@dataclass(frozen=True, eq=False, kw_only=True)
class Document(DocumentContents):
    """The points, their classes and the settings to train with, and the edits that make another document of them.

    Edits of the points leave gamma, the scaling and the class weights as they are. Otherwise, moving a point that is
    not a support vector would move the boundary.
    """

    # Edits of the points

    def added(self, points: Floats, label: int) -> "Document":
        limits.check_shape(len(self) + len(points), len(self.features))
        first = max(int(self.ids[-1]) + 1 if len(self) else 0, self.source.next_id)
        if self.is_table and not self.has_label_column:  # a right click must not give it a column of classes
            label = 0
        return replace(
            self,
            values=np.concatenate([self.values, self._rows_at(_drawable(points))]),
            labels=np.concatenate([self.labels, np.full(len(points), label)]),
            ids=np.concatenate([self.ids, first + np.arange(len(points))]),
            weights=None if self.weights is None else np.append(self.weights, np.full(len(points), self.unit_weight)),
        )

    def with_typical_row(self, label: int) -> "Document":
        """With one more row, whose drawn columns have the values that stand in for missing ones."""
        return self.added(np.array([[self.features[axis].fill for axis in self.axes]]), label)

    def moved(self, rows: Ints, points: Floats) -> "Document":
        values = self.values.copy()
        self._place(values, rows, _drawable(points))
        return replace(self, values=values)

    def removed(self, rows: Ints) -> "Document":
        kept = np.delete(np.arange(len(self)), rows)
        return replace(
            self,
            values=self.values[kept],
            labels=self.labels[kept],
            ids=self.ids[kept],
            weights=None if self.weights is None else self._stored_weights(self.weights[kept]),
            origin=self.origin if len(kept) else None,
            slice_id=self.slice_id if self.slice_row is not None and self.slice_row in kept else None,
        )

    def relabelled(self, rows: Ints, label: int) -> "Document":
        labels = self.labels.copy()
        labels[rows] = label
        return replace(self, labels=labels)

    def reweighted(self, rows: Ints, weights: Floats | float) -> "Document":
        """With these weights for these rows. It is the same document if they have them already."""
        old = np.ones(len(self)) if self.weights is None else self.weights
        new = old.copy()
        new[rows] = weights
        if not are_valid_weights(new):
            raise SvmLabError(WEIGHT_RULE)
        return self if np.array_equal(old, new) else replace(self, weights=self._stored_weights(new + 0.0))

    def with_stepped_weights(self, rows: Ints, heavier: bool) -> "Document":
        """With the weights of these rows doubled or halved. Below half an ordinary point's weight comes 0."""
        old, least = np.ones(len(rows)) if self.weights is None else self.weights[rows], self.unit_weight / 2
        if heavier:
            return self.reweighted(rows, np.where(old > 0, 2 * old, least))
        return self.reweighted(rows, np.where(old > least, old / 2, 0.0))

    def _stored_weights(self, weights: Floats) -> Floats | None:
        return weights if self.weight_column is not None or (weights != 1).any() else None

    # Edits of the classes

    def with_new_class(self) -> "Document":
        if len(self.classes) >= limits.CLASSES:
            raise SvmLabError(f"The limit is {limits.CLASSES} classes.")
        numbers = [label for label in self.classes if not isinstance(label, str | bool)]
        if numbers and len(numbers) == len(self.classes):
            return replace(self, classes=(*self.classes, max(numbers) + 1))
        classes = tuple(map(str, self.classes))
        name = next(name for name in class_names() if name not in classes)
        return self._with_classes(classes, name)

    def renamed(self, label: int, name: str) -> "Document":
        name, classes = name.strip(), [str(old) for old in self.classes]
        if name == classes[label]:
            return self
        if not name or name in classes:
            raise SvmLabError(f"There is already a class called {name}." if name else "A class needs a name.")
        classes[label] = name
        return self._with_classes(tuple(classes))

    def _with_classes(self, renamed: tuple[Label, ...], *more: Label) -> "Document":
        settings = self.settings
        if isinstance(settings.class_weight, tuple):
            new_name = dict(zip(self.classes, renamed, strict=True))
            settings = settings.changed(class_weight={new_name[old]: w for old, w in settings.class_weight})
        return replace(self, classes=(*renamed, *more), settings=settings)

    # Edits of the settings

    def with_settings(self, **changes: Any) -> "Document":
        """Change settings. A scaling, a rule for gamma or balanced weights are computed now, and then stay fixed."""
        settings, typed = changed_settings(self.settings, **changes), self.typed | MEASURED_SETTINGS & set(changes)
        weights = self.measuring_weights
        if "class_weight" in changes:
            typed = typed | {"class_weight"} if isinstance(settings.class_weight, tuple) else typed - {"class_weight"}
        document = replace(self, settings=settings, typed=typed, axes=self._axes_for(settings.task))
        if "scale" in changes:
            scaling = Scaling.learn(document.settings.scale, encode(self.features, self.values), weights)
            document = replace(document, scaling=scaling)
        if isinstance(settings.gamma, str):
            sample = document.sample
            assert sample.scaling is not None
            settings = settings.changed(gamma=automatic_gamma(settings.gamma, sample.scaling.apply(sample.X), weights))
        if settings.class_weight is not None:
            factors = class_weights(TrainingSet(self.values, self.labels, self.classes, weights=weights), settings)
            settings = settings.changed(class_weight=dict(zip(self.classes, factors.tolist(), strict=True)))
        document = document if settings is document.settings else replace(document, settings=settings)
        if settings.threshold and ("threshold" in changes or self.threshold_basis is None):
            return replace(document, threshold_basis=(document if "threshold" in changes else self).model_key)
        return document

    def with_columns(self, axes: tuple[int, int], all_columns: bool) -> "Document":
        """The settings stay as they are. `columns.py` measures them again for a change by the user."""
        on_line, regression = axes[0] == axes[1], self.settings.task.is_regression
        if on_line and regression:
            raise SvmLabError("The horizontal axis must show a feature, and not the target.")
        others = [j for j in range(len(self.features)) if not (regression and j == axes[1])]
        must_be_numeric = axes if any(self.features[j].levels is None for j in others) else set(axes) - {axes[0]}
        if any(self.features[j].levels is not None for j in must_be_numeric):
            raise SvmLabError("An axis needs a numeric column.")
        document = replace(self, axes=axes, all_columns=all_columns)
        return document.with_loaded(self.loaded) if document.inputs == self.inputs else document

    # Edits that keep a loaded model

    def with_test(self, test: TestSet | None) -> "Document":
        return replace(self, test=test).with_loaded(self.loaded)

    def with_slice_row(self, row: int | None) -> "Document":
        """With the columns that are not drawn at this row's values, or with None at their medians."""
        return replace(self, slice_id=None if row is None else int(self.ids[row])).with_loaded(self.loaded)

    def with_threshold(self, threshold: float) -> "Document":
        loaded = None if self.loaded is None else self.loaded.with_threshold(threshold)
        return self.with_settings(threshold=threshold).with_loaded(loaded)

    def with_probability(self, wanted: bool) -> "Document":
        """For a loaded model this only shows or hides the probabilities that it has."""
        keeps = self.loaded is not None and self.loaded.sigmoids is not None
        return self.with_settings(probability=wanted).with_loaded(self.loaded if keeps else None)

    def with_loaded(self, model: Model | None) -> "Document":
        """With a saved model to show, or with None to be trained on its points."""
        if model is not None and (
            tuple(self.features[j] for j in self.inputs) != model.features
            or model.classes != (self.classes if self.settings.task.is_classification else ())
        ):
            raise ValueError("its model does not fit its columns and classes")
        document = replace(self)
        object.__setattr__(document, "loaded", model)
        return document

    def _axes_for(self, task: Task) -> tuple[int, int]:
        """A regression needs a numeric target on the vertical axis, and another task's plane two numeric features."""
        horizontal, vertical = self.axes
        if not task.is_regression:
            return self.axes if self.axis_levels is None else (vertical, vertical)
        if not self.on_line:
            return self.axes
        numeric = [j for j, feature in enumerate(self.features) if feature.levels is None and j != horizontal]
        if not numeric:
            raise SvmLabError("Regression needs another numeric column to predict, and this document has none.")
        return horizontal, numeric[0]


def changed_settings(settings: Settings, **changes: Any) -> Settings:
    """As `Settings.changed`. Novelty detection starts at a ν that leaves few outliers, where the library has half."""
    if changes.get("task") == Task.NOVELTY and not settings.task.is_novelty:
        changes = {"nu": _NOVELTY_NU, **changes}
    return settings.changed(**changes)


def class_names() -> Iterator[str]:
    """A, B, D, ..., Z, AA, AB, ... There is no class C, since C is the cost."""
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_uppercase.replace("C", ""), repeat=length))


def _drawable(points: Floats) -> Floats:
    if not (np.abs(points) <= LARGEST_VALUE).all():
        raise SvmLabError(f"A position must be a number under {LARGEST_VALUE:g} in size.")
    return points
