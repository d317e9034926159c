"""The document that a file and the flags describe, for the commands that draw."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path

from ..engine.base.errors import SvmLabError
from ..engine.document.create import from_dataset, from_model
from ..engine.document.document import Document
from ..engine.document.from_arrays import with_training_defaults
from ..engine.formats.documents import is_document, load_document
from ..engine.formats.figures import FIGURE_FORMATS, SIDES, check_figure_name, check_figure_size
from ..engine.formats.models import is_model, load_model
from .flags import apply_flags, check_output, flag_type, notes_on_ignored_flags, read_dataset, settings_for_document


def add_figure_flags(parser: ArgumentParser, size: str, required: bool, formats: Mapping[str, str]) -> None:
    parser.add_argument("-o", "--output", metavar="FIGURE", required=required, help=f"Save a {', '.join(formats)}.")
    parser.add_argument(
        "--size",
        type=flag_type(_size),
        default=size,
        metavar="WxH",
        help=f"The figure's size; a PNG has twice as many pixels each way. Default: {size}.",
    )


def check_figure(arguments: Namespace, formats: Mapping[str, str] = FIGURE_FORMATS) -> None:
    if arguments.output is not None:
        check_figure_size(check_figure_name(arguments.output, formats), arguments.size, 2.0)
        check_output(Path(arguments.output), Path(arguments.file or ""))


def is_stored(file: str) -> bool:
    """Whether it is a document or a model, and so no table."""
    return is_document(file) or is_model(Path(file))


def read_document(arguments: Namespace) -> tuple[Document, list[str]]:
    """A stored document keeps its settings but for the flags. A data file gets the defaults of `svmlab train`."""
    path = Path(arguments.file)
    if is_stored(arguments.file):
        stored = load_document(path) if is_document(path) else from_model(load_model(path))
        document, notes = apply_flags(stored, arguments)
        return document, notes_on_ignored_flags(arguments) + notes
    data = read_dataset(arguments.file, arguments)
    document, _ = from_dataset(data, all_columns=True, scale="none")
    return with_training_defaults(document, settings_for_document(arguments, document)), [*data.doubts, *data.notes]


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", text.strip().lower())
    if match is None or int(match[1]) not in SIDES or int(match[2]) not in SIDES:
        raise SvmLabError(f"Give a size such as 800x600, with each side from {SIDES[0]} to {SIDES[-1]}")
    return int(match[1]), int(match[2])
