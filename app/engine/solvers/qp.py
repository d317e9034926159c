"""The dual of `dual.py` as a quadratic programme, by cvxopt's primal-dual interior point method.

An interior point never reaches a bound, and cvxopt may call a badly scaled problem optimal. So the problem is
normalised first; at the end each variable that complementarity assigns to a bound is put on it, and the KKT
conditions are checked. Active-set pivots mend what is left, as the crossover of a linear programme does.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..base import limits
from ..base.arrays import EPSILON, Floats, as_float_array
from ..base.errors import Remedy, SvmLabError
from .auto import improve
from .dual import Dual
from .nu_dual import dual_of
from .problem import Budget, Iterate, Problem, Solver
from .stepping import NewtonStep, is_explained
from .warm_start import rebalance, warm_start

_MOST_ITERATIONS = 100
_GAP = 1e-10
_FARTHEST = 1e12  # of a starting alpha, in the normalised units
_NEAR = 1e-3  # an objective further than this from the answer's is a failure, and not a matter of cleaning


class _Programme:
    """The dual in units where the kernel, the targets and the solution are all of order one."""

    def __init__(self, dual: Dual) -> None:
        import cvxopt

        problem, count = dual.problem, len(dual.beta)
        self.dual = dual
        self.gram = problem.kernel.gram(problem.X, problem.X)
        self._target_mean = float(dual.target.mean()) if problem.fit_intercept else 0.0
        target = dual.target - self._target_mean
        self._target_size = size = float(np.abs(target).max()) or 1.0
        self.unit = min(float((dual.high - dual.low).max()), size / problem.kernel_size)
        if problem.nu is not None:  # the sums fix the size of the solution
            self.unit = min(float((dual.high - dual.low).max()), dual.totals[0])
            if not problem.task.is_regression:
                self._target_size = size = self.unit * problem.kernel_size
        self.curvature, self.objective_unit = self.unit / size, 1e-3 * self.unit * size
        self.signs = np.where(dual.high > 0, 1.0, -1.0)
        # Rows of G x <= h: first alpha >= 0, then alpha <= C, which a hard margin lacks.
        bounds = 1 if problem.hard else 2
        self.variable = np.tile(np.arange(count), bounds)
        self.entries = np.concatenate([-self.signs, self.signs][:bounds])
        limit = np.concatenate([np.zeros(count), (dual.high - dual.low) / self.unit][:bounds])
        self.arguments = {
            "P": self._multiply,
            "q": cvxopt.matrix(-target / size),
            "G": cvxopt.spmatrix(self.entries.tolist(), range(len(limit)), self.variable.tolist()),
            "h": cvxopt.matrix(limit),
            "kktsolver": self._factorise,
            "options": {"maxiters": 1, "show_progress": False, "abstol": 1e-13, "reltol": _GAP},
        }
        # Rows of A x = b: one for each group.
        groups = np.zeros(count) if dual.groups is None else dual.groups
        self._members = as_float_array(groups == np.arange(len(dual.totals))[:, None])
        if dual.totals:
            self.arguments |= {"A": cvxopt.matrix(self._members), "b": cvxopt.matrix(np.divide(dual.totals, self.unit))}
        self.start = self._starting_point(target / size, limit)

    def _starting_point(self, target: Floats, limit: Floats) -> dict[str, Any]:
        """Equal alphas, and multipliers as large as their gradient. cvxopt's own start rounds to zero at a huge C."""
        import cvxopt

        dual = self.dual
        x = self.signs * np.minimum((dual.high - dual.low) / self.unit / 2, 1.0 if dual.problem.hard else _FARTHEST)
        if dual.problem.nu is not None:
            shares = np.abs(dual.totals) / (self._members @ (dual.high - dual.low))
            x = (dual.high + dual.low) / self.unit * (np.minimum(shares, 0.9) @ self._members)
        gradient = self.curvature * dual.per_variable(self.gram @ dual.per_point(x)) - target
        slack = limit - self.entries * x[self.variable]
        multipliers = (1 + np.abs(gradient).max()) * np.abs(x)[self.variable] / slack
        start = {"x": x, "s": slack, "y": np.zeros(len(dual.totals)), "z": multipliers}
        return {name: cvxopt.matrix(values, (len(values), 1), "d") for name, values in start.items()}

    def _multiply(self, x: Any, y: Any, alpha: float = 1.0, beta: float = 0.0) -> None:
        product = self.dual.per_variable(self.gram @ self.dual.per_point(_view(x)))
        _view(y)[:] = alpha * self.curvature * product + (beta * _view(y) if beta else 0.0)

    def _factorise(self, scaling: dict[str, Any]) -> Callable[[Any, Any, Any], None]:
        """The Newton system, reduced to one Cholesky factor with a row for each point. It frees the GIL."""
        from scipy.linalg import solve_triangular

        dual, points = self.dual, self.dual.points
        inverse = _view(scaling["di"]).copy()
        barrier = as_float_array(np.bincount(self.variable, inverse**2))
        combined = 1 / dual.per_point(1 / barrier)
        matrix = self.gram * self.curvature
        matrix.flat[:: points + 1] += combined + points * EPSILON * self.curvature * dual.problem.kernel_size
        try:
            upper = np.linalg.cholesky(matrix).T
        except np.linalg.LinAlgError as error:
            raise ArithmeticError from error

        def solve_reduced(right: Floats) -> Floats:
            half = solve_triangular(upper, combined * dual.per_point(right / barrier), "T", check_finite=False)
            total: Floats = solve_triangular(upper, half, check_finite=False)
            if len(right) == points:
                return total
            first = (right[:points] - right[points:] + barrier[points:] * total) / dual.per_point(barrier)
            return np.concatenate([first, total - first])

        along_groups = np.array([solve_reduced(members) for members in self._members]).reshape(self._members.shape)
        coupling = self._members @ along_groups.T

        def solve_newton(x: Any, y: Any, z: Any) -> None:
            step = solve_reduced(_view(x) + np.bincount(self.variable, self.entries * inverse**2 * _view(z)))
            if dual.totals:
                _view(y)[:] = np.linalg.solve(coupling, self._members @ step - _view(y))
                step -= _view(y) @ along_groups
            _view(x)[:] = step
            _view(z)[:] = inverse * (self.entries * step[self.variable] - _view(z))

        return solve_newton

    def step(self, previous: dict[str, Any] | None) -> dict[str, Any] | None:
        """One iteration, or None where rounding allows no more. cvxopt's whole state is x, s, y and z."""
        from cvxopt import solvers

        start = self.start if previous is None else {name: previous[name] for name in "xsyz"}
        try:
            result: dict[str, Any] = solvers.coneqp(initvals=start, **self.arguments)
        except (ArithmeticError, ValueError):
            return None
        return result if np.isfinite(_view(result["x"])).all() else None

    def place(self, result: dict[str, Any]) -> None:
        dual = self.dual
        dual.beta = np.clip(_view(result["x"]) * self.unit, dual.low, dual.high)
        coef = dual.per_point(dual.beta)
        dual.scores = self.gram @ coef
        if dual.problem.linear:
            dual.weights = coef @ dual.problem.X

    def bias(self, result: dict[str, Any]) -> float:
        """From the multipliers of the sums. Every alpha is strictly free here, so a mean over free points is not b."""
        return self.dual.read_multipliers([self._target_mean + self._target_size * each for each in result["y"]])

    def barrier(self, result: dict[str, Any] | None) -> float:
        """mu: the mean product of a slack and its multiplier, in the dual's own units."""
        point = result or self.start
        return float((_view(point["s"]) * _view(point["z"])).mean()) * self.unit * (self.unit / self.curvature)

    def cleaned(self, result: dict[str, Any]) -> Floats:
        """The coefficients, with each variable on its bound where the multiplier outweighs the slack."""
        dual, count = self.dual, len(self.dual.beta)
        beta = dual.beta.copy()
        binding = _view(result["s"]) < _view(result["z"]) * np.abs(_view(result["x"])).max()
        if not dual.problem.hard:
            beta = np.where(binding[count:], dual.high + dual.low, beta)
        coef = dual.per_point(np.where(binding[:count], 0.0, beta))
        return rebalance(coef, dual.problem)


def _view(matrix: Any) -> Floats:
    return np.asarray(matrix).reshape(-1)


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    dual = dual_of(problem)
    programme = _Programme(dual)
    result = None
    while dual.iterations < (budget.max_iter or _MOST_ITERATIONS):
        following = programme.step(result)
        if following is None:
            break
        step = NewtonStep(programme.barrier(following), programme.barrier(result)) if is_explained(budget) else None
        result = following
        programme.place(result)
        dual.iterations += 1
        yield dual.iterate(programme.bias(result), step=step)
        if result["status"] == "optimal" or result["gap"] <= _GAP * abs(result["primal objective"]):
            break
    else:
        if budget.max_iter and result is not None:
            yield dual.iterate(programme.bias(result))
            return

    iterations, reached = dual.iterations, dual.objective()
    yield from dual.adopt(None if result is None else Iterate(coef=programme.cleaned(result), bias=0.0, iterations=0))
    for checked in improve(dual, Budget(budget.tol)):
        if not is_explained(budget):
            yield Iterate(coef=checked.coef, bias=checked.bias, iterations=iterations, margin=checked.margin)
    dual.iterations = iterations
    near = result is not None and abs(dual.objective() - reached) <= _NEAR * (abs(reached) + programme.objective_unit)
    yield replace(dual.iterate(checked.bias, checked.converged), rescued=not near)


@functools.cache
def unavailable() -> str:
    try:
        import cvxopt  # noqa: F401
    except ImportError as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "cvxopt":
            return "QP needs the package cvxopt, which is not installed: some systems have no ready-made build of it."
        return f"QP needs the package cvxopt, which failed to load: {str(error).rstrip('.')}."
    return ""


def declines(problem: Problem) -> SvmLabError | None:
    if reason := unavailable():
        return SvmLabError(f"{reason} The solvers auto and smo solve the same problem.", Remedy.USE_AUTO_SOLVER)
    if len(problem.y) > limits.GRAM_POINTS:
        return SvmLabError(
            f"QP needs the whole Gram matrix, and its limit is {limits.GRAM_POINTS:,} points. "
            f"There are {len(problem.y):,}: use the solver auto.",
            Remedy.USE_AUTO_SOLVER,
        )
    if problem.definiteness != "definite":
        verdict = "is indefinite" if problem.definiteness == "indefinite" else "may be indefinite"
        return SvmLabError(
            f"QP needs a convex problem, and this kernel {verdict} on these points. Use the solver auto or smo.",
            Remedy.USE_AUTO_SOLVER,
        )
    return None


SOLVER = Solver(
    name="qp",
    title="QP (interior point)",
    summary="Updates all multipliers α at once, in a few expensive Newton steps.",
    order=2,
    solve=solve,
    declines=declines,
    unavailable=unavailable,
    takes_nu=True,
    warm_start=warm_start,
    needs_gram_matrix=True,
)
