"""Turns what is on screen into a lesson's step."""

from dataclasses import replace

from ...engine.document.lesson import Step, StepState
from ...engine.labs import LABS
from ..canvas.comparison import Comparison
from ..labs.pane import LabPane
from ..labs.view_keeper import ViewKeeper
from ..panels.form import Form
from ..panels.sidebar import ESSENTIAL_CONTROLS
from ..store import Store


class StepRecorder:
    """Records the document, the view, the pinned model and the controls in use."""

    def __init__(
        self, store: Store, labs: LabPane, comparison: Comparison, model_form: Form, *, view_keeper: ViewKeeper
    ) -> None:
        self._store, self._labs, self._comparison, self._model_form = store, labs, comparison, model_form
        self._view_keeper = view_keeper

    def capture(self) -> StepState:
        return StepState(self._store.document, self._view_keeper.capture(), self._comparison.document)

    def record(self) -> Step:
        """Return a new step with no caption."""
        state = self.capture()
        title = "Workbench" if state.view.lab is None else LABS[state.view.lab].title
        return Step(title, "", state.document, state.view, pinned=state.pinned, controls=self._controls_in_use())

    def retake(self, step: Step) -> Step:
        """Record the start of `step` again. It keeps its text and answer, and its controls unless the lab changed."""
        new = step.starting_from(self.capture())
        return new if new.view.lab == step.view.lab else replace(new, controls=self._controls_in_use())

    def _controls_in_use(self) -> tuple[str, ...]:
        self._labs.opening.finish()
        step_controls, frame = self._store.view_state.step_controls, self._labs.frame
        if step_controls is not None:
            return tuple(sorted(step_controls))
        if frame is None:
            return tuple(name for name in self._model_form.shown if name in ESSENTIAL_CONTROLS)
        return tuple(frame.controls_shown)
