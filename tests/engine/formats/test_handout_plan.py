"""The sliders of a handout, its size, and what a student's copy withholds."""

import json
from dataclasses import replace

import pytest

from svmlab.cli import main
from svmlab.engine.document.create import from_example, from_model, from_points
from svmlab.engine.document.lesson import Lesson, Step, StepState
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.document.student_copy import student_copy
from svmlab.engine.formats.handout.frames import FigureText, Filmstrip, PageFrame, Panel, within_budget
from svmlab.engine.formats.handout.plan import plan_handout
from svmlab.engine.formats.handout.readings import point_readings
from svmlab.engine.formats.handout.sliders import coarse_to_fine, find_slider
from svmlab.engine.formats.lessons import BUNDLED, bundled_lessons, load_lesson, save_lesson
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.readout import Reading
from svmlab.engine.svm.train import train_stepwise

POINTS = from_example("overlap", 20, C=1, gamma=1)
HIDDEN = SavedView(solution_hidden=True, layers=frozenset({"grid"}))


def step(view=None, document=POINTS, **details):
    return Step("Title", "Caption", document, view or SavedView(), **details)


def answer_with(**settings):
    return StepState(POINTS.with_settings(**settings))


def planned(*steps, for_student=True):
    return plan_handout(Lesson("Lesson", steps), for_student=for_student, with_sliders=True)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (step(controls=("kernel", "C")), "C"),
        (step(controls=("C", "lambda", "convention")), "C"),
        (step(controls=("gamma", "C")), None),
        (step(controls=("gamma", "C"), answer_state=answer_with(gamma=9)), "gamma"),
        (step(controls=("C",), document=POINTS.with_settings(hard_margin=True)), None),
        (step(controls=("no such control",)), None),
        (step(controls=("noise",)), "noise"),
        (step(controls=("noise",), document=from_points([(0, 0), (1, 1)], [0, 1])), None),
        (step(HIDDEN, controls=("C",)), None),
        (step(SavedView(lab="solver-steps"), controls=("C",), plays=True), "step"),
        (step(SavedView(lab="error-sources"), controls=("lambda",)), "lambda"),
    ],
)
def test_the_slider_is_the_sequence_that_plays_or_the_one_number(given, name):
    slider = find_slider(given)
    assert (slider and slider.parameter.name) == name


def test_a_slider_has_round_values_with_the_steps_own_and_its_answers():
    given = step(controls=("C",), answer_state=answer_with(C=300))
    assert find_slider(given).values(given, 1.0, None) == [
        *(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 300)
    ]
    degree = step(controls=("degree",))
    assert find_slider(degree).values(degree, 3.0, None) == list(range(1, 11))
    assert list(coarse_to_fine([1, 2, 3, 4, 5], 2)) == [2, 5, 1, 3, 4]


def test_the_largest_slider_is_thinned_to_the_budget_and_keeps_its_start_and_its_ends():
    def strip(count, size, start):
        panels = (Panel(bytes([index]) * size, "", (1, 1)) for index in range(count))
        return Filmstrip(tuple(PageFrame((p,), FigureText(), str(p.webp[0])) for p in panels), start)

    large, small = within_budget([strip(20, 100, 7), strip(10, 10, 0)], budget=1000)
    assert large.size + small.size <= 1000 and len(small.frames) == 10
    assert [large.frames[index].label for index in (0, large.start, -1)] == ["0", "7", "19"]
    assert 2 <= len(within_budget([strip(20, 100, 7)], budget=1)[0].frames) <= 5


def test_a_student_gets_no_slider_that_leads_to_the_answer():
    leading, free = step(controls=("C",), answer_state=answer_with(C=0.1)), step(controls=("C",), answer="Because.")
    plan = planned(leading, free)
    assert [each.slider is not None for each in plan.steps] == [False, True] and plan.notes[-1].endswith(": 1.")
    assert all(each.slider for each in planned(leading, free, for_student=False).steps)


def test_a_student_gets_no_reading_that_states_the_answer():
    readings = [Reading("Margin", "1.384"), Reading("Error", "9.0%"), Reading("Kept", "2 of 24"), Reading("n", "1,200")]
    asked = step(question="With 24 points, how wide?", answer="With 24 points $x_2^2$ gives 1.38, and 1200 others.")
    assert planned(asked).steps[0].withheld_names(readings) == {"Margin", "n"}
    assert planned(asked, for_student=False).steps[0].withheld_names(readings) == set()
    view = SavedView(lab="calibration", hidden_curves=frozenset({"training"}))
    unhiding = step(view, answer_state=StepState(POINTS, SavedView(lab="calibration")))
    assert len(planned(unhiding).steps[0].withheld_names(readings)) == len(readings)


def test_a_step_that_starts_from_an_answer_is_reported_and_has_no_readout():
    plan = planned(step(answer_state=answer_with(C=9)), step(document=POINTS.with_settings(C=9)))
    assert [(each.shows_readout, each.shows_conclusion) for each in plan.steps] == [(True, False), (False, False)]
    assert "Step 2" in plan.notes[0] and "step 1" in plan.notes[0]


def test_a_students_file_holds_no_hidden_solution_even_in_another_step(tmp_path):
    saved = from_model(run_to_completion(train_stepwise(POINTS.sample, POINTS.settings)).model)
    solving = replace(step(SavedView(lab="solution"), question="SECRET?"), caption="SECRET")
    lesson = Lesson("Lesson", (step(HIDDEN, saved, pinned=saved), step(HIDDEN), solving))
    save_lesson(lesson, tmp_path / "whole.svmlesson")
    copy, notes = student_copy(lesson)
    save_lesson(copy, tmp_path / "copy.svmlesson")
    whole, stripped = ((tmp_path / f"{name}.svmlesson").read_text(encoding="utf-8") for name in ("whole", "copy"))
    for secret in ("SECRET", "svmlab-model", "pinned", '"solution"'):
        assert secret in whole and secret not in stripped
    assert len(copy.steps) == 3 and notes == ["Step 3 shows the solution of step 2, so it is left out."]


def test_an_exercise_lists_its_points():
    document = from_points([(0, 0.5), (2, -1)], [0, 1])
    assert [each.value for each in point_readings(StepState(document, HIDDEN))] == [
        *("(0, 0.5), class A", "(2, −1), class B")
    ]
    assert point_readings(StepState(document)) == []


@pytest.mark.parametrize(("name", "entry"), [*zip(BUNDLED, bundled_lessons(), strict=True)], ids=list(BUNDLED))
def test_the_students_file_of_a_bundled_lesson_has_every_step_and_no_answer(name, entry, tmp_path):
    path, lesson = tmp_path / "copy.svmlesson", entry[1]()
    assert main(["handout", name, "-o", str(path), "--student"]) == 0
    stored = json.loads(path.read_bytes())
    assert not any(key.startswith("answer") for each in stored["steps"] for key in each)
    assert [each.title for each in load_lesson(path).steps] == [each.title for each in lesson.steps]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["mine.svmlesson", "-o", "./mine.svmlesson", "--student"], "would replace the input"),
        (["mine.svmlesson", "-o", "copy.svmlesson"], "Add --student"),
        (["mine.svmlesson", "-o", "copy.docx"], ".html, .pdf, .svmlesson"),
        (["mine.svmlesson", "-o", "absent/copy.html"], "no folder"),
        (["kernel", "-o", "copy.html"], "tour, capacity"),
    ],
)
def test_a_bad_command_line_is_refused_and_nothing_is_lost(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_lesson(Lesson("Lesson", (step(answer="Kept."),)), "mine.svmlesson")
    assert main(["handout", *words]) == 2 and message in capsys.readouterr().err
    assert load_lesson("mine.svmlesson").steps[0].answer == "Kept." and len(list(tmp_path.iterdir())) == 1
