"""The other losses in the workbench, and the Regularisation labs, under the mouse."""

import numpy as np
import pytest

from svmlab.engine.document.create import from_example
from svmlab.engine.labs import LABS
from worked_examples import SEVEN_POINTS_HARD


def show_tab(user, key):
    user.press(user.frame.tabs.buttons[key])


def middle(plot):
    view = plot.visible_area()
    return (view.left + view.right) / 2, (view.bottom + view.top) / 2


def test_the_workbench_tells_the_truth_about_each_loss_and_never_dead_ends(user):
    user.show(from_example("blobs", hard_margin=True, solver="smo"))
    for title, verdict in (
        ("Squared (LS-SVM)", "Optimal"),
        ("Exponential (boosting)", "Optimal"),
        ("Perceptron (no penalty)", "Separated"),
        ("Deviance (logistic regression)", "Optimal"),
    ):
        user.choose("loss", title)
        assert user.scene.status.startswith(verdict) and not user.banner
        words = " ".join(
            [user.scene.status, *user.readout, *user.canvas.legend.texts, user.hover(user.document.points[0])]
        )
        assert "|α| =" in words
        assert not any(word in words.lower() for word in ("support", " sv", "margin", "slack", "ξ"))
        assert not user.control("hard_margin").isEnabled()
    solvers = user.control("solver").box
    assert [solvers.model().item(row).isEnabled() for row in range(2)] == [True, False]

    boxes = user.window.control_strip.layer_bar.boxes
    user.press(boxes["coefficients"])
    user.press(boxes["probability"])
    assert {"Size of |α|", "P(B)"} <= set(user.canvas.legend.texts)
    assert user.window.workbench.model.sigmoids.tolist() == [[-2, 0]]

    user.press(user.window.sidebar.task_panel.buttons["regress"])
    assert user.document.settings.loss == "hinge" and "Tube, ±ε" in user.canvas.legend.texts
    user.choose("loss", "Squared (kernel ridge)")
    assert "Tube, ±ε" not in user.canvas.legend.texts and user.readout["Points used"] == "60 of 60"
    user.press(user.window.sidebar.task_panel.buttons["classify"])
    assert user.scene.fit.model.settings.loss == "squared"


def test_losses_and_ill_posed_follow_a_drag(user):
    user.open_lab("losses")
    before, view = user.result, user.frame.view
    user.drag(before.points[before.worst], (-1.5, -1.5))
    assert user.result.loss_fits[0].nonzero < before.loss_fits[0].nonzero
    assert view.overview.legend.texts[:2] == ["0–1", "Hinge"]
    show_tab(user, "fits")
    user.click(middle(view.plots["fits", "exponential"]), plot=view.plots["fits", "exponential"])
    assert user.scene.fit.model.settings.loss == "exponential"
    show_tab(user, "coefficients")
    assert view.plots["coefficients", "deviance"].isVisible() and not view.plots["fits", "hinge"].isVisible()
    assert ("coefficients", "perceptron") not in view.plots
    user.show(from_example("line"))
    assert view.plots["coefficients", "squared"].isVisible() and not view.plots["coefficients", "deviance"].isVisible()

    user.show(LABS["ill-posed"].example())
    user.open_lab("ill-posed")
    before = user.result
    show_tab(user, "condition")
    user.click((3.0, 30), plot=user.frame.view.condition)
    assert user.result.lam == pytest.approx(3, rel=0.3) and user.result.spread[1] < before.spread[1] / 3
    user.drag(user.document.points[0], (-1.5, 1.5))
    assert user.result.condition[0] < before.condition[0] / 10


def test_path_and_representer_play_and_answer_the_pointer(user):
    user.open_lab("path")
    view = user.frame.view
    user.click((1e-4, 0.1), plot=view.errors)
    assert user.result.lam == pytest.approx(1e-4)
    user.press(user.frame.playback.forward)
    assert user.result.lam == pytest.approx(10 ** (-4 + 1 / 6))
    show_tab(user, "frontier")
    penalty, loss = user.result.corner
    user.click((penalty / 2, loss), plot=view.frontier)
    assert user.result.corner[0] < penalty and user.result.corner[1] > loss
    for page in ("balls", "noise", "expansion"):
        show_tab(user, page)
        assert {"L2", "L1"} <= set(user.canvas.legend.texts) and not view.frontier.isVisible()

    user.open_lab("representer")
    view, terms = user.frame.view, len(user.result.coef)
    user.press(user.frame.playback.back)
    assert user.result.count == terms - 1 and f"Term {terms - 1}" in view.section.legend.texts
    user.hover(user.result.places[2])
    assert "Term 3" in view.section.legend.texts
    show_tab(user, "all")
    user.hover((5, 0), plot=view.heights)
    assert "Term 5" in view.section.legend.texts
    user.show(from_example("sinc"))
    show_tab(user, "networks")
    assert {"SVR", "RBF network", "Cubic spline"} <= set(user.canvas.legend.texts)
    degrees_of_freedom = user.result.degrees_of_freedom
    user.type("stiffness", "1000")
    assert (
        user.result.degrees_of_freedom < degrees_of_freedom and np.isfinite(user.result.networks[2].picture.curve).all()
    )


def readings(user):
    return {reading.name: reading.value for reading in user.frame.readout.readings}


def visible_settings(user):
    forms = user.window.sidebar.model_form, user.window.control_strip.model_form
    return {name for form in forms for name, control in form.controls.items() if control.isVisible()}


def test_the_panel_and_the_lab_describe_one_model(user):
    user.show(from_example("moons", 20, C=10.0))
    user.store.set_view_state(convention="sum")
    user.open_lab("losses", page="fits")
    assert "λ = 0.0025 in λ‖w‖² + mean loss" in user.frame.conclusion.text()

    user.open_lab("path", noise=2)
    assert readings(user)["C"] == "10" and readings(user)["λ"] == "0.0025"
    user.click((1e-2, 0.05), plot=user.frame.view.errors)
    assert readings(user)["C"] == "2.5"  # 1 / (2 λ m)
    assert {"kernel", "gamma"} <= visible_settings(user) and not {"C", "lambda", "hard_margin"} & visible_settings(user)
    show_tab(user, "noise")
    assert not {"kernel", "gamma", "C", "scale"} & visible_settings(user)

    user.open_lab("ill-posed")
    assert not {"kernel", "gamma", "loss", "C", "hard_margin"} & visible_settings(user)
    assert {"Resamples, λ = 0", "Resamples, λ = 0.0025"} <= set(user.canvas.legend.texts)
    user.window.labs.set_options(factor=user.result.sequence_values()[1])
    user.wait()
    user.press(user.frame.playback.back)
    assert [text for text in user.canvas.legend.texts if "λ" in text] == ["Resamples, λ = 0", "All points, λ = 0"]

    user.show(SEVEN_POINTS_HARD.document())
    user.open_lab("representer")
    assert readings(user)["Bias b"] == "1"
