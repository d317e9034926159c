"""Widgets in rows that wrap."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget


class FlowLayout(QLayout):
    """Lays out widgets from left to right, and starts a new row when one is full."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:  # type: ignore[override,unused-ignore]
        return self._items.pop(index) if index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((geometry.bottom() + 1 for _, geometry in self._geometries(QRect(0, 0, width, 0))), default=0)

    def sizeHint(self) -> QSize:
        return QSize(100, max((item.sizeHint().height() for item in self._items), default=0))

    def setGeometry(self, frame: QRect) -> None:
        super().setGeometry(frame)
        for item, geometry in self._geometries(frame):
            item.setGeometry(geometry)

    def _geometries(self, frame: QRect) -> list[tuple[QLayoutItem, QRect]]:
        geometries, corner = [], frame.topLeft()
        parent = self.parentWidget()
        gap = 0 if parent is None else round(0.8 * parent.fontMetrics().height())
        for item in self._items:
            if not item.isEmpty():
                size = item.sizeHint()
                if corner.x() > frame.left() and corner.x() + size.width() > frame.right() + 1:
                    corner = QPoint(frame.left(), corner.y() + size.height() + 2)
                geometries.append((item, QRect(corner, size)))
                corner = corner + QPoint(size.width() + gap, 0)
        return geometries
