"""The .svmlesson file: versioned JSON that holds every step with its whole document."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ..base.errors import SvmLabError
from ..base.files import PathLike, read_bytes
from ..base.versioned_json import damaged_file_error, declared_format, decode_versioned, write_versioned
from ..document.document import Document
from ..document.goal import MOST_CONDITIONS, Condition
from ..document.lesson import Lesson, Step, StepState
from ..document.saved_view import ALL_PLOTS, SavedView
from ..labs import LABS
from ..svm.lambda_conventions import CONVENTIONS
from . import documents

SUFFIX = ".svmlesson"
VERSION = 2
_ABSENT = msgspec.Raw(b"null")
_TEXT_FIELDS = ("title", "caption", "question", "answer")

# In teaching order. The titles are here too, so that the menu need open no file.
BUNDLED = {
    "tour": "A first tour",
    "capacity": "Capacity",
    "regularisation": "Regularisation",
    "kernels": "Kernels",
    "optimisation": "Optimisation",
}


class _StoredState(SavedView, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The fields of a view, with the documents that it shows. Each document has a version of its own."""

    document: msgspec.Raw = _ABSENT  # an answer may leave it out, and then has its step's
    pinned: msgspec.Raw = _ABSENT


class _StoredStep(_StoredState, frozen=True, kw_only=True):
    """The fields of one step."""

    title: str
    caption: str
    question: str = ""
    answer: str = ""
    controls: tuple[str, ...] = ()
    plays: bool = False
    goal: Annotated[tuple[Condition, ...], msgspec.Meta(max_length=MOST_CONDITIONS)] = ()
    answer_state: _StoredState | None = None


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
    return Lesson(stored.title, tuple(map(_from_version_1, steps) if stored.version == 1 else steps))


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


def _from_version_1(step: Step) -> Step:
    """A lab then showed all of its plots at once."""
    return step if step.view.lab is None else replace(step, view=step.view.changed(shown_plot=ALL_PLOTS))


def _stored(step: Step, name: str) -> _StoredStep:
    if len(step.goal) > MOST_CONDITIONS:
        raise SvmLabError(f"{name} has a goal of more than {MOST_CONDITIONS} conditions. Remove some.")
    answer_state = None
    if step.answer_state is not None:
        answer_state = _StoredState(**_state_fields(step.answer_state, f"{name} (its answer)", step.document))
    return _StoredStep(
        title=step.title,
        caption=step.caption,
        question=step.question,
        answer=step.answer,
        controls=step.controls,
        plays=step.plays,
        goal=step.goal,
        answer_state=answer_state,
        **_state_fields(step.start, name),
    )


def _state_fields(state: StepState, name: str, inherited: Document | None = None) -> dict[str, Any]:
    return msgspec.structs.asdict(_checked_view(state.view, name)) | {
        "document": _ABSENT if state.document is inherited else _encoded(state.document),
        "pinned": _ABSENT if state.pinned is None else _encoded(state.pinned),
    }


def _encoded(document: Document) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(documents.to_stored_document(document)))


def _decoded(content: msgspec.Raw, name: str) -> Document:
    stored = decode_versioned(bytes(content), documents.StoredDocument, "document", documents.VERSION, name)
    return documents.from_stored_document(stored, name)


def _format_step(step: _StoredStep) -> bytes:
    """A line for each field, with the text first, so that a caption can be corrected in a text editor."""
    fields = msgspec.json.decode(msgspec.json.encode(step, order="deterministic"), type=dict[str, msgspec.Raw])
    keys = sorted(fields, key=lambda key: (key not in _TEXT_FIELDS, key in ("document", "pinned", "answer_state")))
    return b"  {\n%s\n  }" % b",\n".join(b'   "%s": %s' % (key.encode(), bytes(fields[key])) for key in keys)


def _restored(step: _StoredStep, name: str) -> Step:
    start, answer_state = _restored_state(step, name), None
    if step.answer_state is not None:
        answer_state = _restored_state(step.answer_state, f"{name} (its answer)", start.document)
    return Step(
        step.title,
        step.caption,
        start.document,
        start.view,
        pinned=start.pinned,
        controls=step.controls,
        plays=step.plays,
        goal=step.goal,
        question=step.question,
        answer=step.answer,
        answer_state=answer_state,
    )


def _restored_state(state: _StoredState, name: str, inherited: Document | None = None) -> StepState:
    document = inherited if state.document == _ABSENT else _decoded(state.document, name)
    if document is None:
        raise damaged_file_error(name, "lesson", "it has no document")
    view = SavedView(**{field: getattr(state, field) for field in SavedView.__struct_fields__})
    pinned = None if state.pinned == _ABSENT else _decoded(state.pinned, f"{name} (its pinned model)")
    return StepState(document, _checked_view(view, name), pinned)


def _checked_view(view: SavedView, name: str) -> SavedView:
    """Unlike a document, a step is refused if its view cannot be shown, since its caption would then be false."""
    if view.convention not in CONVENTIONS:
        raise SvmLabError(f"{name} has the convention {view.convention!r}. Use one of {', '.join(CONVENTIONS)}.")
    return view.changed(options=_checked_options(view.lab, view.options, name))


def _checked_options(lab: str | None, options: dict[str, Any], name: str) -> dict[str, Any]:
    try:
        if lab is None and options:
            raise SvmLabError("It has options but no lab. Name the lab, or remove them.")
        checked = {} if lab is None else LABS.named(lab).options(options)
    except SvmLabError as error:
        raise SvmLabError(f"{name} cannot be shown by this version of SVM Lab. {error}") from error
    return {option: checked[option] for option in options}
