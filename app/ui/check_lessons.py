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

_PROJECTOR = 1280, 720
_PATIENCE_SECONDS = 300


def check_lesson(window: "Window", lesson: Lesson, previews: bool = False) -> Iterator[list[str]]:
    """Present each step with its answer revealed, and yield what is wrong with it while it is on screen.

    With `previews`, a lab's long sweep is judged by its first partial result.
    """
    window.presenter.start()
    window.showNormal()
    window.resize(*_PROJECTOR)
    window.author.open(lesson)
    for index in range(len(lesson.steps)):
        if index:
            window.player.go(index)
        window.player.reveal()
        yield _faults(window) if _settle(window, previews) else ["It never finished computing."]


def _settle(window: "Window", previews: bool) -> bool:
    app, deadline, calm = application(), time.monotonic() + _PATIENCE_SECONDS, 0
    while calm < 4 and time.monotonic() < deadline:  # a layout's change of size posts further work
        app.processEvents()
        previewing = previews and window.workbench.idle and window.labs.result is not None
        calm = calm + 1 if window.idle or previewing else 0
        time.sleep(0.003)
    return calm == 4


def _faults(window: "Window") -> list[str]:
    faults, frame, least = [], window.labs.frame, window.minimumSizeHint()
    if frame is not None and not frame.shows_view:
        faults.append(f"The lab refuses: {frame.message.text()}")
    if least.width() > _PROJECTOR[0] or least.height() > _PROJECTOR[1]:
        faults.append(f"It needs {least.width()}x{least.height()} pixels.")
    if window.main_layout.lesson_bar.caption.verticalScrollBar().isVisible():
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
    usual_hook = sys.excepthook
    sys.excepthook = lambda kind, error, trace: raised.append(f"{kind.__name__}: {error}")  # Qt swallows a slot's
    window, sound = show_window(None), True
    try:
        for number, lesson in enumerate(lessons, 1):
            for index, faults in enumerate(check_lesson(window, lesson)):
                if folder is not None and not window.grab().save(str(folder / f"{number}-{index + 1:02}.png")):
                    faults.append("Its picture could not be saved.")
                faults += raised
                raised.clear()
                print(f"{lesson.title}, step {index + 1}: {' '.join(faults) or 'ok'}", flush=True)
                sound &= not faults
    finally:
        sys.excepthook = usual_hook
        window.close()
    return sound


if __name__ == "__main__":
    sys.exit(main())
