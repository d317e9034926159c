"""From the alphas to w, b and the margin, step by step, and the checks that prove them optimal."""

import numpy as np

from ....base.arrays import Floats
from ....base.fractions import without_noise
from .answer import general_expansion, kernel_expansion, polynomial_form, write_setting
from .exercise import DATA, FEW_POINTS, Exercise
from .optimum import KktCase
from .paragraphs import LatexParagraph, bracketed, equation, factor, heading, note, signed_sum

_MOST_WEIGHTS = 64


def write_derivation(exercise: Exercise) -> list[LatexParagraph]:
    paragraphs = [*write_setting(exercise), *_weights(exercise), *_bias(exercise)]
    if not exercise.kernel.is_linear:
        paragraphs += _function(exercise)
    elif exercise.is_scaled:
        paragraphs += _original_units(exercise)
    if not exercise.has_few_features:
        paragraphs += _weights_by_name(exercise)
    return paragraphs + _margin(exercise) + _checks(exercise)


def _weights(exercise: Exercise) -> list[LatexParagraph]:
    def term(index: int) -> str:
        if exercise.kernel.is_linear:
            return exercise.times_coefficient(index, exercise.point(index))
        return exercise.times_coefficient(index, exercise.lifted(exercise.x(exercise.label(index))))

    weights, support = exercise.optimum.weights, exercise.optimum.support
    general = rf"\sum_i {exercise.coefficient} \, {exercise.lifted(exercise.x('i'))}"
    return [
        heading("Weights" if len(support) <= FEW_POINTS else f"Weights, a sum over {len(support):,} support vectors"),
        equation(
            exercise.w, general, exercise.over_support(term), "" if weights is None else exercise.numbers(weights)
        ),
    ]


def _bias(exercise: Exercise) -> list[LatexParagraph]:
    if not exercise.has_bias:
        return [note(rf"There is no bias, so the dual has no constraint on $\sum_i {exercise.coefficient}$.")]
    free = np.flatnonzero(exercise.optimum.cases == KktCase.FREE)
    if not len(free):
        return _bias_from_interval(exercise)
    optimum = exercise.optimum
    index = int(free[np.argmin(np.abs(_bias_errors(exercise)[free]).round(9))])
    label, y = exercise.label(index), float(optimum.y[index])
    target, value = f"y_{{{label}}}", DATA.number(y)
    if exercise.is_regression:
        sign = "-" if optimum.coef[index] > 0 else "+"
        target, value = rf"{target} {sign} \varepsilon", f"{value} {sign} {DATA.number(exercise.settings.epsilon)}"
    general, written = _score(exercise, index)
    score = without_noise([float(optimum.f[index]) - optimum.bias, optimum.bias])[0]
    return [
        heading(f"Bias, from the free support vector {label}"),
        equation(
            exercise.b,
            f"{target} - {general}",
            f"{value} - {written or factor(exercise.number(score))}",
            exercise.number(optimum.bias),
        ),
    ]


def _bias_errors(exercise: Exercise) -> Floats:
    """How far each point is from the margin or the tube's edge. A large problem is solved only to a tolerance."""
    optimum = exercise.optimum
    edge = np.sign(optimum.coef) * exercise.settings.epsilon if exercise.is_regression else 0.0
    return np.asarray(optimum.y - edge - optimum.f)


def _score(exercise: Exercise, index: int) -> tuple[str, str]:
    """f - b at one point: in symbols, and with numbers or as "" where they are too many."""
    point, weights = exercise.x(exercise.label(index)), exercise.optimum.weights
    if weights is not None:
        written = rf"{factor(exercise.numbers(weights))} \cdot {exercise.point(index)}"
        return rf"{exercise.w} \cdot {point}", written if exercise.has_few_features else ""

    def term(other: int) -> str:
        value = exercise.gram(np.array([other]), np.array([index]))[0, 0]
        return exercise.times_coefficient(other, DATA.number(value), r"\cdot")

    terms = exercise.over_support(term)
    general = rf"\sum_i {exercise.coefficient} \, {exercise.product(exercise.x('i'), point)}"
    return general, f"({terms})" if terms else ""


def _bias_from_interval(exercise: Exercise) -> list[LatexParagraph]:
    low, high = map(exercise.number, exercise.optimum.bias_interval)
    bias, title = exercise.number(exercise.optimum.bias), heading("Bias, without a free support vector")
    if exercise.optimum.has_unique_bias:
        return [title, LatexParagraph(f"The KKT inequalities leave only ${exercise.b} = {bias}$.")]
    return [
        title,
        LatexParagraph(rf"The KKT conditions hold for ${low} \leq {exercise.b} \leq {high}$."),
        LatexParagraph(f"By convention, the midpoint is taken: ${exercise.b} = {bias}$."),
    ]


def _function(exercise: Exercise) -> list[LatexParagraph]:
    expanded = "" if exercise.polynomial is None else polynomial_form(exercise)
    return [
        heading("Regression function" if exercise.is_regression else "Decision function"),
        equation(r"f(\mathbf{x})", general_expansion(exercise), kernel_expansion(exercise), expanded),
    ]


def _original_units(exercise: Exercise) -> list[LatexParagraph]:
    assert exercise.user_weights is not None
    bias = exercise.number(exercise.in_user_units(exercise.optimum.bias))
    return [
        heading("In the original units, where $z_j = (x_j - m_j) / s_j$"),
        LatexParagraph(rf"$w_j = {{w'}}_j / s_j$, so $\mathbf{{w}} = {exercise.numbers(exercise.user_weights)}$"),
        equation("b", (r"b' " if exercise.has_bias else "") + r"- \sum_j w_j m_j", bias),
    ]


def _weights_by_name(exercise: Exercise) -> list[LatexParagraph]:
    """All that a vector which was cut short leaves out."""
    if (weights := exercise.user_weights) is None:
        return []
    named = zip(exercise.variables[:_MOST_WEIGHTS], weights, strict=False)
    entries = [rf"${name}\text{{:}} \; {{{DATA.number(weight)}}}$" for name, weight in named]
    title = "The weight of each feature" if len(entries) == len(weights) else f"The first {len(entries)} weights"
    return [heading(title), note(r",\quad ".join(entries))]


def _margin(exercise: Exercise) -> list[LatexParagraph]:
    optimum, general = exercise.optimum, ""
    if optimum.weights is None:
        pair = r"\beta_i \beta_j" if exercise.is_regression else r"\alpha_i \alpha_j y_i y_j"
        general = rf"\sum_{{i,j}} {pair} \, {exercise.product(exercise.x('i'), exercise.x('j'))}"
    elif exercise.has_few_features:
        numbers = map(exercise.notation.suited_to(optimum.weights).number, optimum.weights)
        general = " + ".join(f"{number if number.isdigit() else bracketed(number)}^2" for number in numbers)
    square = equation(f"{exercise.norm}^2", general, exercise.number(optimum.squared_norm))
    if exercise.is_regression:
        return [heading("Norm"), square]
    width = f"$2 / {exercise.norm} = {exercise.notation.root(optimum.margin)}$"
    return [heading("Margin, from $f = -1$ to $f = +1$"), LatexParagraph(f"{square.latex}, so {width}")]


def _checks(exercise: Exercise) -> list[LatexParagraph]:
    optimum, paragraphs = exercise.optimum, [heading("Checks")]
    if exercise.has_bias:
        terms = exercise.over_support(lambda index: exercise.number(optimum.coef[index]))
        paragraphs.append(equation(rf"\sum_i {exercise.coefficient}", terms, exercise.number(optimum.coef_sum)))
    half_square = rf"\frac{{1}}{{2}} {exercise.norm}^2"
    return [*paragraphs, _primal_value(exercise, half_square), _dual_value(exercise, half_square)]


def _primal_value(exercise: Exercise, half_square: str) -> LatexParagraph:
    optimum = exercise.optimum
    general, written = half_square, ""
    if not optimum.is_hard:
        slack = r"(\xi_i + \xi_i^*)" if exercise.is_regression else r"\xi_i"
        general += rf" + \sum_i C_i \, {slack}" if exercise.is_weighted else rf" + C \sum_i {slack}"
        loss = rf"{DATA.number(exercise.settings.C)} \cdot {exercise.number(optimum.slack.sum())}"
        loss = exercise.number(optimum.total_loss) if exercise.is_weighted else loss
        written = f"{exercise.number(optimum.squared_norm / 2)} + {loss}"
    return equation(r"\text{Primal}", general, written, exercise.number(optimum.primal))


def _dual_value(exercise: Exercise, half_square: str) -> LatexParagraph:
    optimum = exercise.optimum
    if exercise.is_regression:
        gain = r"\sum_i (y_i \beta_i - \varepsilon |\beta_i|)"
        total = optimum.y @ optimum.coef - exercise.settings.epsilon * optimum.alpha.sum()
    else:
        gain, total = r"\sum_i \alpha_i", optimum.alpha.sum()
    written = signed_sum([exercise.number(total), f"-{exercise.number(optimum.squared_norm / 2)}"])
    return equation(r"\text{Dual}", f"{gain} - {half_square}", written, exercise.number(optimum.dual))
