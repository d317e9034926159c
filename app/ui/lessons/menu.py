"""The Lessons menu."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ...engine.base.errors import SvmLabError
from ...engine.document.lesson import Lesson
from ...engine.formats.lessons import bundled_lessons
from ..command import Command, Menu

if TYPE_CHECKING:
    from ..shell.window import Window


def lessons_menu(window: "Window") -> Menu:
    player, author, presenter = window.player, window.author, window.presenter

    def start(load: Callable[[], Lesson]) -> None:
        try:
            author.open(load())
        except SvmLabError as error:
            window.store.refused.emit(str(error))

    def is_open() -> bool:
        return player.lesson is not None

    def can_go(by: int) -> bool:
        if not is_open():
            return presenter.active
        return 0 <= player.index + by < len(player.steps) or (by > 0 and player.hides_answer)

    def go(by: int) -> None:
        if is_open():
            (player.advance if by > 0 else player.back)()
        else:
            presenter.switch_lab(by)

    bundled = (
        Command(f"lesson_{number}", f"&{number}  {title}", partial(start, load))
        for number, (title, load) in enumerate(bundled_lessons(), 1)
    )
    return Menu(
        "Le&ssons",
        (
            *bundled,
            Command("open_lesson", "&Open lesson…", window.opener.choose_lesson),
            None,
            Command(
                "next_step",
                "&Next step",
                partial(go, 1),
                ("PgDown",),
                "Reveal the answer, or go to the next step.",
                "chevron-right",
                partial(can_go, 1),
            ),
            Command(
                "previous_step",
                "&Previous step",
                partial(go, -1),
                ("PgUp",),
                "Go to the previous step.",
                "chevron-left",
                partial(can_go, -1),
            ),
            Command(
                "reset_step", "&Reset step", player.reset, ("Ctrl+R",), "Show the step as it began.", "restore", is_open
            ),
            Command(
                "close_lesson", "&Close lesson", author.close, (), "Close the lesson, and go back to your own work.",
                "close", is_open,
            ),
            None,
            Command("add_step", "&Add this as a step", author.add_step, ("Ctrl+L",)),
            Command("edit_lesson", "&Edit lesson…", author.edit, enabled=is_open),
            Command("save_lesson", "&Save lesson", author.save, enabled=is_open),
            Command("save_lesson_as", "Save &lesson as…", author.save_as, enabled=is_open),
        ),
    )  # fmt: skip
