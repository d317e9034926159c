"""Loops that are not in numba's cache, or are damaged there."""

import json
import os
import runpy
import subprocess
import sys
import threading

import numba
import numpy as np
import pytest

import svmlab
from support import TESTS
from svmlab.engine.runtime import compiled, first_launch, loop_cache
from svmlab.engine.svm import warm_up

pytestmark = pytest.mark.skipif(not compiled.IS_KNOWN_NUMBA, reason="a newer numba compiles in its own way")

_LOOPS = """
import math
from svmlab.engine.runtime.compiled import compiled

@compiled
def _twice(value):
    return 2 * value

@compiled
def add_twice(values, amount, rounds):
    for _ in range(rounds):
        for i in range(len(values)):
            values[i] += _twice(amount)
    return values[0] > 0, 1 / amount, math.sqrt(amount)
"""


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Returns the loop as each new process would have it."""
    (tmp_path / "loops.py").write_text(_LOOPS)
    monkeypatch.setattr(loop_cache, "used_files", set())

    def launch():
        monkeypatch.setattr(first_launch, "_may_interpret", True)
        monkeypatch.setattr(first_launch, "_interpreted_seconds", 0.0)
        module = type(sys)("loops")
        monkeypatch.setitem(sys.modules, "loops", module)
        exec(compile(_LOOPS, tmp_path / "loops.py", "exec"), vars(module))
        return module.add_twice

    return launch


def test_a_short_call_is_interpreted_with_the_arithmetic_and_types_of_compiled_code(launch):
    loop, values = launch(), np.ones(3)
    assert [(type(each), each) for each in loop(values, 4.0, 2)] == [(bool, True), (float, 0.25), (float, 2.0)]
    assert values.tolist() == [17] * 3 and loop(values, 0.0, 1)[1] == np.inf and not loop.signatures


@pytest.mark.parametrize(("amount", "rounds"), [(1.0, 10**6), (-1.0, 1)], ids=["long", "raises in Python"])
def test_any_other_call_is_undone_announced_and_compiled(launch, monkeypatch, amount, rounds):
    monkeypatch.setattr(first_launch, "_CALL_SECONDS", 0.02)
    loop, values, notes = launch(), np.zeros(50), []
    with first_launch.announcing_compilation(lambda: notes.append(len(loop.signatures))):
        loop(values, amount, rounds)
    assert values.tolist() == [2 * amount * rounds] * 50 and notes == [0] and loop.signatures


def test_launches_that_have_interpreted_for_as_long_as_compiling_takes_compile(launch, monkeypatch):
    monkeypatch.setattr(first_launch, "_TICK_SECONDS", 1e-4)
    loop = launch()
    loop(np.zeros(100), 1.0, 1000)
    assert not loop.signatures
    monkeypatch.setattr(first_launch, "_ALL_PROCESSES_SECONDS", first_launch._interpreted_seconds / 2)
    loop = launch()
    loop(np.zeros(1), 1.0, 1)
    assert loop.signatures


def test_a_long_call_waits_for_the_other_compiler_and_then_loads_its_code(launch):
    loop, others, values = launch(), launch(), np.zeros(10**6)
    with first_launch.compiling_elsewhere():
        waiter = threading.Thread(target=loop, args=(values, 1.0, 1))
        waiter.start()
        while waiter.is_alive() and not first_launch.is_waiting_for_compiler():
            waiter.join(0.01)
        assert not values.any()
        others.compile(tuple(map(numba.typeof, (values, 1.0, 1))))
        waiter.join(60)
        assert (values == 2).all() and loop.stats.cache_hits and not loop.stats.cache_misses


def test_a_damaged_file_is_noticed_and_made_again(launch, monkeypatch, tmp_path):
    monkeypatch.setattr(warm_up, "_stamp", lambda: (tmp_path / "stamp", "sources"))
    launch()(np.zeros(10**6), 1.0, 1)
    (tmp_path / "stamp").write_text(json.dumps({"sources": list(map(str, loop_cache.used_files))}))
    (file,) = (each for each in loop_cache.used_files if "add_twice" in each.name)
    whole = file.read_bytes()
    assert not warm_up.needs_compiling()
    for damaged in (b"", whole[: len(whole) // 2], b"\xff" * 999, whole[:999] + bytes([whole[999] ^ 1]) + whole[1000:]):
        file.write_bytes(damaged)
        assert warm_up.needs_compiling()
        loop, values = launch(), np.zeros(10**6)
        loop(values, 1.0, 1)
        assert (values == 2).all() and loop.stats.cache_misses and not warm_up.needs_compiling()
    for damaged in (b"", b"\xff\xfe\xfd", b"[1]", b'{"sources": 1}'):
        (tmp_path / "stamp").write_bytes(damaged)
        assert warm_up.needs_compiling()


_FITS = """
import numpy as np, svmlab
def decisions():
    X = np.random.default_rng(0).normal(size=(40, 12))
    y = X[:, 0] * X[:, 1] > 0
    models = [svmlab.SVC(solver=name, C=5, tol=1e-11) for name in ("auto", "smo")]
    models += [svmlab.SVC(solver=name, max_iter=200) for name in ("pegasos", "ogd")]
    models += [svmlab.SVC(kernel="laplacian", fit_intercept=False), svmlab.SVC(loss="perceptron"), svmlab.NuSVC()]
    found = [model.fit(X[:, :2], y).decision_function(X[:, :2]) for model in models]
    return [*found, svmlab.SVC().fit(X, y).decision_function(X), svmlab.SVR().fit(X, X[:, 0]).predict(X)]
if __name__ == "__main__":
    from svmlab.cli import main
    np.save("found.npy", decisions())
    raise SystemExit(main(["train", DATA, "-o", "model.json"]))
"""


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_small_problems_get_the_same_models_from_an_empty_cache_without_compiling(tmp_path):
    script = tmp_path / "fits.py"
    script.write_text(f"DATA = {str(TESTS / 'cases' / 'overlap40.csv')!r}{_FITS}")
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    done = subprocess.run([sys.executable, script], cwd=tmp_path, env=empty, capture_output=True, text=True)
    assert done.returncode == 0 and "Compiling" not in done.stderr and not list(tmp_path.rglob("*.nbc"))
    assert svmlab.load(tmp_path / "model.json").duality_gap_ < 1e-9
    first_launch.stop_interpreting()
    expected = runpy.run_path(str(script))["decisions"]()
    np.testing.assert_allclose(np.load(tmp_path / "found.npy"), expected, rtol=0, atol=1e-9)
