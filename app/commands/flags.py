"""Flags that commands share. Those for training follow from `setting_parameters.PARAMETERS`."""

import math
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from ..engine.base.arrays import Label
from ..engine.base.errors import SvmLabError
from ..engine.base.files import check_name
from ..engine.base.formatting import parse_plain_number
from ..engine.base.parameters import Parameter
from ..engine.base.task import Task
from ..engine.base.wording import quote
from ..engine.data.column_roles import assign_roles
from ..engine.data.dataset import Dataset
from ..engine.data.read_options import ReadOptions
from ..engine.data.readers import read_table
from ..engine.data.table import Table
from ..engine.document.document import Document
from ..engine.kernels.supplied import PRECOMPUTED
from ..engine.svm.lambda_conventions import CONVENTIONS
from ..engine.svm.setting_parameters import CLASS_WEIGHT, PARAMETERS
from ..engine.svm.setup import check_threshold
from .clashes import check_clashes, flag_for_classes, notes_on_other_tasks

_LAMBDA = Parameter(
    "lambda", "λ", "In place of C = 1 / (2 λ m), for m training rows or a total weight m.", "number", 1.0, positive=True
)
_READ_FLAGS = tuple(field.name for field in fields(ReadOptions))
RETRAINED = (
    "Trained a new model on the saved model's support vectors, which are only a part of its training data. "
    "It is not the saved model, and its scores are on those rows alone."
)


def add_data_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("data")
    group.add_argument("--target", metavar="COL", help="The target column's name, or its index from 0.")
    group.add_argument(
        "--sheet", metavar="NAME", help="The sheet of a workbook, or the array of features in a .mat or .npz."
    )
    group.add_argument(
        "--decimal", choices=(".", ","), metavar="MARK", help="The decimal mark, . or , where 1,234 could be either."
    )
    group.add_argument("--ignore", action="append", metavar="COL", help="Leave a column out. Repeat it for others.")
    group.add_argument("--weights", metavar="COL", help="The column of each row's weight. It is not a feature.")
    group.add_argument("--encoding", metavar="E", help="The text's encoding, such as cp1251 or shift_jis.")
    group.add_argument("--delimiter", metavar="D", help="The character between cells, or tab or space.")
    group.add_argument("--header", action=BooleanOptionalAction, help="Whether the first row holds the columns' names.")
    group.add_argument(
        "--missing",
        action="append",
        metavar="MARK",
        help="A mark of a missing value, in place of NA, ? and the like. Repeat it for others, or give '' for none.",
    )


def add_training_flags(parser: ArgumentParser) -> None:
    """Add a flag for each setting. A flag that is not given leaves no attribute behind."""
    group = parser.add_argument_group("training", argument_default=SUPPRESS)
    for name, parameter in PARAMETERS.items():
        flag = "--" + name.replace("_", "-")
        if parameter.kind == "switch":
            group.add_argument(flag, action=BooleanOptionalAction, help=_help(parameter))
            continue
        shape = "{" + ",".join(parameter.choices) + "}" if parameter.kind == "choice" else name.upper()
        read = {"C": _parse_cost, "kernel": _parse_kernel}.get(name, parameter.parse)
        group.add_argument(flag, type=flag_type(read), metavar=shape, help=_help(parameter))
    group.add_argument("--lambda", type=flag_type(_LAMBDA.parse), metavar="L", help=_LAMBDA.help)
    group.add_argument(
        "--class-weight",
        action="append",
        metavar="CLASS=W",
        help="Multiply C by W for one class, and repeat it for others. Or: balanced.",
    )


def settings_from_flags(arguments: Namespace, task: Task, rows: float, classes: Sequence[Label] = ()) -> dict[str, Any]:
    """Only what the user gave, for `Settings.changed`. `classes` tell whether a class 1 is text or a number.

    `task` holds unless a flag names another, and `rows` is the total weight.
    """
    flags = vars(arguments)
    check_clashes(arguments, Task(flags.get("task", task)))
    values = {name: flags[name] for name in PARAMETERS if name in flags}
    if "lambda" in flags:
        if "C" in values:
            raise SvmLabError("--C and --lambda set the same thing. Give one of them.")
        values["C"] = CONVENTIONS["mean"].convert(flags["lambda"], rows)
        if not 0 < values["C"] <= PARAMETERS["C"].high:
            raise SvmLabError(f"--lambda {flags['lambda']:g} puts C out of range. Give one nearer to 1.")
    if "C" in values:
        hard = values["C"] == math.inf
        if values.setdefault("hard_margin", hard) != hard:
            raise SvmLabError("A hard margin is an infinite C. Give --C, or --hard-margin, but not both.")
        if hard:
            del values["C"]
    if "class_weight" in flags:
        values["class_weight"] = _class_weight(flags["class_weight"], classes)
    if len(classes) > 2:
        check_threshold(values.get("threshold", 0.0), len(classes))
    return values


def settings_for_document(arguments: Namespace, document: Document) -> dict[str, Any]:
    """`settings_from_flags`, for the rows and the classes of a document."""
    rows = len(document) if document.weights is None else float(document.weights.sum())
    return settings_from_flags(arguments, document.settings.task, rows, document.classes)


def apply_flags(document: Document, arguments: Namespace) -> tuple[Document, list[str]]:
    """Change the settings that flags name. The notes say where a flag does not do the obvious."""
    values = settings_for_document(arguments, document)
    retraining = {name: value for name, value in values.items() if name != "threshold"}
    changed = document.with_settings(**retraining) if retraining else document
    if "threshold" in values:
        changed = changed.with_threshold(values["threshold"])
    notes = notes_on_other_tasks(arguments, changed.settings.task)
    if changed.target_name != document.target_name and not changed.settings.task.is_novelty:
        notes.append(f"With --task {changed.settings.task}, the target is {quote(changed.target_name)}.")
    if document.loaded is not None and changed.loaded is None:
        notes.append(RETRAINED)
    return changed, notes


def drop_saved_model(document: Document, notes: list[str]) -> tuple[Document, list[str]]:
    """The document without its saved model, so that its points are trained on, and the notes with one that says so."""
    return (document, notes) if document.loaded is None else (document.with_loaded(None), [*notes, RETRAINED])


def check_output(output: Path, source: Path) -> None:
    """Refuse before the work what could only fail, or destroy the input, after it."""
    check_name(output)
    try:
        if not output.parent.is_dir():
            raise SvmLabError(f"Cannot write {output}: there is no folder {output.parent}. Make it first.")
        if output.is_dir():
            raise SvmLabError(f"Cannot write {output}: it is a folder. Choose another name.")
        if output.exists() and source.exists() and output.samefile(source):
            raise SvmLabError(f"Writing {output} would replace the input. Choose another name.")
    except OSError as error:
        raise SvmLabError(f"Cannot write {output}: {error.strerror or error}.") from error


def notes_on_ignored_flags(arguments: Namespace) -> list[str]:
    """Notes for a document or a model, whose columns are already read and chosen."""
    names = [name for name in ("target", *_READ_FLAGS) if getattr(arguments, name) is not None]
    return [f"Ignored --{name}, which applies only to a data file." for name in names]


def read_dataset(path: str, arguments: Namespace) -> Dataset:
    """The file, read as the data flags say. Where no flag settles the task, the target's values do."""
    task = getattr(arguments, "task", Task.CLASSIFY if flag_for_classes(arguments) else None)
    if task is None and "epsilon" in arguments:
        task = Task.REGRESS
    return assign_roles(read_flagged_table(path, arguments), arguments.target, task)


def read_flagged_table(path: str, arguments: Namespace) -> Table:
    """The file's columns, read as the data flags say."""
    return read_table(path, ReadOptions.from_user(**{name: getattr(arguments, name) for name in _READ_FLAGS}))


def flag_type(read: Callable[[str], Any]) -> Callable[[str], Any]:
    """`read` as an argparse type. argparse would replace a ValueError's message with its own."""
    return partial(_read_flag, read)


def _read_flag(read: Callable[[str], Any], text: str) -> Any:
    try:
        return read(text)
    except SvmLabError as error:
        raise ArgumentTypeError(str(error)) from error


def _parse_kernel(text: str) -> Any:
    if text.strip() == PRECOMPUTED:
        raise SvmLabError("a precomputed kernel works only in Python, as svmlab.SVC(kernel='precomputed')")
    return PARAMETERS["kernel"].parse(text)


def _parse_cost(text: str) -> Any:
    return math.inf if text.strip().lower() in ("inf", "infinity", "∞") else PARAMETERS["C"].parse(text)


def _help(parameter: Parameter) -> str:
    default = {True: "on", False: "off"}[parameter.default] if parameter.kind == "switch" else parameter.default
    ending = {"task": " Default: guessed from the target.", "C": f" inf is the hard margin. Default: {default}."}
    usual = "" if default is None else f" Default: {default}."
    return (parameter.help + ending.get(parameter.name, usual)).replace("%", "%%")


def _class_weight(texts: list[str], classes: Sequence[Label]) -> str | dict[Label, float] | None:
    if texts in (["balanced"], ["none"]):
        return "balanced" if texts == ["balanced"] else None
    weights = {}
    for text in texts:
        name, equals, weight = text.rpartition("=")
        if not equals:
            raise SvmLabError(f"--class-weight takes CLASS=WEIGHT, or balanced alone, not {text!r}.")
        weights[_class_named(name, classes)] = CLASS_WEIGHT.parse(weight)
    return weights


def _class_named(name: str, classes: Sequence[Label]) -> Label:
    for label in classes:
        if str(label) == name:
            return label
    number = parse_plain_number(name)
    return name if not math.isfinite(number) else int(number) if number.is_integer() else number
