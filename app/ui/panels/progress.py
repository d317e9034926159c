"""Progress and Cancel, for work that has gone on for a while."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from ..widgets import small_button

_DELAY_MILLISECONDS = 300
_STEPS = 1000


class ProgressIndicator(QWidget):
    """A progress bar with a Cancel button, which appears only once the work has lasted a moment."""

    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__()
        self.bar, self.button = QProgressBar(), small_button("Cancel", "Stop this work.", cancel)
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(110, 8)
        self.bar.setAccessibleName("Progress")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.bar)
        row.addWidget(self.button)
        self._delay = QTimer(self, singleShot=True, interval=_DELAY_MILLISECONDS)
        self._delay.timeout.connect(self.show)
        self.hide()

    def show_progress(self, fraction: float | None = None) -> None:
        self.bar.setMaximum(0 if fraction is None else _STEPS)
        if (value := round(_STEPS * min(fraction or 0.0, 1.0))) != self.bar.value():
            self.bar.setUpdatesEnabled(False)  # or it would paint at once, and with it all else that waits
            self.bar.setValue(value)
            self.bar.setUpdatesEnabled(True)
        if self.isHidden() and not self._delay.isActive():
            self._delay.start()

    def finish(self) -> None:
        self._delay.stop()
        self.hide()
