"""Renders a widget as an image, or as a vector SVG or PDF."""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPoint, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from ...engine.base.errors import SvmLabError
from ..plots.plot import Plot
from ..plots.text import printable

_DOTS_PER_INCH = 96
_SEAM = QRect(-987, -987, 1, 1)  # painted off the page, to mark where the widgets end and the plots begin
_TOO_LARGE = "There is not enough memory for a figure of this size. Choose a smaller one."


def render_image(widget: QWidget, size: QSize, paper: str) -> QImage:
    # With an alpha channel, text gets none of the coloured fringes that suit one screen only.
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    if image.isNull():
        raise SvmLabError(_TOO_LARGE)
    _paint(widget, image, size, paper)
    image.convertTo(QImage.Format.Format_RGB32)
    return image


def encode_png(image: QImage) -> bytes:
    """Encode `image` as PNG. Any thread may call this."""
    buffer = _open_buffer()
    if not image.save(buffer, "PNG"):  # type: ignore[call-overload,unused-ignore]
        raise SvmLabError(_TOO_LARGE)
    return bytes(buffer.data().data())


def render_svg(widget: QWidget, size: QSize, paper: str, title: str) -> bytes:
    buffer, svg = _open_buffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default, Tiny, cannot clip
    svg.setOutputDevice(buffer)
    svg.setSize(size)
    svg.setViewBox(QRect(QPoint(), size))
    svg.setResolution(_DOTS_PER_INCH)
    svg.setTitle(title)
    svg.setDescription("Made with SVM Lab")
    _paint(widget, svg, size, paper)
    return printable(_repair_svg(bytes(buffer.data().data()).decode(errors="replace"), widget)).encode()


def _repair_svg(svg: str, widget: QWidget) -> str:
    """Correct the clips and the font names that QSvgGenerator writes."""
    # Qt gets the clips of widgets wrong, which would empty a table. Those of the plots, after the seam, are ours.
    seam = re.search(rf'<rect x="{_SEAM.x()}" y="{_SEAM.y()}"[^>]*>', svg)
    if seam is not None:
        svg = re.sub(r'<g clip-path="[^"]*"', "<g", svg[: seam.start()]) + svg[seam.end() :]
    # It also writes an alias such as "Sans Serif", for which a browser would take its serif font.
    asked, found = (html.escape(font.family()) for font in (widget.font(), widget.fontInfo()))
    return svg.replace(f'font-family="{asked}"', f"font-family=\"'{found}', sans-serif\"")


def render_pdf(widget: QWidget, size: QSize, paper: str, title: str) -> bytes:
    buffer = _open_buffer()
    pdf = QPdfWriter(buffer)
    pdf.setResolution(_DOTS_PER_INCH)
    inches = QSizeF(size) / _DOTS_PER_INCH
    pdf.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(title)
    pdf.setCreator("SVM Lab")
    _paint(widget, pdf, size, paper)
    return bytes(buffer.data().data())


def _open_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def _paint(widget: QWidget, device: QPaintDevice, size: QSize, paper: str) -> None:
    plots = [plot for plot in widget.findChildren(Plot) if plot.isVisibleTo(widget)]
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.fillRect(QRect(QPoint(), size), QColor(paper))
        painter.scale(size.width() / widget.width(), size.height() / widget.height())
        with _plots_left_blank(plots):
            widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
        painter.fillRect(_SEAM, QColor(paper))
        whole = painter.transform()
        for plot in plots:
            painter.setTransform(whole)
            painter.translate(plot.mapTo(widget, QPoint()))
            _paint_plot(painter, plot)


def _paint_plot(painter: QPainter, plot: Plot) -> None:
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
