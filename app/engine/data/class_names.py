"""NAME.libsvm.labels: the names of the classes, which a LIBSVM data file can hold only as numbers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from ..base.arrays import Label
from ..base.files import read_bytes
from ..base.versioned_json import damaged_file_error, decode_versioned, digest, is_file, sidecar_path
from .table import Column, Table

KIND = "labels"
VERSION = 1


class _File(msgspec.Struct):
    format: str
    version: int
    points: str  # the digest of the data file, so that the names of an earlier file are never used
    labels: dict[int, Label]


def label_map(points: bytes, classes: Sequence[Label]) -> bytes:
    """For a data file whose labels are indices into `classes`."""
    stored = _File(format="svmlab-labels", version=VERSION, points=digest(points), labels=dict(enumerate(classes)))
    return msgspec.json.format(msgspec.json.encode(stored), indent=1) + b"\n"


def with_class_names(table: Table, path: Path, points: bytes) -> Table:
    """A LIBSVM file's table, with the classes that were saved beside it, if any were."""
    side = sidecar_path(path, KIND)
    if not is_file(side) or b"svmlab-labels" not in (content := read_bytes(side)):
        return table
    stored = decode_versioned(content, _File, "labels", VERSION, side.name)
    if stored.points != digest(points):
        return replace(table, notes=(*table.notes, f"Ignored {side.name}, because the data has changed since."))
    *columns, numbered = table.columns
    numbers, rows = np.unique(numbered.values, return_inverse=True)
    if not set(numbers.tolist()) <= stored.labels.keys():
        raise damaged_file_error(side.name, "label map", "it lacks a class")
    classes = np.array([stored.labels[number] for number in numbers.tolist()])
    if classes.dtype.kind == "U":
        levels, codes = np.unique(classes, return_inverse=True)
        target = Column(name=numbered.name, values=codes[rows].astype(np.float64), levels=tuple(levels.tolist()))
    else:
        target = Column(name=numbered.name, values=classes[rows].astype(np.float64))
    return replace(table, columns=(*columns, target), notes=(*table.notes, f"Took the classes from {side.name}."))
