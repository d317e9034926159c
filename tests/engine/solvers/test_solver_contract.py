"""What every registered solver promises."""

import itertools

import numpy as np
import pytest

from problems import blobs, fitted, notices, posed, wave
from svmlab import SvmLabError
from svmlab.engine.solvers import SOLVERS, Budget
from svmlab.engine.svm.setup import TrainingSetup
from svmlab.engine.svm.train import train_stepwise
from svmlab.engine.svm.validation import prediction_error

pytestmark = pytest.mark.parametrize("solver", SOLVERS)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(("task", "data"), [("classify", blobs), ("regress", wave)])
def test_it_nears_the_optimum_repeatably_and_claims_only_what_it_proved(solver, kernel, task, data):
    X, y = data(0)
    kept = X.copy()
    fit, again = (fitted(X, y, task=task, kernel=kernel, solver=solver) for _ in range(2))
    outcome = fit.model.outcome
    best = fitted(X, y, task=task, kernel=kernel).model.outcome.primal
    assert best * (1 - 1e-9) <= outcome.primal <= best * 1.02
    assert np.isnan(outcome.gap) if SOLVERS[solver].online else outcome.converged and outcome.gap < 1e-3
    assert outcome.iterations > 0
    np.testing.assert_allclose(fit.decision_values, fit.model.decision_values(X), atol=1e-9)
    assert np.array_equal(again.model.coef, fit.model.coef) and np.array_equal(X, kept)


def test_it_stops_at_max_iter(solver):
    fit = fitted(*blobs(0), solver=solver, max_iter=3)
    assert fit.model.outcome.iterations == 3 and not fit.model.outcome.converged
    assert np.isfinite(fit.decision_values).all()
    assert SOLVERS[solver].online or "unconverged" in notices(fit)


def test_its_iterates_are_snapshots(solver):
    _, problem = TrainingSetup(*posed(*blobs(0), solver=solver)).problem(0)
    steps = SOLVERS[solver].solve(problem, None, Budget(max_iter=200, stride=1))
    seen = [(iterate, iterate.coef.copy()) for iterate in steps]
    assert len(seen) > 1 and all(np.array_equal(iterate.coef, coef) for iterate, coef in seen)
    counts = [iterate.iterations for iterate, _ in seen]
    assert counts == sorted(counts)


def test_it_can_be_previewed_and_cancelled_part_way(solver):
    X, y = blobs(0, 700)
    work = train_stepwise(*posed(X, y, solver=solver, C=1e5, gamma=3))
    previews = [progress.preview() for progress in itertools.islice(work, 3)]
    work.close()
    assert len(previews) == 3
    assert all(np.isfinite(fit.model.decision_values(X)).all() for fit in previews)
    assert not any(fit.binary_fits[0].solution.converged for fit in previews)


@pytest.mark.parametrize("strategy", ["ovo", "ovr", "ecoc"])
def test_it_serves_every_way_of_combining_classes(solver, strategy):
    X = np.repeat([[0, 0], [4, 0], [0, 4], [4, 4]], 8, axis=0) + blobs(0, 32)[0] / 4
    fit = fitted(X, np.repeat(list("abcd"), 8), solver=solver, multiclass=strategy, max_iter=5000)
    assert prediction_error(fit.model, fit.sample) == 0


@pytest.mark.parametrize("kernel", ["linear", "poly(degree=20, gamma=1)", "rbf"])
@pytest.mark.parametrize(("size", "C"), [(1e70, 1e100), (1e-150, 1e100), (1e3, 1e100), (1e70, 1e-300)])
def test_it_never_returns_a_non_finite_model(solver, kernel, size, C):
    X, y = blobs(0, 12)
    try:
        model = fitted(X * size, y, solver=solver, kernel=kernel, C=C, max_iter=2000).model
    except SvmLabError as error:
        assert "overflow" in str(error)
    else:
        assert np.isfinite(model.decision_values(X * size)).all() and np.isfinite(model.outcome.primal)
