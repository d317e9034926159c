"""Cross-validates the document in the background, where it has no test set."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from ..engine.base.errors import SvmLabError
from ..engine.document.document import Document
from ..engine.scene.builder import Scene, with_score
from ..engine.scene.score import Score, pending_readings, score_by_cross_validation
from .runtime.worker import LatestJobWorker

_PATIENCE_MILLISECONDS = 1000  # how long an export, or a script that waits for the window, waits for the score


class BackgroundScorer(QObject):
    """Holds the latest cross-validated score. An edit that changes the model cancels the work on the next one."""

    changed = Signal()  # a score has arrived, or it is no longer worth waiting for

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._score: Score | None = None
        self._started: Score | None = None  # with no predictions yet
        self._worker = LatestJobWorker(self)
        self._worker.finished.connect(self._finished)
        self._worker.failed.connect(self._failed)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MILLISECONDS)
        self._patience.timeout.connect(self.changed)

    @property
    def worth_waiting_for(self) -> bool:
        return self._patience.isActive()

    def start(self, scene: Scene) -> None:
        """Cross-validate the scene's document, unless that is needless, done or under way."""
        document = scene.request.document
        if _needs_cross_validation(scene) and self._started is None and self._score_of(document) is None:
            self._started = Score(document, None, True)
            self._worker.submit(partial(score_by_cross_validation, document))
            self._patience.start()

    def follow(self, document: Document) -> None:
        """Cancel the work if its result would not hold for `document`."""
        if self._started is not None and not self._started.applies_to(document):
            self._stop()

    def forget(self) -> None:
        """Drop the last score, which says nothing about other data."""
        self._score = None

    def add_score(self, scene: Scene) -> Scene:
        """The scene with its cross-validated score, or with the previous one marked as out of date."""
        if not _needs_cross_validation(scene):
            return scene
        if self._score is not None and self._score.document.settings.task != scene.request.document.settings.task:
            self.forget()
        score = self._score_of(scene.request.document)
        readings = pending_readings(scene.request.document, self._score) if score is None else score.readings
        return with_score(scene, score, readings)

    def close(self) -> None:
        self._patience.stop()
        self._worker.close()

    def _score_of(self, document: Document) -> Score | None:
        if self._score is None or not self._score.applies_to(document):
            return None
        if self._score.document is not document:
            self._score = self._score.moved_to(document)
        return self._score

    def _stop(self) -> None:
        self._worker.cancel()
        self._patience.stop()
        self._started = None

    def _finished(self, score: Score, latest: bool) -> None:
        self._stop()
        self._score = score
        self.changed.emit()

    def _failed(self, error: SvmLabError) -> None:
        if self._started is not None:
            self._finished(Score(self._started.document, None, True, reason=str(error)), True)


def _needs_cross_validation(scene: Scene) -> bool:
    trained = scene.fit is not None and not scene.unfinished and scene.request.document.loaded is None
    return trained and scene.score is None
