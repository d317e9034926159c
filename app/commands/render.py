"""`svmlab render`: the canvas as a figure, with no display."""

from argparse import ArgumentParser, Namespace

from . import Command
from .documents import add_figure_flags, check_figure, read_document
from .flags import add_data_flags, add_training_flags
from .terminal import tell_all


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="A data file, a .svmlab document or a model.")
    add_figure_flags(parser, "800x600", required=True)
    add_data_flags(parser)
    add_training_flags(parser)


def run(arguments: Namespace) -> int:
    check_figure(arguments)
    document, notes = read_document(arguments)
    from ..ui.launch import application

    application(needs_display=False)
    from ..ui.offscreen import render_canvas

    model = render_canvas(document, arguments.output, arguments.size)
    tell_all("note", notes)
    tell_all("warning", [notice.text for notice in model.outcome.notices])
    return 0


COMMAND = Command("render", "Draw the canvas to a .png, .svg or .pdf file.", 2, add_flags, run)
