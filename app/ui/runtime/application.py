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

_INSTALL_ADVICE = (
    "On Debian or Ubuntu: sudo apt install libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_NO_DISPLAY = "There is no display to open the window on. Start it from a desktop, or use `svmlab render`."


def application(needs_display: bool = True) -> "QApplication":
    """Return the running QApplication, or create one."""
    try:
        from PySide6.QtCore import qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise SvmLabError(f"Qt cannot start: {error}. {_INSTALL_ADVICE}") from error
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    arguments = ["svmlab"]
    if sys.platform == "linux":
        if needs_display:
            _check_display()
        else:
            arguments += ["-platform", "offscreen"]
    previous = qInstallMessageHandler(_explain_failure)
    app = QApplication(arguments)
    qInstallMessageHandler(previous if needs_display else _print_unless_harmless)
    app.setApplicationName("SVM Lab")
    return app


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
        raise SvmLabError(f"Qt cannot start: {error}. {_INSTALL_ADVICE}") from error


def _print_unless_harmless(kind: Any, context: Any, message: str) -> None:
    """Print Qt's messages, except its remarks on what the offscreen platform does not support."""
    if not message.startswith("This plugin does not support"):
        print(message, file=sys.stderr)


def _explain_failure(kind: Any, context: Any, message: str) -> None:
    """Explain a fatal message and exit, since Qt would abort straight after it."""
    if kind.name == "QtFatalMsg":
        where = os.environ.get("QT_QPA_PLATFORM") or os.environ.get("DISPLAY", "")
        advice = _INSTALL_ADVICE if sys.platform == "linux" else "Reinstall PySide6-Essentials."
        print(f"svmlab: Qt cannot open the display {where!r}. Check that it exists. {advice}", file=sys.stderr)
        sys.stderr.flush()
        os._exit(2)
