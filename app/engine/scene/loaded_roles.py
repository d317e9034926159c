"""The roles of the rows that a fitted model is shown on, found without training it again."""

from dataclasses import replace

import numpy as np

from ..base.errors import SvmLabError
from ..data.training_set import TrainingSet
from ..document.document import Document
from ..document.from_arrays import are_training_rows
from ..solvers import Iterate
from ..svm.fit import BinaryFit, Fit
from ..svm.model import Model
from ..svm.setup import TrainingSetup
from .point_roles import PointRoles, roles_of

_TOLERANCES = 10  # a support vector this many tolerances past its margin is bound


def is_on_stored_rows(document: Document) -> bool:
    """Whether it has a loaded model, and only the rows that the model stores, as when that was opened from a file."""
    return document.loaded is not None and np.array_equal(document.sample.X, document.loaded.vectors)


def roles_of_loaded(fit: Fit, only: int | None = None) -> PointRoles | None:
    """Support vectors and errors on the model's training rows, errors alone on other rows, and None on stored rows."""
    model, sample = fit.model, fit.sample
    is_stored = np.array_equal(sample.X, model.vectors)
    if is_stored and not model.task.is_novelty:  # whose outliers need no labels
        return None
    if not is_stored and are_training_rows(model, sample.X) and (binary_fits := _restored_solutions(model, sample)):
        return roles_of(replace(fit, binary_fits=binary_fits), only)
    values = model.decision_values(sample.X)
    nothing, nobody = np.zeros(len(values)), np.zeros(len(values), dtype=bool)
    wrong = values[:, 0] < 0 if model.task.is_novelty else nobody
    if model.task.is_classification and only is None:
        wrong = model.predicted_indices(values) != sample.y
    return PointRoles(alpha=nothing, slack=nothing, free=nobody, bound=nobody, wrong=wrong, seen=~nobody, trained=False)


def _restored_solutions(model: Model, sample: TrainingSet) -> tuple[BinaryFit, ...]:
    """Each problem with the model's coefficients as its solution, or none if these rows pose other problems."""
    try:
        setup = TrainingSetup(sample, model.settings)
    except SvmLabError:
        return ()
    if setup.code.shape != model.code.shape:
        return ()
    coef, values = np.zeros((len(model.coef), len(sample.y))), model.decision_values(sample.X)
    coef[:, model.support] = model.coef
    binary_fits = []
    for index, bias in enumerate(model.bias.tolist()):
        rows, problem = setup.problem(index)
        own, f = coef[index, rows], values[rows, index]
        if problem.loss.has_svm_dual:
            # A model keeps neither its rows' weights nor the cost that ν stood for, so slack also marks a bound point.
            problem = replace(problem, epsilon=model.settings.epsilon if model.task.is_regression else 0.0)
            is_bound = np.isclose(np.abs(own), problem.cost) | (problem.losses(f) > _TOLERANCES * model.settings.tol)
            problem = replace(problem, cost=np.where(is_bound & (own != 0), np.abs(own), np.inf))
        solution = Iterate(coef=own, bias=bias, iterations=0, scores=f - bias)
        binary_fits.append(BinaryFit(rows=rows, problem=problem, solution=solution))
    return tuple(binary_fits)
