"""What a figure shows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from ...engine.base.arrays import Floats
from ...engine.document.document import Document
from ...engine.document.saved_view import ALL_PLOTS, SavedView
from ...engine.labs import Lab, LabResult, run_lab
from ...engine.runtime.work import Work
from ...engine.scene.builder import Scene, SceneBuilder, SceneRequest, render_scene
from ...engine.scene.field import Viewport
from ...engine.scene.pinned import PinnedModel
from ...engine.scene.scene import PROJECTION
from ..labs.saved_views import lab_and_options, view_state_fields
from ..view_state import DEFAULT_LAYERS, ViewState
from .steps import Steps, run_as_job


class Content(Enum):
    """Which of the canvas and the lab's plots are in a figure."""

    BOTH = auto()
    CANVAS = auto()  # with what the lab draws on it
    LAB = auto()


@dataclass(frozen=True, eq=False)
class FigureSubject:
    """A document, how it is viewed, and the functions that compute its scene and its lab."""

    document: Document
    view_state: ViewState = field(default_factory=lambda: ViewState(shown_plot=ALL_PLOTS))
    view: Viewport | None = None  # None shows all the points
    pinned: PinnedModel | None = None
    lab: Lab | None = None
    content: Content = Content.BOTH
    with_text: bool = True  # the lab's title, summary, formula, readout and conclusion
    is_tiled: bool = False  # the chosen tab has several plots, and so needs as much room as All
    options: Mapping[str, Any] = field(default_factory=dict)
    result: LabResult | None = None  # for these options, if it is at hand
    build_scene: Callable[[SceneRequest], Work[Scene]] = field(default_factory=lambda: SceneBuilder().build_calibrated)
    run_lab: Callable[[str, Document, Mapping[str, Any], Viewport], Work[LabResult]] = run_lab
    hides_answer: bool = False  # leave out the lab's summary and conclusion, as a step does until its answer shows

    @property
    def shows_canvas(self) -> bool:
        return self.lab is None or (self.lab.example is not None and self.content is not Content.LAB)

    @property
    def shows_lab_plots(self) -> bool:
        return self.lab is not None and not (self.content is Content.CANVAS and self.shows_canvas)

    @property
    def shows_text(self) -> bool:
        return self.lab is not None and self.with_text


def subject_of_view(
    document: Document, view: SavedView, pinned: Document | None = None, **details: Any
) -> Steps[FigureSubject]:
    """What the window would show, in the light theme. `details` are further fields of the subject."""
    lab, options = lab_and_options(view)
    subject = FigureSubject(
        document,
        ViewState(**view_state_fields(view)),
        view=None if view.zoom is None else Viewport(*view.zoom),
        pinned=None if pinned is None else (yield from _train_pinned(pinned, document)),
        lab=lab,
        options=options,
    )
    return replace(subject, **details)


def subject_of_table(document: Document, **details: Any) -> FigureSubject:
    """As the window shows real data: a model of many columns on its rows, and not on a slice."""
    return FigureSubject(document, ViewState(layers=DEFAULT_LAYERS | {PROJECTION}, shown_plot=ALL_PLOTS), **details)


def render_again(scene: Scene | None, sigmoids: Floats | None, request: SceneRequest) -> Work[Scene]:
    """Render the model of a scene over the figure's own view, without training again."""
    if scene is None or scene.fit is None:
        return scene or Scene(request=request)
    rendered = yield from render_scene(scene.fit, replace(request, sigmoids=sigmoids))
    return replace(rendered, score=scene.score)


def _train_pinned(pinned: Document, shown_on: Document) -> Steps[PinnedModel | None]:
    scene = yield from run_as_job(SceneBuilder().build, SceneRequest(pinned, Viewport(), quick=True))
    if scene.fit is None:
        return None
    model = PinnedModel(pinned, scene.fit.model, scene.readings, scene.score)
    return model if model.fits(shown_on) else None
