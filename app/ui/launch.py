"""Starts Qt and the window, with a plain message where Qt cannot start."""

import ctypes
import importlib
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.base.errors import SvmLabError
from ..engine.base.files import PathLike
from ..engine.runtime.garbage import no_automatic_collection

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from .shell.window import Window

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


def show_window(path: PathLike | None, by_user: bool = False) -> "Window":
    application()
    with no_automatic_collection():  # imports make no garbage, and looking for it would be a tenth of the start
        from .shell.window import Window

        window = Window(path, _by_user=by_user)
    window.show()
    return window


def run(path: PathLike | None, present: bool = False) -> int:
    """Run the window as the whole program, and return its exit status."""
    app = application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends the program, once the window has kept its unsaved work
    show_window(path, by_user=True).become_application(present=present)
    return app.exec()
