"""The estimators against scikit-learn's. Each gap is computed here, in the same way for both."""

import os
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from measure import SETTINGS, SHARED, Row, duality_gap, faster, moons, race
from sklearn import datasets, linear_model, svm

import svmlab


def cold(
    work: str, X: np.ndarray, y: np.ndarray, least: float, rounds: int, kind: str = "SVC", **settings: Any
) -> tuple[Row, float]:
    ours, peer = getattr(svmlab, kind)(**settings), getattr(svm, kind)(**settings)
    our_time, peer_time = race(lambda: ours.fit(X, y), lambda: peer.fit(X, y), rounds)
    if len(getattr(ours, "classes_", ())) > 2:
        agreement = np.mean(ours.predict(X) == peer.predict(X))
        right, check = (
            agreement == 1 and ours.duality_gap_ <= 1e-4,
            f"gap {ours.duality_gap_:.0e}, {agreement:.0%} same labels",
        )
    else:
        our_gap, peer_gap = duality_gap(ours, X, y), duality_gap(peer, X, y)
        right, check = our_gap <= max(1e-4, peer_gap), f"gap {abs(our_gap):.0e}, peer's {peer_gap:.0e}"
    return faster(work, our_time, peer_time, least, right, check), peer_time / our_time


def cold_fits() -> Iterator[Row]:
    ratios = []
    for size, rounds in ((1000, 31), (5000, 7), (20_000, 3)):
        row, ratio = cold(f"Cold fit, n = {size:,}", *moons(size), 2.5, rounds, **SETTINGS)
        ratios.append(ratio)
        yield row
    mean = statistics.geometric_mean(ratios)
    yield Row("Their geometric mean", f"{mean:.1f}x", "4x", mean >= 4)


def large_c() -> Iterator[Row]:
    yield cold("Cold fit, C = 1e5, n = 1,000", *moons(1000), 30, 3, **SETTINGS | {"C": 1e5})[0]
    if SHARED.exists():
        data = svmlab.read_data(SHARED / "esl_mixture.csv")
        yield cold("ESL mixture, linear, C = 1e4", data.X, data.y, 30, 3, kernel="linear", C=1e4)[0]


def data_sets() -> Iterator[Row]:
    for name, settings in (("banana.csv", SETTINGS), ("heart_scale", {"gamma": 0.07})):
        if SHARED.exists():
            data = svmlab.read_data(SHARED / name)
            yield cold(name.removesuffix(".csv"), data.X, data.y, 1, 15, **settings)[0]
    yield cold("Ten-class digits", *datasets.load_digits(return_X_y=True), 1, 15)[0]
    random = np.random.default_rng(0)
    x = random.uniform(-3, 3, (2000, 1))
    yield cold("SVR, n = 2,000", x, np.sinc(x[:, 0]) + 0.2 * random.normal(size=2000), 1, 7, "SVR", **SETTINGS)[0]


def refit() -> Iterator[Row]:
    (X, y), random = moons(5000), np.random.default_rng(0)
    ours, peer = svmlab.SVC(warm_start=True, **SETTINGS).fit(X, y), svm.SVC(**SETTINGS)

    def nudge() -> None:
        angle = random.uniform(0, 2 * np.pi)
        X[random.choice(ours.support_)] += 0.01 * np.cos(angle), 0.01 * np.sin(angle)
        ours.fit(X, y)

    times = race(nudge, lambda: peer.fit(X, y), 5, 40)
    gap = duality_gap(ours, X, y)
    yield faster("Refit after a support vector moves, n = 5,000", *times, 100, gap <= 1e-4, f"gap {abs(gap):.0e}")


def grid() -> Iterator[Row]:
    X, y = moons(1000)
    ours, peer = svmlab.SVC(**SETTINGS).fit(X, y), svm.SVC(**SETTINGS).fit(X, y)
    xs, ys = np.linspace(-2, 3, 400), np.linspace(-1.5, 2, 400)
    places = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    times = race(lambda: ours.decision_grid(xs, ys), lambda: peer.decision_function(places), 3, 20)
    some = places[::37]
    exact = np.exp(-2 * np.square(some[:, None] - ours.support_vectors_).sum(axis=2)) @ ours.dual_coef_[0]
    error = np.abs(ours.decision_grid(xs, ys).ravel()[::37] - exact - ours.intercept_).max()
    yield faster("decision_grid, 400 x 400, n = 1,000", *times, 200, error <= 1e-4, f"error {error:.0e}")


def pegasos() -> Iterator[Row]:
    """Each gets the least of a doubling series of budgets that brings it within 1% of the best objective."""
    X, y = moons(200_000)
    signs = 2.0 * y - 1

    def objective(model: Any) -> float:
        w = model.coef_[0]
        return float(w @ w / 2 + C * np.maximum(0, 1 - signs * (X @ w + model.intercept_[0])).sum())

    for C in (SETTINGS["C"], 0.05):
        goal = 1.01 * objective(svmlab.SVC(kernel="linear", C=C).fit(X, y))
        ours = [svmlab.SVC(kernel="linear", C=C, solver="pegasos", max_iter=10_000 * 2**k) for k in range(16)]
        sgd = partial(linear_model.SGDClassifier, alpha=1 / (C * len(y)), tol=None, random_state=0)
        peers = [sgd(max_iter=2**k, average=average) for k in range(9) for average in (False, True)]
        with warnings.catch_warnings(action="ignore"):
            our, peer = (next((m for m in each if objective(m.fit(X, y)) <= goal), each[-1]) for each in (ours, peers))
            times = race(partial(our.fit, X, y), partial(peer.fit, X, y), 3)
        short = "" if objective(peer) <= goal else ", which still fall short"
        check = f"{our.max_iter:,} steps, against {peer.max_iter} epochs{short}"
        yield faster(f"Linear PEGASOS to 1%, n = 200,000, C = {C:g}", *times, 1, objective(our) <= goal, check)


def cores() -> Iterator[Row]:
    """Against ourselves, held to one core."""
    if not hasattr(os, "sched_setaffinity") or len(every := os.sched_getaffinity(0)) < 2:
        return

    def fit(model: Any, points: tuple[np.ndarray, np.ndarray], allowed: set[int]) -> None:
        os.sched_setaffinity(0, allowed)
        model.fit(*points)
        os.sched_setaffinity(0, every)

    for work, points, settings in (
        (
            "Six classes, n = 12,000",
            datasets.make_blobs(12_000, centers=6, cluster_std=3, random_state=0),
            {"gamma": 0.3},
        ),
        ("Probabilities, n = 10,000", moons(10_000), {"probability": True}),
    ):
        many, one = (svmlab.SVC(**SETTINGS | settings) for _ in range(2))
        times = race(partial(fit, many, points, every), partial(fit, one, points, {min(every)}), 5)
        same = np.array_equal(many.dual_coef_, one.dual_coef_)
        yield faster(f"{work}, on {len(every)} cores", *times, 1, same, "the same coefficients as on one")


# A process inherits its parent's peak, so the fit runs in the child of a small one, which reports on it.
_REPORT_PEAK = (
    "import resource, subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def memory() -> Iterator[Row]:
    wide = "sklearn.datasets.make_classification(50_000, 50, n_informative=20, flip_y=0.03, random_state=0)"
    for work, fit in (
        ("moons", "SVC(**SETTINGS).fit(*moons(50_000))"),
        ("moons, gamma = 2,000", "SVC(C=10, gamma=2000).fit(*moons(50_000))"),
        ("50 features", f"SVC(C=10, scale='standard').fit(*{wide})"),
    ):
        script = (
            f"import sklearn.datasets, svmlab; from measure import moons, SETTINGS; print(svmlab.{fit}.duality_gap_)"
        )
        began, command = time.perf_counter(), [sys.executable, "-c", _REPORT_PEAK, script]
        gap, peak = map(float, subprocess.check_output(command, cwd=sys.path[0]).split())
        megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
        figure = f"{megabytes:.0f} MB for the whole process, in {time.perf_counter() - began:.1f} s"
        met = megabytes < 1000 and gap <= 1e-4
        yield Row(f"Memory of a cold fit, n = 50,000, {work}", figure, "1 GB", met, f"gap {gap:.0e}")
