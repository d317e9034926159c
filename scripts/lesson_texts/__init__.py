"""The steps of the bundled lessons, a module for each.

A number that a step measures is written in digits, outside any formula, and tests/lesson_claims/ must compute it.
A setting goes inside a formula. An answer that speaks of another setting or plot shows it, with `Then`.
Such an answer replaces the caption, so its question must make sense alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from svmlab.engine.data.scaling import Scaling
from svmlab.engine.document.document import Document
from svmlab.engine.document.lesson import Step, StepState
from svmlab.engine.document.saved_view import SavedView

PLAIN = frozenset({"shading", "boundary"})  # the layers for a canvas that rings and crosses would crowd
MARGINS = PLAIN | {"margins", "support"}


@dataclass(frozen=True, kw_only=True)
class Then:
    """How the picture of an answer differs from the start of its step."""

    document: Document | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # of the lab
    view: Mapping[str, Any] = field(default_factory=dict)  # fields of the `SavedView`

    def applied_to(self, start: StepState) -> StepState:
        document = start.document if self.document is None else _rounded(self.document)
        if self.settings:
            document = _rounded(document.with_settings(**self.settings))
        view = start.view.changed(options=start.view.options | dict(self.options))
        return StepState(document, view.changed(**self.view))


def step(
    title: str, caption: str, document: Document, view: SavedView | None = None, then: Then | None = None, **rest: Any
) -> Step:
    """`rest` has further fields of the `Step`."""
    made = Step(title, caption, _rounded(document), view or SavedView(), **rest)
    return made if then is None else replace(made, answer_state=then.applied_to(made.start))


def lab(name: str, plot: str | None, options: Mapping[str, Any] | None = None, **view: Any) -> SavedView:
    """A lab on one of its plots, or with None on its only one."""
    return SavedView(lab=name, shown_plot=plot, options=dict(options or {}), **view)


def _rounded(document: Document) -> Document:
    """Few decimals keep the files small, and the same on every platform."""
    scaling = Scaling(document.scaling.offset.round(6) + 0.0, document.scaling.spread.round(6))
    return replace(document, values=document.values.round(3) + 0.0, scaling=scaling)
