"""A lesson is a sequence of steps. A step holds what is on screen, and the text that goes with it."""

import re
from dataclasses import KW_ONLY, dataclass, field, replace

from .document import Document
from .goal import Condition
from .saved_view import SavedView

# As in Pandoc, a formula hugs its dollar signs and no digit follows it, so that "$5 or $6" is plain text.
# Between double dollar signs it may have spaces round it.
_BODY = r"((?:\\.|[^\\$])+)"
_PIECE = re.compile(rf"\\\$|\$\$(?!\s*\$){_BODY}\$\$(?!\d)|\$(?!\s){_BODY}(?<!\s)\$(?!\d)", re.DOTALL)


@dataclass(frozen=True)
class StepState:
    """What is on screen at one moment of a step."""

    document: Document
    view: SavedView = field(default_factory=SavedView)
    pinned: Document | None = None  # the one on which the pinned model is trained


@dataclass(frozen=True)
class Step:
    """The caption, question and answer are plain text, with LaTeX between dollar signs."""

    title: str
    caption: str
    document: Document
    view: SavedView = field(default_factory=SavedView)
    _: KW_ONLY
    pinned: Document | None = None
    controls: tuple[str, ...] = ()  # the lab's options and the workbench's controls that the step needs
    plays: bool = False  # Page Down first plays the lab's sequence to its end
    goal: tuple[Condition, ...] = ()
    question: str = ""
    answer: str = ""
    answer_state: StepState | None = None  # what the answer shows; None leaves the picture as it is

    @property
    def start(self) -> StepState:
        return StepState(self.document, self.view, self.pinned)

    @property
    def has_answer(self) -> bool:
        return bool(self.answer.strip()) or self.answer_state is not None

    def starting_from(self, state: StepState) -> "Step":
        return replace(self, document=state.document, view=state.view, pinned=state.pinned)


@dataclass(frozen=True)
class Lesson:
    """A title, and the steps in teaching order."""

    title: str
    steps: tuple[Step, ...]


def caption_parts(text: str) -> list[tuple[bool, str]]:
    """The text in pieces, each with whether it is a formula. A dollar sign after a backslash, or alone, is itself."""
    parts, words, end = [], "", 0
    for match in _PIECE.finditer(text):
        words, end = words + text[end : match.start()], match.end()
        if match.lastindex is None:
            words += "$"
        else:
            parts += [(False, words), (True, match[2] or match[1].strip())]
            words = ""
    return [part for part in [*parts, (False, words + text[end:])] if part[1]]
