"""The .svmlab file: a document as versioned JSON, to the last digit."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..base import limits
from ..base.arrays import Floats, Ints, Label, as_float_array
from ..base.files import PathLike, read_bytes
from ..base.task import Task
from ..base.versioned_json import checked_array, damaged_file_error, declared_format, decode_versioned, write_versioned
from ..data.encoding import Feature, check_features, encoded_names
from ..data.generators import GENERATORS, NOISE, SIZE, ExampleOrigin
from ..data.import_record import ImportRecord
from ..data.roles import Role
from ..data.scaling import Scaling
from ..data.training_set import LARGEST_VALUE
from ..data.weights import are_valid_weights
from ..document.contents import MISSING_LABEL, TestSet
from ..document.document import Document
from ..document.saved_view import SavedView, from_stored_view, to_stored_view
from ..document.source_columns import ExcludedColumn, SourceColumns
from ..svm.settings import Settings
from ..svm.tuning_record import TuningRecord
from .models.native import StoredModel, from_stored_model, to_stored_model

SUFFIX = ".svmlab"
VERSION = 2


class _StoredExcluded(msgspec.Struct):
    """An ignored or ID column, as it is stored."""

    feature: Feature
    role: Role
    values: msgspec.Raw


class _StoredTest(msgspec.Struct, omit_defaults=True):
    """A document's test set, as it is stored."""

    name: str
    columns: list[msgspec.Raw]
    labels: list[int]
    extra: list[msgspec.Raw] = []
    excluded: dict[str, msgspec.Raw] = {}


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
    # Version 2 added these, and axes that are the same feature or a category.
    order: list[str] = []
    excluded: list[_StoredExcluded] = []
    texts: dict[str, tuple[str, ...]] = {}
    slice_id: int | None = None
    tuned: TuningRecord | None = None
    weights: list[float] | None = None
    weight_column: str | None = None
    view: Any = None
    imported: ImportRecord | None = None
    stale_threshold: bool | msgspec.UnsetType = msgspec.UNSET


def save_document(document: Document, path: PathLike, view: SavedView | None = None) -> None:
    stored = to_stored_document(document)
    stored.view = None if view is None else to_stored_view(view)
    write_versioned(path, stored)


def is_document(path: PathLike) -> bool:
    """Whether the file is a document, by its suffix or else by how it begins."""
    return Path(path).suffix.lower() == SUFFIX or declared_format(path) == "svmlab-document"


def load_document(path: PathLike) -> Document:
    return load_document_and_view(path)[0]


def load_document_and_view(path: PathLike) -> tuple[Document, SavedView | None]:
    """The view is None where the file has none, as in version 1."""
    name = Path(path).name
    stored = decode_versioned(read_bytes(path), StoredDocument, "document", VERSION, name)
    return from_stored_document(stored, name), None if stored.view is None else from_stored_view(stored.view)


def to_stored_document(document: Document) -> StoredDocument:
    source = document.source.for_rows(document.ids)  # without the rows that were deleted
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
        order=list(source.order),
        excluded=[_StoredExcluded(each.feature, each.role, _encode_column(each.values)) for each in source.excluded],
        texts=dict(source.texts),
        slice_id=document.slice_id,
        tuned=document.tuned,
        weights=None if document.weights is None else document.weights.tolist(),
        weight_column=document.weight_column,
        imported=source.record,
        stale_threshold=document.has_stale_threshold or msgspec.UNSET,
    )


def _stored_test(test: TestSet) -> _StoredTest:
    return _StoredTest(
        name=test.name,
        columns=_encode_columns(test.values),
        labels=test.labels.tolist(),
        extra=[] if test.extra is None else _encode_columns(test.extra),
        excluded={name: _encode_column(values) for name, values in test.excluded.items()},
    )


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
    source = _restored_source(stored, ids)
    test = None if stored.test is None else _restored_test(stored.test, features, len(classes), source)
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
        axes=stored.axes,
        target=stored.target,
        origin=origin,
        test=test,
        typed=frozenset(stored.typed),
        slice_id=stored.slice_id if stored.slice_id in stored.ids else None,
        source=replace(source, record=stored.imported),
        tuned=stored.tuned,
        threshold_basis=() if stored.stale_threshold is True else None,
        weights=_restored_weights(stored),
        weight_column=stored.weight_column,
    )
    document = document.with_columns(stored.axes, stored.all_columns).with_settings()
    return document if stored.model is None else document.with_loaded(from_stored_model(stored.model))


def _restored_weights(stored: StoredDocument) -> Floats | None:
    name, others = stored.weight_column, [*stored.features, *(each.feature for each in stored.excluded)]
    is_target = name == stored.target and stored.settings.task == Task.CLASSIFY
    if name is not None and (stored.weights is None or is_target or name in (each.name for each in others)):
        raise ValueError(f"the column {name} cannot hold its weights")
    weights = None if stored.weights is None else checked_array(stored.weights, (len(stored.ids),), "the weights")
    if weights is not None and not are_valid_weights(weights):
        raise ValueError("a weight is negative or too large")
    return weights


def _restored_source(stored: StoredDocument, ids: Ints) -> SourceColumns:
    limits.check_shape(len(ids), len(stored.features) + len(stored.excluded))
    excluded, names = [], {feature.name for feature in stored.features}
    if stored.settings.task == Task.CLASSIFY:
        names.add(stored.target)
    for each in stored.excluded:
        check_features([each.feature])
        if not each.role.is_excluded or each.feature.name in names:
            raise ValueError(f"the column {each.feature.name} has two roles")
        names.add(each.feature.name)
        excluded.append(ExcludedColumn(each.feature, each.role, _decode_column(each.values, each.feature, len(ids))))
    if any(len(texts) != len(ids) for texts in stored.texts.values()):
        raise ValueError("a column should have a text for each row")
    if not (excluded or stored.texts):
        return SourceColumns(order=tuple(stored.order))
    return SourceColumns(ids=ids, order=tuple(stored.order), excluded=tuple(excluded), texts=stored.texts)


def _restored_test(stored: _StoredTest, features: tuple[Feature, ...], classes: int, source: SourceColumns) -> TestSet:
    if not stored.labels:
        raise ValueError("its test set is empty")
    limits.check_shape(len(stored.labels), len(features) + len(stored.extra))
    every = (*features, *[Feature("extra")] * len(stored.extra))
    values, labels = _decode_rows(stored.columns + stored.extra, stored.labels, every, range(MISSING_LABEL, classes))
    values, extra = map(as_float_array, np.hsplit(values, [len(features)]))
    if np.isnan(extra).any():
        raise ValueError("an extra column of its test set has a missing value")
    excluded = {
        each.name: _decode_column(stored.excluded[each.name], each.feature, len(labels))
        for each in source.excluded
        if each.name in stored.excluded
    }
    return TestSet(
        name=stored.name, values=values, labels=labels, extra=extra if stored.extra else None, excluded=excluded
    )


def _encode_column(values: Floats) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(values.tolist()))


def _encode_columns(values: Floats) -> list[msgspec.Raw]:
    return [_encode_column(column) for column in values.T]


def _decode_column(stored: msgspec.Raw, feature: Feature, rows: int) -> Floats:
    values = checked_array(msgspec.json.decode(stored, type=list[float | None]), (rows,), "a column")
    if feature.levels is not None and not np.isin(values[~np.isnan(values)], range(-1, len(feature.levels))).all():
        raise ValueError(f"a value of {feature.name} is none of its levels")
    return values


def _decode_rows(
    columns: list[msgspec.Raw], labels: list[int], features: tuple[Feature, ...], classes: range
) -> tuple[Floats, Ints]:
    if len(columns) != len(features):
        raise ValueError("it should have a column for each feature")
    numbers = [_decode_column(column, feature, len(labels)) for column, feature in zip(columns, features, strict=True)]
    values = as_float_array(np.column_stack(numbers))
    if (np.abs(values) > LARGEST_VALUE).any() or any(abs(feature.fill) > LARGEST_VALUE for feature in features):
        raise ValueError(f"a value is over {LARGEST_VALUE:g}")
    if not set(labels) <= set(classes):
        raise ValueError("a label is none of its classes")
    return values, np.array(labels, dtype=np.int64)
