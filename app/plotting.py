"""The window's pictures and the labs' numbers, for a script or a notebook."""

from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from ._figures import Picture, draw
from ._plotting_inputs import document_for_lab, document_for_model, split_options
from .engine.base.errors import SvmLabError
from .engine.base.files import PathLike, check_writable, write_atomically
from .engine.document.create import suits_equal_axes
from .engine.formats.figures import DEFAULT_STYLE, FigureStyle, check_figure_name
from .engine.labs import LABS, Lab, LabResult
from .engine.labs import run_lab as compute_lab
from .engine.labs.lab import to_builtins
from .engine.runtime.work import run_to_completion
from .engine.scene.field import Viewport

_CANVAS_SIZE, _LAB_SIZE = (640, 480), (1100, 640)
_INLINE_STYLE = FigureStyle(shading_ppi=0)  # a notebook stores what it shows
_MOST_INLINE_MARKERS = 1000  # an SVG has a path for each, so more are shown as a PNG alone


class Figure:
    """A picture that shows itself in Jupyter. It is drawn when it is first shown or saved."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture

    def save(self, path: PathLike) -> None:
        """Write the figure to a file.

        Parameters
        ----------
        path : str or path-like
            Its suffix chooses the format: .png, .svg or .pdf.

        Examples
        --------
        >>> import svmlab
        >>> svmlab.run_lab("margin").save("margin.pdf")  # doctest: +SKIP
        """
        suffix = check_figure_name(path)
        check_writable(Path(path))
        write_atomically(path, draw(self._picture, [suffix], DEFAULT_STYLE)[0])

    def __repr__(self) -> str:
        return f"<SVM Lab figure of {len(self._picture.document):,} points>"

    def _repr_png_(self) -> bytes:
        return self._inline[0]

    def _repr_svg_(self) -> str | None:
        return self._inline[1].decode() if len(self._inline) > 1 else None

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, bytes], dict[str, Any]]:
        """The PNG has twice as many pixels each way as it should be shown with."""
        return {"image/png": self._repr_png_()}, {"image/png": {"width": self._picture.size[0]}}

    @cached_property
    def _inline(self) -> list[bytes]:
        is_small = len(self._picture.document) <= _MOST_INLINE_MARKERS
        return draw(self._picture, [".png", ".svg"] if is_small else [".png"], _INLINE_STYLE)


class LabRun(Figure):
    """A lab's figure, and its `numbers`."""

    def __init__(self, picture: Picture, lab: Lab, result: LabResult) -> None:
        super().__init__(picture)
        self._description = f"<{lab.title}. {result.conclusion()}".strip() + ">"
        self.numbers: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(to_builtins(result.numbers())))

    def __repr__(self) -> str:
        return self._description


def plot(model: Any, X: Any = None, y: Any = None) -> Figure:
    """Draw a fitted model with its points, as the window's canvas does. The model is not trained again.

    With one or two features the picture has the boundary and the margins, or the regression function and its tube.
    With more, each row is placed by the model's decision values. It needs no display.

    Parameters
    ----------
    model : SVC, NuSVC, SVR, NuSVR or OneClassSVM
        A fitted estimator.
    X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`, optional
        The points. If they are the training rows, the support vectors are circled. Without them, the model is drawn
        on its support vectors.
    y : array-like of shape (n_samples,), optional
        Their classes or targets. A `read_data` result has its own, and novelty detection needs none.

    Returns
    -------
    figure
        It shows itself in Jupyter, and `figure.save(path)` writes a .png, .svg or .pdf.

    Raises
    ------
    SvmLabError
        If the model is not fitted or has a precomputed kernel, or the points do not suit it.

    Examples
    --------
    >>> import svmlab
    >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], ["no", "no", "yes", "yes"]
    >>> figure = svmlab.plot(svmlab.SVC(kernel="linear", C=10).fit(X, y), X, y)
    >>> figure
    <SVM Lab figure of 4 points>
    >>> figure.save("boundary.pdf")  # doctest: +SKIP
    """
    return Figure(Picture(document_for_model(model, X, y), _CANVAS_SIZE))


def run_lab(name: str, X: Any = None, y: Any = None, **options: Any) -> LabRun:
    """Run one of the window's labs on your own points, as `svmlab lab` does on a file. It needs no display.

    Parameters
    ----------
    name : str
        The lab, such as "path" or "evaluation". `svmlab lab` lists them.
    X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`, optional
        The points. Text columns are encoded and missing values imputed, with a warning. Without them, the lab runs on
        its own example.
    y : array-like of shape (n_samples,), optional
        Their classes or targets. Many different numbers are taken for regression, unless `task` says otherwise.
    **options
        The lab's options, and the model's settings, such as `kernel`, `C` and `task`, which have the defaults of
        `svmlab train`. A name that is both means the lab's option.

    Returns
    -------
    result
        `result.numbers` is a dictionary of what `svmlab lab` prints, with None for NaN and infinity. The result shows
        its plots in Jupyter, and `result.save(path)` writes them to a .png, .svg or .pdf.

    Raises
    ------
    SvmLabError
        If there is no such lab or option, or the points do not suit the lab.

    Examples
    --------
    >>> import svmlab
    >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], ["no", "no", "yes", "yes"]
    >>> result = svmlab.run_lab("solution", X, y, kernel="linear", C=10)
    >>> [round(alpha, 2) for alpha in result.numbers["alpha"]]
    [0.5, 0.5, 1.0, 0.0]
    >>> result.save("solution.svg")  # doctest: +SKIP
    """
    if not isinstance(name, str):
        raise SvmLabError(f"run_lab takes the lab's name first. Choose from {', '.join(LABS)}.")
    lab = LABS.named(name)
    own, settings = split_options(lab, options)
    document = document_for_lab(lab, X, y, settings)
    view = Viewport.around(document.points, equal=suits_equal_axes(document))
    result = run_to_completion(compute_lab(lab.name, document, own, view))
    return LabRun(Picture(document, _LAB_SIZE, lab.name, own, result), lab, result)
