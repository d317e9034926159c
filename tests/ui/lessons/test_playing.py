import numpy as np
import pytest
from driver import CTRL, LEFT
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from svmlab.engine.document.create import from_example
from svmlab.engine.document.lesson import Lesson, Step
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.formats.documents import load_document, save_document
from svmlab.engine.formats.lessons import save_lesson
from svmlab.engine.labs import LABS
from svmlab.ui.panels.controls import Control
from svmlab.ui.preferences import home, recent_files

Key, FORMULA = Qt.Key, "\ufffc"  # what stands for a picture in a text
MOONS = from_example("moons").with_settings(C=3.0)
LESSON = Lesson(
    "Trial",
    (
        Step(
            "<b>One</b>",
            r"Raise $C$, for <i>$5</i> or $\frac{$.",
            MOONS,
            SavedView(layers=frozenset({"boundary"})),
            controls=("C", "slack"),
            question="Why?",
            answer=r"Since $\alpha_i \le C$.",
        ),
        Step(
            "Two",
            "Sets",
            LABS["shattering"].example(),
            SavedView(lab="shattering", options={"labelling": 5}),
            controls=("labelling", "kernel", "C"),
            question="?",
            answer="!",
        ),
        Step("Three", "Words", MOONS, SavedView(lab="structured", options={"length": 3}), controls=("length",)),
    ),
)


@pytest.fixture
def path(tmp_path):
    save_lesson(LESSON, tmp_path / "trial.svmlesson")
    return tmp_path / "trial.svmlesson"


def controls(user):
    return [control.parameter.name for control in user.window.findChildren(Control) if control.isVisible()]


def press_in(user, widget, key):
    widget.setFocus()
    QTest.keyClick(widget, key)
    user.wait()


def test_a_clicker_moves_through_live_steps_wherever_the_focus_is(user, path):
    window, bar = user.window, user.window.lesson_bar
    assert [action.text().replace("&", "") for action in window.menuBar().actions()][-3:] == ["Labs", "Lessons", "Help"]
    user.will_name(path)
    user.key(Key.Key_O, CTRL)
    assert (bar.title.text(), bar.count.text()) == ("<b>One</b>", "1 / 3")
    assert bar.caption.toPlainText() == f"Raise {FORMULA}, for <i>$5</i> or $\\frac{{$.\nQuestion  Why?"
    assert controls(user) == ["C"] and user.store.view_state.layers == {"boundary"}
    assert [name for name, box in window.control_strip.layer_bar.boxes.items() if box.isVisible()] == ["slack"]
    user.key(Key.Key_F9)
    assert {"kernel", "gamma", "C"} <= set(controls(user))

    user.type("C", "50")
    user.click((0, -1.5))
    assert (window.model.C, len(user.document)) == (50, len(MOONS) + 1)
    user.press(bar.buttons["reset_step"])
    assert (window.model.C, len(user.document), controls(user)) == (3, len(MOONS), ["C"])
    user.key(Key.Key_Z, CTRL)
    assert (window.model.C, len(user.document)) == (50, len(MOONS) + 1)

    press_in(user, user.control("C").slider, Key.Key_PageDown)
    assert bar.caption.toPlainText().endswith(f"Answer  Since {FORMULA}.")
    assert (bar.count.text(), window.model.C, bar.reveal.isVisible()) == ("1 / 3", 50, False)
    field = user.control("C").field
    field.setFocus()
    QTest.keyClicks(field, "7")  # half typed, and not for the next step
    press_in(user, field, Key.Key_PageDown)
    assert user.document.settings == LESSON.steps[1].document.settings
    assert (window.labs.options["labelling"], user.frame.playback.isVisible()) == (5, True)
    assert controls(user) == ["labelling", "kernel"]
    assert not any(part.isVisible() for part in (user.frame.heading, user.frame.prompt, user.frame.conclusion))
    user.press(bar.reveal)
    assert user.frame.conclusion.isVisible()
    user.press(user.frame.playback.forward)
    user.key(Key.Key_R, CTRL)
    assert window.labs.options["labelling"] == 5 and bar.reveal.isVisible()

    press_in(user, window.lab_list, Key.Key_PageDown)
    user.press(bar.buttons["next_step"])
    assert (bar.count.text(), controls(user), window.labs.options["length"]) == ("3 / 3", ["length"], 3)
    assert not bar.buttons["next_step"].isEnabled()
    press_in(user, user.frame.view.items, Key.Key_PageUp)
    assert bar.count.text() == "2 / 3"
    user.open_lab("margin")
    assert user.frame.heading.isVisible() and "hulls" in controls(user)
    assert user.questions == []


def test_a_lesson_loses_none_of_the_users_work(user, path, tmp_path, qtbot):
    window, own_path = user.window, tmp_path / "own.svmlab"
    save_document(from_example("moons"), own_path)
    window.opener.open(own_path)
    user.wait()
    user.click((0, -1.5))
    user.open_lab("structured", length=4)
    own, saved = user.document, own_path.read_bytes()

    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(path))])
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier))
    user.wait()
    assert window.windowTitle().startswith("Trial") and recent_files()[0] == path
    window.recovery.update_copy()
    qtbot.waitUntil(lambda: [len(load_document(p)) for p in (home() / "unsaved").glob("*.svmlab")] == [len(own)])
    user.will_name(tmp_path / "step.svmlab")
    user.key(Key.Key_S, CTRL)
    assert own_path.read_bytes() == saved and load_document(tmp_path / "step.svmlab").settings.C == 3

    window.player.go_to(2)
    user.press(window.lesson_bar.buttons["close_lesson"])
    assert user.document is own and user.store.undo_title == "Add point" and window.isWindowModified()
    assert (user.store.view_state.lab, window.labs.options["length"], user.questions) == ("structured", 4, [])
    assert not window.lesson_bar.isVisible()

    user.command("lesson_1")
    user.answer(QMessageBox.StandardButton.Cancel)
    for name in ("new", "quit"):
        user.command("reset_step")
        user.command(name)
        assert user.questions.pop() == "Save your changes to own.svmlab?" and user.document is own
    user.command("reset_step")
    window.close()
    (kept,) = (home() / "unsaved").glob("*.svmlab")
    assert np.array_equal(load_document(kept).points, own.points)


def test_a_window_opens_on_a_lesson_and_a_bad_one_changes_nothing(user, path, tmp_path):
    user.start(path)
    assert user.window.player.step.title == "<b>One</b>" and user.window.model.C == 3
    (tmp_path / "bad.svmlesson").write_bytes(path.read_bytes()[:300])
    user.window.opener.open(tmp_path / "bad.svmlesson")
    user.wait()
    assert "bad.svmlesson" in user.banner and user.window.player.lesson.title == "Trial"

    words = ("$" + "x^{" * 150 + "$ " + r"$\hspace{99999em}$ $\begin{x}$ $\\$ $_$ ") + "word " * 2000
    user.window.author.open(Lesson("Long", (Step("title " * 200, words, MOONS),)))
    user.wait()
    assert user.window.size().toTuple() == (1280, 720) and user.canvas.height() > 300
    assert user.window.lesson_bar.caption.verticalScrollBar().isVisible()
