"""Small widgets that panels and labs share."""

import html
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QHelpEvent, QIcon, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QToolTip,
    QWidget,
)

HIDDEN_IN_LESSONS = "shortcut"  # the object name of a lab's buttons that a lesson's step hides
_TITLE_BAR_PIXELS = 32
_COMBO_PIXELS, _COMBO_FRAME_PIXELS, _COMBO_CHARACTERS = 70, 28, 22


def plain_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """A label whose text is never read as markup. The roles are in `theme.style_sheet`."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    label.setProperty("role", role)
    return label


def set_help(widget: QWidget, name: str, help_text: str) -> None:
    """Give a control its accessible name and its tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(help_text))


def tooltip(text: str) -> str:
    """The text as a tooltip that wraps, with any markup in it escaped."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def restyle(widget: QWidget, **properties: Any) -> None:
    """Set properties that the style sheet selects on, and apply it again."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    widget.style().unpolish(widget)
    widget.style().polish(widget)


def resize_within_screen(window: QWidget, size: QSize) -> None:
    """Resize a window to `size`, or to as much of it as the screen holds under a title bar."""
    window.resize(size.boundedTo(window.screen().availableSize() - QSize(0, _TITLE_BAR_PIXELS)))


def separator_line(vertical: bool = False) -> QFrame:
    line = QFrame()
    line.setObjectName("rule")
    (line.setFixedWidth if vertical else line.setFixedHeight)(1)
    return line


def icon(name: str, colour: str) -> QIcon:
    """One of the Material Design icons."""
    found: QIcon = _icon_font(QApplication.instance()).icon(f"mdi6.{name}", color=colour)
    return found


@lru_cache(maxsize=1)
def _icon_font(application: object) -> Any:
    """Load one font from its folder. `qtawesome.icon` would load twelve, and on Windows install them for good."""
    import qtawesome

    folder = Path(qtawesome.__file__).with_name("fonts")
    font, characters = (next(folder.glob(f"materialdesignicons6*{suffix}")).name for suffix in (".ttf", ".json"))
    return qtawesome.IconicFont(("mdi6", font, characters, str(folder)))


def small_button(text: str, help_text: str, clicked: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setProperty("role", "segment")
    button.setStyleSheet("padding: 1px 3px;")
    set_help(button, text, help_text)
    button.clicked.connect(lambda: clicked())
    return button


def action_button(action: QAction) -> QToolButton:
    """A button for an action. A click on it leaves the focus where it was."""
    button = QToolButton()
    button.setDefaultAction(action)
    button.setAccessibleName(action.iconText())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


def clear_layout(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()


class ComboBox(QComboBox):
    """A combo box that may be narrower than its longest entry, and ignores the wheel so that a panel can scroll."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(20)
        self.currentIndexChanged.connect(self.updateGeometry)

    def minimumSizeHint(self) -> QSize:
        """Wide enough for the current text, unless that is long."""
        metrics = self.fontMetrics()
        text = min(metrics.horizontalAdvance(self.currentText()), _COMBO_CHARACTERS * metrics.averageCharWidth())
        return QSize(max(_COMBO_PIXELS, text + _COMBO_FRAME_PIXELS), super().minimumSizeHint().height())

    def shown_text(self) -> str:
        """The current text, elided to the width of the box."""
        self.initStyleOption(option := QStyleOptionComboBox())
        control, part = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        field = self.style().subControlRect(control, option, part, self)
        return self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, field.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        if (text := self.shown_text()) == self.currentText():
            super().paintEvent(event)
            return
        self.initStyleOption(option := QStyleOptionComboBox())
        option.currentText = text
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and self.shown_text() != self.currentText():
            assert isinstance(event, QHelpEvent)
            help_text = self.toolTip().removeprefix("<qt>").removesuffix("</qt>")
            text = "<br>".join(filter(None, [html.escape(self.currentText()), help_text]))
            QToolTip.showText(event.globalPos(), f"<qt>{text}</qt>", self)
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ProblemLabel(QLabel):
    """Says what is wrong with an input, and takes no room while nothing is."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", "problem")
        self.hide()

    def show_problem(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


class ElidedLabel(QLabel):
    """One line of plain text that ends in … rather than widen the window."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def shown_text(self) -> str:
        return self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), self.shown_text())
