"""Checks a step's goal whenever the model or the lab's result changes."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from ...engine.document.goal import Condition
from ...engine.labs.goal_check import CheckedCondition, Measurements, check_goal, measure_lab, measure_model
from ...engine.svm.fit import Fit
from ..labs.pane import LabPane
from ..runtime.worker import LatestJobWorker
from ..store import Store
from ..workbench import Workbench


class GoalTracker(QObject):
    """Holds the numbers of the present document and options only: an edit drops them at once."""

    changed = Signal()

    def __init__(self, store: Store, workbench: Workbench, labs: LabPane, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._workbench, self._labs = store, workbench, labs
        self.goal: tuple[Condition, ...] = ()
        self._lab_name: str | None = None  # the lab whose numbers the goal names
        self._measured_fit: Fit | None = None
        self._model_numbers: Measurements | None = None  # None while they are being computed
        self._lab_is_current = False
        self._worker = LatestJobWorker(self)
        self._worker.finished.connect(self._model_measured)
        self._worker.failed.connect(self._model_failed)
        store.document_changed.connect(self._document_changed)
        store.view_state_changed.connect(self._report)
        workbench.scene_changed.connect(self._measure_model)
        labs.computing.connect(self._lab_outdated)
        labs.building_changed.connect(self._lab_outdated)
        labs.result_shown.connect(self._lab_finished)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    @property
    def pending(self) -> bool:
        """Whether a number that the goal needs is still being computed."""
        awaits_lab = self._store.view_state.lab == self._lab_name and self._labs.lab is not None
        return (self._needs("model") and self._model_numbers is None) or (
            self._needs("lab") and awaits_lab and not self._lab_is_current
        )

    @property
    def checked(self) -> tuple[CheckedCondition, ...]:
        """Each condition with its present value. While the solution is hidden, so are the values."""
        if self._store.view_state.solution_hidden:
            return check_goal(self.goal, {}, {})
        return check_goal(self.goal, self._model_numbers or {}, self.lab_numbers() if self._needs("lab") else {})

    @property
    def met(self) -> bool:
        return bool(self.goal) and all(each.met for each in self.checked)

    def lab_numbers(self) -> Measurements:
        """Those of the step's lab, or none while it computes or another is open."""
        result, in_lab = self._labs.result, self._store.view_state.lab == self._lab_name
        return measure_lab(result) if result is not None and in_lab and self._lab_is_current else {}

    def track(self, goal: tuple[Condition, ...], lab_name: str | None) -> None:
        if (goal, lab_name) != (self.goal, self._lab_name):
            self.goal, self._lab_name = goal, lab_name
            self._measure_model()
            self.changed.emit()

    def close(self) -> None:
        self._worker.close()

    def _needs(self, source: str) -> bool:
        return any(condition.source == source for condition in self.goal)

    def _report(self) -> None:
        if self.goal:
            self.changed.emit()

    def _document_changed(self) -> None:
        self._worker.cancel()
        self._measured_fit = self._model_numbers = None
        self._measure_model()  # the scene is still current if the same document was shown again
        self._report()

    def _measure_model(self) -> None:
        scene = self._workbench.scene
        if scene is None or not (self._needs("model") and self._workbench.current):
            return
        if scene.fit is None:
            self._model_failed()
        elif scene.fit is not self._measured_fit:
            self._measured_fit = scene.fit
            self._worker.submit(partial(measure_model, scene.fit, scene.request.document))

    def _model_measured(self, numbers: Measurements, latest: bool) -> None:
        if latest:
            self._model_numbers = numbers
            self._report()

    def _model_failed(self) -> None:
        self._model_numbers = {}
        self._report()

    def _lab_outdated(self) -> None:
        self._lab_is_current = False
        self._report()

    def _lab_finished(self) -> None:
        self._lab_is_current = True
        self._report()
