"""Quoting, listing and counting in messages."""

from collections.abc import Iterable


def quote(text: str) -> str:
    """Quote a user's text, shortened to fit on one line."""
    return repr(text if len(text) <= 40 else f"{text[:39]}…")


def format_list(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    shown = ", ".join(map(quote, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
