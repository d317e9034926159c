"""Phrases that notes and errors about data share."""

from collections.abc import Iterable


def quote(text: str) -> str:
    """A user's text on one short line."""
    return repr(text if len(text) <= 40 else f"{text[:39]}…")


def format_list(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    shown = ", ".join(map(quote, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
