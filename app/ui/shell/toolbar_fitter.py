"""Fitting a toolbar to its width, where Qt would squeeze its buttons and hide the last ones."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QToolBar

Extra = Callable[[bool], None]  # shows or hides something that the toolbar can do without


class ToolbarFitter(QObject):
    """Hides as many of the `extras` as it must, in their order."""

    def __init__(self, bar: QToolBar, extras: Sequence[Extra]) -> None:
        super().__init__(bar)
        self._bar, self._extras = bar, extras
        self._hidden, self._fitted_widths = 0, (0, 0)
        bar.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest) and self._widths() != self._fitted_widths:
            for show in self._extras[: self._hidden]:
                show(True)
            self._hidden = 0
            while self._hidden < len(self._extras) and self._bar.sizeHint().width() > self._bar.width():
                self._extras[self._hidden](False)
                self._hidden += 1
            self._fitted_widths = self._widths()  # so that the requests for a layout that this has caused do nothing
        return False

    def _widths(self) -> tuple[int, int]:
        return self._bar.width(), self._bar.sizeHint().width()
