"""Applies the light or dark theme to the window, and remembers the user's choice."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ..command import Command, Menu
from ..preferences import preferences
from ..store import Store
from ..theme import apply_palette, style_sheet, theme_for

_TITLES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


class ThemeSwitcher(QObject):
    """Styles its parent widget, and puts the theme in the store for all that paint themselves."""

    def __init__(self, store: Store, parent: QWidget) -> None:
        super().__init__(parent)
        self._store, self._parent = store, parent
        self._choice = str(preferences().value("theme", "system"))
        self._reapply()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._reapply)

    def menu(self) -> Menu:
        commands = (
            Command(f"theme_{name}", title, partial(self.set_theme, name), checked=partial(self._is_chosen, name))
            for name, title in _TITLES.items()
        )
        return Menu("&Theme", tuple(commands))

    def set_theme(self, choice: str) -> None:
        """Switch to "system", "light" or "dark"."""
        if choice != self._choice:
            preferences().setValue("theme", choice)
        self._choice = choice
        self._reapply()

    def apply(self, *, zoom: float, presenting: bool) -> None:
        """Apply the chosen theme at `zoom`. `presenting` changes with it, so that views are rebuilt only once."""
        theme = theme_for(self._choice, zoom)
        apply_palette(theme)
        self._parent.setStyleSheet(style_sheet(theme))
        self._store.set_view_state(theme=theme, presenting=presenting)

    def _is_chosen(self, choice: str) -> bool:
        return choice == self._choice

    def _reapply(self) -> None:
        view_state = self._store.view_state
        self.apply(zoom=view_state.theme.zoom, presenting=view_state.presenting)
