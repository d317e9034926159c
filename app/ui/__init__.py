"""The window. It draws results and turns gestures into documents, and holds no mathematics."""

from typing import TYPE_CHECKING

from ..engine.base.files import PathLike

if TYPE_CHECKING:
    from .shell.window import Window

__all__ = ["open_window"]


def open_window(path: PathLike | None = None) -> "Window":
    """Show the window, and return at once.

    It reuses a running QApplication, whose style and palette it sets, or creates one. Run the event loop yourself.

    Parameters
    ----------
    path : str or path-like, optional
        A document, data file, model or lesson to open. Without it, the window shows an example.

    Returns
    -------
    Window
        A QMainWindow with `canvas`, `model` and `model_shown`. It lives until it is closed.

    Raises
    ------
    SvmLabError
        If `path` cannot be read, or Qt cannot start, as when there is no display.

    Examples
    --------
    >>> import svmlab
    >>> from PySide6.QtWidgets import QApplication
    >>> window = svmlab.ui.open_window("iris.csv")  # doctest: +SKIP
    >>> window.model_shown.connect(lambda: print(window.model.classes_))  # doctest: +SKIP
    >>> QApplication.exec()  # doctest: +SKIP
    """
    from .launch import show_window

    return show_window(path)
