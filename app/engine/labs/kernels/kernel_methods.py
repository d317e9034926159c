"""PCA, nearest neighbours and k-means, each with the plain dot product and with the kernel in its place."""

import numpy as np

from ...base.parameters import Parameter
from ...data.training_set import LARGEST_VALUE
from ...document.create import from_points
from ...document.document import Document
from ...runtime.work import Work
from ..lab import Lab, LabInput, LabResult
from ..variants import Variant
from .inputs import require_planar_inputs
from .kernel_comparison import build_comparison
from .kmeans import compare_kmeans
from .neighbours import MAX_NEIGHBOURS, compare_neighbours
from .pca import MAX_COMPONENTS, compare_pca


def compute(lab_input: LabInput) -> Work[LabResult]:
    require_planar_inputs(lab_input)
    key = lab_input.fingerprint()
    comparison = yield from lab_input.cached("comparison", key, lambda: build_comparison(lab_input.document))
    compare = {"pca": compare_pca, "knn": compare_neighbours, "kmeans": compare_kmeans}[lab_input["method"]]
    return (yield from compare(lab_input, comparison, key))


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
    summary="The kernel trick: any method that uses only dot products can use a kernel instead.",
    formula=r"x \cdot x' \;\to\; K(x, x') = \varphi(x) \cdot \varphi(x')",
    compute=compute,
    example=_core_and_ring,
    takes=(Variant.NU, Variant.NOVELTY),  # it trains no SVM
    parameters=(
        Parameter(
            "method",
            "Method",
            "The algorithm, which is run with the dot product and with the kernel.",
            "choice",
            "pca",
            choices={"pca": "Principal components", "knn": "Nearest neighbours", "kmeans": "k-means"},
        ),
        Parameter(
            "component",
            "Component",
            "The principal component whose contours are drawn.",
            "integer",
            1,
            1,
            MAX_COMPONENTS,
            slider=(1, MAX_COMPONENTS),
        ),
        Parameter(
            "neighbours",
            "Neighbours",
            "k, the number of neighbours that vote.",
            "integer",
            5,
            1,
            MAX_NEIGHBOURS,
            slider=(1, MAX_NEIGHBOURS),
        ),
        Parameter("clusters", "Clusters", "k, the number of clusters.", "integer", 2, 2, 8, slider=(2, 8)),
        Parameter("seed", "Seed", "The random seed of the initial centroids.", "integer", 0, 0, 2**32 - 1),
        Parameter("step", "Step", "The iteration of k-means to show; by default, the last.", "integer", None, 0, 1e6),
        *(
            Parameter(name, name, "A coordinate of the query point.", "number", None, -LARGEST_VALUE, LARGEST_VALUE)
            for name in "xy"
        ),
    ),
    sequence_option="step",
    ignores_labels=True,
)
