"""The grid, the equation, the Bayes boundary, one feature and the threshold."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from svmlab.engine.data.bayes import bayes_error
from svmlab.engine.data.generators import GENERATORS
from svmlab.engine.document.columns import describe_changes
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.builder import SceneBuilder, SceneRequest
from svmlab.engine.scene.field import Viewport
from svmlab.engine.scene.grid import GridStep, grid_steps, snap
from svmlab.engine.scene.pinned import settings_in_use
from worked_examples import FOUR_POINTS, SEVEN_POINTS_HARD

KNOWN = [name for name, generator in GENERATORS.items() if generator.mixture is not None]


def build_scene(document, *layers, builder=None):
    request = SceneRequest(document, Viewport.around(document.points), frozenset(layers))
    return run_to_completion((builder or SceneBuilder()).build(request))


def on(lines):
    return lines[np.isfinite(lines[:, 0])]


def test_snapping_gives_the_numbers_that_one_would_type():
    assert GridStep.at_least(0.07).nearest(0.31) == 0.3 and GridStep.at_least(0.3).nearest(-1.4) == -1.5
    assert GridStep.at_least(3e-20).nearest(1.4e-19) == 1.5e-19 and GridStep.at_least(700).nearest(2400) == 2000
    for width in np.geomspace(0.01, 30, 40):  # every zoom at which a unit is at least 20 pixels
        steps = grid_steps(Viewport(0, width, 0, 0.75 * width))
        assert steps[0] == steps[1]
        assert steps[0].size == 1 if width >= 3 else 20 <= steps[0].size * 640 / width <= 100
        assert snap(np.array([3, -7]) + 0.4 * steps[0].size, steps).tolist() == [3, -7]


@pytest.mark.parametrize(
    ("document", "equation"),
    [
        (FOUR_POINTS.document(), "Boundary: f(x) = x₁ − x₂ − 1 = 0"),
        (FOUR_POINTS.document(threshold=0.5), "Boundary: f(x) = x₁ − x₂ − 1 = 1/2"),
        (SEVEN_POINTS_HARD.document(), "Boundary: f(x) = −2x₁ + 2x₂ + 1 = 0"),
        (SEVEN_POINTS_HARD.document(hard_margin=False, C=1.0), "Boundary: f(x) = (−8x₁ + 14x₂ − 11)/13 = 0"),
        # In the user's units, whatever the scaling: the boundary lies halfway between 10 and 30.
        (
            from_points([(10, 5), (30, 5)], [0, 1], kernel="linear", scale="standard"),
            "Boundary: f(x) = (x₁ − 20)/10 = 0",
        ),
        # The flattest line that is within 1 of both points.
        (from_points([(0, 0), (2, 6)], [0, 0], task="regress", kernel="linear", epsilon=1.0), "x₂ = 2x₁ + 1"),
        (FOUR_POINTS.document(kernel="rbf"), ""),
    ],
)
def test_the_equation_of_a_linear_model(document, equation):
    assert build_scene(document).equation == equation


def test_the_bayes_error_of_two_gaussians_is_the_textbooks():
    assert bayes_error(GENERATORS["overlap"].mixture, 0.8) == pytest.approx(norm.cdf(-(0.8**0.5) / 0.8), abs=1e-5)
    distance, odds = np.hypot(1.6, 0.8) / 0.75, np.log(9)
    error = 0.9 * norm.cdf(-distance / 2 - odds / distance) + 0.1 * norm.cdf(-distance / 2 + odds / distance)
    assert bayes_error(GENERATORS["imbalanced"].mixture, 0.75) == pytest.approx(error, abs=1e-5)


@pytest.mark.parametrize("name", KNOWN)
def test_the_density_is_that_of_the_points_that_are_drawn(name):
    generator, xs = GENERATORS[name], np.linspace(-7, 7, 561)
    noise = max(generator.noise, 0.2)
    X, labels = generator.draw(np.random.default_rng(0), 40_000, noise)
    joint = np.exp(generator.mixture.log_joint(xs, xs, noise))
    assert joint.sum() * 0.025**2 == pytest.approx(1, abs=1e-6)
    columns, rows = np.rint((X + 7) / 0.025).astype(int).T
    error = np.mean(joint.argmax(axis=-1)[rows, columns] != labels)
    assert error == pytest.approx(bayes_error(generator.mixture, noise), abs=3.5 * np.sqrt(error / 40_000) + 1e-4)


@pytest.mark.parametrize("name", ["imbalanced", "moons", "three"])
def test_the_two_likeliest_classes_tie_on_the_bayes_boundary(name):
    document = from_example(name, 30)
    posterior = np.sort(document.origin.posterior(on(build_scene(document, "bayes").bayes.lines)))
    assert len(posterior) > 50 and np.quantile(posterior[:, -1] - posterior[:, -2], 0.95) < 0.02
    assert build_scene(replace(document, origin=None), "bayes").bayes is None


def test_the_bayes_boundary_is_found_where_the_densities_underflow():
    lines = on(build_scene(from_example("blobs", 20, 0.01), "bayes").bayes.lines)
    np.testing.assert_allclose(lines @ [2, 1], 0, atol=1e-6)
    assert len(lines) > 50


def test_a_classifier_of_one_feature_is_drawn_as_the_graph_of_f():
    settings = {"kernel": "poly", "degree": 2, "gamma": 1.0, "coef0": 1.0, "hard_margin": True}
    document = from_points([(-2, 7), (2, 0), (-1, 3), (1, 0)], [1, 1, 0, 0], **settings).with_columns((0, 0), False)
    scene = build_scene(document, "margins")
    np.testing.assert_allclose(scene.graph[:, 1], (2 * scene.graph[:, 0] ** 2 - 5) / 3, atol=1e-9)
    np.testing.assert_allclose(np.abs(on(scene.regions.boundary)[:, 0]), 2.5**0.5, atol=1e-3)


def test_a_threshold_moves_the_boundary_and_the_errors_without_training():
    builder, document = SceneBuilder(), from_example("overlap", kernel="linear")
    before = build_scene(document, "margins", builder=builder)
    after = build_scene(document.with_settings(threshold=-0.7), "margins", builder=builder)
    f = before.fit.model.decision_values
    assert after.fit.binary_fits is before.fit.binary_fits
    np.testing.assert_allclose(f(on(after.regions.boundary)), -0.7, atol=1e-9)
    np.testing.assert_array_equal(after.regions.margins, before.regions.margins)
    assert (after.roles.wrong == ((f(document.points)[:, 0] >= -0.7) != document.labels)).all()
    assert after.regions.classes.mean() > before.regions.classes.mean()
    test = document.test_sample()
    assert after.readings[1][:2] == ("Test error", f"{np.mean((f(test.X)[:, 0] >= -0.7) != test.y):.1%}")


def test_a_notice_and_a_report_name_only_what_the_model_uses():
    for settings, expected in (({"kernel": "linear"}, "C = 3"), ({"hard_margin": True}, "γ = 7")):
        before = from_example("blobs", 10, **settings)
        notes = describe_changes(before, before.with_settings(gamma=7.0, C=3.0))
        assert notes == [f"Chosen for the new problem: {expected}."]
    assert settings_in_use(from_example("sinc", 10))["Loss"].startswith("ε-insensitive")
