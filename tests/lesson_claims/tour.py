"""The claims of the tour. Each function checks a step, and returns the numbers in its text."""

import itertools

import numpy as np
from pytest import approx
from scipy import ndimage
from sklearn.svm import SVC, NuSVC, OneClassSVM

from svmlab.engine.svm.setting_parameters import PARAMETERS


def the_maximum_margin(run):
    reference = SVC(kernel="linear", C=1e9, tol=1e-9).fit(run.document.points, run.document.labels)
    assert run.f == approx(reference.decision_function(run.document.points), abs=1e-4)
    assert run.margins.min() == approx(1)


def place_a_line_of_your_own(run):
    assert 0 < run["margin"] < 0.95 * run["best_margin"] and run.answer.options["reveal"]
    a, b = run.document.points[run.support]
    assert (run["w"] @ (a + b) / 2 + run["b"], run["best_margin"]) == approx((0, np.linalg.norm(a - b)), abs=1e-6)
    return [run["best_margin"]]


def support_vectors(run):
    signs = 2 * run.document.labels - 1
    assert run.model.weights[0] == approx((run.roles.alpha * signs) @ run.document.points)
    assert np.array_equal(run.answer.document.points, run.document.points[run.support])
    assert run.answer.model.decision_values(run.document.points)[:, 0] == approx(run.f, abs=1e-6)
    return run.support.sum(), len(run.document)


def an_exercise(run):
    x1, x2 = run.document.points.T
    assert run.step.view.solution_hidden and not run.answer.step.view.solution_hidden
    assert run.f == approx(x1 - x2 - 1, abs=1e-6) and run.read("margin_width") == approx(np.sqrt(2))
    return np.flatnonzero(run.support) + 1


def the_worked_solution(run):
    alpha, margins = np.asarray(run["alpha"]), np.asarray(run["margins"])
    assert margins[alpha > 0] == approx(1) and (*run["w"], run["b"]) == approx((1, -1, -1))
    return np.flatnonzero((alpha == 0) & (margins > 1)) + 1


def the_soft_margin(run):
    assert run.set(hard_margin=True).scene.fit is None and (run.settings.C, run.answer.settings.C) == (1, 0.1)
    assert run.answer.roles.bound.sum() > run.roles.bound.sum()
    return run.read("margin_width"), run.answer.read("margin_width")


def free_and_bound_support_vectors(run):
    roles = run.roles
    assert run.margins[roles.free] == approx(1, abs=1e-6)
    assert (run.margins[roles.bound] < 0.99).all() and (roles.alpha[roles.bound] == run.settings.C).all()
    return roles.free.sum(), roles.bound.sum()


def when_c_has_no_effect(run):
    largest = run.roles.alpha.max()
    for C in (1.01 * largest, PARAMETERS["C"].slider[1]):
        assert run.set(C=C).f == approx(run.f, abs=1e-6) and run.set(C=C).margins.min() == approx(1)
    assert run.set(C=0.95 * largest).read("margin_width") > run.read("margin_width")
    assert (run.settings.C, run.answer.settings.C) == (10, 0.1)
    return run.read("margin_width"), largest, run.answer.read("margin_width")


def weighted_points(run):
    weights, document = run.answer.document.weights, run.document
    (row,) = np.flatnonzero(weights != 1)
    copies = run.on(document.added(np.tile(document.points[row], (7, 1)), document.labels[row]))
    assert (
        run.answer.f == approx(copies.f[: len(document)], abs=1e-6) and run.margins[row] < 0 < run.answer.margins[row]
    )
    assert np.delete(run.answer.roles.slack - run.roles.slack, row).sum() > 0
    return [weights[row]]


def in_place_of_c(run):
    def shares(each):
        reference = NuSVC(nu=each.settings.nu, kernel="linear", tol=1e-9).fit(
            each.document.points, each.document.labels
        )
        assert each.f == approx(reference.decision_function(each.document.points), abs=1e-4)
        assert each.set(C=each.model.settings.C).f == approx(each.f, abs=1e-6)
        errors, support = np.mean(each.margins < 1 - 1e-6), each.support.mean()
        assert errors <= each.settings.nu <= support
        return errors, support

    assert (run.settings.nu, run.answer.settings.nu) == (0.3, 0.6)
    assert run.answer.read("margin_width") > run.read("margin_width")
    return *shares(run), run.model.settings.C, run.answer.model.settings.C, *shares(run.answer)


def the_gaussian_kernel(run):
    assert (run.settings.gamma, run.answer.settings.gamma) == (1, 100)
    assert run.answer.read("training_error") == 0 < run.read("training_error")
    return run.read("test_error"), run.answer.read("test_error")


def the_bayes_boundary(run):
    test = run.document.test_sample()
    bayes = run.document.origin.posterior(test.X).argmax(axis=1)
    before, after = (np.mean((each.model.decision_values(test.X)[:, 0] >= 0) != bayes) for each in (run, run.answer))
    assert after < before / 4 and (run.answer.settings.gamma, run.answer.settings.C) == (0.5, 10)
    return run.answer.read("test_error"), run.answer.read("support_vectors")


def more_than_two_classes(run):
    count = len(run["classes"])
    assert len(run["machines"]) == count * (count - 1) / 2 and len(run.answer["machines"]) == count
    assert run["undecided_share"] > 0.05 and run.result.decision_at_centre().scores.tolist() == [1, 1, 1]
    assert run.answer["strategy"] == "ovr" and run.answer["undecided_share"] > 0.05
    return [count]


def error_correcting_output_codes(run):
    words = np.transpose(run["code"])
    (distance,) = {np.count_nonzero(a != b) for a, b in itertools.combinations(words, 2)}
    return distance, words.shape[1], (distance - 1) // 2


def probabilities(run):
    assert np.average(np.abs(np.subtract(run["predicted"], run["observed"])), weights=run["counts"]) < 0.06
    assert abs(run["training_fit"]["A"]) > 2 * abs(run["A"])
    return run["log_loss"], run["training_fit"]["log_loss"]


def accuracy_can_mislead(run):
    (_, false_before), (missed, found_before) = run["confusion"]
    (_, false_after), (_, found_after) = run.answer["confusion"]
    rare = missed + found_before
    assert run.answer["threshold"] == -1.5 and run.answer.f == approx(run.f) and run["positive"] == "B"
    return run["accuracy"], found_before, rare, found_after, rare, false_before, false_after


def support_vector_regression(run):
    assert (np.abs(run.document.sample.y - run.f)[~run.support] < run.settings.epsilon).all()
    assert run.roles.slack.max() > 0.1 and (run.settings.epsilon, run.answer.settings.epsilon) == (0.4, 0.1)
    return run.support.sum(), len(run.document), run.answer.support.sum()


def the_flattest_function(run):
    x, y = run.document.points.T
    slope = run.model.weights[0, 0]
    # A line of some slope fits in the tube if and only if the residuals span no more than the tube's height.
    assert np.ptp(y - slope * x) <= 2 * run.settings.epsilon + 1e-9 < np.ptp(y - 0.99 * slope * x)
    assert run.answer.settings.epsilon == 0.6
    return slope, np.polyfit(x, y, 1)[0], run.answer.model.weights[0, 0]


def novelty_detection(run):
    points, parts = (
        run.document.points,
        [ndimage.label(each.scene.regions.strength > 0)[1] for each in (run, run.answer)],
    )
    assert run.f == approx(OneClassSVM(nu=0.1, gamma=0.5, tol=1e-9).fit(points).decision_function(points), abs=1e-4)
    assert parts == [1, 2] and run.answer.settings.nu == 0.4 and np.mean(run.f < -1e-6) <= 0.1
    return np.count_nonzero(run.f < -1e-6), len(points), np.mean(run.answer.f < -1e-6)


def false_alarms(run):
    test, after = run.document.test_sample().X, run.answer
    assert (run.settings.nu, run.settings.gamma, after.settings.gamma) == (0.1, 0.5, 10)
    assert after.roles.free.sum() > after.support.sum() / 2
    return *(np.mean(each.model.decision_values(test) < 0) for each in (run, after)), after.support.mean()


def scale_the_features_first(run):
    scaled, squashed = run.answer, run.document.points * (1, 0)
    seen = [np.mean((each.model.decision_values(squashed)[:, 0] > 0) != (each.f > 0)) for each in (run, scaled)]
    assert seen[0] < 0.05 and seen[1] > 0.15 and scaled.settings.scale == "standard"
    return run.read("training_error"), scaled.read("training_error")
