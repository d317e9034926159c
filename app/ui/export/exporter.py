"""Figures, animations and a lab's numbers, made from the window without holding it up."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from ...engine.base.errors import SvmLabError
from ...engine.formats.figures import ANIMATION_FORMATS, FIGURE_FORMATS, NUMBER_FORMATS
from ...engine.formats.lab_numbers import write_numbers
from ...engine.labs import LABS, Lab, LabResult, run_lab
from ...engine.labs.lab import to_builtins
from ...engine.runtime.work import Work
from ...engine.runtime.worker_process import WorkerProcess
from ...engine.scene.builder import Scene, SceneRequest, render_scene
from ..command import Command
from ..files.dialogs import Button, ask_question, ask_save_path
from ..panels.progress import ProgressIndicator
from ..runtime.worker import LatestJobWorker
from ..widgets import plain_label

if TYPE_CHECKING:
    from ..shell.window import Window
    from .figure import FigureSubject, Steps
    from .figure_dialog import FigureDialog, FigureRequest

_NEWS_MILLISECONDS = 8000


class Exporter(QObject):
    """One export runs at a time, on what the window showed when it began."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._store = window, window.store
        self._steps: Steps[Any] | None = None
        self._then: Callable[[Any], str] = str
        self._process: WorkerProcess | None = None
        self.dialog: FigureDialog | None = None
        self._worker = LatestJobWorker(self)
        self._worker.finished.connect(self._resume)
        self._worker.progressed.connect(self._progressed)
        self._worker.failed.connect(self._failed)
        # In the status bar, since some labs have no canvas to speak on.
        self.news, self.activity = plain_label(), ProgressIndicator(self.cancel)
        self.news.setMinimumWidth(1)
        for widget in (self.news, self.activity):
            window.statusBar().addPermanentWidget(widget)
            widget.hide()
        self._forget = QTimer(self, singleShot=True, interval=_NEWS_MILLISECONDS)
        self._forget.timeout.connect(self.news.hide)

    @property
    def busy(self) -> bool:
        return self._steps is not None

    @property
    def _lab(self) -> Lab | None:
        return None if self._store.view_state.lab is None else LABS[self._store.view_state.lab]

    def commands(self) -> tuple[Command, ...]:
        return (
            Command("export_figure", "Export &figure…", partial(self.ask_for_figure, False), ("Ctrl+Shift+E",)),
            Command("copy_figure", "Cop&y figure", self.copy, ("Ctrl+Shift+C",)),
            Command(
                "export_animation",
                "Export an&imation…",
                partial(self.ask_for_figure, True),
                enabled=lambda: self._lab is not None and self._lab.sequence_option is not None,
            ),
            Command("export_numbers", "Export the la&b's numbers…", self.numbers, enabled=lambda: bool(self._lab)),
        )

    def ask_for_figure(self, animated: bool) -> None:
        from .figure_dialog import FigureDialog

        if self.dialog is None:  # it is kept, and so are its answers
            self.dialog = FigureDialog(self._window)
            self.dialog.requested.connect(self._save)
        self.dialog.open_for(self._lab, self._size_on_screen(False), self._size_on_screen(True), animated)

    def copy(self) -> None:
        from .figure import render_figure

        def copied(image: QImage) -> str:
            QApplication.clipboard().setImage(image)
            return f"Copied a figure of {image.width()} × {image.height()} pixels."

        size = self._size_on_screen(self._lab is not None)
        self._begin("Copying…", True, lambda subject: render_figure(subject, size, 2.0), copied)

    def numbers(self) -> None:
        def writing(path: Path, subject: "FigureSubject") -> "Steps[None]":
            result: LabResult | None = subject.result
            if subject.lab is not None and result is None:
                view = self._window.canvas.visible_area()
                result = yield partial(subject.computing, subject.lab.name, subject.document, subject.options, view)
            if result is None:
                raise SvmLabError("The lab was closed before its numbers were saved.")
            write_numbers(path, to_builtins(result.numbers()))

        question = "The lab’s numbers may give away the answer that is hidden on screen. Export them anyway?"
        if (
            self._hides_answer()
            and ask_question(self._window, question, Button.Yes | Button.No, Button.No) != Button.Yes
        ):
            return
        if path := self._ask_name("Export the lab's numbers", NUMBER_FORMATS, True):
            self._begin(f"Making {path.name}…", True, partial(writing, path), lambda _: f"Saved {path.name}.")

    def cancel(self) -> None:
        self._end()
        self.say("Cancelled. Nothing was saved.")

    def close(self) -> None:
        self._end()
        self._worker.close()

    def _hides_answer(self) -> bool:
        """Whether a lesson's step, or the lab's own Reveal switch, is holding something back."""
        return self._window.player.hides_lab_answer or self._window.labs.options.get("reveal") is False

    def _size_on_screen(self, with_lab: bool) -> tuple[int, int]:
        canvas, labs = self._window.canvas, self._window.labs
        if not with_lab:
            return canvas.width(), canvas.height()
        return labs.width() + canvas.width() * canvas.isVisible(), labs.height()

    def _ask_name(self, title: str, kinds: dict[str, str], with_lab: bool) -> Path | None:
        saver, lab = self._window.saver, self._lab if with_lab else None
        stems = [saver.source.stem if saver.source else "", lab.name if lab else ""]
        return ask_save_path(self._window, title, saver.folder / ("-".join(filter(None, stems)) or "figure"), kinds)

    def _save(self, order: "FigureRequest") -> None:
        from .figure import save_figure

        kinds = {order.suffix: (FIGURE_FORMATS | ANIMATION_FORMATS)[order.suffix]}
        if path := self._ask_name("Export figure", kinds, order.with_lab):
            steps = partial(save_figure, path=path, size=order.size, scale=order.scale, speed=order.speed)
            self._begin(
                f"Making {path.name}…", order.with_lab, steps, lambda note: f"Saved {path.name}. {note}".strip()
            )

    def _begin(
        self, title: str, with_lab: bool, steps: Callable[["FigureSubject"], "Steps[Any]"], then: Callable[[Any], str]
    ) -> None:
        def begin() -> None:
            if self.busy:
                self._store.refused.emit("Another export is under way. Wait for it, or cancel it in the status bar.")
                return
            self._process = WorkerProcess()  # which starts no process unless it is used
            self._steps, self._then = steps(self._subject(with_lab, self._process)), then
            self.say(title)
            self._forget.stop()
            self.activity.show_progress()
            self._resume(None)

        if self._lab is not None and self._lab.example is None:
            begin()
        else:
            self._window.workbench.when_idle(begin)

    def _subject(self, with_lab: bool, remote: WorkerProcess) -> "FigureSubject":
        from .figure import FigureSubject

        window, labs = self._window, self._window.labs
        sigmoids = None if window.workbench.model is None else window.workbench.model.sigmoids
        return FigureSubject(
            document=self._store.document,
            choices=self._store.view_state,
            view=None if window.canvas.fitted else window.canvas.visible_area(),
            pinned=window.comparison.pinned,
            lab=self._lab if with_lab or labs.busy or labs.result is not None else None,
            canvas_only=not with_lab,
            hides_answer=window.player.hides_lab_answer,
            options=dict(labs.options),
            result=None if labs.busy else labs.result,
            build_scene=partial(_restaging, window.workbench.scene, sigmoids),
            computing=partial(remote.run, run_lab),
        )

    def _resume(self, answer: Any, latest: bool = True) -> None:
        if self._steps is None:
            return
        try:
            self._worker.submit(self._steps.send(answer))
        except StopIteration as stop:
            self._end()
            self.say(self._then(stop.value))
        except SvmLabError as error:
            self._failed(error)
        except Exception:
            self._end()
            raise

    def _progressed(self, fraction: float | None, preview: object, latest: bool) -> None:
        if fraction is not None:
            self.activity.show_progress(fraction)

    def _failed(self, error: SvmLabError) -> None:
        self._end()
        self._store.refused.emit(str(error))

    def _end(self) -> None:
        self._worker.cancel()
        self.activity.finish()
        self.news.hide()
        if self._steps is not None:
            self._steps.close()
        if self._process is not None:
            self._process.close()
        self._steps = self._process = None

    def say(self, text: str) -> None:
        self.news.setText(text)
        self.news.show()
        self._forget.start()


def _restaging(scene: Scene | None, sigmoids: Any, request: SceneRequest) -> Work[Scene]:
    """The very model that is on screen, over the figure's own view."""
    if scene is None or scene.fit is None:
        return scene or Scene(request=request)
    return (yield from render_scene(scene.fit, replace(request, sigmoids=sigmoids)))
