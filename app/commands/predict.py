"""`svmlab predict`: a saved model's prediction for every row of a data file, as CSV."""

from argparse import ArgumentParser, Namespace

from ..engine.base.errors import SvmLabError
from ..engine.base.formatting import format_exact
from ..engine.base.wording import quote
from ..engine.formats.models import load_model
from ..engine.formats.predictions import predict_table
from ..engine.svm.model import Model, NoticeKind
from . import Subcommand
from .flags import add_data_flags, read_flagged_table
from .terminal import exit_on_interrupt, print_messages, run_with_progress, write_output


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="A model that train or Export model saved.")
    parser.add_argument("data", metavar="DATA", help="The data file. It need not have the target.")
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COL",
        help="Copy a column, such as an ID, into the output. Repeat it for others.",
    )
    parser.add_argument("--decision", action="store_true", help="Add the decision values.")
    parser.add_argument("--probability", action="store_true", help="Add each class's probability.")
    add_data_flags(parser)


def run(arguments: Namespace) -> int:
    model = load_model(arguments.model)
    if arguments.probability:
        _require_probabilities(model)
    table = read_flagged_table(arguments.data, arguments)
    kept = {column.name: column for column in (table.find(key, "to keep") for key in arguments.keep)}
    predictions = run_with_progress(predict_table(model, table, arguments.target), "Predicting")
    with exit_on_interrupt():
        text = predictions.csv(list(kept.values()), arguments.decision, arguments.probability)
    write_output(text)
    print_messages("note", predictions.notes)
    if arguments.decision and (threshold := model.settings.threshold) and len(model.classes) == 2:
        rule = f"{quote(str(model.classes[1]))} where the decision value is at least {format_exact(threshold)}"
        print_messages("note", [f"The model has a threshold: it predicts {rule}."])
    rough = model.outcome.notice(NoticeKind.PROBABILITY) if arguments.probability else None
    print_messages("warning", [*predictions.doubts, *([rough.text] if rough else [])])
    return 0


def _require_probabilities(model: Model) -> None:
    if model.sigmoids is not None:
        return
    if withheld := model.outcome.notice(NoticeKind.PROBABILITY):
        raise SvmLabError(withheld.text)
    if model.task.is_regression:
        raise SvmLabError("The model has no probabilities. Regression has none: leave --probability out.")
    if model.task.is_novelty:
        raise SvmLabError("The model has no probabilities. Novelty detection has none: use --decision for a score.")
    raise SvmLabError("The model has no probabilities. Train it with --probability.")


COMMAND = Subcommand("predict", "Predict every row of a data file, as CSV on standard output.", 1, add_flags, run)
