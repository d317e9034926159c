import configparser
import os
import shutil
import subprocess
import sys
import time
from importlib.resources import files
from xml.etree import ElementTree

import pytest
from PIL import Image

from svmlab import SvmLabError
from svmlab.ui import launch
from svmlab.ui.shell.desktop import freedesktop, program

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="scripts/check_wine.py checks Windows' registry")
TOUR = files("svmlab.resources") / "lessons" / "tour.svmlesson"


@pytest.fixture
def share(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    return tmp_path / "share"


@on_linux
def test_one_menu_item_adds_the_program_and_takes_it_off(share, user):
    action = user.window.commands.actions["desktop_entry"]
    assert not share.exists() and "Add" in action.text().replace("&", "")
    user.command("desktop_entry")
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(share / "applications/svmlab.desktop")
    declared = ElementTree.parse(share / "mime/packages/svmlab.xml").getroot()
    assert [each.find("{*}glob").get("pattern") for each in declared] == ["*.svmlab", "*.svmlesson"]
    assert entry["Desktop Entry"]["MimeType"].split(";")[:-1] == [each.get("type") for each in declared]
    assert "Remove" in action.text() and "double-click" in user.banner
    user.command("desktop_entry")
    assert not list(share.rglob("*svmlab*")) and "Remove" not in action.text()

    shutil.rmtree(share)
    share.write_text("no folder")
    user.command("desktop_entry")
    assert "could not be changed" in user.banner and "Remove" not in action.text()


@on_linux
@pytest.mark.skipif(not (shutil.which("gio") and shutil.which("update-desktop-database")), reason="it needs GLib's gio")
def test_the_desktop_starts_a_program_with_an_awkward_path_on_a_lesson(share, tmp_path, monkeypatch):
    awkward = tmp_path / 'my "$HOME" 100% \\ é'
    awkward.write_text(f'#!/bin/sh\nprintf %s "$1" > {tmp_path}/draft; mv {tmp_path}/draft {tmp_path}/opened\n')
    awkward.chmod(0o755)
    monkeypatch.setattr(freedesktop, "window_command", lambda: [str(awkward)])
    freedesktop.add()
    lesson = shutil.copy(TOUR, tmp_path / "week 1.svmlesson")
    subprocess.run(["gio", "open", lesson], check=True, timeout=30)
    deadline = time.monotonic() + 30
    while not (tmp_path / "opened").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (tmp_path / "opened").read_text() == str(lesson)
    monkeypatch.setattr(freedesktop, "window_command", lambda: ["/moved/svmlab"])
    assert not freedesktop.is_added()


def test_the_icon_for_windows_has_every_size(qapp, tmp_path):
    program.save_icon(tmp_path / "icon.ico", 256)
    with Image.open(tmp_path / "icon.ico") as icon:
        assert {(16, 16), (48, 48), (256, 256)} <= icon.info["sizes"]
        assert icon.getpixel((90, 90)) == (0x00, 0x72, 0xB2, 255)


def test_after_a_double_click_the_window_says_why_it_cannot_read_the_file(user, tmp_path, monkeypatch):
    damaged = tmp_path / "damaged.svmlab"
    damaged.write_text('{"format": "svmlab-document"')
    with pytest.raises(SvmLabError) as raised:
        launch._show_first_window(damaged)
    monkeypatch.setenv(program.STARTED_BY_DESKTOP, "1")
    monkeypatch.setattr(launch, "show_window", _with_open_window(launch.show_window, user.window))
    assert launch._show_first_window(damaged) is user.window and user.banner == str(raised.value)


def _with_open_window(show_window, window):
    return lambda path, by_user: window if path is None else show_window(path, by_user)


def test_a_lesson_plays_as_the_argument_and_as_an_event_of_macos():
    script = """
import sys
from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QFileOpenEvent
from svmlab.cli import main
from svmlab.ui.launch import application
app = application()
def titles():
    from svmlab.ui.shell.window import Window
    (window,) = Window._open
    for path in (sys.argv[1], sys.argv[1].replace("tour", "kernels")):
        app.sendEvent(app, QFileOpenEvent(QUrl.fromLocalFile(path)))
        print(window.opener.busy, end=" ")
        while window.opener.busy:
            app.processEvents()
        print(window.player.on_step, window.author.path.stem)
    window.quit()
QTimer.singleShot(0, titles)
sys.exit(main())
"""
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run(
        [sys.executable, "-c", script, TOUR], env=environment, capture_output=True, text=True, timeout=120
    )
    # The first event only repeats the argument.
    assert (done.returncode, done.stdout) == (0, "False True tour\nTrue True kernels\n"), done.stderr
