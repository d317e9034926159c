"""What every lab must do, whatever is on the canvas."""

import ast
import json
import pickle

import numpy as np
import pytest

from support import TESTS
from svmlab import SvmLabError
from svmlab.cli import main
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs import GROUPS, LABS, LabResult, run_lab
from svmlab.engine.labs.lab import to_builtins
from svmlab.engine.runtime.work import WorkRunner
from svmlab.engine.scene.field import Viewport

ON_THE_CANVAS = [name for name, lab in LABS.items() if lab.example is not None]
DOCS = "".join(page.read_text() for page in (TESTS.parent / "docs").rglob("*.md"))
SIX = [[0, 0], [1, 0], [0, 1], [3, 3], [4, 3], [3, 5]]
AWKWARD = {
    "empty": from_points(),
    "one class": from_points(SIX, [0] * 6),
    "two points": from_points(SIX[:2], [0, 1]),
    "three classes": from_example("three", 18),
    "regression": from_example("sinc", 12),
    "coincident": from_points([[1, 1]] * 10, [0, 1] * 5),
    "far away": from_points(np.add(SIX, 1e9), [0, 0, 0, 1, 1, 1], kernel="linear"),
    "hard margin": from_example("overlap", 12, noise=2.0, kernel="linear", hard_margin=True),
    "indefinite": from_example("moons", 12, kernel="sigmoid"),
    "squared loss": from_example("moons", 12, loss="squared"),
    "one feature": from_example("overlap", 12).with_columns((0, 0), False),
    "moved threshold": from_example("moons", 12, threshold=0.5),
    "many": from_example("moons", 5000),
}
SMALL_OPTIONS = {"folds": 2, "resamples": 10}
STEPS_BEFORE_PREVIEW = 40
MAX_STEPS = 5000


def outcome(name, document):
    """The result, or for a long run its preview. A lab that gives neither fails."""
    lab = LABS[name]
    options = lab.options({key: value for key, value in SMALL_OPTIONS.items() if key in lab.options({})})
    runner = WorkRunner(run_lab(name, document, options, Viewport.around(document.points, 120, 90)))
    # Small documents run to the end, unless that is long even for them.
    patience = STEPS_BEFORE_PREVIEW if len(document) > 100 else 15 * STEPS_BEFORE_PREVIEW
    for step, progress in enumerate(runner):
        assert step < MAX_STEPS, "It has neither finished nor given a preview."
        if step >= patience and progress.preview is not None and (preview := progress.preview()) is not None:
            return preview
    return runner.result


@pytest.mark.parametrize("title", AWKWARD)
@pytest.mark.parametrize("name", ON_THE_CANVAS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_it_works_or_says_why_not(name, title, monkeypatch):
    monkeypatch.setattr("svmlab.engine.solvers.online.default_iterations", lambda *_: 300)
    try:
        result = outcome(name, AWKWARD[title])
    except SvmLabError as error:
        message = str(error)
    else:
        result = pickle.loads(pickle.dumps(result))
        assert isinstance(result, LabResult)
        words = " ".join([result.conclusion(), *(reading.value for reading in result.readings())])
        assert words.strip() and "nan" not in words.split()
        assert json.loads(json.dumps(to_builtins(result.numbers())))
        return
    assert len(message) > 25 and message.endswith(".")
    assert title != "many" or name in ("shattering", "multiclass"), "Plain two-class data suits the other labs."


@pytest.mark.parametrize("name", LABS)
def test_it_runs_from_the_command_line_and_is_documented(name, capsys):
    lab = LABS[name]
    assert main(["lab", name]) == 0
    assert json.loads(capsys.readouterr().out)
    assert lab.formula and lab.group in GROUPS and f"pictures/{name}.png" in DOCS
    assert all(f"`{parameter.name}`" in DOCS and parameter.help for parameter in lab.parameters)


def strings_in_shifting_tests(source):
    """The strings in those tests that reach `shifted_and_scaled`, through any helpers and fixtures of their file."""
    nodes = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    uses = {
        node.name: {getattr(part, "id", None) or getattr(part, "arg", None) for part in ast.walk(node)}
        for node in nodes
    }
    shifting = {"shifted_and_scaled"}
    while more := {name for name, used in uses.items() if used & shifting} - shifting:
        shifting |= more
    tests = [node for node in nodes if node.name.startswith("test_") and node.name in shifting]
    return {part.value for test in tests for part in ast.walk(test) if isinstance(part, ast.Constant)}


def test_every_lab_is_tested_under_a_change_of_coordinates():
    files = (TESTS / "engine" / "labs").rglob("test_*_invariance.py")
    covered = set().union(*(strings_in_shifting_tests(file.read_text(encoding="utf-8")) for file in files))
    assert set(LABS) - covered == set(), "Name these labs in a test that uses shifted_and_scaled."


def test_a_lab_that_is_only_run_does_not_count_as_covered():
    source = """
def pair(): return shifted_and_scaled()
def test_one(pair): run("moved")
def test_two(): run("only-run")
"""
    assert strings_in_shifting_tests(source) == {"moved"}
