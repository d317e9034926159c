"""From decision values to probabilities: Platt's sigmoid, and pairwise coupling."""

import numpy as np

from ..base.arrays import Bools, Floats
from ..data.scaling import column_variances
from .metrics import mean

_FLOOR = 1e-7  # as in LIBSVM: coupling is singular at a pairwise probability of 0 or 1


def sigmoid(scores: Floats, slope: float | Floats, offset: float | Floats) -> Floats:
    """Platt's p = 1 / (1 + exp(A f + B))."""
    return np.exp(-np.logaddexp(0.0, slope * scores + offset))


def fit_sigmoid(scores: Floats, positive: Bools, weights: Floats | None = None) -> tuple[float, float]:
    """A and B of greatest likelihood under Platt's smoothed targets, with A held to at most 0.

    Newton's method with backtracking, after Lin, Lin and Weng 2007. A weight counts as that many points.
    """
    sizes = np.ones(len(scores)) if weights is None else weights
    ones, zeros = float(sizes @ positive), float(sizes @ ~positive)
    targets = np.where(positive, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    flat = float(np.log(1 / mean(targets, weights) - 1))
    middle, spread = mean(scores, weights), float(np.sqrt(column_variances(scores, weights)))
    if spread <= 1e-12 * abs(middle) or spread == 0:
        return 0.0, flat
    design = np.column_stack([(scores - middle) / spread, np.ones(len(scores))])

    def cost(parameters: Floats) -> float:
        exponent = design @ parameters
        return float((sizes * (np.logaddexp(0.0, exponent) - (1 - targets) * exponent)).sum())

    parameters = np.array([0.0, flat])
    for _ in range(100):
        p = sigmoid(design @ parameters, 1.0, 0.0)
        gradient = design.T @ (sizes * (targets - p))
        step = np.linalg.solve(design.T * (sizes * p * (1 - p)) @ design + 1e-12 * sizes.mean() * np.eye(2), -gradient)
        promise, current, length = float(gradient @ step), cost(parameters), 1.0
        if -promise < 1e-13 * current:
            break
        while length > 1e-10 and cost(parameters + length * step) > current + 1e-4 * length * promise:
            length /= 2
        parameters = parameters + length * step
    if parameters[0] >= 0:
        return 0.0, flat
    slope = float(parameters[0]) / spread
    return slope, float(parameters[1]) - slope * middle


def couple(pairwise: Floats, classes: int) -> Floats:
    """Class probabilities from P(j | i or j) for each pair i < j: Wu, Lin and Weng's second method (2004).

    It minimises sum (r_ji p_i - r_ij p_j)^2 subject to sum p = 1, which is one linear system for each point.
    """
    if classes == 2:
        return np.column_stack([1 - pairwise[:, 0], pairwise[:, 0]])
    first, second = np.triu_indices(classes, 1)
    each = np.arange(classes)
    result = np.empty((len(pairwise), classes))
    height = max(1, 2**20 // classes**2)
    for top in range(0, len(pairwise), height):
        block = np.clip(pairwise[top : top + height], _FLOOR, 1 - _FLOOR)
        beats = np.zeros((len(block), classes, classes))
        beats[:, second, first], beats[:, first, second] = block, 1 - block
        # Adding 1 to every entry leaves the minimiser on the simplex alone, and makes the matrix definite.
        matrix = 1 - beats * beats.transpose(0, 2, 1)
        matrix[:, each, each] += np.square(beats).sum(axis=1)
        solution = np.maximum(np.linalg.solve(matrix, np.ones((len(block), classes, 1)))[..., 0], 0.0)
        result[top : top + height] = solution / solution.sum(axis=1, keepdims=True)
    return result
