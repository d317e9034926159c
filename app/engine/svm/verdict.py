"""How training ended, in the one wording that the window and the command line share."""

import math

from ..base.formatting import format_number
from ..base.wording import format_count
from ..kernels.definiteness import CHECKED_POINTS
from ..solvers import SOLVERS
from ..solvers.certificate import OPTIMAL_GAP
from .fit import Fit
from .model import Model


def describe_mercer(fit: Fit) -> str:
    """Say whether the kernel meets Mercer's condition: by proof, or by the check of the Gram matrix."""
    if fit.model.kernel.mercer:
        return "Proved by the closure rules"
    return {
        "definite": "Not proved, but the Gram matrix of the training points has no negative eigenvalue",
        "unknown": f"Not proved, but the Gram matrix of {CHECKED_POINTS} training points has no negative eigenvalue",
        "indefinite": "Fails: the Gram matrix has a negative eigenvalue",
    }[fit.binary_fits[0].problem.definiteness]


def describe_outcome(model: Model) -> str:
    """Say how close to the optimum training came. "Optimal" is said only where the duality gap proves it."""
    outcome = model.outcome
    if SOLVERS[model.settings.solver].online:
        return f"Approximate, after {format_count(outcome.iterations, 'step')}"
    if not model.settings.loss_function.penalised:
        result = "Separated" if outcome.converged else "Not separated"
        return f"{result} after {format_count(outcome.iterations, 'round')}"
    if math.isnan(outcome.gap):
        return f"{'Converged' if outcome.converged else 'Not converged'} (no certificate)"
    size = "under 1e−12" if outcome.gap < 1e-12 else format_number(outcome.gap, 1)
    gap = f"largest relative duality gap {size}" if len(model.code) > 1 else f"relative duality gap {size}"
    if not outcome.converged:
        return f"Not converged ({gap})"
    return f"Optimal ({gap})" if outcome.gap <= OPTIMAL_GAP else f"Stopped at its tolerance ({gap})"
