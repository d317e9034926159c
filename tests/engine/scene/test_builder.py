import numpy as np
import pytest

from svmlab.engine.base.formatting import format_number
from svmlab.engine.document.create import from_example
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.builder import SceneBuilder, SceneRequest
from svmlab.engine.scene.field import Viewport


def build_scene(document, *layers):
    return run_to_completion(
        SceneBuilder().build_calibrated(SceneRequest(document, Viewport.around(document.points), frozenset(layers)))
    )


def on(lines):
    return lines[np.isfinite(lines[:, 0])]


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "rbf*linear + 1"])
@pytest.mark.parametrize("scale", ["none", "minmax"])
def test_lines_lie_where_the_model_says(kernel, scale):
    scene = build_scene(from_example("moons", kernel=kernel, scale=scale), "margins")
    f = scene.fit.model.decision_values
    np.testing.assert_allclose(f(on(scene.regions.boundary)), 0, atol=0.02)
    np.testing.assert_allclose(abs(f(on(scene.regions.margins))), 1, atol=0.02)


def test_a_linear_slack_is_as_long_as_slack_over_the_norm_of_w():
    scene = build_scene(from_example("overlap", 30, kernel="linear"), "slack", "weights")
    starts, ends = scene.slacks[0::3], scene.slacks[1::3]
    f, w = scene.fit.model.decision_values, scene.fit.model.weights[0]
    assert len(starts) > 3
    np.testing.assert_allclose(abs(f(ends)), 1, atol=1e-6)
    slack = 1 - f(ends)[:, 0] * f(starts)[:, 0]
    np.testing.assert_allclose(np.linalg.norm(ends - starts, axis=1), slack / np.linalg.norm(w), atol=2e-3)


@pytest.mark.parametrize("strategy", ["ovo", "ovr", "ecoc"])
def test_edges_between_several_classes_are_right_to_a_pixel_or_so(strategy):
    scene = build_scene(from_example("three", multiclass=strategy))
    model, places = scene.fit.model, on(scene.regions.boundary)
    around = [places + scene.regions.view.pixel * step for step in ((1, 1), (1, -1), (-1, 1), (-1, -1))]
    winners = np.array([model.predicted_indices(model.decision_values(shifted)) for shifted in around])
    assert len(places) > 100 and (np.ptp(winners, axis=0) > 0).mean() > 0.97


def test_probability_contours_lie_at_their_levels():
    scene = build_scene(from_example("overlap", probability=True))
    model = scene.fit.model
    for level in (0.3, 0.7):
        np.testing.assert_allclose(
            model.probabilities(model.decision_values(on(scene.probability_lines[level])))[:, 1], level, atol=0.01
        )


def test_the_readout_adds_up():
    scene = build_scene(from_example("overlap", kernel="linear", C=2.0))
    shown, model, sample = (
        {reading.name: reading.value for reading in scene.readings},
        scene.fit.model,
        scene.fit.sample,
    )
    w, margins = model.user_weights[0], (2 * sample.y - 1) * (sample.X @ model.user_weights[0] + model.user_bias[0])
    assert shown["Margin width"] == format_number(2 / np.linalg.norm(w))
    terms = w @ w / 2, 2 * np.maximum(0, 1 - margins).sum()
    assert shown["½‖w‖² + C Σ ξ"] == " + ".join(map(format_number, terms))
    assert shown["Baseline error"] == "50.0%"
    assert shown["Training error"] == f"{(margins < 0).mean():.1%}"
    assert 0.11 < float(shown["Test error"].rstrip("%")) / 100 < 0.17  # the Bayes error is 0.132
