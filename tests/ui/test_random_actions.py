"""Thousands of seeded actions, with no waiting between them."""

import os
import time

import numpy as np
import pytest
from driver import LEFT, RIGHT, move
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from svmlab import SvmLabError
from svmlab.engine.data.generators import GENERATORS
from svmlab.engine.labs import LABS
from svmlab.engine.svm.train import train
from svmlab.ui.canvas.layers import LAYERS

SEEDS = [int(seed) for seed in os.environ.get("SVMLAB_SEEDS", "0").split()]
SETTINGS = {
    "kernel": ["linear", "poly", "rbf", "rbf", "laplacian", "sigmoid", "rbf + 0.1*linear", "outer(log(x1))"],
    "C": [1e-3, 1.0, 10.0, 1e4],
    "gamma": [0.1, 1.0, 10.0],
    "solver": ["auto", "auto", "auto", "smo", "qp", "pegasos", "ogd"],
    "loss": ["hinge", "hinge", "hinge", "deviance", "squared", "squared_hinge"],
    "task": ["classify", "classify", "classify", "regress", "novelty"],
    "nu": [None, 0.05, 0.3, 0.9],
    "hard_margin": [False, False, False, True],
    "multiclass": ["ovo", "ovr", "ecoc"],
    "scale": ["none", "standard"],
    "fit_intercept": [True, True, False],
}
COMMANDS = ["undo"] * 8 + ["redo"] * 4 + ["tool_add"] * 4 + ["tool_brush", "tool_erase", "tool_select", "tool_probe"]
COMMANDS += ["delete", "select_none", "class_1", "class_2", "fit", "zoom_in", "zoom_out", "save", "settings"]
COMMANDS += ["tool_weight", "tool_weight", "heavier", "lighter", "leave_out"]
RARE = ["remove_weights", "clear", "add_class", "new", "open", "select_all", "theme_dark", "theme_light"]
RARE += [f"example_{name}" for name in GENERATORS]


class Monkey:
    def __init__(self, user, seed):
        self.user, self.random = user, np.random.default_rng(seed)

    def pick(self, items):
        return items[self.random.integers(len(items))]

    def spot(self):
        canvas, points = self.user.canvas, self.user.document.points
        if len(points) and self.random.random() < 0.5:
            return self.user.pixel(self.pick(points))
        return QPoint(int(self.random.integers(canvas.width())), int(self.random.integers(canvas.height())))

    def click(self):
        QTest.mouseClick(self.user.canvas.viewport(), self.pick([LEFT, RIGHT]), pos=self.spot())

    def drag(self):
        viewport, place = self.user.canvas.viewport(), self.spot()
        QTest.mousePress(viewport, LEFT, pos=place)
        for _ in range(3):
            place += QPoint(*self.random.integers(-25, 25, 2).tolist())
            move(viewport, place, LEFT)
        if self.random.random() < 0.1:
            self.command()
        QTest.mouseRelease(viewport, LEFT, pos=place)

    def hover(self):
        move(self.user.canvas.viewport(), self.spot())

    def command(self, names=COMMANDS):
        self.user.window.commands.actions[self.pick(names)].trigger()

    def rare(self):
        self.command(RARE)

    def layer(self):
        self.command([f"layer_{layer.name}" for layer in LAYERS])

    def setting(self):
        name = self.pick(list(SETTINGS))
        self.user.store.set("Change", **{name: self.pick(SETTINGS[name])})

    def nu_form(self):
        self.user.store.nu_requested.emit(not self.user.document.settings.uses_nu)

    def lab(self):
        self.command([f"lab_{name}" for name in [*LABS, *[None] * 8]])

    def act(self):
        weights = {"click": 25, "drag": 22, "hover": 8, "command": 25, "setting": 11, "layer": 3, "rare": 3, "lab": 2}
        weights["nu_form"] = 1
        name = self.random.choice(list(weights), p=np.array(list(weights.values())) / 100)
        if name not in ("click", "drag", "hover") or self.user.canvas.isVisible():
            getattr(self, name)()
        if self.random.random() < 0.5:
            QApplication.processEvents()
            time.sleep(0.001)


def assert_on_screen_is_a_fresh_fit(user):
    user.store.set_view_state(lab=None)
    user.wait()
    document, shown = user.document, user.window.workbench.model
    try:
        fresh = train(document.sample, document.settings)
    except SvmLabError:
        assert shown is None and user.scene.message
        return 0
    if document.settings.solver == "smo" or (not fresh.model.outcome.converged and fresh.model.outcome.gap > 0):
        return 0  # where it stops depends on where it began
    scale = 1 + np.abs(fresh.decision_values).max()
    np.testing.assert_allclose(shown.decision_values(document.sample.X), fresh.decision_values, atol=5e-3 * scale)
    return 1


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_breaks_and_the_model_on_screen_is_a_fresh_fit(user, seed, tmp_path, qtlog):
    monkey, compared = Monkey(user, seed), 0
    user.will_name(tmp_path / "work.svmlab")
    for step in range(1, 2501):
        monkey.act()
        if step % 125 == 0:
            compared += assert_on_screen_is_a_fresh_fit(user)
        if step % 900 == 0:
            user.window.close()
            user.start()
    assert compared >= 5
    # The offscreen platform remarks on what a desktop would do.
    assert not [record.message for record in qtlog.records if "This plugin does not support" not in record.message]
