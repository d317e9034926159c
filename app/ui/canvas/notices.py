"""Text over the canvas: a tip beside the pointer, and a banner that explains the state."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QWidget

from ..widgets import plain_label, restyle


class HoverTip(QLabel):
    """Plain text that follows the pointer and stays inside the plot."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("tip")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def show_text(self, text: str, pointer: QPoint, frame: QRect) -> None:
        self.setText(text)
        self.setWordWrap(False)
        self.setWordWrap(self.sizeHint().width() > frame.width())
        width = min(self.sizeHint().width(), frame.width())
        self.resize(width, self.heightForWidth(width) if self.wordWrap() else self.sizeHint().height())
        below = pointer.y() + 20 + self.height() < frame.bottom()
        left = max(frame.left(), min(pointer.x() + 14, frame.right() - self.width()))
        self.move(left, pointer.y() + 20 if below else pointer.y() - 16 - self.height())
        self.setVisible(bool(text))
        self.raise_()


@dataclass(frozen=True)
class Message:
    """What the banner says, and the button that it offers."""

    text: str
    is_warning: bool = False
    button_title: str = ""
    action: Callable[[], None] | None = None


class Banner(QFrame):
    """A message at the bottom of the plot."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("banner")
        self.message: Message | None = None
        self._frame = QRect()
        self._label, self.button = plain_label(wrap=True), QPushButton()
        self.button.clicked.connect(self._run_action)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 5, 10, 5)
        layout.addWidget(self._label, 1)
        layout.addWidget(self.button)
        self.hide()

    def show_message(self, message: Message | None) -> None:
        previous, self.message = self.message, message
        if message is not None and (
            previous is None or (previous.text, previous.button_title) != (message.text, message.button_title)
        ):
            self._label.setText(message.text)
            self.button.setText(message.button_title)
            self.button.setVisible(bool(message.button_title))
            restyle(self, warning=message.is_warning)
            self.position_in(self._frame)
        self.setVisible(message is not None)

    def position_in(self, frame: QRect) -> None:
        """Move to the bottom of `frame`, as narrow as the text allows."""
        self._frame = frame
        self._label.ensurePolished()
        button = self.button.sizeHint().width() + 8 if self.message and self.message.button_title else 0
        lines = self._label.text().splitlines() or [""]
        wanted = max(map(self._label.fontMetrics().horizontalAdvance, lines)) + 28 + button
        width = max(100, min(wanted, frame.width() - 16))
        height = (
            max(self._label.heightForWidth(width - 22 - button), self.button.sizeHint().height() * bool(button)) + 12
        )
        self.setGeometry(frame.center().x() - width // 2, frame.bottom() - height - 8, width, height)

    def _run_action(self) -> None:
        if self.message is not None and self.message.action is not None:
            self.message.action()
