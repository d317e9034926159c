"""Turns what is on screen into a lesson's step."""

from dataclasses import replace

from ...engine.document.lesson import Step
from ...engine.labs import LABS
from ..canvas.comparison import Comparison
from ..labs.pane import LabPane
from ..panels.form import Form
from ..panels.sidebar import ESSENTIAL_CONTROLS
from ..store import Store


class StepRecorder:
    """Records the document, the lab with its options, the layers, the pinned model and the controls in use."""

    def __init__(
        self, store: Store, labs: LabPane, comparison: Comparison, model_form: Form, *, view_keeper: object = None
    ) -> None:
        self._store, self._labs, self._comparison, self._model_form = store, labs, comparison, model_form

    def record(self) -> Step:
        """Return a new step with no caption."""
        lab = self._store.view_state.lab
        title = "Workbench" if lab is None else LABS[lab].title
        return self._capture(Step(title, "", self._store.document, controls=self._controls_in_use()))

    def retake(self, step: Step) -> Step:
        """Record `step` again. It keeps its text, and also its controls unless the lab has changed."""
        new = self._capture(step)
        return new if new.lab == step.lab else replace(new, controls=self._controls_in_use())

    def _capture(self, step: Step) -> Step:
        view_state = self._store.view_state
        return replace(
            step,
            document=self._store.document,
            lab=view_state.lab,
            options=dict(self._labs.options),
            layers=view_state.layers,
            convention=view_state.convention,
            pinned=self._comparison.document,
        )

    def _controls_in_use(self) -> tuple[str, ...]:
        self._labs.opening.finish()
        step_controls, frame = self._store.view_state.step_controls, self._labs.frame
        if step_controls is not None:
            return tuple(sorted(step_controls))
        if frame is None:
            return tuple(name for name in self._model_form.shown if name in ESSENTIAL_CONTROLS)
        return tuple(frame.controls_shown)
