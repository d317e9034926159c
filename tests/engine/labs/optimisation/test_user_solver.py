"""The user's own solver: the comparison is fair, every mistake is explained, and only a chosen file runs."""

import multiprocessing
import os
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.svm import SVC

from svmlab import SvmLabError
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs import LABS, run_lab
from svmlab.engine.labs.optimisation import race, size_sweep, solver_race
from svmlab.engine.runtime.user_solver import process
from svmlab.engine.runtime.user_solver.source import read_user_solver
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport

HEADER = "import numpy as np\ndef solve(X, y, lam):\n"
OVERLAP = from_example("overlap", 40, 0.6, kernel="linear", C=0.5)
TEXTBOOK = from_points([[0, 0], [2, 2], [2, 0], [3, 0]], [0, 0, 1, 1], kernel="linear", C=10)
PEGASOS = """
    rng, w = np.random.default_rng(0), np.zeros(X.shape[1])
    for t in range(1, 5001):
        i, eta = rng.integers(len(y)), 1 / (2 * lam * t)
        violated = y[i] * (X[i] @ w) < 1
        w *= 1 - 2 * lam * eta
        if violated:
            w += eta * y[i] * X[i]
        yield w, 0
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "lösung.py"


@pytest.fixture
def start(file, fork_server, monkeypatch):
    forking = SimpleNamespace(get_context=lambda _: fork_server)
    monkeypatch.setattr("svmlab.engine.runtime.worker_process.multiprocessing", forking)

    def start(source, document=OVERLAP, lab="solver-steps", **options):
        if source is not None:
            file.write_text(source, encoding="utf-8")
        options = LABS[lab].options({**LABS[lab].user_solver_options, **options})
        return run_lab(lab, document, options, Viewport.around(document.points, 90, 60), read_user_solver(file))

    yield start
    process.end_solver_process()


@pytest.fixture
def run(start):
    return lambda *arguments, **options: run_to_completion(start(*arguments, **options))


@pytest.fixture
def short_race(monkeypatch):
    monkeypatch.setattr("svmlab.engine.solvers.online.default_iterations", lambda *_: 500)
    monkeypatch.setattr("svmlab.engine.labs._finished", {})
    monkeypatch.setattr(race, "_USER_STEPS", 500)


def test_objectives_are_those_worked_by_hand_in_the_users_coordinates(run):
    result = run(
        HEADER + "    print(X.tolist(), y.tolist(), lam)\n    yield [0, 0], 0\n    yield (1, -1), -1", TEXTBOOK
    )
    mine = result.numbers()["my_solver"]
    assert mine["output"] == "[[0.0, 0.0], [2.0, 2.0], [2.0, 0.0], [3.0, 0.0]] [-1.0, -1.0, 1.0, 1.0] 0.0125\n"
    np.testing.assert_allclose([*mine["objective"], mine["optimum"]], [1, 2 / 80, 2 / 80])
    np.testing.assert_allclose([*mine["optimal_w"], mine["optimal_b"]], [1, -1, -1], atol=1e-7)
    np.testing.assert_allclose(result.numbers()["primal"], [40, 1])
    line = result.regions.boundary[np.isfinite(result.regions.boundary[:, 0])]
    np.testing.assert_allclose(line @ [1, -1], 1, atol=1e-6)
    assert mine["ending"] == "returned" and "X has shape (4, 2)" in result.conclusion()


def test_a_kernel_and_class_weights_are_set_aside_and_scaling_is_kept(run):
    document = from_example("moons", 60, C=2.0).with_settings(scale="standard", class_weight=(("A", 3.0),))
    X = document.scaling.apply(document.points)
    reference = SVC(kernel="linear", C=2.0, tol=1e-9).fit(X, document.labels)
    result = run(
        HEADER + f"    yield {reference.coef_[0].tolist()}, np.array({reference.intercept_.tolist()})", document
    )
    assert abs(result.run.suboptimality[-1]) < 1e-6
    assert all(words in result.conclusion() for words in ("linear kernel", "no class weights", "scaled features"))


def test_point_weights_are_set_aside_at_the_documents_lambda(run):
    mine = run(HEADER + "    yield X[0], 1", TEXTBOOK.reweighted(np.arange(4), [1, 3, 4, 0]))
    assert (mine.run.shape, mine.run.lam) == ((3, 2), pytest.approx(1 / 160)) and "equal weights" in mine.conclusion()
    assert "lam = 1/(2Cm) = 0.00625, with C = 10 and the total weight m = 8." in mine.conclusion()


def test_a_solver_without_a_bias_is_told_its_floor_and_reaches_it(run):
    shifted = from_points(OVERLAP.points + 1, OVERLAP.labels, kernel="linear", C=0.5)
    with_bias = run(HEADER + PEGASOS, shifted).run
    assert with_bias.needs_bias is False and "keeps b = 0" in with_bias.warning
    without = run(None, shifted.with_settings(fit_intercept=False)).run
    assert without.optimum == pytest.approx(with_bias.optimum_without_bias) and not without.warning
    assert 0 < without.suboptimality[-1] < 0.02 < with_bias.suboptimality[-1]
    assert len(np.unique(without.yielded.weights, axis=0)) > 300, "The solver yields one array, changed in place."
    biased = run(HEADER + "    yield X[0], 0.5", shifted.with_settings(fit_intercept=False)).run
    assert biased.needs_bias and "has no bias" in biased.warning


def test_the_template_is_endless_and_converges(run):
    result = run((files("svmlab.resources") / "solver_template.py").read_text(), OVERLAP.with_settings(max_iter=3000))
    assert result.steps[-1] == 3000 and result.run.yielded.ending == "step-limit" and not result.run.warning
    assert 0 < result.run.suboptimality[-1] < 0.01


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (HEADER + "    yield X[0], 1\n    w = 1 / 0", "lösung.py, line 4: `w = 1 / 0`\nZeroDivisionError"),
        (HEADER + "    yield np.linalg.inv(X), 1", "line 3: `yield np.linalg.inv(X), 1`\nLinAlgError"),
        ("x = 1\ndef solve(X, y, lam)\n", "line 2: `def solve(X, y, lam)`\nSyntaxError"),
        ("\nimport no_such_module", "line 2: `import no_such_module`\nModuleNotFoundError"),
        ("def train(): pass", "no function called solve"),
        ("def solve(X, y): yield", "must take the arguments (X, y, lam), not (X, y)"),
        (HEADER + "    return X[0], 0", "not a generator"),
        (HEADER + "    yield from ()", "ended without yielding"),
        (HEADER + "    yield X[0]", "line 3: `yield X[0]`\nStep 1 yielded one ndarray"),
        (HEADER + "    yield y, 0", "w has shape (40,). It must have shape (2,)"),
        (HEADER + "    yield X[0], None", "b must consist of real numbers"),
        (
            HEADER + "    yield X[0], 1\n    yield X[0] * np.nan, 1",
            "line 4: `yield X[0] * np.nan, 1`\nAt step 2, w is NaN",
        ),
        (HEADER + "    yield X[0], np.inf", "b has diverged"),
        ("import sys\nsys.exit(0)", "line 2: `sys.exit(0)`\nThe solver called exit()"),
        (HEADER + "    yield X[0], float(input())", "cannot read from the keyboard"),
        ("import os\nos._exit(0)", "process ended abruptly"),
        (
            "import faulthandler\nfaulthandler._sigsegv()",
            "line 2: `faulthandler._sigsegv()`\nThe solver's process ended",
        ),
    ],
)
def test_a_mistake_is_explained(run, source, message):
    result = run(source)
    assert message in result.user_solver_error() and len(result.optimal_boundary)
    assert result.steps == ([1] if "yield X[0], 1\n" in source else [])


def test_printing_and_changing_x_spoil_nothing(run):
    body = "    print('x' * 10**7)\n    X *= 0\n    y[:] = 1\n    yield [1, -1], -1"
    mine = run(HEADER + body, TEXTBOOK).run
    assert 20_000 < len(mine.yielded.output) < 21_000
    assert abs(mine.suboptimality[0]) < 1e-7 and "changed X or y" in mine.warning


def test_an_endless_loop_is_cancelled_at_once_or_stopped_with_its_line(start, run, file, monkeypatch):
    started = file.with_name("started")
    source = HEADER + f"    open({str(started)!r}, 'w').close()\n    while True: pass\n    yield"
    process.end_solver_process()
    others = set(multiprocessing.active_children())
    work = start(source)
    while not started.exists():
        next(work)
    assert set(multiprocessing.active_children()) - others
    work.close()
    assert not set(multiprocessing.active_children()) - others
    monkeypatch.setattr(process, "SILENCE_SECONDS", 1.0)
    assert "line 4: `while True: pass`\nThe solver ran for 1 s without yielding" in run(None).user_solver_error()


def test_an_endless_loop_keeps_the_steps_and_the_output_and_one_that_resists_is_killed(run, monkeypatch):
    monkeypatch.setattr(process, "SILENCE_SECONDS", 0.5)
    yielded = run(HEADER + "    yield X[0], 0\n    print('here')\n    while True: pass").run.yielded
    assert (yielded.numbers.tolist(), yielded.output) == ([1], "here\n") and "line 5" in yielded.error
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.3)
    error = run(HEADER + "    yield sum(range(10**15)), 0").user_solver_error()
    assert "line 3" in error and "0.5 s without yielding" in error


def test_an_edit_with_the_same_size_and_time_is_seen_in_the_file_and_in_its_modules(run, file):
    def edit(path, text):
        status = path.stat()
        path.write_text(text)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        return run(None).run

    helper, source = file.with_name("helper.py"), "from helper import B\n" + HEADER + "    yield X[0], B + 1"
    helper.write_text("B = 10")
    assert run(source).run.yielded.biases == [11]
    assert edit(file, source.replace("+ 1", "+ 2")).yielded.biases == [12]
    assert edit(helper, "B = 20").yielded.biases == [22]
    assert "helper.py, line 1: `B = B0`" in edit(helper, "B = B0").warning
    assert not file.with_name("__pycache__").exists()


def test_the_race_has_one_optimum_and_outlives_a_broken_solver(run, short_race):
    moons = from_example("moons", 40, C=1.0)
    result = run(HEADER + PEGASOS, moons, "solver-race")
    solvers, mine = result.numbers()["solvers"], result.numbers()["my_solver"]
    assert list(solvers) == ["smo", "qp", "pegasos", "ogd", "mine"] and result.linear
    reference = SVC(kernel="linear", tol=1e-9).fit(moons.points, moons.labels)
    hinge = np.maximum(0, 1 - (2 * moons.labels - 1) * reference.decision_function(moons.points)).mean()
    assert mine["optimum"] == pytest.approx(np.square(reference.coef_).sum() / 80 + hinge, rel=1e-6)
    assert solvers["smo"]["suboptimality"][-1] < 1e-6 and solvers["mine"]["iterations"][-1] == 500
    broken = run("1 / 0", moons, "solver-race")
    assert list(broken.curves) == ["smo", "qp", "pegasos", "ogd"] and "line 1" in broken.user_solver_error()
    assert broken.curves["smo"].seconds is result.curves["smo"].seconds, "An edit reruns only the user's solver."


def test_the_sweep_times_the_users_solver_too(run, short_race, monkeypatch):
    monkeypatch.setattr(solver_race, "sweep_sizes", lambda _: np.array([25.0, 50.0, 100.0]))
    for module in (race, size_sweep):
        monkeypatch.setattr(module, "SWEEP_SECONDS", 100)
    result = run(
        HEADER + PEGASOS, OVERLAP.with_settings(fit_intercept=False), "solver-race", page="sweep", accuracy=0.5
    )
    sweep = result.numbers()["sweep"]
    assert np.isfinite(sweep["seconds"]["mine"]).all() and "mine" in sweep["slopes"]
    assert result.readings()[-1].name == "My solver slope" and "optimum" in result.conclusion()


def test_no_option_can_name_code(file):
    file.write_text(f"open({str(file.with_name('ran'))!r}, 'w')")
    for lab in (LABS["solver-steps"], LABS["solver-race"]):
        for name in (*lab.options({}), "my_solver", "my-solver", "user_solver"):
            for value in (str(file), read_user_solver(file)):
                with pytest.raises(SvmLabError):
                    lab.options({name: value})
    options = LABS["solver-steps"].options({"solver": "mine"})
    result = run_to_completion(run_lab("solver-steps", OVERLAP, options, Viewport()))
    assert "No solver of your own is loaded" in result.user_solver_error() and not file.with_name("ran").exists()
