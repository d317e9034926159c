"""Changing a document's task, target or columns. Each poses a new problem, whose settings are measured again."""

from dataclasses import replace

import numpy as np

from ..base import limits
from ..base.arrays import Floats, Ints, Label, as_float_array
from ..base.errors import SvmLabError
from ..base.formatting import format_exact, format_number
from ..base.task import Task
from ..base.wording import format_count, quote
from ..data.encoding import Feature, encoded_names
from ..data.scaling import Scaling
from ..data.table import Column
from ..data.training_set import TrainingSet
from ..svm.settings import PARAMETERS
from .create import with_measured_settings
from .document import MISSING_LABEL, Document, TestSet

_FEW_VALUES = 10  # so few fractions may still name classes


class TextTargetError(SvmLabError):
    """A regression was asked for, and the target holds text."""


def with_drawn_columns(document: Document, axes: tuple[int, int], all_columns: bool) -> Document:
    if document.settings.task.is_regression and axes[1] != document.axes[1]:
        raise SvmLabError("In regression the vertical axis shows the target. Choose another Target to change it.")
    changed = document.with_columns(axes, all_columns)
    return changed if set(changed.inputs) == set(document.inputs) else with_measured_settings(changed)


def with_task(document: Document, task: Task) -> Document:
    """A table keeps its target. For points that were drawn, a regression predicts the vertical position."""
    if task == document.settings.task:
        return document
    if document.is_table:
        return with_target(document, document.target_name, task)
    return with_measured_settings(document.with_settings(task=task))


def target_choices(document: Document) -> list[str]:
    names = [feature.name for feature in document.features]
    return [*names, document.target] if _has_labels(document) else names


def with_target(document: Document, name: str, task: Task | None = None) -> Document:
    """As if the table had been imported with this target: the old target becomes a feature.

    Without a task, the present one stays if the column suits it.
    """
    if name == document.target_name and task in (None, document.settings.task):
        return document
    features, values = _whole_table(document, document.values, document.labels)
    index = target_choices(document).index(name)
    column = Column(name=name, values=values[:, index], levels=features[index].levels)
    task = _task_for(document, column, task)
    regression = task.is_regression
    kept = [j for j in range(len(features)) if regression or j != index]
    axes = _axes(document, features, index, task)
    limits.check_shape(len(document), len(encoded_names([features[j] for j in kept])))

    classes: tuple[Label, ...] = ("A", "B")
    labels = np.zeros(len(document), dtype=np.int64)
    if not regression:
        sample = TrainingSet.of(np.zeros((len(document), 1)), column.cells(), task)
        classes, labels = sample.classes, sample.y
    test = None
    if document.test is not None:
        rows = _whole_table(document, document.test.values, document.test.labels)[1]
        test_labels = _test_labels(
            Column(name=name, values=rows[:, index], levels=column.levels), () if regression else classes
        )
        test = TestSet(name=document.test.name, values=as_float_array(rows[:, kept]), labels=test_labels)
    new_features = tuple(features[j] for j in kept)
    changed = replace(
        document,
        features=new_features,
        values=as_float_array(values[:, kept]),
        labels=labels,
        classes=classes,
        settings=document.settings.changed(task=task, class_weight=None),
        scaling=Scaling.learn("none", np.empty((0, len(encoded_names(new_features))))),
        target="label" if regression else name,
        axes=(kept.index(axes[0]), kept.index(axes[1])),
        test=test,
    )
    return with_measured_settings(changed if len(classes) > 1 else changed.with_new_class(), new_target=True)


def describe_changes(before: Document, after: Document) -> list[str]:
    """Sentences on what a change of the task, the target or the columns did besides."""
    notes, old, new = [], before.settings, after.settings
    if after.is_table and (before.target_name, old.task) != (after.target_name, new.task):
        notes.append(
            f"The target is {quote(after.target_name)}, as {'a number' if new.task.is_regression else 'classes'}."
        )
    if after.is_table and not after.all_columns and (old.task, before.target_name) != (new.task, after.target_name):
        notes.append(f"The model is trained on {' and '.join(quote(after.features[j].name) for j in after.inputs)}.")
    if old.scale != new.scale:
        notes.append("The columns are now standardised." if new.scale != "none" else "The columns need no scaling.")
    names = ("gamma", "C", "epsilon") if new.task.is_regression else ("gamma", "C")
    if changed := [name for name in names if getattr(old, name) != getattr(new, name)]:
        values = ", ".join(f"{PARAMETERS[name].title} = {format_number(getattr(new, name))}" for name in changed)
        notes.append(f"Chosen for the new problem: {values}.")
    if old.class_weight is not None and new.class_weight is None:
        notes.append("The class weights were removed.")
    rows_before, rows_after = len(before.scored_test_rows), len(after.scored_test_rows)
    if rows_after < rows_before:
        notes.append(
            f"Left out {format_count(rows_before - rows_after, 'test row')} with no known value of the target."
        )
    return notes


def _has_labels(document: Document) -> bool:
    """A table that was imported for regression has no column of classes."""
    unused = document.settings.task.is_regression and not document.labels.any()
    return not unused and all(feature.name != document.target for feature in document.features)


def _whole_table(document: Document, values: Floats, labels: Ints) -> tuple[tuple[Feature, ...], Floats]:
    """The features and their values, with the classes as one more column. An unknown class becomes a missing value."""
    if not _has_labels(document):
        return document.features, values
    text = any(isinstance(label, str | bool) for label in document.classes)
    codes = as_float_array([*(range(len(document.classes)) if text else document.classes), np.nan, np.nan])
    levels = tuple(map(str, document.classes)) if text else None
    feature = Feature.learn(Column(name=document.target, values=codes[document.labels], levels=levels))
    return (*document.features, feature), np.column_stack([values, codes[labels]])


def _task_for(document: Document, column: Column, task: Task | None) -> Task:
    """The task to use with this target. Raises where the column cannot be the target of the task that was asked for."""
    name, values = quote(column.name), column.values
    if not len(values):
        raise SvmLabError("The table has no rows. Add points, or choose File > New.")
    if missing := np.count_nonzero(np.isnan(values) | (values < 0) & (column.levels is not None)):
        raise SvmLabError(
            f"The column {name} has {format_count(int(missing), 'missing value')}, so it cannot be the target. "
            "Fill them in, or import the file again with this target, which leaves those rows out."
        )
    if column.levels is not None:
        if task is Task.REGRESS:
            raise TextTargetError(f"The target {name} holds text, and regression needs a target of numbers.")
        return Task.CLASSIFY
    distinct = np.unique(values)
    discrete = len(distinct) <= (limits.CLASSES if (distinct == np.rint(distinct)).all() else _FEW_VALUES)
    if task is Task.CLASSIFY and not discrete:
        raise SvmLabError(
            f"The target {name} is continuous, with {len(distinct):,} different values, so it has no classes. "
            "Choose another Target first."
        )
    return (task or document.settings.task) if discrete else Task.REGRESS


def _axes(document: Document, features: tuple[Feature, ...], target: int, task: Task) -> tuple[int, int]:
    """The columns that are drawn stay so where they can."""
    regression = task.is_regression
    preferred = dict.fromkeys([*document.axes, *range(len(features))])
    drawable = [j for j in preferred if j != target and features[j].levels is None]
    if len(drawable) < (1 if regression else 2):
        raise SvmLabError(
            f"With {quote(features[target].name)} as {'the target' if regression else 'the classes'}, "
            "too few columns of numbers are left for the canvas to draw."
        )
    return drawable[0], target if regression else drawable[1]


def _test_labels(column: Column, classes: tuple[Label, ...]) -> Ints:
    """Indices into `classes`, with -1 for a class that is not among them. Without classes, all are 0."""
    if not classes:
        return np.zeros(len(column.values), dtype=np.int64)
    distinct, inverse = np.unique(column.values, return_inverse=True)
    if column.levels is None:
        known = {format_exact(float(label)): k for k, label in enumerate(classes)}
        found = [known.get(format_exact(value), -1) for value in distinct.tolist()]
    else:
        known = {str(label): k for k, label in enumerate(classes)}
        found = [known.get(column.levels[int(value)], -1) if value >= 0 else -1 for value in distinct.tolist()]
    return np.where(np.isnan(column.values), MISSING_LABEL, np.array(found, dtype=np.int64)[inverse])
