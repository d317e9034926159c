"""The online solvers against their textbook forms, written out plainly."""

import numpy as np
import pytest

from problems import blobs, fitted, posed, wave
from svmlab import SVC, SvmLabError
from svmlab.engine.solvers import SOLVERS, Budget
from svmlab.engine.solvers.ogd import radius_of
from svmlab.engine.solvers.online import best_bias
from svmlab.engine.solvers.stepping import SteppingBudget
from svmlab.engine.svm.setup import TrainingSetup


def problem_of(X, y, **values):
    return TrainingSetup(*posed(X, y, **values)).problem(0)[1]


def textbook(solver, X, y, regularisation, batches):
    """Every iterate, for points of mean square length 1."""
    w, path, projections = np.zeros(X.shape[1]), [], 0
    for t, rows in enumerate(batches, 1):
        size = 1 / (2 * regularisation * t) if solver == "pegasos" else 1 / np.sqrt(t)
        w = w - size * (2 * regularisation * w - (y[rows] * (y[rows] * (X[rows] @ w) < 1)) @ X[rows] / len(rows))
        if solver == "ogd" and 2 * regularisation * w @ w > 1:
            w, projections = w / np.sqrt(2 * regularisation * w @ w), projections + 1
        path.append(w)
    return np.array(path), projections


@pytest.mark.parametrize("solver", ["pegasos", "ogd"])
@pytest.mark.parametrize("kernel", ["linear", "poly(degree=1, gamma=1, coef0=0)"])
@pytest.mark.parametrize(("regularisation", "batch"), [(0.45, 1), (0.01, 1), (0.2, 4)])
def test_each_iterate_is_the_textbook_one(solver, kernel, regularisation, batch):
    X, labels = blobs(0, 50, features=3, apart=2)
    X[::7] *= 3
    X /= np.sqrt(np.square(X).sum(axis=1).mean())
    problem = problem_of(X, labels, kernel=kernel, C=1 / (2 * regularisation * 50), fit_intercept=False)
    run = list(SOLVERS[solver].solve(problem, None, Budget(max_iter=1200, batch_size=batch, stride=1)))
    steps = [each.step for each in run[:-1]]
    path, projections = textbook(solver, X, problem.y, regularisation, [step.rows for step in steps])
    np.testing.assert_allclose([step.after.coef @ X for step in steps], path, atol=1e-9)
    np.testing.assert_allclose(run[-1].coef @ X, np.average(path, axis=0, weights=np.arange(1, 1201)), atol=1e-9)
    assert sum(step.projection < 1 for step in steps) == projections
    for step in steps:
        told = step.projection * ((1 - step.rate) * step.before.coef @ X + step.pushes @ X[step.rows])
        np.testing.assert_allclose(told, step.after.coef @ X, atol=1e-9)


@pytest.mark.parametrize("kernel", ["linear", "poly(degree=1, gamma=1, coef0=0)"])
def test_ogd_is_projected_on_a_ball_that_holds_the_optimum(kernel):
    X, y = blobs(0, 50, apart=2)
    X[::5] *= 5
    problem = problem_of(X / np.sqrt(np.square(X).sum(axis=1).mean()), y, kernel=kernel, C=0.03)
    gram, hits = problem.kernel.gram(problem.X, problem.X), 0
    for seed in range(40):
        for each in list(SOLVERS["ogd"].solve(problem, None, Budget(max_iter=5, stride=1, seed=seed)))[:-1]:
            length = np.sqrt(each.step.after.coef @ gram @ each.step.after.coef)
            assert length <= radius_of(problem) * (1 + 1e-12)
            hits += each.step.projection < 1
            assert each.step.projection == 1 or length == pytest.approx(radius_of(problem))
    assert hits > 5
    for data, task in ((blobs(1), "classify"), (wave(1), "regress")):
        for C in (1e-3, 1, 1e3):
            fit = fitted(*data, kernel=kernel, task=task, C=C)
            assert 2 * fit.model.outcome.penalty <= radius_of(fit.binary_fits[0].problem) ** 2


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    ("data", "values"),
    [
        (blobs(1, 100), {"batch_size": 16}),
        (blobs(1, 100), {"class_weight": {0: 4}}),
        (blobs(1, 100), {"fit_intercept": False, "C": 1e-3}),
        (blobs(3, 2100), {"C": 0.1}),
        ((wave(2, 100)[0], wave(2, 100)[1] * 100 + 1000), {"task": "regress", "C": 100}),
    ],
)
def test_ogd_aims_at_the_same_objective(kernel, data, values):
    exact, online = (fitted(*data, kernel=kernel, solver=name, **values).model.outcome for name in ("auto", "ogd"))
    assert 0 <= online.primal / exact.primal - 1 < 0.02


def test_ogd_does_not_depend_on_the_units():
    X, y = blobs(0)
    small, large = (SVC(solver="ogd", kernel="linear", C=s**-2, max_iter=999).fit(X * s, y) for s in (1, 1024))
    np.testing.assert_allclose(small.coef_, large.coef_ * 1024)


def test_ogd_declines_a_hard_margin():
    with pytest.raises(SvmLabError, match="finite C"):
        fitted(*blobs(0, apart=5), solver="ogd", hard_margin=True)


def test_a_stream_is_taken_in_order():
    budget = SteppingBudget(max_iter=60, growth=0, explained=True, in_order=True)
    run = list(SOLVERS["pegasos"].solve(problem_of(*blobs(0)), None, budget))
    assert [each.step.rows.tolist() for each in run[:-1]] == [[row] for row in range(60)]


@pytest.mark.parametrize("values", [{}, {"class_weight": {0: 2.5}}, {"task": "regress"}], ids=str)
def test_no_bias_is_better_than_the_best(values):
    problem = problem_of(*(wave if "task" in values else blobs)(0, 31), **values)
    scores = np.random.default_rng(0).normal(size=31)
    least = min(problem.cost @ problem.losses(scores + bias) for bias in np.linspace(-6, 6, 2001))
    assert problem.cost @ problem.losses(scores + best_bias(problem, scores)) <= least + 1e-12
