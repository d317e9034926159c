import numpy as np
import pytest

from problems import blobs, fitted, wave
from support import numbers, shared
from svmlab import SvmLabError


def excess(X, y, online=None, **values):
    """How far PEGASOS's primal objective is above the exact one, as a share of it."""
    best = fitted(X, y, **values).model.outcome.primal
    return fitted(X, y, solver="pegasos", **values, **(online or {})).model.outcome.primal / best - 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_default_budget_is_within_two_percent_on_the_mixture(kernel, seed):
    X, y = numbers(shared("data/esl_mixture.csv"))
    assert 0 <= excess(X, y, kernel=kernel, gamma=1, random_state=seed) < 0.02


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    "values", [{"batch_size": 16}, {"batch_size": 500}, {"class_weight": {0: 4}}, {"fit_intercept": False}], ids=str
)
def test_it_aims_at_the_same_objective(kernel, values):
    X, y = blobs(1, 100)
    assert 0 <= excess(X + 1, y, kernel=kernel, **values) < 0.02


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("epsilon", [0, 0.2])
def test_regression_far_from_zero(kernel, epsilon):
    X, y = wave(2, 100)
    assert 0 <= excess(X, y + 1000, kernel=kernel, task="regress", epsilon=epsilon) < 0.02


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_more_points_than_one_kernel_matrix_holds(kernel):
    assert 0 <= excess(*blobs(3, 2100), kernel=kernel, C=0.1) < 0.02


def test_the_seed_chooses_the_draws():
    first, second = (fitted(*blobs(0), solver="pegasos", max_iter=100, random_state=seed) for seed in (1, 2))
    assert not np.allclose(first.decision_values, second.decision_values)


def test_it_declines_a_hard_margin():
    with pytest.raises(SvmLabError, match="finite C"):
        fitted(*blobs(0, apart=5), solver="pegasos", hard_margin=True)
