"""`svmlab lab`: a lab's numbers as JSON, and its figure."""

from argparse import ArgumentParser, Namespace

from ..engine.document import Document
from ..engine.errors import SvmLabError
from ..engine.formats.readers import read_table
from ..engine.opening import from_points, from_unlabelled, has_like_axes
from ..engine.picture.field import View
from ..engine.theory import LABS, Lab, computing
from ..engine.theory.lab import plain
from . import Command
from .documents import add_figure_flags, check_figure, is_stored, read_document, under_flags
from .flags import add_data_flags, add_training_flags
from .terminal import print_json, tell_all, watched


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="The lab. Without it, the labs are listed.")
    parser.add_argument("file", nargs="?", metavar="FILE", help="Data or a document. Default: the lab's example.")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="One of the lab's options.")
    add_figure_flags(parser, "1280x680", required=False)
    add_data_flags(parser)
    add_training_flags(parser)


def run(arguments: Namespace) -> int:
    if arguments.name is None:
        for lab in LABS.values():
            print(f"{lab.name:<17}{lab.summary}")
        return 0
    lab = LABS.named(arguments.name)
    if malformed := [text for text in arguments.set if "=" not in text]:
        raise SvmLabError(f"--set takes KEY=VALUE, not {malformed[0]!r}.")
    options = lab.options(dict(text.split("=", 1) for text in arguments.set), typed=True)
    check_figure(arguments)
    document, notes = _document_for(lab, arguments)
    view = View.around(document.points, equal=has_like_axes(document))
    result = watched(computing(lab.name, document, options, view), lab.title)
    numbers = plain(result.numbers())
    if arguments.output is not None:
        from ..ui.launch import application

        application(needs_display=False)
        from ..ui.offscreen import render_lab

        render_lab(lab, document, options, result, arguments.output, arguments.size)
    tell_all("note", notes)
    print_json(numbers)
    return 0


def _document_for(lab: Lab, arguments: Namespace) -> tuple[Document, list[str]]:
    if lab.example is None and arguments.file is not None:
        raise SvmLabError(f"The lab {lab.name} has data of its own, and takes no file.")
    if arguments.file is None:
        return under_flags(from_points() if lab.example is None else lab.example(), arguments), []
    if lab.ignores_labels and not is_stored(arguments.file):
        table = read_table(arguments.file, arguments.sheet, arguments.decimal)
        document, notes = from_unlabelled(table, arguments.target)
        return under_flags(document, arguments), notes
    return read_document(arguments)


COMMAND = Command("lab", "Print a lab's numbers as JSON, or list the labs.", 3, add_flags, run)
