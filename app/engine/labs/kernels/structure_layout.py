"""Places in the plane for the nodes of a text or a graph."""

import math

import numpy as np

from ...base.arrays import Floats

_ROW_CHARACTERS = 30


def lay_out_words(words: list[str]) -> Floats:
    """Place the words as lines of text, in units of characters."""
    width = max(_ROW_CHARACTERS, 3 * math.sqrt(sum(len(word) + 2 for word in words)))
    places, x, y = [], 0.0, 0.0
    for word in words:
        if x and x + len(word) > width:
            x, y = 0.0, y - 1
        places.append((x + len(word) / 2, y))
        x += len(word) + 2
    return np.array(places, dtype=np.float64).reshape(-1, 2)


def lay_out_graph(count: int, edges: list[tuple[int, int]]) -> Floats:
    """Place the nodes at distances near the lengths of the shortest paths, by stress majorisation."""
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
