"""A model's report, as one web page that needs no network."""

import datetime
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path

from ...engine.base.files import check_writable, write_atomically
from ...engine.document.document import Document
from ...engine.formats.figures import FigureStyle, Size
from ...engine.formats.report import EVALUATION, Report, make_report
from ...engine.labs import LABS
from ...engine.runtime.worker_process import WorkerProcess
from ..labs.pages import enlarging
from .figure import open_figure
from .html.content import PNG, figure, image, table
from .html.markup import Html, element, join
from .html.page import page
from .steps import Steps, run_as_job
from .subject import Content, FigureSubject, render_again, subject_of_table

_STYLE = FigureStyle(type_size=10.0)
_CANVAS_SIZE, _PLOT_SIZE = (720, 480), (480, 380)
_CLASS_PLOTS, _REGRESSION_PLOTS = ("confusion", "roc", "precision", "values"), ("predictions", "residuals")


def save_report(document: Document, source: Path | None, path: Path, process: WorkerProcess) -> Steps[str]:
    """Report on a document, which came from the file `source`. Return a message for the user."""
    check_writable(path)
    report = yield from run_as_job(process.run, make_report, document, source)
    build_scene = partial(render_again, report.scene, report.scene.request.sigmoids)
    canvas = yield from _image(subject_of_table(document, build_scene=build_scene), _CANVAS_SIZE)
    plots = []
    for subject in _evaluation_plots(report, subject_of_table(document, content=Content.LAB, with_text=False)):
        plots.append((yield from _image(subject, _PLOT_SIZE)))
    write_atomically(path, report_page(report, canvas, plots))
    return f"Saved {path.name}."


def report_page(report: Report, canvas: Html, plots: list[Html]) -> bytes:
    warnings = [element("p", text, class_="warning") for text in report.warnings]
    notes = element("ul", *(element("li", note) for note in report.import_notes))
    command = element("pre", element("code", report.command.text)) if report.command.words else ""
    made = f"Made with SVM Lab {metadata.version('svmlab')} on {datetime.date.today().isoformat()}."
    return page(
        report.title,
        element("h1", report.title),
        _section("Warnings", *warnings) if warnings else "",
        _section(
            "Data", table(report.data), join([element("h3", "Import notes"), notes] if report.import_notes else [])
        ),
        _section("Settings", table(report.settings)),
        _section("Held-out scores", *_scores(report, plots)),
        _section("The fit to the training rows", table(report.training), figure(canvas)),
        _section("Training it again", command, element("p", report.command.explanation)),
        element("footer", made),
    )


def _section(heading: str, *body: str) -> Html:
    return element("section", element("h2", heading), *body)


def _scores(report: Report, plots: list[Html]) -> Iterator[Html]:
    yield element("p", report.score_note)
    if report.evaluation is not None:
        yield table(report.scores, ("Score", "Model", "Baseline"))
        yield element("p", " ".join([*report.evaluation.findings(), *report.evaluation.held_out.notes]))
        yield figure(*plots)


def _evaluation_plots(report: Report, subject: FigureSubject) -> Iterator[FigureSubject]:
    if report.evaluation is None:
        return
    lab, task = LABS[EVALUATION], subject.document.settings.task
    keys = _REGRESSION_PLOTS if task.is_regression else _CLASS_PLOTS
    for key in (*keys, "weights") if report.evaluation.weights is not None else keys:
        view_state = replace(subject.view_state, shown_plot=enlarging(key, key))
        yield replace(subject, lab=lab, options=lab.options({}), result=report.evaluation, view_state=view_state)


def _image(subject: FigureSubject, size: Size) -> Steps[Html]:
    """A PNG, whose size does not grow with the number of rows."""
    with open_figure(subject, size, _STYLE) as drawn:
        yield from drawn.compose()
        return image(drawn.to_png(), PNG, drawn.describe(), size)
