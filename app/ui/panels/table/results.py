"""Keeps the results that the table shows in step with the workbench. They are computed in the background."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from ....engine.base.errors import SvmLabError
from ....engine.document.document import Document
from ....engine.formats.results import ResultKind, RowResults, held_out_results, training_results
from ....engine.runtime.work import Work
from ....engine.scene.score import Score, score_by_cross_validation
from ....engine.svm.model import Model
from ...runtime.scheduling import Debouncer
from ...runtime.worker import LatestJobWorker
from ...store import Store
from ...view_state import ViewState
from ...workbench import Workbench

_DELAY_MILLISECONDS = 100  # numbers that change faster cannot be read


class ResultSource(QObject):
    """Holds the latest `results`, which may be those of an earlier document, and says why there are none."""

    changed = Signal()

    def __init__(self, store: Store, workbench: Workbench, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._workbench = store, workbench
        self.results: RowResults | None = None
        self.reason = ""  # why the results are missing or out of date
        self._chosen: ResultKind | None = None
        self._active = False
        self._inputs: tuple[object, ...] = ()
        self._own_score: Score | None = None  # where the workbench scores on test points, and does not cross-validate
        self._worker, self._later = LatestJobWorker(self), Debouncer(self._update, self, _DELAY_MILLISECONDS)
        self._worker.finished.connect(self._finished)
        self._worker.failed.connect(self._failed)
        for signal in (workbench.scene_changed, workbench.score_changed, store.document_changed, store.gesture_ended):
            signal.connect(self._request)
        store.view_state_changed.connect(self._view_state_changed)
        store.replaced.connect(self._forget)

    @property
    def busy(self) -> bool:
        return self._later.pending or self._worker.busy

    @property
    def kind(self) -> ResultKind:
        """The user's choice where it is available. Otherwise a table gets the least biased kind."""
        document, unavailable = self._store.document, self.unavailable
        preferred = (ResultKind.HELD_OUT,) if document.is_table else ()
        kinds = (self._chosen, *preferred, ResultKind.TRAINING)
        return next(kind for kind in kinds if kind is not None and kind not in unavailable)

    @property
    def unavailable(self) -> dict[ResultKind, str]:
        document, reasons = self._store.document, {}
        if document.loaded is not None:
            reasons[ResultKind.HELD_OUT] = "A saved model keeps only its support vectors, which are no fair sample."
        if not len(document.scored_test_rows):
            reasons[ResultKind.TEST] = "There is no test set. Load one from the Data menu."
        return reasons

    def choose(self, kind: ResultKind) -> None:
        self._chosen = kind
        if self.results is not None and self.results.kind is not self.kind:
            self.results, self._inputs = None, ()
        self._update()

    def set_active(self, active: bool) -> None:
        """Nothing is computed while the table is hidden."""
        self._active = active
        self._update()

    def close(self) -> None:
        self._active = False
        self._later.cancel()
        self._worker.close()

    def _request(self) -> None:
        if self._active:
            self._later.request()

    def _view_state_changed(self, previous: ViewState) -> None:
        if previous.solution_hidden != self._store.view_state.solution_hidden:
            self._update()

    def _forget(self) -> None:
        """For other rows or columns altogether."""
        self.results = self._own_score = None
        self._wait("")

    def _update(self) -> None:
        self._later.cancel()
        document, scene, model = self._store.document, self._workbench.scene, self._workbench.model
        if not self._active or self._store.view_state.solution_hidden:
            self.results = None
            self._wait("The solution is hidden." if self._active else "")
        elif self._workbench.current and scene is not None and scene.fit is None:
            self.results = None
            self._wait("There is no model.")
        elif scene is None or scene.fit is None or model is None:
            self._wait("Training…")
        elif self.kind is ResultKind.TRAINING:
            if self._is_new(scene.fit, model, scene.request.document):
                self._worker.submit(partial(training_results, scene.request.document, scene.fit, model))
        elif not self._workbench.current or self._store.in_gesture:
            self._wait("Training…")
        else:
            self._update_held_out(document, model)

    def _update_held_out(self, document: Document, model: Model) -> None:
        score, testing = self._workbench.score, self.kind is ResultKind.TEST
        if score is None:
            self._wait("Cross-validating…")
        elif self._is_new(score, model, document):
            known = score if testing or score.is_cross_validated else self._own_score
            if known is not None and known is not score:
                known = known.moved_to(document) if known.applies_to(document) else None
            if known is None:
                self.reason = "Cross-validating…"
                self.changed.emit()
            self._worker.submit(partial(_scored_results, document, model, known))

    def _is_new(self, *inputs: object) -> bool:
        """Whether results for these have yet to be requested."""
        previous, self._inputs = self._inputs, (self.kind, *inputs)
        return previous != self._inputs

    def _wait(self, reason: str) -> None:
        self._worker.cancel()
        self._inputs, self.reason = (), reason
        self.changed.emit()

    def _finished(self, outcome: RowResults | tuple[Score, RowResults], latest: bool) -> None:
        if latest:
            score, self.results = outcome if isinstance(outcome, tuple) else (None, outcome)
            if score is not None and score.is_cross_validated:
                self._own_score = score
            self.reason = ""
            self.changed.emit()

    def _failed(self, error: SvmLabError) -> None:
        self.results, self.reason = None, str(error)
        self.changed.emit()


def _scored_results(document: Document, model: Model, score: Score | None) -> Work[tuple[Score, RowResults]]:
    if score is None:
        score = yield from score_by_cross_validation(document)
    if score.held_out is None:
        raise SvmLabError(score.reason)
    return score, held_out_results(document, model, score.held_out)
