"""A page that fills its room, and scrolls only where it could not be squeezed into it."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget


class _Page(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)

    def heightForWidth(self, width: int) -> int:
        """The least height. A scroll area would otherwise give every plot the size that it prefers."""
        return self.column.minimumHeightForWidth(width)


class ScrollingPage(QScrollArea):
    """Add widgets to `column`. It is never narrower than they need."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.page = _Page()
        self.column = self.page.column
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setWidget(self.page)
        for widget in (self.page, self.viewport()):
            widget.setAutoFillBackground(False)

    def minimumSizeHint(self) -> QSize:
        width = self.page.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width()
        return QSize(width, super().minimumSizeHint().height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().eventFilter(watched, event)
