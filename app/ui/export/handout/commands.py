"""The submenu Lessons > Export."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ....engine.base.errors import SvmLabError
from ....engine.base.files import check_writable, write_atomically
from ....engine.document.lesson import Lesson
from ....engine.document.student_copy import student_copy
from ....engine.formats import lessons
from ....engine.formats.handout import HANDOUT_FORMATS, PAGE_SUFFIX, SLIDES_SUFFIX
from ....engine.runtime.work import Work, as_work
from ....engine.runtime.worker_process import WorkerProcess
from ...command import Command, Menu
from ...files.dialogs import ask_save_path
from ...files.saver import FileSaver
from ..exporter import Exporter
from ..steps import Steps, run_as_job


class HandoutCommands:
    """Exports the open lesson as it stands, saved or not. `open_lesson` returns it, and its file if it has one."""

    def __init__(
        self,
        exporter: Exporter,
        saver: FileSaver,
        open_lesson: Callable[[], tuple[Lesson | None, Path | None]],
        parent: QWidget,
    ) -> None:
        self._exporter, self._saver, self._open_lesson, self._parent = exporter, saver, open_lesson, parent

    def menu(self) -> Menu:
        def command(name: str, title: str, help_text: str, suffix: str, *, for_student: bool = False) -> Command:
            run = partial(self._export, suffix, for_student)
            return Command(name, title, run, help=help_text, enabled=lambda: self._open_lesson()[0] is not None)

        page, slides = "One HTML file with sliders, which needs no network", "A PDF with a page for each step"
        student = partial(command, for_student=True)
        return Menu(
            "E&xport",
            (
                command("export_lesson_page", "&Web page…", f"{page}. The answers are folded away.", PAGE_SUFFIX),
                command("export_lesson_slides", "&Slides…", f"{slides}, and another for each answer.", SLIDES_SUFFIX),
                None,
                student("export_student_page", "Student’s web &page…", f"{page}, without answers.", PAGE_SUFFIX),
                student("export_student_slides", "Student’s sl&ides…", f"{slides}, without answers.", SLIDES_SUFFIX),
                student("export_student_lesson", "Student’s &lesson file…", "It has no answers.", lessons.SUFFIX),
            ),
        )

    def _export(self, suffix: str, for_student: bool) -> None:
        lesson, source = self._open_lesson()
        if lesson is None:
            return
        stem = "-".join(re.findall(r"\w+", lesson.title.lower()))[:60] or "lesson" if source is None else source.stem
        folder = self._saver.folder if source is None else source.parent
        suggestion = folder / (f"{stem}-student" if for_student else stem)
        title = "Export a student’s copy" if for_student else "Export lesson"
        if path := ask_save_path(self._parent, title, suggestion, {suffix: HANDOUT_FORMATS[suffix]}):
            self._exporter.start(f"Making {path.name}…", partial(_write, lesson, source, path, for_student))


def _write(lesson: Lesson, source: Path | None, path: Path, for_student: bool, process: WorkerProcess) -> Steps[str]:
    check_writable(path)
    if source is not None and source.exists() and path.exists() and path.samefile(source):
        raise SvmLabError(f"{path.name} is the open lesson, which would lose its answers. Choose another name.")
    if (suffix := path.suffix.lower()) == lessons.SUFFIX:
        copy, notes = yield from run_as_job(as_work, student_copy, lesson)
        lessons.save_lesson(copy, path)
    else:
        content, notes = yield from run_as_job(process.run, _make_in_worker, lesson, suffix, for_student)
        write_atomically(path, content)
    return " ".join([f"Saved {path.name}.", *notes])


def _make_in_worker(lesson: Lesson, suffix: str, for_student: bool) -> Work[tuple[bytes, list[str]]]:
    """Hundreds of figures are laid out and painted in the worker's own Qt, so the window never waits for one."""
    from ...runtime.application import application
    from .writer import make_handout

    application(needs_display=False)
    return make_handout(lesson, suffix, for_student)
