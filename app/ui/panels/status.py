"""The status bar: how training ended, the tool's hint, and progress."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QStatusBar, QWidget

from ...engine.scene.scene import PROJECTION
from ..canvas.tools import PROJECTION_HINT, tool_hint
from ..store import Store
from ..widgets import ElidedLabel, plain_label
from ..workbench import Workbench, drawn_layers
from .progress import ProgressIndicator

_NOTICE_MILLISECONDS = 8000
_HEIGHT = 28
_SEPARATOR = " · "


class _Verdict(ElidedLabel):
    """Takes the width that its text needs. Where there is less, it leaves out whole parts from the end."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setMinimumWidth(1)

    def shown_text(self) -> str:
        parts = self.text().split(_SEPARATOR)
        wordings = (_SEPARATOR.join(parts[:count]) for count in range(len(parts), 0, -1))
        fitting = (text for text in wordings if self.fontMetrics().horizontalAdvance(text) <= self.width())
        return next(fitting, super().shown_text())


class _Hint(ElidedLabel):
    """Shown whole or not at all. The tool's tooltip says the same."""

    def shown_text(self) -> str:
        return self.text() if super().shown_text() == self.text() else ""


class StatusBar(QStatusBar):
    """Follows the workbench, and shows notices that must be seen even in a lab without a canvas."""

    def __init__(self, store: Store, workbench: Workbench) -> None:
        super().__init__()
        self._store, self._workbench = store, workbench
        self.verdict, self.hint, self.progress = _Verdict(), _Hint("muted"), ProgressIndicator(self._cancel)
        self._cancel_reading: Callable[[], None] | None = None
        self.hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.verdict.setAccessibleName("Status")
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 0)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        row = QHBoxLayout(texts := QWidget())
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.verdict)
        row.addWidget(self.hint, 1)
        self.addPermanentWidget(texts, 1)
        self.addPermanentWidget(self.progress)
        self.notice = plain_label()
        self.notice.setMinimumWidth(1)
        self.addPermanentWidget(self.notice)
        self.notice.hide()
        self._notice_timer = QTimer(self, singleShot=True, interval=_NOTICE_MILLISECONDS)
        self._notice_timer.timeout.connect(self.notice.hide)
        workbench.state_changed.connect(self._refresh)
        store.view_state_changed.connect(self._refresh)
        self._refresh()

    def add_progress(self, progress: ProgressIndicator) -> None:
        """Add the indicator of another part's work, which shows itself when it is needed."""
        self.addPermanentWidget(progress)
        progress.hide()

    def show_notice(self, text: str) -> None:
        """Show `text` for a few seconds. An empty text removes the notice."""
        self.show_lasting_notice(text)
        self._notice_timer.start()

    def show_lasting_notice(self, text: str) -> None:
        """Show `text` until another notice replaces it."""
        self._notice_timer.stop()
        self.notice.setText(text)
        self.notice.setVisible(bool(text))

    def show_reading(self, cancel: Callable[[], None], reading: bool) -> None:
        """Show or remove the progress of reading a file, which `cancel` stops."""
        self._cancel_reading = cancel if reading else None
        self._refresh()

    def _cancel(self) -> None:
        (self._cancel_reading or self._workbench.cancel)()

    def _refresh(self) -> None:
        workbench, scene = self._workbench, self._workbench.scene
        reading = self._cancel_reading is not None
        training = False
        if reading:
            text = "Reading the file…"
        elif self._store.view_state.solution_hidden:
            text = "The solution is hidden."
        elif workbench.compiling:
            text = "Compiling the solvers (first run only)…"
        elif scene is not None and scene.provisional and self._store.in_gesture and not workbench.lagging:
            text = "Provisional. The exact model follows when the slider rests."
        elif scene is None or scene.unfinished or workbench.lagging:
            is_slowed = workbench.compiler.busy
            text, training = "Training while the solvers compile (first run only)…" if is_slowed else "Training…", True
        else:
            text = (scene.status or "No model") + (" · calibrating…" if workbench.calibrating else "")
        hint = tool_hint(self._store)
        view_state = self._store.view_state
        if self._store.document.is_slice and PROJECTION in drawn_layers(view_state) and not view_state.solution_hidden:
            hint = PROJECTION_HINT
        self.setMinimumHeight(round(_HEIGHT * view_state.theme.zoom))
        lab, has_canvas = view_state.lab, view_state.has_canvas
        in_banner = lab is None and self._store.is_placeholder
        self.hint.setText(hint if has_canvas and not in_banner else "")
        self.hint.setVisible(not view_state.presenting)
        self.verdict.setText(text if reading or (has_canvas and view_state.style.shows_whole_model) else "")
        self.progress.button.setVisible(reading or not workbench.compiling)
        keeping_up = self._store.in_gesture and not training and not workbench.calibrating
        if not reading and (workbench.drawn or keeping_up):
            self.progress.finish()
        else:
            self.progress.show_progress(workbench.compiler.fraction if workbench.compiling else workbench.fraction)
