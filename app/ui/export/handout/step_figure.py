"""One state of a step as a figure, with the text that stands beside it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from ....engine.base.errors import SvmLabError
from ....engine.document.document import Document
from ....engine.document.lesson import StepState
from ....engine.document.saved_view import ALL_PLOTS
from ....engine.formats.figures import FigureStyle, Size
from ....engine.formats.handout.frames import FigureText
from ....engine.formats.handout.plan import PlannedStep
from ....engine.formats.handout.readings import control_readings, format_value, goal_readings, point_readings
from ....engine.labs import LABS, LabResult, run_lab
from ....engine.runtime.work import Work
from ....engine.scene.builder import Scene, with_score
from ....engine.scene.field import Viewport
from ....engine.scene.score import score_by_cross_validation
from ...labs import VIEWS
from ...labs.frame import LabFrame
from ..figure import open_figure, run_on_this_thread
from ..subject import Content, FigureSubject, subject_of_view
from ..widget import FigureWidget

T = TypeVar("T")


class StepFigure:
    """Draws the state that it was opened on, or that state with a slider moved."""

    def __init__(self, planned: PlannedStep, state: StepState, subject: FigureSubject, widget: FigureWidget) -> None:
        self.planned, self.state, self.subject, self.widget = planned, state, subject, widget
        self.lab_frame: LabFrame | None = widget.findChild(LabFrame)
        self.result: LabResult | None = None
        self.problem = ""  # why the step's lab is missing
        self._withheld: set[str] | None = None

    def show(self, state: StepState, shading_ppi: float = 0.0) -> Work[None]:
        lab = self.subject.lab
        options = None if lab is None else lab.options(state.view.options)
        self.result = yield from run_on_this_thread(self.widget.compose(options, state.document, shading_ppi))
        self.state = state

    def text(self, *, with_conclusion: bool, without_control: str = "") -> Work[FigureText]:
        """The text for what is shown. Ask first for the step's own picture, which decides what is withheld."""
        step, state, result, frame = self.planned.step, self.state, self.result, self.lab_frame
        sequence = None if self.subject.lab is None else self.subject.lab.sequence_option
        controls = control_readings(state, [name for name in step.controls if name not in (without_control, sequence)])
        formula = "" if frame is None or not self.subject.shows_lab_plots else frame.formula.latex
        if state.view.solution_hidden:
            return FigureText((*controls, *point_readings(state)), self.problem, formula)
        scene = yield from self._scored_scene()
        if result is not None:
            readings = result.shown_readings(state.view.hidden_curves)
            remark = result.conclusion() if with_conclusion else ""
        else:
            readings, remark = ([], "") if scene is None else (list(scene.readings), scene.message)
        if self._withheld is None:
            self._withheld = self.planned.withheld_names(readings)
        readings = [each for each in readings if self.planned.shows_readout and each.name not in self._withheld]
        names = {each.name for each in readings}
        controls = [each for each in controls if each.name not in names]
        goal = goal_readings(step.goal, scene, result)
        return FigureText((*controls, *readings, *goal), self.problem or remark, formula)

    def sequence_position(self, value: float) -> tuple[str, str] | None:
        """The title and the value that the window's playback bar shows, where the view has its own."""
        if self.lab_frame is None or self.result is None or self.lab_frame.playback is None:
            return None
        view, control = self.lab_frame.view, self.lab_frame.playback.control
        label = view.playback_label() or format_value(control.parameter, value * self.result.sequence_unit())
        return control.parameter.title, label

    def _scored_scene(self) -> Work[Scene | None]:
        """As on the workbench, a model without a test set is cross-validated."""
        scene, document = self.widget.scene, self.state.document
        if scene is None or scene.fit is None or scene.score is not None:
            return scene
        if self.subject.lab is not None or document.loaded is not None:
            return scene
        score = yield from score_by_cross_validation(document)
        return scene if score.held_out is None else with_score(scene, score, score.readings)


def draw_state(
    planned: PlannedStep,
    state: StepState,
    layout: Callable[[FigureSubject], tuple[Size, FigureStyle]],
    draw: Callable[[StepFigure], Work[T]],
) -> Work[T]:
    """Open a figure of `state`, and return what `draw` makes of it. If the lab refuses the points, it shows those."""

    def attempt(state: StepState, problem: str = "") -> Work[T]:
        subject = yield from _subject_of(state)
        with open_figure(subject, *layout(subject)) as widget:
            figure = StepFigure(replace(planned, slider=None) if problem else planned, state, subject, widget)
            figure.problem = problem
            return (yield from draw(figure))

    try:
        return (yield from attempt(state))
    except SvmLabError as error:
        if state.view.lab is None:
            raise
        view = state.view.changed(lab=None, options={}, solution_hidden=True)
        return (yield from attempt(replace(state, view=view), f"{LABS[state.view.lab].title}: {error}"))


def shows_all_plots(subject: FigureSubject) -> bool:
    return subject.shows_lab_plots and subject.view_state.shown_plot == ALL_PLOTS


def _subject_of(state: StepState) -> Work[FigureSubject]:
    view = state.view
    # In place of such a lab, the window only says that the solution is hidden.
    is_concealed = view.lab is not None and view.solution_hidden and not VIEWS[view.lab].draws_hidden_solution
    details = {"content": Content.CANVAS if is_concealed else Content.BOTH, "run_lab": _RememberedLab().run}
    pinned = None if view.solution_hidden else state.pinned
    return run_on_this_thread(subject_of_view(state.document, view, pinned, with_text=False, **details))


class _RememberedLab:
    """Runs a lab once for each frame, though a slider's frames are composed twice."""

    def __init__(self) -> None:
        self._results: list[tuple[object, LabResult]] = []

    def run(self, name: str, document: Document, options: Mapping[str, Any], view: Viewport) -> Work[LabResult]:
        key = document, dict(options), view if LABS[name].follows_view else None
        result = next((result for known, result in self._results if known == key), None)
        if result is None:
            result = yield from run_lab(name, document, options, view)
            self._results.append((key, result))
        return result
