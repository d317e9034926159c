"""Keeps the open lab in step with the document."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal

from ...engine.base.errors import SvmLabError
from ...engine.document.document import Document
from ...engine.labs import LABS, Lab, LabResult, UnsuitablePoints, run_lab
from ...engine.runtime.worker_process import WorkerProcess
from ..canvas.canvas import Canvas
from ..canvas.remedies import settings_remedy
from ..plots.plot import Plot
from ..runtime.scheduling import Debouncer, StepRunner
from ..runtime.worker import LatestJobWorker
from ..store import Store
from ..view_state import ViewState
from .host import LabHost

_LAG_MILLISECONDS = 400


def _plot_choices(view_state: ViewState) -> tuple[object, ...]:
    return view_state.shown_plot, view_state.hidden_curves, view_state.solution_hidden, "numbers" in view_state.layers


class LabPane(LabHost):
    """The window's `LabHost`. It computes labs in another process, so that none can hold up a drag."""

    computing = Signal()  # the result on screen is now out of date
    result_shown = Signal()
    building_changed = Signal(bool)  # true while a lab opens, in many short steps that should be seen as one

    def __init__(self, store: Store, canvas: Canvas, process: WorkerProcess) -> None:
        super().__init__(store, canvas)
        self._process = process
        self.kept_options: dict[str, dict[str, Any]] = {}  # of the labs that are not open
        self._worker = LatestJobWorker(self, grace=0.25)
        self._worker.finished.connect(self._finished)
        self._worker.progressed.connect(self._progressed)
        self._worker.failed.connect(self._failed)
        self._lag = Debouncer(self._fall_behind, self, _LAG_MILLISECONDS)
        self.opening, self._repaints = StepRunner(self), canvas.repaint_queue
        self.hide()
        store.view_state_changed.connect(self._view_state_changed)
        store.document_changed.connect(self._document_changed)
        canvas.on_legend_click = self.toggle_curve
        canvas.hovered.connect(self._probe)
        canvas.box.sigRangeChanged.connect(self._view_changed)

    @property
    def busy(self) -> bool:
        return self._worker.busy or self.opening.busy or self._repaints.busy

    def compute(self) -> None:
        if not self.opening.busy:  # which ends by computing
            self._submit()

    def _submit(self) -> None:
        if self.frame is not None:
            self.computing.emit()
            self._submit_lab(self.frame.lab.name, self.store.document, self.options)
            self.frame.progress.show_progress()
            self._lag.request()

    def _submit_lab(self, name: str, document: Document, options: Mapping[str, Any]) -> None:
        view, user_solver = self.canvas.visible_area(), self.store.view_state.user_solver
        self._worker.submit(partial(self._process.run, run_lab, name, document, options, view, user_solver))

    def redraw(self) -> None:
        if self.frame is not None and self.result is not None:
            for plot in self.frame.view.findChildren(Plot):
                self._repaints.hold(plot)
        super().redraw()

    def warm_up(self, name: str, document: Document, options: Mapping[str, Any]) -> None:
        """Start the second process on a lab that will soon be opened. The result is dropped."""
        if self.lab is None:
            self._submit_lab(name, document, LABS[name].options(options))

    def cancel(self) -> None:
        self._worker.cancel()
        self._show_message("Cancelled.", "Run again", self.compute)

    def shut_down(self) -> None:
        """Stop all timers and the worker, for good."""
        self._lag.cancel()
        self.opening.stop()
        self._repaints.stop()
        if self.frame is not None and self.frame.playback is not None:
            self.frame.playback.set_playing(False)
        self._worker.close()

    def close_lab(self) -> None:
        """Close the lab and keep its options. Nothing is painted until `open_lab` has done its work."""
        self.opening.stop()
        self._repaints.release_all()
        self.building_changed.emit(True)
        if self.lab is not None:
            self.kept_options[self.lab.name] = self.options
        if self.frame is not None and self.frame.playback is not None:
            self.frame.playback.set_playing(False)
        self.open(None, {})
        self._worker.cancel()  # last, since closing can move the canvas, which sets the old lab computing again
        self._lag.cancel()

    def open_lab(self, with_example: bool = False) -> None:
        """Open the chosen lab or the workbench. With `with_example`, a lab's points replace any that nobody chose."""
        name = self.store.view_state.lab
        if self.lab is None:
            lab = None if name is None else LABS[name]
            self.clear(lab, {} if lab is None else lab.options(self.kept_options.get(lab.name, lab.window_options)))
            self.opening.start(self._open_stepwise(lab if with_example and self.store.is_placeholder else None))
        self.setVisible(name is not None)

    def _open_stepwise(self, example_lab: Lab | None) -> Iterator[None]:
        try:
            if example_lab is not None and example_lab.example is not None and self.store.is_placeholder:
                self.store.reset(example_lab.example(), placeholder=True)
                yield
            yield from self.build_stepwise()
            yield
            self.canvas.update_layout()
            yield
        except Exception:
            self.building_changed.emit(False)
            raise
        self.building_changed.emit(False)
        yield
        self._submit()

    def _view_state_changed(self, previous: ViewState) -> None:
        view_state = self.store.view_state
        same_lab = view_state.lab == previous.lab
        if not same_lab or view_state.theme != previous.theme or view_state.step_controls != previous.step_controls:
            self.close_lab()
            self.open_lab(with_example=not same_lab)
        elif self.frame is not None and _plot_choices(view_state) != _plot_choices(previous):
            self.show_options()
            self.redraw()
        elif self.frame is not None and view_state.focus != previous.focus:
            self.frame.refresh()
        takes_solver = self.frame is not None and self.frame.lab.user_solver_options is not None
        if takes_solver and view_state.user_solver != previous.user_solver:
            self.show_options()
            self.compute()

    def _document_changed(self) -> None:
        if self.frame is not None and self.frame.lab.example is not None:
            self.show_options()
            self.compute()

    def _view_changed(self) -> None:
        if self.frame is not None and self.frame.lab.follows_view:
            self.compute()

    def _probe(self, x: float, y: float) -> None:
        if self.frame is not None and self.result is not None and not self.frame.view.is_concealed:
            self.frame.view.probe(x, y)

    def _progressed(self, fraction: float | None, preview: LabResult | None, latest: bool) -> None:
        if self.frame is not None and latest and (fraction is not None or preview is not None):
            self.frame.progress.show_progress(fraction)
            if preview is not None:
                self._repaints.draw(partial(self._show, preview))

    def _finished(self, result: LabResult, latest: bool) -> None:
        self._repaints.draw(partial(self._show_finished, result))

    def _show_finished(self, result: LabResult) -> None:
        if self.frame is None:
            return
        self._show(result)
        self.frame.progress.finish()
        if self._worker.busy:
            self.frame.progress.show_progress()
            self._lag.request()
            return
        if self.frame.playback is not None and self.frame.lab.sequence_option is not None:
            value, label = self.options[self.frame.lab.sequence_option], self.frame.view.playback_label()
            self.frame.playback.played = result.played_values()
            self.frame.playback.show_frames(result.sequence_values(), value, label, result.sequence_unit())
        self.result_shown.emit()

    def _show(self, result: LabResult) -> None:
        self._lag.cancel()
        self._set_faded(False)
        self._repaints.hold(self.canvas)
        self.show_result(result)

    def _fall_behind(self) -> None:
        self._set_faded(self.busy)

    def _set_faded(self, faded: bool) -> None:
        """Fade a result that is out of date, so that it does not pass for the current one."""
        drawings = [self.canvas.underlay, self.canvas.overlay]
        if self.frame is not None:
            drawings += [plot.drawing for plot in self.frame.view.findChildren(Plot)]
            self.frame.view.show_stale(faded)
            self.frame.readout.setEnabled(not faded)
            self.frame.conclusion.setEnabled(not faded)
        for drawing in drawings:
            drawing.setOpacity(0.35 if faded else 1.0)

    def _failed(self, error: SvmLabError) -> None:
        if (offer := settings_remedy(self.store, error.remedy)) is not None:
            self._show_message(str(error), *offer)
        elif self.frame is not None and self.frame.lab.example is not None:
            suitable = isinstance(error, UnsuitablePoints)
            self._show_message(str(error), "Use suitable points" if suitable else "Use the example", self.use_example)
        else:
            self._show_message(str(error), "Run again", self.compute)
        self.result_shown.emit()

    def _show_message(self, text: str, remedy: str, on_remedy: Callable[[], None]) -> None:
        self._lag.cancel()
        self._repaints.release_all()
        self.show_result(None)
        if self.frame is not None:
            self.frame.progress.finish()
            self.frame.show_message(text, remedy, on_remedy)
