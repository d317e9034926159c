"""A lesson's step, computed as the window computes it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from svmlab.engine.document.create import suits_equal_axes
from svmlab.engine.labs import LABS, run_lab
from svmlab.engine.labs.goal_check import check_goal, measure_lab, measure_model
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.builder import SceneBuilder, SceneRequest
from svmlab.engine.scene.field import Viewport


class Run:
    """`run["key"]` is one of the lab's numbers. The attributes are of the workbench's model."""

    def __init__(self, step):
        self.step, self.document, self.settings = step, step.document, step.document.settings
        self.lab, self.layers = step.view.lab, step.view.layers or frozenset()
        self.view = Viewport.around(self.document.points, equal=suits_equal_axes(self.document))

    def on(self, document):
        """The same step on another document."""
        return Run(replace(self.step, document=document))

    def set(self, **settings):
        """After a change of the workbench's controls."""
        return self.on(self.document.with_settings(**settings))

    def choose(self, **options):
        """After a change of the lab's controls."""
        return Run(replace(self.step, view=self.step.view.changed(options=self.step.view.options | options)))

    @cached_property
    def answer(self):
        """What Page Down shows with the answer."""
        return Run(self.step.starting_from(self.step.answer_state))

    @cached_property
    def played(self):
        """After Page Down has played the lab's sequence."""
        assert self.step.plays
        return self.choose(**{LABS[self.lab].sequence_option: list(self.result.sequence_values())[-1]})

    @property
    def options(self):
        return LABS[self.lab].options(self.step.view.options)

    def check_goal(self):
        """Each condition of the step's goal, with its value."""
        sources = {condition.source for condition in self.step.goal}
        model = measure_model(self.scene) if "model" in sources else {}
        return check_goal(self.step.goal, model, measure_lab(self.result) if "lab" in sources else {})

    @cached_property
    def result(self):
        return run_to_completion(run_lab(self.lab, self.document, self.options, self.view))

    def stop_when(self, is_enough):
        """Let the first preview whose numbers are enough stand for the result of a long experiment."""
        work = run_lab(self.lab, self.document, self.options, self.view)
        previews = filter(None, (progress.preview() for progress in work if progress.preview))
        self.result = next(preview for preview in previews if is_enough(preview.numbers()))
        work.close()

    @cached_property
    def numbers(self):
        return self.result.numbers()

    def __getitem__(self, key):
        return self.numbers[key]

    @cached_property
    def scene(self):
        return run_to_completion(SceneBuilder().build(SceneRequest(self.document, self.view, self.layers, quick=True)))

    @property
    def model(self):
        return self.scene.fit.model

    @property
    def roles(self):
        return self.scene.roles

    @property
    def f(self):
        return self.model.decision_values(self.document.sample.X)[:, 0]

    @property
    def margins(self):
        """Each point's y f(x)."""
        return (2 * self.document.labels - 1) * self.f

    @property
    def support(self):
        return self.roles.free | self.roles.bound

    @property
    def norm(self):
        """The length of w."""
        return np.sqrt(2 * self.model.outcome.penalty)

    def read(self, name):
        """One of the model's quantities, by the name that a goal gives it."""
        return measure_model(self.scene)[name]


def about(value):
    """Round to two significant digits."""
    return float(f"{value:.2g}")
