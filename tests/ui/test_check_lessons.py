import numpy as np
from PySide6.QtGui import QImage

from svmlab.engine.document.create import from_example
from svmlab.engine.document.lesson import Lesson, Step
from svmlab.engine.formats.lessons import bundled_lessons, save_lesson
from svmlab.ui.check_lessons import check_lesson, main

MOONS = from_example("moons").with_settings(C=3.0)


def test_check_lessons_names_a_step_that_its_lab_refuses(qtbot, tmp_path, capsys):
    steps = (Step("Sound", "", MOONS), Step("Refused", "", MOONS.removed(np.arange(len(MOONS))), "margin"))
    save_lesson(Lesson("Trial", steps), tmp_path / "a.svmlesson")
    assert main([str(tmp_path / "a.svmlesson"), "-o", str(tmp_path)]) == 1
    first, second = capsys.readouterr().out.splitlines()
    assert first == "Trial, step 1: ok" and second.startswith("Trial, step 2: The lab refuses")
    assert QImage(str(tmp_path / "1-02.png")).size().toTuple() == (1280, 720)


def test_every_bundled_step_plays_on_a_projector(user):
    window = user.window
    for _, load in bundled_lessons():
        lesson = load()
        for step, faults in zip(lesson.steps, check_lesson(window, lesson, previews=True), strict=True):
            assert faults == [], step.title
            assert window.isActiveWindow(), step.title  # or the clicker would be dead
            assert window.size().toTuple() == (1280, 720) and user.document is step.document
            assert "$" not in window.lesson_bar.caption.toPlainText(), step.title
    assert user.questions == []
