"""The SVM of the document's points, worked out as on a blackboard."""

import math

import numpy as np

from ....base.errors import Remedy, SvmLabError
from ....base.parameters import Parameter
from ....document.create import from_points
from ....document.document import Document
from ....runtime.work import Progress, Work
from ....solvers import SOLVERS
from ....solvers.auto import AUTO
from ....svm import multiclass
from ....svm.fit import Fit
from ....svm.least_norm import EXACT, MOST_EXACT_POINTS
from ....svm.model import Model
from ....svm.settings import Settings
from ...lab import Lab, LabInput, LabResult, UnsuitablePoints
from ...variants import Variant
from .exercise import Exercise
from .optimum import optimum_of
from .polynomial import expand
from .result import SolutionResult
from .tables import GramMatrix

CLASSIFIER = Parameter("classifier", "Classifier", "The binary classifier to work out, from 1.", "integer", 1, 1, 2016)
SUPPORT_ONLY = Parameter("support_only", "Support vectors only", "List only the points with α ≠ 0.", "switch", False)


def compute(lab_input: LabInput) -> Work[LabResult]:
    document = lab_input.document
    _require_svm_dual(document)
    if document.settings.task.is_classification:
        lab_input.require_classes(2)
    lab_input.require_points(1)
    tol = min(document.settings.tol, EXACT) if len(document) <= MOST_EXACT_POINTS else document.settings.tol
    fit = yield from lab_input.fit_model(solver=AUTO.name, max_iter=None, tol=tol)
    if fit.binary_fits[0].problem.definiteness != "definite":
        raise UnsuitablePoints(
            "This kernel is not known to be positive semi-definite on these points, so it may have no feature space "
            "and no primal problem. Choose another kernel."
        )
    yield Progress()
    model = fit.model
    names = [multiclass.classifier_name(row, model.classes) for row in model.code] if model.classes else []
    classifier = min(lab_input["classifier"], len(model.code)) - 1
    exercise = _exercise(document, fit, classifier)
    return SolutionResult(
        exercise=exercise,
        gram=GramMatrix.of(exercise),
        ids=document.ids[exercise.rows],
        labels=document.labels[exercise.rows],
        classifiers=names,
        classifier=classifier,
        nu=document.settings.nu,
    )


def _require_svm_dual(document: Document) -> None:
    settings = document.settings
    if not settings.loss_function.has_svm_dual:
        raise SvmLabError(
            "The worked solution follows the SVM's dual problem and its KKT conditions, and the loss "
            f"'{settings.loss_function.form(settings.task).title}' has neither. Use the SVM's own loss, the hinge.",
            Remedy.USE_HINGE_LOSS,
        )
    if (solver := SOLVERS[settings.solver]).online:
        raise SvmLabError(
            f"{solver.title} works on the primal problem alone, so it has no multipliers α and stops short of the "
            "optimum. Use the solver auto.",
            Remedy.USE_AUTO_SOLVER,
        )


def _exercise(document: Document, fit: Fit, classifier: int) -> Exercise:
    model, binary = fit.model, fit.binary_fits[classifier]
    settings = _equivalent_settings(document, fit, classifier)
    inputs = fit.sample.X[binary.rows]
    order = np.argsort(binary.rows)  # a pair of classes is solved class by class
    optimum = optimum_of(binary, model.scaling.apply(inputs), model.origin).reordered(order)
    return Exercise(
        optimum=optimum,
        settings=settings,
        kernel=model.kernel,
        scaling=model.scaling,
        threshold=document.settings.threshold if len(model.classes) == 2 else 0.0,
        rows=binary.rows[order],
        columns=[name for feature in model.features for name in feature.encoded_names],
        inputs=inputs[order],
        sides=(_side(model, classifier, -1), _side(model, classifier, 1)) if model.classes else None,
        polynomial=None if model.kernel.is_linear else expand(model.kernel, optimum),
    )


def _equivalent_settings(document: Document, fit: Fit, classifier: int) -> Settings:
    """A model that is set by ν is worked out as the same model set by C and ε."""
    settings = document.settings
    if not settings.uses_nu:
        return settings
    summary = fit.nu_summaries[classifier]
    if settings.task.is_regression:
        return settings.changed(epsilon=summary.epsilon)
    if not math.isfinite(summary.C):
        raise SvmLabError("At this ν the classifier has no margin, and no equivalent C.", Remedy.RAISE_NU)
    return settings.changed(C=summary.C)


def _side(model: Model, classifier: int, sign: int) -> str:
    return ", ".join(str(model.classes[k]) for k in np.flatnonzero(model.code[classifier] == sign))


def _textbook_exercise() -> Document:
    """Small enough to solve by hand, with a unique solution and a point that is not a support vector."""
    return from_points([(0, 0), (2, 2), (2, 0), (3, 0)], [0, 0, 1, 1], kernel="linear", hard_margin=True)


LAB = Lab(
    name="solution",
    title="Worked solution",
    group="Models",
    order=0,
    summary="The SVM of these points, solved exactly and written out as on a blackboard.",
    formula=r"f(\mathbf{x}) = \sum_i \alpha_i y_i K(\mathbf{x}_i, \mathbf{x}) + b",
    compute=compute,
    example=_textbook_exercise,
    takes=(Variant.NU, Variant.WEIGHTS),
    parameters=(CLASSIFIER, SUPPORT_ONLY),
)
