"""Where cvxopt has no wheel it is not installed. QP then says why it is unavailable, and the rest works."""

import sys

import numpy as np
import pytest

import svmlab
from support import TESTS
from svmlab.cli import main
from svmlab.engine.base.errors import Remedy
from svmlab.engine.document.create import from_example
from svmlab.engine.labs import LABS, run_lab
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport
from svmlab.engine.scene.objective import solver_objections
from svmlab.engine.solvers import qp
from svmlab.engine.svm import warm_up

WHY = "QP needs the package cvxopt, which is not installed"
X = np.random.default_rng(0).normal(size=(20, 2))
y = X[:, 0] > 0


@pytest.fixture(autouse=True)
def without_cvxopt(monkeypatch):
    monkeypatch.setitem(sys.modules, "cvxopt", None)
    qp.unavailable.cache_clear()
    yield
    qp.unavailable.cache_clear()


def test_the_estimators_the_command_line_and_the_form_say_why(capsys):
    for model in (svmlab.SVC(solver="qp"), svmlab.NuSVC(solver="qp"), svmlab.SVR(solver="qp")):
        with pytest.raises(svmlab.SvmLabError, match=WHY) as caught:
            model.fit(X, y)
        assert caught.value.remedy is Remedy.USE_AUTO_SOLVER
    assert main(["train", str(TESTS / "cases" / "overlap40.csv"), "--solver", "qp"]) == 2
    assert WHY in capsys.readouterr().err
    objections = solver_objections(from_example("moons"))
    assert list(objections) == ["qp"] and WHY in objections["qp"]


def test_the_other_solvers_warm_up_and_train(monkeypatch):
    monkeypatch.setattr(warm_up, "_stamp", lambda: None)
    warm_up.load_loops.__wrapped__()
    run_to_completion(warm_up.compile_loops())
    assert svmlab.SVC(kernel="linear", C=np.inf).fit(X, y).score(X, y) == 1


def test_the_race_goes_on_without_qp_and_its_steps_are_refused():
    def run(name, **options):
        document = from_example("overlap", 20, kernel="linear")
        return run_to_completion(run_lab(name, document, LABS[name].options(options), Viewport()))

    result = run("solver-race")
    assert list(result.curves) == ["smo", "pegasos", "ogd"] and WHY in result.conclusion()
    with pytest.raises(svmlab.SvmLabError, match=WHY):
        run("solver-steps", solver="qp")


def test_the_lab_disables_the_choice_and_says_why(user):
    user.open_lab("solver-steps")
    choices = user.frame.form.controls["solver"].box.model()
    (disabled,) = (item for item in map(choices.item, range(choices.rowCount())) if not item.isEnabled())
    assert "nterior" in disabled.text() and "cvxopt" in disabled.toolTip()
