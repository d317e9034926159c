"""Taking a document apart into columns of every role, and putting one together from such columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, Ints, Label, as_float_array
from ..base.task import Task
from ..data.column_roles import check_encoded_size
from ..data.encoding import Feature, encoded_names
from ..data.matching import class_indices, values_for
from ..data.roles import ColumnRole, Role, with_type
from ..data.scaling import Scaling
from ..data.table import Column
from ..data.training_set import TrainingSet
from ..data.weights import weights_in
from .contents import MISSING_LABEL, TestSet, feature_matrix_with_gaps
from .document import Document
from .source_columns import ExcludedColumn, SourceColumns, unedited_texts


@dataclass(frozen=True, eq=False)
class WholeColumn:
    """A column of a document, with its values in the test set where that has them."""

    feature: Feature
    role: ColumnRole
    values: Floats
    test: Floats | None

    @property
    def name(self) -> str:
        return self.feature.name

    @property
    def column(self) -> Column:
        return self.feature.column(self.values)

    def in_role(self, role: ColumnRole) -> "WholeColumn":
        """With the values converted to the role's type. Classes that are numbers stay numbers."""
        old = self.column
        new = old.as_target() if role == ColumnRole(Role.TARGET, True) else with_type(old, role.categorical)
        if new is old:
            return replace(self, role=role)
        feature = Feature.learn(new)
        test = None if self.test is None else values_for(feature, self.feature.column(self.test), [])
        return WholeColumn(feature, role, new.values, test)


def whole_table(document: Document) -> dict[str, WholeColumn]:
    """Every column by its name, in the order of the file."""
    regression, test, columns = document.settings.task.is_regression, document.test, {}
    for j, feature in enumerate(document.features):
        role = ColumnRole(Role.TARGET if regression and j == document.axes[1] else Role.FEATURE, bool(feature.levels))
        test_values = None if test is None else test.values[:, j]
        columns[feature.name] = WholeColumn(feature, role, document.values[:, j], test_values)
    for each in document.source.for_rows(document.ids).excluded:
        role = ColumnRole(each.role, bool(each.feature.levels))
        test_values = None if test is None else test.excluded.get(each.name)
        columns[each.name] = WholeColumn(each.feature, role, each.values, test_values)
    if document.weights is not None:
        feature = Feature(document.weight_name, document.unit_weight)
        columns[feature.name] = WholeColumn(feature, ColumnRole(Role.WEIGHT, False), document.weights, None)
    if document.has_label_column:
        columns[document.target] = _label_column(document)
    return {name: columns[name] for name in document.column_names}


def assembled(document: Document, columns: Sequence[WholeColumn], new_target: bool) -> Document:
    """The document's rows with these columns. Its scaling is the identity, and has to be measured.

    Without a target, the task is novelty detection.
    """
    target, weights = (next((c for c in columns if c.role.role is role), None) for role in (Role.TARGET, Role.WEIGHT))
    task = Task.NOVELTY if target is None else Task.CLASSIFY if target.role.categorical else Task.REGRESS
    kept = [each for each in columns if each.role.role is Role.FEATURE or (each is target and task.is_regression)]
    check_encoded_size([each.column for each in kept], len(document))
    labelled = _unused_labels(document, columns) if target is None else target if task.is_classification else None
    classes, labels = _classes_of(document, labelled, new_target)
    features, settings = tuple(each.feature for each in kept), document.settings
    changed = replace(
        document,
        features=features,
        values=feature_matrix_with_gaps(_matrix([each.values for each in kept])),
        labels=labels,
        classes=classes,
        weights=None if weights is None else weights_in(weights.column, np.arange(len(document))),
        weight_column=None if weights is None else weights.name,
        settings=settings.changed(task=task, class_weight=None, threshold=0.0) if new_target else settings,
        scaling=Scaling.learn("none", np.empty((0, len(encoded_names(features))))),
        target=document.target if target is None else "label" if task.is_regression else target.name,
        axes=_axes(document, kept, target),
        origin=None,
        source=_source(document, columns, labelled),
        test=None,
    )
    if classes != document.classes:  # weights for other classes would be refused
        changed = replace(changed, settings=changed.settings.changed(class_weight=None))
    if len(classes) < 2:
        changed = changed.with_new_class()
    if document.test is None or any(each.test is None for each in (*kept, *filter(None, [target]))):
        return changed
    test_labels = document.test.labels if labelled is not None else np.zeros_like(document.test.labels)
    test = TestSet(
        name=document.test.name,
        values=_matrix([each.test for each in kept if each.test is not None]),
        labels=_test_labels(target, classes) if new_target and target is not None else test_labels,
        excluded={each.name: each.test for each in columns if each.role.role.is_excluded and each.test is not None},
    )
    return changed.with_test(test)


def _unused_labels(document: Document, columns: Sequence[WholeColumn]) -> WholeColumn | None:
    """The column of the document's classes, if it is still ignored. It then stays as the labels."""
    ignored = (each for each in columns if each.name == document.target and each.role.role is Role.IGNORED)
    return next(ignored, None) if document.has_label_column else None


def _classes_of(document: Document, labelled: WholeColumn | None, is_new: bool) -> tuple[tuple[Label, ...], Ints]:
    if labelled is None:
        return ("A", "B"), np.zeros(len(document), dtype=np.int64)
    if not is_new:
        return document.classes, document.labels
    sample = TrainingSet.of(np.zeros((len(document), 1)), labelled.column.cells(), Task.CLASSIFY)
    return sample.classes, sample.y


def _matrix(columns: list[Floats]) -> Floats:
    return as_float_array(np.column_stack(columns))


def _label_column(document: Document) -> WholeColumn:
    """The classes as a column. In the test set, a class that the document lacks becomes a missing value."""
    column, is_target = document.label_column(document.labels), document.settings.task.is_classification
    role = ColumnRole(Role.TARGET, True) if is_target else ColumnRole(Role.IGNORED, column.levels is not None)
    test = None if document.test is None else document.label_column(document.test.labels).values
    return WholeColumn(Feature.learn(column), role, column.values, test)


def _source(document: Document, columns: Sequence[WholeColumn], labelled: WholeColumn | None) -> SourceColumns:
    source, editable = document.source.for_rows(document.ids), {feature.name for feature in document.features}
    excluded, texts = [], dict(source.texts)
    for each in columns:
        if each.role.role.is_excluded and each is not labelled:
            excluded.append(ExcludedColumn(each.feature, each.role.role, each.values.copy()))
            if each.name in texts and (each.name in editable or each.name in (document.target, document.weight_column)):
                texts[each.name] = unedited_texts(texts[each.name], each.column)
    order = tuple(each.name for each in columns)
    return SourceColumns(
        ids=document.ids, order=order, excluded=tuple(excluded), texts=texts, record=document.source.record
    )


def _axes(document: Document, kept: list[WholeColumn], target: WholeColumn | None) -> tuple[int, int]:
    """The columns that are drawn stay so where they can. A category is drawn only where no feature is numeric."""
    places = {each.name: j for j, each in enumerate(kept) if each is not target}
    drawn = [document.features[axis].name for axis in document.axes]
    preferred = [places[name] for name in dict.fromkeys([*drawn, *places]) if name in places]
    drawable = [j for j in preferred if kept[j].feature.levels is None] or preferred[:1]
    return drawable[0], kept.index(target) if target is not None and target in kept else drawable[:2][-1]


def _test_labels(target: WholeColumn, classes: tuple[Label, ...]) -> Ints:
    """Indices into `classes`, with -1 for a class that is not among them. In regression, all are 0."""
    assert target.test is not None
    if not target.role.categorical:
        return np.zeros(len(target.test), dtype=np.int64)
    missing = np.isnan(target.test)
    known = ~missing & ((target.test >= 0) | (target.feature.levels is None))
    labels = np.where(missing, MISSING_LABEL, -1)
    labels[known] = class_indices(classes, target.feature.column(target.test[known]))
    return labels
