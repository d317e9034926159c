"""`svmlab handout`: a lesson as a web page or as slides, or a student's copy of it."""

import os
from argparse import ArgumentParser, Namespace
from importlib.resources import files
from pathlib import Path

from ..engine.base.errors import SvmLabError
from ..engine.base.files import check_writable, write_atomically
from ..engine.document.lesson import Lesson
from ..engine.document.student_copy import student_copy
from ..engine.formats import lessons
from ..engine.formats.figures import check_figure_name
from ..engine.formats.handout import HANDOUT_FORMATS
from . import Subcommand
from .flags import check_output
from .terminal import print_messages, run_with_progress

_NAMES = ", ".join(lessons.BUNDLED)


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help=f"A {lessons.SUFFIX} file, or a bundled lesson: {_NAMES}.")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        required=True,
        help=f"A web page (.html), slides (.pdf) or, with --student, a lesson ({lessons.SUFFIX}).",
    )
    parser.add_argument("--student", action="store_true", help="Leave out every answer and every hidden solution.")


def run(arguments: Namespace) -> int:
    output = Path(arguments.output)
    suffix = check_figure_name(output, HANDOUT_FORMATS)
    if suffix == lessons.SUFFIX and not arguments.student:
        raise SvmLabError(f"{output.name} would be a plain copy, with its answers. Add --student to leave them out.")
    source = _find_lesson(arguments.lesson)
    check_output(output, source)
    check_writable(output)
    lesson = lessons.load_lesson(source)
    if suffix == lessons.SUFFIX:
        copy, notes = student_copy(lesson)
        lessons.save_lesson(copy, output)
    else:
        content, notes = _draw(lesson, suffix, arguments.student)
        write_atomically(output, content)
    print_messages("note", notes)
    return 0


def _find_lesson(name: str) -> Path:
    """A file of that name comes before a bundled lesson."""
    if os.path.lexists(name) and not Path(name).is_dir():
        return Path(name)
    for stem, title in lessons.BUNDLED.items():
        if name.lower() in (stem, title.lower()):
            return Path(str(files("svmlab.resources") / "lessons" / f"{stem}{lessons.SUFFIX}"))
    raise SvmLabError(f"There is no file or bundled lesson called {name!r}. The bundled lessons are {_NAMES}.")


def _draw(lesson: Lesson, suffix: str, for_student: bool) -> tuple[bytes, list[str]]:
    from ..ui.launch import application

    application(needs_display=False)
    from ..ui.export.handout.writer import make_handout

    return run_with_progress(make_handout(lesson, suffix, for_student), "Drawing")


COMMAND = Subcommand("handout", "Export a lesson as a web page, as slides or as a student's copy.", 4, add_flags, run)
