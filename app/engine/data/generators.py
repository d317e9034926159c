"""Seeded example distributions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import msgspec
import numpy as np

from ..base.arrays import Floats, Ints
from ..base.parameters import Parameter
from ..base.task import Task
from .bayes import Mixture

SIZE = Parameter(
    "size", "Points", "The number of training points.",
    "integer", 120, low=4, high=50_000, slider=(10, 5000), logarithmic=True,
)  # fmt: skip
NOISE = Parameter(
    "noise", "Noise", "The standard deviation of the Gaussian noise.", "number", 0.25, low=0, high=5, slider=(0, 1.5)
)


@dataclass(frozen=True, kw_only=True)
class ExampleDistribution:
    """An example to draw points from. `draw(random, size, noise)` gives points in the plane and their classes."""

    name: str
    title: str
    size: int
    noise: float
    draw: Callable[[np.random.Generator, int, float], tuple[Floats, Ints]]
    classes: int = 2
    task: Task = Task.CLASSIFY
    posterior: Callable[[Floats, float], Floats] | None = None  # P(class | x) at a noise above 0
    mixture: Mixture | None = None  # its density, for the Bayes boundary
    outlier: tuple[float, float] | None = None  # where one training point of the first class is put


class ExampleOrigin(msgspec.Struct, frozen=True):
    """Where a document's points came from, so that test points can be drawn."""

    generator: str
    size: int
    noise: float
    seed: int = 0

    def points(self) -> tuple[Floats, Ints]:
        generator = GENERATORS[self.generator]
        X, labels = generator.draw(np.random.default_rng([self.seed, 0]), self.size, self.noise)
        if generator.outlier is not None:
            X[np.flatnonzero(labels == 0)[0]] = generator.outlier
        return X, labels

    def draw_independent(self, size: int, draw: int = 0) -> tuple[Floats, Ints]:
        """An independent sample, another for each `draw`."""
        X, labels = _independent_sample(self, size, draw)
        return X.copy(), labels.copy()

    def posterior(self, X: Floats) -> Floats | None:
        """The true probability of each class, where it is known."""
        posterior = GENERATORS[self.generator].posterior
        return posterior(X, self.noise) if posterior is not None and self.noise > 0 else None


@lru_cache(maxsize=1)
def _independent_sample(origin: ExampleOrigin, size: int, draw: int) -> tuple[Floats, Ints]:
    return GENERATORS[origin.generator].draw(np.random.default_rng([origin.seed, 1, draw]), size, origin.noise)


def _mixture(
    name: str,
    title: str,
    size: int,
    noise: float,
    centres: list[Floats],
    shares: tuple[float, ...] | None = None,
    outlier: tuple[float, float] | None = None,
) -> ExampleDistribution:
    """Each class is Gaussian noise about one of its centres, so that its posterior is known exactly."""
    priors = np.array(shares or [1 / len(centres)] * len(centres))

    def draw(random: np.random.Generator, size: int, noise: float) -> tuple[Floats, Ints]:
        labels = np.searchsorted(np.cumsum(priors), (np.arange(size) + 0.5) / size).astype(np.int64)
        labels[-1] = len(centres) - 1  # a small sample still has the rare class
        X = np.empty((size, 2))
        for label, own in enumerate(centres):
            X[labels == label] = own[random.integers(len(own), size=np.count_nonzero(labels == label))]
        order = random.permutation(size)
        return (X + noise * random.standard_normal((size, 2)))[order], labels[order]

    def posterior(X: Floats, noise: float) -> Floats:
        logs = np.empty((len(X), len(centres)))
        for first in range(0, len(X), 1000):
            for label, own in enumerate(centres):
                block = X[first : first + 1000]
                squares = np.square(block[:, :1] - own[:, 0]) + np.square(block[:, 1:] - own[:, 1])
                nearest = squares.min(axis=1)
                density = np.exp((nearest[:, None] - squares) / (2 * noise**2)).mean(axis=1)
                logs[first : first + 1000, label] = np.log(priors[label] * density) - nearest / (2 * noise**2)
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True), dtype=np.float64)

    return ExampleDistribution(
        name=name,
        title=title,
        size=size,
        noise=noise,
        draw=draw,
        classes=len(centres),
        posterior=posterior,
        mixture=Mixture(tuple(priors.tolist()), tuple(centres)),
        outlier=outlier,
    )


def _curve(
    name: str, title: str, noise: float, shape: Callable[[Floats], Floats], wild: float = 0.0
) -> ExampleDistribution:
    """A function of x with Gaussian noise. A share `wild` of the points, on the right, lie far below it."""

    def draw(random: np.random.Generator, size: int, noise: float) -> tuple[Floats, Ints]:
        x = random.uniform(-3, 3, size)
        y = shape(x) + noise * random.standard_normal(size)
        y -= ((random.random(size) < 3 * wild) & (x > 1)) * random.uniform(2, 3.5, size)
        return np.column_stack([x, y]), np.zeros(size, dtype=np.int64)

    return ExampleDistribution(name=name, title=title, size=60, noise=noise, draw=draw, classes=1, task=Task.REGRESS)


def _contaminated(name: str, title: str, noise: float, centres: Floats) -> ExampleDistribution:
    """Gaussian noise about the centres, but for one point in twenty, which may lie anywhere."""

    def draw(random: np.random.Generator, size: int, noise: float) -> tuple[Floats, Ints]:
        X = centres[random.integers(len(centres), size=size)] + noise * random.standard_normal((size, 2))
        X[10::20] = random.uniform((-3.2, -2.6), (3.2, 2.6), (len(X[10::20]), 2))
        return X, np.zeros(size, dtype=np.int64)

    return ExampleDistribution(name=name, title=title, size=140, noise=noise, draw=draw, classes=1, task=Task.NOVELTY)


def _checkerboard(random: np.random.Generator, size: int, noise: float) -> tuple[Floats, Ints]:
    X = random.uniform(-2, 2, (size, 2))
    labels = np.floor(X).sum(axis=1).astype(np.int64) % 2
    return X + noise * random.standard_normal((size, 2)), labels


def _at(*places: tuple[float, float]) -> Floats:
    return np.array(places, dtype=np.float64)


def _polar(radius: float | Floats, angles: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def _ring_of_blobs(count: int, radius: float) -> list[Floats]:
    return list(_polar(radius, np.pi / 2 + 2 * np.pi * np.arange(count) / count)[:, None])


_ALONG = (np.arange(400) + 0.5) / 400
_MOON = _polar(1.5, np.pi * _ALONG) - (0.75, 0.375)
_SPIRAL = _polar(2.2 * np.sqrt(0.02 + _ALONG), 3 * np.pi * np.sqrt(0.02 + _ALONG))
_APART = [_at((-1.2, -0.6)), _at((1.2, 0.6))]
_CORNERS = np.mgrid[-2:2, -2:2].reshape(2, -1).T
_SQUARES = Mixture((0.5, 0.5), tuple(_CORNERS[_CORNERS.sum(axis=1) % 2 == k] + 0.5 for k in (0, 1)), half_width=0.5)

GENERATORS = {
    generator.name: generator
    for generator in (
        _mixture("blobs", "Two blobs", 60, 0.45, _APART),
        _mixture("overlap", "Overlapping blobs", 120, 0.8, [_at((-0.8, -0.4)), _at((0.8, 0.4))]),
        _mixture("moons", "Two moons", 120, 0.3, [_MOON, -_MOON]),
        _mixture("circles", "Circles", 140, 0.18, [_polar(r, 2 * np.pi * _ALONG) for r in (0.7, 1.7)]),
        _mixture("xor", "XOR", 120, 0.4, [_at((-1, 1), (1, -1)), _at((1, 1), (-1, -1))]),
        _mixture("spirals", "Spirals", 240, 0.1, [_SPIRAL, -_SPIRAL]),
        ExampleDistribution(
            name="checkerboard", title="Checkerboard", size=400, noise=0.05, draw=_checkerboard, mixture=_SQUARES
        ),
        _mixture("imbalanced", "Imbalanced", 160, 0.75, [_at((-0.7, -0.3)), _at((0.9, 0.5))], (0.9, 0.1)),
        _mixture("outlier", "One outlier", 50, 0.35, _APART, outlier=(0.55, -0.55)),
        _mixture("three", "Three classes", 90, 0.55, _ring_of_blobs(3, 1.3)),
        _mixture("eight", "Eight classes", 200, 0.27, _ring_of_blobs(8, 1.8)),
        _curve("sinc", "Sinc", 0.15, lambda x: 2 * np.sinc(x)),
        _curve("line", "Line with outliers", 0.15, lambda x: 0.6 * x, wild=0.12),
        _curve("step", "Step", 0.12, np.sign),
        _contaminated("clusters", "Clusters with outliers", 0.4, _at((-1.3, -0.7), (1.3, 0.7))),
        _contaminated("ring", "Ring with outliers", 0.15, _polar(1.6, 2 * np.pi * _ALONG)),
    )
}
