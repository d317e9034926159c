"""The labs solver-steps and solver-race."""

import time
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs import LABS, LabInput, UnsuitablePoints, run_lab
from svmlab.engine.labs.optimisation import race, size_sweep, solver_race
from svmlab.engine.labs.optimisation.extra_points import draw_extra_points
from svmlab.engine.labs.optimisation.objective import Objective
from svmlab.engine.labs.optimisation.race import fit_theoretical_rate
from svmlab.engine.labs.optimisation.size_sweep import SizeSweep, describe_sweep, run_sweep
from svmlab.engine.labs.optimisation.solver_profiles import SOLVER_PROFILES
from svmlab.engine.labs.optimisation.solver_race_result import explain_slopes
from svmlab.engine.labs.optimisation.timing import TimedRun, time_solver
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport
from svmlab.engine.solvers import SOLVERS
from svmlab.engine.svm.train import train

NAMES = ["smo", "qp", "pegasos", "ogd"]


def run(name, document, cache=None, **options):
    lab, cache = LABS[name], {} if cache is None else cache
    lab_input = LabInput(document, lab.options(options), cache=cache, finished=cache.setdefault("finished", {}))
    return run_to_completion(lab.compute(lab_input))


def least_objective(document):
    X, y, settings = document.points, 2.0 * document.labels - 1, document.settings
    peer = SVC(kernel=settings.kernel, gamma=settings.gamma, C=settings.C, tol=1e-9).fit(X, y)
    f, coef = peer.decision_function(X), peer.dual_coef_[0]
    return coef @ (f[peer.support_] - peer.intercept_[0]) / 2 + settings.C * np.maximum(0, 1 - y * f).sum()


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("solver", NAMES)
def test_the_objectives_close_on_the_optimum_and_the_last_frame_is_the_fit(solver, kernel):
    budget = 20_000 if SOLVERS[solver].online else None
    document, cache = from_example("imbalanced", 50, kernel=kernel, C=1.0, max_iter=budget), {}
    result = run("solver-steps", document, cache, solver=solver, step=10**9)
    least = least_objective(document)
    assert result.finished and result.optimal_value == pytest.approx(least, rel=1e-5)
    assert (result.dual <= result.optimal_value * (1 + 1e-9)).all() and (
        result.primal >= result.optimal_value * (1 - 1e-9)
    ).all()
    assert result.primal[-1] - result.dual[-1] < (0.15 if budget else 0.002) * least
    assert solver != "smo" or ((np.diff(result.dual) >= -1e-12).all() and not len(result.violators))
    answer, fit = cache["run"][1].iterates[-1], train(document.sample, document.settings.changed(solver=solver))
    assert np.array_equal(answer.coef, fit.binary_fits[0].solution.coef) and answer.bias == fit.model.bias[0]


def test_the_box_holds_the_best_feasible_place_on_the_constraint_line():
    document, cache, clipped = from_example("moons", 30, kernel="rbf", C=2.0, class_weight={"A": 2}), {}, set()
    for step in range(1, 25):
        result = run("solver-steps", document, cache, step=step)
        recorded, subproblem, pair = cache["run"][1], result.subproblem, result.step_rows
        y, gram = recorded.objective.problem.y, recorded.objective.gram
        along = np.linspace(-4, 4, 8001)
        alphas = np.tile(np.abs(recorded.iterates[step - 1].coef), (len(along), 1))
        alphas[:, pair] += np.outer(along, y[pair] * (1, -1))
        duals = alphas.sum(axis=1) - ((alphas * y) @ gram * (alphas * y)).sum(axis=1) / 2
        inside = ((alphas[:, pair] >= 0) & (alphas[:, pair] <= subproblem.limits)).all(axis=1)
        np.testing.assert_allclose(subproblem.after, alphas[np.where(inside, duals, -np.inf).argmax(), pair], atol=2e-3)
        if 0 < duals.argmax() < len(along) - 1:
            np.testing.assert_allclose(subproblem.unclipped, alphas[duals.argmax(), pair], atol=2e-3)
        assert subproblem.clipped == (not inside[duals.argmax()]) == ("clipped" in result.explanation)
        assert f"Points {pair[0] + 1} and {pair[1] + 1} " in result.explanation
        clipped.add(subproblem.clipped)
    assert clipped == {True, False}


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("solver", ["pegasos", "ogd"])
def test_the_drawn_update_has_the_true_lengths(solver, kernel):
    document, cache = from_example("moons", 30, kernel=kernel, C=1.0, max_iter=30), {}
    for step in range(1, 31):
        result = run("solver-steps", document, cache, solver=solver, step=step)
        recorded = cache["run"][1]
        taken = recorded.iterates[step].step
        for drawn, coef in ((result.update.before, taken.before.coef), (result.update.after, taken.after.coef)):
            assert drawn @ drawn == pytest.approx(coef @ recorded.objective.gram @ coef, abs=1e-9)
        assert ("hinge loss is 0" in result.explanation) == np.array_equal(result.update.shrunk, result.update.pushed)


@pytest.mark.parametrize("known", [True, False])
def test_a_stream_brings_a_new_point_at_each_step(known):
    document, cache = from_example("blobs", kernel="linear", C=1.0), {}
    document = document if known else replace(document, origin=None)
    early, late = (run("solver-steps", document, cache, solver="ogd", stream=True, step=step) for step in (9, 600))
    assert np.array_equal(late.places[:9], early.places) and np.array_equal(early.step_places, early.places[-1:])
    assert len(np.unique(np.concatenate([late.places, document.points]), axis=0)) == 600 + len(document)
    assert late.stream.mistakes < 20 and ("jittered" in late.stream.source) != known


def test_the_lab_says_where_it_departs_from_the_document():
    document = from_example("overlap", 1500, kernel="linear", C=0.01, loss="deviance")
    result = run("solver-steps", document)
    assert "1,000 of the 1,500 points" in result.explanation and "hinge" in result.explanation
    assert result.optimal_value == pytest.approx(least_objective(document), rel=0.1)
    assert "soft margin" in run("solver-steps", from_example("overlap", 30, hard_margin=True)).explanation
    for name in ("solver-steps", "solver-race"):
        with pytest.raises(UnsuitablePoints, match="semi-definite"):
            run(name, from_example("moons", kernel="rbf - 2 * linear"))


def test_the_race_measures_the_real_solvers_on_one_objective():
    document, cache = from_example("overlap", 60, kernel="rbf", C=1.0, max_iter=5), {}
    result, least = run("solver-race", document, cache), least_objective(document)
    for name, curve in result.curves.items():
        assert (np.diff(curve.iterations) > 0).all() and (np.diff(curve.seconds) >= 0).all()
        assert curve.suboptimality[-1] < (0.01 if SOLVERS[name].online else 1e-6)
        assert curve.error[-1] == pytest.approx(result.best_error, abs=0.01)
    settings = document.settings.changed(solver="smo", max_iter=int(result.curves["smo"].iterations[2]))
    early = train(document.sample, settings).model.outcome.primal
    assert result.curves["smo"].suboptimality[2] == pytest.approx(early / least - 1, rel=1e-4)
    start = run("solver-race", document, cache, page="iterations", moment=0)
    assert set(start.snapshot.reached.values()) == {0} and start.error_name == "Test error"
    assert run("solver-race", replace(document, origin=None)).error_name == "Training error"


def test_the_clock_stands_still_while_an_iterate_is_judged(monkeypatch):
    clock, primal = [0.0], Objective.primal

    def tick():
        clock[0] += 1e-6
        return clock[0]

    def slowly(*arguments):
        clock[0] += 1000
        return primal(*arguments)

    document = from_example("overlap", 40, kernel="linear")
    objective = Objective.from_sample(document, document.sample)
    monkeypatch.setattr(time, "perf_counter", tick)
    monkeypatch.setattr(Objective, "primal", slowly)
    timed_run = run_to_completion(time_solver("smo", objective, least_objective(document), 1.0))
    assert clock[0] > 5000 and 0 < timed_run.seconds[-1] < 1e-3


def test_the_time_to_an_accuracy_counts_from_the_last_excursion():
    timed_run = TimedRun([], np.array([1.0, 2, 4, 16]), np.array([1, 1e-3, 1e-1, 1e-3]))
    assert (
        timed_run.time_to(1e-2) == pytest.approx(8) and timed_run.time_to(2) == 1 and np.isnan(timed_run.time_to(1e-4))
    )


@pytest.mark.parametrize(("online", "size", "measured"), [(9e4, 300, True), (1e10, 1e5, False), (1e-3, None, None)])
def test_slopes_and_break_even_of_known_power_laws(online, size, measured):
    m = 25.0 * 2 ** np.arange(8)
    seconds = {"smo": m**2, "qp": np.where(m < 500, m**3, np.nan), "pegasos": online + 0 * m, "ogd": m * np.nan}
    sweep = SizeSweep(sizes=m, seconds=seconds)
    assert {name: round(line[0], 6) for name, line in sweep.lines.items()} == {"smo": 2, "qp": 3, "pegasos": 0}
    assert sweep.break_even == (size and (pytest.approx(size, rel=0.04), measured))


def measured(smo, pegasos):
    """A sweep on 25, 50, 100, ... points. None is a run that did not arrive."""
    smo, pegasos = np.array(smo, dtype=float), np.array(pegasos, dtype=float)
    seconds = {"smo": smo, "qp": smo * np.nan, "pegasos": pegasos, "ogd": smo * np.nan}
    return SizeSweep(sizes=25.0 * 2 ** np.arange(len(smo)), seconds=seconds)


@pytest.mark.parametrize(
    ("smo", "pegasos", "break_even", "words"),
    [
        ([1, 2, 4, None, None], [None, None, None, None, 5], (400, True), "fastest from about 400 points"),
        ([1, 2, 4, 8, 16, 32], [9, 9, 9, None, None, None], None, "no break-even can be estimated"),
        ([1, 2, 4, None, None], [9, 9, 9, None, None], None, "Past 100 points no solver finished"),
        ([1, 9, 4, 8], [5, 5, None, None], None, "the fastest kind varied, and an offline solver"),
        ([1, 2, 4, 8], [16, 16, 16, 16], (400, False), "Extrapolating"),
        ([1, 2, 4, 8], [10, 20, 40, 80], None, "do not locate"),
        ([None, 2, 4], [None, 1, 1], None, "online solver was the fastest wherever one finished, from 50 points"),
        ([None] * 3, [None] * 3, None, "No solver came within"),
    ],
)
def test_the_verdict_says_only_what_was_measured(smo, pegasos, break_even, words):
    sweep = measured(smo, pegasos)
    assert sweep.break_even == (break_even and (pytest.approx(break_even[0], rel=0.02), break_even[1]))
    assert words in describe_sweep(sweep, "1%")


def test_no_slope_is_fitted_across_failures():
    assert list(measured([1, 2, 4, 8, 16], [9, 9, None, 9, 9]).lines) == ["smo"]


def test_online_solvers_that_fail_on_small_samples_still_run_on_large_ones(monkeypatch):
    def scripted(name, objective, *_):
        yield from ()
        arrives = (len(objective.problem.y) >= 200) == SOLVERS[name].online and name != "qp"
        return TimedRun([], np.array([0.01]), np.array([0.0 if arrives else 1.0]))

    monkeypatch.setattr(size_sweep, "time_solver", scripted)
    document = from_example("overlap", 200, kernel="linear", C=0.3)
    sweep = run_to_completion(run_sweep(document, 25.0 * 2 ** np.arange(6), 1e-5, lambda partial: partial))
    assert sweep.break_even == (200, True)
    assert sweep.timed_out["pegasos"].tolist() == [True] * 3 + [False] * 3
    assert sweep.timed_out["qp"].tolist() == [True] * 2 + [False] * 4 and np.isnan(sweep.seconds["qp"]).all()


def test_a_sweep_holds_lambda_and_times_every_solver(monkeypatch):
    monkeypatch.setattr(size_sweep, "SWEEP_SECONDS", 100)
    document = from_example("overlap", 200, kernel="linear", C=0.3)
    assert Objective.from_sample(document, draw_extra_points(document, 25, 0)).regularisation == pytest.approx(
        1 / (2 * 0.3 * 200)
    )
    sweep = run_to_completion(run_sweep(document, np.array([25.0, 50, 100]), 0.05, lambda partial: partial))
    assert list(sweep.lines) == NAMES and all((seconds > 0).all() for seconds in sweep.seconds.values())


@pytest.mark.parametrize("solver", NAMES)
def test_a_run_at_the_theoretical_rate_lies_on_the_fitted_curve(solver):
    t = np.arange(1.0, 9)
    excess = 3 * {"smo": np.exp(-t), "qp": np.exp(-0.05 * 2**t), "pegasos": 1 / t, "ogd": t**-0.5}[solver]
    np.testing.assert_allclose(fit_theoretical_rate(solver, t, excess)[-4:], excess[-4:])


@pytest.mark.parametrize("solver", NAMES)
def test_a_new_solver_needs_only_a_profile_to_be_stepped(solver, monkeypatch):
    document = from_example("overlap", 20, kernel="linear", C=1.0, max_iter=30)
    entries = {**SOLVERS, "new": replace(SOLVERS[solver], name="new")}
    monkeypatch.setitem(vars(SOLVERS), "_entries", entries)
    expected = run("solver-steps", document, solver=solver)  # without a profile, the new solver is ignored
    monkeypatch.setitem(SOLVER_PROFILES, "new", SOLVER_PROFILES[solver])
    lab = LABS["solver-steps"]
    result = run_to_completion(lab.compute(LabInput(document, lab.options({}) | {"solver": "new"})))
    assert result.explanation == expected.explanation and result.readings() == expected.readings()
    assert np.array_equal(result.primal, expected.primal)


def test_the_example_of_the_race_has_the_worst_case_slopes(monkeypatch):
    monkeypatch.setattr(race, "_TIME_LIMIT", np.inf)
    result = run("solver-race", LABS["solver-race"].example(), page="iterations")
    assert result.slopes == pytest.approx({"pegasos": -1, "ogd": -0.5}, abs=0.1)
    assert result.curves["ogd"].suboptimality[-1] > 10 * result.curves["pegasos"].suboptimality[-1]
    assert "agree with the theory" in result.conclusion()
    assert "steeper" in explain_slopes({"pegasos": -1.0, "ogd": -0.9}) and "flatter" in explain_slopes(
        {"pegasos": -0.6}
    )


def test_a_finished_race_is_not_run_again():
    def race(document):
        options = LABS["solver-race"].options({})
        return run_to_completion(run_lab("solver-race", document, options, Viewport())).curves["smo"].seconds

    document = from_example("blobs", 12, seed=7, kernel="linear")
    first = race(document)
    assert race(document.with_settings(C=2.0)) is not first
    run_to_completion(run_lab("solver-steps", document, LABS["solver-steps"].options({}), Viewport()))
    assert race(document) is first


def test_a_moved_threshold_does_not_move_the_solvers_boundaries():
    document = from_example("overlap", 20, kernel="linear", C=1.0)
    plain, moved = (run("solver-steps", each) for each in (document, document.with_settings(threshold=0.7)))
    assert np.array_equal(moved.optimal_boundary, plain.optimal_boundary, equal_nan=True)
    assert "threshold 0" in moved.explanation and "threshold" not in plain.explanation
    assert not solver_race.document_model_is_optimum(document.with_settings(threshold=0.7))


def test_a_stream_of_one_feature_lies_on_the_line():
    document = from_example("overlap", 20, kernel="linear", C=1.0).with_columns((0, 0), False)
    result = run("solver-steps", document, solver="pegasos", stream=True, step=50)
    assert result.places[:, 0].all() and not result.places[:, 1].any()
    assert np.ptp(result.optimal_boundary[np.isfinite(result.optimal_boundary[:, 0]), 0]) < 1e-6


def weighted_and_repeated():
    document, weights = from_example("overlap", 30, 0.8, kernel="linear", C=1.0), np.arange(30) % 4
    rows = np.arange(30).repeat(weights)
    repeated = from_points(document.points[rows], document.labels[rows], kernel="linear", C=1.0)
    return document.reweighted(np.arange(30), weights), repeated


@pytest.mark.parametrize("solver", NAMES)
def test_a_weight_is_a_repeated_point(solver):
    weighted, repeated = weighted_and_repeated()
    result = run("solver-steps", weighted.with_settings(max_iter=3000), solver=solver)
    assert result.optimal_value == pytest.approx(least_objective(repeated), rel=1e-6)
    assert result.primal[-1] < 1.02 * result.optimal_value and len(result.places) == 22
    assert result.method is None or result.method.regularisation == pytest.approx(1 / (2 * len(repeated)))


def test_new_points_are_drawn_in_proportion_to_the_weights():
    document = from_points([[0, 0], [50, 0], [1, 0], [2, 0]], [0, 0, 0, 1]).reweighted(np.arange(4), [1, 0, 1, 8])
    drawn = draw_extra_points(document, 2000, draw=1)
    assert drawn.weights is None and drawn.X[:, 0].max() < 10 and drawn.y.mean() == pytest.approx(0.8, abs=0.03)


def test_nu_is_solved_at_its_equivalent_cost():
    document = from_example("overlap", 40, 0.6, kernel="linear").with_settings(nu=0.5)
    cost = train(document.sample, document.settings).model.settings.C
    result = run("solver-steps", document)
    assert result.optimal_value == pytest.approx(least_objective(document.with_settings(C=cost)), rel=1e-6)
    assert "equivalent to ν = 0.5" in result.conclusion()
    with pytest.raises(UnsuitablePoints, match="no equivalent C"):
        run("solver-race", document.with_settings(nu=0.02))
