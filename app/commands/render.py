"""`svmlab render`: the canvas as a figure, with no display."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..engine.base.errors import SvmLabError
from ..engine.formats.figures import FIGURE_FORMATS
from ..engine.runtime.work import run_to_completion
from ..engine.scene.builder import SceneBuilder, SceneRequest
from ..engine.scene.field import Viewport
from . import Subcommand
from .documents import add_figure_flags, check_figure, read_document
from .flags import add_data_flags, add_training_flags
from .terminal import print_messages, run_with_progress


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="A data file, a .svmlab document or a model.")
    add_figure_flags(parser, "800x600", required=True, formats=FIGURE_FORMATS)
    add_data_flags(parser)
    add_training_flags(parser)


def run(arguments: Namespace) -> int:
    check_figure(arguments)
    document, notes = read_document(arguments)
    builder = SceneBuilder()
    scene = run_with_progress(
        builder.build(SceneRequest(document, Viewport.around(document.points), quick=True)), "Training"
    )
    if scene.fit is None:
        raise SvmLabError(scene.message)
    from ..ui.launch import application

    application(needs_display=False)
    from ..ui.export.figure import FigureSubject, run_on_this_thread, save_figure

    run_to_completion(
        run_on_this_thread(
            save_figure(
                FigureSubject(document, build_scene=builder.build_calibrated), Path(arguments.output), arguments.size
            )
        )
    )
    print_messages("note", notes)
    print_messages("warning", [notice.text for notice in scene.fit.model.outcome.notices])
    return 0


COMMAND = Subcommand("render", "Draw the canvas to a .png, .svg or .pdf file.", 2, add_flags, run)
