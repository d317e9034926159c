"""`svmlab predict`: a saved model's prediction for every row of a data file, as CSV."""

from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

from ..engine.base.arrays import Floats, Ints
from ..engine.base.errors import SvmLabError
from ..engine.base.wording import format_count
from ..engine.formats.models import load_model
from ..engine.formats.points import csv_text
from ..engine.svm.inputs import matched_rows
from ..engine.svm.model import Model, NoticeKind, require_finite
from . import Subcommand
from .flags import add_data_flags, read_flagged_table
from .terminal import exit_on_interrupt, print_message, print_messages, write_output

_BLOCK_ROWS = 2048  # Ctrl-C is heard between blocks


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="A model that train or Export model saved.")
    parser.add_argument("data", metavar="DATA", help="The data file. It need not have the target.")
    parser.add_argument("--decision", action="store_true", help="Add the decision values.")
    parser.add_argument("--probability", action="store_true", help="Add each class's probability.")
    add_data_flags(parser)


def run(arguments: Namespace) -> int:
    model = load_model(arguments.model)
    if arguments.probability and model.sigmoids is None:
        withheld = model.outcome.notice(NoticeKind.PROBABILITY)
        remedy = (
            "Train it with --probability."
            if model.task.is_classification
            else "Regression has none: leave --probability out."
        )
        raise SvmLabError(withheld.text if withheld else f"The model has no probabilities. {remedy}")
    table = read_flagged_table(arguments.data, arguments)
    X, matched = matched_rows(model, table, arguments.target)
    with exit_on_interrupt():
        values = [model.decision_values(block) for block in np.array_split(X, 1 + len(X) // _BLOCK_ROWS)]
        columns = _columns(model, require_finite(np.concatenate(values), table.positions), arguments)
    header, *rows = zip(*([name, *cells] for name, cells in columns), strict=True)
    write_output(csv_text([header]) + _in_place(rows, table.positions))
    print_messages("note", matched.notes)
    if table.positions is not None:
        first = int(np.argmax(table.positions != np.arange(table.rows))) + 1
        place = f"row {first:,}" if table.empty_rows == 1 else f"the first is row {first:,}"
        print_message(
            "note",
            f"Left the prediction empty for {format_count(table.empty_rows, 'empty row')} ({place} of the data).",
        )
    print_messages("warning", matched.doubts)
    return 0


def _in_place(rows: list[tuple[Any, ...]], positions: Ints | None) -> str:
    """The rows as CSV, with an empty row wherever the data file has one."""
    if positions is None:
        return csv_text(rows)
    empty, gaps = csv_text([[None] * len(rows[0])]), np.diff(positions, prepend=-1) - 1
    return "".join(empty * gap + csv_text([row]) for gap, row in zip(gaps.tolist(), rows, strict=True))


def _columns(model: Model, values: Floats, arguments: Namespace) -> list[tuple[str, list[Any]]]:
    if model.task.is_classification:
        columns = [("prediction", [model.classes[winner] for winner in model.predicted_indices(values).tolist()])]
    else:
        columns = [("prediction", model.predictions(values).tolist())]
    if arguments.decision:
        scores = model.decisions(values)
        columns += [("decision", scores.tolist())] if scores.ndim == 1 else _by_class("decision", model, scores)
    if arguments.probability:
        columns += _by_class("probability", model, model.probabilities(values))
    return columns


def _by_class(title: str, model: Model, numbers: Floats) -> list[tuple[str, list[Any]]]:
    return [(f"{title}_{label}", column.tolist()) for label, column in zip(model.classes, numbers.T, strict=True)]


COMMAND = Subcommand("predict", "Predict every row of a data file, as CSV on standard output.", 1, add_flags, run)
