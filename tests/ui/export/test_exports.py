import csv
from types import SimpleNamespace

import numpy as np
from driver import CTRL, LEFT, SHIFT
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from svmlab.engine.document.create import from_points


def request_figure(user, command, path, kind=None, size=(), scale=None):
    user.will_name(path)
    user.command(command)
    dialog = user.window.exporter.dialog
    for box, text in ((dialog.format, kind), (dialog.scale, scale)):
        if text:
            user.choose(SimpleNamespace(box=box), text)
    for side, length in zip((dialog.width_box, dialog.height_box), size, strict=False):
        side.selectAll()
        QTest.keyClicks(side, str(length))
    QTest.mouseClick(dialog.save, LEFT)
    return dialog


def count(path, colour):
    with Image.open(path) as image:
        return np.count_nonzero((np.asarray(image.convert("RGB")) == colour).all(axis=2))


def test_the_canvas_as_a_file_and_on_the_clipboard(user, tmp_path):
    user.command("pin")
    user.type("C", "0.1")
    request_figure(user, "export_figure", tmp_path / "a", size=(500, 400), scale="3×")
    user.wait()
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == (1500, 1200)
    assert count(tmp_path / "a.png", (0x7A, 0x3F, 0xC4)) > 1000 < count(tmp_path / "a.png", (0, 0x72, 0xB2))
    assert user.window.status_bar.notice.text() == "Saved a.png."

    user.canvas.pan(1000, 0)
    request_figure(user, "export_figure", tmp_path / "b", "SVG drawing")
    user.wait()
    text = (tmp_path / "b.svg").read_text(encoding="utf-8")
    assert 'viewBox="0 0 500 400"' in text and ">1000<" in text and "Pinned: rbf" in text

    dialog = request_figure(user, "export_figure", tmp_path / "c", "PNG image", (8000, 8000))
    assert dialog.isVisible() and "at most" in dialog.summary.text()
    dialog.reject()
    request_figure(user, "export_figure", tmp_path / "absent" / "c", size=(400, 300))
    user.wait()
    assert user.banner.startswith("Cannot write")

    user.show(from_points([[0, 0]], [0]))
    user.key(Qt.Key.Key_C, CTRL | SHIFT)
    assert QApplication.clipboard().image().size() == user.canvas.size() * 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "b.svg"]
    QApplication.clipboard().clear()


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
