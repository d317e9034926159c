from driver import LEFT
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

Key = Qt.Key


def lay_out(user, lab):
    """Open a lab, and wait for its layout alone."""
    user.store.set_view_state(lab=lab)
    for _ in range(3):
        QApplication.processEvents()


def test_tools_wait_while_the_canvas_is_hidden_and_the_layout_is_remembered(user):
    window, actions = user.window, user.window.commands.actions
    tools = [*(actions[name] for name in ("tool_add", "clear", "fit", "example_moons", "class_2")), window.class_bar]
    lay_out(user, "structured")
    assert not any(tool.isEnabled() for tool in tools)
    lay_out(user, "margin")
    assert all(tool.isEnabled() for tool in tools)

    handle, before = window.main_layout.splitter.handle(1), user.canvas.width()
    QTest.mousePress(handle, LEFT, pos=QPoint(0, 99))
    QTest.mouseMove(handle, QPoint(70, 99))
    QTest.mouseRelease(handle, LEFT, pos=QPoint(0, 99))
    lay_out(user, "margin")
    width = user.canvas.width()
    assert width > before + 50
    lay_out(user, None)
    user.key(Key.Key_F9)
    window.close()
    user.start()
    assert not user.window.sidebar.isVisible()
    lay_out(user, "margin")
    assert abs(user.canvas.width() - width) <= 1
