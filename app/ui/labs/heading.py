"""The first row of a lab: its title, its progress and its buttons."""

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from ..panels.progress import ProgressIndicator
from ..widgets import plain_label

_SHORTEST_BAR = 24
_TITLE_ITEMS = 2  # the title, and the stretch after it


class LabHeading(QWidget):
    """Where both do not fit, the progress takes the title's place, so that computing never widens the lab."""

    def __init__(self, title: str, progress: ProgressIndicator) -> None:
        super().__init__()
        self.title, self._progress = plain_label(title, "title"), progress
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(0, 0, 0, 0)
        self.row.addWidget(self.title)
        self.row.addStretch(1)
        self.add_progress()
        progress.bar.setMinimumWidth(_SHORTEST_BAR)
        progress.installEventFilter(self)

    def add_progress(self) -> None:
        self.row.insertWidget(_TITLE_ITEMS, self._progress)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._fit_title()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_title()

    def minimumSizeHint(self) -> QSize:
        """The same whether or not the lab computes, or its edge would move to and fro."""
        return QSize(self._width_at_rest(), super().minimumSizeHint().height())

    def _width_at_rest(self) -> int:
        items = (self.row.itemAt(index) for index in range(_TITLE_ITEMS, self.row.count()))
        buttons = [item for item in items if item and not item.isEmpty() and item.widget() is not self._progress]
        spaced = sum(item.minimumSize().width() + self.row.spacing() for item in buttons)
        return self.title.minimumSizeHint().width() + spaced

    def _fit_title(self) -> None:
        needed = self._width_at_rest() + self.row.spacing() + self._progress.minimumSizeHint().width()
        shows_progress = self._progress.parent() is self and not self._progress.isHidden()
        self.title.setVisible(not shows_progress or needed <= self.width())
