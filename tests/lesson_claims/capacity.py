"""The claims of the capacity lesson. Each function checks a step, and returns the numbers in its text."""

import math

import numpy as np
from pytest import approx


def empirical_risk_and_true_risk(run):
    true = run["true_risk"][run.options["degree"] - 1]
    assert np.mean(run["fixed_empirical_risk"]) == approx(true, abs=0.015)
    return run["N"], np.mean(run["refitted_empirical_risk"]), np.mean(run["refitted_true_risk"])


def shattering(run):
    assert run["shattered"]
    return [run["points"]]


def some_set_not_every_set(run):
    assert list(run["impossible"]) == [0b010 + 1, 0b101 + 1]
    assert run.on(run.document.moved(np.array([1]), np.array([[0.0, 1e-6]])))["shattered"]
    return run["separable"], run["labellings"]


def four_points_are_too_many(run):
    assert run["growth_function"] < run["labellings"]
    return run["separable"], run["labellings"], run.answer["separable"], run["points"] - 1, run["rank"]


def richer_families(run):
    six = run.on(run.document.removed(np.array([6])))
    assert six["shattered"] and run["growth_function"] < run["labellings"]
    assert run.answer["shattered"]
    return six["points"], run["separable"], run["labellings"], run["points"]


def a_bound_on_the_true_risk(run):
    h, N, few = 6, run["N"], run.answer
    confidence = math.sqrt((h * (math.log(2 * N / h) + 1) - math.log(0.05 / 4)) / N)
    assert run["chosen_degree"] == 2 and run["bound"][1] == approx(run["empirical_risk"][1] + confidence)
    assert all(few["vacuous"]) and few["N"] == 20
    return N, run["bound"][1], run["true_risk"][1], min(few["bound"])


def structural_risk_minimisation(run):
    assert run["empirical_risk"][0] > 0.3
    return run["N"], run["chosen_degree"], min(run["bound"]), run["best_degree"], min(run["true_risk"])


def the_width_of_the_margin(run):
    points, labels, w = run.document.points, run.document.labels, run.model.weights[0]
    along = points @ w / np.linalg.norm(w)
    width = along[labels == 1].min() - along[labels == 0].max()
    assert width == approx(2 / np.linalg.norm(w)) and run.margins.min() == approx(1)
    assert run.answer.scene.fit is None and run.answer.set(hard_margin=False).model.outcome.converged
    return [width]


def a_margin_limits_capacity(run):
    unlimited, run = run, run.answer
    assert unlimited["shattered"] and unlimited.result.vc == math.inf and run.options["least_margin"] == 1
    # The points are nearly orthonormal in feature space, where k against n - k have the margin sqrt(1/k + 1/(n - k)).
    n, least = run["points"], run.options["least_margin"]
    assert run["separable"] == 2 + sum(math.comb(n, k) for k in range(1, n) if 1 / k + 1 / (n - k) >= least**2)
    assert run["diameter"] == approx(2 * math.sqrt(1 - 1 / n), abs=0.03)
    assert run["margin_vc_bound"] == math.ceil((run["diameter"] / least) ** 2) + 1 < n
    return unlimited["separable"], n, run["separable"], run["diameter"], run["margin_vc_bound"]


def the_support_vector_bound(run):
    row = np.flatnonzero(~run.support)[:1]
    assert run.on(run.document.removed(row)).model.decision_values(run.document.points)[:, 0] == approx(run.f, abs=1e-3)
    return run["leave_one_out_errors"], run["support_vectors"], run["points"]


def model_selection(run):
    best = run["choices"]["cross_validation"]
    test_error, chosen = run.answer.read("test_error"), run.answer.settings
    assert (chosen.C, chosen.gamma) == approx((best["C"], best["gamma"]), rel=0.01)
    assert best["error"] == np.nanmin(run["errors"]) < test_error and len(run["choices"]) > 1
    return best["error"], test_error
