"""Keeps a trained scene in step with the document."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from ..engine.base.errors import Remedy, SvmLabError
from ..engine.document.document import Document
from ..engine.runtime.work import Work
from ..engine.runtime.worker_process import WorkerProcess
from ..engine.scene.builder import Scene, SceneBuilder, SceneRequest
from ..engine.scene.field import Viewport
from ..engine.scene.scene import PROJECTION
from ..engine.scene.score import Score, has_same_rows
from ..engine.solvers import SOLVERS
from ..engine.svm.calibration import Calibration, calibrate
from ..engine.svm.fit import Fit
from ..engine.svm.model import Model
from .held_out import BackgroundScorer
from .runtime.compiler import BackgroundCompiler
from .runtime.scheduling import Debouncer
from .runtime.slow_motion import in_slow_motion
from .runtime.worker import LatestJobWorker
from .store import Store
from .view_state import ViewState

_LAG_MILLISECONDS = 120  # a model that is this far behind is drawn faded
_PAUSE_MILLISECONDS = 150  # of a drag, before the exact model, the fine grid and the calibration catch up
_FRAME_SECONDS = 0.016
_STATE_MILLISECONDS = 90  # numbers that change faster than this cannot be read, and cost a repaint each
_DRAG_CELL_PIXELS = 8.0  # a coarser grid, until the pointer rests
_SLOW_STEPS, _SLOW_STEP_SECONDS = 16, 0.045


class Workbench(QObject):
    """Trains, calibrates and scores in the background whenever the store changes, and holds the latest scene."""

    scene_changed = Signal()
    state_changed = Signal()
    model_shown = Signal()
    score_changed = Signal()

    def __init__(self, store: Store, compiler: WorkerProcess, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._builder = store, SceneBuilder()
        self._view: Viewport | None = None
        self.scene: Scene | None = None
        self._unscored_scene: Scene | None = None  # as it was built, without a cross-validated score
        self.model: Model | None = None  # of the scene, with its probabilities
        self.lagging = False  # the scene is noticeably behind the document
        self.keeps_up = False  # the last scene came within a frame
        self._submitted_at = 0.0
        self._last_document, self._is_sliding = store.document, False  # a gesture is changing the settings alone
        self.fraction: float | None = None
        self._calibration: Calibration | None = None
        self._calibrated_fit: Fit | None = None
        self._announced_model: Model | None = None
        self._announced_score: Score | None = None
        self._idle_callbacks: list[Callable[[], object]] = []

        self._scene_worker, self._calibration_worker = LatestJobWorker(self, grace=0.3), LatestJobWorker(self)
        self._scene_worker.finished.connect(self._finished)
        self._scene_worker.progressed.connect(self._progressed)
        self._scene_worker.failed.connect(self._failed)
        self._calibration_worker.finished.connect(self._calibration_finished)
        self._calibration_worker.progressed.connect(self._progressed)
        self._calibration_worker.failed.connect(self._failed)
        self._scorer = BackgroundScorer(self)
        self._scorer.changed.connect(self._cross_validated)
        self._lag = Debouncer(self._fall_behind, self, _LAG_MILLISECONDS)
        self._state_report = Debouncer(self.state_changed.emit, self, _STATE_MILLISECONDS)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._catch_up)
        store.document_changed.connect(self._document_changed)
        store.view_state_changed.connect(self._view_state_changed)
        store.replaced.connect(self._scorer.forget)
        store.gesture_ended.connect(self._catch_up)
        self.compiler = BackgroundCompiler(compiler, self)
        self.compiler.changed.connect(self.state_changed)

    @property
    def compiling(self) -> bool:
        """Whether the picture has to wait for the solvers to be compiled."""
        return self.compiler.is_awaited and not self.current

    @property
    def current(self) -> bool:
        """Whether the scene is the finished one of the present document."""
        scene = self.scene
        return scene is not None and scene.request.document is self._store.document and not scene.unfinished

    @property
    def calibrating(self) -> bool:
        return self._calibration_worker.busy

    @property
    def drawn(self) -> bool:
        """Whether the picture is finished. A cross-validated score may still be on its way."""
        return self.current and not (self._scene_worker.busy or self.calibrating or self._pause.isActive())

    @property
    def idle(self) -> bool:
        """Whether the picture is finished, and the score too unless that takes long."""
        return self.drawn and not self._scorer.worth_waiting_for

    @property
    def score(self) -> Score | None:
        """The held-out score of the present document, once it is known."""
        return self.scene.score if self.scene is not None and self.current else None

    def when_idle(self, callback: Callable[[], object]) -> None:
        self._idle_callbacks.append(callback)
        self._report()

    def set_view(self, view: Viewport) -> None:
        if view != self._view:
            self._view = view
            self._rebuild()

    def retrain(self) -> None:
        self._submit(quick=True)

    def cancel(self) -> None:
        if self.compiling:
            return
        self._idle_callbacks.clear()
        self._pause.stop()
        if self.calibrating:
            self._store.set("Cancel probabilities", probability=False)
        elif not self.current:
            self._failed(SvmLabError("Training was cancelled, so there is no model.", Remedy.TRAIN_AGAIN))
        else:
            self._scene_worker.cancel()
            self._report()

    def close(self) -> None:
        self._lag.cancel()
        self._pause.stop()
        self.compiler.close()
        self._scene_worker.close()
        self._calibration_worker.close()
        self._scorer.close()

    def _document_changed(self) -> None:
        previous, self._last_document = self._last_document, self._store.document
        self._is_sliding = self._store.in_gesture and has_same_rows(previous, self._store.document)
        self._calibration_worker.cancel()
        self._scorer.follow(self._store.document)
        if self.scene is not None and not _comparable(self.scene.request.document, self._store.document):
            self.scene = self._unscored_scene = self.model = self._calibration = None
            self.scene_changed.emit()
        self._lag.request()
        self._submit(quick=True)
        self._announce_score()

    def _view_state_changed(self, previous: ViewState) -> None:
        view_state = self._store.view_state
        if self._view is None and not view_state.has_canvas:  # a window that opens on this lab needs a model too
            self.set_view(Viewport())
        elif (previous.layers, previous.style) != (view_state.layers, view_state.style):
            self._rebuild()

    def _rebuild(self) -> None:
        """Build the scene of the same document again. Where it has no model, there is nothing to draw."""
        if not (self.current and self.scene is not None and self.scene.fit is None):
            self._submit(quick=True)

    def _submit(self, quick: bool) -> None:
        if self._view is None:
            return
        store, view_state = self._store, self._store.view_state
        sigmoids = None if self._calibration is None else self._calibration.model.sigmoids
        request = SceneRequest(
            document=store.document,
            view=self._view,
            layers=drawn_layers(view_state),
            classifier=view_state.style.classifier,
            quick=quick,
            sigmoids=sigmoids,
            min_cell=_DRAG_CELL_PIXELS if quick and store.in_gesture else 0.0,
            provisional=quick and store.in_gesture and self._is_sliding,
        )
        self.fraction, self._submitted_at = None, time.monotonic()
        self._pause.stop()
        build = SceneBuilder.build if store.in_gesture else _build_showing_steps
        self._scene_worker.submit(partial(build, self._builder, request))
        self._report()

    def _finished(self, scene: Scene, latest: bool) -> None:
        if latest:
            self.keeps_up = time.monotonic() - self._submitted_at < _FRAME_SECONDS
        if latest and (scene.coarse or scene.provisional or self._needs_calibration(scene)) and scene.request.quick:
            self._pause.start(_PAUSE_MILLISECONDS if self._store.in_gesture else 0)
        self._show(scene)

    def _progressed(self, fraction: float | None, preview: Scene | None, latest: bool) -> None:
        self.fraction = fraction
        if preview is not None:
            self._show(preview)
        self.state_changed.emit()

    def _failed(self, error: SvmLabError) -> None:
        self._scene_worker.cancel()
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
        self._unscored_scene, self.scene, self.lagging = scene, self._scorer.add_score(scene), False
        self.model = None if scene.fit is None or scene.unfinished else scene.fit.model
        if self._calibration is not None and scene.fit is self._calibrated_fit:
            self.model = self._calibration.model
        self._lag.cancel()
        if scene.request.document is not self._store.document:
            self._lag.request()
        self.scene_changed.emit()
        self._announce_score()
        self._report()
        if self.current and self.model is not None and self.model is not self._announced_model:
            self._announced_model = self.model
            self.model_shown.emit()

    def _cross_validated(self) -> None:
        if self._unscored_scene is not None and self.current:
            self.scene = self._scorer.add_score(self._unscored_scene)
            self.scene_changed.emit()
            self._announce_score()
        self._report()

    def _announce_score(self) -> None:
        if self.score is not self._announced_score:
            self._announced_score = self.score
            self.score_changed.emit()

    def _fall_behind(self) -> None:
        self.lagging = not self.current
        self.state_changed.emit()

    def _needs_calibration(self, scene: Scene) -> bool:
        return scene.wants_calibration and scene.fit is not None and scene.fit is not self._calibrated_fit

    def _catch_up(self) -> None:
        """Do what was put off during a drag."""
        self._pause.stop()
        scene = self.scene
        if scene is not None and scene.provisional and not self._scene_worker.busy:
            self._is_sliding = False
            self._submit(quick=True)
        elif scene is not None and scene.fit is not None and self.current and not self._scene_worker.busy:
            if self._needs_calibration(scene) and not self.calibrating:
                self._calibration_worker.submit(partial(_calibrate, scene.fit, self._calibration))
            if scene.coarse:
                self._submit(quick=False)
        self._report()

    def _calibration_finished(self, result: tuple[Fit, Calibration], latest: bool) -> None:
        self._calibrated_fit, self._calibration = result
        self._submit(quick=False)

    def _report(self) -> None:
        if not self._store.in_gesture:
            if self._unscored_scene is not None and self.drawn:  # the picture comes first
                self._scorer.start(self._unscored_scene)
            self.state_changed.emit()
        else:
            self._state_report.request()
        while self._idle_callbacks and self.idle:
            self._idle_callbacks.pop(0)()


def drawn_layers(view_state: ViewState) -> frozenset[str]:
    """The layers that the user or a lab wants. A lab that changes the picture needs the plane, and no projection."""
    style = view_state.style
    layers = view_state.layers | style.forced_layers
    return layers if style.shows_whole_model and not style.forced_layers else layers - {PROJECTION}


def _comparable(old: Document, new: Document) -> bool:
    """Whether a model of `old` means anything on the axes of `new`."""
    same_axes = (old.features, old.axes, old.settings.task) == (new.features, new.axes, new.settings.task)
    return same_axes and len(old.classes) <= len(new.classes)


def _build_showing_steps(builder: SceneBuilder, request: SceneRequest) -> Work[Scene]:
    """An online solver ends too soon to be watched, so its first steps are slowed when it is newly chosen."""
    solver, last = SOLVERS[request.document.settings.solver], builder.last_fit
    if solver.online and last is not None and last.model.settings.solver != solver.name:
        return in_slow_motion(builder.build(request), _SLOW_STEPS, _SLOW_STEP_SECONDS)
    return builder.build(request)


def _calibrate(fit: Fit, previous: Calibration | None) -> Work[tuple[Fit, Calibration]]:
    return fit, (yield from calibrate(fit, previous))
