"""Pieces of Python source that need only numpy. A user's text enters them only through `repr`."""

import math
import textwrap
from collections.abc import Iterable, Sequence

import numpy as np

from ...base.arrays import AnyArray
from ...base.errors import SvmLabError
from ...data.cells import MISSING, MISSING_NUMBER
from ...data.encoding import Feature
from ...kernels import Kernel, NamedKernel, algebra, formulas, scalar
from ...svm.model import Model

_WIDTH = 100
_LITERAL_CELLS = 5_000  # Python needs about a kilobyte to compile each number of a list

_COMPOUND = (algebra.Sum, algebra.Product, formulas.Quotient)

_RULE_SOURCES = {
    "constant": """def constant(A, B, value):
    return np.full((len(A), len(B)), value)""",
    "bilinear": """def bilinear(A, B, matrix):
    return A @ np.array(matrix) @ B.T""",
    "distance": """def distance(A, B, order, exponent):
    return sum(np.abs(a[:, None] - b) ** order for a, b in zip(A.T, B.T)) ** (exponent / order)""",
    "outer": """def outer(A, B, f):
    return np.outer(f(A.T), f(B.T))""",
    "warp": """def warp(A, B, inner, phi):
    A, B = np.column_stack(phi(A.T)), np.column_stack(phi(B.T))
    defined = np.outer(np.isfinite(A).all(axis=1), np.isfinite(B).all(axis=1))
    return np.where(defined, inner(A, B), np.nan)""",
}

_ENCODER = '''def missing(cell):
    return cell.strip() in MISSING if isinstance(cell, str) else str(cell) in ("None", "nan", "<NA>")


def plain(cell):
    """A cell as a number where it is one, and otherwise without letter case and stray spaces."""
    text = " ".join(str(cell).casefold().split())
    try:
        return text if text == "nan" else float(text)
    except ValueError:
        return text


def encode_cell(cell, name, fill, levels):
    if levels is None:
        if missing(cell) or plain(cell) in MISSING_NUMBER:
            return [fill]
        if isinstance(cell, str) and isinstance(plain(cell), str):
            raise ValueError(f"{name!r} takes numbers, not {cell!r}.")
        return [float(cell)]
    if not (isinstance(cell, str) and cell in levels):
        alike = [fill] if missing(cell) else [level for level in levels if plain(level) == plain(cell)]
        if len(alike) > 1:
            raise ValueError(f"{cell!r} in {name!r} could be any of {alike}. Spell it as one of them.")
        if not alike:
            warnings.warn(f"The model never saw {cell!r} in {name!r}: no indicator is set.", stacklevel=2)
        cell = alike[0] if alike else None
    return [float(level == cell) for level in levels]


def encode_row(row):
    """A value for each of FEATURES as numbers, with a 0/1 column for each level of a text feature."""
    return [number for cell, feature in zip(row, FEATURES) for number in encode_cell(cell, *feature)]'''


def script(*parts: str) -> str:
    """Top-level blocks, two blank lines apart."""
    return "\n\n\n".join(part.strip("\n") for part in parts if part) + "\n"


def list_source(values: Iterable[object]) -> str:
    """A list on one line, or on several. A line breaks between items, never inside one."""
    items = [repr(value) for value in values]
    if sum(len(item) + 2 for item in items) < _WIDTH - 25:
        return f"[{', '.join(items)}]"
    lines = [""]
    for item in items:
        if lines[-1] and (item[0] in "[(" or len(lines[-1]) + len(item) > _WIDTH - 6):
            lines.append("")
        lines[-1] += f" {item},"
    return "[\n" + "".join(f"   {line}\n" for line in lines) + "]"


def array_source(array: AnyArray) -> str:
    """An expression for a vector or matrix of numbers, to the last digit."""
    if not array.size:
        return f"np.zeros({array.shape})"
    if array.size <= _LITERAL_CELLS:
        return f"np.array({list_source(array.tolist())})"
    lines = "\n".join(" ".join(map(repr, row.tolist())) for row in array.reshape(len(array), -1))
    return f'np.array("""\n{lines}\n""".split(), dtype={array.dtype.name!r}).reshape{array.shape}'


def features_source(features: Sequence[Feature]) -> str:
    rows = [
        (str(f.name), float(f.fill), None)
        if f.levels is None
        else (str(f.name), str(f.levels[int(f.fill)]), list(map(str, f.levels)))
        for f in features
    ]
    comment = "# Each feature's name, what stands in for a missing value, and its levels if it is text."
    return f"{comment}\nFEATURES = {list_source(rows)}"


def encoder_source() -> str:
    """Defines `encode_row` over FEATURES. It needs `warnings` imported."""
    markers = f"MISSING = {sorted(MISSING)}\nMISSING_NUMBER = {sorted(MISSING_NUMBER)}"
    return script(_ENCODER, markers)


def kernel_source(kernel: Kernel) -> str:
    """Defines `kernel(A, B)`, the Gram matrix of two arrays of points."""
    helpers: dict[str, str] = {}
    body = _gram(kernel, helpers)
    own = f'def kernel(A, B):\n    """K(a, b) = {kernel.text()}, for each row a of A and b of B."""\n    return {body}'
    return script(*helpers.values(), own)


def _gram(kernel: Kernel, helpers: dict[str, str]) -> str:
    """An expression in A and B. The source of each function that it calls is added to `helpers`."""

    def call(name: str, *arguments: str, source: str = "") -> str:
        helpers[name] = source or _RULE_SOURCES[name]
        return f"{name}({', '.join(['A', 'B', *arguments])})"

    def operand(part: Kernel, *looser: type) -> str:
        return f"({_gram(part, helpers)})" if isinstance(part, looser) else _gram(part, helpers)

    match kernel:
        case NamedKernel(numpy_source=str(body)):
            head = f"def {kernel.name}({', '.join(['A', 'B', *kernel.arguments])}):\n"
            arguments = (f"{name}={value!r}" for name, value in kernel.arguments.items())
            return call(kernel.name, *arguments, source=head + textwrap.indent(body, "    "))
        case algebra.Constant(value):
            return call("constant", repr(value))
        case algebra.Sum(left, right, sign):
            return f"{operand(left)} {'+' if sign > 0 else '-'} {operand(right, algebra.Sum)}"
        case algebra.Product(left, right):
            factor = repr(left.value) if isinstance(left, algebra.Constant) else operand(left, algebra.Sum)
            return f"{factor} * {operand(right, *_COMPOUND)}"
        case formulas.Quotient(left, right):
            return f"{operand(left, algebra.Sum)} / {operand(right, *_COMPOUND)}"
        case formulas.Power(base, exponent):
            return f"{operand(base, *_COMPOUND, formulas.Power)} ** {exponent!r}"
        case formulas.Applied(name, inner):
            return f"np.{name}({_gram(inner, helpers)})"
        case formulas.Distance(exponent, euclidean):
            return call("distance", f"order={2 if euclidean else 1}", f"exponent={exponent!r}")
        case algebra.Outer(function):
            return call("outer", f"lambda x: {_column(function)}")
        case algebra.Bilinear(matrix):
            return call("bilinear", repr(list(map(list, matrix))))
        case algebra.Warp(inner, coordinates):
            phi = ", ".join(map(_column, coordinates))
            return call("warp", f"lambda A, B: {_gram(inner, helpers)}", f"lambda x: [{phi}]")
    raise SvmLabError(f"The Python export lacks the kernel {kernel.text()}. Export to .json instead.")


def _column(function: scalar.Scalar) -> str:
    """An expression in x, the points' columns, with a value for each point."""
    return _scalar(function) if varies(function) else f"np.full(x.shape[1], {_scalar(function)})"


def constant_value(function: scalar.Scalar) -> float:
    with np.errstate(all="ignore"):
        return float(function.values(np.zeros((1, 0)))[0])


def varies(function: scalar.Scalar) -> bool:
    parts = (part for part in vars(function).values() if isinstance(part, scalar.Scalar))
    return isinstance(function, scalar.Coordinate | scalar.SquaredNorm) or any(map(varies, parts))


def _scalar(function: scalar.Scalar) -> str:
    def operand(part: scalar.Scalar, binding: int) -> str:
        return _scalar(part) if part.binding >= binding else f"({_scalar(part)})"

    match function:
        case scalar.Number(value):
            return repr(value)
        case scalar.Coordinate(index):
            return f"x[{index}]"
        case scalar.SquaredNorm():
            return "(x**2).sum(axis=0)"
        case scalar.Negative(argument):
            return "-" + operand(argument, function.binding)
        case scalar.Call(name, argument):
            return f"np.{name}({_scalar(argument)})"
        case scalar.Operation("^" | "/") if not varies(function):
            # Python's own floats raise, or turn complex, where numpy's give inf or NaN.
            value = constant_value(function)
            return f"np.float64({value if math.isfinite(value) else str(value)!r})"
        case scalar.Operation("^", left, right):
            return f"{operand(left, function.binding + 1)} ** {operand(right, function.binding)}"
        case scalar.Operation(operator, left, right):
            return f"{operand(left, function.binding)} {operator} {operand(right, function.binding + 1)}"
    raise SvmLabError(f"The Python export lacks the function {function.text()}. Export to .json instead.")


def class_rule_source(model: Model) -> str:
    """Defines `class_scores(f)` over CODE, as `Model.decisions` does for more than two classes."""
    return _VOTES_WITH_CONFIDENCE if model.breaks_ties else _CLASS_RULES[model.settings.multiclass]


_VOTES_WITH_CONFIDENCE = '''def class_scores(f):
    """Each binary classifier votes, for its + side at f = 0. The summed decision values break a tie."""
    votes, confidence = (f >= 0) @ CODE + (CODE < 0).sum(axis=0), f @ CODE
    return votes + confidence / (3 * (np.abs(confidence) + 1))'''

_CLASS_RULES = {
    "ovo": '''def class_scores(f):
    """Each binary classifier votes, for its + side at f = 0. A tie goes to the first class in ORDER."""
    votes = (f >= 0) @ CODE + (CODE < 0).sum(axis=0)
    winner = ORDER[votes[:, ORDER].argmax(axis=1)]
    tied = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
    tie_break = tied[:, None] & (np.arange(len(ORDER)) == winner[:, None])
    confidence = f @ CODE  # it ranks points, and is kept too small to change the winner
    return votes + confidence / (7 * (np.abs(confidence) + 1)) + tie_break / 3''',
    "ovr": '''def class_scores(f):
    """Each class has one binary classifier against the rest, and the largest f wins."""
    return f''',
    "ecoc": '''def class_scores(f):
    """The class with the nearest codeword (a column of CODE) wins, and the smaller hinge loss breaks a tie."""
    votes = (f >= 0) @ CODE + (CODE < 0).sum(axis=0)
    hinge = np.maximum(0, 1 - f) @ (CODE > 0) + np.maximum(0, 1 + f) @ (CODE < 0)
    return votes + 0.5 / (1 + hinge)''',
}
