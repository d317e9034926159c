"""PEGASOS (Shalev-Shwartz, Singer, Srebro and Cotter 2011): the descent of `online.py` with the step 1 / (2 lambda t).

So step t shrinks w by 1 - 1/t, and w_t is the plain sum of the pushes over t. The paper's optional projection is left
out.
"""

from collections.abc import Iterator

from .online import declines, descend
from .problem import Budget, Iterate, Problem, Solver
from .stepping import StepRule


def step_rule(problem: Problem) -> StepRule:
    return StepRule(first_rate=1.0, decay=1.0)


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    return descend(problem, budget, step_rule(problem))


SOLVER = Solver(
    name="pegasos",
    title="PEGASOS",
    summary="Stochastic subgradient descent with step size 1/(2λt). It is approximate, and has no duality gap.",
    order=3,
    solve=solve,
    declines=declines,
    online=True,
    sequential=True,
)
