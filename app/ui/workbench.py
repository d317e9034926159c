"""Keeps a trained scene in step with the document."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from ..engine.base.errors import Remedy, SvmLabError
from ..engine.document.document import Document
from ..engine.runtime.blas_threads import one_blas_thread
from ..engine.runtime.cores import reserve_one_core
from ..engine.runtime.work import Work
from ..engine.runtime.worker_process import WorkerProcess
from ..engine.scene.builder import Scene, SceneBuilder, SceneRequest
from ..engine.scene.field import Viewport
from ..engine.svm.calibration import Calibration, calibrate
from ..engine.svm.model import Model
from ..engine.svm.train import Fit
from ..engine.svm.warm_up import compile_loops, needs_compiling
from .runtime.worker import LatestJobWorker
from .store import Store, ViewState

_LAG_MILLISECONDS = 120  # a model that is this far behind is drawn faded
_PAUSE_MILLISECONDS = 150  # of a drag, before the fine grid and the calibration catch up
_SWITCH_SECONDS = 0.0002
_FRAME_SECONDS = 0.016
_WORDS_MILLISECONDS = 90  # figures that change faster than this cannot be read, and cost a repaint each


class Workbench(QObject):
    scene_changed = Signal()
    state_changed = Signal()
    model_shown = Signal()

    def __init__(self, store: Store, remote: WorkerProcess, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._remote, self._director = store, remote, SceneBuilder()
        self._limits = ExitStack()
        self._limits.enter_context(one_blas_thread())
        self._limits.enter_context(reserve_one_core())
        # A repaint asks for the GIL dozens of times, and by default a busy worker keeps it for 5 ms each time.
        self._limits.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._view: Viewport | None = None
        self._request: SceneRequest | None = None
        self.scene: Scene | None = None
        self.model: Model | None = None  # of the scene, with its probabilities
        self.lagging = self.keeps_up = False  # the latter: the last scene came within a frame
        self._submitted_at = 0.0
        self.fraction: float | None = None
        self.compiling = needs_compiling()
        self._calibration: Calibration | None = None
        self._calibrated: Fit | None = None
        self._announced: Model | None = None
        self._callbacks: list[Callable[[], object]] = []

        self._lane, self._calibration_lane = LatestJobWorker(self, grace=0.3), LatestJobWorker(self)
        self._lane.finished.connect(self._finished)
        self._lane.progressed.connect(self._progressed)
        self._lane.failed.connect(self._failed)
        self._calibration_lane.finished.connect(self._calibration_finished)
        self._calibration_lane.progressed.connect(self._progressed)
        self._calibration_lane.failed.connect(self._failed)
        self._lag = QTimer(self, singleShot=True, interval=_LAG_MILLISECONDS)
        self._lag.timeout.connect(self._fall_behind)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._catch_up)
        self._words = QTimer(self, singleShot=True, interval=_WORDS_MILLISECONDS)
        self._words.timeout.connect(self.state_changed)
        store.document_changed.connect(self._document_changed)
        store.view_state_changed.connect(self._view_state_changed)
        store.gesture_ended.connect(self._catch_up)
        if self.compiling:
            self._lane.submit(partial(_compiling, remote))

    @property
    def current(self) -> bool:
        """Whether the scene is the finished one of today's document."""
        scene = self.scene
        return scene is not None and scene.request.document is self._store.document and not scene.unfinished

    @property
    def calibrating(self) -> bool:
        return self._calibration_lane.busy

    @property
    def idle(self) -> bool:
        return self.current and not (self._lane.busy or self.calibrating or self._pause.isActive())

    def when_idle(self, callback: Callable[[], object]) -> None:
        self._callbacks.append(callback)
        self._report()

    def set_view(self, view: Viewport) -> None:
        if view != self._view:
            self._view = view
            self._restage()

    def retrain(self) -> None:
        self._submit(quick=True)

    def cancel(self) -> None:
        if self.compiling:
            return
        self._callbacks.clear()
        self._pause.stop()
        if self.calibrating:
            self._store.set("Cancel probabilities", probability=False)
        elif not self.current:
            self._failed(SvmLabError("Training was cancelled, so there is no model.", Remedy.TRAIN_AGAIN))
        else:
            self._lane.cancel()
            self._report()

    def close(self) -> None:
        self._lag.stop()
        self._pause.stop()
        self._lane.close()
        self._calibration_lane.close()
        self._limits.close()

    def _document_changed(self) -> None:
        self._calibration_lane.cancel()
        if self.scene is not None and not _comparable(self.scene.request.document, self._store.document):
            self.scene = self.model = self._calibration = None
            self.scene_changed.emit()
        if not self._lag.isActive():
            self._lag.start()
        self._submit(quick=True)

    def _view_state_changed(self, previous: ViewState) -> None:
        view_state = self._store.view_state
        if (previous.layers, previous.style) != (view_state.layers, view_state.style):
            self._restage()

    def _restage(self) -> None:
        """Draw the same document anew. Where it has no model, there is nothing to draw."""
        if not (self.current and self.scene is not None and self.scene.fit is None):
            self._submit(quick=True)

    def _submit(self, quick: bool) -> None:
        if self._view is None or self.compiling:
            return
        store, view_state = self._store, self._store.view_state
        sigmoids = None if self._calibration is None else self._calibration.model.sigmoids
        self._request = SceneRequest(
            store.document, self._view, view_state.layers | view_state.style.forced_layers, view_state.style.classifier, quick,
            sigmoids, leisurely=not store.in_gesture,
        )  # fmt: skip
        self.fraction, self._submitted_at = None, time.monotonic()
        self._pause.stop()
        self._lane.submit(partial(self._director.build, self._request))
        self._report()

    def _finished(self, scene: Scene | None, latest: bool) -> None:
        if scene is None:
            self.compiling = False
            self._submit(quick=True)
            return
        if latest:
            self.keeps_up = time.monotonic() - self._submitted_at < _FRAME_SECONDS
        if latest and (scene.coarse or self._needs_calibration(scene)) and scene.request.quick:
            self._pause.start(_PAUSE_MILLISECONDS if self._store.in_gesture else 0)
        self._show(scene)

    def _progressed(self, fraction: float | None, preview: Scene | None, latest: bool) -> None:
        self.fraction = fraction
        if preview is not None:
            self._show(preview)
        self.state_changed.emit()

    def _failed(self, error: SvmLabError) -> None:
        self._lane.cancel()
        self.compiling = False
        self._show(
            Scene(
                request=SceneRequest(self._store.document, self._view or Viewport()),
                message=str(error),
                remedy=error.remedy,
            )
        )

    def _show(self, scene: Scene) -> None:
        if not _comparable(scene.request.document, self._store.document):
            return
        self.scene, self.lagging = scene, False
        self.model = None if scene.fit is None or scene.unfinished else scene.fit.model
        if self._calibration is not None and scene.fit is self._calibrated:
            self.model = self._calibration.model
        self._lag.stop()
        if scene.request.document is not self._store.document:
            self._lag.start()
        self.scene_changed.emit()
        self._report()
        if self.current and self.model is not None and self.model is not self._announced:
            self._announced = self.model
            self.model_shown.emit()

    def _fall_behind(self) -> None:
        self.lagging = not self.current
        self.state_changed.emit()

    def _needs_calibration(self, scene: Scene) -> bool:
        return scene.wants_calibration and scene.fit is not None and scene.fit is not self._calibrated

    def _catch_up(self) -> None:
        """Do what was put off while the hand moved."""
        self._pause.stop()
        scene = self.scene
        if scene is not None and scene.fit is not None and self.current and not self._lane.busy:
            if self._needs_calibration(scene) and not self.calibrating:
                self._calibration_lane.submit(partial(_calibrating, scene.fit, self._calibration))
            if scene.coarse:
                self._submit(quick=False)
        self._report()

    def _calibration_finished(self, result: tuple[Fit, Calibration], latest: bool) -> None:
        self._calibrated, self._calibration = result
        self._submit(quick=False)

    def _report(self) -> None:
        if not self._store.in_gesture:
            self.state_changed.emit()
        elif not self._words.isActive():
            self._words.start()
        while self._callbacks and self.idle:
            self._callbacks.pop(0)()


def _comparable(old: Document, new: Document) -> bool:
    """Whether a model of `old` means anything on the axes of `new`."""
    same_axes = (old.features, old.axes, old.settings.task) == (new.features, new.axes, new.settings.task)
    return same_axes and len(old.classes) <= len(new.classes)


def _compiling(remote: WorkerProcess) -> Work[None]:
    yield from remote.run(compile_loops)
    remote.close()


def _calibrating(fit: Fit, previous: Calibration | None) -> Work[tuple[Fit, Calibration]]:
    return fit, (yield from calibrate(fit, previous))
