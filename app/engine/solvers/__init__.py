"""Solvers. A module with a `SOLVER` adds one to the estimators, the flags and the window."""

from ..base.registry import Registry
from .problem import Budget, Iterate, Problem, Solver

SOLVERS: Registry[Solver] = Registry("solver", __name__, "SOLVER")

__all__ = ["SOLVERS", "Budget", "Iterate", "Problem", "Solver"]
