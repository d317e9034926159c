"""The step rule, projection and averaging of the lab solver-steps, against the formula that it shows."""

import numpy as np
import pytest

from svmlab.engine.document.create import from_example
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport

POWERS = {"fixed": 0, "sqrt": 0.5, "inverse": 1}


def run(document, **options):
    lab, cache = LABS["solver-steps"], {}
    lab_input = LabInput(document, lab.options(options), Viewport(width=40, height=30), cache)
    return run_to_completion(lab.compute(lab_input)), cache["run"][1]


def textbook(X, y, regularisation, rows, step_sizes, projected):
    w, path = np.zeros(X.shape[1]), []
    for i, eta in zip(rows, step_sizes, strict=True):
        w = (1 - 2 * regularisation * eta) * w + eta * y[i] * X[i] * (y[i] * (w @ X[i]) < 1)
        if projected:
            w = w / max(1, np.linalg.norm(w) * np.sqrt(2 * regularisation))
        path.append(w)
    return np.array(path)


@pytest.mark.parametrize("kernel", ["linear", "poly(degree=1, gamma=1, coef0=0)"])
@pytest.mark.parametrize(("projection", "averaging"), [("on", True), ("off", True), ("off", False)])
@pytest.mark.parametrize("rule", POWERS)
def test_each_iterate_is_that_of_the_formula(rule, projection, averaging, kernel):
    document = from_example("overlap", 20, kernel=kernel, C=0.25, fit_intercept=False, max_iter=120)
    X, y, t = document.points, 2.0 * document.labels - 1, np.arange(1, 121)
    options = {"step_rule": rule, "step_size": 3.0, "projection": projection, "averaging": averaging}
    result, recorded = run(document, solver="pegasos", **options)
    steps = [iterate.step for iterate in recorded.iterates[1:-1]]
    path = textbook(X, y, 0.1, [step.rows[0] for step in steps], 3.0 / t ** POWERS[rule], projection == "on")
    np.testing.assert_allclose([step.after.coef @ X for step in steps], path, atol=1e-9)
    assert any(step.projection < 1 for step in steps) == (projection == "on") == (r"\Pi" in result.formula)
    w = np.average(path, axis=0, weights=t) if averaging else path[-1]
    assert result.primal[-1] == pytest.approx(w @ w / 2 + 0.25 * np.maximum(0, 1 - y * (X @ w)).sum())
    assert (result.average_boundary is not None) == averaging == (r"\Sigma" in result.formula)


@pytest.mark.parametrize("averaging", [True, False])
def test_on_the_example_a_fixed_step_stalls_and_the_others_converge(averaging):
    result, _ = run(LABS["solver-steps"].example(), solver="pegasos", step_rule="fixed", averaging=averaging)
    fixed, sqrt, inverse = result.rule_curves.values()
    assert fixed.stalled and not inverse.stalled
    assert fixed.final_level > 0.05 > 0.002 > sqrt.final_level > 5 * inverse.final_level
    played = result.played_values()
    assert len(played) <= 45 and played[:10] == list(range(10)) and played[-1] == result.steps[-1]


def test_one_solver_with_the_options_of_the_other_is_the_other():
    document = from_example("overlap", 20, kernel="linear", C=0.25, max_iter=100)
    for solver, other, rule, projection in (("pegasos", "ogd", "sqrt", "on"), ("ogd", "pegasos", "inverse", "off")):
        own, changed = (
            run(document, solver=other)[0],
            run(document, solver=solver, step_rule=rule, projection=projection)[0],
        )
        assert np.array_equal(own.primal, changed.primal) and own.formula == changed.formula


@pytest.mark.parametrize("rule", POWERS)
def test_a_step_that_would_reverse_w_is_limited_and_the_lab_says_so(rule):
    document = from_example("overlap", 20, kernel="linear", C=0.25, max_iter=100)
    result, _ = run(document, solver="ogd", step_rule=rule, step_size=1e9, projection="off")
    assert result.method.first_step == pytest.approx(5, rel=0.011) and "limited" in result.explanation
    assert np.isfinite(result.primal).all()
