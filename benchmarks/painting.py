"""Our own painting against pyqtgraph's stock items, on two plots that are otherwise the same.

The stock items are set up to give the same picture as fast as they can. An update is new data and one paint, as in a
drag. A repaint has the same data. Neither side uses Qt's item cache. Times are the CPU time of this thread.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyqtgraph as pg
from event_loop import until
from measure import Row, moons
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication

from svmlab.engine.scene.field import Regions, Viewport
from svmlab.ui.launch import application
from svmlab.ui.plots.drawing import point_size, tint_table
from svmlab.ui.plots.plot import Plot
from svmlab.ui.plots.strokes import make_pen
from svmlab.ui.theme import LIGHT

SIZES = (100, 1000, 10_000)
VIEW = Viewport(-2, 3, -1.6, 2.1)
ROUNDS = 41

Update = Callable[[float], None]  # shows the data for a frame's small shift
Case = Callable[[Plot, Plot, int], tuple[Update, Update]]


def points(ours: Plot, stock: Plot, size: int) -> tuple[Update, Update]:
    """One item for each class, so that all of an item's points share one brush, pen and symbol."""
    (X, y), pen = moons(size), pg.mkPen(LIGHT.paper)
    items = [
        pg.ScatterPlotItem(size=point_size(size), symbol=symbol, brush=pg.mkBrush(LIGHT.colour(k)), pen=pen)
        for k, symbol in enumerate(("o", "t1"))
    ]
    for item in items:
        stock.box.addItem(item, ignoreBounds=True)

    def set_data(shift: float) -> None:
        for label, item in enumerate(items):
            item.setData(pos=X[y == label] + shift)

    return lambda shift: ours.drawing.classes(X + shift, y), set_data


def line(ours: Plot, stock: Plot, size: int, width: float, dash: str) -> tuple[Update, Update]:
    """Segmented mode starts the dashes again at each segment, which makes a dense line solid, so dashes go without."""
    xs = np.linspace(-1.9, 2.9, size)
    ys, pen = 1.5 * np.sin(2.5 * xs), make_pen(LIGHT.ink, width, dash)
    pen.setCosmetic(True)
    if dash == "solid":
        pen.setCapStyle(Qt.PenCapStyle.SquareCap)
    item = pg.PlotCurveItem(pen=pen, antialias=True)
    item.setSegmentedLineMode("on" if dash == "solid" else "off")
    stock.box.addItem(item, ignoreBounds=True)
    return (
        lambda shift: ours.drawing.curve(xs, ys + shift, LIGHT.ink, width, dash),
        lambda shift: item.setData(xs, ys + shift, skipFiniteCheck=True),
    )


class _PaintedImage(pg.GraphicsObject):
    """The cheapest painting of our own: one `QImage` in the screen's format, stretched over the view."""

    image = QImage()

    def boundingRect(self) -> QRectF:
        return QRectF(VIEW.left, VIEW.bottom, VIEW.right - VIEW.left, VIEW.top - VIEW.bottom)

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self.boundingRect(), self.image)


def shading(ours: Plot, stock: Plot, size: int) -> tuple[Update, Update]:
    """A grid of about `size` cells. `Drawing.tint` uses the stock `ImageItem`, so here it is the stock side."""
    rows, columns = round((0.75 * size) ** 0.5), round((size / 0.75) ** 0.5)
    f = np.sin(np.linspace(0, 5, columns)) * np.cos(np.linspace(0, 4, rows))[:, None]
    empty = np.zeros((0, 2))
    regions = Regions(view=VIEW, classes=(f > 0).astype(np.int8), strength=np.abs(f), boundary=empty, margins=empty)
    ours.box.addItem(item := _PaintedImage())

    def paint_by_hand(shift: float) -> None:
        steps = (regions.strength * (1 - shift) * 63 + 0.5).astype(np.int16)
        colours = tint_table(LIGHT).take((regions.classes.astype(np.int16) + 1) * 64 + steps)
        item.image = QImage(colours.data, columns, rows, 4 * columns, QImage.Format.Format_RGB32).copy()

    return paint_by_hand, lambda shift: stock.drawing.tint(replace(regions, strength=regions.strength * (1 - shift)))


CASES: dict[str, Case] = {
    "points": points,
    "vertices of a boundary": partial(line, width=2.4, dash="solid"),
    "vertices of a dashed margin": partial(line, width=1.3, dash="dashed"),
    "cells of shading": shading,
}


def make_plot() -> Plot:
    plot = Plot(LIGHT, bare=True)
    plot.resize(820, 600)
    plot.show()
    plot.show_view(VIEW, equal=False)
    until(lambda: plot.frames_painted > 0)
    return plot


def frame_time(plot: Plot, update: Update | None, shift: float) -> float:
    """The CPU seconds of the update, if there is one, and of painting the whole plot once."""
    began, before = time.thread_time(), plot.frames_painted
    if update is not None:
        plot.drawing.clear()
        update(shift)
    plot.viewport().repaint()
    seconds = time.thread_time() - began
    assert plot.frames_painted == before + 1
    QApplication.processEvents()
    return seconds


def compare(case: Case, size: int) -> list[float]:
    """The median seconds of our update, the stock update, our repaint and the stock repaint, less an empty plot's."""
    ours, stock, empty = plots = [make_plot() for _ in range(3)]
    our_update, stock_update = case(ours, stock, size)
    frames = [(ours, our_update), (stock, stock_update), (ours, None), (stock, None), (empty, None)]
    times = [[frame_time(plot, update, 0.001 * step) for plot, update in frames] for step in range(ROUNDS)]
    for plot in plots:
        plot.hide()
        plot.deleteLater()
    *medians, background = (statistics.median(column) for column in zip(*times, strict=True))
    return [median - background for median in medians]


def painting() -> Iterator[Row]:
    application(needs_display=False)
    for name, case in CASES.items():
        for size in SIZES:
            ours, stock, our_repaint, stock_repaint = compare(case, size)
            figure, repaint = (
                f"{theirs / mine:.1f}x ({1000 * mine:.2f} ms against {1000 * theirs:.2f} ms)"
                for mine, theirs in ((ours, stock), (our_repaint, stock_repaint))
            )
            # Ours is kept where it wins, and the stock item where ours would not win clearly.
            target, met = (
                ("within 1 ms, so stock is used", stock < ours + 0.001) if case is shading else ("1x", ours <= stock)
            )
            yield Row(f"Update and paint {size:,} {name}", figure, target, met, f"a repaint: {repaint}")
