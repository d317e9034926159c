import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from lesson_claims.runs import Run

from support import TESTS
from svmlab import SvmLabError
from svmlab.engine.document.create import from_points
from svmlab.engine.document.goal import Condition
from svmlab.engine.document.lesson import Lesson, Step, StepState
from svmlab.engine.document.saved_view import ALL_PLOTS, SavedView, from_stored_view, to_stored_view
from svmlab.engine.formats.documents import load_document, to_stored_document
from svmlab.engine.formats.lessons import is_lesson, load_lesson, save_lesson

FROZEN = TESTS / "frozen" / "lessons" / "three-points-1.svmlesson"
FROZEN_2 = TESTS / "frozen" / "lessons" / "answers-2.svmlesson"
TABLE = TESTS / "frozen" / "documents" / "table-1.svmlab"


def test_the_frozen_lesson_still_opens():
    lesson = load_lesson(FROZEN)
    margin, shattering = lesson.steps
    assert (lesson.title, margin.caption) == ("Three points", r"Its width is $2/\Vert w \Vert$.")
    assert (margin.question, margin.answer, margin.controls) == ("How wide?", "2", ("C",))
    assert (margin.view.layers, shattering.view.layers) == ({"boundary", "margins"}, None)
    assert shattering.view.options == {"family": "lines", "labelling": 4, "least_margin": 0.25}
    assert (margin.view.shown_plot, shattering.view.shown_plot) == (None, ALL_PLOTS)
    assert Run(margin).read("margin_width") == pytest.approx(2) and Run(shattering)["separable"] == 8


def test_the_frozen_lesson_of_version_2_still_opens():
    margin, shattering = load_lesson(FROZEN_2).steps
    layers = frozenset({"boundary", "margins"})
    assert margin.view == SavedView(zoom=(-1, 4, -1, 3), layers=layers, convention="sum", solution_hidden=True)
    assert margin.goal == (Condition("margin_width", ">=", 2), Condition("training_error", "<", 0.1))
    assert [each.met for each in Run(margin).answer.check_goal()] == [True, True]
    assert (margin.answer_state.document.settings.C, margin.answer_state.pinned.settings.C) == (5, 0.01)
    assert shattering.plays and shattering.answer_state.document is shattering.document
    assert (shattering.view.shown_plot, shattering.view.hidden_curves) == (None, {"growth"})
    assert [Run(shattering).check_goal()[0].actual, Run(shattering).answer.check_goal()[0].actual] == [2, 8]


def test_a_stored_view_keeps_what_is_valid():
    view = SavedView(lab="path", options={"factor": 0.5}, zoom=(0, 1, 2, 3), hidden_curves=frozenset("ba"))
    assert from_stored_view(json.loads(json.dumps(to_stored_view(view)))) == view
    assert from_stored_view({"lab": 3, "zoom": [1, 0, 0, 1], "new": 1, "shown_plot": "x"}) == SavedView(shown_plot="x")
    assert from_stored_view(None) == from_stored_view([1]) == SavedView()


def test_a_saved_lesson_comes_back_whole(tmp_path):
    options = {"x1": np.float64(0.1) + 0.2, "y1": None, "reveal": np.True_}
    goal = (Condition("errors", "=", 0.1 + 0.2, "lab", "<b>", percent=True),)
    steps = (
        Step('A "table"', "Two\nlines of λ, \\$ and %s", load_document(TABLE), SavedView(layers=frozenset())),
        Step("", "", from_points(), SavedView(lab="margin", options=options), controls=("C",), plays=True, goal=goal),
    )
    save_lesson(Lesson("Ωmega", steps), path := tmp_path / "no suffix")
    lesson = load_lesson(path)
    assert lesson.title == "Ωmega" and is_lesson(path) and is_lesson("a.SVMLESSON") and not is_lesson(TABLE)
    for step, loaded in zip(steps, lesson.steps, strict=True):
        assert replace(loaded, document=step.document) == step
        assert msgspec.json.encode(to_stored_document(loaded.document)) == msgspec.json.encode(
            to_stored_document(step.document)
        )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', "a.svmlesson was saved by a newer SVM Lab"),
        ('"version":1', '"version":99', "Step 1 of a.svmlesson was saved by a newer SVM Lab"),
        ('"shattering"', '"juggling"', "Step 2 of a.svmlesson.*no lab called 'juggling'. Choose from"),
        ('"family"', '"kin"', "Step 2 .*no option 'kin'. It has"),
        ('"lines"', '"arcs"', "Step 2 .*family must be one of"),
        ('"lab": "shattering",', "", "Step 2 .*options but no lab"),
        ('"question"', '"qestion"', "damaged.*unknown field `qestion`"),
        ('"labels":[0,1,1]', '"labels":[0,1,7]', "Step 1 of a.svmlesson is damaged.*a label"),
        ('"steps": [', '"steps": [], "rest": [', "it has no steps"),
        ("\n ]\n}", "", "damaged"),
        ("svmlab-lesson", "svmlab-document", "not an SVM Lab lesson. It is a document"),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, message):
    (path := tmp_path / "a.svmlesson").write_text(FROZEN.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(SvmLabError, match=message):
        load_lesson(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"margin_width"', '"__import__"', "no quantity '__import__'; it has test_error"),
        ('">="', '"in"', "Invalid enum value 'in'.*relation"),
        ("[-1.0,4.0,", "[4.0,-1.0,", "zoom should be left, right"),
        ('"least_margin":0.0', '"least_margin":-1', r"Step 2 of a.svmlesson \(its answer\).*least_margin must be"),
        ('"answer_state": {', '"answer_state": {"zom":1,', "unknown field `zom`"),
    ],
)
def test_a_fault_in_a_goal_or_an_answer_is_named(tmp_path, old, new, message):
    (path := tmp_path / "a.svmlesson").write_text(FROZEN_2.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(SvmLabError, match=message):
        load_lesson(path)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ((), "needs a step"),
        ((Step("", "", from_points(), SavedView(lab="margin", options={"x1": np.nan})),), "Step 1 .*x1 must be"),
        ((Step("", "", from_points(), answer_state=StepState(from_points(), SavedView(lab="?"))),), "its answer"),
        ((Step("", "", from_points(), goal=(Condition("points", "<", 3),) * 5),), "more than 4 conditions"),
        ((Step("", "half of a pair: \ud83d", from_points()),), "broken character"),
    ],
)
def test_a_lesson_that_would_not_open_leaves_the_old_file_alone(tmp_path, steps, message):
    (path := tmp_path / "a.svmlesson").write_bytes(FROZEN.read_bytes())
    with pytest.raises(SvmLabError, match=message):
        save_lesson(Lesson("", steps), path)
    assert path.read_bytes() == FROZEN.read_bytes()


def test_a_mutated_lesson_runs_and_saves_or_is_refused(tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "a.svmlesson"
    oddities = [None, -1, 0, 3, 2**70, 1e308, -0.5, "", "margin", "gaussian", "$", [], {}, [[]], ["C"], True]
    opened = 0
    for index in range(500):
        tree = json.loads((FROZEN if index % 2 else FROZEN_2).read_bytes())
        node = tree if random.random() < 0.1 else tree["steps"]
        while True:
            key = random.choice(list(node)) if isinstance(node, dict) else random.integers(len(node))
            if not (isinstance(node[key], dict | list) and node[key] and random.random() < 0.85):
                break
            node = node[key]
        node[key] = oddities[random.integers(len(oddities))]
        content = bytearray(json.dumps(tree).encode())
        if random.random() < 0.2:
            content[random.integers(len(content))] = random.integers(256)
        path.write_bytes(content)
        try:
            lesson = load_lesson(path)
            shown = [Run(step).result.readings() if step.view.lab else Run(step).scene for step in lesson.steps]
        except SvmLabError:
            continue
        save_lesson(lesson, path)
        assert len(load_lesson(path).steps) == len(shown)
        opened += 1
    assert 30 < opened < 300
