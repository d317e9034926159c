"""The labs error-sources and more-data."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.svm import LinearSVC

from svmlab import SVC
from svmlab.engine.document.create import from_points
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.labs.optimisation import more_data, two_gaussians
from svmlab.engine.labs.optimisation.best_lambda import LAMBDAS, locate_minimum
from svmlab.engine.labs.optimisation.error_sources import SOURCES
from svmlab.engine.labs.optimisation.more_data import MoreDataResult, fit_shape, settling_time
from svmlab.engine.labs.optimisation.two_gaussians import expected_loss
from svmlab.engine.runtime.work import run_to_completion


def run(name, cache=None, **options):
    lab = LABS[name]
    return run_to_completion(
        lab.compute(LabInput(from_points(), lab.options(options), finished={} if cache is None else cache))
    )


@pytest.fixture(scope="module")
def errors():
    return run("error-sources", draws=8)


def test_the_closed_forms_agree_with_a_large_sample():
    w = np.array([0.9, -0.4, 0.2])
    X, y = two_gaussians.draw_sample(400_000, 3, 0, 0)
    assert expected_loss(w) == pytest.approx(np.maximum(0, 1 - y * (X @ w)).mean(), abs=0.003)
    X, y = more_data.draw_sample(10_000, 3, 0.1, 0, 0)
    assert more_data.true_error(w, 0.1) == pytest.approx(np.mean(y * (X @ w) < 0), abs=0.012)
    assert expected_loss(0 * w) == 1 and more_data.true_error(0 * w, 0.1) == 0.5


@pytest.mark.parametrize("regularisation", [0.001, 0.1, 3])
def test_the_ideal_predictor_is_the_best_in_any_direction(regularisation):
    best = minimize(lambda w: regularisation * w @ w + expected_loss(w), np.ones(3), tol=1e-10).x
    assert two_gaussians.approximation_error(regularisation) == pytest.approx(expected_loss(best), abs=1e-5)


def test_the_three_errors_sum_to_the_loss_of_the_fitted_model(errors):
    for draw, (approximation, estimation, optimisation, total) in enumerate(errors.draws):
        X, y = two_gaussians.draw_sample(40, 10, 0, draw)
        problem = {"C": 1 / (2 * 0.03 * 40), "fit_intercept": False}
        exact = LinearSVC(loss="hinge", tol=1e-10, max_iter=10**6, **problem).fit(X, y).coef_[0]
        early = SVC(kernel="linear", solver="pegasos", max_iter=50, random_state=draw, **problem).fit(X, y).coef_[0]
        assert approximation + estimation == pytest.approx(expected_loss(exact), abs=1e-6)
        assert approximation + estimation + optimisation == pytest.approx(expected_loss(early))
        assert total == pytest.approx(expected_loss(early))
    for curve in errors.numbers()["curves"].values():
        np.testing.assert_allclose(sum(curve[name]["mean"] for name in SOURCES), curve["total"]["mean"])


def test_each_error_answers_to_its_own_setting(errors):
    curves = errors.numbers()["curves"]
    assert (np.diff(curves["lambda"]["approximation"]["mean"]) > 0).all()
    for setting, source, unmoved in (
        ("size", "estimation", "approximation"),
        ("iterations", "optimisation", "estimation"),
    ):
        mean, spread = curves[setting][source]["mean"], curves[setting][source]["spread"]
        assert abs(mean[-1]) < mean[0] / 20 and spread[-1] < spread[0] / 5
        assert np.ptp(curves[setting][unmoved]["mean"]) < 1e-12


def test_the_best_lambda_falls_with_the_sample_size():
    result, losses = run("error-sources", page="best-lambda", draws=3), []
    for draw in range(3):
        X, y = two_gaussians.draw_sample(50, 10, 0, draw)
        fits = (
            LinearSVC(C=1 / (100 * each), loss="hinge", fit_intercept=False, tol=1e-9, max_iter=10**6)
            for each in LAMBDAS
        )
        losses.append([expected_loss(fit.fit(X, y).coef_[0]) for fit in fits])
    assert result.losses[2] == pytest.approx(np.mean(losses, axis=0), abs=1e-5)
    assert result.best[0] > 10 * result.best[-1] and result.slope < -0.5


def test_a_minimum_is_located_between_the_values_tried():
    lambdas = np.array(LAMBDAS)
    assert locate_minimum(lambdas, np.log(lambdas / 0.02) ** 2) == pytest.approx(0.02)
    assert locate_minimum(lambdas, lambdas) == LAMBDAS[0]


@pytest.mark.parametrize("seed", [5, 6])
def test_more_data_takes_fewer_iterations(seed):
    sizes, checkpoints = np.array([100, 300, 1000, 10_000]), np.array(more_data.list_checkpoints(), dtype=float)
    measured = np.array([run_to_completion(more_data.measure_learning_curves(size, 20, 0.05, seed)) for size in sizes])
    never, few, some, many = MoreDataResult(
        sizes=sizes, checkpoints=checkpoints, errors=measured, target=0.12, noise=0.05
    ).iterations
    assert never == np.inf and run_to_completion(more_data.limiting_error(100, 20, 0.05, seed)) > 0.12
    assert 3000 < few < 12_000 and 700 < some < 1500 and 400 < many < 750


def test_only_what_the_exact_optimum_misses_is_called_data_bounded(monkeypatch):
    monkeypatch.setattr(more_data, "HORIZON", 100)
    monkeypatch.setattr(more_data, "SIZES", (50, 100, 600))
    cache = {}
    result = run("more-data", cache)
    assert np.isinf(result.iterations).all() and result.bounded_up_to == 100
    hopeless = run("more-data", cache, target=0.04)
    assert hopeless.bounded_up_to == 600 and "under the noise" in hopeless.conclusion()
    assert run("more-data", cache, target=0.45).bounded_up_to is None


def test_a_dip_under_the_target_does_not_count():
    checkpoints = np.array([1.0, 10, 20, 30])
    assert settling_time(checkpoints, np.array([0.5, 0.1, 0.3, 0.1]), 0.2) == pytest.approx(25)
    assert settling_time(checkpoints, np.array([0.5, 0.1, 0.1, 0.3]), 0.2) == np.inf


def test_the_fit_recovers_the_theoretical_shape():
    sizes = np.array([100.0, 300, 600, 2000, 10_000])
    iterations = np.where(sizes > 225, 1 / (0.05 - 0.75 / np.sqrt(sizes)) ** 2, np.inf)
    assert fit_shape(sizes, iterations) == pytest.approx((400, 225), rel=0.01)
    assert fit_shape(sizes[:3], iterations[:3]) is None
