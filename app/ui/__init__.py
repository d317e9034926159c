"""The window. It draws results and turns gestures into documents, and holds no mathematics."""

import os
from typing import TYPE_CHECKING, Any

from ..engine.base.errors import SvmLabError
from ..engine.base.files import PathLike

if TYPE_CHECKING:
    from .shell.window import Window

__all__ = ["open_window"]


def open_window(path: PathLike | None = None, data: Any = None, model: Any = None) -> "Window":
    """Show the window, and return at once.

    It reuses a running QApplication, whose style and palette it sets, or creates one. Run the event loop yourself.

    Parameters
    ----------
    path : str or path-like, optional
        A document, data file, model or lesson to open. Without it, the window shows an example.
    data : pair (X, y), or the result of `read_data`, optional
        Points to show in place of a file. X is an array or a data frame, and y holds the classes or the targets.
    model : SVC, NuSVC, SVR, NuSVR or OneClassSVM, optional
        A fitted estimator, which is shown as it is: on `data`, or else on its support vectors.

    Returns
    -------
    Window
        A QMainWindow with `canvas`, `model` and `model_shown`. It lives until it is closed.

    Raises
    ------
    SvmLabError
        If `path` cannot be read, `data` does not suit `model`, or Qt cannot start, as when there is no display.

    Examples
    --------
    >>> import svmlab
    >>> from PySide6.QtWidgets import QApplication
    >>> window = svmlab.ui.open_window("iris.csv")  # doctest: +SKIP
    >>> window.model_shown.connect(lambda: print(window.model.classes_))  # doctest: +SKIP
    >>> other = svmlab.ui.open_window(data=(X, y), model=svmlab.SVC().fit(X, y))  # doctest: +SKIP
    >>> QApplication.exec()  # doctest: +SKIP
    """
    from .launch import show_window

    if path is not None and not isinstance(path, str | os.PathLike):
        raise SvmLabError(
            f"open_window takes a file's path first, and not a {type(path).__name__}. "
            "For arrays and a fitted model, write open_window(data=(X, y), model=model)."
        )
    if data is None and model is None:
        return show_window(path)
    if path is not None:
        raise SvmLabError("Give open_window a path, or else data and a model, but not both.")
    from .._plotting_inputs import document_for_window

    document, notes = document_for_window(data, model)  # first, so that bad input opens no window
    window = show_window(None)
    window.opener.show_document(document, notes)
    return window
