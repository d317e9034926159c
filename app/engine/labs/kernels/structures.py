"""Strings, texts, trees and graphs as bags of parts. The kernel of two items counts their pairs of equal parts."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SvmLabError
from ...base.wording import quote
from .structure_layout import lay_out_graph, lay_out_words

_MAX_NODES = 40


@dataclass(frozen=True, eq=False, kw_only=True)
class Structure:
    """An item as nodes and edges, with the parts that its kernel counts."""

    nodes: list[str]
    parts: list[tuple[str, frozenset[int]]]  # each occurrence of a part, with the nodes that it covers
    edges: list[tuple[int, int]]
    places: Floats | None = None  # a graph has no layout of its own

    def layout(self) -> Floats:
        return lay_out_graph(len(self.nodes), self.edges) if self.places is None else self.places


def spectrum(text: str, length: int) -> Structure:
    """Split a string into every substring of `length` characters."""
    starts = range(len(text) - length + 1)
    parts = [(text[first : first + length], frozenset(range(first, first + length))) for first in starts]
    return Structure(nodes=list(text), parts=parts, edges=[], places=lay_out_words(list(text)))


def bag_of_words(text: str) -> Structure:
    """Split a text into runs of letters and digits, without regard to case."""
    # The re module's \w leaves out combining marks, and so would cut up the words of many scripts.
    runs = groupby(text.casefold(), lambda character: unicodedata.category(character)[0] in "LMN")
    words = ["".join(run) for is_word, run in runs if is_word]
    return Structure(
        nodes=words,
        parts=[(word, frozenset([index])) for index, word in enumerate(words)],
        edges=[],
        places=lay_out_words(words),
    )


def subtrees(text: str) -> Structure:
    """Split a tree into each node with all that lies below it. A tree is a name, or (name tree tree ...)."""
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
    if len(index) > _MAX_NODES:
        raise SvmLabError(f"The graph has {len(index)} nodes, and the limit is {_MAX_NODES}. Use a smaller one.")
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
