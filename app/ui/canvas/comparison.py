"""Keeps a pinned model's line on the canvas."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from ...engine.base.arrays import Floats
from ...engine.base.errors import SvmLabError
from ...engine.document.document import Document
from ...engine.scene.builder import Scene, SceneBuilder, SceneRequest
from ...engine.scene.field import NO_LINES, Viewport
from ...engine.scene.pinned import PinnedModel
from ...engine.svm.model import Model
from ..command import Command
from ..runtime.worker import LatestJobWorker
from ..store import Store
from ..workbench import Workbench
from .canvas import Canvas


class Comparison(QObject):
    changed = Signal(object)  # the pinned model, or None

    def __init__(self, store: Store, workbench: Workbench, canvas: Canvas, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._workbench, self._canvas = store, workbench, canvas
        self.pinned: PinnedModel | None = None
        self._lane = LatestJobWorker(self, grace=0.1)
        self._lane.finished.connect(self._traced)
        self._lane.failed.connect(self._failed)
        self._awaited: Document | None = None  # whose model is being trained, to be pinned
        self._training = LatestJobWorker(self)
        self._training.finished.connect(self._trained)
        self._training.failed.connect(self._failed)
        workbench.state_changed.connect(self._train_awaited)
        store.document_changed.connect(self._check_fit)
        canvas.box.sigRangeChanged.connect(self._trace)
        canvas.box.sigResized.connect(self._trace)

    @property
    def busy(self) -> bool:
        return self._lane.busy or self._awaited is not None

    @property
    def document(self) -> Document | None:
        """The pinned model's, even while that model is still being trained."""
        return self._awaited if self.pinned is None else self.pinned.document

    def command(self) -> Command:
        return Command(
            "pin",
            "&Pin the model",
            self.toggle,
            ("Ctrl+K",),
            "Keep this model as a ghost, to compare with the next. Press again to drop it.",
            "pin-outline",
            checked=lambda: self.pinned is not None,
        )

    def toggle(self) -> None:
        if self.document is None:
            self._workbench.when_idle(self._pin)
        else:
            self.unpin()

    def pin_document(self, document: Document) -> None:
        """Train a model on `document`, and pin it."""
        self.unpin()
        self._awaited = document
        self._train_awaited()

    def unpin(self) -> None:
        self._lane.cancel()
        self._training.cancel()
        self.pinned = self._awaited = None
        self._canvas.show_pinned_line("", NO_LINES)
        self.changed.emit(None)

    def close(self) -> None:
        self._lane.close()
        self._training.close()

    def _train_awaited(self) -> None:
        # Until the other process has compiled the solvers, training here would compile them again and hold the GIL.
        if self._awaited is not None and not self._training.busy and not self._workbench.compiling:
            self._training.submit(partial(SceneBuilder().build, SceneRequest(self._awaited, Viewport())))

    def _trained(self, scene: Scene, latest: bool) -> None:
        self._awaited = None
        self._keep(scene, None if scene.fit is None else scene.fit.model)
        self._check_fit()

    def _pin(self) -> None:
        self._keep(self._workbench.scene, self._workbench.model)

    def _keep(self, scene: Scene | None, model: Model | None) -> None:
        if scene is None or model is None:
            self._store.refused.emit(f"There is no model to pin. {scene.message if scene else ''}")
            return
        self.pinned = PinnedModel(scene.request.document, model, scene.readings)
        self._trace()
        self.changed.emit(self.pinned)

    def _check_fit(self) -> None:
        if self.pinned is not None and not self.pinned.fits(self._store.document):
            self.unpin()
            self._canvas.show_info("The pinned model was dropped, since it belongs to other axes or another task.")

    def _trace(self) -> None:
        if self.pinned is not None:
            self._lane.submit(partial(self.pinned.tracing, self._canvas.visible_area()))

    def _traced(self, line: Floats, latest: bool) -> None:
        if self.pinned is not None:
            self._canvas.show_pinned_line(self.pinned.title, line)

    def _failed(self, error: SvmLabError) -> None:
        self.unpin()
        self._store.refused.emit(f"The pinned model was dropped. {error}")
