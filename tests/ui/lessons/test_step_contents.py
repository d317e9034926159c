"""What a step keeps, what it hides, and what it cannot typeset."""

from xml.etree import ElementTree

import pytest
from driver import CTRL
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from support import TESTS
from svmlab.engine.document.lesson import Lesson, Step
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.document.student_copy import student_copy
from svmlab.engine.formats.lessons import load_lesson
from svmlab.ui.export.figure_dialog import FigureRequest
from svmlab.ui.formulas.formula import Formula
from svmlab.ui.theme import LIGHT
from worked_examples import FOUR_POINTS

Button = QMessageBox.StandardButton


def assert_pins_the_four_points(user):
    """Their boundary is x1 - x2 = 1."""
    x1, x2 = user.canvas.pinned_line[:2].T
    assert FOUR_POINTS.f(x1, x2) == pytest.approx(0, abs=0.01) and "C = ∞" in " ".join(user.canvas.legend.texts)


def test_a_recorded_step_keeps_its_pinned_model_and_its_form(user, tmp_path):
    user.show(FOUR_POINTS.document())
    user.key(Qt.Key.Key_K, CTRL)
    user.store.set("Soften", hard_margin=False, C=0.1)
    user.store.set_view_state(convention="pegasos")
    user.key(Qt.Key.Key_L, CTRL)
    user.key(Qt.Key.Key_K, CTRL)
    user.store.set_view_state(convention="mean")
    user.key(Qt.Key.Key_L, CTRL)
    user.will_name(path := tmp_path / "a.svmlesson")
    user.command("save_lesson")
    user.command("close_lesson")

    user.window.opener.open(path)
    user.wait()
    assert_pins_the_four_points(user)
    assert user.store.view_state.convention == "pegasos" and user.document.settings.C == 0.1
    user.key(Qt.Key.Key_PageDown)
    assert user.window.comparison.pinned is None and user.store.view_state.convention == "mean"


def test_the_users_own_pinned_model_comes_back_after_a_lesson(user):
    user.show(FOUR_POINTS.document())
    user.command("pin")
    user.store.set("Soften", hard_margin=False, C=0.1)
    other = user.document
    user.window.author.open(Lesson("Trial", (Step("Plain", "", other), Step("Pinned", "", other, pinned=other))))
    assert user.window.comparison.document is None
    user.command("next_step")
    user.command("close_lesson")
    assert_pins_the_four_points(user)


def test_the_frozen_lesson_with_a_pinned_model_still_opens(user):
    user.window.opener.open(TESTS / "frozen" / "lessons" / "pinned-1.svmlesson")
    user.wait()
    assert_pins_the_four_points(user)


def test_exports_hide_the_answer_while_the_window_does(user, tmp_path):
    step = Step("Guess", "", FOUR_POINTS.document(), SavedView(lab="losses"), question="Where?", answer="Here.")
    user.window.author.open(Lesson("Quiz", (step,)))
    user.wait()
    opening = "".join(user.result.conclusion().split())[:20]

    def figure_has_conclusion():
        user.will_name(path := tmp_path / "a.svg")
        user.window.exporter.ask_for_figure(False)
        user.window.exporter.dialog.hide()
        user.window.exporter.dialog.requested.emit(FigureRequest(".svg", (1000, 600)))
        user.wait()
        return opening in "".join("".join(ElementTree.parse(path).getroot().itertext()).split())

    def numbers_are_written():
        user.will_name(path := tmp_path / "a.csv")
        user.command("export_numbers")
        return path.exists()

    user.answer(Button.No)
    assert not figure_has_conclusion() and not numbers_are_written() and "give away" in user.questions.pop()
    user.key(Qt.Key.Key_PageDown)
    assert figure_has_conclusion() and numbers_are_written() and not user.questions
    user.window.author.open(student_copy(Lesson("Quiz", (step,)))[0])
    user.wait()
    assert user.result.conclusion() and not user.frame.conclusion.isVisible()


def test_a_deeply_nested_formula_is_shown_as_text(user):
    path = TESTS / "cases" / "faults" / "deep_formula.svmlesson"
    user.window.opener.open(path)
    user.wait()
    caption = load_lesson(path).steps[0].caption
    assert user.window.lesson_bar.caption.toPlainText() == caption

    shown, blank = Formula(LIGHT, caption.strip("$"), "x^x^x"), Formula(LIGHT)
    for formula in (shown, blank):
        formula.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)  # as in a figure
    assert shown.grab().toImage() != blank.grab().toImage()
