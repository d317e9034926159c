"""Recording, changing and saving the open lesson."""

import contextlib
import re
import secrets
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.files import FileStamp, file_stamp
from ...engine.document.lesson import Lesson, Step
from ...engine.formats.lessons import SUFFIX, save_lesson
from ..files.dialogs import ask_save_path, confirm_overwrite, save_or_discard
from ..files.saver import FileSaver
from ..preferences import forget_file, home, remember_file
from ..runtime.scheduling import Debouncer
from ..runtime.termination import add_termination_callback, remove_termination_callback
from ..store import Store
from .player import LessonPlayer
from .recorder import StepRecorder

_DRAFT_MILLISECONDS = 2000


class LessonAuthor(QObject):
    """Opens, edits and saves lessons. An edited one has a draft among the recent files until it is saved."""

    step_added = Signal()

    def __init__(
        self, store: Store, player: LessonPlayer, recorder: StepRecorder, saver: FileSaver, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._store, self._player, self._recorder, self._saver, self._parent = store, player, recorder, saver, parent
        self.path: Path | None = None
        self.deleted: list[tuple[int, Step]] = []
        self._saved: Lesson | None = None
        self._stamp: FileStamp | None = None
        self._draft = home() / "unsaved" / f"Unsaved lesson {secrets.token_hex(3)}{SUFFIX}"
        self._draft_debouncer = Debouncer(self.save_draft, self, _DRAFT_MILLISECONDS)
        add_termination_callback(self.save_draft)

    @property
    def edited(self) -> bool:
        return self._player.lesson is not None and self._player.lesson is not self._saved

    def open(self, lesson: Lesson, path: Path | None = None) -> None:
        stamp = None if path is None else file_stamp(path)  # the file may change while the question is open
        if not self.confirm_discard():
            return
        self.delete_draft()
        self._stamp = stamp
        self.path, self._saved, self.deleted = path and path.absolute(), lesson, []
        if self.path is not None and self.path.parent == self._draft.parent.absolute():
            self._draft, self.path, self._saved = self.path, None, None
        if path is not None:
            remember_file(path)
        self._player.start(lesson)

    def close(self) -> None:
        if self.confirm_discard():
            self.delete_draft()
            self.path, self.deleted = None, []
            self._player.stop()

    def shut_down(self, keep_unsaved: bool) -> None:
        """Save or delete the draft for the last time, as the window closes."""
        (self.save_draft if keep_unsaved else self.delete_draft)()
        remove_termination_callback(self.save_draft)

    def confirm_discard(self) -> bool:
        if self._player.lesson is None or not self.edited:
            return True
        question = f"Save your changes to the lesson “{self._player.lesson.title}”?"
        return save_or_discard(self._parent, question, self.save)

    def save(self) -> bool:
        return self.save_as() if self.path is None else self._save_to(self.path)

    def save_as(self) -> bool:
        assert self._player.lesson is not None
        stem = "-".join(re.findall(r"\w+", self._player.lesson.title.lower()))[:60] or "lesson"
        suggestion = self._saver.folder / stem if self.path is None else self.path.with_suffix("")
        path = ask_save_path(self._parent, "Save lesson", suggestion, {SUFFIX: "SVM Lab lesson"})
        return path is not None and self._save_to(path)

    def save_draft(self) -> None:
        self._draft_debouncer.cancel()
        if self._player.lesson is not None and self.edited:
            try:
                save_lesson(self._player.lesson, self._draft)
            except SvmLabError as error:
                self._store.refused.emit(f"The unsaved lesson would not survive a crash. {error}")
            else:
                remember_file(self._draft)

    def delete_draft(self) -> None:
        self._draft_debouncer.cancel()
        with contextlib.suppress(OSError):
            self._draft.unlink()
            forget_file(self._draft)

    def add_step(self) -> None:
        """Record a step after the current one, in a new lesson if none is open."""
        self._insert(self._player.index + 1 if self._player.steps else 0, self._recorder.record())
        self._player.mark_recorded(answer=False)
        self.step_added.emit()

    def retake_step(self) -> None:
        """Keep the step's text, and give it what is on screen."""
        if self._player.step is not None:
            self._replace(self._recorder.retake(self._player.step))
            self._player.mark_recorded(answer=False)

    def record_answer(self) -> None:
        """Make what is on screen the picture of the step's answer."""
        self.change_step(answer_state=self._recorder.capture())
        self._player.mark_recorded(answer=True)

    def change_step(self, **changes: Any) -> None:
        if self._player.step is not None:
            self._replace(replace(self._player.step, **changes))

    def rename(self, title: str) -> None:
        self._set_lesson(Lesson(title, self._player.steps), self._player.index)

    def move_step(self, offset: int) -> None:
        steps, index = list(self._player.steps), self._player.index
        if 0 <= index + offset < len(steps):
            steps.insert(index + offset, steps.pop(index))
            self._set_steps(steps, index + offset)

    def delete_step(self) -> None:
        steps, index = list(self._player.steps), self._player.index
        if len(steps) > 1:
            self.deleted.append((index, steps.pop(index)))
            self._set_steps(steps, min(index, len(steps) - 1))
            self._player.go_to(self._player.index)

    def restore_step(self) -> None:
        if self.deleted:
            index, step = self.deleted.pop()
            self._insert(min(index, len(self._player.steps)), step)
            self._player.go_to(self._player.index)

    def _insert(self, index: int, step: Step) -> None:
        steps = self._player.steps
        self._set_steps([*steps[:index], step, *steps[index:]], index)

    def _replace(self, step: Step) -> None:
        steps = list(self._player.steps)
        steps[self._player.index] = step
        self._set_steps(steps, self._player.index)

    def _set_steps(self, steps: list[Step], index: int) -> None:
        title = "My lesson" if self._player.lesson is None else self._player.lesson.title
        self._set_lesson(Lesson(title, tuple(steps)), index)

    def _set_lesson(self, lesson: Lesson, index: int) -> None:
        self._player.set_lesson(lesson, index)
        self._draft_debouncer.request()

    def _save_to(self, path: Path) -> bool:
        if path.absolute() == self.path and not confirm_overwrite(self._parent, path, self._stamp):
            return False
        lesson = self._player.lesson
        if lesson is None or not self._saver.write(path, partial(save_lesson, lesson, path)):
            return False
        self.path, self._saved, self._stamp = path.absolute(), lesson, file_stamp(path)
        self.delete_draft()
        remember_file(path)
        self._player.changed.emit()
        return True
