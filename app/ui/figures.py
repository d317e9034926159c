"""A widget as a PNG, or as a vector SVG or PDF."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPoint, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QGraphicsItem, QWidget

from ..engine.errors import SvmLabError
from ..engine.formats.figure_files import check_figure_name
from ..engine.formats.files import PathLike, write_atomically
from .canvas.notices import Banner, Tip
from .plots.plot import Plot


def save_figure(widget: QWidget, path: PathLike, scale: float = 2.0) -> None:
    """`scale` is a PNG's pixels for each pixel of the widget."""
    suffix, buffer = check_figure_name(path), QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        if not image_of(widget, scale).save(buffer, "PNG"):  # type: ignore[call-overload,unused-ignore]
            raise SvmLabError(f"Cannot make {Path(path).name} at this size. Choose a smaller one.")
    elif suffix == ".svg":
        svg = QSvgGenerator()
        svg.setOutputDevice(buffer)
        svg.setSize(widget.size())
        svg.setViewBox(widget.rect())
        svg.setResolution(widget.logicalDpiX())
        svg.setTitle("SVM Lab")
        svg.setDescription("")
        _paint(widget, svg)
    else:
        pdf = QPdfWriter(buffer)
        pdf.setResolution(widget.logicalDpiX())
        inches = QSizeF(widget.size()) / widget.logicalDpiX()
        pdf.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
        pdf.setPageMargins(QMarginsF())
        pdf.setCreator("SVM Lab")
        _paint(widget, pdf)
    write_atomically(path, bytes(buffer.data().data()))


def image_of(widget: QWidget, scale: float = 2.0) -> QImage:
    image = QImage(widget.size() * scale, QImage.Format.Format_RGB32)
    if not image.isNull():
        _paint(widget, image, scale)
    return image


def _paint(widget: QWidget, device: QPaintDevice, scale: float = 1.0) -> None:
    plots = [widget] if isinstance(widget, Plot) else [p for p in widget.findChildren(Plot) if p.isVisibleTo(widget)]
    with QPainter(device) as painter, _as_figure(widget, plots):
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.scale(scale, scale)
        painter.fillRect(widget.rect(), QApplication.palette().base())
        if not isinstance(widget, Plot):
            for plot in plots:
                plot.blank = True
            widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
        for plot in plots:
            plot.blank = False
            frame = QRectF(plot.rect().translated(plot.mapTo(widget, QPoint())))
            painter.fillRect(frame, plot.backgroundBrush())
            plot.scene().render(
                painter, frame, plot.mapToScene(plot.rect()).boundingRect(), Qt.AspectRatioMode.IgnoreAspectRatio
            )


@contextmanager
def _as_figure(widget: QWidget, plots: list[Plot]) -> Iterator[None]:
    """Cached items would be exported as bitmaps."""
    cached = [(item, item.cacheMode()) for plot in plots for item in plot.scene().items()]
    notices = [child for child in widget.findChildren(QWidget) if isinstance(child, Tip | Banner) and child.isVisible()]
    for item, _ in cached:
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    for notice in notices:
        notice.hide()
    try:
        yield
    finally:
        for item, mode in cached:
            item.setCacheMode(mode)
        for notice in notices:
            notice.show()
