import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from lesson_claims.runs import Run

from support import TESTS
from svmlab import SvmLabError
from svmlab.engine.document.create import from_points
from svmlab.engine.document.lesson import Lesson, Step
from svmlab.engine.formats.documents import load_document, to_stored_document
from svmlab.engine.formats.lessons import is_lesson, load_lesson, save_lesson

FROZEN = TESTS / "frozen" / "lessons" / "three-points-1.svmlesson"
TABLE = TESTS / "frozen" / "documents" / "table-1.svmlab"


def test_the_frozen_lesson_still_opens():
    lesson = load_lesson(FROZEN)
    margin, shattering = lesson.steps
    assert (lesson.title, margin.caption) == ("Three points", r"Its width is $2/\Vert w \Vert$.")
    assert (margin.question, margin.answer, margin.controls) == ("How wide?", "2", ("C",))
    assert (margin.layers, shattering.layers) == ({"boundary", "margins"}, None)
    assert shattering.options == {"family": "lines", "labelling": 4, "least_margin": 0.25}
    assert Run(margin).read("Margin width") == 2 and Run(shattering)["separable"] == 8


def test_a_saved_lesson_comes_back_whole(tmp_path):
    steps = (
        Step('A "table"', "Two\nlines of λ, \\$ and %s", load_document(TABLE), layers=frozenset()),
        Step("", "", from_points(), "margin", {"x1": np.float64(0.1) + 0.2, "y1": None, "reveal": np.True_}, ("C",)),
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
        ('"version": 1', '"version": 2', "a.svmlesson was saved by a newer SVM Lab"),
        ('"version":1', '"version":2', "Step 1 of a.svmlesson was saved by a newer SVM Lab"),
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
    ("steps", "message"),
    [
        ((), "needs a step"),
        ((Step("", "", from_points(), "margin", {"x1": float("nan")}),), "Step 1 .*x1 must be"),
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
    for _ in range(500):
        tree = json.loads(FROZEN.read_bytes())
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
            shown = [Run(step).result.readings() if step.lab else Run(step).scene for step in lesson.steps]
        except SvmLabError:
            continue
        save_lesson(lesson, path)
        assert len(load_lesson(path).steps) == len(shown)
        opened += 1
    assert 30 < opened < 300
