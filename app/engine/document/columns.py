"""Changing a document's task, target or columns. Each poses a new problem, whose settings are measured again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..base import limits
from ..base.errors import SvmLabError
from ..base.formatting import format_number
from ..base.task import Task
from ..base.wording import format_count, format_list, quote
from ..data.role_guesses import guess_target
from ..data.roles import ColumnRole, ColumnSummary, Role
from ..kernels.parser import free_parameters
from ..svm.setting_parameters import PARAMETERS
from ..svm.settings import Settings
from .create import with_measured_settings
from .document import MEASURED_SETTINGS, Document
from .whole_table import WholeColumn, assembled, whole_table

_FEW_VALUES = 10  # so few fractions may still name classes


class TextTargetError(SvmLabError):
    """A regression was asked for, and the target holds text."""


def with_drawn_columns(document: Document, axes: tuple[int, int], all_columns: bool) -> Document:
    """With these features on the axes. The same feature twice puts the points on a line."""
    if document.settings.task.is_regression and axes[1] != document.axes[1]:
        raise SvmLabError("In regression the vertical axis shows the target. Choose another Target to change it.")
    changed = document.with_columns(axes, all_columns)
    return changed if set(changed.inputs) == set(document.inputs) else with_measured_settings(changed)


def with_task(document: Document, task: Task) -> Document:
    """A table keeps its target. For points that were drawn, a regression predicts the vertical position."""
    if task == document.settings.task:
        return document
    if not document.is_table:
        return with_measured_settings(document.with_settings(task=task))
    if task.is_novelty:  # classes are kept but unused, and a numeric target becomes a feature
        changed = replace(document.with_settings(task=task), target=document.target_name)
        has_spare_features = changed.on_line and len(changed.features) > 1 and document.settings.task.is_regression
        return with_measured_settings(replace(changed, all_columns=changed.all_columns or has_spare_features))
    choices, target = target_choices(document), document.target_name
    if target not in choices:  # it was imported without one
        target = guess_target([each.column for name, each in whole_table(document).items() if name in choices]).name
    return with_target(document, target, task)


def without_weights(document: Document) -> Document:
    """With every weight 1. A file's column of weights is kept, as an ignored column."""
    if document.weight_column is None or not len(document):
        return replace(document, weights=None, weight_column=None)
    ignored = {document.weight_column: ColumnRole(Role.IGNORED, False)}
    return _with_roles(document, whole_table(document), ignored, document.all_columns)


def target_choices(document: Document) -> list[str]:
    """The names of all columns but the IDs and the weights."""
    ids = {column.name for column in document.source.excluded if column.role is Role.ID}
    return [name for name in document.column_names if name not in ids and name != document.weight_name]


def summarise_columns(document: Document) -> list[ColumnSummary]:
    return [ColumnSummary.of(each.column, each.role) for each in whole_table(document).values()]


def summarise_column(document: Document, name: str) -> ColumnSummary:
    column = _named_columns(document, [name])[name]
    return ColumnSummary.of(column.column, column.role)


def with_target(document: Document, name: str, task: Task | None = None) -> Document:
    """As if the table had been imported with this target: the old target becomes a feature.

    Without a task, the present one stays if the column suits it.
    """
    present = document.settings.task
    if name == document.target_name and task in (None, present) and not present.is_novelty:
        return document
    columns = whole_table(document)
    task = task or _likely_task(columns[name], present)
    return _with_roles(document, columns, {name: ColumnRole(Role.TARGET, task.is_classification)}, document.all_columns)


def with_role(document: Document, names: Sequence[str], role: Role) -> Document:
    """With these columns in another role, and trained on all of its features.

    A replaced target becomes a feature, and a replaced column of weights is ignored.
    """
    columns, changes = _named_columns(document, names), {}
    for name in names:
        if (column := columns[name]).role.role is not role:
            categorical = column.role.categorical and role is not Role.WEIGHT
            if role is Role.TARGET:
                categorical = _likely_task(column, document.settings.task).is_classification
            changes[name] = ColumnRole(role, categorical)
    return _with_roles(document, columns, changes, True) if changes else document


def with_type_of(document: Document, names: Sequence[str], categorical: bool) -> Document:
    """With these columns as categories or as numbers, and trained on all of its features."""
    columns = _named_columns(document, names)
    changes = {name: replace(columns[name].role, categorical=categorical) for name in names}
    changes = {name: role for name, role in changes.items() if role != columns[name].role}
    return _with_roles(document, columns, changes, True) if changes else document


def describe_changes(before: Document, after: Document) -> list[str]:
    """Sentences on what a change of the task, the target or the columns did besides."""
    notes, old, new = [], before.settings, after.settings
    new_target = (before.target_name, old.task) != (after.target_name, new.task)
    if before.is_weighted != after.is_weighted or before.weight_column != after.weight_column:
        weighted = after.weights is not None
        notes.append(f"The rows are weighted by {quote(after.weight_name)}." if weighted else "Every weight is now 1.")
    if new_target and new.task.is_novelty:
        if after.has_label_column and after.classes_present > 1:
            notes.append("Novelty detection treats all points as one class. Their labels are kept.")
    elif after.is_table and new_target:
        notes.append(
            f"The target is {quote(after.target_name)}, as {'a number' if new.task.is_regression else 'classes'}."
        )
    if after.is_table and (new_target or before.features != after.features):
        names = [after.features[j].name for j in after.inputs]
        trained_on = " and ".join(map(quote, names)) if len(names) <= 2 else format_count(len(names), "feature")
        notes.append(f"The model is trained on {trained_on}.")
    if old.scale != new.scale:
        notes.append("The features are now standardised." if new.scale != "none" else "The features need no scaling.")
    used = [*sorted(free_parameters(new.kernel)), *([] if new.hard else cost_settings(new))]
    if changed := [name for name in used if _is_measured_anew(name, old, new)]:
        values = ", ".join(f"{PARAMETERS[name].title} = {format_number(getattr(new, name))}" for name in changed)
        notes.append(f"Chosen for the new problem: {values}.")
    if old.class_weight is not None and new.class_weight is None:
        notes.append("The class weights were removed.")
    if old.threshold and not new.threshold:
        notes.append("The decision threshold is 0 again.")
    return notes + _describe_test_changes(before, after)


def cost_settings(settings: Settings) -> list[str]:
    """The names of those of C, ν and ε that set the model. A hard margin counts as an infinite C."""
    used = {"C": settings.uses_cost or settings.hard, "nu": settings.uses_nu, "epsilon": settings.uses_epsilon}
    return [name for name, is_used in used.items() if is_used]


def _is_measured_anew(name: str, old: Settings, new: Settings) -> bool:
    return name in MEASURED_SETTINGS and old.value_of(name) != new.value_of(name)


def _describe_test_changes(before: Document, after: Document) -> list[str]:
    if before.test is not None and after.test is None:
        used = {after.target_name, *(feature.name for feature in after.features)}
        names = format_list(name for name, each in whole_table(before).items() if name in used and each.test is None)
        return [f"Removed the test set, which has no usable values of {names or 'a new feature'}."]
    if (lost := len(before.scored_test_rows) - len(after.scored_test_rows)) > 0:
        return [f"Left out {format_count(lost, 'test row')} with no known value of the target."]
    return []


def _named_columns(document: Document, names: Sequence[str]) -> dict[str, WholeColumn]:
    """The whole table, which must have these names."""
    columns = whole_table(document)
    if unknown := [name for name in names if name not in columns]:
        raise SvmLabError(f"The table has no column called {format_list(unknown)}.")
    return columns


def _with_roles(
    document: Document, columns: dict[str, WholeColumn], changes: Mapping[str, ColumnRole], all_columns: bool
) -> Document:
    if not len(document):
        raise SvmLabError("The table has no rows. Add points, or choose File > New.")
    roles = _roles_after(columns, changes)
    targets = [name for name, each in roles.items() if each.role is Role.TARGET]
    if len(targets) != 1 and (targets or not document.settings.task.is_novelty):
        raise SvmLabError("The model needs one target. Make another column the target first.")
    if not any(each.role is Role.FEATURE for each in roles.values()):
        raise SvmLabError("At least one column must be a feature.")
    new_target = any(target in changes for target in targets)
    if new_target:
        _check_target(columns[targets[0]], roles[targets[0]].categorical)
    changed = assembled(document, [each.in_role(roles[name]) for name, each in columns.items()], new_target)
    changed = replace(changed, all_columns=all_columns or changed.lacks_numeric_axes)
    if not changed.is_slice:
        changed = replace(changed, all_columns=False)
    same_inputs = {changed.features[j] for j in changed.inputs} == {document.features[j] for j in document.inputs}
    same_weights = changed.weight_column == (None if document.weights is None else document.weight_name)
    if same_inputs and same_weights and not new_target and changed.features == document.features:
        return replace(changed, scaling=document.scaling)
    return with_measured_settings(changed, new_target)


def _roles_after(columns: dict[str, WholeColumn], changes: Mapping[str, ColumnRole]) -> dict[str, ColumnRole]:
    """Only one column is the target and one the weights, so a column that loses either role gets another."""
    roles, taken = dict(changes), [each.role for each in changes.values()]
    if taken.count(Role.WEIGHT) > 1:
        raise SvmLabError("Only one column can hold the weights.")
    if ColumnRole(Role.WEIGHT, True) in changes.values():
        raise SvmLabError("Weights are numbers. Give the column another role first.")
    for name, each in columns.items():
        role = each.role
        if role.role is Role.TARGET and Role.TARGET in taken:
            role = ColumnRole(Role.FEATURE, each.feature.levels is not None)
        elif role.role is Role.WEIGHT and Role.WEIGHT in taken:
            role = ColumnRole(Role.IGNORED, False)
        roles.setdefault(name, role)
    return roles


def _likely_task(target: WholeColumn, present: Task) -> Task:
    """The present task if the column suits it, and otherwise the other."""
    if target.feature.levels is not None:
        return Task.CLASSIFY
    return Task.CLASSIFY if _is_discrete(target) and not present.is_regression else Task.REGRESS


def _is_discrete(target: WholeColumn) -> bool:
    distinct = np.unique(target.column.known())
    return len(distinct) <= (limits.CLASSES if (distinct == np.rint(distinct)).all() else _FEW_VALUES)


def _check_target(target: WholeColumn, categorical: bool) -> None:
    name, values, levels = quote(target.name), target.values, target.feature.levels
    if missing := np.count_nonzero(np.isnan(values) | (values < 0) & (levels is not None)):
        raise SvmLabError(
            f"The column {name} has {format_count(int(missing), 'missing value')}, so it cannot be the target. "
            "Fill them in, or import the file again with this target, which leaves those rows out."
        )
    if not categorical and ColumnSummary.of(target.column, target.role).holds_text:
        raise TextTargetError(f"The target {name} holds text, and regression needs a numeric target.")
    if categorical and levels is None and not _is_discrete(target):
        raise SvmLabError(
            f"The target {name} is continuous, with {len(np.unique(values)):,} different values, so it has no classes. "
            "Choose another Target first."
        )
