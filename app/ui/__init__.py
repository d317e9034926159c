"""The window. It draws results and turns gestures into documents, and holds no mathematics."""

from typing import TYPE_CHECKING

from ..engine.base.files import PathLike

if TYPE_CHECKING:
    from .shell.window import Window

__all__ = ["open_window"]


def open_window(path: PathLike | None = None) -> "Window":
    """Show the window on a document or a data file, or on an example. It does not block."""
    from .launch import show_window

    return show_window(path)
