"""What the user has chosen to see, apart from the document."""

from dataclasses import dataclass
from typing import Literal

from ..engine.labs import LABS
from ..engine.runtime.user_solver.source import UserSolver
from .theme import LIGHT, Theme

DEFAULT_LAYERS = frozenset({"shading", "boundary", "margins", "support", "errors", "least_squares"})
PenMode = Literal["draw", "erase"]


@dataclass(frozen=True)
class CanvasStyle:
    """What an open lab asks of the canvas."""

    shows_model: bool = True  # draw the workbench's model
    shows_classes: bool = True  # tell the classes apart
    classifier: int | None = None  # draw this binary classifier of a multiclass model alone
    forced_layers: frozenset[str] = frozenset()  # shown whatever the user chose
    used_settings: frozenset[str] | None = None  # the only ones that the lab uses; None for all

    @property
    def shows_whole_model(self) -> bool:
        """Whether the picture is of the model that the workbench's readout and status describe."""
        return self.shows_model and self.classifier is None

    def uses_setting(self, setting: str) -> bool:
        return self.used_settings is None or setting in self.used_settings


@dataclass(frozen=True)
class StepFocus:
    """The lab of a lesson's step, and the controls that the step needs there."""

    lab: str | None
    controls: frozenset[str]
    hides_answer: bool = False  # the answer to its question is still hidden


@dataclass(frozen=True)
class ViewState:
    """All that is on screen and not in the document."""

    theme: Theme = LIGHT
    tool: str = "add"
    current_class: int = 0
    layers: frozenset[str] = DEFAULT_LAYERS
    convention: str = "mean"
    selection: tuple[int, ...] = ()  # row ids
    solution_hidden: bool = False  # the model and every number about it, so that a class can guess
    lab: str | None = None
    shown_plot: str | None = None  # the key of the plot that fills the lab; None for the one that the lab opens on
    hidden_curves: frozenset[str] = frozenset()  # of the open lab, by their names in the legend
    style: CanvasStyle = CanvasStyle()
    presenting: bool = False
    pen: PenMode | None = None  # while it is held, the mouse marks the screen and does not edit
    focus: StepFocus | None = None
    user_solver: UserSolver | None = None  # it is code to run, so it is never saved

    @property
    def has_canvas(self) -> bool:
        return self.lab is None or LABS[self.lab].example is not None

    @property
    def step_controls(self) -> frozenset[str] | None:
        """The only controls to show, or None away from a lesson's step."""
        return self.focus.controls if self.focus is not None and self.focus.lab == self.lab else None
