"""Timing against a peer in one run, and reporting it."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import make_moons

SHARED = Path(__file__).parents[2] / "shared" / "data"
SETTINGS = {"kernel": "rbf", "gamma": 2.0, "C": 10.0, "tol": 1e-3}


@dataclass(frozen=True)
class Row:
    """One line of the report."""

    work: str
    figure: str
    target: str
    met: bool
    check: str = ""


def moons(size: int) -> tuple[np.ndarray, np.ndarray]:
    return make_moons(size, noise=0.3, random_state=0)


def duality_gap(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    epsilon = getattr(model, "epsilon", 0.0) if not hasattr(model, "classes_") else None
    f = model.decision_function(X) if epsilon is None else model.predict(X)
    y = np.where(y == y.max(), 1.0, -1.0) if epsilon is None else y
    coef, support = model.dual_coef_[0], model.support_
    norm = coef @ (f[support] - model.intercept_[0])
    slack = np.maximum(0, 1 - y * f if epsilon is None else np.abs(y - f) - epsilon)
    primal = norm / 2 + model.C * slack.sum()
    if epsilon is None and (least := (y * f).min()) > 0:
        primal = min(primal, norm / 2 / least**2)  # (w, b) / least is feasible without any slack
    return float((primal - (coef @ y[support] - (epsilon or 0.0) * np.abs(coef).sum() - norm / 2)) / primal)


def timed(job: Callable[[], Any]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def race(
    ours: Callable[[], Any], peer: Callable[[], Any], rounds: int, ours_each_round: int = 1
) -> tuple[float, float]:
    """The median seconds of each, taking turns. Ours runs once beforehand, to load its compiled code."""
    ours()
    our_times, peer_times = [], []
    for _ in range(rounds):
        our_times += [timed(ours) for _ in range(ours_each_round)]
        # After many turns of ours the peer is cold, so it then gets several turns too.
        peer_times += [timed(peer) for _ in range(min(ours_each_round, 4))]
    return statistics.median(our_times), statistics.median(peer_times)


def faster(work: str, ours: float, peer: float, least: float, right: bool, check: str) -> Row:
    figure = f"{peer / ours:,.1f}x ({1000 * ours:,.2f} ms against {1000 * peer:,.1f} ms)"
    return Row(work, figure, f"{least:g}x", right and peer / ours >= least, check + ("" if right else " WRONG"))
