"""Applies the theme to the window, light or dark and at a size, and remembers the user's choices."""

import math
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ..command import Command, Menu
from ..preferences import preferences
from ..runtime.scheduling import Debouncer
from ..store import Store
from ..theme import apply_palette, style_sheet, theme_for

_TITLES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}
_SIZES = (70, 80, 90, 100, 110, 125, 150, 175, 200)  # percent
_PRESENTER_SIZES = (70, 80, 90, 100, 110, 120)  # its type is large already, and more would leave no room for plots
_LARGEST = "This is the largest size."
_PRESENTER_ZOOM, _PRESENTER_AREA = 1.35, QSize(1280, 720)  # a larger screen shows the same picture, enlarged
_SMALL_PRESENTER_ZOOM, _LEAST_PRESENTER_AREA = 1.2, QSize(850, 540)  # for a smaller screen, as far as that area fits
_LEAST_AREA = QSize(1000, 600)  # a smaller window shows the same picture, reduced
_LEAST_ZOOM, _ZOOM_STEPS = 0.75, 20
_SETTLE_MILLISECONDS = 250


class ThemeSwitcher(QObject):
    """Styles its parent widget, and puts the theme in the store for all that paint themselves."""

    def __init__(self, store: Store, parent: QWidget) -> None:
        super().__init__(parent)
        self._store, self._parent = store, parent
        self._choice = str(preferences().value("theme", "system"))
        self._resized = Debouncer(self._reapply, self, _SETTLE_MILLISECONDS)
        self._reapply()
        parent.installEventFilter(self)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._reapply)

    @property
    def busy(self) -> bool:
        return self._resized.pending

    def menu(self) -> Menu:
        commands = (
            Command(f"theme_{name}", title, partial(self.set_theme, name), checked=partial(self._is_chosen, name))
            for name, title in _TITLES.items()
        )
        return Menu("&Theme", tuple(commands))

    def size_menu(self) -> Menu:
        return Menu(
            "Si&ze of text and lines",
            (
                Command("larger", "&Larger text and lines", partial(self._step_size, 1), ("Ctrl++", "Ctrl+=")),
                Command("smaller", "&Smaller text and lines", partial(self._step_size, -1), ("Ctrl+-",)),
                Command("normal_size", "&Normal size", partial(self._set_size, 100), ("Ctrl+0",)),
            ),
        )

    def set_theme(self, choice: str) -> None:
        """Switch to "system", "light" or "dark"."""
        if choice != self._choice:
            preferences().setValue("theme", choice)
        self._choice = choice
        self._reapply()

    def apply(self, *, presenting: bool, area: QSize | None = None) -> None:
        """Apply the theme. `presenting` changes with it, so that views are rebuilt only once.

        A presentation, or a small window, is scaled to the parent's size. `area` is the size that it is about to take.
        """
        zoom = _zoom(presenting, self._parent.size() if area is None else area)
        if area is not None:
            self._resized.request()  # the window system may not grant it
        theme = theme_for(self._choice, zoom)
        apply_palette(theme)
        if (sheet := style_sheet(theme)) != self._parent.styleSheet():
            self._parent.setStyleSheet(sheet)
        self._store.set_view_state(theme=theme, presenting=presenting)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:  # as when a projector is plugged in during the talk
            view_state = self._store.view_state
            if _zoom(view_state.presenting, self._parent.size()) != view_state.theme.zoom:
                self._resized.request()
        return False

    def _step_size(self, steps: int) -> None:
        sizes = _sizes(presenting := self._store.view_state.presenting)
        index = sizes.index(_stored_size(presenting)) + steps
        if index == len(sizes):
            self._store.informed.emit(_LARGEST)
        elif index >= 0:
            self._set_size(sizes[index])

    def _set_size(self, percent: int) -> None:
        preferences().setValue(_size_key(self._store.view_state.presenting), percent)
        self._reapply()

    def _is_chosen(self, choice: str) -> bool:
        return choice == self._choice

    def _reapply(self) -> None:
        self.apply(presenting=self._store.view_state.presenting)


def _zoom(presenting: bool, area: QSize) -> float:
    def times(other: QSize) -> float:
        return min(area.width() / other.width(), area.height() / other.height())

    if presenting:
        fitted = max(_PRESENTER_ZOOM * times(_PRESENTER_AREA), min(_SMALL_PRESENTER_ZOOM, times(_LEAST_PRESENTER_AREA)))
    else:  # in steps, so that a resize seldom rebuilds the views
        fitted = min(1.0, max(_LEAST_ZOOM, math.floor(_ZOOM_STEPS * times(_LEAST_AREA)) / _ZOOM_STEPS))
    return round(fitted * _stored_size(presenting) / 100, 2)


def _sizes(presenting: bool) -> tuple[int, ...]:
    return _PRESENTER_SIZES if presenting else _SIZES


def _size_key(presenting: bool) -> str:
    return "size/presenting" if presenting else "size/window"


def _stored_size(presenting: bool) -> int:
    stored = str(preferences().value(_size_key(presenting)))
    return next((size for size in _sizes(presenting) if str(size) == stored), 100)
