"""Choosing the settings of a regression in the model selection lab."""

from svmlab.engine.document.create import from_example


def test_adopting_the_best_epsilon_from_its_curve(user):
    user.show(from_example("sinc", 20))
    user.open_lab("model-selection", folds=2, c_min=1.0, c_max=1.0)
    user.choose("metric", "MAE")
    user.choose("parameter", "ε")
    user.press(user.frame.tabs.buttons["curve"])
    plot, best = user.frame.view.kernel_curve, user.result.numbers()["recommended"]
    user.click((best["epsilon"], user.result.scores().min()), plot=plot)
    assert (user.document.settings.C, user.document.settings.epsilon) == (1, best["epsilon"])
    assert {"Best", "In use"} <= set(plot.legend.texts)

    user.show(from_example("moons", 20))
    assert user.frame.shows_view and user.result.metric.name == "accuracy"
