"""Keeps the open lab in step with the document."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal

from ...engine.document import Document
from ...engine.errors import SvmLabError
from ...engine.remote import Remote
from ...engine.theory import LABS, LabResult, UnsuitablePoints, computing
from ..canvas.canvas import Canvas
from ..lane import Lane
from ..plots.plot import Plot
from ..store import Choices, Store
from .host import LabHost

_LAG_MILLISECONDS = 400


class LabPane(LabHost):
    """Labs compute in another process, so that no lab can hold up a drag."""

    result_shown = Signal()

    def __init__(self, store: Store, canvas: Canvas, remote: Remote) -> None:
        super().__init__(store, canvas)
        self._remote = remote
        self.kept_options: dict[str, dict[str, Any]] = {}  # of the labs that are not open
        self._lane = Lane(self, grace=0.25)
        self._lane.finished.connect(self._finished)
        self._lane.progressed.connect(self._progressed)
        self._lane.failed.connect(self._failed)
        self._lag = QTimer(self, singleShot=True, interval=_LAG_MILLISECONDS)
        self._lag.timeout.connect(self._fall_behind)
        self._has_reported = False  # the running job has shown a preview
        self._unveiling = QTimer(self, interval=1)
        self._unveiling.timeout.connect(self._unveil_a_plot)
        self.hide()
        store.choices_changed.connect(self._choices_changed)
        store.document_changed.connect(self._document_changed)
        canvas.hovered.connect(self._probe)
        canvas.box.sigRangeChanged.connect(self._view_changed)

    @property
    def busy(self) -> bool:
        return self._lane.busy or self._unveiling.isActive()

    def compute(self) -> None:
        if self.sheet is not None:
            job = (computing, self.sheet.lab.name, self.store.document, self.options, self.canvas.visible())
            self._lane.submit(partial(self._remote.running, *job))
            self.sheet.activity.working()
            if not self._lag.isActive():
                self._lag.start()

    def warm_up(self, name: str, document: Document, options: Mapping[str, Any]) -> None:
        """Start the second process on a lab that will soon be opened. The result is dropped."""
        if self.sheet is None:
            job = (computing, name, document, LABS[name].options(options), self.canvas.visible())
            self._lane.submit(partial(self._remote.running, *job))

    def cancel(self) -> None:
        self._lane.cancel()
        self._show_message("Cancelled.", "Run again", self.compute)

    def close_lane(self) -> None:
        self._lag.stop()
        if self.sheet is not None and self.sheet.transport is not None:
            self.sheet.transport.set_playing(False)
        self._lane.close()

    def put_away(self) -> None:
        """Close the lab and keep its options, until `bring_out`."""
        self._lane.cancel()
        self._lag.stop()
        if self.sheet is not None:
            self.kept_options[self.sheet.lab.name] = self.options
            if self.sheet.transport is not None:
                self.sheet.transport.set_playing(False)
        self.open(None, {})

    def bring_out(self) -> None:
        """Open the chosen lab, unless it is open."""
        name = self.store.choices.lab
        self.setVisible(name is not None)
        if name is not None and self.sheet is None:
            self.open(LABS[name], LABS[name].options(self.kept_options.get(name, {})))
            self.compute()

    def _choices_changed(self, previous: Choices) -> None:
        choices = self.store.choices
        if (choices.lab, choices.theme, choices.needed) == (previous.lab, previous.theme, previous.needed):
            if self.sheet is not None and choices.focus != previous.focus:
                self.sheet.dress(choices)
            return
        self.put_away()
        example = None if choices.lab in (None, previous.lab) else LABS[str(choices.lab)].example
        if example is not None and self.store.is_placeholder:
            self.store.reset(example(), placeholder=True)
        self.bring_out()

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
                self._has_reported = True
                self._show(preview)

    def _finished(self, result: LabResult, latest: bool) -> None:
        if self.sheet is None:
            return
        self._show(result)
        self._has_reported = False
        self.sheet.activity.done()
        if not latest:
            self.sheet.activity.working()
            self._lag.start()
            return
        if self.sheet.transport is not None and self.sheet.lab.played is not None:
            self.sheet.transport.show_frames(result.frames(), self.options[self.sheet.lab.played])
        self.result_shown.emit()

    def _show(self, result: LabResult) -> None:
        self._lag.stop()
        self._set_faded(False)
        # The first result, or one of long work: no hand is waiting for it.
        unhurried = self.sheet is not None and (not self.sheet.shows_view or self._has_reported)
        self.show_result(result)
        if unhurried:
            # Painting a plot lays out its axes, and all of them in one go would stall the window.
            for plot in self.findChildren(Plot):
                plot.setUpdatesEnabled(False)
            self._unveiling.start()

    def _unveil_a_plot(self) -> None:
        for plot in self.findChildren(Plot):
            if not plot.updatesEnabled():
                plot.setUpdatesEnabled(True)
                if plot.isVisible():
                    return
        self._unveiling.stop()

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
        self._has_reported = False
        while self._unveiling.isActive():
            self._unveil_a_plot()
        self.show_result(None)
        if self.sheet is not None:
            self.sheet.activity.done()
            self.sheet.show_message(*message)
