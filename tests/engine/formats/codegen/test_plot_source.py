"""The copied script is run, and the picture that it draws is compared with the model."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest

from svmlab.engine.document.create import from_example
from svmlab.engine.formats.codegen.plot_source import plot_source
from svmlab.engine.formats.codegen.sklearn_code import sklearn_code
from svmlab.engine.svm.train import train

MOONS = from_example("moons", 40).renamed(0, r"$\nonsense{$")
DOCUMENTS = {
    "two classes": MOONS,
    "threshold": MOONS.with_settings(threshold=0.5, scale="standard"),
    "three classes": from_example("three", 30),
    "one feature": MOONS.with_columns((1, 1), False),
    "slice": MOONS.with_columns((1, 1), True),
    "regression": from_example("sinc", 30),
    "novelty": replace(MOONS, origin=None).with_settings(task="novelty"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_script_draws_the_boundary_of_the_model(name, monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: plt.gcf().canvas.draw())
    document, script = DOCUMENTS[name], {}
    fit = train(document.sample, document.settings)
    exec(sklearn_code(fit) + plot_source(fit.model, document), script)
    axes, model = script["axes"], fit.model
    plt.close("all")
    if name == "regression":
        xs, f = axes.lines[0].get_data()
        assert f == pytest.approx(model.decision_values(xs[:, None])[:, 0], abs=0.02)
        return
    if document.on_line:
        boundary = np.tile(np.median(fit.sample.X, axis=0), (len(axes.lines) - 1, 1))
        boundary[:, -1] = [line.get_xdata()[0] for line in axes.lines[:-1]]
    else:
        boundary = axes.collections[0].get_paths()[0].vertices
    distances = np.abs(model.decision_values(boundary) - model.threshold).min(axis=1)
    assert len(boundary) and distances.max() < 0.1
