"""Each interior-point iterate, against cvxopt on the textbook dual with its own dense linear algebra."""

import numpy as np
import pytest
from cvxopt import matrix, solvers

from problems import tube
from svmlab.engine.kernels.linear import Linear
from svmlab.engine.solvers import SOLVERS, Budget, Problem


def plain_cvxopt(gram, signs, target, C, iterations):
    """Minimise 1/2 a'Qa - (signs target)'a from a = C/2. Returns a, and the multiplier of signs'a = 0."""
    count, Q = len(signs), gram * np.outer(signs, signs)
    alpha, bias = np.full(count, C / 2), target.mean()
    centred = target - bias
    multiplier = np.abs(centred).max() + np.abs(gram @ (signs * alpha) - centred).max()
    start = {"x": alpha, "s": np.tile(alpha, 2), "y": np.array([bias]), "z": np.full(2 * count, multiplier)}
    G, h = np.vstack([-np.eye(count), np.eye(count)]), np.repeat([0.0, C], count)
    result = solvers.qp(
        *map(matrix, (Q, -signs * target, G, h, signs[None, :], 0.0)),
        initvals={name: matrix(values) for name, values in start.items()},
        options={"maxiters": iterations, "show_progress": False, "abstol": 1e-14, "reltol": 1e-14},
    )
    return np.ravel(result["x"]), result["y"][0]


@pytest.mark.parametrize("epsilon", [None, 0.5])
def test_every_iterate_has_the_alphas_and_the_bias_of_plain_cvxopt(epsilon):
    random, C = np.random.default_rng(3), 0.5
    X = random.standard_normal((30, 2))
    noisy = X @ (1.0, 0.5) + 0.6 * random.standard_normal(30)
    y = np.where(noisy > 0.4, 1.0, -1.0) if epsilon is None else 3 * noisy + 20
    problem = Problem(Linear(), X, y, np.full(30, C), **tube(epsilon))
    points, signs, target = X, y, y
    if epsilon is not None:
        points, signs, target = np.tile(X, (2, 1)), np.repeat([1.0, -1.0], 30), np.append(y - epsilon, y + epsilon)

    *iterates, answer = (each for each in SOLVERS["qp"].solve(problem, None, Budget(stride=1)))
    iterates = [each for each in iterates if each.step is not None]
    assert len(iterates) >= 8
    for iterate in iterates:
        alpha, bias = plain_cvxopt(points @ points.T, signs, target, C, iterate.iterations)
        np.testing.assert_allclose(iterate.coef, (signs * alpha).reshape(-1, 30).sum(axis=0), atol=1e-5)
        assert iterate.bias == pytest.approx(bias, abs=1e-5)
    assert iterates[-1].bias == pytest.approx(answer.bias, abs=1e-5)

    *_, stopped = SOLVERS["qp"].solve(problem, None, Budget(max_iter=5))
    assert stopped.bias == pytest.approx(plain_cvxopt(points @ points.T, signs, target, C, 5)[1], abs=1e-5)
