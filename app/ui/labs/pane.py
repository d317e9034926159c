"""Keeps the open lab in step with the document."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal

from ...engine.base.errors import SvmLabError
from ...engine.document.document import Document
from ...engine.labs import LABS, Lab, LabResult, UnsuitablePoints, run_lab
from ...engine.runtime.worker_process import WorkerProcess
from ..canvas.canvas import Canvas
from ..plots.plot import Plot
from ..runtime.scheduling import StepRunner
from ..runtime.worker import LatestJobWorker
from ..store import Store, ViewState
from .host import LabHost

_LAG_MILLISECONDS = 400


class LabPane(LabHost):
    """Labs compute in another process, so that no lab can hold up a drag."""

    result_shown = Signal()
    half_built = Signal(bool)  # a lab opens in many short steps, which should be seen as one

    def __init__(self, store: Store, canvas: Canvas, remote: WorkerProcess) -> None:
        super().__init__(store, canvas)
        self._remote = remote
        self.kept_options: dict[str, dict[str, Any]] = {}  # of the labs that are not open
        self._lane = LatestJobWorker(self, grace=0.25)
        self._lane.finished.connect(self._finished)
        self._lane.progressed.connect(self._progressed)
        self._lane.failed.connect(self._failed)
        self._lag = QTimer(self, singleShot=True, interval=_LAG_MILLISECONDS)
        self._lag.timeout.connect(self._fall_behind)
        self.opening, self._turns = StepRunner(self), canvas.turns
        self.hide()
        store.choices_changed.connect(self._choices_changed)
        store.document_changed.connect(self._document_changed)
        canvas.hovered.connect(self._probe)
        canvas.box.sigRangeChanged.connect(self._view_changed)

    @property
    def busy(self) -> bool:
        return self._lane.busy or self.opening.busy or self._turns.busy

    def compute(self) -> None:
        if not self.opening.busy:  # which ends by computing
            self._submit()

    def _submit(self) -> None:
        if self.sheet is not None:
            self._send(self.sheet.lab.name, self.store.document, self.options)
            self.sheet.activity.working()
            if not self._lag.isActive():
                self._lag.start()

    def _send(self, name: str, document: Document, options: Mapping[str, Any]) -> None:
        self._lane.submit(partial(self._remote.running, run_lab, name, document, options, self.canvas.visible()))

    def redraw(self) -> None:
        if self.sheet is not None and self.result is not None:
            for plot in self.sheet.view.findChildren(Plot):
                self._turns.hold(plot)
        super().redraw()

    def warm_up(self, name: str, document: Document, options: Mapping[str, Any]) -> None:
        """Start the second process on a lab that will soon be opened. The result is dropped."""
        if self.lab is None:
            self._send(name, document, LABS[name].options(options))

    def cancel(self) -> None:
        self._lane.cancel()
        self._show_message("Cancelled.", "Run again", self.compute)

    def close_lane(self) -> None:
        self._lag.stop()
        self.opening.stop()
        self._turns.stop()
        if self.sheet is not None and self.sheet.transport is not None:
            self.sheet.transport.set_playing(False)
        self._lane.close()

    def put_away(self) -> None:
        """Close the lab and keep its options. Nothing is painted until `bring_out` has done its work."""
        self._lane.cancel()
        self._lag.stop()
        self.opening.stop()
        self._turns.give_up()
        self.half_built.emit(True)
        if self.lab is not None:
            self.kept_options[self.lab.name] = self.options
        if self.sheet is not None and self.sheet.transport is not None:
            self.sheet.transport.set_playing(False)
        self.open(None, {})

    def bring_out(self, with_example: bool = False) -> None:
        """Open the chosen lab or the workbench. With `with_example`, a lab's points replace any that nobody chose."""
        name = self.store.choices.lab
        if self.lab is None:
            lab = None if name is None else LABS[name]
            self.clear(lab, {} if lab is None else lab.options(self.kept_options.get(lab.name, {})))
            self.opening.start(self._opened(lab if with_example and self.store.is_placeholder else None))
        self.setVisible(name is not None)

    def _opened(self, lender: Lab | None) -> Iterator[None]:
        try:
            if lender is not None and lender.example is not None and self.store.is_placeholder:
                self.store.reset(lender.example(), placeholder=True)
                yield
            yield from self.building()
            yield
            self.canvas.settle()
            yield
        except Exception:
            self.half_built.emit(False)
            raise
        self.half_built.emit(False)
        yield
        self._submit()

    def _choices_changed(self, previous: ViewState) -> None:
        choices = self.store.choices
        if (choices.lab, choices.theme, choices.needed) == (previous.lab, previous.theme, previous.needed):
            if self.sheet is not None and choices.focus != previous.focus:
                self.sheet.dress(choices)
            return
        self.put_away()
        self.bring_out(with_example=choices.lab != previous.lab)

    def _document_changed(self) -> None:
        if self.sheet is not None and self.sheet.lab.example is not None:
            self.show_options()
            self.compute()

    def _view_changed(self) -> None:
        if self.sheet is not None and self.sheet.lab.follows_view:
            self.compute()

    def _probe(self, x: float, y: float) -> None:
        if self.sheet is not None and self.result is not None:
            self.sheet.view.probe(x, y)

    def _progressed(self, fraction: float | None, preview: LabResult | None, latest: bool) -> None:
        if self.sheet is not None and latest and (fraction is not None or preview is not None):
            self.sheet.activity.working(fraction)
            if preview is not None:
                self._turns.draw(partial(self._show, preview))

    def _finished(self, result: LabResult, latest: bool) -> None:
        self._turns.draw(partial(self._show_finished, result))

    def _show_finished(self, result: LabResult) -> None:
        if self.sheet is None:
            return
        self._show(result)
        self.sheet.activity.done()
        if self._lane.busy:
            self.sheet.activity.working()
            self._lag.start()
            return
        if self.sheet.transport is not None and self.sheet.lab.played is not None:
            self.sheet.transport.show_frames(result.frames(), self.options[self.sheet.lab.played])
        self.result_shown.emit()

    def _show(self, result: LabResult) -> None:
        self._lag.stop()
        self._set_faded(False)
        self._turns.hold(self.canvas)
        self.show_result(result)

    def _fall_behind(self) -> None:
        self._set_faded(self.busy)

    def _set_faded(self, faded: bool) -> None:
        """A result that is out of date must not pass for the current one."""
        drawings = [self.canvas.underlay, self.canvas.overlay]
        if self.sheet is not None:
            drawings += [plot.drawing for plot in self.sheet.view.findChildren(Plot)]
            self.sheet.readout.setEnabled(not faded)
            self.sheet.conclusion.setEnabled(not faded)
        for drawing in drawings:
            drawing.setOpacity(0.35 if faded else 1.0)

    def _failed(self, error: SvmLabError) -> None:
        if self.sheet is not None and self.sheet.lab.example is not None:
            suitable = isinstance(error, UnsuitablePoints)
            self._show_message(str(error), "Use suitable points" if suitable else "Use the example", self.use_example)
        else:
            self._show_message(str(error), "Run again", self.compute)
        self.result_shown.emit()

    def _show_message(self, *message: Any) -> None:
        self._lag.stop()
        self._turns.give_up()
        self.show_result(None)
        if self.sheet is not None:
            self.sheet.activity.done()
            self.sheet.show_message(*message)
