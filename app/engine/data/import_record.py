"""Where a table came from, for a model's report."""

from dataclasses import dataclass

from .read_options import GUESS_ALL, ReadOptions


@dataclass(frozen=True, kw_only=True)
class ImportRecord:
    """How a table was read, and what was assumed in reading it."""

    file: str = ""  # its name without the folder, since documents are shared; "" for pasted text
    rows: int = 0  # that were imported
    skipped: tuple[int, ...] = ()  # the data rows that were left out before the last imported one, from 0
    reading: ReadOptions = GUESS_ALL
    notes: tuple[str, ...] = ()
