"""What a document holds, where its points are drawn, and the training and test sets that it gives."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, cast

import msgspec
import numpy as np

from ..base.arrays import AnyArray, Floats, Ints, Label, as_float_array
from ..data.encoding import Feature, encode
from ..data.generators import GENERATORS, ExampleOrigin
from ..data.scaling import Scaling
from ..data.table import Column
from ..data.training_set import TrainingSet, feature_matrix
from ..svm.model import Model
from ..svm.settings import Settings
from ..svm.tuning_record import TuningRecord
from .source_columns import SourceColumns, find_rows

PLANE_FEATURES = (Feature("x1"), Feature("x2"))
_GENERATED_TEST_POINTS = 2000
RECONSTRUCTED = " (reconstructed)"  # ends the name of a target that was inferred from a saved model
MISSING_LABEL = -2  # of a test row
# These settings change how f is computed or used, and not f itself.
_KEEP_F = {"threshold", "probability", "solver", "tol", "max_iter", "cache_size", "random_state", "break_ties"}


@dataclass(frozen=True, eq=False, kw_only=True)
class TestSet:
    """Points that are never trained on, with the document's columns. Label -1 is a class that it lacks.

    A row without a value of the present target is kept for other targets, but is not scored.
    """

    name: str
    values: Floats
    labels: Ints
    extra: Floats | None = None  # further columns, in which every support vector of a loaded model is zero
    excluded: Mapping[str, Floats] = field(default_factory=dict)  # its values of ignored and ID columns, by name


@dataclass(frozen=True, eq=False, kw_only=True)
class DocumentContents:
    """The fields of a `Document`, and all that can be read from them.

    In regression the column on the vertical axis is the target, and the labels lie unused.
    Novelty detection has no target. It keeps the labels, and in `target` the name of the column to return to.
    Except in regression, the same feature on both axes puts the points on a line.
    """

    features: tuple[Feature, ...]
    values: Floats  # raw, a column for each feature
    labels: Ints  # indices into `classes`
    ids: Ints  # rising; a row keeps its id through edits
    classes: tuple[Label, ...]
    settings: Settings
    scaling: Scaling  # of every encoded column
    weights: Floats | None = None  # of the rows; None where all are 1 and no column of a file holds them
    weight_column: str | None = None  # the name of that column
    target: str = "label"
    axes: tuple[int, int] = (0, 1)  # the features that are drawn: numeric ones, unless there is none
    all_columns: bool = False  # train on them all, with the canvas as a slice through their fills
    slice_id: int | None = None  # the id of a row that the slice passes through instead
    source: SourceColumns = field(default_factory=SourceColumns)
    tuned: TuningRecord | None = None
    origin: ExampleOrigin | None = None
    test: TestSet | None = None
    typed: frozenset[str] = frozenset()  # measured settings and class weights that the user set
    threshold_basis: tuple[object, ...] | None = None  # the `model_key` at the time when the threshold was set
    # A saved model, shown as it is on its own support vectors. `replace` skips it, so an edit drops it unless the
    # edit is known to leave the model valid. The store refuses an edit that drops it.
    loaded: Model | None = field(default=None, init=False)

    def __getstate__(self) -> dict[str, Any]:
        # One thread may cache a property while another sends this to a lab's process.
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def points(self) -> Floats:
        """Where each row is drawn."""
        points = self._filled(self.values, self.axes)
        if self.on_line:
            points[:, 1] = 0.0
        return points

    @cached_property
    def bounding_box(self) -> Floats:
        """The least and the greatest of `points` on each axis, or no rows where there are no points."""
        if not len(self):
            return self.points
        # Column by column, since numpy's `axis=0` takes ten times as long.
        return np.array([(column.min(), column.max()) for column in self.points.T]).T

    @cached_property
    def inputs(self) -> tuple[int, ...]:
        """The features that the model sees."""
        chosen = range(len(self.features)) if self.all_columns else dict.fromkeys(self.axes)
        return tuple(j for j in chosen if not (self.settings.task.is_regression and j == self.axes[1]))

    @cached_property
    def sample(self) -> TrainingSet:
        return self._sample_of(self.values, self.labels, self.sample_weights)

    @cached_property
    def is_weighted(self) -> bool:
        return self.weights is not None and bool((self.weights != 1).any())

    @property
    def sample_weights(self) -> Floats | None:
        """The weights, or None where all are 1."""
        return self.weights if self.is_weighted else None

    @property
    def measuring_weights(self) -> Floats | None:
        """The weights to measure a scaling or gamma with, which needs some that are positive."""
        return self.sample_weights if self.total_weight > 0 else None

    @cached_property
    def total_weight(self) -> float:
        """The number of points, each counted as often as its weight says: the m of the formulas."""
        return len(self) if self.weights is None else float(self.weights.sum())

    @cached_property
    def unit_weight(self) -> float:
        """The weight of an ordinary point: 1, or the median of a file's positive weights."""
        if self.weight_column is None or self.weights is None or not self.weights.any():
            return 1.0
        return float(np.median(self.weights[self.weights > 0]))

    @property
    def weight_name(self) -> str:
        """The heading of the weights. It differs from every other column's."""
        taken = {self.target, *self._names_besides_labels}
        free = (name for name in ("weight", *(f"weight_{n}" for n in range(1, len(taken) + 1))) if name not in taken)
        return self.weight_column or next(free)

    @property
    def is_slice(self) -> bool:
        return self.all_columns and len(self.features) > len(set(self.axes))

    @property
    def on_line(self) -> bool:
        """Whether the points are drawn along one feature, with every point at height 0."""
        return self.axes[0] == self.axes[1]

    @property
    def axis_levels(self) -> tuple[str, ...] | None:
        """Where no feature is numeric: the categories that the horizontal axis shows at 0, 1, ..."""
        return self.features[self.axes[0]].levels

    @property
    def lacks_numeric_axes(self) -> bool:
        """Whether too few features are numeric to fill both axes."""
        return sum(feature.levels is None for feature in self.features) < 2

    @cached_property
    def slice_row(self) -> int | None:
        """The row that the slice passes through, or None for the medians."""
        row = -1 if self.slice_id is None else int(self.rows_of(np.array([self.slice_id]))[0])
        return None if row < 0 else row

    @property
    def has_typed_weights(self) -> bool:
        """Whether the user gave the class weights, which otherwise balance the classes."""
        return self.settings.class_weight is not None and "class_weight" in self.typed

    @property
    def model_key(self) -> tuple[object, ...]:
        """The columns and settings that determine f for given rows."""
        values = msgspec.structs.asdict(self.settings)
        if isinstance(self.settings.class_weight, tuple):  # the classes may be renamed
            values["class_weight"] = tuple(dict(self.settings.class_weight).get(label) for label in self.classes)
        names = frozenset(self.features[j].name for j in self.inputs)
        return names, *(value for name, value in values.items() if name not in _KEEP_F)

    @property
    def uses_threshold(self) -> bool:
        """Whether it has a threshold other than 0, and the two classes that this needs."""
        return bool(self.settings.threshold) and self.settings.task.is_classification and self.classes_present == 2

    @property
    def has_stale_threshold(self) -> bool:
        """Whether the threshold was set for other settings or columns, whose f had another scale."""
        return self.uses_threshold and self.threshold_basis not in (None, self.model_key)

    @property
    def file_rows(self) -> Floats | None:
        """Each row's number among the data rows of its file, or NaN if it was added. None where no number differs."""
        if (record := self.source.record) is None:
            return None
        earlier = np.array(record.skipped, dtype=np.int64) - np.arange(len(record.skipped))
        numbers = np.where(self.ids < record.rows, self.ids + 1 + np.searchsorted(earlier, self.ids, "right"), np.nan)
        return numbers if (np.abs(numbers - np.arange(1, len(self) + 1)) > 0).any() else None

    @property
    def has_label_column(self) -> bool:
        """Whether the labels are a column of the table. One that was imported for another task has none."""
        unused = not (self.settings.task.is_classification or self.labels.any() or self.target in self.source.order)
        return not unused and self.target not in self._names_besides_labels

    @property
    def column_names(self) -> list[str]:
        """The names of the columns of every role, in the order of the file."""
        places = {name: place for place, name in enumerate(self.source.order)}
        names = self._names_besides_labels + ([self.target] if self.has_label_column else [])
        if self.weights is not None and self.weight_column is None:
            names.append(self.weight_name)
        return sorted(names, key=lambda name: places.get(name, len(places)))

    @property
    def shown_features(self) -> range | tuple[int, ...]:
        """The features that a table of the points has. Points that were drawn on a line have only one."""
        return self.inputs if self.on_line and not self.is_table else range(len(self.features))

    @property
    def target_name(self) -> str:
        return self.features[self.axes[1]].name if self.settings.task.is_regression else self.target

    @property
    def is_table(self) -> bool:
        """Whether its columns came from a file, where points that were drawn have only positions and classes."""
        drawn = self.features == PLANE_FEATURES and self.target == "label" and isinstance(self.classes[0], str)
        return self.origin is None and (not drawn or bool(self.source.excluded) or self.weight_column is not None)

    @cached_property
    def classes_present(self) -> int:
        return int(np.count_nonzero(np.bincount(self.labels, self.weights)))

    def test_sample(self) -> TrainingSet | None:
        """The test set, or else new points from the distribution that made the document."""
        if self.test is None:
            return self.generate_test_set(_GENERATED_TEST_POINTS)
        scored = self.scored_test_rows
        return self._sample_of(self.test.values[scored], self.test.labels[scored]) if len(scored) else None

    @property
    def scored_test_rows(self) -> Ints:
        """The rows of the test set that have a value of the target, or all of them where the task has none."""
        if self.test is None:
            return np.zeros(0, dtype=np.int64)
        if self.settings.task.is_novelty:
            return np.arange(len(self.test.labels))
        if self.settings.task.is_regression:
            return np.flatnonzero(~np.isnan(self.test.values[:, self.axes[1]]))
        return np.flatnonzero(self.test.labels != MISSING_LABEL)

    def generate_test_set(self, size: int, draw: int = 0) -> TrainingSet | None:
        if self.origin is None or (
            self.settings.task.is_classification and not GENERATORS[self.origin.generator].task.is_classification
        ):
            return None
        return self._sample_of(*self.origin.draw_independent(size, draw))

    def inputs_at(self, points: Floats) -> Floats:
        """What the model sees at positions on the canvas."""
        return self._sample_of(self._rows_at(points), np.zeros(len(points), dtype=np.int64)).X

    def input_column(self, axis: int) -> int:
        """The column of the sample that the horizontal (0) or vertical (1) axis shows."""
        before = self.inputs[: self.inputs.index(self.axes[axis])]
        return sum(len(self.features[j].encoded_names) for j in before)

    def columns(self) -> tuple[list[Column], Column | None]:
        """The features and the target, as a data file holds them. Novelty detection has only any unused labels."""
        columns = [self.features[j].column(self.values[:, j]) for j in self.shown_features]
        if self.settings.task.is_regression:
            target = columns.pop(self.axes[1])
            return columns, target
        return columns, self.label_column(self.labels) if self.has_label_column else None

    def label_column(self, labels: Ints) -> Column:
        """These labels as a column of the classes' names or numbers. A negative label becomes a missing value."""
        is_text = any(isinstance(label, str | bool) for label in self.classes)
        codes = as_float_array([*(range(len(self.classes)) if is_text else self.classes), np.nan, np.nan])
        return Column(name=self.target, values=codes[labels], levels=tuple(map(str, self.classes)) if is_text else None)

    def excluded_columns(self) -> list[Column]:
        """The ignored and ID columns, whose `texts` are the file's."""
        source = self.source.for_rows(self.ids)
        return [source.as_written(column) for column in source.excluded]

    def has_same_outline(self, other: "DocumentContents") -> bool:
        """Whether at most the values of the rows differ, as after a move of points."""
        return all(getattr(self, name) is getattr(other, name) for name in _OUTLINE_FIELDS)

    def rows_of(self, ids: Ints) -> Ints:
        """The row of each id, or -1 where it is gone."""
        return np.arange(len(ids)) if ids is self.ids or not len(ids) else find_rows(self.ids, ids)

    @property
    def _names_besides_labels(self) -> list[str]:
        names = [feature.name for feature in self.features] + [column.name for column in self.source.excluded]
        return names if self.weight_column is None else [*names, self.weight_column]

    def _selected(self, values: Floats, chosen: tuple[int, ...]) -> Floats:
        """The chosen columns: `values` itself if they are all of its columns, and otherwise a copy."""
        return values if chosen == tuple(range(len(self.features))) else values.take(chosen, axis=1)

    def _filled(self, values: Floats, chosen: tuple[int, ...]) -> Floats:
        """The chosen columns, with their fills in place of missing values."""
        raw = self._selected(values, chosen)
        missing = np.isnan(raw)
        return as_float_array(np.where(missing, [self.features[j].fill for j in chosen], raw) if missing.any() else raw)

    def _rows_at(self, points: Floats) -> Floats:
        base = np.array([feature.fill for feature in self.features], dtype=np.float64)
        if self.is_slice and (row := self.slice_row) is not None:
            base = np.where(np.isnan(self.values[row]), base, self.values[row])
        values = np.tile(base, (len(points), 1))
        self._place(values, slice(None), points)
        return values

    def _place(self, values: Floats, rows: Ints | slice, points: Floats) -> None:
        """Write positions on the canvas into the drawn columns of `values`."""
        levels = self.axis_levels
        values[rows, self.axes[1]] = points[:, 1]  # on a line, the next statement overwrites it
        values[rows, self.axes[0]] = points[:, 0] if levels is None else np.rint(points[:, 0]).clip(0, len(levels) - 1)

    def _sample_of(self, values: Floats, labels: Ints, weights: Floats | None = None) -> TrainingSet:
        features = tuple(self.features[j] for j in self.inputs)
        starts = [0, *itertools.accumulate(len(feature.levels or "1") for feature in self.features)]
        columns = [column for j in self.inputs for column in range(starts[j], starts[j + 1])]
        scaling = Scaling(self.scaling.offset[columns], self.scaling.spread[columns])
        inputs = self._selected(values, self.inputs)
        raw = inputs if np.isnan(inputs).any() else None
        plain = raw is None and all(feature.levels is None for feature in features)
        X = as_float_array(inputs if plain else encode(features, inputs))
        task, y, classes = self.settings.task, cast(AnyArray, labels), self.classes
        if not task.is_classification:
            y, classes = self._filled(values, self.axes[1:]).ravel() if task.is_regression else np.ones(len(X)), ()
        return TrainingSet(X, y, classes, features, self.target_name, scaling, task=task, raw=raw, weights=weights)


_OUTLINE_FIELDS = tuple(each.name for each in fields(DocumentContents) if each.name != "values")


def feature_matrix_with_gaps(raw: Floats) -> Floats:
    """`raw`, checked as features are, but for its missing values."""
    feature_matrix(np.where(np.isnan(raw), 0.0, raw))
    return raw
