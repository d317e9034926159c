"""The smoke test's parts that need Qt. A failure prints a traceback, which fails the test."""

import ctypes
import os
import sys
import time
import traceback
from pathlib import Path

from PySide6.QtCore import QEvent, QFileInfo, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QDialog

from svmlab import cli
from svmlab.engine.formats.documents import save_document
from svmlab.engine.labs import LABS
from svmlab.ui.launch import application

_PATIENCE_SECONDS = 600


def check_window(resources: Path) -> int:
    """Start the program as a double-click on a lesson does."""
    has_display = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    if sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
        QApplication.setDesktopSettingsAware(False)  # Qt aborts where it asks Wine 8 for the accent colour
    app = application(needs_display=has_display)

    def use() -> None:
        from svmlab.ui.shell.window import Window

        try:
            _use(next(widget for widget in app.topLevelWidgets() if isinstance(widget, Window)))
        except Exception:
            traceback.print_exc()
        app.exit()

    QTimer.singleShot(0, use)
    return cli.main([str(resources / "lessons" / "tour.svmlesson")])


def _use(window) -> None:
    _wait(window)
    assert window.player.on_step and window.model is not None
    window.grab().save("window-lesson.png")
    window.commands.actions["close_lesson"].trigger()
    _wait(window)

    before = window.model.dual_coef_
    _drag(window.canvas, window.store.document.points[window.model.support_[0]])
    _wait(window)
    assert window.store.modified and window.model.dual_coef_.tolist() != before.tolist()
    save_document(window.store.document, Path("drawn.svmlab"))
    window.store.mark_saved(window.store.document)
    window.opener.open(Path("drawn.svmlab"))
    _wait(window)
    assert window.windowTitle().startswith("drawn.svmlab")
    window.grab().save("window.png")

    for name in ("about", "manual"):
        window.commands.actions[name].trigger()
        _wait(window)
        page = next(dialog for dialog in window.findChildren(QDialog) if dialog.isVisible())
        page.grab().save(f"window-{name}.png")
        page.close()

    for name, lab in LABS.items():
        if lab.example is not None:
            window.store.reset(lab.example(), saved=True)
        window.store.set_view_state(lab=name)
        _wait(window)
        assert window.labs.result is not None, f"{name}: {window.labs.frame.message.text()}"
        window.grab().save(f"lab-{name}.png")


def _wait(window) -> None:
    deadline, idle_rounds = time.monotonic() + _PATIENCE_SECONDS, 0
    while idle_rounds < 4:
        assert time.monotonic() < deadline, "The window never finished computing."
        QApplication.processEvents()
        idle_rounds = idle_rounds + 1 if window.idle else 0
        time.sleep(0.01)


def _drag(canvas, point) -> None:
    start, left, none = canvas.map_from_data(*map(float, point[:2])), Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
    moves = [(QEvent.Type.MouseMove, pixels, none, left) for pixels in (10, 20, 30)]
    press, release = (QEvent.Type.MouseButtonPress, 0, left, left), (QEvent.Type.MouseButtonRelease, 30, left, none)
    for kind, pixels, button, held in (press, *moves, release):
        place = start + QPointF(pixels, pixels)
        event = QMouseEvent(kind, place, canvas.mapToGlobal(place), button, held, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(canvas.viewport(), event)
        QApplication.processEvents()


def check_desktop() -> int:
    from svmlab.ui.shell.desktop.menu_entry import desktop

    application(needs_display=False)
    assert not desktop.is_added(), "The user has added it, and this would take it off."
    try:
        desktop.add()
        assert desktop.is_added()
        if sys.platform == "win32":
            _check_with_windows(desktop)
    finally:
        desktop.remove()
    assert not desktop.is_added()
    return 0


def _check_with_windows(desktop) -> None:
    """Follow the shortcut, and each suffix to its command. Wine's own shell ignores a user's keys."""
    import winreg

    def value(key: str) -> str:
        return winreg.QueryValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{key}")

    program = Path(desktop.window_command()[0])
    assert Path(QFileInfo(str(desktop._shortcut_path())).symLinkTarget()).samefile(program)
    for suffix in (".svmlab", ".svmlesson"):
        command = value(rf"{value(suffix)}\shell\open\command")
        assert command.startswith(f'"{program}"') and command.endswith('"%1"'), command
        assert Path(value(rf"{value(suffix)}\DefaultIcon")).is_file()
