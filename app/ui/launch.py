"""Starts the window."""

import signal
from typing import TYPE_CHECKING

from ..engine.base.files import PathLike
from ..engine.runtime.garbage import no_automatic_collection
from .runtime.application import application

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
    app = application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends the program, once the window has kept its unsaved work
    show_window(path, by_user=True).become_application(present=present)
    return app.exec()
