"""A widget as an image, or as a vector SVG or PDF."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QWidget

from ..engine.errors import SvmLabError
from .plots.plot import Plot

_DOTS_PER_INCH = 96
_TOO_LARGE = "There is not enough memory for a figure of this size. Choose a smaller one."


def image_of(widget: QWidget, size: QSize, paper: str) -> QImage:
    # With an alpha channel, text gets none of the coloured fringes that suit one screen only.
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    if image.isNull():
        raise SvmLabError(_TOO_LARGE)
    _paint(widget, image, size, paper)
    image.convertTo(QImage.Format.Format_RGB32)
    return image


def png_of(image: QImage) -> bytes:
    """Any thread may call this."""
    buffer = _open_buffer()
    if not image.save(buffer, "PNG"):  # type: ignore[call-overload,unused-ignore]
        raise SvmLabError(_TOO_LARGE)
    return bytes(buffer.data().data())


def svg_of(widget: QWidget, size: QSize, paper: str, title: str) -> bytes:
    buffer, svg = _open_buffer(), QSvgGenerator()
    svg.setOutputDevice(buffer)
    svg.setSize(size)
    svg.setViewBox(QRect(QPoint(), size))
    svg.setResolution(_DOTS_PER_INCH)
    svg.setTitle(title)
    svg.setDescription("Made with SVM Lab")
    _paint(widget, svg, size, paper)
    return bytes(buffer.data().data())


def pdf_of(widget: QWidget, size: QSize, paper: str, title: str) -> bytes:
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


def plots_in(widget: QWidget) -> list[Plot]:
    return [plot for plot in widget.findChildren(Plot) if plot.isVisibleTo(widget)]


def _open_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def _paint(widget: QWidget, device: QPaintDevice, size: QSize, paper: str) -> None:
    plots = plots_in(widget)
    with QPainter(device) as painter, _as_figure(plots):
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.fillRect(QRect(QPoint(), size), QColor(paper))
        painter.scale(size.width() / widget.width(), size.height() / widget.height())
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
        for plot in plots:
            frame = QRectF(plot.rect().translated(plot.mapTo(widget, QPoint())))
            painter.fillRect(frame, plot.backgroundBrush())
            plot.scene().render(
                painter, frame, plot.mapToScene(plot.rect()).boundingRect(), Qt.AspectRatioMode.IgnoreAspectRatio
            )


@contextmanager
def _as_figure(plots: list[Plot]) -> Iterator[None]:
    """Cached items would be exported as bitmaps."""
    cached = [(item, item.cacheMode()) for plot in plots for item in plot.scene().items()]
    for item, _ in cached:
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    for plot in plots:
        plot.blank = True
    try:
        yield
    finally:
        for item, mode in cached:
            item.setCacheMode(mode)
        for plot in plots:
            plot.blank = False
