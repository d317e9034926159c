import base64
import csv
import io
import math
import re
import shutil
import subprocess
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from driver import CTRL, LEFT, SHIFT
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.formats.figures import FigureStyle
from svmlab.engine.runtime.work import run_to_completion
from svmlab.ui.export.figure import FigureSubject, run_on_this_thread, save_figure
from svmlab.ui.view_state import ViewState

SVG = "{http://www.w3.org/2000/svg}"


def request_figure(user, command, path, kind=None, size=(), dpi=None, subject=None, points=None):
    user.will_name(path)
    user.command(command)
    dialog = user.window.exporter.dialog
    for box, text in ((dialog.subject, subject), (dialog.format, kind), (dialog.dpi, dpi)):
        if text:
            user.choose(SimpleNamespace(box=box), text)
    sides = dialog.size_box if dialog.size_box.isVisible() else dialog.pixel_box
    for box, value in (*zip((sides.width_box, sides.height_box), size, strict=False), (dialog.type_size, points)):
        if value:
            box.selectAll()
            QTest.keyClicks(box, str(value))
    QTest.mouseClick(dialog.save, LEFT)
    return dialog


def svg_texts(path):
    return [element.text.strip() for element in ElementTree.parse(path).iter(f"{SVG}text")]


def count(path, colour):
    with Image.open(path) as image:
        return np.count_nonzero((np.asarray(image.convert("RGB")) == colour).all(axis=2))


def test_the_canvas_as_a_file_and_on_the_clipboard(user, tmp_path):
    user.command("pin")
    user.type("C", "0.1")
    request_figure(user, "export_figure", tmp_path / "a", size=(12.7, 10.2), dpi="300 dpi")
    user.wait()
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == (1500, 1205) and image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert count(tmp_path / "a.png", (0x7A, 0x3F, 0xC4)) > 1000 < count(tmp_path / "a.png", (0, 0x72, 0xB2))
    assert user.window.status_bar.notice.text() == "Saved a.png."

    user.canvas.pan(1000, 0)
    request_figure(user, "export_figure", tmp_path / "b", "SVG drawing")
    user.wait()
    text = (tmp_path / "b.svg").read_text(encoding="utf-8")
    assert 'width="127mm" height="102mm"' in text and ">1000<" in text and "Pinned: rbf" in text

    dialog = request_figure(user, "export_figure", tmp_path / "c", "PNG image", (4, 4))
    assert dialog.isVisible() and "room for type of at most 6 pt" in dialog.summary.text()
    dialog.size_box.unit_box.setCurrentText("in")
    assert dialog.size_box.width_box.value() == 1.57
    dialog.reject()
    request_figure(user, "export_figure", tmp_path / "absent" / "c", size=(4, 3))
    user.wait()
    assert user.banner.startswith("Cannot write")

    user.show(from_points([[0, 0]], [0]))
    user.key(Qt.Key.Key_C, CTRL | SHIFT)
    assert QApplication.clipboard().image().size() == user.canvas.size() * 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "b.svg"]
    QApplication.clipboard().clear()


def test_one_plot_of_a_lab_for_print(user, tmp_path):
    user.open_lab("path")
    other = user.window.labs.frame.view.available_pages()[1]
    request_figure(user, "export_figure", tmp_path / "plot", "SVG drawing", (8.5, 6), subject=other.title, points=7.5)
    user.wait()
    texts = svg_texts(tmp_path / "plot.svg")
    assert {"λ", "10⁻⁴", "10⁻²"} <= set(texts) and not {"The λ path", "Error rate", "x1"} & set(texts)
    assert user.store.view_state.shown_plot is None

    request_figure(user, "export_figure", tmp_path / "canvas", subject="The canvas")
    user.wait()
    root = ElementTree.parse(tmp_path / "canvas.svg").getroot()
    points_per_unit = 8.5 / 2.54 * 72 / float(root.get("viewBox").split()[2])
    for group in root.iter(f"{SVG}g"):
        matrix = re.findall(r"[-\d.e]+", group.get("transform", "1 0"))
        scale = math.hypot(float(matrix[0]), float(matrix[1])) * points_per_unit
        for text in group.findall(f"{SVG}text"):
            assert float(text.get("font-size")) * scale == pytest.approx(7.5, 1e-4)
        for image in group.findall(f"{SVG}image"):
            content = base64.b64decode(image.get("{http://www.w3.org/1999/xlink}href").partition(",")[2])
            with Image.open(io.BytesIO(content)) as shading:
                assert shading.format == "PNG" and shading.width / (float(image.get("width")) * scale / 72) >= 299.99
    assert root.get("width") == "85mm" and len(list(root.iter(f"{SVG}image"))) == 1
    assert "x1" in svg_texts(tmp_path / "canvas.svg")

    if not shutil.which("pdfimages"):
        pytest.skip("poppler is not installed")
    request_figure(user, "export_figure", tmp_path / "canvas", "PDF document", subject="The canvas")
    user.wait()
    images = subprocess.check_output(["pdfimages", "-list", tmp_path / "canvas.pdf"], text=True).splitlines()[2:]
    ((*_, encoding, _, _, _, across, up, _, _),) = map(str.split, images)
    assert encoding == "image" and min(int(across), int(up)) >= 300
    layout = subprocess.check_output(["pdftohtml", "-xml", "-zoom", "2", "-i", "-stdout", tmp_path / "canvas.pdf"])
    page = ElementTree.XML(layout).find("page")
    assert {font.get("size") for font in page.iter("fontspec")} == {"15"} and page.get("width") == "482"


def test_a_lab_as_numbers_and_as_an_animation(user, tmp_path):
    exporter = user.window.exporter
    assert not user.window.commands.actions["export_animation"].isEnabled()
    user.open_lab("shattering")
    user.will_name(tmp_path / "n.csv")
    user.command("export_numbers")
    first = next(csv.DictReader((tmp_path / "n.csv").read_text(encoding="utf-8").splitlines()))
    counts = {name: str(value) for name, value in user.result.numbers().items() if type(value) is int}
    assert counts and counts.items() <= first.items()

    user.will_name(tmp_path / "canvas")
    user.command("export_figure")
    user.choose(SimpleNamespace(box=exporter.dialog.subject), "The canvas")
    user.choose(SimpleNamespace(box=exporter.dialog.format), "SVG drawing")
    user.press(exporter.dialog.save)
    text = (tmp_path / "canvas.svg").read_text(encoding="utf-8")
    assert all(key in text for key in user.canvas.legend.texts) and "Growth function" not in text

    options, frames = dict(user.window.labs.options), len(user.result.sequence_values())
    request_figure(user, "export_animation", tmp_path / "cancelled", size=(640, 360))
    user.qtbot.waitUntil(exporter.progress.isVisible)
    user.press(exporter.progress.button)
    assert user.window.status_bar.notice.text().startswith("Cancelled")

    request_figure(user, "export_animation", tmp_path / "a")
    user.qtbot.waitUntil(lambda: exporter.progress.bar.value() > 0, timeout=60_000)
    user.store.commit(user.document.removed(np.array([0])), "Delete")  # the animation keeps the points it began with
    assert exporter.busy
    user.wait()
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.size, gif.info["duration"]) == (frames, (640, 360), 500)
    assert user.window.labs.options == options

    request_figure(user, "export_animation", tmp_path / "closed")
    user.window.close()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.gif", "canvas.svg", "n.csv"]


def test_markers_cover_no_more_of_a_narrow_figure_than_of_a_wide_one(qtbot, tmp_path):
    subject = FigureSubject(from_example("blobs", 12), ViewState(layers=frozenset()))

    def covered(centimetres, points):
        size = centimetres * 96 / 2.54 * np.array([1, 0.75])
        steps = save_figure(subject, tmp_path / "a.png", tuple(size), FigureStyle(points, dpi=300))
        run_to_completion(run_on_this_thread(steps))
        return count(tmp_path / "a.png", (0, 0x72, 0xB2)) / centimetres**2

    assert covered(8.5, 9) == pytest.approx(covered(12.7, 9), rel=0.25)
    assert covered(17, 18) == pytest.approx(covered(8.5, 9), rel=0.25)
