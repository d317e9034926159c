"""Classes, selections and users' text can be read in both themes and in figures."""

import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QComboBox, QListWidget, QMenu, QTableWidget, QTableWidgetItem, QWidget

from support import TESTS
from svmlab.cli import main
from svmlab.engine.base import limits
from svmlab.engine.document.create import from_points
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.builder import SceneBuilder, SceneRequest
from svmlab.engine.scene.field import Viewport
from svmlab.engine.scene.marks import region_labels
from svmlab.ui.plots.drawing import tint_table
from svmlab.ui.theme import DARK, LIGHT, apply_palette, style_sheet

in_both_themes = pytest.mark.parametrize("theme", [DARK, LIGHT], ids=lambda theme: theme.name)


def pixels(pixmap):
    image = pixmap.toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def linear_light(colours):
    values = np.asarray(colours) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def cielab(colour):
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    xyz = to_xyz @ linear_light(QColor(colour).getRgb()[:3]) / to_xyz.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def least_difference(colours):
    return min(np.linalg.norm(a - b) for a, b in itertools.combinations(map(cielab, colours), 2))


@in_both_themes
def test_no_two_classes_look_alike_as_points_or_as_regions(theme):
    # A difference of about 2.3 is just noticeable.
    assert least_difference(theme.colour(index) for index in range(limits.CLASSES)) > 15
    assert least_difference(tint_table(theme).reshape(limits.CLASSES + 1, -1)[1:, -1].tolist()) > 4.6


def test_each_of_many_regions_is_named_inside_itself():
    centres = np.array(list(itertools.product(range(4), range(3))), dtype=float)
    document = from_points(centres, range(12), kernel="linear")
    scene = run_to_completion(SceneBuilder().build(SceneRequest(document, Viewport.around(centres))))
    labels = region_labels(scene.regions, centres)
    # With one point in each class, the regions are the points' Voronoi cells.
    nearest = {label: np.linalg.norm(centres - place, axis=1).argmin() for label, place in labels.items()}
    assert nearest == {label: label for label in range(12)}


@in_both_themes
def test_a_selected_item_has_enough_contrast(qtbot, theme):
    apply_palette(theme)
    qtbot.addWidget(parent := QWidget())
    parent.setStyleSheet(style_sheet(theme))
    box, items, table, menu = QComboBox(parent), QListWidget(parent), QTableWidget(1, 1, parent), QMenu(parent)
    box.setMinimumWidth(120)
    box.addItem(text := "█" * 4)
    items.addItem(text)
    table.setItem(0, 0, QTableWidgetItem(text))
    items.setCurrentRow(0)
    table.selectRow(0)
    menu.setActiveAction(action := menu.addAction(text))
    parent.show()
    box.showPopup()
    views = box.view(), items, table
    shots = [view.viewport().grab(view.visualRect(view.model().index(0, 0)) & view.viewport().rect()) for view in views]
    box.hidePopup()
    for shot in (*shots, menu.grab(menu.actionGeometry(action))):
        middle = pixels(shot)[shot.height() // 2]
        colours, counts = np.unique(middle, axis=0, return_counts=True)
        low, high = sorted(linear_light(colours[np.argsort(counts)[-2:]]) @ [0.2126, 0.7152, 0.0722])
        assert (high + 0.05) / (low + 0.05) > 4.5  # WCAG 2, level AA


def test_the_mark_of_an_error_leaves_the_point_visible(user):
    user.show(from_points([(-2, 0), (-1, 1), (-1, -1), (2, 0), (1, 1), (1, -1), (-1.5, 0)], [0, 0, 0, 1, 1, 1, 1]))
    user.store.set("Linear", kernel="linear")
    user.wait()
    x, y = user.pixel((-1.5, 0)).toTuple()
    marked = pixels(user.canvas.viewport().grab())
    user.press(user.window.control_strip.layer_bar.boxes["errors"])
    changed = (marked != pixels(user.canvas.viewport().grab())).any(axis=2)
    assert changed[y - 12 : y + 13, x - 12 : x + 13].any() and not changed[y - 3 : y + 4, x - 3 : x + 4].any()


def test_users_text_stays_text_in_an_svg(qapp, tmp_path):
    table = (TESTS / "cases" / "faults" / "control_characters.csv").read_text()
    (tmp_path / "a.csv").write_text(table.replace("a,b,y", "<b>a\x02</b>,b&amp;]]>,y"))
    assert main(["render", str(tmp_path / "a.csv"), "-o", str(tmp_path / "a.svg")]) == 0
    text = "".join(each.strip() for each in ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert all(name in text for name in ("p␁q", "r␛[31m", "<b>a␂</b>", "b&amp;]]>"))
