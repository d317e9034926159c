import numpy as np
import pytest

from support import COSTS
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs.capacity.labellings import LabellingVerdict
from worked_examples import SEVEN_POINTS_HARD


def test_a_line_is_dragged_to_the_optimum_and_slack_rescues_an_outlier(user):
    user.show(from_points([(-1, -1), (-1, 1), (-2, 0), (1, -1), (1, 1), (2, 0)], [0, 0, 0, 1, 1, 1], kernel="linear"))
    user.open_lab("margin")
    user.press(user.control("hard_margin").box)
    user.drag(user.result.handles[1], (0.8, 1.5))
    assert user.result.user_line.margin < 1.6
    user.drag(user.result.handles[1], (user.result.handles[0, 0], 1.5))
    assert user.result.user_line.margin == pytest.approx(2, abs=0.03)
    assert len(user.document) == 6
    assert "Optimum" not in user.canvas.legend.texts
    user.press(user.control("reveal").box)
    assert "Optimum" in user.canvas.legend.texts

    user.drag((2, 0), (-1.4, 0))
    assert "hulls meet" in user.frame.conclusion.text()
    user.press(user.control("hard_margin").box)
    assert "Slack" in user.canvas.legend.texts
    user.press(user.frame.view.reset)
    assert user.window.labs.options["x1"] is None


def test_shattering_follows_presets_clicks_drags_and_steps(user):
    user.open_lab("shattering")
    view = user.frame.view
    assert user.result.shattered
    user.press(view.presets["Collinear"])
    assert user.result.numbers()["separable"] == 6
    assert "Convex hulls" in user.canvas.legend.texts
    user.click(view.gallery.middle_of(4), plot=view.gallery)
    assert (user.result.selected.number, user.result.selected.verdict) == (5, LabellingVerdict.SEPARABLE)
    user.press(user.frame.playback.forward)
    assert (user.result.selected.number, user.result.selected.verdict) == (6, LabellingVerdict.IMPOSSIBLE)
    user.drag((0, 0), (0, 1))
    assert user.result.shattered

    user.press(view.presets["Seven for conics"])
    user.click((20.5, -2.5), plot=view.overview)
    assert user.result.selected.number == 83
    user.press(user.frame.more_options)
    user.choose("show", "Non-separable only")
    assert [tile.number for tile in user.result.tiles] == [45, 84]


def test_the_risk_bound_turns_vacuous_and_resamples(user):
    user.open_lab("risk-bound", draws=10)
    assert user.result.choice == 2
    user.click((4, 0.5), plot=user.frame.view.risks)
    assert "Degree 4" in user.canvas.legend.texts
    user.type("N", "10")
    assert "Every bound is vacuous" in user.frame.conclusion.text()
    user.press(user.frame.tabs.buttons["refitted"])
    assert user.result.draws.shape == (10, 3)
    assert user.frame.view.refitted.isVisible()


def test_the_sphere_follows_a_drag_and_cells_are_previewed_and_adopted(user):
    user.show(from_example("blobs", 20, kernel="linear"))
    user.open_lab("svm-bounds")
    before, row = user.result.assessment.bounds.diameter, int(user.document.points[:, 0].argmax())
    user.drag(user.document.points[row], np.add(user.document.points[row], (0.2, 1.0)))
    assert user.result.assessment.bounds.diameter > before
    user.click((0.1, 0.5), plot=user.frame.view.errors)
    assert user.result.current == pytest.approx(0.1, rel=0.1)

    user.show(from_example("moons", 20))
    user.open_lab("model-selection", folds=2)
    plot, document = user.frame.view.map, user.document
    user.hover((8, 5), plot=plot)
    assert any(text.startswith(user.result.describe((5, 8))) for text in user.canvas.legend.texts)
    assert user.document is document
    user.click((8, 5), plot=plot)
    assert (user.document.settings.C, user.document.settings.gamma) == (COSTS[8], user.result.values[5])
    assert "In use" in plot.legend.texts
    assert "Boundary" in user.canvas.legend.texts


def test_only_the_settings_that_a_lab_uses_show_under_the_canvas(user):
    form = user.window.control_strip.model_form
    user.open_lab("risk-bound")
    assert not form.isVisible()
    user.open_lab("shattering")
    assert form.isVisible() and form.shown == ["kernel"]
    user.window.labs.set_options(family="lines")
    assert not form.isVisible()
    user.open_lab("svm-bounds")
    assert form.isVisible() and {"kernel", "C"} <= set(form.shown)


def test_the_margin_lab_offers_only_the_settings_of_its_own_model(user):
    user.show(from_example("blobs", 20, kernel="rbf"))
    user.open_lab("margin", reveal=True)
    assert user.window.control_strip.model_form.shown == ["C", "hard_margin"]
    assert not user.store.view_state.style.shows_model


def test_the_bounds_are_drawn_beside_the_model_that_they_describe(user):
    user.show(from_example("blobs", 20, kernel="linear", fit_intercept=False))
    user.open_lab("svm-bounds", folds=2)
    assert not user.store.view_state.style.shows_model
    assert {"Boundary", "In use"} <= {*user.canvas.legend.texts, *user.frame.view.errors.legend.texts}
    user.press(user.control("hard_margin").box)
    assert "In use" not in user.frame.view.errors.legend.texts  # C is infinite, and off the axis

    user.open_lab("model-selection", folds=2)
    plot = user.frame.view.map
    user.press(user.control("hard_margin").box)
    assert "In use" not in plot.legend.texts  # every cell has a bias
    user.click((4, 0), plot=plot)
    assert user.document.settings.fit_intercept and "In use" in plot.legend.texts


def test_a_few_held_out_points_are_not_called_the_true_risk(user):
    user.show(SEVEN_POINTS_HARD.document())
    user.open_lab("risk-bound")
    texts = user.frame.view.risks.legend.texts
    assert {"Held-out error", "Its 95% interval"} <= set(texts)
    assert not any("True risk" in text for text in texts)
