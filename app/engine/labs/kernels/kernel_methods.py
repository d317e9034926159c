"""PCA, nearest neighbours and k-means, each with the plain dot product and with the kernel in its place."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_number, format_percent
from ...base.parameters import Parameter
from ...data.training_set import LARGEST_VALUE
from ...document.create import from_points
from ...document.document import Document
from ...runtime.work import Progress, Work, as_work
from ...scene.field import NO_LINES, Regions, contour
from ...scene.readout import Reading
from ..lab import Lab, LabInput, LabResult
from .kernel_comparison import Scatter, Side, Sides, sides_of
from .kernel_space import Components, require_plane, seen_at
from .kernelised import STARTS, Clustering, best_run, majorities, nearest, settled

FORMS = ("linear", "kernel")
_COMPONENTS, _MOST_NEIGHBOURS, _COLOURS, _BLOCK = 8, 25, 8, 1000


@dataclass(frozen=True, eq=False, kw_only=True)
class PcaSide:
    components: Components
    embedding: Floats
    field: Floats  # the chosen component over the grid
    lines: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class PcaResult(LabResult):
    scatter: Scatter
    sides: tuple[PcaSide, ...]
    component: int

    def numbers(self) -> dict[str, Any]:
        return {"scale": self.scatter.settings.scale, "rows": self.scatter.rows} | {
            form: {"eigenvalues": side.components.eigenvalues, "embedding": side.embedding}
            for form, side in zip(FORMS, self.sides, strict=True)
        }

    def readings(self) -> list[Reading]:
        return [
            Reading(
                f"{form.capitalize()}: variance in component {self.component}",
                format_percent(side.components.shares[self.component - 1]),
                "Its share of the variance in that form's own feature space.",
            )
            for form, side in zip(FORMS, self.sides, strict=True)
        ]

    def conclusion(self) -> str:
        return (
            "Linear components have straight contours. Kernel components are straight in feature space, "
            f"and may curve here. Neither sees the classes.{self.scatter.note}"
        )


@dataclass(frozen=True, eq=False)
class NeighbourSide:
    regions: Regions
    errors: Floats  # leave-one-out, for k = 1, 2, ...
    reaches: Floats  # the plain distances of each point's k neighbours among the others, rising


@dataclass(frozen=True, eq=False, kw_only=True)
class NeighbourResult(LabResult):
    scatter: Scatter
    sides: tuple[NeighbourSide, ...]
    count: int
    query: Floats
    neighbours: tuple[Ints, ...]  # the query's, on each side; none where the kernel is undefined there
    verdicts: tuple[str | None, ...]

    @property
    def agreement(self) -> float:
        """By distance, so that either of two points that tie counts as the same choice."""
        plain, kernel = (side.reaches for side in self.sides)
        return float(np.isclose(plain, kernel, rtol=1e-7, atol=1e-7 * plain.max()).all(axis=1).mean())

    def numbers(self) -> dict[str, Any]:
        rows = self.scatter.rows
        scale = self.scatter.settings.scale
        return {"scale": scale, "rows": rows, "query": self.query, "same_neighbours": self.agreement} | {
            form: {"errors": side.errors, "neighbours": rows[near], "prediction": verdict}
            for form, side, near, verdict in zip(FORMS, self.sides, self.neighbours, self.verdicts, strict=True)
        }

    def readings(self) -> list[Reading]:
        errors = ", ".join(format_percent(side.errors[self.count - 1]) for side in self.sides)
        return [
            Reading("Query: linear, kernel", ", ".join(verdict or "–" for verdict in self.verdicts), "The votes."),
            Reading(
                "Leave-one-out error: linear, kernel", errors, "The error when each point is classified by the others."
            ),
            Reading(
                "Same neighbours", format_percent(self.agreement), "The share of points for which both pick the same."
            ),
        ]

    def conclusion(self) -> str:
        if self.agreement < 1:
            text = "For some points, the kernel distance picks other neighbours than the Euclidean distance does."
        else:
            text = (
                "Both give each training point the same neighbours. Under the Gaussian kernel they always do, "
                "since its distance grows with the Euclidean one. A polynomial kernel can pick others."
            )
        return text + self.scatter.note


@dataclass(frozen=True, eq=False, kw_only=True)
class MeansSide:
    regions: Regions
    members: Ints
    centres: Floats  # on the canvas; none where they have no place there
    objectives: Floats  # at each step
    settled: bool  # by the step that is shown
    purity: float


@dataclass(frozen=True, eq=False, kw_only=True)
class MeansResult(LabResult):
    scatter: Scatter
    sides: tuple[MeansSide, ...]
    step: int
    first_colour: int

    def sequence_values(self) -> range:
        return range(max(len(side.objectives) for side in self.sides))

    def numbers(self) -> dict[str, Any]:
        return {"scale": self.scatter.settings.scale, "rows": self.scatter.rows, "step": self.step} | {
            form: {"clusters": side.members, "objectives": side.objectives, "purity": side.purity}
            for form, side in zip(FORMS, self.sides, strict=True)
        }

    def readings(self) -> list[Reading]:
        about = "The share of points that are of their cluster's commonest class. The algorithm never sees classes."
        states = ", ".join("settled" if side.settled else "moving" for side in self.sides)
        sums = ", ".join(format_number(side.objectives[: self.step + 1][-1], 3) for side in self.sides)
        return [
            Reading(f"Step {self.step}: linear, kernel", states, "Settled: no point changed its cluster."),
            Reading("Sum of squares", sums, "Each is measured in its own space, so the two don't compare."),
            Reading("Purity", ", ".join(format_percent(side.purity) for side in self.sides), about),
        ]

    def conclusion(self) -> str:
        return (
            "A kernel centre is a mean in feature space, and need have no place on the canvas. "
            f"Each side shows the best of {STARTS} starts, which may be a local minimum.{self.scatter.note}"
        )


def _pca(lab_input: LabInput, sides: Sides, key: object) -> Work[LabResult]:
    scatter, index, found = sides.scatter, lab_input["component"] - 1, []
    for form, side in zip(FORMS, sides.both, strict=True):
        components = yield from lab_input.cached(
            f"components {form}", key, partial(as_work, Components.of, side.gram, _COMPONENTS)
        )
        embedding, field = components.project(side.gram), scatter.on_grid(components.project(side.grid)[:, index])
        levels = np.linspace(embedding[:, index].min(), embedding[:, index].max(), 9)[1:-1]
        lines = contour(scatter.xs, scatter.ys, field, *levels) if components.eigenvalues[index] else NO_LINES
        found.append(PcaSide(components=components, embedding=embedding, field=field, lines=lines))
    return PcaResult(scatter=scatter, sides=tuple(found), component=index + 1)


def _ranked(sides: Sides, side: Side, inputs: Floats, rows: Floats, count: int) -> Ints:
    linear = sides.both[0]
    centred = inputs - linear.origin

    def plain() -> Floats:
        squares = np.square(centred).sum(axis=1)[:, None] - 2 * centred @ linear.points.T + linear.gram.diagonal()
        return np.asarray(squares, dtype=np.float64)

    return nearest(rows, side.gram.diagonal(), plain, count)


def _voting(sides: Sides, count: int) -> Work[tuple[NeighbourSide, ...]]:
    labels, found = sides.scatter.labels, []
    most, classes = min(_MOST_NEIGHBOURS, len(labels) - 1), np.unique(labels)
    for side in sides.both:
        others = _ranked(sides, side, sides.inputs, np.where(np.eye(len(labels)), -np.inf, side.gram), most)
        scores = np.full((len(side.grid), len(classes)), np.nan)
        for first in range(0, len(side.grid), _BLOCK):
            yield Progress()
            block = first + np.flatnonzero(np.isfinite(side.grid[first : first + _BLOCK]).all(axis=1))
            if len(block):
                near = _ranked(sides, side, sides.grid_inputs[block], side.grid[block], count)
                scores[block] = majorities(labels[near])[:, -1:] == classes
        errors = (majorities(labels[others]) != labels[:, None]).mean(axis=0)
        reaches = np.sort([np.linalg.norm(sides.inputs[near] - sides.inputs, axis=1) for near in others.T[:count]], 0).T
        found.append(NeighbourSide(sides.scatter.regions(scores, classes), errors, reaches))
    return tuple(found)


def _neighbours(lab_input: LabInput, sides: Sides, key: object) -> Work[LabResult]:
    lab_input.require_classes(2)
    scatter, document = sides.scatter, lab_input.document
    count = min(lab_input["neighbours"], len(scatter.rows) - 1)
    found = yield from lab_input.cached("votes", (key, count), lambda: _voting(sides, count))
    usual = scatter.places.min(axis=0) + np.ptp(scatter.places, axis=0) * (0.72, 0.68)
    chosen = np.array([lab_input["x"], lab_input["y"]], dtype=np.float64)
    query = np.where(np.isnan(chosen), usual, chosen)
    inputs, neighbours, verdicts = seen_at(document, query[None]), [], []
    for side in sides.both:
        rows = side.rows(inputs)
        near = _ranked(sides, side, inputs, rows, count)[0, : count * bool(np.isfinite(rows).all())]
        neighbours.append(near)
        verdicts.append(str(document.classes[majorities(scatter.labels[near][None])[0, -1]]) if len(near) else None)
    return NeighbourResult(
        scatter=scatter, sides=found, count=count, query=query, neighbours=tuple(neighbours), verdicts=tuple(verdicts)
    )


def _means(lab_input: LabInput, sides: Sides, key: object) -> Work[LabResult]:
    scatter, seed = sides.scatter, lab_input["seed"]
    count = min(lab_input["clusters"], len(scatter.rows))
    runs: list[list[Clustering]] = []
    for form, side in zip(FORMS, sides.both, strict=True):
        run = yield from lab_input.cached(f"run {form}", (key, count, seed), partial(best_run, side.gram, count, seed))
        runs.append(run)
    first = len(lab_input.document.classes) % _COLOURS  # clusters take the colours after the classes'
    last = max(map(len, runs)) - 1
    step, found = last if lab_input["step"] is None else min(lab_input["step"], last), []
    for side, run in zip(sides.both, runs, strict=True):
        now = run[: step + 1][-1]
        placed = step == 0 or side.kernel == sides.both[0].kernel
        pure = sum(int(np.bincount(scatter.labels[now.members == each]).max()) for each in np.unique(now.members))
        found.append(
            MeansSide(
                regions=scatter.regions(-now.gaps(side.grid), first + np.arange(count)),
                members=now.members,
                centres=now.weights.T @ scatter.places if placed else NO_LINES,
                objectives=np.array([each.objective for each in run]),
                settled=settled(run[: step + 1]),
                purity=pure / len(scatter.rows),
            )
        )
    return MeansResult(scatter=scatter, sides=tuple(found), step=step, first_colour=first)


def compute(lab_input: LabInput) -> Work[LabResult]:
    require_plane(lab_input.document)
    key = lab_input.fingerprint(), lab_input.document.ids.tobytes()
    sides = yield from lab_input.cached("sides", key, lambda: sides_of(lab_input.document))
    return (yield from {"pca": _pca, "knn": _neighbours, "kmeans": _means}[lab_input["method"]](lab_input, sides, key))


def _core_and_ring() -> Document:
    angles, labels = 2 * np.pi * np.arange(140) / 70, np.arange(140) // 70
    ideal = np.where(labels, 1.8, 0.25)[:, None] * np.column_stack([1.12 * np.cos(angles), np.sin(angles)])
    noise = np.where(labels, 0.14, 0.25)[:, None] * np.random.default_rng(0).standard_normal(ideal.shape)
    return from_points(ideal + noise, labels, gamma=0.7)


LAB = Lab(
    name="kernel-methods",
    title="Kernel methods",
    group="Kernels",
    order=42,
    summary="Any method that needs only dot products can take a kernel in their place.",
    compute=compute,
    example=_core_and_ring,
    parameters=(
        Parameter(
            "method",
            "Method",
            "The algorithm, shown in both forms.",
            "choice",
            "pca",
            choices={"pca": "Principal components", "knn": "Nearest neighbours", "kmeans": "k-means"},
        ),
        Parameter(
            "component",
            "Component",
            "The component whose contours are drawn.",
            "integer",
            1,
            1,
            _COMPONENTS,
            slider=(1, _COMPONENTS),
        ),
        Parameter(
            "neighbours",
            "Neighbours",
            "How many neighbours vote.",
            "integer",
            5,
            1,
            _MOST_NEIGHBOURS,
            slider=(1, _MOST_NEIGHBOURS),
        ),
        Parameter("clusters", "Clusters", "How many centres there are.", "integer", 2, 2, 8, slider=(2, 8)),
        Parameter("seed", "Seed", "It picks the starting centres.", "integer", 0, 0, 2**32 - 1),
        Parameter("step", "Step", "The step of k-means that is shown. By default, the last.", "integer", None, 0, 1e6),
        *(
            Parameter(name, name, "Where the query lies.", "number", None, -LARGEST_VALUE, LARGEST_VALUE)
            for name in "xy"
        ),
    ),
    sequence_option="step",
    ignores_labels=True,
)
