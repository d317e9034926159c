"""The main window's size and place, which are remembered between launches."""

from PySide6.QtCore import QByteArray, QSize
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ..preferences import preferences
from ..widgets import resize_within_screen

_KEY = "geometry"
_MINIMUM_SIZE = 680, 400  # stated, so that nothing inside can make the window outgrow a screen


def restore_geometry(window: QWidget) -> None:
    """Give the window its last size and place, or at first a size that suits the screen."""
    available = window.screen().availableGeometry()
    window.setMinimumSize(QSize(*_MINIMUM_SIZE).boundedTo(available.size()))
    window.resize(
        min(max(1280, round(0.8 * available.width())), 1600), min(max(720, round(0.8 * available.height())), 960)
    )
    if QGuiApplication.platformName() != "offscreen":
        resize_within_screen(window, window.size())
        if isinstance(geometry := preferences().value(_KEY), QByteArray):
            window.restoreGeometry(geometry)


def remember_geometry(geometry: QByteArray) -> None:
    preferences().setValue(_KEY, geometry)
