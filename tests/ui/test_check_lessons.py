import numpy as np
from PySide6.QtGui import QImage

from svmlab.engine.document.create import from_example
from svmlab.engine.document.goal import Condition
from svmlab.engine.document.lesson import Lesson, Step, StepState
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.formats.lessons import bundled_lessons, save_lesson
from svmlab.ui.check_lessons import check_lesson, main

MOONS = from_example("moons").with_settings(C=3.0)


def test_check_lessons_names_a_refused_step_and_a_faulty_goal(qtbot, tmp_path, capsys):
    steps = (
        Step("Sound", "", MOONS),
        Step("Refused", "", MOONS.removed(np.arange(len(MOONS))), SavedView(lab="margin")),
        Step("Met", "", MOONS, goal=(Condition("points", ">", 5),), answer_state=StepState(from_example("moons", 4))),
    )
    save_lesson(Lesson("Trial", steps), tmp_path / "a.svmlesson")
    assert main([str(tmp_path / "a.svmlesson"), "-o", str(tmp_path)]) == 1
    first, second, start, answer = capsys.readouterr().out.splitlines()
    assert first.startswith("Trial, step 1: ok") and second.startswith("Trial, step 2: The lab refuses")
    assert "step 3: Its goal is met from the start" in start and "step 3, answer: Its answer does not meet" in answer
    assert QImage(str(tmp_path / "1-03-answer.png")).size().toTuple() == (1280, 720)


def test_every_bundled_lesson_plays_on_a_projector_by_page_down_alone(user):
    window = user.window
    for _, load in bundled_lessons():
        lesson, stages = load(), []
        for index, stage, _, faults in check_lesson(window, lesson, previews=True):
            step = lesson.steps[index]
            state = step.answer_state if stage == "answer" and step.answer_state else step.start
            assert faults == [], step.title
            assert window.isActiveWindow(), step.title  # or the clicker would be dead
            assert window.size().toTuple() == (1280, 720) and user.document is state.document
            assert "$" not in window.lesson_bar.caption.toPlainText(), step.title
            if user.frame is not None and state.view.shown_plot:
                tab, _, enlarged = state.view.shown_plot.partition(":")
                assert user.frame.view.shown_page == tab, step.title
                assert (user.frame.view.page_area.enlarged is not None) == bool(enlarged), step.title
            stages.append(stage)
        assert len(stages) == sum(1 + step.plays + step.has_answer for step in lesson.steps)
    assert user.questions == []
