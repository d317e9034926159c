"""Recording, changing and saving the open lesson."""

import contextlib
import re
import secrets
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer

from ...engine.base.errors import SvmLabError
from ...engine.base.files import FileStamp, file_stamp
from ...engine.document.lesson import Lesson, Step
from ...engine.formats.lessons import SUFFIX, save_lesson
from ...engine.labs import LABS
from ..files.dialogs import Button, ask_question, ask_save_path, confirm_overwrite
from ..preferences import forget_file, home, remember_file
from ..shell.layout import ESSENTIALS
from .player import LessonPlayer

if TYPE_CHECKING:
    from ..shell.window import Window
    from .editor import LessonEditor

_DRAFT_MILLISECONDS = 2000


class LessonAuthor(QObject):
    """Until an edited lesson is saved or discarded, a draft of it is among the recent files."""

    def __init__(self, window: "Window", player: LessonPlayer) -> None:
        super().__init__(window)
        self._window, self._player = window, player
        self.path: Path | None = None
        self.editor: LessonEditor | None = None
        self.deleted: list[tuple[int, Step]] = []
        self._saved: Lesson | None = None
        self._stamp: FileStamp | None = None
        self._draft = home() / "unsaved" / f"Unsaved lesson {secrets.token_hex(3)}{SUFFIX}"
        self._drafting = QTimer(self, singleShot=True, interval=_DRAFT_MILLISECONDS)
        self._drafting.timeout.connect(self.keep_draft)

    @property
    def edited(self) -> bool:
        return self._player.lesson is not None and self._player.lesson is not self._saved

    def open(self, lesson: Lesson, path: Path | None = None) -> None:
        stamp = None if path is None else file_stamp(path)  # the file may change while the question is open
        if not self.confirm_discard():
            return
        self.drop_draft()
        self._stamp = stamp
        self.path, self._saved, self.deleted = path and path.absolute(), lesson, []
        if self.path is not None and self.path.parent == self._draft.parent.absolute():
            self._draft, self.path, self._saved = self.path, None, None
        if path is not None:
            remember_file(path)
        self._player.start(lesson)

    def close(self) -> None:
        if self.confirm_discard():
            self.drop_draft()
            self.path, self.deleted = None, []
            self._player.stop()

    def confirm_discard(self) -> bool:
        if self._player.lesson is None or not self.edited:
            return True
        question = f"Save your changes to the lesson “{self._player.lesson.title}”?"
        answer = ask_question(self._window, question, Button.Save | Button.Discard | Button.Cancel, Button.Save)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def save(self) -> bool:
        return self.save_as() if self.path is None else self._save_to(self.path)

    def save_as(self) -> bool:
        assert self._player.lesson is not None
        stem = "-".join(re.findall(r"\w+", self._player.lesson.title.lower()))[:60] or "lesson"
        suggestion = self._window.saver.folder / stem if self.path is None else self.path.with_suffix("")
        path = ask_save_path(self._window, "Save lesson", suggestion, {SUFFIX: "SVM Lab lesson"})
        return path is not None and self._save_to(path)

    def keep_draft(self) -> None:
        self._drafting.stop()
        if self._player.lesson is not None and self.edited:
            try:
                save_lesson(self._player.lesson, self._draft)
            except SvmLabError as error:
                self._window.store.refused.emit(f"The unsaved lesson would not survive a crash. {error}")
            else:
                remember_file(self._draft)

    def drop_draft(self) -> None:
        self._drafting.stop()
        with contextlib.suppress(OSError):
            self._draft.unlink()
            forget_file(self._draft)

    def edit(self) -> None:
        if self.editor is None:
            from .editor import LessonEditor

            self.editor = LessonEditor(self._window, self._player, self)
        self.editor.show()
        self.editor.raise_()
        self.editor.activateWindow()

    def add_step(self) -> None:
        """After the current one, in a new lesson if none is open."""
        player, store = self._player, self._window.store
        title = "Workbench" if store.view_state.lab is None else LABS[store.view_state.lab].title
        step = self._captured(Step(title, "", store.document, controls=self._controls_in_use()))
        self._insert(player.index + 1 if player.steps else 0, step)
        self.edit()
        assert self.editor is not None
        self.editor.begin_typing()

    def retake_step(self) -> None:
        """Keep the step's words, and give it what is on screen."""
        if (old := self._player.step) is not None:
            new = self._captured(old)
            self._replace(new if new.lab == old.lab else replace(new, controls=self._controls_in_use()))

    def change_step(self, **changes: Any) -> None:
        if self._player.step is not None:
            self._replace(replace(self._player.step, **changes))

    def rename(self, title: str) -> None:
        self._revise(Lesson(title, self._player.steps), self._player.index)

    def move_step(self, by: int) -> None:
        steps, index = list(self._player.steps), self._player.index
        if 0 <= index + by < len(steps):
            steps.insert(index + by, steps.pop(index))
            self._set_steps(steps, index + by)

    def delete_step(self) -> None:
        steps, index = list(self._player.steps), self._player.index
        if len(steps) > 1:
            self.deleted.append((index, steps.pop(index)))
            self._set_steps(steps, min(index, len(steps) - 1))
            self._player.go(self._player.index)

    def restore_step(self) -> None:
        if self.deleted:
            index, step = self.deleted.pop()
            self._insert(min(index, len(self._player.steps)), step)
            self._player.go(self._player.index)

    def _captured(self, step: Step) -> Step:
        return replace(self._player.captured(step), pinned=self._window.comparison.document)

    def _controls_in_use(self) -> tuple[str, ...]:
        self._window.labs.opening.finish()
        needed, frame = self._window.store.view_state.step_controls, self._window.labs.frame
        if needed is not None:
            return tuple(sorted(needed))
        if frame is None:
            return tuple(name for name in self._window.sidebar.model_form.shown if name in ESSENTIALS)
        return tuple(frame.controls_shown)

    def _insert(self, index: int, step: Step) -> None:
        steps = self._player.steps
        self._set_steps([*steps[:index], step, *steps[index:]], index)

    def _replace(self, step: Step) -> None:
        steps = list(self._player.steps)
        steps[self._player.index] = step
        self._set_steps(steps, self._player.index)

    def _set_steps(self, steps: list[Step], index: int) -> None:
        title = "My lesson" if self._player.lesson is None else self._player.lesson.title
        self._revise(Lesson(title, tuple(steps)), index)

    def _revise(self, lesson: Lesson, index: int) -> None:
        self._player.revise(lesson, index)
        self._drafting.start()

    def _save_to(self, path: Path) -> bool:
        if path.absolute() == self.path and not confirm_overwrite(self._window, path, self._stamp):
            return False
        lesson = self._player.lesson
        if lesson is None or not self._window.saver.write(path, partial(save_lesson, lesson, path)):
            return False
        self.path, self._saved, self._stamp = path.absolute(), lesson, file_stamp(path)
        self.drop_draft()
        remember_file(path)
        self._player.changed.emit()
        return True
