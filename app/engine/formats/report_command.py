"""The `svmlab train` command that trains a document's model again. It is offered only once it has been checked."""

import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.errors import SvmLabError
from ..base.formatting import format_exact
from ..base.wording import quote
from ..data.column_roles import assign_roles
from ..data.read_options import DELIMITER_NAMES, ReadOptions
from ..data.readers import read_table
from ..data.scaling import Scaling
from ..data.training_set import TrainingSet
from ..document.document import Document
from ..kernels.parser import free_parameters
from ..svm.inputs import to_training_set
from ..svm.setting_parameters import KERNEL_PARAMETERS, PARAMETERS
from ..svm.settings import Settings
from .documents import is_document, load_document

_FOR_CLASSES = ("hard_margin", "multiclass", "probability", "threshold")
_DELIMITER_FLAGS = {DELIMITER_NAMES[name]: name for name in ("tab", "space")}
_SAVE_IT = "Save the document and export the report again: svmlab train can also train from a document."


class TrainCommand(NamedTuple):
    """The words of a command, or none, with a sentence on where to run it or on why there is none."""

    words: tuple[str, ...]
    explanation: str

    @property
    def text(self) -> str:
        """Quoted for this system's shell."""
        return subprocess.list2cmdline(self.words) if sys.platform == "win32" else shlex.join(self.words)


class _Unavailable(Exception):
    """Why a file does not give the document's model."""


def train_command(document: Document, path: Path | None) -> TrainCommand:
    """`path` is the file that the document was opened from or saved to. It is read again."""
    if document.loaded is not None:
        return TrainCommand((), "No command can train this model again, since it was loaded and not trained here.")
    record, is_saved = document.source.record, path is not None and is_document(path)
    reason = "The points were drawn, generated or pasted, so no data file holds them."
    if path is not None and record is not None and record.file:
        data_file = path.with_name(Path(record.file).name or "_") if is_saved else path
        try:
            return _command(data_file, _data_flags(document, data_file, record.reading) + _setting_flags(document))
        except _Unavailable as error:
            reason = str(error)
    elif record is not None and record.file:
        reason = f"The place of {quote(record.file)} is not known."
    if path is not None and is_saved:
        if _holds(path, document):
            return _command(path, [])
        reason = f"The points or the settings have changed since {quote(path.name)} was saved."
    return TrainCommand((), f"No command can train this model again as it stands. {reason} {_SAVE_IT}")


def _command(file: Path, flags: list[str]) -> TrainCommand:
    name = f"./{file.name}" if file.name.startswith("-") else file.name
    output = "trained.json" if file.name == "model.json" else "model.json"
    explanation = f"Run it in the folder of {quote(file.name)}. It gives this model, to the solver's tolerance."
    return TrainCommand(("svmlab", "train", name, *flags, "-o", output), explanation)


def _holds(path: Path, document: Document) -> bool:
    try:
        stored = load_document(path)
    except SvmLabError:
        return False
    has_same_settings = stored.settings.for_storage() == document.settings.for_storage() and stored.loaded is None
    return (
        has_same_settings and _has_same_rows(stored.sample, document) and _is_scaled_by(stored.sample.scaling, document)
    )


def _data_flags(document: Document, file: Path, reading: ReadOptions) -> list[str]:
    """The flags under which `file` gives the document's training set. Raises _Unavailable if they do not."""
    task, used = document.settings.task, {feature.name for feature in document.sample.features}
    target = None if task.is_novelty else document.target_name
    ignored = tuple(name for name in document.source.order if name not in {*used, target, document.weight_column})
    reading = replace(reading, ignore=ignored, weights=document.weight_column)
    try:
        sample = to_training_set(assign_roles(read_table(file, reading), target, task), None, task)
    except SvmLabError as error:
        raise _Unavailable(f"Reading {quote(file.name)} again failed: {error}") from error
    if not _has_same_rows(sample, document):
        raise _Unavailable(
            f"The points differ from those in {quote(file.name)}: rows, classes or the types of columns were edited, "
            "or the file has changed."
        )
    if not _is_scaled_by(Scaling.learn(document.settings.scale, sample.X, sample.weights), document):
        raise _Unavailable(f"The scaling was measured on other points than those in {quote(file.name)}.")
    options = {"target": target, "task": task.value, **asdict(reading)}
    options["delimiter"] = _DELIMITER_FLAGS.get(reading.delimiter or "", reading.delimiter)
    options["missing"] = ("",) if reading.missing == () else reading.missing
    return [word for name, value in options.items() for word in _flag(name, value)]


def _has_same_rows(sample: TrainingSet, document: Document) -> bool:
    ours, theirs = document.sample.without_empty_classes(), sample.without_empty_classes()
    first, second = (np.ones(len(each.y)) if each.weights is None else each.weights for each in (ours, theirs))
    same_numbers = all(map(np.array_equal, (ours.X, ours.y, first), (theirs.X, theirs.y, second)))
    return same_numbers and ours.classes == theirs.classes


def _is_scaled_by(scaling: Scaling | None, document: Document) -> bool:
    ours = document.sample.scaling
    assert ours is not None and scaling is not None
    tolerance = 1e-9 * ours.spread  # sums over columns round differently with the other columns beside them
    return bool((np.abs([ours.offset - scaling.offset, ours.spread - scaling.spread]) <= tolerance).all())


def _setting_flags(document: Document) -> list[str]:
    """The kernel, the cost, and each other setting that has an effect and is not at its default."""
    settings, defaults = document.settings, Settings()
    unused = {"task", *KERNEL_PARAMETERS.keys() - free_parameters(settings.kernel), *_unused_settings(document)}
    flags = []
    for name in PARAMETERS:
        value = settings.value_of(name)
        if name not in unused and (name in ("kernel", "C") or value != defaults.value_of(name)):
            flags += _flag(name, value)
    if settings.task.is_classification and isinstance(settings.class_weight, tuple):
        present = document.sample.without_empty_classes().classes
        pairs = (f"{label}={format_exact(weight)}" for label, weight in settings.class_weight if label in present)
        flags += _flag("class_weight", tuple(pairs))
    return flags


def _unused_settings(document: Document) -> Iterator[str]:
    settings = document.settings
    if not settings.task.is_classification:
        yield from _FOR_CLASSES
    if document.classes_present != 2:
        yield "threshold"
    if not settings.task.is_regression or settings.uses_nu:
        yield "epsilon"
    if settings.hard or (settings.uses_nu and not settings.task.is_regression):
        yield "C"


def _flag(name: str, value: object) -> list[str]:
    flag = name.replace("_", "-")
    if value is None:
        return []
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    if isinstance(value, tuple):
        return [word for each in value for word in _flag(name, each)]
    text = format_exact(value) if isinstance(value, float) else str(value)
    return [f"--{flag}={text}"] if text.startswith("-") else [f"--{flag}", text]
