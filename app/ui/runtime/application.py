"""Starts Qt, with a plain message where it cannot start."""

import ctypes
import importlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...engine.base.errors import SvmLabError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_LINUX_ADVICE = (
    "On Debian or Ubuntu: sudo apt install libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_NO_DISPLAY = "There is no display to open the window on. Start it from a desktop, or use `svmlab render`."
_WINDOWS_FONTS = "Segoe UI", "Arial", "DejaVu Sans"
_ERROR_ICON = 0x10


def application(needs_display: bool = True) -> "QApplication":
    """Return the running QApplication, or create one."""
    try:
        from PySide6.QtCore import qInstallMessageHandler
        from PySide6.QtWidgets import QApplication

        from .file_open import FileOpeningApplication
    except ImportError as error:
        raise SvmLabError(f"Qt cannot start: {str(error).rstrip('.')}. {_install_advice()}") from error
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    if needs_display and sys.platform == "linux":
        _check_display()
    if not needs_display and sys.platform == "win32":  # there the offscreen platform knows of no fonts
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts")))
    previous = qInstallMessageHandler(_explain_failure)
    app = FileOpeningApplication(["svmlab"] if needs_display else ["svmlab", "-platform", "offscreen"])
    qInstallMessageHandler(previous if needs_display else _print_unless_harmless)
    app.setApplicationName("SVM Lab")
    if not needs_display and sys.platform == "win32":
        _choose_windows_font(app)
    return app


def tell_without_console(text: str) -> None:
    """Show why the window cannot open. A double-click on Windows gives a program no standard error to say it on."""
    if sys.platform == "win32" and sys.stderr is None:
        ctypes.windll.user32.MessageBoxW(None, text, "SVM Lab", _ERROR_ICON)


def _install_advice() -> str:
    if sys.platform == "linux":
        return _LINUX_ADVICE
    if getattr(sys, "frozen", False):
        return "Unpack the whole of SVM Lab again, and keep its files together."
    return f'Reinstall it: "{sys.executable}" -m pip install --force-reinstall PySide6-Essentials'


def _choose_windows_font(app: "QApplication") -> None:
    """The offscreen platform would take the first family in the alphabet."""
    from PySide6.QtGui import QFont, QFontDatabase

    if family := next(filter(QFontDatabase.hasFamily, _WINDOWS_FONTS), None):
        app.setFont(QFont(family, 9))


def _check_display() -> None:
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if platform not in ("", "xcb") or (not platform and os.environ.get("WAYLAND_DISPLAY")):
        return
    if not os.environ.get("DISPLAY"):
        raise SvmLabError(_NO_DISPLAY)
    plugin = Path(str(importlib.import_module("PySide6").__file__)).parent / "Qt/plugins/platforms/libqxcb.so"
    try:
        if plugin.exists():
            ctypes.CDLL(str(plugin))
    except OSError as error:
        raise SvmLabError(f"Qt cannot start: {error.__cause__ or error}. {_LINUX_ADVICE}") from error


def _print_unless_harmless(kind: Any, context: Any, message: str) -> None:
    """Print Qt's messages, except its remarks on what the offscreen platform does not support."""
    if sys.stderr is not None and not message.startswith("This plugin does not support"):
        print(message, file=sys.stderr)


def _explain_failure(kind: Any, context: Any, message: str) -> None:
    """Explain a fatal message and exit, since Qt would abort straight after it."""
    if kind.name == "QtFatalMsg":
        where = os.environ.get("QT_QPA_PLATFORM") or (os.environ.get("DISPLAY") if sys.platform == "linux" else None)
        cause = f"Qt cannot open the display {where!r}. Check that it exists." if where else "Qt cannot start."
        if sys.stderr is not None:
            print(f"svmlab: {cause} {_install_advice()}", file=sys.stderr, flush=True)
        tell_without_console(f"{cause} {_install_advice()}")
        os._exit(2)
