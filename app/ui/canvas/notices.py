"""Text over the canvas: a tip beside the pointer, and a banner that explains the state."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLabel, QPushButton, QWidget

from ..widgets import plain_label, restyle

_MOST_BUTTONS = 4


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
    """What the banner says, and the buttons that it offers."""

    text: str
    is_warning: bool = False
    button_title: str = ""
    action: Callable[[], None] | None = None
    further_buttons: tuple[tuple[str, Callable[[], None]], ...] = ()

    @property
    def buttons(self) -> tuple[tuple[str, Callable[[], None] | None], ...]:
        return ((self.button_title, self.action), *self.further_buttons) if self.button_title else ()


class Banner(QFrame):
    """A message at the bottom of the plot, or at its top while something covers the bottom."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("banner")
        self.message: Message | None = None
        self._frame, self._at_top = QRect(), False
        self._label, self.buttons = plain_label(wrap=True), [QPushButton() for _ in range(_MOST_BUTTONS)]
        self.button = self.buttons[0]
        layout, row = QHBoxLayout(self), QHBoxLayout()
        self._layout = layout
        layout.setContentsMargins(10, 5, 10, 5)
        layout.setSpacing(6)
        layout.addWidget(self._label, 1)
        for index, button in enumerate(self.buttons):
            button.clicked.connect(partial(self._run_action, index))
            row.addWidget(button)
        layout.addLayout(row)
        self.hide()

    def show_message(self, message: Message | None) -> None:
        previous, self.message = self.message, message
        if message is not None and (previous is None or _looks(previous) != _looks(message)):
            self._label.setText(message.text)
            for index, button in enumerate(self.buttons):
                button.setText(message.buttons[index][0] if index < len(message.buttons) else "")
                button.setVisible(bool(button.text()))
            restyle(self, warning=message.is_warning)
            self.position_in(self._frame)
        self.setVisible(message is not None)

    def set_at_top(self, at_top: bool) -> None:
        self._at_top = at_top
        self.position_in(self._frame)

    def position_in(self, frame: QRect) -> None:
        """Move to the edge of `frame`, as narrow as the text allows."""
        self._frame = frame
        self._label.ensurePolished()
        sizes = [button.sizeHint() for button in self.buttons if button.text()]
        beside = sum(size.width() + 8 for size in sizes)
        lines = self._label.text().splitlines() or [""]
        wanted = max(map(self._label.fontMetrics().horizontalAdvance, lines)) + 28 + beside
        width = max(100, min(wanted, frame.width() - 16))
        button_height = max((size.height() for size in sizes), default=0)
        is_stacked = wanted > width and 3 * beside > width  # the buttons go under a text that they would squeeze
        self._layout.setDirection(QBoxLayout.Direction.TopToBottom if is_stacked else QBoxLayout.Direction.LeftToRight)
        text_height = self._label.heightForWidth(width - 22 - (0 if is_stacked else beside))
        height = (text_height + button_height + 6 if is_stacked else max(text_height, button_height)) + 12
        top = frame.top() + 8 if self._at_top else frame.bottom() - height - 8
        self.setGeometry(frame.center().x() - width // 2, top, width, height)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # the theme's zoom has changed the size of the text
            self.position_in(self._frame)
        return super().event(event)

    def _run_action(self, index: int) -> None:
        if self.message is not None and (action := self.message.buttons[index][1]) is not None:
            action()


def _looks(message: Message) -> tuple[str, ...]:
    return message.text, *(title for title, _ in message.buttons)
