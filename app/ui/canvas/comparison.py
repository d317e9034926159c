"""Keeps a pinned model's line on the canvas."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from ...engine.base.arrays import Floats
from ...engine.base.errors import SvmLabError
from ...engine.document.document import Document
from ...engine.scene.builder import Scene, SceneBuilder, SceneRequest
from ...engine.scene.field import NO_LINES, Viewport
from ...engine.scene.pinned import PinnedModel
from ...engine.scene.readout import Tone
from ...engine.svm.model import Model
from ..command import Command
from ..runtime.worker import LatestJobWorker
from ..store import Store
from ..workbench import Workbench
from .canvas import Canvas


class Comparison(QObject):
    """Pins a model, and traces its boundary again whenever the view changes."""

    changed = Signal(object)  # the pinned model, or None

    def __init__(self, store: Store, workbench: Workbench, canvas: Canvas, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._workbench, self._canvas = store, workbench, canvas
        self.pinned: PinnedModel | None = None
        self._tracer = LatestJobWorker(self, grace=0.1)
        self._tracer.finished.connect(self._traced)
        self._tracer.failed.connect(self._failed)
        self._pending_document: Document | None = None  # whose model is being trained, to be pinned
        self._trainer = LatestJobWorker(self)
        self._trainer.finished.connect(self._trained)
        self._trainer.failed.connect(self._failed)
        workbench.score_changed.connect(self._take_late_score)
        store.document_changed.connect(self._unpin_if_incompatible)
        canvas.box.sigRangeChanged.connect(self._trace)
        canvas.box.sigResized.connect(self._trace)

    @property
    def busy(self) -> bool:
        return self._tracer.busy or self._pending_document is not None

    @property
    def document(self) -> Document | None:
        """The pinned model's document, even while that model is still being trained."""
        return self._pending_document if self.pinned is None else self.pinned.document

    def command(self) -> Command:
        return Command(
            "pin",
            "&Pin the model",
            self.toggle,
            ("Ctrl+K",),
            "Keep this model's boundary and scores, to compare with the next model. Press again to unpin it.",
            "pin-outline",
            checked=lambda: self.pinned is not None,
            needs_canvas=True,
        )

    def toggle(self) -> None:
        if self.document is None:
            self._workbench.when_idle(self._pin_current)
        else:
            self.unpin()

    def pin_document(self, document: Document) -> None:
        """Train a model on `document`, and pin it."""
        self.unpin()
        self._pending_document = document
        self._trainer.submit(partial(SceneBuilder().build, SceneRequest(document, Viewport())))

    def unpin(self) -> None:
        self._tracer.cancel()
        self._trainer.cancel()
        self.pinned = self._pending_document = None
        self._canvas.show_pinned_line("", NO_LINES)
        self.changed.emit(None)

    def close(self) -> None:
        self._tracer.close()
        self._trainer.close()

    def _trained(self, scene: Scene, latest: bool) -> None:
        self._pending_document = None
        self._set_pinned(scene, None if scene.fit is None else scene.fit.model)
        self._unpin_if_incompatible()

    def _pin_current(self) -> None:
        self._set_pinned(self._workbench.scene, self._workbench.model)

    def _set_pinned(self, scene: Scene | None, model: Model | None) -> None:
        if scene is None or model is None:
            self._store.refused.emit(f"There is no model to pin. {scene.message if scene else ''}")
            return
        readings = tuple(reading for reading in scene.readings if reading.tone is not Tone.STALE)
        self.pinned = PinnedModel(scene.request.document, model, readings, scene.score)
        self._trace()
        self.changed.emit(self.pinned)

    def _take_late_score(self) -> None:
        """A model may be pinned before its cross-validation has ended."""
        pinned, score = self.pinned, self._workbench.score
        if pinned is not None and pinned.score is None and score is not None and score.document is pinned.document:
            self._set_pinned(self._workbench.scene, pinned.model)

    def _unpin_if_incompatible(self) -> None:
        if self.pinned is not None and not self.pinned.fits(self._store.document):
            self.unpin()
            self._canvas.show_info("The pinned model was removed, since it belongs to other axes or another task.")

    def _trace(self) -> None:
        if self.pinned is not None:
            self._tracer.submit(partial(self.pinned.trace_boundary, self._canvas.visible_area()))

    def _traced(self, line: Floats, latest: bool) -> None:
        if self.pinned is not None:
            self._canvas.show_pinned_line(self.pinned.title, line)

    def _failed(self, error: SvmLabError) -> None:
        self.unpin()
        self._store.refused.emit(f"The pinned model was removed. {error}")
