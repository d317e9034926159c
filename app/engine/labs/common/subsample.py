"""The one choice of rows for a lab that cannot afford them all, so that labs with one limit show the same points."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...document.document import Document

# Multiples of this, modulo 1, are spread evenly, so every stretch of a sorted file gets its share of a subsample.
_GOLDEN_RATIO = 0.6180339887498949
_LEAST_PER_CLASS = 2


def subsample_rows(document: Document, limit: int) -> Ints:
    """Choose at most `limit` of the document's rows, in rising order.

    Each class keeps its share, and at least two points where it has them and the limit allows. A smaller limit gives
    a subset of a larger one. The choice depends only on the rows' ids and classes, so a drag leaves it alone, and
    adding or removing a point hardly changes it.
    """
    if len(document) <= limit:
        return np.arange(len(document))
    labels = document.labels if document.settings.task.is_classification else np.zeros_like(document.labels)
    order = np.argsort(document.ids * _GOLDEN_RATIO % 1, kind="stable")
    return np.sort(stratified_order(order, labels)[:limit])


def stratified_order(order: Ints, labels: Ints | Floats) -> Ints:
    """Interleave the rows of `order` so that two of each class come first, and any leading part is in proportion."""
    priority = np.empty(len(order))
    for label in np.unique(labels):
        in_class = labels[order] == label
        ranks = np.arange(np.count_nonzero(in_class))
        priority[in_class] = np.where(ranks < _LEAST_PER_CLASS, ranks - _LEAST_PER_CLASS, ranks / len(ranks))
    return order[np.argsort(priority, kind="stable")]


def subsample_note(used: int, total: int, subject: str = "This lab") -> str:
    """A sentence to append to a conclusion, with its leading space, or "" where all the points are used."""
    return f" {subject} uses a subsample of {used:,} of the {total:,} points." if used < total else ""
