"""Decides which message the canvas's banner shows."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from ...engine.scene.concerns import ConcernKind
from ..store import BannerNote, Store
from ..workbench import Workbench
from .messages import concern_message, concern_to_announce, message_for
from .notices import Banner, Message
from .remedies import Button

_REPORT_SECONDS = 20


class Announcer(QObject):
    """Shows a temporary message if there is one, and otherwise a poor score or the state of the fit."""

    def __init__(self, store: Store, workbench: Workbench, banner: Banner) -> None:
        super().__init__(banner)
        self._store, self._workbench, self._banner = store, workbench, banner
        self._temporary: Message | None = None
        self._closed_concerns: set[ConcernKind] = set()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.dismiss)
        self._report_buttons: tuple[Button, ...] = ()  # those of the temporary message, beside a concern's
        store.replaced.connect(self._reopen_concerns)
        store.reported.connect(self.show_report)

    def show_for(self, message: Message, seconds: float | None, kept_buttons: tuple[Button, ...] = ()) -> None:
        """With None for `seconds`, it stays until it is dismissed."""
        self._temporary, self._report_buttons = message, kept_buttons
        self._timer.stop()
        if seconds is not None:
            self._timer.start(round(1000 * seconds))
        self.refresh()

    def show_report(self, report: BannerNote) -> None:
        buttons = list[Button]()
        if report.offers_undo:
            buttons.append(("Undo", self._store.undo))
        if report.details:
            whole = BannerNote(f"{report.text}\n{report.details}", is_lasting=True)
            buttons.append(("Details", partial(self.show_report, whole)))
        (title, action), *further = *buttons, ("Close", self.dismiss)
        seconds = None if report.is_lasting else _REPORT_SECONDS
        self.show_for(Message(report.text, False, title, action, tuple(further)), seconds, tuple(buttons))

    def dismiss(self) -> None:
        """Remove the temporary message."""
        if self._temporary is not None:
            self._temporary = None
            self.refresh()

    def refresh(self) -> None:
        temporary, state = self._temporary, message_for(self._store, self._workbench)
        concern = concern_to_announce(self._store, self._workbench)
        if concern is None or concern.kind in self._closed_concerns or (temporary is not None and temporary.is_warning):
            self._banner.show_message(temporary or state)
            return
        state = message_for(self._store, self._workbench, beside=concern)
        message = concern_message(self._store, concern, state, partial(self._close_concern, concern.kind))
        if temporary is not None:  # a note on how a file was read must not hide the warning
            further = (*message.further_buttons[:-1], *self._report_buttons[:1], *message.further_buttons[-1:])
            message = replace(message, text=f"{temporary.text}\n{message.text}", further_buttons=further)
        self._banner.show_message(message)

    def _close_concern(self, kind: ConcernKind) -> None:
        self._closed_concerns.add(kind)
        self._temporary = None
        self.refresh()

    def _reopen_concerns(self) -> None:
        self._closed_concerns.clear()
