"""Driving the real window with real mouse and key events."""

import time

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import svmlab

LEFT, RIGHT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
NO_KEYS, SHIFT, CTRL = (
    Qt.KeyboardModifier.NoModifier,
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.ControlModifier,
)
PATIENCE = 120_000


def wait_until(condition):
    """As `qtbot.waitUntil`, which looks only every 10 ms."""
    deadline = time.monotonic() + PATIENCE / 1000
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        loop = QEventLoop()
        QTimer.singleShot(2, loop.quit)
        loop.exec()


def move(widget, position, button=Qt.MouseButton.NoButton, keys=NO_KEYS):
    position = QPointF(position)
    event = QMouseEvent(
        QMouseEvent.Type.MouseMove, position, widget.mapToGlobal(position), Qt.MouseButton.NoButton, button, keys
    )
    QApplication.sendEvent(widget, event)


class User:
    """Opens a window, and acts on it as a user would. Each action waits until the window is idle."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self._monkeypatch, self._windows = qtbot, monkeypatch, []
        self.questions = []
        self.answer(QMessageBox.StandardButton.Discard)
        self.start()

    def start(self, path=None):
        self.window = svmlab.ui.open_window(path)
        self._windows.append(self.window)
        self.window.activateWindow()
        wait_until(self.window.isActiveWindow)
        self.canvas, self.store = self.window.canvas, self.window.store
        self.wait()

    def leave(self):
        for window in self._windows:
            window.close()
            window.deleteLater()

    def wait(self):
        """Until the canvas and the lab show the document, and the layout has settled."""
        for _ in range(3):
            QApplication.processEvents()
            wait_until(lambda: self.window.idle)

    @property
    def document(self):
        return self.store.document

    @property
    def scene(self):
        return self.window.workbench.scene

    @property
    def banner(self):
        message = self.canvas.banner.message
        return message.text if message and self.canvas.banner.isVisible() else ""

    @property
    def readout(self):
        return {reading.name: reading.value for reading in self.window.sidebar.readout.readings}

    @property
    def frame(self):
        """The open lab's frame: its `view`, `form`, `playback`, `message` and `remedy`."""
        return self.window.labs.frame

    @property
    def result(self):
        return self.window.labs.result

    def show(self, document):
        self.store.reset(document)
        self.wait()

    def open_lab(self, name, **options):
        lab_list = self.window.lab_list
        entry = lab_list.entries[name]
        folded = entry.parent() is not None and not entry.parent().isExpanded()
        for item in (entry.parent(), entry) if folded else (entry,):
            lab_list.scrollToItem(item)
            QTest.mouseClick(lab_list.viewport(), LEFT, pos=lab_list.visualItemRect(item).center())
        self.window.labs.set_options(**options)
        self.wait()

    # The mouse, in data coordinates, on the canvas or on another plot

    def pixel(self, place, plot=None):
        return (plot or self.canvas).map_from_data(*map(float, place)).toPoint()

    def click(self, place, button=LEFT, keys=NO_KEYS, plot=None):
        QTest.mouseClick((plot or self.canvas).viewport(), button, keys, self.pixel(place, plot))
        self.wait()

    def hover(self, place, plot=None):
        move((plot or self.canvas).viewport(), self.pixel(place, plot))
        return self.canvas.tip.text() if self.canvas.tip.isVisible() else ""

    def drag(self, start, end, button=LEFT, keys=NO_KEYS, plot=None, steps=6, each=None):
        viewport = (plot or self.canvas).viewport()
        first, last = (np.array(self.pixel(place, plot).toTuple()) for place in (start, end))
        QTest.mousePress(viewport, button, keys, QPoint(*first))
        for position in np.linspace(first, last, steps + 1)[1:].round().astype(int):
            move(viewport, QPoint(*position), button, keys)
            (each or QApplication.processEvents)()
        QTest.mouseRelease(viewport, button, keys, QPoint(*last))
        self.wait()

    # Controls

    def press(self, widget):
        """Click a button or a check box."""
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))
        self.wait()

    def key(self, key, keys=NO_KEYS):
        self.window.activateWindow()
        wait_until(self.window.isActiveWindow)
        self.canvas.setFocus()
        QTest.keyClick(self.canvas, key, keys)
        self.wait()

    def command(self, name):
        action = self.window.commands.actions[name]
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def control(self, name):
        """The control that is on screen, after unfolding its section if need be."""
        if self.frame and name in self.frame.view.rare_options and not self.frame.more_options.isChecked():
            self.press(self.frame.more_options)
        forms = (
            self.frame and self.frame.form,
            self.window.sidebar.model_form,
            self.window.sidebar.data_form,
            self.window.sidebar.task_panel.form,
            self.window.control_strip.model_form,
        )
        forms = [form for form in forms if form and name in form.controls]
        for heading in (form.sections.get(name) for form in forms):
            if heading and heading.isVisible() and not heading.isChecked():
                self.press(heading)
        return next(form.controls[name] for form in forms if form.controls[name].isVisible())

    def type(self, name, text):
        field = self.control(name).field
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.wait()

    def choose(self, control, title):
        """Pick from a drop-down list, given as a control or by its name."""
        box = (self.control(control) if isinstance(control, str) else control).box
        index = box.model().index(box.findText(title), 0)
        assert index.isValid(), f"no choice {title!r}"
        box.showPopup()
        box.view().setCurrentIndex(index)
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        box.hidePopup()
        box.window().activateWindow()
        self.wait()

    # The system's dialogs

    def will_name(self, path):
        for name in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))

    def answer(self, button):
        self._monkeypatch.setattr(QMessageBox, "exec", lambda box: self.questions.append(box.text()) or button)
