"""Decides which message the canvas's banner shows."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from ...engine.scene.concerns import ConcernKind
from ..store import Store
from ..workbench import Workbench
from .messages import concern_message, concern_to_announce, message_for
from .notices import Banner, Message


class Announcer(QObject):
    """Shows a temporary message if there is one, and otherwise a poor score or the state of the fit."""

    def __init__(self, store: Store, workbench: Workbench, banner: Banner) -> None:
        super().__init__(banner)
        self._store, self._workbench, self._banner = store, workbench, banner
        self._temporary: Message | None = None
        self._closed_concerns: set[ConcernKind] = set()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.dismiss)
        store.replaced.connect(self._reopen_concerns)

    def show_for(self, message: Message, seconds: float) -> None:
        self._temporary = message
        self._timer.start(round(1000 * seconds))
        self.refresh()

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
        message = concern_message(self._store, concern, state, partial(self._close_concern, concern.kind))
        # A note on how a file was read must not hide the warning.
        self._banner.show_message(replace(message, text=f"{temporary.text}\n{message.text}") if temporary else message)

    def _close_concern(self, kind: ConcernKind) -> None:
        self._closed_concerns.add(kind)
        self._temporary = None
        self.refresh()

    def _reopen_concerns(self) -> None:
        self._closed_concerns.clear()
