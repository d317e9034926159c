"""k-means, written with dot products alone."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_number, format_percent
from ...runtime.work import Progress, Work
from ...scene.field import NO_LINES, Regions
from ...scene.readout import Reading
from ..lab import LabInput, LabResult
from .kernel_comparison import VARIANTS, ComparedPoints, KernelComparison

_MAX_STEPS = 100
_STARTS = 10


@dataclass(frozen=True, eq=False, kw_only=True)
class Clustering:
    """Centre c is sum_i weights[i, c] phi(x_i), and each point belongs to its nearest centre."""

    weights: Floats
    norms: Floats  # |centre|^2
    members: Ints
    objective: float  # the sum of the points' squared distances from their centres

    @classmethod
    def from_centres(cls, gram: Floats, weights: Floats) -> "Clustering":
        """Assign each point to the nearest of the centres that `weights` give."""
        products = gram @ weights
        norms = (weights * products).sum(axis=0)
        relative_distances = norms - 2 * products
        return cls(
            weights=weights,
            norms=norms,
            members=relative_distances.argmin(axis=1),
            objective=max(float((gram.diagonal() + relative_distances.min(axis=1)).sum()), 0.0),
        )

    def relative_distances(self, rows: Floats) -> Floats:
        """The squared distance of any x from each centre, less K(x, x)."""
        return self.norms - 2 * rows @ self.weights


def lloyd(gram: Floats, seeds: Ints) -> list[Clustering]:
    """Lloyd's algorithm from centres at the points `seeds`, until no point moves. An empty cluster keeps its centre."""
    steps = [Clustering.from_centres(gram, (np.arange(len(gram))[:, None] == seeds).astype(np.float64))]
    while len(steps) <= _MAX_STEPS and not has_converged(steps):
        inside = steps[-1].members[:, None] == np.arange(len(seeds))
        sizes = inside.sum(axis=0)
        steps.append(
            Clustering.from_centres(gram, np.where(sizes > 0, inside / np.maximum(sizes, 1), steps[-1].weights))
        )
    return steps


def has_converged(steps: list[Clustering]) -> bool:
    """Whether the last step moved no point to another cluster."""
    return len(steps) > 1 and np.array_equal(steps[-1].members, steps[-2].members)


def run_kmeans(gram: Floats, clusters: int, seed: int) -> Work[list[Clustering]]:
    """Return the steps from the best of several seeded starts, since Lloyd's algorithm finds only local minima."""
    random, best = np.random.default_rng(seed), list[Clustering]()
    for start in range(_STARTS):
        yield Progress(start / _STARTS)
        steps = lloyd(gram, random.choice(len(gram), clusters, replace=False))
        if not best or steps[-1].objective < best[-1].objective * (1 - 1e-9):
            best = steps
    return best


@dataclass(frozen=True, eq=False, kw_only=True)
class KMeansVariant:
    """One step of k-means under one kernel."""

    regions: Regions
    members: Ints
    centres: Floats  # in the plane; none where they have no place there
    objectives: Floats  # at each step
    converged: bool  # by the step that is shown
    purity: float


@dataclass(frozen=True, eq=False, kw_only=True)
class KMeansResult(LabResult):
    """Linear and kernel k-means of the same points, at one step."""

    compared: ComparedPoints
    variants: tuple[KMeansVariant, ...]
    step: int

    def sequence_values(self) -> range:
        return range(max(len(variant.objectives) for variant in self.variants))

    def numbers(self) -> dict[str, Any]:
        return {"scale": self.compared.settings.scale, "rows": self.compared.rows, "step": self.step} | {
            name: {"clusters": variant.members, "objectives": variant.objectives, "purity": variant.purity}
            for name, variant in zip(VARIANTS, self.variants, strict=True)
        }

    def readings(self) -> list[Reading]:
        purity_help = "The fraction of points in their cluster's majority class. The algorithm does not use the labels."
        states = ", ".join("converged" if variant.converged else "running" for variant in self.variants)
        sums = ", ".join(format_number(variant.objectives[: self.step + 1][-1], 3) for variant in self.variants)
        return [
            Reading(f"Step {self.step}: linear, kernel", states, "It has converged when no point changes its cluster."),
            Reading("Within-cluster sum of squares", sums, "Each is in its own space, so they are not comparable."),
            Reading("Purity", ", ".join(format_percent(variant.purity) for variant in self.variants), purity_help),
        ]

    def conclusion(self) -> str:
        return (
            "A centroid is a mean in feature space, and need not have a pre-image on the canvas. "
            f"Each run is the best of {_STARTS} initialisations, and may be a local minimum.{self.compared.note}"
        )


def compare_kmeans(lab_input: LabInput, comparison: KernelComparison, key: object) -> Work[LabResult]:
    """Run k-means in both variants. `key` identifies the comparison in the cache."""
    compared, seed = comparison.compared, lab_input["seed"]
    count = min(lab_input["clusters"], len(compared.rows))
    runs: list[list[Clustering]] = []
    for name, matrices in zip(VARIANTS, comparison.matrices, strict=True):
        run = yield from lab_input.cached(
            f"run {name}", (key, count, seed), partial(run_kmeans, matrices.gram, count, seed)
        )
        runs.append(run)
    last = max(map(len, runs)) - 1
    step, variants = last if lab_input["step"] is None else min(lab_input["step"], last), []
    for matrices, run in zip(comparison.matrices, runs, strict=True):
        clustering = run[: step + 1][-1]
        has_places = step == 0 or matrices.kernel.is_linear
        in_majority = sum(
            int(np.bincount(compared.labels[clustering.members == each]).max())
            for each in np.unique(clustering.members)
        )
        variants.append(
            KMeansVariant(
                regions=compared.regions(-clustering.relative_distances(matrices.grid), np.arange(count)),
                members=clustering.members,
                centres=clustering.weights.T @ compared.places if has_places else NO_LINES,
                objectives=np.array([each.objective for each in run]),
                converged=has_converged(run[: step + 1]),
                purity=in_majority / len(compared.rows),
            )
        )
    return KMeansResult(compared=compared, variants=tuple(variants), step=step)
