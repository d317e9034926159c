"""`svmlab lab`: a lab's numbers as JSON, and its figure."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..engine.base.errors import SvmLabError
from ..engine.document.create import from_points, from_unlabelled, suits_equal_axes
from ..engine.document.document import Document
from ..engine.formats.figures import ANIMATION_FORMATS, FIGURE_FORMATS, NUMBER_FORMATS
from ..engine.formats.lab_numbers import write_numbers
from ..engine.labs import LABS, Lab, LabResult, run_lab
from ..engine.labs.lab import to_builtins
from ..engine.runtime.user_solver.source import UserSolver, read_user_solver
from ..engine.scene.field import Viewport
from . import Subcommand
from .documents import add_figure_flags, check_figure, is_stored, read_document
from .flags import add_data_flags, add_training_flags, apply_flags, drop_saved_model, read_flagged_table
from .terminal import print_json, print_messages, run_with_progress, write_output

_FORMATS = FIGURE_FORMATS | ANIMATION_FORMATS | NUMBER_FORMATS


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="The lab. Without it, the labs are listed.")
    parser.add_argument("file", nargs="?", metavar="FILE", help="Data or a document. Default: the lab's example.")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="One of the lab's options.")
    parser.add_argument(
        "--my-solver",
        metavar="FILE.py",
        help="Run this Python file's solve(X, y, lam), which yields (w, b), in solver-steps or solver-race.",
    )
    add_figure_flags(parser, "1280x680", required=False, formats=_FORMATS)
    add_data_flags(parser)
    add_training_flags(parser)


def run(arguments: Namespace) -> int:
    if arguments.name is None:
        if arguments.output is not None or arguments.set or arguments.my_solver is not None:
            raise SvmLabError("Name a lab. `svmlab lab` alone lists them.")
        write_output("".join(f"{lab.name:<17}{lab.summary}\n" for lab in LABS.values()))
        return 0
    lab = LABS.named(arguments.name)
    if malformed := [text for text in arguments.set if "=" not in text]:
        raise SvmLabError(f"--set takes KEY=VALUE, not {malformed[0]!r}.")
    typed, solver = dict(text.split("=", 1) for text in arguments.set), _read_solver(lab, arguments)
    options = lab.options(typed, typed=True)
    if solver is not None:
        options |= {name: value for name, value in (lab.user_solver_options or {}).items() if name not in typed}
    check_figure(arguments, _FORMATS)
    suffix = Path(arguments.output or "").suffix.lower()
    if suffix in ANIMATION_FORMATS and lab.sequence_option is None:
        playing = ", ".join(each.name for each in LABS.values() if each.sequence_option is not None)
        raise SvmLabError(f"The lab {lab.name} does not play, so it makes no GIF. Those that play are {playing}.")
    document, notes = _document_for(lab, arguments)
    view = Viewport.around(document.points, equal=suits_equal_axes(document))
    result = run_with_progress(run_lab(lab.name, document, options, view, solver), lab.title)
    if error := result.user_solver_error():
        raise SvmLabError(error)
    numbers = to_builtins(result.numbers())
    if suffix in NUMBER_FORMATS:
        write_numbers(arguments.output, numbers)
    elif suffix and (note := _draw(lab, document, options, result, solver, arguments)):
        notes = [*notes, note]
    print_json(numbers)
    print_messages("note", notes)
    return 0


def _read_solver(lab: Lab, arguments: Namespace) -> UserSolver | None:
    if arguments.my_solver is None:
        return None
    if lab.user_solver_options is None:
        takers = " and ".join(each.name for each in LABS.values() if each.user_solver_options is not None)
        raise SvmLabError(f"The lab {lab.name} takes no --my-solver. Only {takers} do.")
    return read_user_solver(arguments.my_solver)


def _draw(
    lab: Lab,
    document: Document,
    options: dict[str, Any],
    result: LabResult,
    solver: UserSolver | None,
    arguments: Namespace,
) -> str:
    from ..ui.launch import application

    application(needs_display=False)
    from ..ui.export.figure import FigureSubject, run_on_this_thread, save_figure
    from ..ui.labs import VIEWS

    subject, path = FigureSubject(document, lab=lab, options=options, result=result), Path(arguments.output)
    view_state = replace(subject.view_state, user_solver=solver)
    subject = replace(subject, view_state=view_state, run_lab=partial(run_lab, user_solver=solver))
    return run_with_progress(
        run_on_this_thread(save_figure(subject, path, arguments.size, speed=VIEWS[lab.name].frames_per_second)),
        "Drawing",
    )


def _document_for(lab: Lab, arguments: Namespace) -> tuple[Document, list[str]]:
    if lab.example is None and arguments.file is not None:
        raise SvmLabError(f"The lab {lab.name} has data of its own, and takes no file.")
    if arguments.file is None:
        return apply_flags(from_points() if lab.example is None else lab.example(), arguments)
    if lab.ignores_labels and not is_stored(arguments.file):
        table = read_flagged_table(arguments.file, arguments)
        document, notes = from_unlabelled(table, arguments.target)
        document, more = apply_flags(document, arguments)
        return document, notes + more
    document, notes = read_document(arguments)
    return (document, notes) if lab.takes_saved_model else drop_saved_model(document, notes)


COMMAND = Subcommand("lab", "Print a lab's numbers as JSON, or list the labs.", 3, add_flags, run)
