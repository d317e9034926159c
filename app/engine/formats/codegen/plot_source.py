"""The end of a scikit-learn script: matplotlib code that draws its `model` over its `X` and `y`."""

import textwrap

from ...data.encoding import encoded_names
from ...document.document import Document
from ...svm.model import Model

_START = """try:
    import matplotlib.pyplot as plt
except ImportError:
    print("Install matplotlib to draw the model.")
else:
"""
_POSITIONS = """def positions(column, count=300):
    low, high = X[:, column].min(), X[:, column].max()
    padding = 0.1 * (high - low) or 1.0
    return np.linspace(low - padding, high + padding, count)
"""


def plot_source(model: Model, document: Document) -> str:
    """It draws the columns that the canvas shows. Any others are held at their medians."""
    names, is_flat = encoded_names(model.features), model.task.is_regression or document.on_line
    columns = [document.input_column(axis) for axis in ((0,) if is_flat else (0, 1))]
    lines = [_POSITIONS, *_grid(columns, len(names)), "", "figure, axes = plt.subplots()"]
    if model.task.is_regression:
        lines += _regression(model, columns[0])
        vertical = model.target
    else:
        lines += _along_line(model) if is_flat else _over_plane(model)
        lines += _points(model, f"X[rows, {columns[0]}], {'0 * X[rows, 0]' if is_flat else f'X[rows, {columns[1]}]'}")
        vertical = "Decision value" if is_flat else names[columns[1]]
    lines += [
        f"axes.set_xlabel({str(names[columns[0]])!r}, parse_math=False)",
        f"axes.set_ylabel({str(vertical)!r}, parse_math=False)",
    ]
    if len(names) > len(columns):
        lines.append('axes.set_title("Slice at the other columns\' medians")')
    return _START + textwrap.indent("\n".join([*lines, "plt.show()"]), "    ") + "\n"


def _grid(columns: list[int], width: int) -> list[str]:
    if len(columns) == 1:
        lines, values = [f"xs = positions({columns[0]})"], ["xs"]
    else:
        count = "" if width <= 100 else ", 60"  # the grid has a row of every column for each of its points
        lines = [f"xs, ys = np.meshgrid(positions({columns[0]}{count}), positions({columns[1]}{count}))"]
        values = ["xs.ravel()", "ys.ravel()"]
    lines.append("grid = np.tile(np.median(X, axis=0).astype(float), (xs.size, 1))")
    return lines + [f"grid[:, {column}] = {value}" for column, value in zip(columns, values, strict=True)]


def _regression(model: Model, column: int) -> list[str]:
    lines = ["f = model.predict(grid)", 'axes.plot(xs, f, color="black")']
    if model.settings.loss_function.has_support_vectors:
        epsilon = f"{model.settings.epsilon:.6g}"
        lines.append(f"axes.fill_between(xs, f - {epsilon}, f + {epsilon}, alpha=0.2)  # the tube")
    return [*lines, f"axes.scatter(X[:, {column}], y, s=20)"]


def _has_margins(model: Model) -> bool:
    return len(model.classes) == 2 and model.settings.loss_function.has_support_vectors


def _along_line(model: Model) -> list[str]:
    lines = ["predicted = model.predict(grid)", "for boundary in xs[1:][predicted[1:] != predicted[:-1]]:"]
    lines.append('    axes.axvline(boundary, color="black")')
    if len(model.code) == 1:
        lines.append('axes.plot(xs, model.decision_function(grid), color="green")')
    return lines


def _over_plane(model: Model) -> list[str]:
    lines, is_binary = [], len(model.code) == 1
    if is_binary:
        lines.append("f = model.decision_function(grid).reshape(xs.shape)")
    if is_binary and not model.threshold:
        lines.append('axes.contour(xs, ys, f, [0], colors="black")  # the boundary')
    else:
        lines += [
            "predicted = model.predict(grid).reshape(xs.shape)",
            "for label in np.unique(predicted):  # the boundary",
            '    axes.contour(xs, ys, predicted == label, [0.5], colors="black", linewidths=1)',
        ]
    if _has_margins(model):
        lines.append('axes.contour(xs, ys, f, [-1, 1], colors="gray", linestyles="dashed")  # the margins')
    return lines


def _points(model: Model, place: str) -> list[str]:
    if model.task.is_novelty:
        return [f"axes.scatter({place.replace('rows', ':')}, s=20)"]
    return [
        "for label in np.unique(y):",
        "    rows = y == label",
        f"    axes.scatter({place}, s=20, label=str(label))",
        "for text in axes.legend().get_texts():",
        "    text.set_parse_math(False)",
    ]
