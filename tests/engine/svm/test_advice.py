"""Settings that do not suit the data are named, and ordinary data raises no alarm."""

import warnings

import numpy as np
import pytest
from consumers import blobs, fit_of
from sklearn import datasets

import svmlab
from support import CASES
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.advice import AdviceKind, advise
from svmlab.engine.svm.validation import predict_held_out

NOISE = np.random.default_rng(0).normal(size=(200, 2))
RARE = np.arange(200) < 20


def kinds(X, y, **settings):
    return [advice.kind for advice in advise(fit_of(X, y, **settings))]


@pytest.mark.parametrize(
    ("estimator", "name", "words"),
    [
        (svmlab.SVC, "unscaled", "'grams' spans .* Try scale='standard'"),
        (svmlab.SVR, "svr_large_target", "nearly flat, because C = 1 .* Try C=90000.0, epsilon="),
    ],
)
def test_an_estimator_names_its_keywords(estimator, name, words):
    with pytest.warns(UserWarning, match=words):
        estimator().fit(svmlab.read_data(CASES / "faults" / f"{name}.csv"))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_ordinary_data_gets_no_warning(kernel):
    digits = [part[:300] for part in datasets.load_digits(return_X_y=True)]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for X, y in (datasets.load_iris(return_X_y=True), digits, datasets.make_moons(noise=0.3, random_state=0)):
            svmlab.SVC(kernel=kernel).fit(X, y)
        svmlab.SVC(kernel=kernel, scale="standard").fit(*datasets.load_wine(return_X_y=True))
        svmlab.SVR(kernel=kernel).fit(*blobs(0))


def test_a_fit_that_is_no_better_than_the_baseline():
    assert kinds(NOISE, RARE) == [AdviceKind.BASELINE]
    assert kinds(NOISE, np.arange(200) // 80 % 3 * (np.arange(200) % 2), C=1e-3) == [AdviceKind.BASELINE]
    mirrored = np.vstack([NOISE, -NOISE])
    assert kinds(mirrored, mirrored[:, 0] ** 2, task="regress", kernel="linear") == [AdviceKind.BASELINE]
    assert not kinds(NOISE, np.ones(200), task="regress", loss="squared")


def test_a_kernel_that_only_memorises():
    (advice,) = advise(fit_of(*blobs(2), gamma=1e5))
    assert advice.kind is AdviceKind.BASELINE and advice.settings.keys() == {"gamma"}


def test_a_rare_class_that_is_mostly_missed():
    X = NOISE + 1.4 * RARE[:, None]
    X[:6] += 3
    (advice,) = advise(fit_of(X, RARE, kernel="linear", C=0.11, gamma=1))
    assert advice.kind is AdviceKind.MISSED_CLASS and advice.settings == {"class_weight": "balanced"}
    assert not kinds(X, RARE, kernel="linear", **advice.settings)


def test_held_out_rows_show_what_the_training_rows_hide():
    fit = fit_of(NOISE, RARE, gamma=10, C=1000)
    held_out = run_to_completion(predict_held_out(fit.sample, fit.model.settings))
    assert not advise(fit)
    assert "cross-validated" in advise(fit, held_out)[0].text
