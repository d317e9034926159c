import importlib
import re
import subprocess
import sys

import pytest
from lesson_claims.runs import Run

from support import TESTS
from svmlab.engine.document.lesson import caption_parts
from svmlab.engine.document.saved_view import ALL_PLOTS
from svmlab.engine.formats.lessons import BUNDLED, SUFFIX, bundled_lessons
from svmlab.engine.labs import LABS
from svmlab.engine.svm.setting_parameters import PARAMETERS
from svmlab.ui.canvas.layers import LAYERS
from svmlab.ui.formulas.typesetting import typeset

LESSONS = {stem: load() for stem, (_, load) in zip(BUNDLED, bundled_lessons(), strict=True)}
STEPS = [(stem, step) for stem, lesson in LESSONS.items() for step in lesson.steps]
NUMBER = re.compile(r"−?\d+(?:,\d{3})*(?:\.\d+)?%?")


def slug(step):
    return "_".join(re.findall("[a-z0-9]+", step.title.lower()))


def pieces(step, formulas):
    parts = (part for text in (step.caption, step.question, step.answer) for part in caption_parts(text))
    return [text for is_formula, text in parts if is_formula == formulas]


def views(step):
    return [state.view for state in (step.start, step.answer_state) if state is not None]


def written_like(number, value):
    """`value`, to as many places as the text `number` has."""
    places, percent = len(number.rstrip("%").partition(".")[2]), number.endswith("%")
    return f"{value:,.{places}{'%' if percent else 'f'}}".replace("-", "−")


@pytest.mark.parametrize(("stem", "step"), STEPS, ids=[f"{stem}-{slug(step)}" for stem, step in STEPS])
def test_a_step_opens_and_what_it_says_is_true(stem, step):
    run = Run(step)
    values = getattr(importlib.import_module(f"lesson_claims.{stem}"), slug(step))(run)
    values = () if values is None else values
    assert run.result.readings() if step.view.lab else run.model.outcome.converged
    numbers = NUMBER.findall(" ".join(pieces(step, formulas=False)))
    assert len(numbers) == len(values), "each number needs a check"
    assert numbers == [written_like(number, value) for number, value in zip(numbers, values, strict=True)]
    if step.goal:
        assert not all(each.met for each in run.check_goal()) and all(each.met for each in run.answer.check_goal())
    if step.plays:
        frames = list(run.result.sequence_values())
        assert run.options[LABS[run.lab].sequence_option] < frames[-1], "there is nothing left to play"


@pytest.mark.parametrize(
    ("stem", "title", "answer"),
    [("capacity", "Structural risk minimisation", "0.066"), ("tour", "Probabilities", "0.779")],
)
def test_the_readout_does_not_describe_a_curve_that_the_answer_reveals(stem, title, answer):
    step = next(step for step in LESSONS[stem].steps if step.title == title)
    result = Run(step).result
    before, after = (" ".join(each.value for each in result.shown_readings(view.hidden_curves)) for view in views(step))
    assert before and answer not in before and "Degree" not in before and answer in after


def test_each_lesson_has_a_goal_and_each_lab_step_one_plot():
    assert all(any(step.goal for step in lesson.steps) for lesson in LESSONS.values())
    for _, step in STEPS:
        for view in views(step):
            assert view.shown_plot != ALL_PLOTS, step.title


def test_the_lessons_visit_every_lab_under_the_menu_s_titles():
    assert {step.view.lab for _, step in STEPS} == {None, *LABS}
    assert [lesson.title for lesson in LESSONS.values()] == [title for title, _ in bundled_lessons()]


def test_each_step_is_brief_and_names_what_exists():
    workbench = {*PARAMETERS, "lambda", "convention", "size", "noise"}
    for _, step in STEPS:
        assert set(step.controls) <= workbench | set(LABS[step.view.lab].options({}) if step.view.lab else ()), (
            step.title
        )
        assert all((view.layers or set()) <= {layer.name for layer in LAYERS} for view in views(step)), step.title
        assert len(step.controls) <= 4 and bool(step.question) == bool(step.answer), step.title
        for text, most in ((step.caption, 200), (step.question, 92), (step.answer, 190)):
            assert len(re.sub("[$_^{}]", "", re.sub(r"\\[a-zA-Z]+ ?", "x", text))) <= most, step.title
        assert not re.search(r"[$\\]", "".join(pieces(step, formulas=False))), step.title
        assert all(b"<path" in typeset(latex, 15, "black") for latex in pieces(step, formulas=True)), step.title


def test_the_shipped_files_are_what_the_script_makes(tmp_path):
    subprocess.run([sys.executable, TESTS.parent / "scripts" / "make_lessons.py", tmp_path], check=True, timeout=100)
    shipped = TESTS.parent / "resources" / "lessons"
    assert {path.name for path in shipped.iterdir()} == {stem + SUFFIX for stem in BUNDLED}
    for path in shipped.iterdir():
        assert path.read_text("utf-8") == (tmp_path / path.name).read_text("utf-8"), "run scripts/make_lessons.py"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("", []),
        ("So $x^2$, and $y$", [(False, "So "), (True, "x^2"), (False, ", and "), (True, "y")]),
        ("$a$$b$", [(True, "a"), (True, "b")]),
        (r"\$x\$ is $\$5$", [(False, "$x$ is "), (True, r"\$5")]),
        ("From $5 to $6, or $7-$8", [(False, "From $5 to $6, or $7-$8")]),
        ("An open $x and a \\", [(False, "An open $x and a \\")]),
        ("$$", [(False, "$$")]),
        ("So $$x^2$$ and $$ y $$.", [(False, "So "), (True, "x^2"), (False, " and "), (True, "y"), (False, ".")]),
        ("$$ $$", [(False, "$$ $$")]),
        ("From $$5 to $$6", [(False, "From $$5 to $$6")]),
    ],
)
def test_formulas_lie_between_dollar_signs(text, parts):
    assert caption_parts(text) == parts
