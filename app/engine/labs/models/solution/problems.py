"""The primal and the dual problem: in general form, and with the data's numbers where there are few points."""

import numpy as np

from ....base.arrays import Floats
from .answer import write_setting
from .exercise import DATA, FEW_FEATURES, FEW_POINTS, Exercise
from .paragraphs import LatexParagraph, bracketed, heading, note

_HALF = r"\frac{1}{2}"
_WITH_NUMBERS = heading("With these points")
_TOO_MANY = note(f"With at most {FEW_POINTS} points, the problem is also written out with their numbers.")


def write_primal(exercise: Exercise) -> list[LatexParagraph]:
    paragraphs = [*_general_primal(exercise), *write_setting(exercise)]
    if not exercise.has_few_points:
        return [*paragraphs, _TOO_MANY]
    if not exercise.has_few_features:
        return [*paragraphs, note(f"With at most {FEW_FEATURES} features, it is also written out with numbers.")]
    paragraphs += [_WITH_NUMBERS, LatexParagraph(f"Minimise ${_primal_objective(exercise)}$ subject to")]
    for index in range(len(exercise.rows)):
        paragraphs.append(LatexParagraph(rf"\quad ({exercise.label(index)})\quad ${_constraint(exercise, index)}$"))
    return paragraphs


def write_dual(exercise: Exercise) -> list[LatexParagraph]:
    paragraphs = [*_general_dual(exercise), *write_setting(exercise)]
    if not exercise.has_few_points:
        return [*paragraphs, _TOO_MANY]
    letter = r"\beta" if exercise.is_regression else r"\alpha"
    names = [f"{letter}_{{{exercise.label(index)}}}" for index in range(len(exercise.rows))]
    signs = np.ones(len(names)) if exercise.is_regression else exercise.optimum.y
    constraints = [f"${DATA.linear(signs.tolist(), names)} = 0$"] if exercise.has_bias else []
    objective = f"{_linear_part(exercise, names)} - {_HALF} ({_quadratic_part(exercise, names, signs)})"
    return [
        *paragraphs,
        _WITH_NUMBERS,
        LatexParagraph(f"Maximise ${objective}$"),
        LatexParagraph(f"subject to {' and '.join([*constraints, *_boxes(exercise, names)])}"),
    ]


def write_gram_caption(exercise: Exercise, shown: int) -> list[LatexParagraph]:
    entry = f"$K_{{ij}} = {exercise.product(exercise.x('i'), exercise.x('j'))}$"
    if shown < len(exercise.rows):
        entry += f", for the first {shown} of {len(exercise.rows):,} points"
    return [LatexParagraph(entry), *write_setting(exercise)]


def _general_primal(exercise: Exercise) -> list[LatexParagraph]:
    f = rf"{exercise.w} \cdot {exercise.lifted(exercise.x('i'))}{exercise.plus_b}"
    objective = f"{_HALF} {exercise.norm}^2"
    slack = r"(\xi_i + \xi_i^*)" if exercise.is_regression else r"\xi_i"
    if not exercise.optimum.is_hard:
        objective += rf" + \sum_i C_i \, {slack}" if exercise.is_weighted else rf" + C \sum_i {slack}"
    if exercise.is_regression:
        constraints = rf"$-\varepsilon - \xi_i^* \leq y_i - ({f}) \leq \varepsilon + \xi_i$ and $\xi_i, \xi_i^* \geq 0$"
    elif exercise.optimum.is_hard:
        constraints = rf"$y_i ({f}) \geq 1$ for all $i$"
    else:
        constraints = rf"$y_i ({f}) \geq 1 - \xi_i$ and $\xi_i \geq 0$"
    return [LatexParagraph(f"Minimise ${objective}$"), LatexParagraph(f"subject to {constraints}")]


def _weight_names(exercise: Exercise) -> list[str]:
    symbol = "{w'}" if exercise.is_scaled else "w"
    count = len(exercise.columns)
    return [symbol] if count == 1 else [f"{symbol}_{{{j + 1}}}" for j in range(count)]


def _primal_objective(exercise: Exercise) -> str:
    squares = [f"{name}^2" for name in _weight_names(exercise)] if exercise.kernel.is_linear else [f"{exercise.norm}^2"]
    penalty = f"{_HALF} {squares[0] if len(squares) == 1 else bracketed(' + '.join(squares))}"
    if exercise.optimum.is_hard:
        return penalty
    labels = [exercise.label(index) for index in range(len(exercise.rows))]
    slacks = [rf"\xi_{{{i}}} + \xi_{{{i}}}^*" if exercise.is_regression else rf"\xi_{{{i}}}" for i in labels]
    if exercise.is_weighted:
        return f"{penalty} + {DATA.linear(exercise.optimum.cost.tolist(), slacks)}"
    return f"{penalty} + {DATA.linear([exercise.settings.C], ['(' + ' + '.join(slacks) + ')'])}"


def _constraint(exercise: Exercise, index: int) -> str:
    y, slack = float(exercise.optimum.y[index]), rf"\xi_{{{exercise.label(index)}}}"
    if exercise.kernel.is_linear:
        values, names = exercise.optimum.points[index].tolist(), _weight_names(exercise)
    else:
        values, names = [1.0], [rf"{exercise.w} \cdot \varphi{exercise.point(index)}"]
    f = DATA.linear([*values, float(exercise.has_bias)], [*names, exercise.b])
    if exercise.is_regression:
        low, high = (DATA.number(y + side * exercise.settings.epsilon) for side in (-1, 1))
        return rf"{low} - {slack} \leq {f} \leq {high} + {slack}^*"
    left = f if y > 0 else f"-({f})"
    return rf"{left} \geq 1" if exercise.optimum.is_hard else rf"{left} \geq 1 - {slack}"


def _general_dual(exercise: Exercise) -> list[LatexParagraph]:
    product = exercise.product(exercise.x("i"), exercise.x("j"))
    if exercise.is_regression:
        gain, pair, box = r"\sum_i (y_i \beta_i - \varepsilon |\beta_i|)", r"\beta_i \beta_j", r"-C \leq \beta_i \leq C"
        box += r"$, where $\beta_i = \alpha_i - \alpha_i^*"
    else:
        gain, pair = r"\sum_i \alpha_i", r"\alpha_i \alpha_j y_i y_j"
        box = r"\alpha_i \geq 0" if exercise.optimum.is_hard else rf"0 \leq \alpha_i \leq {exercise.cost}"
    balance = rf"$\sum_i {exercise.coefficient} = 0$ and " if exercise.has_bias else ""
    return [
        LatexParagraph(rf"Maximise ${gain} - {_HALF} \sum_{{i,j}} {pair} \, {product}$"),
        LatexParagraph(f"subject to {balance}${box}$"),
    ]


def _linear_part(exercise: Exercise, names: list[str]) -> str:
    if not exercise.is_regression:
        return " + ".join(names)
    sizes = "(" + " + ".join(f"|{name}|" for name in names) + ")"
    return DATA.linear([*exercise.optimum.y.tolist(), -exercise.settings.epsilon], [*names, sizes])


def _quadratic_part(exercise: Exercise, names: list[str], signs: Floats) -> str:
    """The squares first, and then each pair of points once."""
    everyone = np.arange(len(names))
    matrix = np.outer(signs, signs) * exercise.gram(everyone, everyone)
    first, second = np.triu_indices(len(names), 1)
    products = [f"{name}^2" for name in names] + [names[i] + names[j] for i, j in zip(first, second, strict=True)]
    return DATA.linear([*matrix.diagonal(), *(2 * matrix[first, second])], products)


def _boxes(exercise: Exercise, names: list[str]) -> list[str]:
    costs = exercise.optimum.cost
    if exercise.optimum.is_hard:
        return [r"$\alpha_i \geq 0$"]
    if exercise.is_regression:
        return [rf"$|\beta_i| \leq {DATA.number(costs[0])}$"]
    if np.ptp(costs) == 0:
        return [rf"${{0 \leq \alpha_i \leq {DATA.number(costs[0])}}}$"]
    return [
        rf"$0 \leq {', '.join(np.array(names)[costs == cost])} \leq {DATA.number(cost)}$" for cost in np.unique(costs)
    ]
