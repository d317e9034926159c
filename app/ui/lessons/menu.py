"""The Lessons menu."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ...engine.base.errors import SvmLabError
from ...engine.document.lesson import Lesson
from ...engine.formats.lessons import bundled_lessons
from ..command import Command, Menu
from ..panels.controls import Control
from ..store import Store
from .author import LessonAuthor
from .player import LessonPlayer

if TYPE_CHECKING:
    from .editor import LessonEditor


class LessonCommands(QObject):
    """Offers the commands of the Lessons menu, and opens the editor, which is built on first use.

    The editor lists the workbench's `controls`, and shares the `actions` that move between steps.
    """

    open_requested = Signal()  # ask the user for a lesson's file
    lab_switch_requested = Signal(int)  # 1 or -1: Next or Previous while presenting with no lesson open

    def __init__(
        self,
        store: Store,
        player: LessonPlayer,
        author: LessonAuthor,
        *,
        controls: Mapping[str, Control],
        actions: Mapping[str, QAction],
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._store, self._player, self._author = store, player, author
        self._controls, self._actions, self._parent = controls, actions, parent
        self.editor: LessonEditor | None = None
        author.step_added.connect(self._edit_new_step)

    def menu(self, export: Menu | None = None) -> Menu:
        """`export` is a submenu to put last."""
        player, author, is_open = self._player, self._author, self._is_open
        bundled = (
            Command(f"lesson_{number}", f"&{number}  {title}", partial(self._open_bundled, load))
            for number, (title, load) in enumerate(bundled_lessons(), 1)
        )
        return Menu(
            "Le&ssons",
            (
                *bundled,
                Command("open_lesson", "&Open lesson…", self.open_requested.emit),
                None,
                Command(
                    "next_step",
                    "&Next step",
                    partial(self._move, 1),
                    ("PgDown",),
                    help="Play the step, reveal its answer, or go to the next step.",
                    icon="chevron-right",
                    enabled=partial(self._can_move, 1),
                ),
                Command(
                    "previous_step",
                    "&Previous step",
                    partial(self._move, -1),
                    ("PgUp",),
                    help="Take back the answer, or go to the previous step.",
                    icon="chevron-left",
                    enabled=partial(self._can_move, -1),
                ),
                Command(
                    "reset_step",
                    "&Reset step",
                    player.reset,
                    ("Ctrl+R",),
                    help="Show the step as it began.",
                    icon="restore",
                    enabled=is_open,
                ),
                Command(
                    "close_lesson",
                    "&Close lesson",
                    author.close,
                    help="Close the lesson, and go back to your own work.",
                    icon="close",
                    enabled=is_open,
                ),
                None,
                Command("add_step", "&Add this as a step", author.add_step, ("Ctrl+L",)),
                Command("edit_lesson", "&Edit lesson…", self._show_editor, enabled=is_open),
                Command("save_lesson", "&Save lesson", author.save, enabled=is_open),
                Command("save_lesson_as", "Save &lesson as…", author.save_as, enabled=is_open),
                *(() if export is None else (export,)),
            ),
        )

    def _is_open(self) -> bool:
        return self._player.lesson is not None

    def _open_bundled(self, load: Callable[[], Lesson]) -> None:
        try:
            self._author.open(load())
        except SvmLabError as error:
            self._store.refused.emit(str(error))

    def _can_move(self, offset: int) -> bool:
        player = self._player
        if not self._is_open():
            return self._store.view_state.presenting
        return player.can_advance if offset > 0 else player.can_go_back

    def _move(self, offset: int) -> None:
        if not self._is_open():
            self.lab_switch_requested.emit(offset)
        elif offset > 0:
            self._player.advance()
        else:
            self._player.back()

    def _show_editor(self) -> "LessonEditor":
        if self.editor is None:
            from .editor import LessonEditor

            self.editor = LessonEditor(self._player, self._author, self._controls, self._parent)
            self.editor.addActions([self._actions["previous_step"], self._actions["next_step"]])
        self.editor.show()
        self.editor.raise_()
        self.editor.activateWindow()
        return self.editor

    def _edit_new_step(self) -> None:
        self._show_editor().begin_typing()
