import itertools
import re
import subprocess
import sys
import unicodedata

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from svmlab.engine.scene.field import Viewport
from svmlab.ui.plots import batches
from svmlab.ui.plots.notation import numbered_ticks
from svmlab.ui.plots.plot import Plot
from svmlab.ui.theme import LIGHT


def shown(qtbot, size, **kind):
    plot = Plot(LIGHT, "x", "y", **kind)
    qtbot.addWidget(plot)
    plot.resize(*size)
    plot.show()
    return plot


POWER = re.compile("×?10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)")


def value_of(text):
    text = POWER.sub(lambda power: f"{'' if '×' in power[0] else '1'}e{power[1]}", text)
    return float(unicodedata.normalize("NFKC", text).replace("−", "-"))


def test_ticks_with_given_values_share_one_notation():
    def texts(*values):
        return [text for _, text in numbered_ticks(values, values)]

    assert texts(0.001, 0.0316228, 1, 10000) == ["0.001", "0.0316", "1", "10000"]
    assert texts(-100, 0, 1e-4, 2.5e-4, 1) == ["−10²", "0", "10⁻⁴", "2.5×10⁻⁴", "10⁰"]


@pytest.mark.parametrize("logarithmic", [False, True])
def test_numbers_stand_at_their_values_and_never_touch(qtbot, logarithmic):
    random = np.random.default_rng(0)
    for _ in range(40):
        plot = shown(qtbot, random.integers(220, 900, 2).tolist(), log_x=logarithmic, log_y=logarithmic)
        low = 10 ** random.uniform(-6, 6)
        ends = (low, low * 10 ** random.uniform(0.7, 6)) if logarithmic else (-low, low * random.uniform(-0.99, 9))
        plot.fit_view(ends, ends)
        QApplication.processEvents()
        for side, axis in plot.axis.items():
            numbers = axis.tick_labels
            assert numbers, (side, ends)
            scientific = {bool(POWER.search(number.text)) for number in numbers if number.text != "0"}
            assert len(scientific) == 1 and not any("e" in number.text for number in numbers)
            for number in numbers:
                value = value_of(number.text)
                place = plot.map_from_data(value, value) - axis.pos()
                assert number.position == pytest.approx(place.y() if side == "left" else place.x(), abs=0.01)
            gaps = [
                b.position - a.position - (a.width + b.width) / 2 * (side == "bottom")
                for a, b in itertools.pairwise(numbers)
            ]
            assert min(gaps, default=99) >= (4 if side == "bottom" else 9)
        assert plot.box.x() > max(number.width for number in plot.axis["left"].tick_labels) + 20


def test_crowded_ticks_of_its_own_are_thinned_evenly(qtbot):
    plot = shown(qtbot, (300, 200))
    plot.set_ticks("bottom", [(k, f"tick {k}") for k in range(20)])
    plot.fit_view((-1, 20), (0, 1))
    kept = [int(number.text.split()[1]) for number in plot.axis["bottom"].tick_labels]
    assert 3 <= len(kept) < 20 and len(set(np.diff(kept))) == 1


def test_a_cropped_view_stays_cropped_through_a_resize(qtbot):
    plot = shown(qtbot, (400, 200), bare=True)
    plot.show_view(Viewport(-1, 1, -1, 1), crop=True)
    plot.resize(200, 400)
    QApplication.processEvents()
    view = plot.visible_area()
    assert view.top == pytest.approx(1) and view.right < 0.6 and view.pixel[0] == pytest.approx(view.pixel[1], rel=0.01)


@pytest.mark.parametrize("ratio", [1, 2])
def test_the_public_fallback_paints_as_pyqtgraphs_private_arrays_do(qtbot, monkeypatch, ratio):
    plot, points = shown(qtbot, (300, 200)), np.random.default_rng(0).normal(size=(30, 2))

    def picture():
        image = QImage(plot.size() * ratio, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        QWidget.render(plot, image)
        return image

    plot.fit_view((-3, 3), (-3, 3))
    QApplication.processEvents()
    empty = picture()
    plot.drawing.classes(points, np.arange(30) % 3)
    plot.drawing.line(points[:5], LIGHT.ink, dash="dashed")
    fast = picture()
    monkeypatch.setattr(batches, "_USES_PRIVATE_ARRAYS", False)
    for name in ("_LINES", "_FRAGMENTS"):
        monkeypatch.delattr(batches, name, raising=False)
    assert picture() == fast != empty


def test_images_are_replaced_and_cleared(qtbot):
    plot, red, blue = shown(qtbot, (200, 200), bare=True), 0xFFFF0000, 0xFF0000FF

    def colours():
        image = plot.grab().toImage()
        return [image.pixel(plot.map_from_data(0.5, y).toPoint()) for y in (0.45, 0.55)]

    for bottom, top in ((red, blue), (blue, red)):
        plot.drawing.clear()
        plot.drawing.image(np.array([[bottom], [top]], dtype=np.uint32), 0, 1, 0, 1)
        plot.fit_view()
        assert colours() == [bottom, top]
    plot.drawing.clear()
    assert colours() == [0xFFFFFFFF] * 2


def test_a_script_can_treat_the_canvas_as_any_plot_widget(user):
    canvas = user.canvas
    assert isinstance(canvas, pg.PlotWidget) and canvas.getAxis("bottom").labelText == "x1"
    canvas.setRange(xRange=(-4, 4), padding=0)
    user.wait()
    place = canvas.mapFromScene(canvas.getPlotItem().vb.mapViewToScene(QPointF(1.0, 0.5)))
    assert (place - user.pixel((1.0, 0.5))).manhattanLength() <= 1
    canvas.getAxis("bottom").setTicks([[(1, "one")]])
    assert [number.text for number in canvas.axis["bottom"].tick_labels] == ["one"]
    plain = canvas.grab().toImage()
    canvas.showGrid(x=True, y=True)
    assert canvas.grab().toImage() != plain


def test_plots_can_be_dropped_while_others_are_made():
    script = """
from svmlab.ui.launch import application
app = application(needs_display=False)
from svmlab.ui.plots import batches
from svmlab.ui.plots.plot import Plot
from svmlab.ui.theme import LIGHT
for _ in range(400):
    plot = Plot(LIGHT, "x", "y")
    plot.show()
    plot.fit_view()
    app.processEvents()
print("alive", flush=True)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "alive\n"
