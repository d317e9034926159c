"""The .svmlab file: a document as versioned JSON, to the last digit."""

from pathlib import Path

import msgspec
import numpy as np

from ..base import limits
from ..base.arrays import Floats, Ints, Label, as_float_array
from ..base.files import PathLike, read_bytes
from ..base.versioned_json import checked_array, damaged_file_error, declared_format, decode_versioned, write_versioned
from ..data.encoding import Feature, check_features, encoded_names
from ..data.generators import GENERATORS, NOISE, SIZE, ExampleOrigin
from ..data.scaling import Scaling
from ..data.training_set import LARGEST_VALUE
from ..document.document import MISSING_LABEL, Document, TestSet
from ..svm.settings import Settings
from .models.native import StoredModel, from_stored_model, to_stored_model

SUFFIX = ".svmlab"
VERSION = 1


class _StoredTest(msgspec.Struct):
    """A document's test set, as it is stored."""

    name: str
    columns: list[msgspec.Raw]
    labels: list[int]
    extra: list[msgspec.Raw] = []


class StoredDocument(msgspec.Struct):
    """The fields of a document file."""

    format: str
    version: int
    settings: Settings
    features: list[Feature]
    target: str
    classes: list[Label]
    axes: tuple[int, int]
    all_columns: bool
    offset: list[float]
    spread: list[float]
    origin: ExampleOrigin | None
    ids: list[int]
    labels: list[int]
    columns: list[msgspec.Raw]  # each is encoded on its own, since all in one call would hold the GIL for long
    test: _StoredTest | None = None
    typed: list[str] = []
    model: StoredModel | None = None


def save_document(document: Document, path: PathLike) -> None:
    write_versioned(path, to_stored_document(document))


def is_document(path: PathLike) -> bool:
    """Whether the file is a document, by its suffix or else by how it begins."""
    return Path(path).suffix.lower() == SUFFIX or declared_format(path) == "svmlab-document"


def load_document(path: PathLike) -> Document:
    name = Path(path).name
    return from_stored_document(decode_versioned(read_bytes(path), StoredDocument, "document", VERSION, name), name)


def to_stored_document(document: Document) -> StoredDocument:
    return StoredDocument(
        format="svmlab-document",
        version=VERSION,
        settings=document.settings.for_storage(),
        features=list(document.features),
        target=document.target,
        classes=list(document.classes),
        axes=document.axes,
        all_columns=document.all_columns,
        offset=document.scaling.offset.tolist(),
        spread=document.scaling.spread.tolist(),
        origin=document.origin,
        ids=document.ids.tolist(),
        labels=document.labels.tolist(),
        columns=_encode_columns(document.values),
        test=None if document.test is None else _stored_test(document.test),
        typed=sorted(document.typed),
        model=None if document.loaded is None else to_stored_model(document.loaded),
    )


def _stored_test(test: TestSet) -> _StoredTest:
    extra = [] if test.extra is None else _encode_columns(test.extra)
    return _StoredTest(name=test.name, columns=_encode_columns(test.values), labels=test.labels.tolist(), extra=extra)


def from_stored_document(stored: StoredDocument, name: str) -> Document:
    """`name` is the file's, for messages."""
    try:
        return _checked(stored)
    except (msgspec.MsgspecError, ValueError, OverflowError) as error:
        raise damaged_file_error(name, "document", str(error)) from error


def _checked(stored: StoredDocument) -> Document:
    features, classes = tuple(stored.features), tuple(stored.classes)
    check_features(features)
    width = len(encoded_names(features))
    limits.check_shape(len(stored.ids), width)
    if not 2 <= len(classes) == len(set(classes)) == len(set(map(str, classes))) <= limits.CLASSES:
        raise ValueError(f"it should have from 2 to {limits.CLASSES} different classes")
    values, labels = _decode_rows(stored.columns, stored.labels, features, range(len(classes)))
    ids = np.array(stored.ids, dtype=np.int64)
    if (
        len(ids) != len(labels)
        or (np.diff(ids) <= 0).any()
        or not all(0 <= end < 2**53 for end in ids[[0, -1] if len(ids) else []])
    ):
        raise ValueError("each row should have an id, in rising order")
    scaling = Scaling(
        checked_array(stored.offset, (width,), "offset"), checked_array(stored.spread, (width,), "spread")
    )
    if not (scaling.spread > 0).all():
        raise ValueError("a spread is not above zero")
    if not all(0 <= axis < len(features) for axis in stored.axes):
        raise ValueError("an axis is none of its columns")
    test = None if stored.test is None else _restored_test(stored.test, features, len(classes))
    if (origin := stored.origin) is not None:
        SIZE.check(origin.size), NOISE.check(origin.noise)
        plain = width == len(features) == 2 and origin.seed >= 0
        if not (plain and origin.generator in GENERATORS and GENERATORS[origin.generator].classes <= len(classes)):
            raise ValueError(f"its points cannot have come from the example {origin.generator!r}")
    document = Document(
        features=features,
        values=values,
        labels=labels,
        ids=ids,
        classes=classes,
        settings=stored.settings.checked(),
        scaling=scaling,
        target=stored.target,
        origin=origin,
        test=test,
        typed=frozenset(stored.typed),
    )
    document = document.with_columns(stored.axes, stored.all_columns).with_settings()
    return document if stored.model is None else document.with_loaded(from_stored_model(stored.model))


def _restored_test(stored: _StoredTest, features: tuple[Feature, ...], classes: int) -> TestSet:
    if not stored.labels:
        raise ValueError("its test set is empty")
    limits.check_shape(len(stored.labels), len(features) + len(stored.extra))
    every = (*features, *[Feature("extra")] * len(stored.extra))
    values, labels = _decode_rows(stored.columns + stored.extra, stored.labels, every, range(MISSING_LABEL, classes))
    values, extra = map(as_float_array, np.hsplit(values, [len(features)]))
    if np.isnan(extra).any():
        raise ValueError("an extra column of its test set has a missing value")
    return TestSet(name=stored.name, values=values, labels=labels, extra=extra if stored.extra else None)


def _encode_columns(values: Floats) -> list[msgspec.Raw]:
    return [msgspec.Raw(msgspec.json.encode(column.tolist())) for column in values.T]


def _decode_rows(
    columns: list[msgspec.Raw], labels: list[int], features: tuple[Feature, ...], classes: range
) -> tuple[Floats, Ints]:
    numbers = [np.array(msgspec.json.decode(column, type=list[float | None]), dtype=np.float64) for column in columns]
    values = np.ascontiguousarray(checked_array(numbers, (len(features), len(labels)), "columns").T)
    if (np.abs(values) > LARGEST_VALUE).any() or any(abs(feature.fill) > LARGEST_VALUE for feature in features):
        raise ValueError(f"a value is over {LARGEST_VALUE:g}")
    if not set(labels) <= set(classes):
        raise ValueError("a label is none of its classes")
    for feature, column in zip(features, values.T, strict=True):
        if feature.levels is not None and not np.isin(column[~np.isnan(column)], range(-1, len(feature.levels))).all():
            raise ValueError(f"a value of {feature.name} is none of its levels")
    return values, np.array(labels, dtype=np.int64)
