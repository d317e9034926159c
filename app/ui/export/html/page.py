"""The shell and the style of a page that loads nothing from anywhere."""

import base64
import hashlib

from ...theme import LIGHT, blend
from .markup import Html, element

# Light only, since the figures are drawn on white.
_STYLE = f"""
:root {{ color-scheme: only light; --ink: {LIGHT.ink}; --muted: {LIGHT.muted}; --line: {LIGHT.line};
  --panel: {LIGHT.panel}; --accent: {LIGHT.accent}; --warning: {LIGHT.warning};
  --soft: {blend(LIGHT.paper, LIGHT.accent, 0.08)}; }}
* {{ box-sizing: border-box; }}
body {{ margin: 0 auto; padding: 1.5rem 1rem 3rem; max-width: 64rem; background: {LIGHT.paper}; color: var(--ink);
  font: 17px/1.5 system-ui, sans-serif; overflow-wrap: break-word; -webkit-text-size-adjust: 100%; }}
h1 {{ font-size: 1.8em; line-height: 1.2; margin: 0 0 .5em; }}
h2 {{ font-size: 1.25em; line-height: 1.3; margin: 1.8em 0 .5em; }}
h1, h2, h3 {{ break-after: avoid; }}
p, li {{ max-width: 48rem; }}
a, .lead {{ color: var(--accent); }}
.text {{ white-space: pre-line; }}
.unbroken {{ white-space: nowrap; }}
.muted, figcaption, footer {{ color: var(--muted); font-size: .9em; }}
.warning {{ border-left: 4px solid var(--warning); padding-left: .7em; }}
footer {{ margin-top: 3em; padding-top: .6em; border-top: 1px solid var(--line); }}
img {{ max-width: 100%; height: auto; }}
figure {{ margin: 1em 0; break-inside: avoid; }}
.images {{ display: flex; flex-wrap: wrap; gap: .5em 1em; align-items: flex-start; }}
.images img {{ min-width: 0; }}
code, pre {{ font: .9em/1.45 ui-monospace, monospace; }}
pre {{ padding: .7em .9em; background: var(--panel); border-radius: 6px; white-space: pre-wrap;
  overflow-wrap: anywhere; }}
pre code {{ font: inherit; }}
.table {{ overflow-x: auto; margin: .8em 0; }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .25em 1.2em .25em 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }}
tbody th {{ font-weight: normal; color: var(--muted); }}
tr {{ break-inside: avoid; }}
@page {{ margin: 18mm; }}
@media print {{ body {{ max-width: none; padding: 0; font-size: 10.5pt; }} }}
"""


def page(title: str, *body: str, style: str = "", script: str = "") -> bytes:
    """A whole HTML file. `style` and `script` are trusted code, so they must hold no text of a user's.

    Its security policy lets the browser run that one script, and load nothing.
    """
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    if script:
        policy += f"; script-src 'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
    head = element(
        "head",
        element("meta", charset="utf-8"),
        element("meta", http_equiv="Content-Security-Policy", content=policy),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("meta", name="generator", content="SVM Lab"),
        element("link", rel="icon", href="data:,"),
        element("title", title),
        element("style", Html(_STYLE + style)),
    )
    scripts = [element("script", Html(script))] if script else []
    return f"<!DOCTYPE html>\n{element('html', head, element('body', *body, *scripts), lang='en')}\n".encode()
