"""Lays out a figure off screen at its own size, for both the window and the command line."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QHBoxLayout, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.files import check_writable, write_atomically
from ...engine.document.create import suits_equal_axes
from ...engine.document.document import Document
from ...engine.document.saved_view import ALL_PLOTS
from ...engine.labs import Lab, LabResult, run_lab
from ...engine.runtime.work import Work, WorkRunner, as_work
from ...engine.scene.builder import Scene, SceneBuilder, SceneRequest
from ...engine.scene.field import Viewport
from ...engine.scene.pinned import PinnedModel
from ..canvas.scene_plot import ScenePlot
from ..labs.host import LabHost
from ..store import CanvasStyle, Store, ViewState
from ..theme import LIGHT, apply_palette, style_sheet
from ..workbench import drawn_layers
from .painters import encode_png, render_image, render_pdf, render_svg
from .steps import Steps, report_as_part, run_as_job

T = TypeVar("T")

_MIN_LAB_SIZE, _MIN_CANVAS_SIZE = (1000, 560), (400, 300)  # a smaller figure is laid out so, and shrunk
_MAX_PASSES = 4
# Qt cannot write its own headers' gradients to a PDF.
_FLAT_HEADERS = "QHeaderView::section {{ background: {theme.panel}; border: 0; padding: 2px 4px; }}"


@dataclass(frozen=True, eq=False)
class FigureSubject:
    """What a figure shows."""

    document: Document
    view_state: ViewState = field(default_factory=lambda: ViewState(shown_plot=ALL_PLOTS))
    view: Viewport | None = None  # None shows all the points
    pinned: PinnedModel | None = None
    lab: Lab | None = None
    canvas_only: bool = False  # with what the lab draws on it
    options: Mapping[str, Any] = field(default_factory=dict)
    result: LabResult | None = None  # for these options, if it is at hand
    build_scene: Callable[[SceneRequest], Work[Scene]] = field(default_factory=lambda: SceneBuilder().build_calibrated)
    run_lab: Callable[[str, Document, Mapping[str, Any], Viewport], Work[LabResult]] = run_lab
    hides_answer: bool = False  # leave out the lab's summary and conclusion, as a step does until its answer shows


class FigureWidget(QWidget):
    """The canvas, or a lab beside its canvas, without controls."""

    def __init__(self, subject: FigureSubject, size: tuple[int, int]) -> None:
        super().__init__()
        self._subject, self._size = subject, QSize(*size)
        lab, theme = subject.lab, subject.view_state.theme
        self._store, self._canvas = Store(subject.document, self), ScenePlot(theme)
        self._store.view_state = replace(
            subject.view_state, selection=(), lab=None, style=CanvasStyle(), presenting=False, focus=None
        )
        self._host = LabHost(self._store, self._canvas, in_figure=True)
        self._host.open(lab, subject.options)
        if self._host.frame is not None:
            self._host.frame.withholds_answer = subject.hides_answer
        self._has_canvas = lab is None or lab.example is not None
        self._scene: Scene | None = None
        self._request: SceneRequest | None = None
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(self._canvas, 2)
        row.addWidget(self._host, 3)
        self._canvas.setVisible(self._has_canvas)
        shows_lab = lab is not None and not subject.canvas_only
        self._host.setVisible(shows_lab)
        self.setStyleSheet(style_sheet(theme) + _FLAT_HEADERS.format(theme=theme))
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        minimum = _MIN_LAB_SIZE if shows_lab else _MIN_CANVAS_SIZE
        self.setFixedSize(self._size * max(1.0, *(theme.zoom * a / b for a, b in zip(minimum, size, strict=True))))
        self.show()
        self._update_layouts()
        self._set_view()

    def compose(self, options: Mapping[str, Any], result: LabResult | None) -> Steps[LabResult | None]:
        """Draw everything for these options of the lab, and return its result."""
        subject, host, lab = self._subject, self._host, self._subject.lab
        host.options, computed_for = dict(options), None
        host.show_options()
        # A legend or an axis that grows changes the space that is left for the plot, and so the view.
        for _ in range(_MAX_PASSES):
            view = self._canvas.visible_area()
            if lab is not None and (result is None or (lab.follows_view and view != computed_for)):
                result = yield from run_as_job(subject.run_lab, lab.name, subject.document, options, view)
                computed_for = view
            host.show_result(result)
            if host.frame is not None:
                host.frame.hide_view_controls()
            if self._has_canvas:
                yield from self._draw_canvas(view)
            self._update_layouts()
            self._set_view()
            if self._canvas.visible_area() == view:
                break
        return result

    def to_image(self, scale: float) -> QImage:
        return render_image(self, self._size * scale, self._store.view_state.theme.paper)

    def to_vector(self, suffix: str) -> bytes:
        title = "SVM Lab" if self._subject.lab is None else self._subject.lab.title
        return (render_svg if suffix == ".svg" else render_pdf)(
            self, self._size, self._store.view_state.theme.paper, title
        )

    def _draw_canvas(self, view: Viewport) -> Steps[None]:
        subject, view_state = self._subject, self._store.view_state
        if subject.lab is None:  # a lab without a result may still be hiding the workbench's model
            view_state = replace(view_state, style=subject.view_state.style)
        request = SceneRequest(subject.document, view, drawn_layers(view_state), view_state.style.classifier)
        if request != self._request and view_state.style.shows_model:
            self._request, self._scene = request, (yield from run_as_job(subject.build_scene, request))
            if subject.pinned is not None:
                self._canvas.show_pinned_line(
                    subject.pinned.title, (yield from run_as_job(subject.pinned.trace_boundary, view))
                )
        self._canvas.draw(subject.document, self._scene, view_state)

    def _set_view(self) -> None:
        if self._subject.view is None:
            self._canvas.fit_points(self._subject.document)
        else:
            self._canvas.show_view(self._subject.view, suits_equal_axes(self._subject.document))

    def _update_layouts(self) -> None:
        """Deliver layout requests only, since any other event could start a command during this one."""
        for _ in range(6):  # a layout's change of size posts further requests
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


@contextmanager
def _temporary_figure(subject: FigureSubject, size: tuple[int, int]) -> Iterator[FigureWidget]:
    figure = FigureWidget(subject, size)
    try:
        yield figure
    finally:
        figure.hide()
        figure.deleteLater()


def render_figure(subject: FigureSubject, size: tuple[int, int], scale: float) -> Steps[QImage]:
    with _temporary_figure(subject, size) as figure:
        yield from figure.compose(subject.options, subject.result)
        return figure.to_image(scale)


def save_figure(
    subject: FigureSubject, path: Path, size: tuple[int, int], scale: float = 2.0, speed: float = 5.0
) -> Steps[str]:
    """Write a figure, and return a note for the user or "". `scale` is for a PNG, and `speed` for a GIF."""
    suffix, note = path.suffix.lower(), ""
    check_writable(path)  # before an animation's long work
    with _temporary_figure(subject, size) as figure:
        result = yield from figure.compose(subject.options, subject.result)
        if suffix == ".gif":
            content, note = yield from _render_gif(figure, subject, result, size, speed)
        elif suffix == ".png":
            content = yield from run_as_job(as_work, encode_png, figure.to_image(scale))
        else:
            content = figure.to_vector(suffix)
    write_atomically(path, content)
    return note


def _render_gif(
    figure: FigureWidget, subject: FigureSubject, result: LabResult | None, size: tuple[int, int], speed: float
) -> Steps[tuple[bytes, str]]:

    from ...engine.formats.gif import GifEncoder, subsample_frames

    lab, values = subject.lab, () if result is None else result.sequence_values()
    if lab is None or lab.sequence_option is None or len(values) < 2:
        raise SvmLabError("With these points and options there is nothing to play. Save a .png, .svg or .pdf.")
    frames, option = subsample_frames(values), lab.sequence_option
    gif = GifEncoder(size, len(frames), speed)

    def draw_frame(value: Any) -> Steps[None]:
        yield from figure.compose(lab.options({**subject.options, option: value}), None)
        image = figure.to_image(1.0).convertToFormat(QImage.Format.Format_RGBX8888)
        yield from run_as_job(as_work, gif.add, bytes(image.constBits()))

    for index, value in enumerate(frames):
        yield from report_as_part(draw_frame(value), index, len(frames))
    note = f"It shows {len(frames)} of the {len(values):,} frames, evenly spaced." if len(frames) < len(values) else ""
    return gif.content(), note


def run_on_this_thread(steps: Steps[T]) -> Work[T]:
    """Run an export and all its jobs on this thread, as the command line does."""
    apply_palette(LIGHT)
    runner = WorkRunner(steps)
    try:
        for job in runner:
            yield from job()
        return runner.result
    finally:
        steps.close()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
