"""Play lessons in the real window, to check an installation or a lesson: python -m svmlab.ui.check_lessons."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..engine.base.errors import SvmLabError
from ..engine.document.lesson import Lesson
from ..engine.formats.lessons import bundled_lessons, load_lesson
from .launch import application, show_window
from .scrolling import ScrollingPage

if TYPE_CHECKING:
    from .shell.window import Window

_PROJECTOR_SIZE = 1280, 720
_TIMEOUT_SECONDS = 300
_LONGEST_WAIT_SECONDS = 30


class CheckedStage(NamedTuple):
    """What one press of Page Down has put on screen."""

    step_index: int
    stage: Literal["start", "played", "answer"]
    seconds: float  # from the press until all was shown
    faults: list[str]


def check_lesson(
    window: "Window", lesson: Lesson, previews: bool = False, size: tuple[int, int] = _PROJECTOR_SIZE
) -> Iterator[CheckedStage]:
    """Present the lesson by Page Down alone, and yield each stage of each step while it is on screen.

    With `previews`, playing skips to its end, and a lab's long sweep is judged by its first partial result.
    """
    player, page_down = window.player, window.commands.actions["next_step"]
    window.presenter.start()
    window.showNormal()
    window.resize(*size)
    began = time.monotonic()
    window.author.open(lesson)
    while True:
        if previews and player.autoplay.playing:
            page_down.trigger()
        faults = _find_faults(window, size) if _wait_until_idle(window, previews) else ["It never finished computing."]
        stage: Literal["start", "played", "answer"]
        stage = "answer" if player.revealed else "played" if player.played else "start"
        yield CheckedStage(player.index, stage, time.monotonic() - began, faults)
        if not player.can_advance:
            return
        began = time.monotonic()
        page_down.trigger()


def _wait_until_idle(window: "Window", previews: bool) -> bool:
    app, deadline, idle_rounds = application(), time.monotonic() + _TIMEOUT_SECONDS, 0
    workbench, labs, player = window.workbench, window.labs, window.player
    while idle_rounds < 4 and time.monotonic() < deadline:  # a layout's change of size posts further work
        app.processEvents()
        previewing = (
            previews and workbench.idle and labs.result is not None and not (player.busy or player.goal.pending)
        )
        idle_rounds = idle_rounds + 1 if window.idle or previewing else 0
        time.sleep(0.003)
    return idle_rounds == 4


def _find_faults(window: "Window", size: tuple[int, int]) -> list[str]:
    player, minimum = window.player, window.minimumSizeHint()
    faults, frame, step = [], window.labs.frame, player.step
    if frame is not None and window.labs.result is None:
        faults.append(f"The lab refuses: {frame.message.text()}")
    if minimum.width() > size[0] or minimum.height() > size[1]:
        faults.append(f"It needs {minimum.width()}x{minimum.height()} pixels.")
    if any(page.verticalScrollBar().isVisible() for page in window.labs.findChildren(ScrollingPage)):
        faults.append("Its lab is too tall to show at once.")
    if window.lesson_bar.caption.verticalScrollBar().isVisible():
        faults.append("Its text is too long to show at once.")
    if player.goal.met and not (player.played or player.revealed):
        faults.append("Its goal is met from the start.")
    if step is not None and step.goal and step.answer_state is not None and player.revealed and not player.goal.met:
        faults.append("Its answer does not meet its goal.")
    return faults


def main(words: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Play lessons in a 1280x720 window. It needs no display.")
    parser.add_argument("files", nargs="*", metavar="LESSON", help="lesson files; without any, the bundled lessons")
    parser.add_argument("-o", dest="folder", type=Path, help="a folder for a picture of each step and answer")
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
            for index, stage, seconds, faults in check_lesson(window, lesson):
                suffix, title = ("", "") if stage == "start" else (f"-{stage}", f", {stage}")
                if folder is not None and not window.grab().save(str(folder / f"{number}-{index + 1:02}{suffix}.png")):
                    faults.append("Its picture could not be saved.")
                faults += raised
                raised.clear()
                # A slow computer is no fault of the lesson, so this is only a remark.
                remark = f" (it took {seconds:.0f} s)" if seconds > _LONGEST_WAIT_SECONDS else ""
                print(f"{lesson.title}, step {index + 1}{title}: {' '.join(faults) or 'ok'}{remark}", flush=True)
                passed &= not faults
    finally:
        sys.excepthook = previous_hook
        window.close()
    return passed


if __name__ == "__main__":
    sys.exit(main())
