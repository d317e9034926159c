"""The interface of a solver: its problem, its budget and its iterates."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.errors import SvmLabError
from ..base.task import Task
from ..kernels import Kernel
from ..kernels.definiteness import Definiteness
from ..kernels.products import Points, is_sparse, to_sparse
from ..losses import Loss
from ..losses.hinge import HINGE

_FAR = 1e3  # an offset, in units of a feature's range


@dataclass(frozen=True, eq=False)
class SomeRows:
    """Rows of a table, not yet copied. With k classes, the pairs' copies would be k - 1 times its size."""

    table: Floats
    rows: Ints
    diagonal: Floats  # K(x, x) for the whole table


class _PointsField:
    """A field that may be given `SomeRows`, and copies them when it is first read."""

    def __get__(self, problem: object, owner: type) -> Floats:
        if problem is None:
            raise AttributeError  # which tells dataclass that there is no default
        if isinstance(points := vars(problem)["X"], SomeRows):
            points = vars(problem)["X"] = points.table.take(points.rows, axis=0)
        return cast(Floats, points)

    def __set__(self, problem: object, points: Floats | SomeRows) -> None:
        vars(problem)["X"] = points


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise 1/2 |w|^2 + sum_i cost_i loss(y_i, f(x_i)), where f = w . phi + b and b is unpenalised.

    For classes, y is -1 or +1. In regression it is the target, and the hinge is the epsilon-insensitive loss.
    An infinite cost asks for the hard margin. The solvers of the registry take the hinge alone.

    With `nu`, the margin or the tube's width is an unknown too: see `nu_dual.py`. Novelty has y = 1, and always a nu.
    """

    kernel: Kernel
    X: _PointsField = _PointsField()  # which is no default, though mypy takes it for one
    y: Floats  # type: ignore[misc]
    cost: Floats  # type: ignore[misc]
    _: KW_ONLY
    task: Task = Task.CLASSIFY
    epsilon: float = 0.0  # the half-width of the tube in regression
    nu: float | None = None
    fit_intercept: bool = True
    definiteness: Definiteness = "definite"
    loss: Loss = HINGE
    shared_gram: Callable[[], Floats] | None = None  # a cheaper way to the kernel matrix of X

    @property
    def linear(self) -> bool:
        return self.kernel.is_linear

    @property
    def hard(self) -> bool:
        return bool(self.cost[0] == np.inf)

    @property
    def alpha_limit(self) -> Floats:
        """The upper bound on each |coef|. Only the hinge has one."""
        return self.cost if self.loss.has_svm_dual else np.full(len(self.cost), np.inf)

    @cached_property
    def points(self) -> Points:
        """X, as a sparse matrix where that makes products quicker."""
        return to_sparse(self.X) if self.kernel.takes_sparse_points and is_sparse(self.X) else self.X

    @cached_property
    def diagonal(self) -> Floats:
        if isinstance(points := vars(self)["X"], SomeRows):
            return points.diagonal[points.rows]
        return self.kernel.diagonal(self.X)

    @cached_property
    def half_span(self) -> float:
        """Half the range of the targets, which is the unit in which f is measured."""
        return float(np.ptp(self.y)) / 2 if self.task.is_regression else 1.0

    @cached_property
    def kernel_size(self) -> float:
        """The largest K(x, x), to which the kernel's rounding errors are proportional."""
        size = float(np.abs(self.diagonal).max())
        return size if size > 1e-280 else 1.0

    @property
    def far_from_origin(self) -> bool:
        """Whether an offset in the features swamps their spread in the kernel's values. Centring them cures that."""
        if self.kernel.universal or (self.linear and self.fit_intercept and not self.task.is_novelty):
            return False
        ranges = np.ptp(self.X, axis=0)
        ranges = np.where(ranges > 0, ranges, ranges.max() or np.inf)
        return bool((np.abs(self.X.mean(axis=0)) > _FAR * ranges).any())

    def losses(self, f: Floats) -> Floats:
        """Each point's loss, given the decision values. The hinge's is the slack."""
        return self.loss.forms[self.task].value(self.y, f, self.epsilon)


@dataclass(frozen=True)
class Budget:
    """When a solver may stop, and how often it must yield."""

    tol: float = 1e-3
    max_iter: int | None = None
    batch_size: int = 1
    seed: int = 0
    stride: int | None = None  # yield at least every so many iterations; 1 is stepping
    cache_bytes: int = 200 * 2**20  # for a solver that keeps rows of the kernel matrix


@dataclass(frozen=True, eq=False, kw_only=True)
class Iterate:
    """The function f = sum_i coef_i K(x_i, .) + bias at some moment of a solver's work."""

    coef: Floats
    bias: float
    iterations: int
    converged: bool = False
    margin: float | None = None  # of a problem with nu: rho, which is 0 where w vanishes; in regression, epsilon
    scores: Floats | None = None  # f - bias at the training points, where the solver has them
    weights: Floats | None = None  # w itself, for the linear kernel: at a large C it is finer than `coef`
    drift: float = 0.0  # an estimate of the rounding error that `scores` have gathered
    fraction: float | None = None  # of the work, where that is known
    step: Any = None  # what the last iteration did, where the solver is being stepped
    earlier: Floats | None = None  # in a start: f before a small edit, which tells who is near the margin
    rescued: bool = False  # the solver's own method failed, and that of `auto` found this answer


def _accepts_all(problem: Problem) -> SvmLabError | None:
    return None


@dataclass(frozen=True, kw_only=True)
class Solver:
    """`solve` yields after each bounded chunk of work, and its last iterate is its answer.

    Its second argument is a feasible solution to start from, which it may ignore.
    """

    name: str
    title: str
    summary: str
    order: int
    solve: Callable[[Problem, Iterate | None, Budget], Iterator[Iterate]]
    declines: Callable[[Problem], SvmLabError | None] = _accepts_all  # the reason, with its remedy
    unavailable: Callable[[], str] = str  # why it cannot run on this computer at all; empty where it can
    online: bool = False  # it has no dual variables, and so no certificate
    sequential: bool = False  # it visits one point at a time, so its path tells a repeated point from a costlier one
    takes_nu: bool = False  # it can keep the further equality constraint of a problem with nu
    warm_start: Callable[[Problem, Iterate, Problem], Iterate | None] | None = (
        None  # adapts a solution to a new problem
    )
    exact_at_any_cost: bool = False  # it reaches the optimum however large C is, and whatever the order of the rows
    needs_gram_matrix: bool = False  # it works on the whole matrix, which limits the points and keeps BLAS busy
    suits_threads: bool = False  # it runs in compiled loops and in little memory, so several fits may run at once
    iteration_budget: int | None = None  # without `max_iter`, it gives up after no fewer iterations than this
