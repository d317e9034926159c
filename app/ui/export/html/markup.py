"""HTML built from elements, in which all that is not `Html` already is escaped."""

import base64
import html
from collections.abc import Iterable

from ...plots.text import printable

_VOID_ELEMENTS = frozenset({"br", "hr", "img", "input", "link", "meta"})


class Html(str):
    """Text that is markup already. Only this package's functions and constants should make one."""


def escape(text: str) -> Html:
    return text if isinstance(text, Html) else Html(html.escape(printable(text)))


def join(parts: Iterable[str]) -> Html:
    return Html("".join(map(escape, parts)))


def element(tag: str, /, *children: str, **attributes: str | float | bool | None) -> Html:
    """`class_` and `aria_label` give `class` and `aria-label`. True is a bare attribute; False or None, none."""
    start = tag
    for keyword, value in attributes.items():
        if value is not None and value is not False:
            name = keyword.rstrip("_").replace("_", "-")
            start += f" {name}" if value is True else f' {name}="{html.escape(printable(str(value)))}"'
    return Html(f"<{start}>" if tag in _VOID_ELEMENTS else f"<{start}>{join(children)}</{tag}>")


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
