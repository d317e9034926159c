"""The threshold moves the predictions of a two-class model, and nothing else."""

import json
import pickle

import numpy as np
import pytest
from consumers import around, blobs, fit_of

import svmlab

X, Y = blobs(2)
ROWS = around(X, 200)


def test_only_the_predictions_follow_the_threshold():
    plain, moved = (svmlab.SVC(probability=True, threshold=t).fit(X, Y) for t in (0, 0.7))
    f = plain.decision_function(ROWS)
    assert np.array_equal(moved.decision_function(ROWS), f)
    assert np.array_equal(moved.predict_proba(ROWS), plain.predict_proba(ROWS))
    assert np.array_equal(moved.predict(ROWS), f >= 0.7)
    assert not np.array_equal(moved.predict(ROWS), plain.predict(ROWS))


def test_a_point_at_the_threshold_is_of_the_second_class():
    model = svmlab.SVC().fit(X, Y)
    f = model.decision_function(X[:1])[0]
    assert model.set_params(threshold=f).predict(X[:1]) == 1
    assert model.set_params(threshold=np.nextafter(f, 9)).predict(X[:1]) == 0


def test_a_threshold_that_is_set_after_the_fit_is_saved_and_pickled(tmp_path):
    model = svmlab.SVC().fit(X, Y).set_params(threshold=-0.6)
    model.save(tmp_path / "m.json")
    for twin in (svmlab.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model))):
        assert twin.threshold == -0.6
        assert np.array_equal(twin.predict(ROWS), model.decision_function(ROWS) >= -0.6)


@pytest.mark.parametrize(("name", "versioned"), [("m.json", "m.json"), ("m.model", "m.model.info")])
@pytest.mark.parametrize(("threshold", "version"), [(0, 1), (0.5, 2)])
def test_only_a_moved_threshold_needs_the_newer_format(name, versioned, threshold, version, tmp_path):
    svmlab.SVC(threshold=threshold).fit(X, Y).save(tmp_path / name)
    stored = json.loads((tmp_path / versioned).read_bytes())
    assert (stored["version"], "threshold" in stored["settings"]) == (version, version == 2)


def test_the_estimator_refuses_a_threshold_that_cannot_apply():
    with pytest.raises(svmlab.SvmLabError, match="only to two classes, and there are 3"):
        svmlab.SVC(threshold=0.5).fit(*blobs(3))
    with pytest.raises(svmlab.SvmLabError, match="threshold must be a finite number"):
        svmlab.SVC().fit(X, Y).set_params(threshold=np.nan).predict(X)


def test_the_engine_ignores_it_for_other_problems():
    assert fit_of(*blobs(3), threshold=0.5).model.settings.threshold == 0
    assert fit_of(*blobs(0), task="regress", threshold=0.5).model.settings.threshold == 0


def test_moving_it_keeps_the_solution():
    fit = fit_of(X, Y)
    values, moved = fit.decision_values, fit.with_threshold(0.5)
    assert moved.decision_values is values and moved.binary_fits is fit.binary_fits
    assert moved.model.threshold == 0.5 and moved.model.settings.without_threshold == fit.model.settings
