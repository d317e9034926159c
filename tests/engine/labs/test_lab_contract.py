"""What every lab must do, whatever is on the canvas."""

import json
import pickle

import numpy as np
import pytest

from support import TESTS
from svmlab import SvmLabError
from svmlab.cli import main
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs import GROUPS, LABS, run_lab
from svmlab.engine.labs.lab import to_builtins
from svmlab.engine.scene.field import Viewport

ON_THE_CANVAS = [name for name, lab in LABS.items() if lab.example is not None]
DOCS = "".join(page.read_text() for page in (TESTS.parent / "docs").glob("labs/*.md"))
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
    "many": from_example("moons", 5000),
}


def outcome(name, document, most_steps):
    """The result, the refusal, or None for work that is still going on, and so can be cancelled."""
    try:
        work = run_lab(name, document, LABS[name].options({}), Viewport.around(document.points, 120, 90))
        for _ in range(most_steps):
            next(work)
    except StopIteration as stop:
        return stop.value
    except SvmLabError as error:
        return error
    return None


@pytest.mark.parametrize("name", ON_THE_CANVAS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_it_works_or_says_why_not(name):
    for title, document in AWKWARD.items():
        result = outcome(name, document, 40 if title == "many" else 600)
        if isinstance(result, SvmLabError):
            assert len(str(result)) > 25 and str(result).endswith("."), title
        elif result is not None:
            result = pickle.loads(pickle.dumps(result))
            words = " ".join([result.conclusion(), *(reading.value for reading in result.readings())])
            assert "nan" not in words.split() and json.dumps(to_builtins(result.numbers())), title


@pytest.mark.parametrize("name", LABS)
def test_it_runs_from_the_command_line_and_is_documented(name, capsys):
    lab = LABS[name]
    assert main(["lab", name]) == 0
    assert json.loads(capsys.readouterr().out)
    assert lab.group in GROUPS and f"pictures/{name}.png" in DOCS
    assert all(f"`{parameter.name}`" in DOCS and parameter.help for parameter in lab.parameters)
