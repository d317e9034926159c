import itertools
from dataclasses import replace

import numpy as np
from pytest import approx
from sklearn.svm import SVC

from svmlab.engine.svm.settings import PARAMETERS


def a_line_with_room_to_spare(run):
    reference = SVC(kernel="linear", C=1e9, tol=1e-9).fit(run.document.points, run.document.labels)
    assert run.f == approx(reference.decision_function(run.document.points), abs=1e-4)
    assert run.margins.min() == approx(1)
    for row in np.flatnonzero(run.support):
        values = run.document.values.copy()
        values[row] += 0.05
        assert run.on(replace(run.document, values=values)).model.user_bias != approx(run.model.user_bias, abs=1e-3)


def can_you_beat_it(run):
    assert 0 < run["margin"] < 0.95 * run["best_margin"]
    a, b = run.document.points[run.support]
    assert (run["w"] @ (a + b) / 2 + run["b"], run["best_margin"]) == approx((0, np.linalg.norm(a - b)), abs=1e-6)
    return [run["best_margin"]]


def support_vectors(run):
    signs = 2 * run.document.labels - 1
    assert run.model.weights[0] == approx((run.roles.alpha * signs) @ run.document.points)
    alone = run.on(run.document.removed(np.flatnonzero(~run.support)))
    assert alone.model.decision_values(run.document.points)[:, 0] == approx(run.f, abs=1e-6)
    return run.support.sum(), len(run.document)


def slack(run):
    cheap = run.set(C=0.1)
    assert run.set(hard_margin=True).scene.fit is None
    assert cheap.read("Margin width") > run.read("Margin width") and cheap.roles.bound.sum() > run.roles.bound.sum()
    return run.read("Margin width"), cheap.read("Margin width")


def support_vectors_off_the_margin(run):
    roles = run.roles
    assert run.margins[roles.free] == approx(1, abs=1e-6)
    assert (run.margins[roles.bound] < 0.99).all() and (roles.alpha[roles.bound] == run.settings.C).all()
    return roles.free.sum(), roles.bound.sum()


def when_c_does_nothing(run):
    largest = run.roles.alpha.max()
    for C in (1.01 * largest, PARAMETERS["C"].slider[1]):
        assert run.set(C=C).f == approx(run.f, abs=1e-6) and run.set(C=C).margins.min() == approx(1)
    assert run.set(C=0.95 * largest).read("Margin width") > run.read("Margin width")
    return run.read("Margin width"), largest


def a_kernel_bends_the_boundary(run):
    narrow = run.set(gamma=100)
    assert not narrow.roles.wrong.any() and run.roles.wrong.any()
    return run.read("Test error") / 100, narrow.read("Test error") / 100


def more_than_two_classes(run):
    count = len(run["classes"])
    assert len(run["machines"]) == count * (count - 1) / 2 and len(run.set(multiclass="ovr")["machines"]) == count
    assert run["undecided_share"] > 0.05 and run.result.decision_at_centre().scores.tolist() == [1, 1, 1]
    return [count]


def output_codes(run):
    words = np.transpose(run["code"])
    (distance,) = {np.count_nonzero(a != b) for a, b in itertools.combinations(words, 2)}
    return *words.shape, distance, (distance - 1) // 2


def probabilities(run):
    assert np.abs(np.subtract(run["predicted"], run["observed"])).max() < 0.12


def regression_in_a_tube(run):
    assert (np.abs(run.document.sample.y - run.f)[~run.support] < run.settings.epsilon).all()
    assert run.roles.slack.max() > 0.1  # some point is charged
    assert run.set(loss="squared").roles.alpha.all()
    return run.support.sum(), len(run.document), run.set(epsilon=0.1).support.sum()


def what_flat_means(run):
    x, y = run.document.points.T
    slope = run.model.weights[0, 0]
    # A line of some slope fits in the tube just when the residuals span no more than the tube's height.
    assert np.ptp(y - slope * x) <= 2 * run.settings.epsilon + 1e-9 < np.ptp(y - 0.99 * slope * x)
    assert np.ptp(run.set(epsilon=1).f) == np.ptp(run.set(epsilon=3).f) == 0 < np.ptp(run.set(epsilon=0.95).f)
    return slope, np.polyfit(x, y, 1)[0], run.set(epsilon=0.6).model.weights[0, 0]


def in_practice_scale_first(run):
    scaled, squashed = run.set(scale="standard"), run.document.points * (1, 0)
    seen = [np.mean((each.model.decision_values(squashed)[:, 0] > 0) != (each.f > 0)) for each in (run, scaled)]
    assert seen[0] < 0.05 and seen[1] > 0.15
    return run.roles.wrong.mean(), scaled.roles.wrong.mean()
