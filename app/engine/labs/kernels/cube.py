"""The cube [-1, 1]^3, to which three coordinates of feature space are scaled, and the planes that cut it."""

import itertools
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats

_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_EDGES = np.array([(a, b) for a, b in itertools.combinations(_CORNERS, 2) if np.count_nonzero(a != b) == 1])


@dataclass(frozen=True, eq=False)
class LiftedPoints:
    """Points of the picture, both before the lift and in feature space. A row of NaN breaks a line."""

    flat: Floats
    lifted: Floats

    def at(self, lift: float) -> Floats:
        """The points on their way from the input space, at 0, to feature space, at 1."""
        return (1 - lift) * self.flat + lift * self.lifted


def cross_section(normal: Floats, offset: float) -> Floats:
    """Return the closed outline in which the plane normal . p + offset = 0 cuts the cube. It is empty for a miss."""
    heights = _EDGES @ normal + offset
    cut = (heights[:, 0] < 0) != (heights[:, 1] < 0)
    if np.count_nonzero(cut) < 3:
        return np.empty((0, 3))
    share = heights[cut, :1] / (heights[cut, :1] - heights[cut, 1:])
    corners = _EDGES[cut, 0] + share * (_EDGES[cut, 1] - _EDGES[cut, 0])
    across, along = np.linalg.svd(normal[None])[2][1:] @ (corners - corners.mean(axis=0)).T
    order = np.argsort(np.arctan2(along, across))
    return np.asarray(corners[np.append(order, order[0])], dtype=np.float64)
