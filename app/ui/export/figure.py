"""Figures, laid out unseen at their own size. The window and the command line make them alike."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QHBoxLayout, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.files import check_writable, write_atomically
from ...engine.document.create import suits_equal_axes
from ...engine.document.document import Document
from ...engine.labs import Lab, LabResult, run_lab
from ...engine.runtime.work import Progress, Work, as_work, run_as_part
from ...engine.scene.builder import Scene, SceneBuilder, SceneRequest
from ...engine.scene.field import Viewport
from ...engine.scene.pinned import PinnedModel
from ..canvas.scene_plot import ScenePlot
from ..labs.host import LabHost
from ..panels.controls import Form
from ..store import Store, ViewState
from ..theme import LIGHT, apply_palette, style_sheet
from .painters import render_image, render_pdf, encode_png, render_svg

T = TypeVar("T")
# Steps run on the GUI thread. They yield the slow work, to be done anywhere, and are sent its result.
Steps: TypeAlias = Generator[Callable[[], Work[Any]], Any, T]

_LEAST_LAB, _LEAST_CANVAS = (1000, 560), (400, 300)  # a smaller figure is laid out at this size, and shrunk
_MOST_PASSES = 4
# Qt cannot write its own headers' gradients to a PDF.
_FLAT_HEADERS = "QHeaderView::section {{ background: {theme.panel}; border: 0; padding: 2px 4px; }}"


@dataclass(frozen=True, eq=False)
class FigureSubject:
    """What a figure shows."""

    document: Document
    choices: ViewState = field(default_factory=ViewState)
    view: Viewport | None = None  # None shows all the points
    pinned: PinnedModel | None = None
    lab: Lab | None = None
    canvas_only: bool = False  # with what the lab draws on it
    options: Mapping[str, Any] = field(default_factory=dict)
    result: LabResult | None = None  # for these options, if it is at hand
    build_scene: Callable[[SceneRequest], Work[Scene]] = field(default_factory=lambda: SceneBuilder().build_calibrated)
    computing: Callable[[str, Document, Mapping[str, Any], Viewport], Work[LabResult]] = run_lab
    hides_answer: bool = False  # leave out the lab's summary and conclusion, as a step does until its answer shows


class FigureWidget(QWidget):
    """The canvas, or a lab beside its canvas, with nothing to press."""

    def __init__(self, subject: FigureSubject, size: tuple[int, int]) -> None:
        super().__init__()
        self._subject, self._size = subject, QSize(*size)
        lab, theme = subject.lab, subject.choices.theme
        self._store, self._picture = Store(subject.document, self), ScenePlot(theme)
        self._store.view_state = ViewState(theme, layers=subject.choices.layers, convention=subject.choices.convention)
        self._host = LabHost(self._store, self._picture)
        self._host.open(lab, subject.options)
        self._has_canvas = lab is None or lab.example is not None
        self._scene: Scene | None = None
        self._request: SceneRequest | None = None
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(self._picture, 2)
        row.addWidget(self._host, 3)
        self._picture.setVisible(self._has_canvas)
        shows_lab = lab is not None and not subject.canvas_only
        self._host.setVisible(shows_lab)
        self.setStyleSheet(style_sheet(theme) + _FLAT_HEADERS.format(theme=theme))
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        least = _LEAST_LAB if shows_lab else _LEAST_CANVAS
        self.setFixedSize(self._size * max(1.0, *(theme.zoom * a / b for a, b in zip(least, size, strict=True))))
        self.show()
        self._settle()
        self._frame_points()

    def composing(self, options: Mapping[str, Any], result: LabResult | None) -> Steps[LabResult | None]:
        """Draw everything for these options of the lab, and return its result."""
        subject, host, lab = self._subject, self._host, self._subject.lab
        host.options, computed_for = dict(options), None
        host.show_options()
        # A legend or an axis that grows changes the room that is left for the plot, and so the view.
        for _ in range(_MOST_PASSES):
            view = self._picture.visible_area()
            if lab is not None and (result is None or (lab.follows_view and view != computed_for)):
                result, computed_for = (
                    (yield partial(subject.computing, lab.name, subject.document, options, view)),
                    view,
                )
            host.show_result(result)
            if host.frame is not None:
                host.frame.strip_controls()
                if subject.hides_answer:
                    host.frame.summary.hide()
                    host.frame.conclusion.hide()
                for form in host.findChildren(Form):  # a view may have its own
                    form.hide()
            if self._has_canvas:
                yield from self._staging(view)
            self._settle()
            self._frame_points()
            if self._picture.visible_area() == view:
                break
        return result

    def image(self, scale: float) -> QImage:
        return render_image(self, self._size * scale, self._store.view_state.theme.paper)

    def drawing(self, suffix: str) -> bytes:
        title = "SVM Lab" if self._subject.lab is None else self._subject.lab.title
        return (render_svg if suffix == ".svg" else render_pdf)(self, self._size, self._store.view_state.theme.paper, title)

    def _staging(self, view: Viewport) -> Steps[None]:
        subject, view_state = self._subject, self._store.view_state
        if subject.lab is None:  # a lab without a result may still be hiding the workbench's model
            view_state = replace(view_state, style=subject.choices.style)
        request = SceneRequest(
            subject.document, view, view_state.layers | view_state.style.forced_layers, view_state.style.classifier
        )
        if request != self._request and view_state.style.shows_model:
            self._request, self._scene = request, (yield partial(subject.build_scene, request))
            if subject.pinned is not None:
                self._picture.show_pinned_line(subject.pinned.title, (yield partial(subject.pinned.tracing, view)))
        self._picture.draw(subject.document, self._scene, view_state)

    def _frame_points(self) -> None:
        if self._subject.view is None:
            self._picture.fit_points(self._subject.document)
        else:
            self._picture.show_view(self._subject.view, suits_equal_axes(self._subject.document))

    def _settle(self) -> None:
        """Only layouts are served, since any other event could start a command in the midst of this one."""
        for _ in range(6):  # a layout's change of size posts further requests
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


@contextmanager
def _figure_of(subject: FigureSubject, size: tuple[int, int]) -> Iterator[FigureWidget]:
    figure = FigureWidget(subject, size)
    try:
        yield figure
    finally:
        figure.hide()
        figure.deleteLater()


def render_figure(subject: FigureSubject, size: tuple[int, int], scale: float) -> Steps[QImage]:
    with _figure_of(subject, size) as figure:
        yield from figure.composing(subject.options, subject.result)
        return figure.image(scale)


def save_figure(
    subject: FigureSubject, path: Path, size: tuple[int, int], scale: float = 2.0, speed: float = 5.0
) -> Steps[str]:
    """`scale` is for a PNG, and `speed`, in frames a second, for a GIF. Returns a note for the user, or ""."""
    suffix, note = path.suffix.lower(), ""
    check_writable(path)  # before an animation's long work
    with _figure_of(subject, size) as figure:
        result = yield from figure.composing(subject.options, subject.result)
        if suffix == ".gif":
            content, note = yield from _animating(figure, subject, result, size, speed)
        elif suffix == ".png":
            content = yield partial(as_work, encode_png, figure.image(scale))
        else:
            content = figure.drawing(suffix)
    write_atomically(path, content)
    return note


def _animating(
    figure: FigureWidget, subject: FigureSubject, result: LabResult | None, size: tuple[int, int], speed: float
) -> Steps[tuple[bytes, str]]:
    from ...engine.formats.gif import Gif, thinned

    lab, every = subject.lab, () if result is None else result.sequence_values()
    if lab is None or lab.sequence_option is None or len(every) < 2:
        raise SvmLabError("With these points and options there is nothing to play. Save a .png, .svg or .pdf.")
    frames, played = thinned(every), lab.sequence_option
    gif = Gif(size, len(frames), speed)

    def drawing(value: Any) -> Steps[None]:
        yield from figure.composing(lab.options({**subject.options, played: value}), None)
        image = figure.image(1.0).convertToFormat(QImage.Format.Format_RGBX8888)
        yield partial(as_work, gif.add, bytes(image.constBits()))

    for index, value in enumerate(frames):
        yield from _as_part(drawing(value), index, len(frames))
    note = f"It shows {len(frames)} of the {len(every):,} frames, evenly spaced." if len(frames) < len(every) else ""
    return gif.content(), note


def _as_part(steps: Steps[None], index: int, count: int) -> Steps[None]:
    def reporting(job: Callable[[], Work[Any]]) -> Work[Any]:
        yield Progress(index / count, worth_showing=True)
        return (yield from run_as_part(job(), 10 * index, 10 * count))

    answer = None
    while True:
        try:
            job = steps.send(answer)
        except StopIteration:
            return
        answer = yield partial(reporting, job)


def run_on_this_thread(steps: Steps[T]) -> Work[T]:
    """All of it on this thread, for the command line."""
    apply_palette(LIGHT)
    answer = None
    try:
        while True:
            answer = yield from steps.send(answer)()
    except StopIteration as stop:
        result: T = stop.value
        return result
    finally:
        steps.close()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
