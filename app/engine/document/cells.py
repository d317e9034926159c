"""A document as a table of text.

Its columns are numbered: the features, the class, and then the excluded columns. The weights are `WEIGHT_COLUMN`.
"""

import math
from dataclasses import replace

import numpy as np

from ..base.arrays import AnyArray
from ..base.errors import SvmLabError
from ..base.formatting import format_exact, format_number
from ..base.parameters import parse_number
from ..base.wording import quote
from ..data.roles import Role
from ..data.table import Column
from ..data.training_set import LARGEST_VALUE
from .document import Document
from .source_columns import ExcludedColumn

WEIGHT_COLUMN = -1
_UNKNOWN = "(unknown)"  # in a test row: a class or a category that no training row has


def column_groups(document: Document) -> tuple[list[int], list[int]]:
    """The columns to show before a model's results and after them. A wide table starts with its IDs and its target."""
    count, excluded, task = len(document.features), document.source.excluded, document.settings.task
    target = [document.axes[1] if task.is_regression else count]
    if task.is_novelty and not (document.is_table and document.has_label_column):
        target = []
    features = [j for j in document.shown_features if j not in target]
    weights = [] if document.weights is None else [WEIGHT_COLUMN]
    ids = [count + 1 + k for k, column in enumerate(excluded) if column.role is Role.ID]
    ignored = [count + 1 + k for k, column in enumerate(excluded) if column.role is not Role.ID]
    if len(features) <= 2:
        return [*ids, *features, *target], [*weights, *ignored]
    return [*ids, *target], [*weights, *features, *ignored]


def heading(document: Document, column: int) -> str:
    if column == WEIGHT_COLUMN:
        return document.weight_name
    if (excluded := _excluded(document, column)) is not None:
        return excluded.name
    return document.target if column == len(document.features) else document.features[column].name


def role_of(document: Document, column: int) -> Role:
    task = document.settings.task
    if column == WEIGHT_COLUMN:
        return Role.WEIGHT
    if (excluded := _excluded(document, column)) is not None:
        return excluded.role
    if column == len(document.features):
        return Role.IGNORED if task.is_novelty else Role.TARGET
    return Role.TARGET if task.is_regression and column == document.axes[1] else Role.FEATURE


def choices_in(document: Document, column: int) -> tuple[str, ...] | None:
    """What a column may hold, or None where it holds numbers."""
    if column == WEIGHT_COLUMN:
        return None
    if (excluded := _excluded(document, column)) is not None:
        return excluded.feature.levels
    return tuple(map(str, document.classes)) if column == len(document.features) else document.features[column].levels


def whole_column(document: Document, column: int) -> Column:
    """The column for every row, to sort by or to save."""
    if (excluded := _excluded(document, column)) is not None:
        source = replace(document.source, excluded=(excluded,)).for_rows(document.ids)
        return source.as_written(source.excluded[0])
    values = _values(document, column).astype(np.float64, copy=False)
    return Column(name=heading(document, column), values=values, levels=choices_in(document, column))


def cell_text(document: Document, row: int, column: int, exact: bool = False) -> str:
    """A missing value is empty."""
    if (excluded := _excluded(document, column)) is not None:
        return document.source.text(excluded, int(document.ids[row]))
    return value_text(float(_values(document, column)[row]), choices_in(document, column), exact)


def value_text(value: float, levels: tuple[str, ...] | None, exact: bool = False) -> str:
    """A number, or the category that it stands for."""
    if math.isnan(value):
        return ""
    if levels is not None:
        return levels[int(value)] if value >= 0 else _UNKNOWN
    return format_exact(value) if exact else format_number(value, min(15, max(4, len(f"{abs(value):.0f}") + 2)))


def with_cell(document: Document, row: int, column: int, text: str) -> Document:
    """The same document, if the text changes nothing."""
    if text == cell_text(document, row, column, exact=True):
        return document
    name, choices = quote(heading(document, column)), choices_in(document, column)
    if role_of(document, column).is_excluded:
        raise SvmLabError(f"The column {name} is kept as the file has it. Make it a feature to edit it.")
    if choices is not None and text not in choices:
        raise SvmLabError(f"The column {name} has no {quote(text)}. Choose from its list.")
    value = parse_number(text) if choices is None else choices.index(text)
    if column == WEIGHT_COLUMN:
        return document.reweighted(np.array([row]), value)
    if column == len(document.features):
        return document.relabelled(np.array([row]), int(value))
    if not abs(value) <= LARGEST_VALUE:
        raise SvmLabError(f"A value must be a number under {LARGEST_VALUE:g} in size.")
    if value == document.values[row, column]:
        return document
    values = document.values.copy()
    values[row, column] = value
    return replace(document, values=values)


def _values(document: Document, column: int) -> AnyArray:
    """Of a column that is not excluded."""
    if column == WEIGHT_COLUMN:
        return np.broadcast_to(1.0, len(document)) if document.weights is None else document.weights
    return document.labels if column == len(document.features) else document.values[:, column]


def _excluded(document: Document, column: int) -> ExcludedColumn | None:
    place = column - len(document.features) - 1
    return document.source.excluded[place] if place >= 0 else None
