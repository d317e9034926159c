"""Checks a step's goal whenever the model or the lab's result changes."""

import math

from PySide6.QtCore import QObject, Signal

from ...engine.document.goal import Condition
from ...engine.labs.goal_check import CheckedCondition, Measurements, check_goal, measure_lab, measure_model
from ..labs.pane import LabPane
from ..store import Store
from ..workbench import Workbench


class GoalTracker(QObject):
    """Uses only numbers that belong to the present document and options, so an edit unsettles a goal at once."""

    changed = Signal()

    def __init__(self, store: Store, workbench: Workbench, labs: LabPane, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._workbench, self._labs = store, workbench, labs
        self.goal: tuple[Condition, ...] = ()
        self._lab_name: str | None = None  # the lab whose numbers the goal names
        self._lab_is_current = False
        for signal in (store.document_changed, store.view_state_changed, workbench.scene_changed):
            signal.connect(self._report)
        labs.computing.connect(self._lab_outdated)
        labs.building_changed.connect(self._lab_outdated)
        labs.result_shown.connect(self._lab_finished)

    @property
    def checked(self) -> tuple[CheckedCondition, ...]:
        """Each condition with its present value. While the solution is hidden, so are the values."""
        sources = set() if self._store.view_state.solution_hidden else {each.source for each in self.goal}
        model = self._model_numbers() if "model" in sources else {}
        return check_goal(self.goal, model, self.lab_numbers() if "lab" in sources else {})

    @property
    def met(self) -> bool:
        return bool(self.goal) and all(each.met for each in self.checked)

    @property
    def pending(self) -> bool:
        """Whether a value that the goal needs may still be on its way."""
        missing = {each.condition.source for each in self.checked if math.isnan(each.actual)}
        scene = self._workbench.scene if self._workbench.current else None
        awaits_score = scene is not None and scene.roles is not None and scene.score is None
        awaits_lab = self._in_lab and not self._lab_is_current
        return ("model" in missing and (scene is None or awaits_score)) or ("lab" in missing and awaits_lab)

    def lab_numbers(self) -> Measurements:
        """Those of the step's lab, or none while it computes or another is open."""
        result = self._labs.result
        return measure_lab(result) if result is not None and self._in_lab and self._lab_is_current else {}

    def track(self, goal: tuple[Condition, ...], lab_name: str | None) -> None:
        if (goal, lab_name) != (self.goal, self._lab_name):
            self.goal, self._lab_name = goal, lab_name
            self.changed.emit()

    @property
    def _in_lab(self) -> bool:
        return self._lab_name is not None and self._store.view_state.lab == self._lab_name

    def _model_numbers(self) -> Measurements:
        scene = self._workbench.scene
        return measure_model(scene) if scene is not None and self._workbench.current else {}

    def _report(self) -> None:
        if self.goal:
            self.changed.emit()

    def _lab_outdated(self) -> None:
        self._lab_is_current = False
        self._report()

    def _lab_finished(self) -> None:
        self._lab_is_current = True
        self._report()
