"""Reading a cell's text as a number, a missing value or plain text."""

import math
import re

from ..base.formatting import format_exact, parse_plain_number

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})
MISSING_NUMBER = frozenset({"na", "n/a", "nan", "null", "none", "-", "--", ".", "#div/0!", "#value!", "#num!", "#ref!"})
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{group}'’ \xa0\u202f]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, group in (".,", ",.")
}
_UNIT = r"%|‰|[A-Z]{0,2}[$¢£¤¥֏৳฿₠-₿]|USD|EUR|GBP|CHF|JPY|INR"
_WITH_UNIT = re.compile(rf"([+-]?)({_UNIT})\s?([+-]?[\d.,].*)|([+-]?[\d.,].*?)\s?({_UNIT})")
_BOUND = re.compile(r"[<>≤≥]=?\s*(.+)")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d\d-[01]\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d([-.])\d\d\1\d\d"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} (?:\d\d?,? )?\d{{4}}"
)
_CLOCK = r"\d+:[0-5]\d(?::[0-5]\d)?(?:[.,]\d+)?(?: ?[ap]m)?(?: ?(?:z|utc|[+-]\d\d:?\d\d))?"
_DURATION = rf"-?\d+ days?,? \+?{_CLOCK}|p(?:\d+d)?t(?:[\d.]+[hms])+|\d+ ?[dhm][a-z]*(?: ?[\d.]+ ?[hms][a-z]*)+"
_DATE_OR_TIME = re.compile(rf"(?:{_DATE})(?:,?[ t]{_CLOCK})?|-?{_CLOCK}|{_DURATION}", re.IGNORECASE)


def read_number(text: str, decimal: str) -> float:
    """The number that `text` spells with this decimal mark, any thousands separators and any unit, or NaN."""
    text = split_unit(text)[0]
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^\d+{decimal}-]", "", text)
    elif decimal == "," and "." in text:
        return math.nan
    return parse_plain_number(text.replace(decimal, "."))


def split_unit(text: str) -> tuple[str, str]:
    """A cell without its sign of percent or currency, and that sign. An accountant's ($5) is negative."""
    text = text.replace("−", "-")
    bracketed = text.startswith("(") and text.endswith(")")
    if (match := _WITH_UNIT.fullmatch(text[1:-1] if bracketed else text)) is None:
        return text, ""
    return ("-" if bracketed else "") + (match[4] or match[1] + match[3]), match[2] or match[5]


def is_bound(text: str) -> bool:
    """Whether it is a limit in place of a measurement, such as <0.5."""
    return (match := _BOUND.fullmatch(text)) is not None and is_number(match[1])


def is_date_or_time(text: str) -> bool:
    """Whether it is a date, a time of day or a duration."""
    return _DATE_OR_TIME.fullmatch(text) is not None


def cell_text(value: object, decimal: str) -> str:
    """A workbook's or a JSON file's value as the cell of a text file."""
    if isinstance(value, float):
        text = format_exact(value)
        # A fourth decimal keeps 1.234 from reading as a thousand and more.
        return (f"{text}0" if re.fullmatch(r"-?\d+\.\d{3}", text) else text).replace(".", decimal)
    if isinstance(value, bool):
        return str(value).upper()
    # JSON can spell half of a character, which could not be saved again.
    return "" if value is None else str(value).replace("\0", "").encode(errors="replace").decode()


def is_number(text: str) -> bool:
    return any(not math.isnan(read_number(text, mark)) for mark in ".,")


def needs_text_marker(text: str) -> bool:
    """Whether a spreadsheet or our reader would take this text for something else."""
    text = text.lstrip("'")
    return (
        text != text.strip()
        or text.startswith(("=", "+", "-", "@", "#"))
        or text in MISSING
        or text.lower() in MISSING_NUMBER
        or is_number(text)
    )


def strip_text_marker(text: str) -> str:
    """Take off the apostrophe that marks a cell as text."""
    return text[1:] if text.startswith("'") and needs_text_marker(text) else text
