"""The heading of a section that folds."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QSizePolicy, QToolButton

from ..preferences import is_unfolded, remember_unfolded
from ..widgets import set_help


def fold_title(title: str, unfolded: bool) -> str:
    return f"{'▾' if unfolded else '▸'} {title}"


class FoldButton(QToolButton):
    """It is checked while its section is unfolded, which is remembered by its title between launches."""

    def __init__(self, title: str, unfolded: bool = False) -> None:
        super().__init__()
        self._title, self.summary = title, ""
        self.setCheckable(True)
        self.setChecked(is_unfolded(title, unfolded))
        self.setProperty("role", "fold")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        set_help(self, title, "Show or hide these settings.")
        self.clicked.connect(self._remember)

    def show_summary(self, summary: str) -> None:
        """Say beside the title, while the section is folded, which of its settings are not the usual ones."""
        self.summary = summary
        self.setAccessibleDescription(summary)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        title, area, bold = fold_title(self._title, self.isChecked()), self.rect(), self.font()
        bold.setWeight(QFont.Weight.DemiBold)
        with QPainter(self) as painter:
            painter.setFont(bold)
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, title)
            if not self.isChecked():
                room = area.width() - painter.fontMetrics().horizontalAdvance(f"{title}  ")
                painter.setFont(self.font())
                painter.setPen(self.palette().color(QPalette.ColorRole.PlaceholderText))
                summary = self.fontMetrics().elidedText(self.summary, Qt.TextElideMode.ElideRight, room)
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, summary)

    def _remember(self) -> None:
        remember_unfolded(self._title, self.isChecked())
