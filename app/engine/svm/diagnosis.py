"""Notices that explain a degenerate or unconverged fit, and what to do about it."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import EPSILON, Floats, Ints, Label
from ..base.errors import Remedy
from ..base.wording import format_count, format_list
from ..kernels.definiteness import CHECKED_POINTS
from ..solvers import SOLVERS, Iterate, Problem
from ..solvers.equivalence import has_vanished
from .model import Notice, NoticeKind, TrainingOutcome
from .multiclass import classifier_name
from .settings import Settings

ONE_SIDED = "Every point is given the same class, which is no better than the baseline."


def diagnose(
    settings: Settings, points: Floats, solved: Sequence[tuple[Problem, Iterate]], outcome: TrainingOutcome
) -> tuple[Notice, ...]:
    notices = []
    problem, solution = solved[0]
    if not settings.loss_function.penalised:
        return () if outcome.converged else (Notice(NoticeKind.UNCONVERGED, _why_perceptron_failed(outcome)),)
    if problem.definiteness != "definite":
        finding = "is indefinite on these points: its Gram matrix has a negative eigenvalue, so it fails"
        if problem.definiteness == "unknown":
            finding = f"may be indefinite: a check of only {CHECKED_POINTS} of the points cannot establish"
        text = (
            f"The kernel {finding} Mercer's condition. "
            "The fit may be only a local optimum, and has no margin or duality gap."
        )
        notices.append(Notice(NoticeKind.INDEFINITE, text))
    if not outcome.converged and not SOLVERS[settings.solver].online:
        notices.append(Notice(NoticeKind.UNCONVERGED, *_why_unconverged(settings, problem, outcome)))
    if outcome.converged and any(answer.rescued for _, answer in solved):
        text = (
            "The interior point method stopped short of the optimum, as the problem is too badly scaled for it. "
            f"Active-set steps found this answer. To see QP do the work, {_scale_or(settings)}{_regularise(settings)}."
        )
        notices.append(Notice(NoticeKind.CROSSOVER, text, Remedy.SCALE_FEATURES))
    if len(solved) == 1 and solution.scores is not None and outcome.converged and not has_vanished(problem, solution):
        notices += _degenerate(problem, solution, solution.scores, settings, points)
    return tuple(notices)


def vanished_margins(
    solved: Sequence[tuple[Problem, Iterate]], code: Ints, classes: Sequence[Label]
) -> tuple[Notice, ...]:
    """Explain rho = 0: the convex hulls that nu reduces still meet each other, or for one class the origin."""
    vanished = [index for index, pair in enumerate(solved) if has_vanished(*pair)]
    if not vanished:
        return ()
    if not classes:
        text = (
            "There is no boundary: the points surround the origin of feature space, from which the one-class SVM "
            "separates them, so w and ρ are 0. Use the Gaussian (RBF) kernel."
        )
        return (Notice(NoticeKind.FLAT, text),)
    if solved[vanished[0]][0].far_from_origin:
        text = (
            "There is no boundary: the points lie so far from the origin that the kernel's values hardly tell them "
            "apart. Please scale the features."
        )
        return (Notice(NoticeKind.FLAT, text, Remedy.SCALE_FEATURES),)
    names = [classifier_name(code[index], classes) for index in vanished[:3]]
    if len(vanished) > 3:
        names.append(format_count(len(vanished) - 3, "other classifier"))
    where = f" for {format_list(names)}" if len(code) > 1 else ""
    text = (
        f"There is no boundary{where}: the classes overlap more than this ν allows, so w and the margin ρ are 0, or "
        "too small to compute. Raise ν, or choose a richer kernel."
    )
    return (Notice(NoticeKind.FLAT, text, Remedy.RAISE_NU),)


def _regularise(settings: Settings) -> str:
    return "raise ν" if settings.uses_nu and not settings.task.is_regression else "lower C"


def _scale_or(settings: Settings) -> str:
    return "scale the features, or " if settings.scale == "none" else ""


def _why_perceptron_failed(outcome: TrainingOutcome) -> str:
    return (
        f"The perceptron still makes mistakes after {format_count(outcome.iterations, 'round')} of the points, "
        "so its best iterate is kept. It converges only if the classes are separable, and slowly if the margin is "
        "thin. Try another kernel or loss."
    )


def _why_unconverged(settings: Settings, problem: Problem, outcome: TrainingOutcome) -> tuple[str, Remedy | None]:
    gap = "" if np.isnan(outcome.gap) else f" (relative duality gap {outcome.gap:.1g})"
    if settings.max_iter is not None and outcome.iterations >= settings.max_iter:
        return (
            f"Not converged{gap}: it stopped at the limit of {settings.max_iter:,} iterations. Raise the limit.",
            None,
        )
    scale, solver, advice = _scale_or(settings), SOLVERS[settings.solver], _regularise(settings)
    if solver.iteration_budget is not None and outcome.iterations >= solver.iteration_budget:
        text = (
            f"Not converged{gap}: {solver.title} stopped at its budget of {outcome.iterations:,} iterations. "
            f"Use the solver auto, or {scale}{advice}."
        )
        return text, Remedy.USE_AUTO_SOLVER
    if scale and problem.far_from_origin:
        bias = ", or turn the bias on" if problem.linear else ""
        text = (
            f"Not converged{gap}: the points lie so far from the origin that the kernel's values hardly tell them "
            f"apart. Please scale the features{bias}."
        )
    elif problem.definiteness != "definite":
        text = f"Not converged: the solver made too little progress with this kernel. Please {scale}{advice}."
    elif settings.uses_nu and not settings.task.is_regression:
        return f"Not converged{gap}: the margin ρ is too small for 16 digits. Please raise ν.", Remedy.RAISE_NU
    else:
        text = f"Not converged{gap}: C times the kernel's values is too large for 16 digits. Please {scale}lower C."
    return text, Remedy.SCALE_FEATURES


def _degenerate(
    problem: Problem, solution: Iterate, scores: Floats, settings: Settings, points: Floats
) -> list[Notice]:
    least, most = float(scores.min()), float(scores.max())
    swing = most - least
    reach = problem.kernel_size * float(np.abs(solution.coef).sum())
    if problem.task.is_novelty:
        return []
    if problem.task.is_regression:
        if solution.coef.any() or not problem.loss.has_svm_dual or settings.uses_nu:
            return []
        return [Notice(NoticeKind.FLAT, "The function is flat: a constant keeps every point inside the tube. Lower ε.")]
    if swing <= 1e-9 * min(1.0, reach) + (0.0 if problem.linear else 4 * EPSILON * reach):
        text = "There is no boundary: w = 0 is the optimum, so f is the same everywhere. Change the kernel."
        return [Notice(NoticeKind.FLAT, text)]
    if swing < 0.01 and settings.scale == "none" and np.ptp(points, axis=0).max() < 0.05:
        effect = "every point is deep inside the margin" if problem.loss.has_svm_dual else "f hardly varies"
        text = f"The features are so small that {effect}. Scale them, or raise C."
        return [Notice(NoticeKind.SCALING, text, Remedy.SCALE_FEATURES)]
    ends = least + solution.bias, most + solution.bias
    if all(np.sign(ends[0] - level) == np.sign(ends[1] - level) for level in {0.0, settings.threshold}):
        text = (
            f"{ONE_SIDED} {'Lower ν' if settings.uses_nu else 'Raise C'}, balance the classes, or try another kernel."
        )
        return [Notice(NoticeKind.ONE_SIDED, text)]
    return []
