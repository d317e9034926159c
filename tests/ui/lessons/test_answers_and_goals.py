"""Steps that play, answers with a picture of their own, and goals."""

import pytest
from driver import CTRL
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from support import TESTS
from svmlab.engine.document.create import from_example
from svmlab.engine.document.goal import Condition
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.formats.lessons import load_lesson
from svmlab.ui.lessons import autoplay

Key = Qt.Key


def goal_line(user):
    bar = user.window.lesson_bar.goal
    return [label.text() for label in (bar.verdict, *bar.conditions) if label.isVisible()]


def test_page_down_alone_gives_a_lesson_and_page_up_takes_each_stage_back(user, monkeypatch):
    monkeypatch.setattr(autoplay, "LONGEST_SECONDS", 0.3)
    window, bar = user.window, user.window.lesson_bar
    user.canvas.zoom(2)
    own_area = user.canvas.visible_area()
    window.opener.open(TESTS / "frozen" / "lessons" / "answers-2.svmlesson")
    user.wait()
    area = user.canvas.visible_area()
    assert area.left < -1 and area.right > 4 and (area.bottom, area.top) == pytest.approx((-1, 3))
    assert goal_line(user) == ["Goal", "? Margin width ≥ 2: hidden", "? Training error < 10%: hidden"]

    user.key(Key.Key_PageDown)
    assert window.model.C == 5 and user.canvas.fitted and window.comparison.pinned is not None
    assert bar.caption.toPlainText() == "Question  How wide?\nAnswer  2"
    assert goal_line(user) == ["Goal met", "✓ Margin width ≥ 2: now 2", "✓ Training error < 10%: now 0.0%"]
    user.store.set("Change C", C=4.0)
    assert not window.player.goal.met  # the model on screen is out of date
    user.wait()
    assert window.player.goal.met
    user.key(Key.Key_PageUp)
    assert window.model.C == 0.01 and user.store.view_state.solution_hidden and window.comparison.pinned is None
    assert not bar.buttons["previous_step"].isEnabled()

    user.key(Key.Key_PageDown)
    user.key(Key.Key_PageDown)
    assert (bar.reveal.text(), goal_line(user)) == ("Play", ["Goal", "✗ Separable labellings = 8: now 2"])
    user.key(Key.Key_PageDown)
    assert (window.labs.options["labelling"], bar.reveal.text()) == (8, "Show answer")
    frame = user.frame
    user.key(Key.Key_PageDown)
    assert user.frame is frame and goal_line(user)[0] == "Goal met" and not bar.buttons["next_step"].isEnabled()
    window.labs.set_options(least_margin=0.01)
    assert not window.player.goal.met
    user.key(Key.Key_PageUp)
    assert (window.labs.options["labelling"], bar.reveal.text(), bar.count.text()) == (1, "Play", "2 / 2")

    monkeypatch.setattr(autoplay, "LONGEST_SECONDS", 1000)
    QTest.keyClick(user.canvas, Key.Key_PageDown)
    assert bar.reveal.text() == "Skip to the end"
    user.key(Key.Key_PageDown)
    assert window.labs.options["labelling"] == 8 and window.player.hides_answer

    user.command("close_lesson")
    area = user.canvas.visible_area()
    assert (area.left, area.top) == pytest.approx((own_area.left, own_area.top), abs=0.02)


def test_an_answer_and_a_goal_are_recorded_retaken_and_removed(user, tmp_path):
    user.show(from_example("moons", 60, 0.4, gamma=100, C=1))
    user.key(Key.Key_L, CTRL)
    editor, player = user.window.lesson_commands.editor, user.window.player
    QTest.keyClicks(editor.texts["answer"], "Lower it.")
    user.press(editor.goal.add)
    user.press(editor.goal.add)
    row = editor.goal.rows[0]
    row.quantity.setFocus()
    QTest.keyClick(row.quantity, Key.Key_Home)
    for text in ("many", "15%"):
        row.value.selectAll()
        QTest.keyClicks(row.value, text)
        QTest.keyClick(row.value, Key.Key_Return)
        assert ("not a number" in editor.goal.problem.text()) == (text == "many")
    user.press(editor.goal.rows[1].remove)
    assert goal_line(user) == ["Goal", f"✗ Test error < 15%: now {user.readout['Test error']}"]

    for gamma in (2, 1):
        user.store.set("Change γ", gamma=gamma)
        user.press(editor.buttons["Record answer"])
    assert editor.buttons["Record answer"].text() == "Retake answer" and goal_line(user)[0] == "Goal met"
    user.key(Key.Key_PageUp)
    assert user.window.model.gamma == 100
    user.will_name(path := tmp_path / "a.svmlesson")
    user.command("save_lesson")
    (step,) = load_lesson(path).steps
    assert (step.goal, step.answer_state.document.settings.gamma) == ((Condition("test_error", "<", 0.15),), 1)

    user.press(editor.buttons["Remove picture"])
    user.key(Key.Key_PageDown)
    assert player.revealed and user.window.model.gamma == 100


def test_a_view_that_names_unknown_things_shows_the_rest(user):
    keeper, options = user.window.view_keeper, {"bins": 7, "gone": 1}
    keeper.restore(SavedView(lab="juggling", options=options, convention="odd", solution_hidden=True))
    assert keeper.capture() == SavedView(solution_hidden=True)
    keeper.restore(SavedView(lab="calibration", options=options, shown_plot="gone"))
    user.wait()
    assert user.frame.shows_view and keeper.capture().options["bins"] == 7


def test_page_down_goes_on_while_a_lab_that_should_play_is_still_computing(user, monkeypatch):
    window, bar = user.window, user.window.lesson_bar
    window.opener.open(TESTS / "frozen" / "lessons" / "answers-2.svmlesson")
    user.wait()
    window.player.go_to(1)
    user.wait()
    with monkeypatch.context() as patch:
        patch.setattr(type(window.labs), "busy", True)
        for label in ("Play", "Skip to the end", "Show answer"):
            assert bar.reveal.text() == label
            QTest.keyClick(user.canvas, Key.Key_PageDown)
        assert window.player.revealed
    user.wait()
