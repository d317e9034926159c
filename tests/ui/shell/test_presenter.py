from collections import Counter

import pytest
from driver import CTRL, LEFT
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from svmlab import cli
from svmlab.ui import launch

Key = Qt.Key


def test_f5_presents_and_escape_gives_the_window_back(user):
    window, halo = user.window, user.window.presenter.highlight
    size, desk = window.size(), (window.menuBar(), window.lab_list, window.toolbars.main)
    user.key(Key.Key_F5)
    assert window.isFullScreen()
    window.resize(1280, 720)  # the offscreen platform's own screen is smaller
    user.wait()
    assert user.canvas.theme.zoom == 1.35
    assert not any(part.isVisible() for part in (*desk, window.sidebar.model_form.controls["solver"]))
    assert user.control("C").field.font().pixelSize() == 18

    # Through the native window, as the system sends them, so that a highlight in the way would take the click.
    count, place = len(user.document), user.canvas.viewport().mapTo(window, user.pixel((0, -1.5)))
    QTest.mouseMove(window.windowHandle(), place)
    assert halo.isVisible() and halo.geometry().center() == place
    QTest.mouseClick(window.windowHandle(), LEFT, pos=place)
    user.wait()
    assert len(user.document) == count + 1

    field = user.control("C").field
    field.setFocus()
    QTest.keyClicks(field, "5")
    QTest.keyClick(field, Key.Key_Escape)
    assert window.presenter.active and field.text() == "10"
    user.key(Key.Key_Period)
    user.key(Key.Key_Escape)
    assert window.presenter.active and user.store.view_state.selection == ()
    user.key(Key.Key_PageDown)
    assert user.store.view_state.lab is not None and user.frame.view.theme.zoom == 1.35
    user.key(Key.Key_PageUp)
    user.key(Key.Key_Escape)
    assert not window.isFullScreen() and not halo.isVisible() and user.canvas.theme.zoom == 1
    assert window.size() == size and all(part.isVisible() for part in desk)

    keys = Counter(key.toString() for action in window.commands.actions.values() for key in action.shortcuts())
    assert [key for key, uses in keys.items() if uses > 1] == ["Esc"]


def test_the_command_line_asks_for_presenter_mode(monkeypatch, tmp_path):
    runs, path = [], tmp_path / "a.svmlesson"
    path.touch()
    monkeypatch.setattr(launch, "run", lambda *given: runs.append(given) or 0)
    for words in (["--present"], ["--present", str(path)], [str(path), "--present"], [str(path)]):
        assert cli.main(words) == 0
    assert runs == [(None, True), (path, True), (path, True), (path, False)]


def test_any_resolution_looks_the_same_and_the_size_can_be_changed(user):
    def shares():
        window, field = user.window, user.control("C").field
        sizes = user.canvas.theme.zoom, field.font().pixelSize(), window.sidebar.width(), user.canvas.height()
        return [size / window.height() for size in sizes]

    user.key(Key.Key_Equal, CTRL)
    assert user.canvas.theme.zoom == 1.1 and user.control("C").field.font().pixelSize() == 14
    user.key(Key.Key_F5)
    user.window.resize(1280, 720)
    user.wait()
    small = shares()
    user.window.resize(2560, 1440)
    user.wait()
    assert shares() == pytest.approx(small, rel=0.04)
    user.key(Key.Key_Minus, CTRL)
    assert user.canvas.theme.zoom == pytest.approx(0.9 * 2.7)
    user.key(Key.Key_Escape)
    user.start()
    assert user.canvas.theme.zoom == 1.1
    user.key(Key.Key_0, CTRL)
    assert user.canvas.theme.zoom == 1


def test_the_largest_size_leaves_room_for_the_plots(user):
    user.key(Key.Key_F5)
    user.window.resize(1280, 720)
    user.command("lab_solver-steps")
    for _ in range(4):
        user.key(Key.Key_Equal, CTRL)
    assert "largest size" in user.banner
    assert user.frame.view.detail.box.height() > 120 and user.canvas.box.height() > 300
