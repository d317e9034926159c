"""Reading a cell's text as a number, a missing value or plain text."""

import math
import re

from ..base.formatting import parse_plain_number

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})
MISSING_NUMBER = frozenset({"na", "n/a", "nan", "null", "none", "-", "--", ".", "#div/0!", "#value!", "#num!", "#ref!"})
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{group}'’ \xa0\u202f]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, group in (".,", ",.")
}


def read_number(text: str, decimal: str) -> float:
    """The number that `text` spells with this decimal mark and any thousands separators, or NaN."""
    text = text.replace("−", "-")
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^\d+{decimal}-]", "", text)
    elif decimal == "," and "." in text:
        return math.nan
    return parse_plain_number(text.replace(decimal, "."))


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
