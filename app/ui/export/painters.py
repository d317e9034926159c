"""Renders a widget as an image, or as a vector SVG or PDF."""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPaintEngine, QPainter, QPdfWriter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.formats.figures import PIXELS_PER_INCH, Size
from ..plots.image import GridImage
from ..plots.plot import Plot
from ..plots.text import printable

_SEAM = QRect(-987, -987, 1, 1)  # painted off the page, to mark where the widgets end and the plots begin
_TOO_LARGE = "There is not enough memory for a figure of this size. Choose a smaller one."
_INCHES_PER_METRE = 1000 / 25.4
_HINTS = (
    QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing | QPainter.RenderHint.LosslessImageRendering
)


class Printout(NamedTuple):
    """A widget on a page."""

    widget: QWidget
    size: Size
    scale: float  # from the widget to the page
    paper: str
    title: str
    shading_ppi: float


def render_image(widget: QWidget, size: QSize, paper: str) -> QImage:
    # With an alpha channel, text gets none of the coloured fringes that suit one screen only.
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    if image.isNull():
        raise SvmLabError(_TOO_LARGE)
    image.fill(QColor(paper))
    with QPainter(image) as painter:
        painter.scale(size.width() / widget.width(), size.height() / widget.height())
        paint_widget(painter, widget)
    image.convertTo(QImage.Format.Format_RGB32)
    return image


def encode_png(image: QImage, dpi: float) -> bytes:
    """Encode `image` as a PNG that states its resolution. Any thread may call this."""
    buffer = _open_buffer()
    image.setDotsPerMeterX(round(dpi * _INCHES_PER_METRE))
    image.setDotsPerMeterY(round(dpi * _INCHES_PER_METRE))
    if not image.save(buffer, "PNG"):  # type: ignore[call-overload,unused-ignore]
        raise SvmLabError(_TOO_LARGE)
    return bytes(buffer.data().data())


def render_svg(printout: Printout) -> bytes:
    buffer, svg = _open_buffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default, Tiny, cannot clip
    svg.setOutputDevice(buffer)
    svg.setSize(QSizeF(*printout.size).toSize())
    svg.setViewBox(QRectF(0, 0, *printout.size))
    svg.setResolution(PIXELS_PER_INCH)
    svg.setTitle(printout.title)
    svg.setDescription("Made with SVM Lab")
    _paint_printout(printout, svg)
    return printable(_repair_svg(bytes(buffer.data().data()).decode(errors="replace"), printout)).encode()


def _repair_svg(svg: str, printout: Printout) -> str:
    """Correct the size, the clips and the font names that QSvgGenerator writes."""
    # It states a size of whole pixels only.
    width, height = (f"{side * 25.4 / PIXELS_PER_INCH:g}mm" for side in printout.size)
    svg = re.sub(r'<svg width="[^"]*" height="[^"]*"', f'<svg width="{width}" height="{height}"', svg, count=1)
    # Qt gets the clips of widgets wrong, which would empty a table. Those of the plots, after the seam, are ours.
    seam = re.search(rf'<rect x="{_SEAM.x()}" y="{_SEAM.y()}"[^>]*>', svg)
    if seam is not None:
        svg = re.sub(r'<g clip-path="[^"]*"', "<g", svg[: seam.start()]) + svg[seam.end() :]
    # It also writes an alias such as "Sans Serif", for which a browser would take its serif font.
    asked, found = (html.escape(font.family()) for font in (printout.widget.font(), printout.widget.fontInfo()))
    return svg.replace(f'font-family="{asked}"', f"font-family=\"'{found}', sans-serif\"")


def render_pdf(printout: Printout) -> bytes:
    buffer = _open_buffer()
    pdf = QPdfWriter(buffer)
    pdf.setResolution(PIXELS_PER_INCH)
    inches = QSizeF(*printout.size) / PIXELS_PER_INCH
    pdf.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(printout.title)
    pdf.setCreator("SVM Lab")
    _paint_printout(printout, pdf)
    return bytes(buffer.data().data())


def _open_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def _paint_printout(printout: Printout, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        painter.fillRect(QRectF(0, 0, *printout.size), QColor(printout.paper))
        painter.scale(printout.scale, printout.scale)
        paint_widget(painter, printout.widget, printout.shading_ppi)


def paint_widget(painter: QPainter, widget: QWidget, shading_ppi: float = 0.0) -> None:
    """Paint a widget at the painter's origin, with its plots as paths and their images at `shading_ppi` or more."""
    plots = [plot for plot in widget.findChildren(Plot) if plot.isVisibleTo(widget)]
    painter.setRenderHints(_HINTS)
    if isinstance(widget, Plot):
        plots = [widget]
    else:
        with _plots_left_blank(plots):
            widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    if painter.paintEngine().type() == QPaintEngine.Type.SVG:
        painter.fillRect(_SEAM, Qt.GlobalColor.white)
    whole = painter.transform()
    for plot in plots:
        painter.setTransform(whole)
        painter.translate(plot.mapTo(widget, QPoint()))
        _paint_plot(painter, plot, shading_ppi)


def _paint_plot(painter: QPainter, plot: Plot, shading_ppi: float) -> None:
    """Paint item by item: `QGraphicsScene.render` turns cached items into bitmaps, and never lifts an SVG's clip."""
    painter.setClipRect(plot.rect())
    painter.fillRect(plot.rect(), plot.backgroundBrush())
    plot.scene().prepareForPaint()
    from_scene = plot.viewportTransform() * painter.transform()
    for item in plot.scene().items(Qt.SortOrder.AscendingOrder):
        if not item.isVisible() or item.flags() & QGraphicsItem.GraphicsItemFlag.ItemHasNoContents:
            continue
        frame = plot.mapToScene(plot.rect()).boundingRect()
        if plot.box.isAncestorOf(item):  # not `clipPath`, which fails for very large or very small data
            is_border = item.parentItem() is plot.box  # it straddles the edge of the box
            frame &= plot.box.mapRectToScene(plot.box.boundingRect() if is_border else plot.box.rect())
        if isinstance(item, GridImage):
            item.least_ppi = shading_ppi
        option = QStyleOptionGraphicsItem()
        option.exposedRect = item.boundingRect()
        painter.save()
        painter.setTransform(from_scene)
        painter.setClipRect(frame)
        painter.setTransform(item.deviceTransform(from_scene))
        painter.setOpacity(item.effectiveOpacity())
        item.paint(painter, option, None)
        painter.restore()


@contextmanager
def _plots_left_blank(plots: list[Plot]) -> Iterator[None]:
    for plot in plots:
        plot.blank = True
    try:
        yield
    finally:
        for plot in plots:
            plot.blank = False
