from driver import CTRL, LEFT, RIGHT
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

Key = Qt.Key
INK = "#d6006e"


def stroke(user, start, end, button=LEFT):
    """Through the native window, so that the events reach whatever is on top."""
    handle = user.window.windowHandle()
    QTest.mousePress(handle, button, pos=start)
    QTest.mouseMove(handle, (start + end) / 2)
    QTest.mouseMove(handle, end)
    QTest.mouseRelease(handle, button, pos=end)
    user.wait()


def is_inked(user, place):
    return user.window.grab().toImage().pixelColor(place).name() == INK


def test_the_pen_marks_the_canvas_and_a_lab_and_edits_nothing(user):
    window, document = user.window, user.document
    assert not window.commands.actions["pen_draw"].isEnabled()
    user.key(Key.Key_F5)
    window.resize(1280, 720)
    user.key(Key.Key_D)
    stroke(user, QPoint(100, 200), QPoint(400, 200))
    stroke(user, QPoint(100, 300), QPoint(400, 300))
    assert is_inked(user, QPoint(200, 200)) and is_inked(user, QPoint(200, 300)) and user.document is document

    user.key(Key.Key_X)
    stroke(user, QPoint(300, 280), QPoint(300, 320))
    assert is_inked(user, QPoint(200, 200)) and not is_inked(user, QPoint(200, 300))

    user.command("lab_margin")
    user.key(Key.Key_D)
    assert not is_inked(user, QPoint(200, 200))
    stroke(user, QPoint(300, 400), QPoint(1100, 400))
    assert window.labs.geometry().contains(QPoint(900, 400)) and is_inked(user, QPoint(900, 400))
    stroke(user, QPoint(900, 380), QPoint(900, 420), RIGHT)
    assert not is_inked(user, QPoint(700, 400))

    user.command("lab_None")
    user.show(document)  # the lab had brought its own example
    user.key(Key.Key_Escape)
    assert window.presenter.active and is_inked(user, QPoint(200, 200))
    count = len(user.document)
    stroke(user, QPoint(120, 200), QPoint(120, 200))  # the marks stay, and no longer take the mouse
    assert len(user.document) == count + 1
    user.key(Key.Key_Escape)
    assert not window.presenter.active and not is_inked(user, QPoint(200, 200))


def test_ink_stays_on_its_point_and_a_menu_takes_its_own_escape(user):
    def place():
        return user.canvas.viewport().mapTo(window, user.pixel(user.document.points[0]))

    window, reach = user.window, QPoint(8, 0)
    user.key(Key.Key_F5)
    window.resize(1280, 720)
    user.key(Key.Key_D)
    stroke(user, (before := place()) - reach, before + reach)
    user.key(Key.Key_Equal, CTRL)
    assert (place() - before).manhattanLength() > 5 and is_inked(user, place())

    (menu := window.commands.menus["View"]).popup(QPoint())
    QTest.keyPress(window.windowHandle(), Key.Key_Escape)
    QTest.keyRelease(window.windowHandle(), Key.Key_Escape)
    assert not menu.isVisible() and user.store.view_state.pen == "draw"
