"""Play lessons in the real window, to check an installation or a lesson: python -m svmlab.ui.check_lessons."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..engine.base.errors import SvmLabError
from ..engine.document.lesson import Lesson
from ..engine.formats.lessons import bundled_lessons, load_lesson
from .launch import application, show_window

if TYPE_CHECKING:
    from .shell.window import Window

_PROJECTOR_SIZE = 1280, 720
_TIMEOUT_SECONDS = 300


def check_lesson(window: "Window", lesson: Lesson, previews: bool = False) -> Iterator[list[str]]:
    """Present each step with its answer revealed, and yield what is wrong with it while it is on screen.

    With `previews`, a lab's long sweep is judged by its first partial result.
    """
    presenter, author, player = window.presenter, window.author, window.player
    presenter.start()
    window.showNormal()
    window.resize(*_PROJECTOR_SIZE)
    author.open(lesson)
    for index in range(len(lesson.steps)):
        if index:
            player.go_to(index)
        player.reveal()
        yield _find_faults(window) if _wait_until_idle(window, previews) else ["It never finished computing."]


def _wait_until_idle(window: "Window", previews: bool) -> bool:
    app, deadline, idle_rounds = application(), time.monotonic() + _TIMEOUT_SECONDS, 0
    workbench, labs = window.workbench, window.labs
    while idle_rounds < 4 and time.monotonic() < deadline:  # a layout's change of size posts further work
        app.processEvents()
        previewing = previews and workbench.idle and labs.result is not None
        idle_rounds = idle_rounds + 1 if window.idle or previewing else 0
        time.sleep(0.003)
    return idle_rounds == 4


def _find_faults(window: "Window") -> list[str]:
    labs, lesson_bar, minimum = window.labs, window.lesson_bar, window.minimumSizeHint()
    faults, frame = [], labs.frame
    if frame is not None and not frame.shows_view:
        faults.append(f"The lab refuses: {frame.message.text()}")
    if minimum.width() > _PROJECTOR_SIZE[0] or minimum.height() > _PROJECTOR_SIZE[1]:
        faults.append(f"It needs {minimum.width()}x{minimum.height()} pixels.")
    if lesson_bar.caption.verticalScrollBar().isVisible():
        faults.append("Its words are too long to show at once.")
    return faults


def main(words: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Play lessons in a 1280x720 window. It needs no display.")
    parser.add_argument("files", nargs="*", metavar="LESSON", help="lesson files; without any, the bundled lessons")
    parser.add_argument("-o", dest="folder", type=Path, help="a folder for a picture of each step")
    arguments = parser.parse_args(words)
    try:
        lessons = [load_lesson(path) for path in arguments.files] or [load() for _, load in bundled_lessons()]
        if arguments.folder is not None:
            arguments.folder.mkdir(parents=True, exist_ok=True)
        application(needs_display=False)
    except (SvmLabError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as home:
        os.environ["SVMLAB_HOME"] = home  # the user's preferences and unsaved work stay out of it
        return int(not _play(lessons, arguments.folder))


def _play(lessons: Sequence[Lesson], folder: Path | None) -> bool:
    raised: list[str] = []
    previous_hook = sys.excepthook
    sys.excepthook = lambda kind, error, trace: raised.append(f"{kind.__name__}: {error}")  # those raised in slots
    window, passed = show_window(None), True
    try:
        for number, lesson in enumerate(lessons, 1):
            for index, faults in enumerate(check_lesson(window, lesson)):
                if folder is not None and not window.grab().save(str(folder / f"{number}-{index + 1:02}.png")):
                    faults.append("Its picture could not be saved.")
                faults += raised
                raised.clear()
                print(f"{lesson.title}, step {index + 1}: {' '.join(faults) or 'ok'}", flush=True)
                passed &= not faults
    finally:
        sys.excepthook = previous_hook
        window.close()
    return passed


if __name__ == "__main__":
    sys.exit(main())
