"""Problems that were solved by hand, and a change of coordinates whose effect on a solution is known."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svmlab.engine.document.create import from_points


@dataclass(frozen=True, kw_only=True)
class WorkedExample:
    """Class 1 is at y = +1. A field is None where the example has no such value, or no unique one."""

    name: str
    points: list
    labels: list
    settings: dict
    f: Callable
    b: float
    objective: float
    w: tuple | None = None
    alpha: tuple | None = None
    alpha_sum: float | None = None
    margin_width: float

    def document(self, **changes):
        return from_points(self.points, self.labels, **self.settings | changes)

    @property
    def y(self):
        return 2.0 * np.array(self.labels) - 1

    @property
    def decision_values(self):
        return np.array([self.f(*point) for point in self.points])


_LINEAR_HARD = {"kernel": "linear", "hard_margin": True}
_QUADRATIC_HARD = {"kernel": "poly", "degree": 2, "gamma": 1.0, "coef0": 1.0, "hard_margin": True}
# An Introduction to Statistical Learning, exercise 9.7.3, with Red at +1.
_SEVEN = {"points": [(3, 4), (2, 2), (4, 4), (1, 4), (2, 1), (4, 3), (4, 1)], "labels": [1, 1, 1, 1, 0, 0, 0]}

FOUR_POINTS = WorkedExample(
    name="four points",
    points=[(0, 0), (2, 2), (2, 0), (3, 0)],
    labels=[0, 0, 1, 1],
    settings=_LINEAR_HARD,
    f=lambda x1, x2: x1 - x2 - 1,
    w=(1, -1),
    b=-1,
    alpha=(1 / 2, 1 / 2, 1, 0),
    alpha_sum=2,
    margin_width=math.sqrt(2),
    objective=1,
)
SEVEN_POINTS_HARD = WorkedExample(
    name="seven points, hard margin",
    **_SEVEN,
    settings=_LINEAR_HARD,
    f=lambda x1, x2: -2 * x1 + 2 * x2 + 1,
    w=(-2, 2),
    b=1,
    alpha_sum=8,
    margin_width=1 / math.sqrt(2),
    objective=4,
)
# |w|^2 = 20/13, and only (2, 2) and (4, 3) have slack: 12/13 each.
SEVEN_POINTS_SOFT = WorkedExample(
    name="seven points, C = 1",
    **_SEVEN,
    settings={"kernel": "linear", "C": 1.0},
    f=lambda x1, x2: (-8 * x1 + 14 * x2 - 11) / 13,
    w=(-8 / 13, 14 / 13),
    b=-11 / 13,
    alpha_sum=44 / 13,
    margin_width=2 / math.sqrt(20 / 13),
    objective=34 / 13,
)
# One feature, laid along the horizontal axis. Only the feature x^2 has a weight, 2/3.
PARABOLA = WorkedExample(
    name="parabola",
    points=[(-2, 0), (-1, 0), (1, 0), (2, 0)],
    labels=[1, 0, 0, 1],
    settings=_QUADRATIC_HARD,
    f=lambda x1, x2: (2 * x1**2 - 5) / 3,
    b=-5 / 3,
    alpha_sum=4 / 9,
    margin_width=3,
    objective=2 / 9,
)
XOR = WorkedExample(
    name="xor",
    points=[(1, 1), (-1, -1), (1, -1), (-1, 1)],
    labels=[1, 1, 0, 0],
    settings=_QUADRATIC_HARD,
    f=lambda x1, x2: x1 * x2,
    b=0,
    alpha=(1 / 8,) * 4,
    alpha_sum=1 / 2,
    margin_width=2 * math.sqrt(2),
    objective=1 / 4,
)
WORKED_EXAMPLES = (FOUR_POINTS, SEVEN_POINTS_HARD, SEVEN_POINTS_SOFT, PARABOLA, XOR)


def shifted_and_scaled(document, shift, scale):
    """The same problem in the coordinates x' = scale x + shift, for a linear or a Gaussian kernel with a bias.

    Every point keeps its f. With the linear kernel C' = C / scale^2, so that w' = w / scale, b' = b - w'.shift, and
    the alphas and objectives are divided by scale^2. With the Gaussian, gamma' = gamma / scale^2 and the rest stays.
    In regression the target, on the vertical axis, stays as it is.
    """
    values, settings = scale * document.values + np.asarray(shift), document.settings
    if settings.task.is_regression:
        values[:, document.axes[1]] = document.values[:, document.axes[1]]
    moved = replace(document, values=values, origin=None)
    if settings.kernel == "linear":
        return moved.with_settings(C=settings.C / scale**2)
    return moved.with_settings(gamma=settings.gamma / scale**2)


def random_change_of_coordinates(seed):
    """A shift of up to 50 units and a scale between 0.1 and 10."""
    generator = np.random.default_rng(seed)
    return generator.uniform(-50, 50, 2), float(10 ** generator.uniform(-1, 1))
