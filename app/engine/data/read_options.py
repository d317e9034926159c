"""What the user has settled about reading a data file."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..base.errors import SvmLabError

DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", r"\t": "\t", "space": " ", "bar": "|"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """None leaves an option to be guessed. An option that a format has no use for is not applied."""

    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    missing: tuple[str, ...] | None = None  # in place of the usual marks; an empty cell is always missing
    ignore: tuple[str | int, ...] = ()  # names, or indices from 0
    weights: str | int | None = None  # the column of the rows' weights

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise SvmLabError(f"The decimal mark cannot be {self.decimal!r}. Choose '.' or ','.")
        if self.header is not None and not isinstance(self.header, bool):
            raise SvmLabError(f"header must be True, False or None, not {self.header!r}.")
        mark = self.delimiter
        if mark is not None and (not isinstance(mark, str) or len(mark) != 1 or mark in '"\r\n\0'):
            raise SvmLabError(
                f"The delimiter cannot be {mark!r}. Give one character, or comma, semicolon, tab, space or bar."
            )
        try:
            codecs.lookup("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError) as error:
            raise SvmLabError(
                f"There is no encoding called {self.encoding!r}. Give one such as utf-8, cp1251 or shift_jis."
            ) from error

    @classmethod
    def from_user(cls, *, delimiter: Any = None, missing: Any = None, ignore: Any = None, **rest: Any) -> "ReadOptions":
        """Accept a delimiter's name, a single value in place of a list, and numbers as marks."""
        return cls(
            delimiter=DELIMITER_NAMES.get(delimiter, delimiter) if isinstance(delimiter, str) else delimiter,
            missing=None if missing is None else tuple(str(mark).strip() for mark in _as_tuple(missing)),
            ignore=() if ignore is None else _as_tuple(ignore),
            **rest,
        )


GUESS_ALL = ReadOptions()


def option_name(name: str) -> str:
    """How a message names an option, so that it can be found in Python and among the flags."""
    return f"the option {name} (--{name})"


def with_dialog_names(text: str) -> str:
    """The text with each `option_name` as the import dialog has it, for a user who has no command line."""
    titles = {"ignore": "the role Ignored", "decimal": "the import option Decimal mark"}
    return re.sub(
        r"the option (\w+) \(--\1\)", lambda name: titles.get(name[1], f"the import option {name[1].title()}"), text
    )


def _as_tuple(values: Any) -> tuple[Any, ...]:
    return tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else (values,)
