"""Stepping a solver retraces its fit, and each step tells the truth about itself."""

from itertools import pairwise

import numpy as np
import pytest

from problems import blobs, fitted, posed, wave
from svmlab.engine.solvers import SOLVERS, Budget
from svmlab.engine.solvers.stepping import SteppingBudget
from svmlab.engine.svm.fit import BinaryFit
from svmlab.engine.svm.setup import TrainingSetup

CASES = [
    (blobs, {"kernel": "linear", "C": 10}),
    (blobs, {"kernel": "rbf", "C": 10, "class_weight": {0: 3}}),
    (blobs, {"kernel": "rbf", "fit_intercept": False, "batch_size": 3}),
    (wave, {"kernel": "rbf", "task": "regress"}),
]


def stepped(solver, data, budget=None, **values):
    setup = TrainingSetup(*posed(*data, solver=solver, **values))
    rows, problem = setup.problem(0)
    run = list(SOLVERS[solver].solve(problem, None, budget or setup.budget(stride=1)))
    return problem, run, setup.assemble([BinaryFit(rows=rows, problem=problem, solution=run[-1])]).model


@pytest.mark.parametrize("solver", ["smo", "qp", "pegasos", "ogd"])
@pytest.mark.parametrize(("data", "values"), CASES)
def test_stepping_to_the_end_gives_the_model_of_a_fit(solver, data, values):
    values = values | {"max_iter": 1500 if SOLVERS[solver].online else None}
    _, run, model = stepped(solver, data(1), **values)
    fit = fitted(*data(1), solver=solver, **values).model
    assert [each.iterations for each in run if each.step] == list(range(1, fit.outcome.iterations + 1))
    assert np.array_equal(model.support, fit.support)
    assert np.array_equal(model.coef, fit.coef) and np.array_equal(model.bias, fit.bias)


@pytest.mark.parametrize("solver", ["smo", "pegasos", "ogd"])
def test_pauses_that_thin_out_retrace_a_long_run(solver):
    values = {"kernel": "linear", "C": 100, "max_iter": 70_000}
    _, run, model = stepped(solver, blobs(1), SteppingBudget(max_iter=70_000, growth=0.1, explained=True), **values)
    assert run[-1].iterations > 2000 and len(run) < 200
    assert np.array_equal(model.coef, fitted(*blobs(1), solver=solver, **values).model.coef)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_smo_never_worsens_the_dual_and_moves_only_the_pair_that_it_names(kernel, bias):
    problem, run, _ = stepped("smo", blobs(2), kernel=kernel, C=5, fit_intercept=bias)
    gram, y = problem.kernel.gram(problem.X, problem.X), problem.y
    coefs = [np.zeros(len(y)), *(each.coef for each in run if each.step)]
    duals = np.array([y @ coef - coef @ gram @ coef / 2 for coef in coefs])
    assert len(duals) > 50 and (np.diff(duals) > 0).all()
    for (before, after), step in zip(pairwise(coefs), [each.step for each in run if each.step], strict=True):
        pair = step.variables
        assert len(pair) == 1 + bias and set(np.flatnonzero(after != before)) == set(pair)
        assert np.array_equal(step.before, before[pair]) and np.array_equal(step.after, after[pair])
        np.testing.assert_allclose(step.gradient, (y - gram @ before)[pair], atol=1e-9)
        np.testing.assert_allclose(step.gram, gram[np.ix_(pair, pair)], atol=1e-12)


def test_the_barrier_is_the_duality_gap_shared_among_the_bounds():
    problem, run, _ = stepped("qp", blobs(2), kernel="rbf", C=3, fit_intercept=False)
    steps = [each for each in run if each.step]
    assert all(late.step.previous_barrier == early.step.barrier for early, late in pairwise(steps))
    late = next(each for each in steps if each.step.barrier < 1e-4)
    penalty = late.coef @ late.scores / 2
    gap = penalty + problem.cost @ np.maximum(0, 1 - problem.y * late.scores) - (problem.y @ late.coef - penalty)
    assert 0.2 < gap / (2 * len(problem.y) * late.step.barrier) <= 1.01


@pytest.mark.parametrize("solver", ["pegasos", "ogd"])
def test_an_online_solver_shows_its_first_steps_unasked(solver):
    _, run, _ = stepped(solver, blobs(0, 50_000), Budget(max_iter=100), kernel="linear")
    assert [each.iterations for each in run] == [1, 2, 4, 8, 16, 32, 64, 100, 100]
    assert all(each.step is None for each in run)
    _, shorter, _ = stepped(solver, blobs(0, 50_000), Budget(max_iter=16), kernel="linear")
    assert np.array_equal(run[4].coef, shorter[-1].coef)
