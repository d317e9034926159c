"""Starts the window."""

import ctypes
import os
import signal
import sys
from typing import TYPE_CHECKING

from ..engine.base.errors import SvmLabError
from ..engine.base.files import PathLike
from ..engine.runtime.garbage import no_automatic_collection
from .runtime.application import application, tell_without_console
from .shell.desktop.program import IDENTIFIER, STARTED_BY_DESKTOP

if TYPE_CHECKING:
    from .shell.window import Window

__all__ = ["application", "run", "show_window"]


def show_window(path: PathLike | None, by_user: bool = False) -> "Window":
    application()
    with no_automatic_collection():  # imports make no garbage, and looking for it would be a tenth of the start
        from .shell.window import Window

        window = Window(path, _by_user=by_user)
    window.show()
    return window


def run(path: PathLike | None, present: bool = False) -> int:
    """Run the window as the whole program, and return its exit status."""
    try:
        app = application()
    except SvmLabError as error:
        tell_without_console(str(error))
        raise
    from .runtime.file_open import FileOpeningApplication

    _claim_taskbar_icon()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends the program, once the window has kept its unsaved work
    window = _show_first_window(path)
    window.become_application(present=present)
    if isinstance(app, FileOpeningApplication):
        app.file_opened.connect(window.opener.open)
    return app.exec()


def _claim_taskbar_icon() -> None:
    """Otherwise the window is shown as Python's on Windows, and without an icon under Wayland."""
    if sys.platform == "win32" and not getattr(sys, "frozen", False):
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(IDENTIFIER)
    elif sys.platform == "linux":
        from .shell.desktop.freedesktop import is_added

        if is_added():  # a desktop complains of a name that it does not know
            application().setDesktopFileName(IDENTIFIER)


def _show_first_window(path: PathLike | None) -> "Window":
    """After a double-click nobody reads standard error, so the window itself says why it cannot read the file."""
    try:
        return show_window(path, by_user=True)
    except SvmLabError as error:
        if path is None or not (sys.stderr is None or os.environ.get(STARTED_BY_DESKTOP)):
            raise
        window = show_window(None, by_user=True)
        window.store.refused.emit(str(error))
        return window
