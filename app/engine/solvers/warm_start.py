"""Adapting a solution to a changed problem, so that a drag or a slider costs only a few steps."""

import numpy as np

from ..base.arrays import EPSILON, Floats, Ints
from .dual import finite_cost
from .problem import Iterate, Problem

_MOST_UPDATES = 2e7  # kernel values; past it the solver computes the scores itself, in chunks


def warm_start(old: Problem, solution: Iterate, new: Problem) -> Iterate | None:
    """A feasible start for `new`, with its scores where they follow cheaply from the old ones."""
    if old.X.shape[1] != new.X.shape[1] or old.task is not new.task:
        return None
    if len(old.y) == len(new.y) and (old.cost == new.cost).all() and not new.hard:
        same_signs = new.task.is_regression or (old.y == new.y).all()
        if same_signs and old.fit_intercept == new.fit_intercept:
            return _after_moves(old, solution, new)
    source = _matching_rows(old.X, new.X)
    known = source >= 0
    old_cost, cost = finite_cost(old), finite_cost(new)
    coef = np.where(known, solution.coef[source], 0.0)
    at_bound = np.abs(coef) >= old_cost[source]
    # Scaling with C keeps the bound support vectors bound. Where there are none, a larger C changes nothing.
    ratio = float(cost.max() / old_cost.max())
    if (cost != cost[0]).any() and known.any():  # a change of one point's weight is no change of C
        ratio = float(np.median(cost[known] / old_cost[source[known]]))
    if not at_bound.any() and (np.abs(coef) <= cost).all():
        ratio = 1.0
    elif not at_bound.any():
        ratio = float(cost.max() / np.abs(coef).max())
    elif ratio > 8:
        return None
    coef = np.where(at_bound, np.sign(coef) * cost, np.clip(coef * ratio, -cost, cost))
    if new.task.is_classification:
        coef[coef * new.y < 0] = 0.0
    coef = rebalance(coef, new)
    if solution.scores is None or old.kernel != new.kernel or new.linear:
        return Iterate(coef=coef, bias=0.0, iterations=0)

    kept = known.copy()
    for column in range(new.X.shape[1]):
        kept &= old.X[source, column] == new.X[:, column]
    gone = solution.coef != 0
    gone[source[kept]] = False
    change = np.where(kept, coef - ratio * solution.coef[source], coef)
    change[np.abs(change) <= 4 * EPSILON * np.abs(coef)] = 0.0
    changed, fresh, support = np.flatnonzero(change), np.flatnonzero(~kept), np.flatnonzero(coef)
    updates = len(changed) + np.count_nonzero(gone)
    values = updates * len(coef) + len(fresh) * len(support)
    if values > min(_MOST_UPDATES, len(support) * len(coef)):
        return Iterate(coef=coef, bias=0.0, iterations=0)
    weights = np.concatenate([change[changed], -ratio * solution.coef[gone]])
    scores = ratio * solution.scores[source]
    scores += new.kernel.expand(new.X, np.concatenate([new.X[changed], old.X[gone]]), weights)
    scores[fresh] = new.kernel.gram(new.X[fresh], new.X[support]) @ coef[support]
    rounding = 4 * EPSILON * max(new.kernel_size, old.kernel_size) * float(np.sqrt(weights @ weights))
    return Iterate(coef=coef, bias=0.0, iterations=0, scores=scores, drift=ratio * solution.drift + rounding)


def _after_moves(old: Problem, solution: Iterate, new: Problem) -> Iterate:
    """A drag: the coefficients are still feasible, and only the moved points' kernel values are new."""
    coef = solution.coef
    if solution.scores is None or old.kernel != new.kernel or new.linear:
        return Iterate(coef=coef, bias=0.0, iterations=0)
    moved = np.bincount((old.X != new.X).ravel().nonzero()[0] // new.X.shape[1]).nonzero()[0]
    if 3 * len(moved) * len(coef) > min(_MOST_UPDATES, int(np.count_nonzero(coef != 0)) * len(coef)):
        return Iterate(coef=coef, bias=0.0, iterations=0)
    rows, weights = new.kernel.gram(new.X[moved], new.X), coef[moved]
    scores = solution.scores + weights @ (rows - new.kernel.gram(old.X[moved], new.X))
    scores[moved] = rows @ coef
    rounding = 8 * EPSILON * max(new.kernel_size, old.kernel_size) * float(np.sqrt(weights @ weights))
    earlier = solution.scores + solution.bias
    earlier[moved] = 0.0 if new.task.is_novelty else new.y[moved]  # as if on the margin
    if new.task.is_classification and solution.margin is not None:
        earlier[moved] *= solution.margin
    drift = solution.drift + rounding
    return Iterate(
        coef=coef, bias=0.0, iterations=0, margin=solution.margin, scores=scores, drift=drift, earlier=earlier
    )


def rebalance(coef: Floats, problem: Problem) -> Floats:
    """`coef` with its sum brought back to zero by shrinking a few entries, free ones first.

    A problem with nu has other sums, which its dual restores.
    """
    excess = float(coef.sum())
    if not problem.fit_intercept or problem.nu is not None or abs(excess) <= 8 * EPSILON * float(np.abs(coef).sum()):
        return coef
    heavy = np.flatnonzero(coef * excess > 0)
    sizes = np.abs(coef[heavy])
    order = np.lexsort((-sizes, sizes >= problem.cost[heavy]))
    left = np.clip(np.cumsum(sizes[order]) - abs(excess), 0.0, sizes[order])
    left[left <= 8 * EPSILON * abs(excess)] = 0.0
    coef = coef.copy()
    coef[heavy[order]] = np.sign(excess) * left
    return coef


def _matching_rows(old: Floats, new: Floats) -> Ints:
    """For each new row the old row that it continues, or -1. No old row is given twice."""
    if len(old) == len(new):
        return np.arange(len(new))
    mixer = np.sqrt(np.arange(2.0, old.shape[1] + 2))
    old_keys, new_keys = (old * mixer).sum(axis=1), (new * mixer).sum(axis=1)
    old_order, new_order = np.argsort(old_keys, kind="stable"), np.argsort(new_keys, kind="stable")
    old_keys, new_keys = old_keys[old_order], new_keys[new_order]
    # The k-th copy of a repeated row continues the k-th old copy.
    places = np.searchsorted(old_keys, new_keys) + np.arange(len(new)) - np.searchsorted(new_keys, new_keys)
    found = (places < len(old)) & (old_keys[np.minimum(places, len(old) - 1)] == new_keys)
    source = np.full(len(new), -1)
    source[new_order[found]] = old_order[places[found]]
    return source
