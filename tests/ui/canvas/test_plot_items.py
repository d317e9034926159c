"""The canvas as a pyqtgraph plot, as a script would use it."""

import numpy as np
import pyqtgraph as pg
import pytest
from pyqtgraph.exporters import ImageExporter
from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QColor

from svmlab.engine.document.create import from_points
from svmlab.ui.export.painters import render_image

POINTS = np.array([[-2.0, -1.0], [-1.0, 0.0], [1.0, 0.0], [2.0, 1.5]])  # the boundary is x = 0
LAYERS = {"model", "pinned model", "lab underlay", "points", "marks", "boundary", "captions", "lab overlay", "pointer"}


def show_points(user, scale=1.0):
    user.show(from_points(scale * POINTS, [0, 0, 1, 1], kernel="linear", scale="standard", hard_margin=True))


def colour_at(image, canvas, point):
    position = canvas.map_from_data(*point) * (image.width() / canvas.width())
    return image.pixelColor(position.toPoint())


def assert_shows_the_model(image, user, scale=1.0):
    canvas, (w1, w2), (b,) = user.canvas, user.window.model.coef_[0], user.window.model.intercept_
    for point, label in zip(scale * POINTS, (0, 0, 1, 1), strict=True):
        assert colour_at(image, canvas, point) == QColor(canvas.theme.colour(label))
    y, step = 0.7 * scale, 0.5 * canvas.visible_area().pixel[0]
    x = -(w2 * y + b) / w1
    assert min(colour_at(image, canvas, (x + k * step, y)).lightness() for k in (-1, 0, 1)) < 70
    left, right = (colour_at(image, canvas, (side * scale, y)) for side in (-1.7, 1.7))
    assert left.blue() > left.red() and right.red() > right.blue()


def test_auto_range_frames_the_points_and_does_not_run_away(user):
    show_points(user)
    canvas, layers = user.canvas, {item.name(): item for item in user.canvas.getPlotItem().items}
    assert set(layers) == LAYERS
    assert layers["marks"].zValue() < layers["boundary"].zValue() < layers["captions"].zValue()
    assert [layers["points"].dataBounds(axis) for axis in (0, 1)] == [(-2, 2), (-1, 1.5)]
    assert layers["points"].dataBounds(0, orthoRange=(-0.5, 0.5)) == (-1, 1)
    assert layers["pointer"].dataBounds(0) == (None, None)
    canvas.zoom(0.05)
    user.wait()
    assert layers["model"].boundingRect() == canvas.viewRect()
    views = []
    for _ in range(3):
        canvas.autoRange()
        user.wait()
        views.append(canvas.visible_area())
    view = views[0]
    assert views == [view] * 3 and view.left < -2 < 2 < view.right and view.bottom < -1 < 1.5 < view.top
    assert min((view.right - view.left) / 4, (view.top - view.bottom) / 2.5) < 1.2

    canvas.enableAutoRange()
    user.store.edit("Add point", lambda document: document.added(np.array([[30.0, 0.0]]), 1))
    user.qtbot.waitUntil(lambda: canvas.visible_area().right > 30)
    user.wait()
    assert canvas.visible_area().right < 36


@pytest.mark.parametrize("enlargement", [1, 2.5])
def test_pyqtgraphs_exporter_draws_the_canvas(user, tmp_path, enlargement):
    show_points(user)
    canvas, exporter = user.canvas, ImageExporter(user.canvas.getPlotItem())
    exporter.parameters()["width"] = round(enlargement * canvas.width())
    assert exporter.export(str(tmp_path / "canvas.png"))
    image = exporter.export(toBytes=True)
    assert_shows_the_model(image, user)
    pixels, axis = pg.imageToArray(image, copy=True, transpose=False)[..., 1], canvas.axis["bottom"]
    top = round(enlargement * (axis.y() + 6))
    inked = np.flatnonzero((pixels[top : top + round(10 * enlargement)] < 160).any(axis=0)) / enlargement
    distances = np.abs(inked[:, None] - [axis.x() + label.position for label in axis.tick_labels])
    assert (distances.min(axis=0) < 6).all() and (distances.min(axis=1) < 15).all()


def test_a_scripts_items_lie_over_the_model_and_can_be_cleared(user):
    show_points(user)
    canvas, green, magenta = user.canvas, QColor("#00ff00"), QColor("#ff00ff")
    canvas.plot([-1.5, 1.5], [1.0, 1.0], pen=pg.mkPen(green, width=5))
    canvas.addItem(pg.ScatterPlotItem([0.5], [-0.5], brush=magenta, size=12))
    image = canvas.grab().toImage()
    assert colour_at(image, canvas, (-1, 1)) == green and colour_at(image, canvas, (0.5, -0.5)) == magenta
    assert canvas.getPlotItem().items[0].mapToScene(QPointF(1, 1)) == canvas.box.mapViewToScene(QPointF(1, 1))
    canvas.clear()
    assert {item.name() for item in canvas.getPlotItem().items} == LAYERS
    image = canvas.grab().toImage()
    assert colour_at(image, canvas, (-1, 1)) != green
    assert_shows_the_model(image, user)


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_data_of_any_scale_is_drawn_on_screen_and_in_figures(user, scale):
    show_points(user, scale)
    assert_shows_the_model(user.canvas.grab().toImage(), user, scale)
    figure = render_image(user.window, QSize(user.window.size()), "#ffffff")
    corner = user.canvas.mapTo(user.window, user.canvas.rect().topLeft())
    assert_shows_the_model(figure.copy(user.canvas.rect().translated(corner)), user, scale)


def test_a_crowd_of_points_does_not_hide_the_boundary(user):
    half = np.random.default_rng(0).normal([0.3, 0], 0.5, (1500, 2))
    user.show(from_points(np.vstack([half * [-1, 1], half]), np.arange(3000) // 1500, kernel="linear"))
    image = user.canvas.grab().toImage()
    assert all(
        colour_at(image, user.canvas, (0, y)) == QColor(user.canvas.theme.ink) for y in np.linspace(-0.5, 0.5, 20)
    )
