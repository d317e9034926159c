"""The document with its history, and what the user has chosen to see. Views meet only here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from ..engine.base.arrays import Ints
from ..engine.base.errors import SvmLabError
from ..engine.base.wording import format_count
from ..engine.document.columns import describe_changes
from ..engine.document.document import Document
from ..engine.scene.loaded_roles import is_on_stored_rows
from .view_state import ViewState

_HISTORY_STEPS = 500
_HISTORY_BYTES = 400 * 2**20


class BannerNote(NamedTuple):
    """A short message, whose details are shown on request."""

    text: str
    details: str = ""
    is_lasting: bool = False  # it stays until it is closed, or until the next edit
    offers_undo: bool = False


class _HistoryEntry(NamedTuple):
    """The document on the other side of one step of undo or redo."""

    document: Document
    title: str
    replaces: bool  # the step puts other points in place, which the view should fit
    lineage: object


@dataclass(frozen=True)
class _SetAside:
    """The user's own document and history, while a lesson's is shown."""

    document: Document
    saved: Document | None
    placeholder: Document | None
    past: list[_HistoryEntry]
    future: list[_HistoryEntry]
    lineage: object


class Store(QObject):
    """Holds the document, its undo history and the view state, and signals each change."""

    document_changed = Signal()
    outline_changed = Signal()  # as document_changed, but silent while a drag only moves points
    view_state_changed = Signal(object)  # the previous view state
    replaced = Signal()  # other points altogether, which the view should fit
    gesture_ended = Signal()
    refused = Signal(str)
    informed = Signal(str)  # what an edit did beyond what was asked
    reported = Signal(object)  # a BannerNote
    proposed = Signal(str, str, object)  # why an edit was not made, a button's title, and what that button does
    table_requested = Signal(object)  # whether to list only the selected rows
    columns_requested = Signal()  # the editor of the columns' roles
    nu_requested = Signal(bool)  # the same model, set by ν or else by C and ε; only the trained model can convert them

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document, self.view_state = document, ViewState()
        self._saved: Document | None = document
        self._placeholder: Document | None = document
        self._past: list[_HistoryEntry] = []
        self._future: list[_HistoryEntry] = []
        self._own: _SetAside | None = None
        self._lineage = self._saved_lineage = object()  # edits keep it, and an example that is put in place has another
        self._example: Document | None = None  # the last of those
        self.in_gesture = self._gesture_recorded = False

    @property
    def modified(self) -> bool:
        """Whether there is something to save. Playing with a borrowed document is never that."""
        return self.document is not self._saved and not self.borrowing

    @property
    def unsaved_document(self) -> Document | None:
        """The user's own document if it has unsaved changes, even while a lesson's is shown in its place."""
        document, saved = (self.document, self._saved) if self._own is None else (self._own.document, self._own.saved)
        return None if document is saved else document

    @property
    def borrowing(self) -> bool:
        return self._own is not None

    @property
    def is_placeholder(self) -> bool:
        """Whether the document is an example that the user neither chose nor touched."""
        return self.document is self._placeholder and not self._future

    @property
    def is_substitute(self) -> bool:
        """Whether an example has taken the place of the points that were opened or saved."""
        return (self._lineage if self._own is None else self._own.lineage) is not self._saved_lineage

    @property
    def holds_own_points(self) -> bool:
        """Whether the points were opened, saved or drawn by the user, unlike those of an example."""
        document, example = self.document, self._example or self._placeholder
        if self.borrowing or not len(document) or (example is not None and document.values is example.values):
            return False
        return document.origin is None or (self._placeholder is None and not self.is_substitute)

    @property
    def undo_title(self) -> str | None:
        return self._past[-1].title if self._past else None

    @property
    def redo_title(self) -> str | None:
        return self._future[-1].title if self._future else None

    @property
    def selected_rows(self) -> Ints:
        return self.document.rows_of(np.array(self.view_state.selection, dtype=np.int64))

    def set_view_state(self, **changes: Any) -> None:
        if changes.get("lab", self.view_state.lab) != self.view_state.lab:
            changes = {"shown_plot": None, "hidden_curves": frozenset(), **changes}  # these belong to one lab
        previous, self.view_state = self.view_state, replace(self.view_state, **changes)
        if self.view_state != previous:
            self.view_state_changed.emit(previous)

    def shows_layer(self, name: str) -> bool:
        # Probabilities are part of the model, so that switch belongs to the document.
        return self.document.settings.probability if name == "probability" else name in self.view_state.layers

    def toggle_layer(self, name: str) -> None:
        if name == "probability":
            self.edit("Change probabilities", lambda d: d.with_probability(not d.settings.probability))
        else:
            self.set_view_state(layers=self.view_state.layers ^ {name})

    def select(self, rows: Ints) -> None:
        self.set_view_state(selection=tuple(self.document.ids[rows].tolist()))

    def show_in_table(self, rows: Ints) -> None:
        self.select(rows)
        self.table_requested.emit(True)

    def begin_gesture(self) -> None:
        """Until `end_gesture`, all commits are one step of undo."""
        self.in_gesture, self._gesture_recorded = True, False

    def end_gesture(self) -> None:
        if self.in_gesture:
            self.in_gesture = False
            self.gesture_ended.emit()

    def commit(self, document: Document, title: str, replaces: bool = False) -> None:
        """Make `document` current, as one step of undo. With `replaces`, it has the points of an example."""
        if not replaces:
            self._commit(document, title, False)
        elif document is not self.document:
            were_own, self._example = self.holds_own_points, document
            self._record(document, title, True, lineage=object())
            if were_own:
                self.reported.emit(BannerNote("An example has replaced your data.", is_lasting=True, offers_undo=True))

    def _commit(self, document: Document, title: str, replaces: bool) -> None:
        """An edit that would drop a loaded model is only proposed."""
        if self.document.loaded is not None and document.loaded is None and not replaces:
            points = format_count(len(self.document), "point")
            text = f"This model was fitted elsewhere, so the change was not made. It needs retraining on the {points}."
            if is_on_stored_rows(self.document):
                text = (
                    "This is a saved model, so the change was not made. It needs retraining, on only the "
                    f"{points} stored in the model, which can give a much worse model."
                )
            self.proposed.emit(text, "Change and retrain", partial(self._record, document, title, False))
        elif document is not self.document:
            self._record(document, title, replaces)

    def retrain(self) -> None:
        """Replace a loaded model with one that is trained on the points that it stores."""
        self._record(self.document.with_loaded(None), "Retrain", False)

    def _record(self, document: Document, title: str, replaces: bool, lineage: object = None) -> None:
        continues = self.in_gesture and self._gesture_recorded
        if not continues:
            self._past.append(_HistoryEntry(self.document, title, replaces, self._lineage))
            self._gesture_recorded = True
            steps = min(_HISTORY_STEPS, max(10, _HISTORY_BYTES // (4 * document.values.nbytes + 1)))
            del self._past[:-steps]
        self._future.clear()
        self._lineage = lineage or self._lineage
        if continues and not replaces and document.has_same_outline(self.document):
            self.document = document
            self.document_changed.emit()
        else:
            self._show(document, replaces)

    def edit(self, title: str, change: Callable[[Document], Document], replaces: bool = False) -> None:
        """Commit a change, or say why it is refused."""
        try:
            self.commit(change(self.document), title, replaces)
        except SvmLabError as error:
            self.refused.emit(str(error))

    def regenerate(self, title: str, change: Callable[[Document], Document]) -> None:
        """Draw the document's own example again. Unlike another example, it still belongs to the same file."""
        try:
            self._commit(change(self.document), title, True)
        except SvmLabError as error:
            self.refused.emit(str(error))

    def edit_problem(self, title: str, change: Callable[[Document], Document]) -> None:
        """Commit a change of the columns, the task or the target, and say what else had to change with it."""
        before = self.document
        try:
            after = change(before)
        except SvmLabError as error:
            self.refused.emit(str(error))
            return
        self._commit(after, title, replaces=after.features != before.features and before.loaded is None)
        if notes := describe_changes(before, self.document):
            self.informed.emit(" ".join(notes))

    def set(self, title: str, **settings: Any) -> None:
        """Commit a change of settings, unless it changes nothing."""
        # Typing the value that was measured is a way to keep it.
        newly_typed = settings.keys() & {"gamma", "scale"} - self.document.typed
        if newly_typed or any(self.document.settings.value_of(name) != value for name, value in settings.items()):
            self.edit(title, lambda document: document.with_settings(**settings))

    def undo(self) -> None:
        self._move_in_history(self._past, self._future)

    def redo(self) -> None:
        self._move_in_history(self._future, self._past)

    def reset(self, document: Document, saved: bool = True, placeholder: bool = False) -> None:
        """Show another document, with no history."""
        self.end_gesture()
        self._past.clear()
        self._future.clear()
        self._saved = document if saved else None
        self._placeholder = document if placeholder else None
        self._saved_lineage, self._example = self._lineage, None
        self._show(document, True)

    def borrow(self, document: Document, title: str) -> None:
        """Show a lesson's document, and keep the user's own with its history until `give_back`.

        Undo brings back what the user made of the last borrowed one, so that a stray click loses nothing.
        """
        self.end_gesture()
        if self._own is None:
            self._own = _SetAside(
                self.document, self._saved, self._placeholder, self._past, self._future, self._lineage
            )
            self._past = []
        elif self.document is self._saved:
            del self._past[1:]
        else:
            self._past = [_HistoryEntry(self.document, title, True, self._lineage)]
        self._future, self._saved, self._placeholder = [], document, None
        self._show(document, True)

    def give_back(self) -> None:
        """Return to the document and the history that `borrow` set aside."""
        self.end_gesture()
        own, self._own = self._own, None
        if own is not None:
            self._saved, self._placeholder, self._past, self._future = own.saved, own.placeholder, own.past, own.future
            self._lineage = own.lineage
            self._show(own.document, True)

    def mark_saved(self, document: Document) -> None:
        self._saved, self._placeholder = document, None
        self._saved_lineage, self._example = self._lineage, None

    def _move_in_history(self, source: list[_HistoryEntry], sink: list[_HistoryEntry]) -> None:
        self.end_gesture()
        if source:
            document, title, replaces, lineage = source.pop()
            sink.append(_HistoryEntry(self.document, title, replaces, self._lineage))
            self._lineage = lineage
            self._show(document, replaces)

    def _show(self, document: Document, replaces: bool) -> None:
        self.document = document
        rows, previous = self.selected_rows, self.view_state
        # Set before any signal, so that no view meets a selection or a class that the document lacks.
        self.view_state = replace(
            previous,
            selection=() if replaces else tuple(document.ids[rows[rows >= 0]].tolist()),
            current_class=min(previous.current_class, len(document.classes) - 1),
        )
        if replaces:
            self.replaced.emit()
        self.document_changed.emit()
        self.outline_changed.emit()
        if self.view_state != previous:
            self.view_state_changed.emit(previous)
