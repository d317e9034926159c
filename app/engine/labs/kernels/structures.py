"""Strings, texts, trees and graphs as bags of parts. The kernel of two items counts their pairs of equal parts."""

import math
import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SvmLabError
from ...base.wording import quote

_ROW_CHARACTERS = 30
_MOST_NODES = 40


@dataclass(frozen=True, eq=False, kw_only=True)
class Structure:
    nodes: list[str]
    parts: list[tuple[str, frozenset[int]]]  # each occurrence of a part, with the nodes that it covers
    edges: list[tuple[int, int]]
    places: Floats | None = None  # a graph has no layout of its own

    def layout(self) -> Floats:
        return _sprung(len(self.nodes), self.edges) if self.places is None else self.places


def spectrum(text: str, length: int) -> Structure:
    """Every run of `length` characters."""
    starts = range(len(text) - length + 1)
    parts = [(text[first : first + length], frozenset(range(first, first + length))) for first in starts]
    return Structure(nodes=list(text), parts=parts, edges=[], places=_in_rows(list(text)))


def bag_of_words(text: str) -> Structure:
    """Runs of letters and digits, without regard to case."""
    # The re module's \w leaves out combining marks, and so would cut up the words of many scripts.
    runs = groupby(text.casefold(), lambda character: unicodedata.category(character)[0] in "LMN")
    words = ["".join(run) for is_word, run in runs if is_word]
    return Structure(
        nodes=words,
        parts=[(word, frozenset([index])) for index, word in enumerate(words)],
        edges=[],
        places=_in_rows(words),
    )


def subtrees(text: str) -> Structure:
    """Each node with all that lies below it, in order. A tree is a name, or (name tree tree ...)."""
    tokens = re.findall(r"[()]|[^\s()]+", text)[::-1]
    nodes: list[str] = []
    edges: list[tuple[int, int]] = []
    parts: list[tuple[str, frozenset[int]]] = []
    places: list[tuple[float, float]] = []
    leaves: list[int] = []

    def read(depth: int) -> str:
        opens = tokens[-1:] == ["("]
        if len(tokens) <= opens or tokens[-1 - opens] in ("(", ")"):
            raise SvmLabError("A tree starts with a name, as in (+ x (* 2 y)).")
        index, children, written = len(nodes), [], []
        nodes.append(tokens[-1 - opens])
        places.append((0.0, 0.0))
        del tokens[-1 - opens :]
        while opens and tokens[-1:] != [")"]:
            if not tokens:
                raise SvmLabError("A bracket is never closed. Add a ).")
            children.append(len(nodes))
            written.append(read(depth + 1))
        if opens:
            tokens.pop()
        if not children:
            leaves.append(index)
        edges.extend((index, child) for child in children)
        places[index] = sum(places[c][0] for c in children) / len(children) if children else len(leaves), -depth
        name = f"({nodes[index]} {' '.join(written)})" if children else nodes[index]
        parts.append((name, frozenset(range(index, len(nodes)))))
        return name

    read(0)
    if tokens:
        raise SvmLabError(f"{quote(tokens[-1])} follows the end of the tree. Check the brackets.")
    return Structure(nodes=nodes, parts=parts, edges=edges, places=np.array(places, dtype=np.float64))


def weisfeiler_lehman(text: str, rounds: int) -> Structure:
    """Each node's label, and then in each round that label with its neighbours' last ones.

    The text lists paths such as C1-C2-O. A node's label is its name without the digits at its end.
    """
    index: dict[str, int] = {}
    edges: set[tuple[int, int]] = set()
    for path in re.sub(r"\s*-\s*", "-", text).replace(",", " ").split():
        if not re.fullmatch(r"\w+(-\w+)*", path):
            raise SvmLabError(f"{quote(path)} is no edge. Join names with hyphens, as in C1-C2 C2-O.")
        stops = [index.setdefault(name, len(index)) for name in path.split("-")]
        edges.update((min(pair), max(pair)) for pair in pairwise(stops))
    if any(first == second for first, second in edges):
        raise SvmLabError("An edge joins a node to itself. Number the nodes that share a label, as in C1-C2.")
    if len(index) > _MOST_NODES:
        raise SvmLabError(f"The graph has {len(index)} nodes, and the limit is {_MOST_NODES}. Use a smaller one.")
    labels = [name.rstrip("0123456789") or "•" for name in index]
    around = [[a + b - node for a, b in edges if node in (a, b)] for node in range(len(labels))]
    latest = [(label, frozenset([node])) for node, label in enumerate(labels)]
    parts = list(latest)
    for _ in range(rounds):
        latest = [
            (
                f"{labels[node]}({','.join(sorted(latest[other][0] for other in others))})"
                if others
                else f"{latest[node][0]}()",  # a lone node's rounds must differ too
                latest[node][1].union(*(latest[other][1] for other in others)),
            )
            for node, others in enumerate(around)
        ]
        parts += latest
    return Structure(nodes=labels, parts=parts, edges=sorted(edges))


def _in_rows(words: list[str]) -> Floats:
    """As lines of text, in units of characters."""
    width = max(_ROW_CHARACTERS, 3 * math.sqrt(sum(len(word) + 2 for word in words)))
    places, x, y = [], 0.0, 0.0
    for word in words:
        if x and x + len(word) > width:
            x, y = 0.0, y - 1
        places.append((x + len(word) / 2, y))
        x += len(word) + 2
    return np.array(places, dtype=np.float64).reshape(-1, 2)


def _sprung(count: int, edges: list[tuple[int, int]]) -> Floats:
    """Places whose distances are near the lengths of the shortest paths, by stress majorisation."""
    if count < 2:
        return np.zeros((count, 2))
    steps = np.where(np.eye(count), 0.0, np.inf)
    for first, second in edges:
        steps[first, second] = steps[second, first] = 1.0
    for through in range(count):
        steps = np.minimum(steps, steps[:, through, None] + steps[through])
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 1
    wanted = steps**0.9  # a little short of straight, so that a chain bends
    places = np.column_stack([np.arange(count), np.cos(2.4 * np.arange(count))])
    for _ in range(150):
        gaps = places[:, None] - places
        places = (gaps * (wanted / (np.linalg.norm(gaps, axis=2) + 1e-12))[..., None]).mean(axis=1)
    return np.asarray(places @ np.linalg.svd(places)[2].T, dtype=np.float64)
