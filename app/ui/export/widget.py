"""A figure laid out off screen, from the same plots and lab views as the window's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QBoxLayout, QWidget

from ...engine.document.create import suits_equal_axes
from ...engine.document.document import Document
from ...engine.formats.figures import DEFAULT_STYLE, PIXELS_PER_INCH, FigureStyle, Size
from ...engine.kernels.supplied import SuppliedKernel
from ...engine.labs import LabResult
from ...engine.scene.builder import Scene, SceneRequest, render_scene
from ...engine.scene.field import Viewport
from ..canvas.scene_plot import ScenePlot
from ..labs.host import LabHost
from ..store import Store
from ..view_state import CanvasStyle, ViewState
from ..workbench import drawn_layers
from .description import describe_canvas, describe_lab
from .layout import lay_out
from .painters import Printout, encode_png, paint_widget, render_image, render_pdf, render_svg
from .steps import Steps, run_as_job
from .subject import Content, FigureSubject

_MAX_PASSES = 4
_UNSEEN_CANVAS = QSize(640, 480)
_GRID_CELL = 4.0  # the pixels between the points of a scene's grid on screen
_MOST_LAB_DETAIL = 3.0  # a lab may draw many models, and not every lab bounds the cost of its grids
_SIZED_IN_PIXELS = frozenset({"slack", "weights", "bayes"})  # layers that a finer grid need not compute again


class FigureWidget(QWidget):
    """The canvas, a lab's plots or both, without controls. Call `compose`, and then any of the `to_` methods."""

    def __init__(self, subject: FigureSubject, size: Size, style: FigureStyle = DEFAULT_STYLE) -> None:
        layout = lay_out(subject, size, style)
        super().__init__()
        self._subject, self._size, self._style, self._scale = subject, size, style, layout.scale
        self._store, self._canvas = Store(subject.document, self), ScenePlot(layout.theme)
        self._store.view_state = replace(
            subject.view_state,
            theme=layout.theme,
            selection=(),
            lab=None,
            style=CanvasStyle(),
            presenting=False,
            focus=None,
        )
        self.scene: Scene | None = None  # of the model on the canvas
        self._request: SceneRequest | None = None
        self._host = LabHost(self._store, self._canvas, in_figure=True)
        self._host.open(subject.lab, subject.options)
        self._set_up_frame()
        self._arrange(layout.canvas_height)
        self.setStyleSheet(layout.style_sheet)
        self.setFixedSize(layout.size)
        _show_off_screen(self)
        self._update_layouts()
        self._set_view()

    def compose(
        self, options: Mapping[str, Any] | None = None, document: Document | None = None, shading_ppi: float = 0.0
    ) -> Steps[LabResult | None]:
        """Draw the subject, or the subject with other options of its lab or another document. Return the lab's result.

        Shading is computed at `shading_ppi`, as far as the model's cost allows, or else on the screen's grid.
        """
        subject, host, lab = self._subject, self._host, self._subject.lab
        result = subject.result if options is None and document is None else None
        document = subject.document if document is None else document
        if document is not self._store.document:
            self._store.reset(document)
        host.options, computed_for = dict(subject.options if options is None else options), None
        host.show_options()
        detail = max(1.0, _GRID_CELL * self._scale * shading_ppi / PIXELS_PER_INCH)
        # A legend or an axis that grows changes the space that is left for the plot, and so the view.
        for _ in range(_MAX_PASSES):
            view = self._canvas.visible_area()
            if lab is not None and (result is None or (lab.follows_view and view != computed_for)):
                finer = _with_detail(view, min(detail, _MOST_LAB_DETAIL))
                result = yield from run_as_job(subject.run_lab, lab.name, document, host.options, finer)
                computed_for = view
            host.show_result(result)
            if host.frame is not None:
                host.frame.hide_view_controls()
            if subject.shows_canvas:
                yield from self._draw_canvas(view)
            self._update_layouts()
            self._set_view()
            if self._canvas.visible_area() == view:
                break
        if detail > 1:
            yield from self._refine_shading(detail)
        return result

    def to_image(self, scale: float, part: Content = Content.BOTH) -> QImage:
        """`scale` is the image's pixels for each pixel of the figure's size. `part` takes one half of a figure."""
        printout = self._printout(part)
        return render_image(printout.widget, QSize(*(round(side * scale) for side in printout.size)), printout.paper)

    def to_png(self, part: Content = Content.BOTH) -> bytes:
        return encode_png(self.to_image(self._style.dpi / PIXELS_PER_INCH, part), self._style.dpi)

    def to_svg(self, part: Content = Content.BOTH) -> bytes:
        return render_svg(self._printout(part))

    def to_pdf(self) -> bytes:
        return render_pdf(self._printout(Content.BOTH))

    def paint_on(self, painter: QPainter, area: QRectF) -> None:
        """Paint the figure as large as fits in the middle of `area`, such as a part of a PDF's page."""
        scale = min(area.width() / self.width(), area.height() / self.height())
        painter.save()
        painter.translate(area.center())
        painter.scale(scale, scale)
        painter.translate(-self.width() / 2, -self.height() / 2)
        paint_widget(painter, self, self._style.shading_ppi)
        painter.restore()

    def describe(self, part: Content = Content.BOTH) -> str:
        """Alternative text. It says nothing that the figure hides."""
        subject, frame, sentences = self._subject, self._host.frame, []
        if subject.shows_canvas and part is not Content.LAB:
            sentences.append(describe_canvas(self._canvas, self._store.document))
        if frame is not None and (part is not Content.CANVAS or not subject.shows_canvas):
            sentences.append(describe_lab(frame))
        return " ".join(filter(None, sentences))

    def dispose(self) -> None:
        for widget in (self._canvas, self):  # the canvas may be a window of its own
            widget.hide()
            widget.deleteLater()

    def _set_up_frame(self) -> None:
        subject, frame = self._subject, self._host.frame
        if frame is None:
            return
        frame.withholds_answer, frame.figure_has_text = subject.hides_answer, subject.with_text
        frame.view.page_area.magnifies = self._style.type_size is None
        frame.view.page_area.titles_lone_plot = subject.with_text
        if not subject.with_text:
            frame.remove_margins()

    def _arrange(self, canvas_height: int | None) -> None:
        subject, frame, directions = self._subject, self._host.frame, QBoxLayout.Direction
        stacked = canvas_height is not None and subject.shows_lab_plots
        canvas_percent = round(100 * self._style.canvas_share)
        box = QBoxLayout(directions.TopToBottom if stacked else directions.LeftToRight, self)
        box.setContentsMargins(0, 0, 0, 0)
        box.setSpacing(0)
        if not subject.shows_canvas:  # a lab still draws on it, and may read its view
            self._canvas.resize(_UNSEEN_CANVAS)
            _show_off_screen(self._canvas)
        elif frame is not None and subject.with_text and not subject.shows_lab_plots:
            frame.show_instead_of_view(self._canvas)
        else:
            box.addWidget(self._canvas, canvas_percent)
            if stacked:  # a stretch factor would yield to the lab's wrapped text
                self._canvas.setFixedHeight(canvas_height or 0)
        box.addWidget(self._host, 100 - canvas_percent)
        self._host.setVisible(subject.shows_lab_plots or subject.shows_text)

    def _printout(self, part: Content) -> Printout:
        subject, widget, size = self._subject, QWidget.window(self), self._size
        if part is not Content.BOTH and subject.shows_canvas and subject.shows_lab_plots:
            widget = self._canvas if part is Content.CANVAS else self._host
            size = widget.width() * self._scale, widget.height() * self._scale
        title = "SVM Lab" if subject.lab is None else subject.lab.title
        return Printout(widget, size, self._scale, self._store.view_state.theme.paper, title, self._style.shading_ppi)

    def _canvas_state(self) -> ViewState:
        view_state, subject = self._store.view_state, self._subject
        # A lab without a result is left out of the subject, and may still be hiding the workbench's model.
        return replace(view_state, style=subject.view_state.style) if subject.lab is None else view_state

    def _draw_canvas(self, view: Viewport) -> Steps[None]:
        subject, document, view_state = self._subject, self._store.document, self._canvas_state()
        request = SceneRequest(document, view, drawn_layers(view_state), view_state.style.classifier)
        if request != self._request and view_state.style.shows_model and not view_state.solution_hidden:
            self._request, self.scene = request, (yield from run_as_job(subject.build_scene, request))
            if subject.pinned is not None:
                line = yield from run_as_job(subject.pinned.trace_boundary, view)
                self._canvas.show_pinned_line(subject.pinned.title, line)
        self._canvas.draw(document, self.scene, view_state)

    def _refine_shading(self, detail: float) -> Steps[None]:
        scene, view_state = self.scene, self._canvas_state()
        if scene is None or scene.fit is None or scene.regions is None or not view_state.style.shows_model:
            return
        if isinstance(scene.fit.model.kernel, SuppliedKernel):  # a program's function may be arbitrarily slow
            return
        request = scene.request
        finer = replace(request, view=_with_detail(request.view, detail), layers=request.layers - _SIZED_IN_PIXELS)
        fine = yield from run_as_job(render_scene, scene.fit, finer)
        refined = replace(scene, regions=fine.regions, ties=fine.ties, probability_lines=fine.probability_lines)
        self._canvas.draw(self._store.document, refined, view_state)

    def _set_view(self) -> None:
        document = self._store.document
        if self._subject.view is None:
            self._canvas.fit_points(document)
        else:
            self._canvas.show_view(self._subject.view, suits_equal_axes(document))

    def _update_layouts(self) -> None:
        """Deliver layout requests only, since any other event could start a command during this one."""
        for _ in range(6):  # a layout's change of size posts further requests
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def _with_detail(view: Viewport, detail: float) -> Viewport:
    """The same part of the plane with more pixels, and so with finer grids."""
    return replace(view, width=round(view.width * detail), height=round(view.height * detail))


def _show_off_screen(widget: QWidget) -> None:
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    widget.show()
