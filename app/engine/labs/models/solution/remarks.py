"""What must be said of a solution: whether it is the only one, and how it relates to the model on the canvas."""

from dataclasses import replace

from ....solvers.auto import AUTO
from ....svm.uniqueness import Uniqueness
from .exercise import Exercise


def remarks_on(exercise: Exercise) -> str:
    """Plain text, without any of the user's names."""
    optimum = exercise.optimum
    if not optimum.converged:
        return (
            "The solver could not reach the optimum, so these numbers are approximate. Scale the features, or lower C."
        )
    sentences = [_uniqueness(exercise)]
    if exercise.settings.solver != AUTO.name or exercise.settings.max_iter is not None:
        sentences.append("This is the optimum itself, which the chosen solver's model may only approach.")
    return " ".join(sentences)


def _uniqueness(exercise: Exercise) -> str:
    optimum, alpha = exercise.optimum, "β" if exercise.is_regression else "α"
    bias = ""
    if not optimum.has_unique_bias:
        number = replace(exercise.notation, latex=False).number
        low, high = (number(exercise.in_user_units(end)) for end in optimum.bias_interval)
        bias = f"b is not unique: any {low} ≤ b ≤ {high} is optimal, and the midpoint is shown. "
    match optimum.uniqueness:
        case Uniqueness.NOT_UNIQUE:
            place = "edge of the tube" if exercise.is_regression else "margin"
            return (
                f"{bias}{alpha} is not unique, since the points on the {place} are linearly dependent. "
                f"The one of least norm is shown."
            )
        case Uniqueness.UNDECIDED if not optimum.exact:
            return f"{bias}A problem this large is solved to a tolerance, so whether {alpha} is unique is not decided."
        case Uniqueness.UNDECIDED:
            return f"{bias}Whether {alpha} is unique cannot be decided numerically for these points."
    if bias:
        return f"{bias}{alpha} is unique."
    return f"The solution is unique, and so is {alpha}. Primal = dual proves that it is optimal."
