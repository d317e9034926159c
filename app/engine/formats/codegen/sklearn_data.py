"""The part of a scikit-learn script that defines its training data."""

import numpy as np

from ...base.arrays import AnyArray, Floats
from ...data.cells import needs_text_marker
from ...data.encoding import encoded_names
from ...svm.fit import Fit
from .numpy_source import array_source, encoder_source, features_source, list_source, script

INLINE_CELLS = 50_000  # about a megabyte of text

_LOADER = '''def unguarded(cell):
    """SVM Lab saves an apostrophe before text that a spreadsheet would take for something else."""
    return GUARDED.get(cell, cell)


# The data is too large to list here, so it is read from a CSV file. Save the points under this name.
DATA = "points.csv"
with open(DATA, newline="", encoding="utf-8-sig") as file:
    header, *rows = filter(None, csv.reader(file))
header = list(map(unguarded, header))
columns = [header.index(name) for name, _, _ in FEATURES]'''

_WITH_TARGET = """target = header.index(TARGET)
rows = [row for row in rows if not missing(row[target])]"""

_ENCODE = """cells = [[None if missing(row[j]) else unguarded(row[j]) for j in columns] for row in rows]
X = np.array([encode_row(row) for row in cells])"""


def lists_data(fit: Fit) -> bool:
    """Whether the script holds the data, and does not read it from a file."""
    return fit.sample.X.size <= INLINE_CELLS


def data_source(fit: Fit, labels: AnyArray, weights: Floats | None) -> str:
    """Defines X, y unless it is novelty detection, and `sample_weight` if there are `weights`.

    `labels` are the classes as scikit-learn is given them. Rows of weight 0 are left out.
    """
    model, present, lines = fit.model, fit.sample.present, []
    if labels is not model.labels:
        lines.append("# scikit-learn takes no fractions as labels, so y and the predictions are indices into these.")
        lines.append(f"CLASSES = np.array({list_source(model.labels.tolist())})")
    if not present.all():
        lines.append("# The rows of weight 0 are left out.")
    if weights is not None:
        if model.task.is_classification and model.settings.class_weight is not None:
            lines.append("# Each point's weight times that of its class.")
        lines.append(f"sample_weight = {array_source(weights[present])}")
    if not lists_data(fit):
        constants, loading = _file_lines(fit, labels)
        return script(encoder_source(), "\n".join(lines + constants), "\n".join(loading))
    sample = fit.sample.without_absent_rows()
    lines.append(f"feature_names = {list_source(map(str, encoded_names(model.features)))}")
    lines.append(f"X = {array_source(sample.X)}")
    if not model.task.is_novelty:
        y = labels[sample.y] if model.task.is_classification else sample.y
        lines.append(f"y = np.array({list_source(y.tolist())})")
    return "\n".join(lines)


def _file_lines(fit: Fit, labels: AnyArray) -> tuple[list[str], list[str]]:
    """The constants that describe the file, and the statements that read it."""
    model, present = fit.model, fit.sample.present
    texts = [model.target, *(text for f in model.features for text in (f.name, *(f.levels or ())))]
    texts += [label for label in model.labels.tolist() if isinstance(label, str)]
    guarded = {f"'{text}": str(text) for text in texts if needs_text_marker(text)}
    constants, loading = [features_source(model.features), f"GUARDED = {guarded}"], [_LOADER]
    if not model.task.is_novelty:
        constants.append(f"TARGET = {str(model.target)!r}")
        loading.append(_WITH_TARGET)
    loading.append(f'assert len(rows) == {len(present)}, "The model was trained on {len(present)} rows."')
    if not present.all():
        constants.append(f"ABSENT = set({list_source(np.flatnonzero(~present).tolist())})")
        loading.append("rows = [row for place, row in enumerate(rows) if place not in ABSENT]")
    loading.append(_ENCODE)
    textual = model.labels.dtype.kind in "Ub"
    label = "unguarded(row[target])" if textual else "float(row[target])"
    if model.task.is_classification:
        keys = model.labels.astype(str) if textual else model.labels
        constants.append(f"LABELS = {dict(zip(keys.tolist(), labels.tolist(), strict=True))}")
        label = f"LABELS[{label}]"
    if not model.task.is_novelty:
        loading.append(f"y = np.array([{label} for row in rows])")
    return constants, loading
