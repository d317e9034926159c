"""The answer in a few lines: w, b, the decision function, its boundary and the margin."""

import numpy as np

from .exercise import DATA, Exercise
from .paragraphs import LatexParagraph, equation, escape, note, signed_sum

_MOST_TERMS = 4  # of a kernel expansion on this page; the derivation has more
_GAP = r"\qquad "


def write_answer(exercise: Exercise) -> list[LatexParagraph]:
    function = decision_function(exercise)
    if exercise.is_regression:
        tube = rf"Tube $\varepsilon = {DATA.number(exercise.settings.epsilon)}$"
        return [
            LatexParagraph(_GAP.join([*_parameters(exercise), tube])),
            equation(r"f(\mathbf{x})", function),
            *_units(exercise),
        ]
    level = DATA.number(exercise.threshold)
    if not exercise.optimum.squared_norm:
        boundary = LatexParagraph(
            rf"No boundary: $f(\mathbf{{x}}) = {exercise.number(exercise.optimum.bias)}$ everywhere"
        )
    elif exercise.kernel.is_linear:
        boundary = LatexParagraph(f"Boundary: ${function} = {level}$")
    else:
        boundary = LatexParagraph(rf"Boundary: $f(\mathbf{{x}}) = {function} = {level}$")
    margin = rf"$\text{{Margin}} \; {{2 / {exercise.norm} = {exercise.notation.root(exercise.optimum.margin)}}}$"
    return [
        LatexParagraph(_GAP.join([*_parameters(exercise), margin])),
        boundary,
        write_sides(exercise),
        *_units(exercise),
    ]


def write_question(exercise: Exercise) -> list[LatexParagraph]:
    """What stands in place of the answer while it is hidden."""
    wanted = r"$\mathbf{w}$" if exercise.kernel.is_linear else r"$f(\mathbf{x})$"
    if exercise.is_regression:
        return [LatexParagraph(rf"Find $\beta$, $b$ and {wanted}."), *write_setting(exercise)]
    return [
        LatexParagraph(rf"Find $\alpha$, $b$, {wanted} and the margin."),
        write_sides(exercise),
        *write_setting(exercise),
    ]


def write_sides(exercise: Exercise) -> LatexParagraph:
    """Which class is which, and the rule where the threshold has been moved."""
    assert exercise.sides is not None
    negative, positive = (escape(name if name[:1].isalpha() else f"class {name}") for name in exercise.sides)
    text = f"$y = +1$: {positive}{_GAP}$y = -1$: {negative}"
    if exercise.threshold:
        text += rf"{_GAP}Threshold: predict $+1$ if $f \geq {DATA.number(exercise.threshold)}$"
    return note(text)


def decision_function(exercise: Exercise) -> str:
    """f in its plainest form. A linear one is in the user's units."""
    optimum, weights = exercise.optimum, exercise.user_weights
    if weights is not None:
        if not exercise.has_few_features:
            return r"\mathbf{w} \cdot \mathbf{x} + b"
        return exercise.notation.linear(weights.tolist(), exercise.variables, exercise.in_user_units(optimum.bias))
    if exercise.polynomial is not None:
        return polynomial_form(exercise)
    return kernel_expansion(exercise) if len(optimum.support) <= _MOST_TERMS else general_expansion(exercise)


def polynomial_form(exercise: Exercise) -> str:
    polynomial, names = exercise.polynomial, exercise.kernel_variables
    assert polynomial is not None
    monomials = [
        r"\,".join(
            name if power == 1 else f"{name}^{{{power}}}" for name, power in zip(names, powers, strict=True) if power
        )
        for powers in polynomial.powers
    ]
    return exercise.notation.linear(polynomial.coefficients, monomials, polynomial.constant)


def general_expansion(exercise: Exercise) -> str:
    return rf"\sum_i {exercise.coefficient} \, {exercise.product(exercise.x('i'), exercise.x())}{exercise.plus_b}"


def kernel_expansion(exercise: Exercise) -> str:
    """f with a term for each support vector, or "" where there are too many."""
    optimum = exercise.optimum
    terms = exercise.over_support(
        lambda i: exercise.times_coefficient(i, exercise.product(exercise.x(exercise.label(i)), exercise.x()))
    )
    if not terms or not optimum.bias:
        return terms
    bias = exercise.number(optimum.bias)
    return signed_sum([terms, bias]) if len(optimum.support) else bias


def _parameters(exercise: Exercise) -> list[str]:
    bias = exercise.number(exercise.in_user_units(exercise.optimum.bias))
    parts = [] if exercise.user_weights is None else [rf"$\mathbf{{w}} = {exercise.numbers(exercise.user_weights)}$"]
    is_absent = not exercise.has_bias and bias == "0"
    return [*parts, "No bias" if is_absent else f"$b = {bias}$"]


def _units(exercise: Exercise) -> list[LatexParagraph]:
    if not exercise.is_scaled:
        return []
    if not exercise.kernel.is_linear:
        return [note(r"The kernel is applied to the scaled features $\mathbf{z}$.")]
    scaled = r"$\beta$ belongs" if exercise.is_regression else r"The margin and $\alpha$ belong"
    return [note(rf"$\mathbf{{w}}$ and $b$ are in the original units. {scaled} to the scaled features.")]


def write_setting(exercise: Exercise) -> list[LatexParagraph]:
    """What the symbols of the problem stand for: the scaled features, the kernel and the costs."""
    paragraphs = []
    if exercise.is_scaled:
        paragraphs.append(note(f"Scaled features: {_scaling(exercise)}"))
    if not exercise.kernel.is_linear:
        paragraphs.append(note(f"Kernel: ${exercise.kernel_definition}$"))
    if exercise.is_weighted:
        costs = ", ".join(f"${DATA.number(cost)}$" for cost in np.unique(exercise.optimum.cost)[:8])
        paragraphs.append(note(f"$C_i$ is $C$ times the weights of point $i$ and of its class: {costs}"))
    return paragraphs


def _scaling(exercise: Exercise) -> str:
    if not exercise.has_few_features:
        return "$z_j = (x_j - m_j) / s_j$, with each column's centre $m_j$ and scale $s_j$"
    scaling = exercise.scaling
    columns = zip(exercise.kernel_variables, exercise.variables, scaling.offset, scaling.spread, strict=True)
    return r",\quad ".join(
        f"${symbol} = ({DATA.linear([1.0], [name], -offset)}) / {DATA.number(spread)}$"
        for symbol, name, offset, spread in columns
    )
