"""The short cuts of a drag: a grid that is updated, and a provisional fit of merged points."""

import numpy as np
import pytest
from sklearn import svm
from sklearn.datasets import make_blobs, make_moons

from svmlab.engine.document.create import from_points
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene import grid_memory
from svmlab.engine.scene.builder import SceneBuilder, SceneRequest
from svmlab.engine.scene.field import Viewport
from svmlab.engine.scene.provisional import merge_neighbours

VIEW = Viewport(width=160, height=120)


def build(document, builder=None, **request):
    return run_to_completion((builder or SceneBuilder()).build(SceneRequest(document, VIEW, **request)))


@pytest.mark.parametrize(("classes", "kernel"), [(2, "rbf"), (3, "rbf"), (2, "poly")])
def test_an_updated_grid_is_that_of_the_model(classes, kernel, monkeypatch):
    X, y = make_blobs(400, centers=classes, center_box=(-1, 1), random_state=0)
    document, builder, memory = from_points(X, y, kernel=kernel, gamma=0.5), SceneBuilder(), grid_memory.GridMemory()
    (xs, ys), evaluate, shares = VIEW.grid(8), grid_memory.grid_values, []
    places = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)

    def counting(part, *rest):
        shares.append(len(part.support) / len(model.support))
        return evaluate(part, *rest)

    rows = build(document).fit.model.support
    monkeypatch.setattr(grid_memory, "grid_values", counting)
    for edit in (
        lambda d: d,
        lambda d: d.moved(rows[:1], d.points[rows[:1]] + 0.1),
        lambda d: d,
        lambda d: d.added(np.array([[0.1, 0.2]]), 1),
        lambda d: d.removed(rows[3:4]),
        lambda d: d.with_settings(gamma=0.6),
    ):
        document = edit(document)
        model = build(document, builder).fit.model
        values = run_to_completion(memory.values(model, document, xs, ys))
        assert values.reshape(len(places), -1) == pytest.approx(model.decision_values(places), abs=1e-9)
    assert max(shares[1:4]) < 0.5 and shares[-1] == 1


def test_merged_points_keep_the_weight_and_the_mean_of_each_class():
    X, y = make_moons(3000, noise=0.3, random_state=0)
    X[0], weights = (1e6, -1e6), np.arange(3000.0) % 3 + (np.arange(3000) == 0)
    merged = merge_neighbours(from_points(X, y).reweighted(np.arange(3000), weights).sample, X, 300)
    assert 200 < len(merged.y) < 400
    for label in (0, 1):
        own, rows = merged.y == label, y == label
        assert merged.weights[own].sum() == pytest.approx(weights[rows].sum())
        assert merged.weights[own] @ merged.X[own] == pytest.approx(weights[rows] @ X[rows])


@pytest.mark.parametrize("settings", [{"gamma": 2.0, "C": 10.0}, {"gamma": 20.0, "C": 0.1}, {"kernel": "linear"}])
def test_a_provisional_model_labels_nearly_as_scikit_learn(settings):
    X, y = make_moons(2000, noise=0.3, random_state=0)
    scene = build(from_points(X, y, **settings), provisional=True)
    assert scene.provisional and scene.unfinished and not scene.readings
    labels = scene.fit.model.decision_values(X)[:, 0] > 0
    assert np.mean(labels == svm.SVC(**settings).fit(X, y).predict(X)) > 0.98


def test_a_provisional_regression_is_near_scikit_learns():
    x = np.random.default_rng(0).uniform(-3, 3, 2000)
    y = np.sinc(x) + np.random.default_rng(1).normal(0, 0.1, 2000)
    settings = {"gamma": 1.0, "C": 1.0, "epsilon": 0.1}
    document = from_points(np.column_stack([x, y]), np.arange(2000) % 2).with_settings(task="regress", **settings)
    scene, expected = build(document, provisional=True), svm.SVR(**settings).fit(x[:, None], y).predict(x[:, None])
    assert scene.provisional and scene.fit.model.decision_values(x[:, None])[:, 0] == pytest.approx(expected, abs=0.04)


def test_few_points_and_failures_get_the_exact_answer():
    X, y = make_moons(2000, noise=0.3, random_state=0)
    assert build(from_points(X[:200], y[:200]), provisional=True).readings
    assert "one class" in build(from_points(X, y).relabelled(np.arange(2000), 0), provisional=True).message
