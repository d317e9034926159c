"""Nothing is cut off, elided or covered in a small window."""

from dataclasses import replace

import numpy as np
import pytest
from clipping import cut_off
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication, QDialog, QHBoxLayout, QLabel, QPushButton, QWidget

from svmlab.engine.document.create import from_points
from svmlab.ui.widgets import ElidedLabel

# A 1400 x 900 screen at 200% has 700 x 450 pixels, of which the title bar takes some.
SMALL, SMALLEST = QSize(900, 540), QSize(700, 418)


def resize(user, size):
    user.window.setMinimumSize(1, 1)
    user.window.resize(size)
    user.wait()


def faults(user):
    user.window.grab()  # a plot lays itself out when it is painted
    user.wait()
    return cut_off(user.window)


def test_the_check_finds_what_is_cut_off(qtbot):
    qtbot.addWidget(parent := QWidget())
    row = QHBoxLayout(parent)
    for widget in (QLabel(), ElidedLabel(), QPushButton()):
        widget.setText("Much too long for its place")
        row.addWidget(widget, 1)
    parent.setFixedSize(150, 60)
    parent.show()
    assert [fault.split()[-1] for fault in cut_off(parent)] == ["clipped", "elided", "squeezed"]


@pytest.mark.parametrize(("size", "lab"), [(SMALL, "solver-steps"), (SMALLEST, "evaluation")], ids=["900", "700"])
def test_the_window_fits(user, size, lab):
    resize(user, size)
    window = user.window
    for heading in window.sidebar.model_form.sections.values():
        heading.setChecked(True)
    assert faults(user) == [] and window.size() == size
    user.command("table")
    assert faults(user) == []
    user.command("table")
    user.command(f"lab_{lab}")
    assert faults(user) == [] and user.result is not None
    user.command("settings")
    assert faults(user) == [] and window.sidebar.isVisible()
    user.command("lab_None")
    document = from_points(np.random.default_rng(0).normal(size=(15, 2)), np.arange(15) % 3)
    user.show(replace(document, classes=("no change", "recovered", "relapsed")))
    assert faults(user) == []
    window.presenter.start()
    window.showNormal()
    resize(user, size)
    assert faults(user) == []
    user.command("lesson_1")
    assert faults(user) == []


def test_the_dialogs_fit(user, tmp_path):
    resize(user, SMALLEST)
    (path := tmp_path / "a.csv").write_text(
        "id,age,dose,ill\n" + "".join(f"{i},{i % 7},?,{i % 2}\n" for i in range(30))
    )

    def check():
        user.qtbot.waitUntil(lambda: any(each.isVisible() for each in user.window.findChildren(QDialog)))
        (dialog,) = (each for each in user.window.findChildren(QDialog) if each.isVisible())
        dialog.resize(dialog.size().boundedTo(SMALLEST))
        QApplication.processEvents()
        assert dialog.size().expandedTo(SMALLEST) == SMALLEST and cut_off(dialog) == []
        dialog.accept()
        user.wait()

    user.will_name(path)
    for name in ("open", "columns", "predict", "export_figure", "manual"):
        user.command(name)
        check()
    user.command("lesson_1")
    user.command("edit_lesson")
    check()


def test_the_toolbar_gets_its_names_back_in_a_wider_window(user):
    bar = user.window.toolbars.main
    width = bar.sizeHint().width()
    resize(user, SMALLEST)
    assert bar.sizeHint().width() <= SMALLEST.width() and not user.window.lab_list.isVisible()
    resize(user, QSize(1280, 720))
    assert (
        bar.sizeHint().width() == width and user.window.lab_list.isVisible() and user.store.view_state.theme.zoom == 1
    )


@pytest.mark.parametrize("lab", ["feature-space", "model-selection"])
def test_progress_does_not_widen_a_lab(user, lab):
    resize(user, SMALLEST)
    user.command(f"lab_{lab}")
    frame, width = user.frame, user.frame.width()
    frame.progress.show()
    assert faults(user) == [] and frame.width() == width and frame.progress.button.isVisible()
    frame.progress.finish()
    assert frame.heading.title.isVisible()


def test_the_manuals_pictures_fit_its_width(user):
    resize(user, SMALLEST)
    user.command("manual")
    (manual,) = (each for each in user.window.findChildren(QDialog) if each.isVisible())
    manual.resize(SMALLEST)
    manual.go_to("glossary.md")
    manual.go_to("guide.md")
    user.wait()
    assert "![" in manual.browser.toMarkdown() and manual.browser.horizontalScrollBar().maximum() == 0
