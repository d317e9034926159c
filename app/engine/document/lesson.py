"""A lesson is a sequence of steps. A step holds what is on screen, and the text that goes with it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .document import Document

# As in Pandoc, a formula hugs its dollar signs and no digit follows it, so that "$5 or $6" is plain text.
# Between double dollar signs it may have spaces round it.
_BODY = r"((?:\\.|[^\\$])+)"
_PIECE = re.compile(rf"\\\$|\$\$(?!\s*\$){_BODY}\$\$(?!\d)|\$(?!\s){_BODY}(?<!\s)\$(?!\d)", re.DOTALL)


@dataclass(frozen=True)
class Step:
    """The caption, question and answer are plain text, with LaTeX between dollar signs."""

    title: str
    caption: str
    document: Document
    lab: str | None = None  # None for the workbench
    options: Mapping[str, Any] = field(default_factory=dict)  # the lab's; those left out have their defaults
    controls: tuple[str, ...] = ()  # the lab's options and the workbench's controls that the step needs
    layers: frozenset[str] | None = None  # None for the usual ones
    question: str = ""
    answer: str = ""
    pinned: Document | None = None  # the one on which the pinned model is trained
    convention: str = "mean"  # the form in which λ is written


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
