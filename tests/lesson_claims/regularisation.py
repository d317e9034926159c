"""The claims of the regularisation lesson. Each function checks a step, and returns the numbers in its text."""

import math

import numpy as np
from pytest import approx

from svmlab.engine.svm.lambda_conventions import CONVENTIONS

from .runs import about


def _best_lambda(run):
    return run["lambdas"][np.nanargmin(run["l2"]["test_error"])]


def an_ill_posed_problem(run):
    ridge = run.answer
    assert ridge["lambda"] == approx(0.01) and approx(0.2) in list(run.result.sequence_values())
    assert run["lambda"] == 0 and run["ridge_spread"] == run["spread"]
    growth = ridge.result.rmse[1] / ridge.result.rmse[0] - 1
    numbers = ridge["ridge_condition"], ridge["spread"], ridge["ridge_spread"]
    return about(run["condition"]), *numbers, math.ceil(100 * growth) / 100


def loss_plus_penalty(run):
    errors, more = run["l2"]["test_error"], run.answer
    assert min(errors[0], errors[-1]) > 1.3 * errors.min()
    now = np.searchsorted(run["lambdas"], run["lambda"])
    assert run["lambda"] < _best_lambda(run) and errors[now] > 1.3 * errors.min()
    assert run["l2"]["training_error"][now] < errors[now] / 3
    assert _best_lambda(more) < _best_lambda(run) / 2 and more["lambda"] == approx(_best_lambda(more), rel=0.1)
    return len(more.document), len(run.document), _best_lambda(run), _best_lambda(more)


def c_and(run):
    count, C = len(run.document), run.settings.C
    lambdas = [CONVENTIONS[form].convert(C, count) for form in ("mean", run.answer.step.view.convention)]
    restated = lambdas[0] * run.norm**2 + np.maximum(0, 1 - run.margins).mean()
    assert C == 1 and restated == approx(run.model.outcome.primal / (C * count))
    assert lambdas == approx([1 / (2 * C * count), 1 / (2 * C)])
    return count, *lambdas


def regularise_an_overfitted_model(run):
    after = run.answer
    assert run.read("training_error") == 0 and 1 / (2 * after.settings.C * len(after.document)) == approx(0.01)
    return run.read("test_error"), after.read("training_error"), after.read("test_error")


def three_equivalent_problems(run):
    penalty, loss, now = run["l2"]["penalty"], run["l2"]["loss"], np.argmin(np.abs(run["lambdas"] - run["lambda"]))
    assert np.argmin(loss + run["lambda"] * penalty) == now
    assert loss[penalty <= penalty[now]].min() == loss[now] and penalty[loss <= loss[now]].min() == penalty[now]


def surrogate_losses(run):
    assert run.roles.slack.sum() >= run.roles.wrong.sum() > 0


def sparsity_comes_from_the_loss(run):
    hinge, exponential = (run["machines"][loss] for loss in ("hinge", "exponential"))
    fits, C = {loss_fit.name: loss_fit for loss_fit in run.result.shown}, run.settings.C
    margins, alphas = fits["hinge"].places, fits["hinge"].alphas
    assert alphas[margins < 1 - 1e-6] == approx(C) and not alphas[margins > 1 + 1e-6].any()
    assert fits["exponential"].alphas == approx(C * np.exp(-fits["exponential"].places), abs=1e-5)
    return hinge["nonzero"], len(run.document), exponential["nonzero"], exponential["worst_share"], hinge["worst_share"]


def the_representer_theorem(run):
    points = run.document.points
    terms = np.exp(-run.settings.gamma * np.square(points[:, None] - points[run["rows"]]).sum(axis=2))
    assert terms @ run["coefficients"] + run["intercept"] == approx(run.f, abs=1e-5)
    return [len(run["rows"])]


def kernel_logistic_regression(run):
    assert run.settings.probability and run.model.sigmoids.tolist() == [[-2, 0]] and run.model.classes[1] == "B"
    truth = run.document.origin.posterior(run.document.points)[:, 1]
    assert np.abs(1 / (1 + np.exp(-2 * run.f)) - truth).mean() < 0.1
    return np.count_nonzero(run.roles.alpha), run.answer.support.sum()


def flatness_with_a_kernel(run):
    x, flat = run.document.points[:, 0], run.answer
    distances = np.sqrt(2 - 2 * np.exp(-run.settings.gamma * np.subtract.outer(x, x) ** 2))
    assert (np.abs(np.subtract.outer(run.f, run.f)) <= run.norm * distances + 1e-9).all()
    assert np.ptp(flat.f) < 0.05 * np.ptp(run.f) and flat.settings.C == 0.01
    return run.model.outcome.penalty, flat.model.outcome.penalty


def regularisation_networks(run):
    assert run.settings.kernel == "rbf"
    return run["svr"]["terms"], run["rbf"]["terms"]


def the_l1_and_l2_penalties(run):
    l2, l1, doubled = run["l2"]["coefficients"], run["l1"]["coefficients"], run.answer
    assert (np.linalg.norm(l2), np.abs(l1).sum()) == approx((run["radius"], run["radius"]), rel=1e-3)
    assert (np.count_nonzero(l2), np.count_nonzero(l1), np.count_nonzero(doubled["l1"]["coefficients"])) == (2, 1, 2)
    assert doubled["radius"] == 2 * run["radius"]


def feature_selection(run):
    l2, l1 = (run[penalty]["coefficients"] for penalty in ("l2", "l1"))
    assert (np.asarray(run["l2"]["nonzero"]) == len(l2)).all() and l2.all() and l1[:2].all()
    return len(l2[2:]), np.count_nonzero(l1[2:])
