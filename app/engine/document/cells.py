"""A document as a table of text: a column for each feature, and then the class."""

import math
from dataclasses import replace

import numpy as np

from ..base.errors import SvmLabError
from ..base.formatting import format_exact, format_number
from ..base.parameters import parse_number
from ..base.wording import quote
from ..data.training_set import LARGEST_VALUE
from .document import Document


def headings(document: Document) -> list[str]:
    names = [feature.name for feature in document.features]
    return names if document.settings.task.is_regression else [*names, document.target]


def choices_in(document: Document, column: int) -> tuple[str, ...] | None:
    """What a column may hold, or None where it holds numbers."""
    return tuple(map(str, document.classes)) if column == len(document.features) else document.features[column].levels


def cell_text(document: Document, row: int, column: int, exact: bool = False) -> str:
    """A missing value is empty."""
    value = float(document.labels[row] if column == len(document.features) else document.values[row, column])
    if math.isnan(value):
        return ""
    if (choices := choices_in(document, column)) is not None:
        return choices[int(value)]
    return format_exact(value) if exact else format_number(value, min(15, max(4, len(f"{abs(value):.0f}") + 2)))


def with_cell(document: Document, row: int, column: int, text: str) -> Document:
    """The same document, if the text changes nothing."""
    if text == cell_text(document, row, column, exact=True):
        return document
    choices = choices_in(document, column)
    if choices is not None and text not in choices:
        raise SvmLabError(f"The column {quote(headings(document)[column])} has no {quote(text)}. Pick from its list.")
    value = parse_number(text) if choices is None else choices.index(text)
    if column == len(document.features):
        return document.relabelled(np.array([row]), int(value))
    if not abs(value) <= LARGEST_VALUE:
        raise SvmLabError(f"A value must be a number under {LARGEST_VALUE:g} in size.")
    if value == document.values[row, column]:
        return document
    values = document.values.copy()
    values[row, column] = value
    return replace(document, values=values)
