"""The .svmlesson file: versioned JSON that holds every step with its whole document."""

from collections.abc import Callable
from functools import partial
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import msgspec

from ..base.errors import SvmLabError
from ..base.files import PathLike, read_bytes
from ..base.versioned_json import damaged_file_error, declared_format, decode_versioned, write_versioned
from ..document.document import Document
from ..document.lesson import Lesson, Step
from ..labs import LABS
from ..svm.settings import CONVENTIONS
from . import documents

SUFFIX = ".svmlesson"
VERSION = 1
_ABSENT = msgspec.Raw(b"null")

# In teaching order. The titles are here too, so that the menu need open no file.
BUNDLED = {
    "tour": "A first tour",
    "capacity": "Capacity",
    "regularisation": "Regularisation",
    "kernels": "Kernels",
    "optimisation": "Optimisation",
}


class _StoredStep(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The fields of one step."""

    title: str
    caption: str
    question: str = ""
    answer: str = ""
    lab: str | None = None
    options: dict[str, Any] = {}
    controls: tuple[str, ...] = ()
    layers: list[str] | None = None
    convention: str = "mean"
    document: msgspec.Raw  # with a version of its own
    pinned: msgspec.Raw = _ABSENT


class _StoredLesson(msgspec.Struct):
    """The fields of a lesson file."""

    format: str
    version: int
    title: str
    steps: list[_StoredStep]


class _FormattedLesson(msgspec.Struct):
    """A lesson whose steps are already formatted as JSON."""

    format: str
    version: int
    title: str
    steps: msgspec.Raw


def is_lesson(path: PathLike) -> bool:
    """Whether the file is a lesson, by its suffix or else by how it begins."""
    return Path(path).suffix.lower() == SUFFIX or declared_format(path) == "svmlab-lesson"


def load_lesson(path: PathLike) -> Lesson:
    name = Path(path).name
    stored = decode_versioned(read_bytes(path), _StoredLesson, "lesson", VERSION, name)
    if not stored.steps:
        raise damaged_file_error(name, "lesson", "it has no steps")
    steps = (_restored(step, f"Step {number} of {name}") for number, step in enumerate(stored.steps, 1))
    return Lesson(stored.title, tuple(steps))


def save_lesson(lesson: Lesson, path: PathLike) -> None:
    """Writes nothing that `load_lesson` would refuse."""
    if not lesson.steps:
        raise SvmLabError("A lesson needs a step before it can be saved. Add one first.")
    try:
        steps = b",\n".join(
            _format_step(_stored(step, f"Step {number}")) for number, step in enumerate(lesson.steps, 1)
        )
        write_versioned(
            path, _FormattedLesson("svmlab-lesson", VERSION, lesson.title, msgspec.Raw(b"[\n%s\n ]" % steps))
        )
    except UnicodeEncodeError as error:
        raise SvmLabError(f"The text {error.object!r} has a broken character. Type it again.") from error


def bundled_lessons() -> list[tuple[str, Callable[[], Lesson]]]:
    """The title and the loader of each lesson that comes with SVM Lab."""
    return [(title, partial(_load_bundled, stem)) for stem, title in BUNDLED.items()]


def _load_bundled(stem: str) -> Lesson:
    with as_file(files("svmlab.resources") / "lessons" / f"{stem}{SUFFIX}") as path:
        return load_lesson(path)


def _stored(step: Step, name: str) -> _StoredStep:
    return _StoredStep(
        title=step.title,
        caption=step.caption,
        question=step.question,
        answer=step.answer,
        lab=step.lab,
        options=_checked_options(step.lab, dict(step.options), name),
        controls=step.controls,
        layers=None if step.layers is None else sorted(step.layers),
        convention=_checked_convention(step.convention, name),
        document=_encoded(step.document),
        pinned=_ABSENT if step.pinned is None else _encoded(step.pinned),
    )


def _encoded(document: Document) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(documents.to_stored_document(document)))


def _decoded(content: msgspec.Raw, name: str) -> Document:
    stored = decode_versioned(bytes(content), documents.StoredDocument, "document", documents.VERSION, name)
    return documents.from_stored_document(stored, name)


def _format_step(step: _StoredStep) -> bytes:
    """A line for each field, so that a caption can be corrected in a text editor."""
    fields = msgspec.json.decode(msgspec.json.encode(step), type=dict[str, msgspec.Raw])
    return b"  {\n%s\n  }" % b",\n".join(b'   "%s": %s' % (key.encode(), bytes(raw)) for key, raw in fields.items())


def _restored(step: _StoredStep, name: str) -> Step:
    return Step(
        title=step.title,
        caption=step.caption,
        document=_decoded(step.document, name),
        lab=step.lab,
        options=_checked_options(step.lab, step.options, name),
        controls=step.controls,
        layers=None if step.layers is None else frozenset(step.layers),
        question=step.question,
        answer=step.answer,
        pinned=None if step.pinned == _ABSENT else _decoded(step.pinned, f"{name} (its pinned model)"),
        convention=_checked_convention(step.convention, name),
    )


def _checked_convention(convention: str, name: str) -> str:
    if convention not in CONVENTIONS:
        raise SvmLabError(f"{name} has the convention {convention!r}. Use one of {', '.join(CONVENTIONS)}.")
    return convention


def _checked_options(lab: str | None, options: dict[str, Any], name: str) -> dict[str, Any]:
    try:
        if lab is None and options:
            raise SvmLabError("It has options but no lab. Name the lab, or remove them.")
        checked = {} if lab is None else LABS.named(lab).options(options)
    except SvmLabError as error:
        raise SvmLabError(f"{name} cannot be shown by this version of SVM Lab. {error}") from error
    return {option: checked[option] for option in options}
