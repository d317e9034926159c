"""Limiting how often background work reports its progress."""

import time
from collections.abc import Callable
from typing import Any

from .work import Progress

_WORK_PER_PREVIEW = 4  # so previews take at most a fifth of the time


class ProgressThrottle:
    """Passes a fraction and a preview, each possibly None, to `send`, no more often than the given intervals."""

    def __init__(
        self, send: Callable[[float | None, Any], object], *, report_seconds: float, preview_seconds: float
    ) -> None:
        self._send, self._report_seconds, self._preview_seconds = send, report_seconds, preview_seconds
        now = time.monotonic()
        self._next_report, self._next_preview = now + report_seconds, now + preview_seconds

    def is_due(self, progress: Progress) -> bool:
        return progress.worth_showing or time.monotonic() >= self._next_report

    def report(self, progress: Progress) -> None:
        """Send `progress`, once `is_due` allows it. Its preview is computed only if a preview is due as well."""
        began = time.monotonic()
        preview_due = began >= self._next_preview or progress.worth_showing
        preview = progress.preview() if progress.preview and preview_due else None
        self._send(progress.fraction, preview)
        now = time.monotonic()
        self._next_report = now + self._report_seconds
        if preview is not None:
            self._next_preview = now + max(self._preview_seconds, _WORK_PER_PREVIEW * (now - began))
