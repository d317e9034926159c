"""Looking at the cube [-1, 1]^3 from outside, without perspective."""

import itertools
from dataclasses import dataclass

import numpy as np

from ....engine.base.arrays import Bools, Floats

_SHAPE = np.array([1.55, 1.55, 1.0])  # the cube is drawn as a box, wide like the screen
_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_EDGES = np.array([(a, b) for a, b in itertools.combinations(_CORNERS, 2) if np.count_nonzero(a != b) == 1])


@dataclass(frozen=True)
class Camera:
    """In degrees. With no turn, a tilt of 90 looks straight down and shows x to the right and y upwards."""

    turn: float
    tilt: float

    @property
    def frame(self) -> Floats:
        """Unit rows: to the right, upwards, and towards the eye."""
        turn, tilt = np.radians([self.turn, self.tilt])
        right, away = np.array([np.cos(turn), -np.sin(turn), 0.0]), np.array([np.sin(turn), np.cos(turn), 0.0])
        up = np.array([0.0, 0.0, 1.0])
        return np.array([right, np.sin(tilt) * away + np.cos(tilt) * up, np.sin(tilt) * up - np.cos(tilt) * away])

    def screen(self, points: Floats) -> Floats:
        return np.asarray((points * _SHAPE) @ self.frame[:2].T, dtype=np.float64)

    @property
    def reach(self) -> tuple[float, float]:
        """Half the width and height of a screen that holds the box at any turn."""
        radius, tilt = 1.42 * float(_SHAPE[0]), np.radians(self.tilt)
        return 1.15 * radius, float(np.hypot(1.35 * np.cos(tilt), radius * np.sin(tilt)) + 0.4 * abs(np.sin(2 * tilt)))

    def behind(self, points: Floats, normal: Floats, offset: float) -> Bools:
        """Which points the plane normal . p + offset = 0 would hide."""
        return np.asarray((points @ normal + offset) * (self.frame[2] @ (normal / _SHAPE)) < 0)


def cross_section(normal: Floats, offset: float) -> Floats:
    """The closed outline in which the plane normal . p + offset = 0 cuts the cube. Empty where it misses."""
    heights = _EDGES @ normal + offset
    cut = (heights[:, 0] < 0) != (heights[:, 1] < 0)
    if np.count_nonzero(cut) < 3:
        return np.empty((0, 3))
    share = heights[cut, :1] / (heights[cut, :1] - heights[cut, 1:])
    corners = _EDGES[cut, 0] + share * (_EDGES[cut, 1] - _EDGES[cut, 0])
    across, along = np.linalg.svd(normal[None])[2][1:] @ (corners - corners.mean(axis=0)).T
    order = np.argsort(np.arctan2(along, across))
    return np.asarray(corners[np.append(order, order[0])], dtype=np.float64)
