"""The claims of the optimisation lesson. Each function checks a step, and returns the numbers in its text."""

import numpy as np
from pytest import approx

from .runs import about


def the_primal_problem(run):
    least = run.norm**2 / 2 + run.settings.C * np.maximum(0, 1 - run.margins).sum()
    assert run.settings.solver != run.answer.settings.solver == "qp"
    return least, run.answer.model.outcome.primal


def sequential_minimal_optimisation(run):
    assert len(run["rows"]) == 2 and len(run.answer["rows"]) == 1 and not run.answer.settings.fit_intercept


def the_duality_gap(run):
    primal, dual, optimum = run["primal"], run["dual"], run["optimum"]
    assert run["step"] == run["steps"][-1] and primal[-1] == approx(dual[-1], abs=1e-3)
    assert dual.max() - 1e-9 <= optimum <= primal.min() + 1e-9
    assert (np.diff(dual[:-1]) > 0).all() and (np.diff(primal) > 0).any()
    return [optimum]


def the_interior_point_method(run):
    assert 9 <= run["iterations"] <= 15
    gaps = (run["primal"] - run["dual"])[1:-1]
    assert (np.diff(gaps) < 0).all() and gaps[-1] < 1e-6


def pegasos(run):
    assert len(run["rows"]) == 1 and run["step_rule"] == "inverse"
    assert "< 1" in run["explanation"] and "≥ 1" in run.answer["explanation"]
    assert run["step_rules"]["inverse"]["first_step"] == approx(run.settings.C * len(run.document))  # 1/(2λ)


def a_fixed_step_size_fails(run):
    rules = run["step_rules"]
    levels = [np.median(rules[name]["suboptimality"][-20:]) for name in ("fixed", "sqrt", "inverse")]
    assert [rules[name]["stalled"] for name in ("fixed", "sqrt", "inverse")] == [True, False, False]
    assert levels[0] > 2 * levels[1] > 4 * levels[2] and (run["step_rule"], run.answer["step_rule"]) == (
        "fixed",
        "inverse",
    )


def learning_from_a_stream(run):
    assert run["step_rule"] == "sqrt"
    return run["iterations"], run.played["mistakes"]


def rates_of_convergence(run):
    near, counts = 0.01, {name: curve["iterations"][-1] for name, curve in run["solvers"].items()}
    assert 10 * max(counts["smo"], counts["qp"]) < min(counts["pegasos"], counts["ogd"])
    assert run["slopes"]["pegasos"] < run["slopes"]["ogd"] - 0.2
    for curve in run["solvers"].values():
        stays = np.maximum.accumulate(np.asarray(curve["suboptimality"])[::-1])[::-1] <= near
        assert np.abs(np.asarray(curve["error"])[stays] - run["best_error"]).max(initial=0) < 0.01
    return near, run["best_error"]


def time_against_sample_size(run):
    """The step claims no measured time."""
    run.stop_when(lambda numbers: np.isfinite(numbers["sweep"]["seconds"]["smo"]).sum() >= 2)
    sizes = run["sweep"]["sizes"]
    assert len(sizes) > 1 and (np.diff(sizes) > 0).all() and len(run["sweep"]["seconds"]) == 4


def three_sources_of_error(run):
    sources = ("approximation", "estimation", "optimisation")
    before, longer = [run[source]["mean"] for source in sources], run.answer
    assert [longer[source]["mean"] for source in sources] == approx([*before[:2], 0], abs=0.005)
    assert longer.options["iterations"] == 10_000
    return *before, longer["total"]["mean"]


def reduce_the_total(run):
    curve, after = run["curves"]["lambda"], run.answer
    assert (np.diff(curve["approximation"]["mean"]) > 0).all() and (np.diff(curve["estimation"]["mean"]) < 0).all()
    assert curve["total"]["mean"].min() > run.step.goal[0].value + 0.02
    assert (after.options["size"], after.options["lambda"]) == (400, 0.005)
    assert after["estimation"]["mean"] < run["estimation"]["mean"] / 2
    return [after["total"]["mean"]]


def the_best(run):
    assert run["slope"] < -0.3


def more_data_less_work(run):
    steps = dict(zip(run["sizes"], run["iterations"], strict=True))
    assert steps[50] is None and run["final_errors"][list(steps).index(50)] > 0.2
    return run.options["target"], about(steps[300]), 300, about(steps[10_000]), 10_000
