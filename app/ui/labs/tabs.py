"""The row of tabs above a lab's plot."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QToolButton, QWidget

from ..panels.flow_layout import FlowLayout
from ..theme import Theme
from ..widgets import set_help


class TabRow(QWidget):
    """A button for each tab. They wrap where a `QTabBar` would scroll, so that every plot stays one click away."""

    chosen = Signal(str)  # the tab's key

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        self._layout = FlowLayout(self)
        self._shown: tuple[list[str], str] = [], ""
        pixels = max(1, round(2 * theme.zoom))
        self.setStyleSheet(f"""
            QToolButton {{ border: 0; border-bottom: {pixels}px solid transparent; border-radius: 0;
                           padding: {pixels // 2}px 0; color: {theme.muted}; background: none; }}
            QToolButton:hover, QToolButton:focus {{ color: {theme.ink}; border-bottom-color: {theme.line}; }}
            QToolButton:checked {{ color: {theme.accent}; border-bottom-color: {theme.accent}; }}
        """)

    def add_tabs(self, titles: Mapping[str, str]) -> None:
        for key, title in titles.items():
            button = self.buttons[key] = QToolButton(self)
            button.setText(title.replace("&", "&&"))
            button.setCheckable(True)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            set_help(button, title, f"Show: {title}.")
            button.clicked.connect(partial(self._clicked, key))
            self._layout.addWidget(button)

    def show_tabs(self, keys: list[str], current: str) -> None:
        if (keys, current) != self._shown:
            self._shown = keys, current
            for key, button in self.buttons.items():
                button.setVisible(key in keys)
                button.setChecked(key == current)

    def _clicked(self, key: str) -> None:
        self.buttons[key].setChecked(key == self._shown[1])  # only `show_tabs` moves the mark
        self.chosen.emit(key)
