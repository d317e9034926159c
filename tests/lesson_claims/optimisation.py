import numpy as np
from pytest import approx

from .runs import about


def _best_lambda(run):
    curve = run["curves"]["lambda"]
    return curve["values"][np.argmin(curve["total"]["mean"])]


def the_problem_to_solve(run):
    least = run.norm**2 / 2 + run.settings.C * np.maximum(0, 1 - run.margins).sum()
    for solver in ("smo", "qp", "pegasos", "ogd"):
        assert run.set(solver=solver).model.outcome.primal == approx(least, rel=0.01)
    return [least]


def smo_a_pair_at_a_time(run):
    assert len(run["rows"]) == 2 and len(run.set(fit_intercept=False)["rows"]) == 1


def knowing_when_to_stop(run):
    primal, dual, optimum = run["primal"], run["dual"], run["optimum"]
    assert run["step"] == run["steps"][-1] and primal[-1] == approx(dual[-1], abs=1e-3)
    assert dual.max() - 1e-9 <= optimum <= primal.min() + 1e-9
    assert (np.diff(dual[:-1]) > 0).all() and (np.diff(primal) > 0).any()
    return [optimum]


def interior_point_all_at_once(run):
    assert 9 <= run["iterations"] <= 15
    gaps = (run["primal"] - run["dual"])[1:-1]
    assert (np.diff(gaps) < 0).all() and gaps[-1] < 1e-6


def pegasos_a_point_at_a_time(run):
    assert len(run["rows"]) == 1 and "pushed" in run["explanation"] and "1/(2λt)" in run["explanation"]


def learning_from_a_stream(run):
    assert "/√t" in run["explanation"]
    return run["iterations"], run.choose(step=run["iterations"])["mistakes"]


def few_expensive_steps_or_many_cheap_ones(run):
    near = 0.01
    for curve in run["solvers"].values():
        stays = np.maximum.accumulate(np.asarray(curve["suboptimality"])[::-1])[::-1] <= near
        assert np.abs(np.asarray(curve["error"])[stays] - run["best_error"]).max(initial=0) < 0.01
    return near, run["best_error"]


def the_break_even(run):
    """The step claims no measured time."""
    sizes = run["sweep"]["sizes"]
    assert len(sizes) > 1 and (np.diff(sizes) > 0).all() and len(run["sweep"]["seconds"]) == 4


def three_sources_of_error(run):
    sources = ("approximation", "estimation", "optimisation")
    before, longer = [run[source]["mean"] for source in sources], run.choose(iterations=10_000)
    assert [longer[source]["mean"] for source in sources] == approx([*before[:2], 0], abs=0.005)
    assert longer.choose(size=1000)["total"]["mean"] < longer["total"]["mean"] - 0.04
    return *before, longer["total"]["mean"]


def balancing_them(run):
    curve = run["curves"]["lambda"]
    assert (np.diff(curve["approximation"]["mean"]) > 0).all() and (np.diff(curve["estimation"]["mean"]) < 0).all()
    return run.options["size"], _best_lambda(run), _best_lambda(run.choose(size=1000))


def more_data_less_work(run):
    steps = dict(zip(run["sizes"], run["iterations"], strict=True))
    assert steps[100] is None and 100 <= run["data_bounded_up_to"] < run.choose(target=0.09)["data_bounded_up_to"]
    return run.options["target"], about(steps[300]), 300, about(steps[10_000]), 10_000
