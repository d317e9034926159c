"""Exports figures, animations and a lab's numbers in the background."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.formats.figures import ANIMATION_FORMATS, FIGURE_FORMATS, NUMBER_FORMATS
from ...engine.formats.lab_numbers import write_numbers
from ...engine.labs.lab import to_builtins
from ...engine.runtime.work import WorkRunner
from ...engine.runtime.worker_process import WorkerProcess
from ..command import Command
from ..files.dialogs import ask_save_path, confirm
from ..files.saver import FileSaver
from ..panels.progress import ProgressIndicator
from ..runtime.worker import LatestJobWorker
from ..store import Store
from ..workbench import Workbench
from .source import ExportSource
from .steps import Job, Steps, run_as_job

if TYPE_CHECKING:
    from .figure import FigureSubject
    from .figure_dialog import FigureDialog, FigureRequest

_REPORT_FORMATS = {".html": "Web page"}


class _Export:
    """An export under way. Its steps return the message to show when it is done."""

    def __init__(self, steps: Steps[str], process: WorkerProcess) -> None:
        self._steps, self._process = steps, process
        self.runner = WorkRunner(steps)
        self.jobs: Iterator[Job] = iter(self.runner)

    def close(self) -> None:
        self._steps.close()
        self._process.close()


class Exporter(QObject):
    """Runs one export at a time, of what was on screen when it began."""

    started = Signal(str)  # what is being made
    ended = Signal(str)  # the outcome, or "" after a failure, which the store reports

    def __init__(
        self, store: Store, workbench: Workbench, source: ExportSource, saver: FileSaver, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._store, self._workbench, self._source, self._saver, self._parent = store, workbench, source, saver, parent
        self._export: _Export | None = None
        self.dialog: FigureDialog | None = None
        self.progress = ProgressIndicator(self.cancel)
        self._worker = LatestJobWorker(self)
        self._worker.finished.connect(self._advance)
        self._worker.progressed.connect(self._progressed)
        self._worker.failed.connect(self._failed)

    @property
    def busy(self) -> bool:
        return self._export is not None

    def commands(self) -> tuple[Command, ...]:
        source = self._source
        return (
            Command(
                "export_report",
                "Export model repor&t…",
                self.export_report,
                help="Save a web page with the model's data, settings, held-out scores and warnings.",
                needs_canvas=True,
            ),
            Command("export_figure", "Export &figure…", self.ask_for_figure, ("Ctrl+Shift+E",)),
            Command("copy_figure", "Cop&y figure", self.copy_figure, ("Ctrl+Shift+C",)),
            Command(
                "export_animation",
                "Export an&imation…",
                partial(self.ask_for_figure, animated=True),
                enabled=lambda: source.lab is not None and source.lab.sequence_option is not None,
            ),
            Command(
                "export_numbers", "Export the la&b's numbers…", self.export_numbers, enabled=lambda: bool(source.lab)
            ),
        )

    def ask_for_figure(self, animated: bool = False) -> None:
        from .figure_dialog import FigureDialog

        if self.dialog is None:  # it is kept, so that it remembers its answers
            self.dialog = FigureDialog(self._parent)
            self.dialog.requested.connect(self._export_figure)
        source = self._source
        self.dialog.open_for(source.capture(WorkerProcess()), source.choices(), source.size(), animated)

    def copy_figure(self) -> None:
        from .figure import render_figure

        size = self._source.size()

        def copy(subject: "FigureSubject") -> Steps[str]:
            image = yield from render_figure(subject, size)
            QApplication.clipboard().setImage(image)
            return f"Copied a figure of {image.width()} × {image.height()} pixels."

        self._start_when_ready("Copying…", copy)

    def export_numbers(self) -> None:
        def write(path: Path, subject: "FigureSubject") -> Steps[str]:
            result = subject.result
            if subject.lab is not None and result is None:
                view = self._source.visible_area()
                result = yield from run_as_job(
                    subject.run_lab, subject.lab.name, subject.document, subject.options, view
                )
            if result is None:
                raise SvmLabError("The lab was closed before its numbers were saved.")
            write_numbers(path, to_builtins(result.numbers()))
            return f"Saved {path.name}."

        question = "The lab’s numbers may give away the answer that is hidden on screen. Export them anyway?"
        if self._source.hides_answer and not confirm(self._parent, question):
            return
        if path := self._ask_path("Export the lab's numbers", NUMBER_FORMATS, self._lab_name):
            self._start_when_ready(f"Making {path.name}…", partial(write, path))

    def export_report(self) -> None:
        from .report import save_report

        def write(path: Path, process: WorkerProcess) -> Steps[str]:
            return save_report(self._store.document, self._saver.source, path, process)

        question = "The report shows the solution that is hidden on screen. Export it anyway?"
        if self._store.view_state.solution_hidden and not confirm(self._parent, question):
            return
        if path := self._ask_path("Export model report", _REPORT_FORMATS, "report"):
            self.start(f"Making {path.name}…", partial(write, path))

    def cancel(self) -> None:
        self._end("Cancelled. Nothing was saved.")

    def close(self) -> None:
        self._end()
        self._worker.close()

    def start(self, title: str, make_steps: Callable[[WorkerProcess], Steps[str]]) -> None:
        """Run steps with progress and Cancel in the status bar. They may use the process, and return a message."""
        if self.busy:
            self._store.refused.emit("Another export is under way. Wait for it, or cancel it in the status bar.")
            return
        process = WorkerProcess()  # which starts no process unless it is used
        self._export = _Export(make_steps(process), process)
        self.started.emit(title)
        self.progress.show_progress()
        self._advance()

    @property
    def _lab_name(self) -> str:
        return "" if self._source.lab is None else self._source.lab.name

    def _export_figure(self, request: "FigureRequest") -> None:
        from .figure import save_figure
        from .subject import Content

        def write(path: Path, on_screen: "FigureSubject") -> Steps[str]:
            subject = request.choice.applied_to(on_screen, with_text=request.with_text)
            note = yield from save_figure(subject, path, request.size, request.style, request.speed)
            return f"Saved {path.name}. {note}".strip()

        formats = {request.suffix: (FIGURE_FORMATS | ANIMATION_FORMATS)[request.suffix]}
        with_lab = request.choice.content is not Content.CANVAS
        if path := self._ask_path("Export figure", formats, self._lab_name if with_lab else ""):
            self._start_when_ready(f"Making {path.name}…", partial(write, path), with_lab=with_lab)

    def _ask_path(self, title: str, formats: dict[str, str], ending: str) -> Path | None:
        saver = self._saver
        stem = "-".join(filter(None, [saver.source.stem if saver.source else "", ending]))
        return ask_save_path(self._parent, title, saver.folder / (stem or "figure"), formats)

    def _start_when_ready(
        self, title: str, make_steps: Callable[["FigureSubject"], Steps[str]], *, with_lab: bool = True
    ) -> None:
        """Start once the model is trained, or at once in a lab that has no canvas."""
        start = partial(self.start, title, lambda process: make_steps(self._source.capture(process, with_lab=with_lab)))
        if self._store.view_state.has_canvas:
            self._workbench.when_idle(start)
        else:
            start()

    def _advance(self) -> None:
        """Run the export up to its next job, and hand that to the worker."""
        if (export := self._export) is None:
            return
        try:
            job = next(export.jobs, None)
        except SvmLabError as error:
            self._failed(error)
        except Exception:
            self._end()
            raise
        else:
            if job is None:
                self._end(export.runner.result)
            else:
                self._worker.submit(job)

    def _progressed(self, fraction: float | None, preview: object, latest: bool) -> None:
        if fraction is not None:
            self.progress.show_progress(fraction)

    def _failed(self, error: SvmLabError) -> None:
        self._end()
        self._store.refused.emit(str(error))

    def _end(self, outcome: str = "") -> None:
        self._worker.cancel()
        self.progress.finish()
        export, self._export = self._export, None
        if export is not None:
            export.close()
        self.ended.emit(outcome)
