"""Makes figures and animations, for the window, the command line and Python alike."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QImage

from ...engine.base.errors import SvmLabError
from ...engine.base.files import check_writable, write_atomically
from ...engine.formats.figures import DEFAULT_STYLE, PIXELS_PER_INCH, FigureStyle, Size
from ...engine.runtime.work import Work, WorkRunner, as_work
from ..theme import LIGHT, apply_palette
from .painters import encode_png
from .steps import Steps, report_as_part, run_as_job
from .subject import FigureSubject
from .widget import FigureWidget

__all__ = [
    "FigureSubject",
    "encode_figure",
    "encode_figures",
    "open_figure",
    "render_figure",
    "run_on_this_thread",
    "save_figure",
]

T = TypeVar("T")


@contextmanager
def open_figure(subject: FigureSubject, size: Size, style: FigureStyle = DEFAULT_STYLE) -> Iterator[FigureWidget]:
    figure = FigureWidget(subject, size, style)
    try:
        yield figure
    finally:
        figure.dispose()


def render_figure(subject: FigureSubject, size: Size, style: FigureStyle = DEFAULT_STYLE) -> Steps[QImage]:
    with open_figure(subject, size, style) as figure:
        yield from figure.compose(shading_ppi=style.dpi)
        return figure.to_image(style.dpi / PIXELS_PER_INCH)


def encode_figure(subject: FigureSubject, suffix: str, size: Size, style: FigureStyle = DEFAULT_STYLE) -> Steps[bytes]:
    """The content of a .png, .svg or .pdf file."""
    if suffix == ".png":
        image = yield from render_figure(subject, size, style)
        encoded: bytes = yield from run_as_job(as_work, encode_png, image, style.dpi)
        return encoded
    files: list[bytes] = yield from encode_figures(subject, [suffix], size, style)
    return files[0]


def encode_figures(
    subject: FigureSubject, suffixes: Sequence[str], size: Size, style: FigureStyle
) -> Steps[list[bytes]]:
    """Several formats of one drawing."""
    with open_figure(subject, size, style) as figure:
        yield from figure.compose(shading_ppi=style.shading_ppi)
        encoders: dict[str, Callable[[], bytes]] = {".png": figure.to_png, ".svg": figure.to_svg, ".pdf": figure.to_pdf}
        return [encoders[suffix]() for suffix in suffixes]


def save_figure(
    subject: FigureSubject, path: Path, size: Size, style: FigureStyle = DEFAULT_STYLE, speed: float = 5.0
) -> Steps[str]:
    """Write a figure, and return a note for the user or "". `speed` is a GIF's, in frames a second."""
    suffix, note = path.suffix.lower(), ""
    check_writable(path)  # before an animation's long work
    if suffix == ".gif":
        content, note = yield from _encode_gif(subject, (round(size[0]), round(size[1])), speed)
    else:
        content = yield from encode_figure(subject, suffix, size, style)
    write_atomically(path, content)
    return note


def _encode_gif(subject: FigureSubject, size: tuple[int, int], speed: float) -> Steps[tuple[bytes, str]]:
    from ...engine.formats.gif import GifEncoder, subsample_frames

    with open_figure(subject, size) as figure:
        result = yield from figure.compose()
        lab, values = subject.lab, () if result is None else result.sequence_values()
        if lab is None or lab.sequence_option is None or len(values) < 2:
            raise SvmLabError("With these points and options there is nothing to play. Save a .png, .svg or .pdf.")
        frames, option = subsample_frames(values), lab.sequence_option
        gif = GifEncoder(size, len(frames), speed)

        def draw_frame(value: Any) -> Steps[None]:
            yield from figure.compose(lab.options({**subject.options, option: value}))
            image = figure.to_image(1.0).convertToFormat(QImage.Format.Format_RGBX8888)
            yield from run_as_job(as_work, gif.add, bytes(image.constBits()))

        for index, value in enumerate(frames):
            yield from report_as_part(draw_frame(value), index, len(frames))
    note = f"It shows {len(frames)} of the {len(values):,} frames, evenly spaced." if len(frames) < len(values) else ""
    return gif.content(), note


def run_on_this_thread(steps: Steps[T]) -> Work[T]:
    """Run an export and all its jobs on this thread, in a process that has no window."""
    apply_palette(LIGHT)
    runner = WorkRunner(steps)
    try:
        for job in runner:
            yield from job()
        return runner.result
    finally:
        steps.close()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
