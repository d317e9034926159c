import sys
import threading

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from svmlab.engine.formats.documents import load_document
from svmlab.ui.preferences import home
from svmlab.ui.shell import exception_handler

Key = Qt.Key


def test_exceptions_keep_the_work_and_open_one_dialog(user, monkeypatch, capsys):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    handler = exception_handler.ExceptionHandler(user.store, user.window.recovery, lambda: None, user.window)
    handler.install()

    def fail(action):
        for _ in range(20):
            QTimer.singleShot(0, action)
        user.wait()

    def divide():
        return 1 / 0

    user.window.recovery._debouncer._timer.setInterval(10**9)  # so that only the handler can write the copy
    user.store.begin_gesture()
    user.store.edit("Add", lambda document: document.added(np.array([[5.0, 5.0]]), 0))
    fail(divide)
    user.qtbot.waitUntil(lambda: any(home().glob("unsaved/*.svmlab")))
    assert load_document(next(home().glob("unsaved/*.svmlab"))).points[-1].tolist() == [5, 5]
    thread = threading.Thread(target=lambda: {}["<b>key</b>"])
    thread.start()
    thread.join()
    user.wait()
    assert user.window.findChildren(QDialog) == [handler.dialog] and not handler.dialog.isModal()
    user.press(handler.dialog.copy)
    copied = QApplication.clipboard().text()
    assert copied.count("ZeroDivisionError") == 1 and "KeyError: '<b>key</b>'" in copied and "numpy" in copied
    QApplication.clipboard().clear()

    QTest.keyClick(handler.dialog, Key.Key_Escape)
    fail(lambda: [][0])
    assert not handler.dialog.isVisible()
    monkeypatch.setattr(exception_handler, "_QUIET_SECONDS", 0)
    fail(divide)
    assert not handler.dialog.isVisible()
    fail(lambda: int("x"))
    assert handler.dialog.isVisible() and "IndexError" in handler.dialog.details.toPlainText()
