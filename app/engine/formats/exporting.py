"""Export a document's model, so that it agrees with the points that are saved from the same document."""

from dataclasses import replace

import msgspec

from ..base.files import PathLike
from ..data.encoding import libsvm_indices
from ..document.document import Document
from ..svm.model import Model
from .models import format_for, save_model
from .points import column_indices


def export_model(model: Model, path: PathLike, document: Document) -> list[str]:
    """Save the model that was trained on `document`, and return notes on how to use the file."""
    renumbers = format_for(path).numbers_features and document.loaded is None
    return save_model(_with_column_indices(model, document) if renumbers else model, path)


def _with_column_indices(model: Model, document: Document) -> Model:
    """The model with each feature at the index that its column has in saved points."""
    columns = document.columns()[0]
    if any(feature.levels is not None for feature in model.features):
        return model  # a text feature takes several indices, and its points cannot be saved in this format
    by_name = dict(zip((column.name for column in columns), column_indices(columns), strict=True))
    indices = [by_name[feature.name] for feature in model.features]
    if len(indices) == len(columns) and indices == libsvm_indices(model.features):
        return model
    ends = [1, *by_name.values(), *(end for feature in document.features for end in feature.file_indices or ())]
    features = tuple(
        msgspec.structs.replace(feature, index=index, file_indices=(min(ends), max(ends)))
        for feature, index in zip(model.features, indices, strict=True)
    )
    return replace(model, features=features)
