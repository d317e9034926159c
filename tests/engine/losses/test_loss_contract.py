"""What every registered loss promises. A new one needs a sample here for each of its tasks."""

import math

import numpy as np
import pytest
from consumers import blobs, fit_of
from scipy.optimize import minimize_scalar

from svmlab import SvmLabError
from svmlab.engine.base.task import Task
from svmlab.engine.losses import LOSSES

# Worked by hand: the loss at y = 1 and f = -0.5, with epsilon = 0.25.
SAMPLES = {
    "hinge": {Task.CLASSIFY: 1.5, Task.REGRESS: 1.25, Task.NOVELTY: 0.5},
    "squared_hinge": {Task.CLASSIFY: 2.25},
    "perceptron": {Task.CLASSIFY: 0.5},
    "deviance": {Task.CLASSIFY: math.log(1 + math.e)},
    "exponential": {Task.CLASSIFY: math.sqrt(math.e)},
    "squared": {Task.CLASSIFY: 2.25, Task.REGRESS: 2.25},
}
every_form = pytest.mark.parametrize(("name", "task"), [(name, task) for name in LOSSES for task in LOSSES[name].forms])


@pytest.mark.parametrize("name", LOSSES)
def test_its_value_is_that_of_its_sample(name):
    values = {task: form.value(np.ones(1), np.array([-0.5]), 0.25)[0] for task, form in LOSSES[name].forms.items()}
    assert values == pytest.approx(SAMPLES[name])


@every_form
def test_it_is_convex_and_treats_both_signs_alike(name, task):
    loss, y, f = LOSSES[name], np.ones(81), np.linspace(-4, 4, 81)
    values = loss.forms[task].value(y, f, 0.25)
    assert (values >= 0).all() and (np.diff(values, 2) > -1e-12).all()
    np.testing.assert_allclose(loss.forms[task].value(-y, -f, 0.25), values)
    assert loss.has_svm_dual or loss.smooth is not None or not loss.penalised, "no solver would take it"


@pytest.mark.parametrize("name", [name for name, loss in LOSSES.items() if loss.smooth])
def test_a_smooth_loss_declares_its_own_derivatives_and_dual(name):
    smooth, value = LOSSES[name].smooth, LOSSES[name].form(Task.CLASSIFY).value
    y, f, h = np.array([1.0, -1, 1, -1]), np.array([-1.5, 0.3, 2.0, -0.7]), 1e-4
    below, at, above = (value(y, f + step, 0.0) for step in (-h, 0, h))
    first, second = smooth.derivatives(y, f)
    np.testing.assert_allclose(first, (above - below) / (2 * h), rtol=1e-6)
    np.testing.assert_allclose(second, (above - 2 * at + below) / h**2, rtol=1e-5)
    least = [minimize_scalar(lambda v, s=s, u=u: value(s, v, 0.0) + u * v).fun for s, u in zip(y, -first, strict=True)]
    np.testing.assert_allclose(smooth.dual(y, -first), least, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "task"), [(name, task) for name in LOSSES for task in LOSSES[name].forms if not task.is_novelty]
)
def test_its_fit_has_the_abilities_that_it_declares(name, task):
    loss, (X, y) = LOSSES[name], blobs(0 if task.is_regression else 2, rows=30)
    fit = fit_of(X, y, task=task, loss=name, C=2.0, gamma=2.0)
    model, f, targets = fit.model, fit.decision_values[:, 0], y if task.is_regression else 2.0 * y - 1
    assert model.settings.loss == name and model.outcome.converged
    assert (model.sigmoids is not None) == (loss.log_odds is not None)
    if loss.penalised:
        assert model.outcome.gap < 1e-4
        assert model.outcome.loss == pytest.approx(2 * loss.forms[task].value(targets, f, 0.1).sum(), abs=1e-6)
        assert (len(model.support) < len(y)) == loss.has_support_vectors
    if loss.residual is not None:
        np.testing.assert_allclose(loss.residual(model.coef[0] / 2), (targets - f)[model.support], atol=1e-9)


@pytest.mark.parametrize("name", [name for name, loss in LOSSES.items() if Task.REGRESS not in loss.forms])
def test_a_loss_for_classes_refuses_regression_by_name(name):
    with pytest.raises(SvmLabError, match=f"The {name} loss is for classes"):
        fit_of(*blobs(0), task="regress", loss=name)
