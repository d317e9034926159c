"""Reads from the canvas and the open lab what an export shows."""

from functools import partial
from typing import TYPE_CHECKING

from ...engine.labs import LABS, Lab, run_lab
from ...engine.runtime.worker_process import WorkerProcess
from ...engine.scene.field import Viewport
from ..canvas.canvas import Canvas
from ..canvas.comparison import Comparison
from ..labs.pane import LabPane
from ..store import Store
from ..workbench import Workbench

if TYPE_CHECKING:
    from .choices import FigureChoice
    from .subject import FigureSubject


class ExportSource:
    """What is on screen, as far as an export needs it."""

    def __init__(
        self, store: Store, workbench: Workbench, canvas: Canvas, labs: LabPane, comparison: Comparison
    ) -> None:
        self._store, self._workbench, self._canvas = store, workbench, canvas
        self._labs, self._comparison = labs, comparison

    @property
    def lab(self) -> Lab | None:
        name = self._store.view_state.lab
        return None if name is None else LABS[name]

    @property
    def hides_answer(self) -> bool:
        """Whether the solution is hidden, or a lesson's step or the lab's own Reveal switch is hiding an answer."""
        return (
            self._store.view_state.solution_hidden
            or self._step_hides_answer
            or self._labs.options.get("reveal") is False
        )

    @property
    def _step_hides_answer(self) -> bool:
        """Whether the open lab is the step's, and its conclusion waits for the step's answer."""
        view_state = self._store.view_state
        return view_state.step_controls is not None and view_state.focus is not None and view_state.focus.hides_answer

    def visible_area(self) -> Viewport:
        return self._canvas.visible_area()

    def size(self) -> tuple[int, int]:
        """Return the size on screen of the canvas, and of any lab beside it."""
        canvas, labs = self._canvas, self._labs
        if self.lab is None:
            return canvas.width(), canvas.height()
        return labs.width() + (canvas.width() if canvas.isVisible() else 0), labs.height()

    def choices(self) -> list["FigureChoice"]:
        from .choices import figure_choices

        return figure_choices(self.lab, None if self._labs.frame is None else self._labs.frame.view)

    def capture(self, process: WorkerProcess, *, with_lab: bool = True) -> "FigureSubject":
        """Return a snapshot for a figure, which computes any further results of the lab in `process`.

        Without `with_lab`, a lab that has failed is left out, so that the canvas can still be drawn.
        """
        from .subject import FigureSubject, render_again

        labs, model = self._labs, self._workbench.model
        return FigureSubject(
            document=self._store.document,
            view_state=self._store.view_state,
            view=None if self._canvas.fitted else self.visible_area(),
            pinned=self._comparison.pinned,
            lab=self.lab if with_lab or labs.busy or labs.result is not None else None,
            with_text=labs.frame is None or labs.frame.view.page_area.enlarged is None,
            hides_answer=self._step_hides_answer,
            options=dict(labs.options),
            result=None if labs.busy else labs.result,
            build_scene=partial(render_again, self._workbench.scene, None if model is None else model.sigmoids),
            run_lab=partial(process.run, partial(run_lab, user_solver=self._store.view_state.user_solver)),
        )
