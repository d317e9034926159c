"""Principal component analysis, with the plain dot product and with the kernel."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.formatting import format_percent
from ...runtime.work import Work, as_work
from ...scene.field import NO_LINES, contour
from ...scene.readout import Reading
from ..lab import LabInput, LabResult
from .gram import KernelPca
from .kernel_comparison import VARIANTS, ComparedPoints, KernelComparison

MAX_COMPONENTS = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class PcaVariant:
    """The components under one kernel, and the points' coordinates in them."""

    components: KernelPca
    embedding: Floats
    field: Floats  # the chosen component over the grid
    lines: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class PcaResult(LabResult):
    """Linear PCA and kernel PCA of the same points."""

    compared: ComparedPoints
    variants: tuple[PcaVariant, ...]
    component: int

    def numbers(self) -> dict[str, Any]:
        return {"scale": self.compared.settings.scale, "rows": self.compared.rows} | {
            name: {"eigenvalues": variant.components.eigenvalues, "embedding": variant.embedding}
            for name, variant in zip(VARIANTS, self.variants, strict=True)
        }

    def readings(self) -> list[Reading]:
        return [
            Reading(
                f"{name.capitalize()} PC {self.component}: explained variance",
                format_percent(variant.components.variance_ratios[self.component - 1]),
                "The component's fraction of the total variance, in the input space or in the feature space.",
            )
            for name, variant in zip(VARIANTS, self.variants, strict=True)
        ]

    def conclusion(self) -> str:
        return (
            "Kernel principal components are linear in feature space, so their contours on the canvas may curve. "
            f"PCA does not use the class labels.{self.compared.note}"
        )


def compare_pca(lab_input: LabInput, comparison: KernelComparison, key: object) -> Work[LabResult]:
    """Run PCA in both variants. `key` identifies the comparison in the cache."""
    compared, index, found = comparison.compared, lab_input["component"] - 1, []
    for name, matrices in zip(VARIANTS, comparison.matrices, strict=True):
        components = yield from lab_input.cached(
            f"components {name}", key, partial(as_work, KernelPca.fit, matrices.gram, MAX_COMPONENTS)
        )
        embedding, field = (
            components.project(matrices.gram),
            compared.on_grid(components.project(matrices.grid)[:, index]),
        )
        levels = np.linspace(embedding[:, index].min(), embedding[:, index].max(), 9)[1:-1]
        lines = contour(compared.xs, compared.ys, field, *levels) if components.eigenvalues[index] else NO_LINES
        found.append(PcaVariant(components=components, embedding=embedding, field=field, lines=lines))
    return PcaResult(compared=compared, variants=tuple(found), component=index + 1)
