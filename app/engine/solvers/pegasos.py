"""PEGASOS (Shalev-Shwartz, Singer, Srebro and Cotter 2011): the descent of `online.py` with the step 1 / (2 lambda t).

So step t shrinks w by 1 - 1/t, and w_t is the plain sum of the pushes over t. The paper's optional projection is left
out.
"""

from collections.abc import Iterator

from .online import declines, descend
from .problem import Budget, Iterate, Problem, Solver


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    return descend(problem, budget)


SOLVER = Solver(
    name="pegasos",
    title="PEGASOS",
    summary="Stochastic steps on the primal: cheap, approximate, and without a certificate.",
    order=3,
    solve=solve,
    declines=declines,
    online=True,
)
