"""An orthographic view of the cube [-1, 1]^3."""

from dataclasses import dataclass

import numpy as np

from ....engine.base.arrays import Bools, Floats

_SHAPE = np.array([1.55, 1.55, 1.0])  # the cube is drawn as a box, wide like the screen


@dataclass(frozen=True)
class Camera:
    """A direction of view, in degrees. With no turn, a tilt of 90 looks straight down, with x to the right and y up."""

    turn: float
    tilt: float

    @property
    def basis(self) -> Floats:
        """Unit rows: to the right, upwards, and towards the eye."""
        turn, tilt = np.radians([self.turn, self.tilt])
        right, away = np.array([np.cos(turn), -np.sin(turn), 0.0]), np.array([np.sin(turn), np.cos(turn), 0.0])
        up = np.array([0.0, 0.0, 1.0])
        return np.array([right, np.sin(tilt) * away + np.cos(tilt) * up, np.sin(tilt) * up - np.cos(tilt) * away])

    def project(self, points: Floats) -> Floats:
        """Return the points' places on the screen."""
        return np.asarray((points * _SHAPE) @ self.basis[:2].T, dtype=np.float64)

    @property
    def half_extent(self) -> tuple[float, float]:
        """Half the width and height of a screen that holds the box at any turn."""
        radius, tilt = 1.42 * float(_SHAPE[0]), np.radians(self.tilt)
        return 1.15 * radius, float(np.hypot(1.35 * np.cos(tilt), radius * np.sin(tilt)) + 0.4 * abs(np.sin(2 * tilt)))

    def is_behind(self, points: Floats, normal: Floats, offset: float) -> Bools:
        """Mark the points that the plane normal . p + offset = 0 would hide."""
        return np.asarray((points @ normal + offset) * (self.basis[2] @ (normal / _SHAPE)) < 0)
