"""An SVM on items that are not vectors. The solver sees nothing of them but their Gram matrix."""

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints, as_float_array
from ...base.errors import SvmLabError
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...base.wording import format_count, format_list, quote
from ...kernels.supplied import GramMatrixKernel
from ...runtime.work import Progress, Work
from ...scene.readout import Reading
from ...solvers import Budget, Problem
from ...solvers.auto import AUTO
from ...solvers.certificate import OPTIMAL_GAP, certify
from ...svm.setting_parameters import PARAMETERS
from ..lab import Lab, LabInput, LabResult
from .gram import fit_orthogonal_pca
from .invalid_text import InvalidTextResult
from .structure_kinds import ITEM_KINDS
from .structures import Structure

_MAX_ITEMS, _MAX_CHARACTERS = 60, 200


@dataclass(frozen=True, eq=False)
class StructuredItem:
    """One parsed item, with its explicit features."""

    text: str
    structure: Structure
    features: dict[str, float]  # each part's count, perhaps scaled to unit length

    @classmethod
    def parse(cls, text: str, options: Mapping[str, Any], where: str) -> "StructuredItem":
        """Parse `text` as the kind that `options` name. `where` names the item in an error."""
        text = unicodedata.normalize("NFC", text.strip())
        if len(text) > _MAX_CHARACTERS:
            raise SvmLabError(f"{where} has {len(text):,} characters, and the limit is {_MAX_CHARACTERS}. Shorten it.")
        try:
            structure = ITEM_KINDS[options["kind"]].parse(text, options)
        except SvmLabError as error:
            raise SvmLabError(f"{where}: {error}") from None
        counts = Counter(name for name, _ in structure.parts)
        length = math.hypot(*counts.values()) if options["normalise"] else 1.0
        return cls(text, structure, {name: count / length for name, count in counts.items()})

    def kernel(self, other: "StructuredItem") -> float:
        return math.fsum(value * other.features.get(name, 0.0) for name, value in self.features.items())


def parse_items(options: Mapping[str, Any]) -> tuple[list[StructuredItem], Ints, list[str]]:
    """Return the listed items, the class of each, and the two classes' names."""
    lines = [(number, line) for number, line in enumerate(options[options["kind"]].split("\n"), 1) if line.strip()]
    if len(lines) > _MAX_ITEMS:
        raise SvmLabError(f"The list has {len(lines):,} items, and the limit is {_MAX_ITEMS}. Remove some.")
    items, labels = [], []
    for number, line in lines:
        label, _, text = (piece.strip() for piece in line.partition(":"))
        if not label or not text:
            raise SvmLabError(f"Line {number}, {quote(line)}, needs a class, a colon and then an item.")
        items.append(StructuredItem.parse(text, options, f"Line {number}"))
        labels.append(label)
    classes = list(dict.fromkeys(labels))
    if len(classes) != 2:
        found = f"{len(classes)}: {format_list(classes)}" if classes else "none"
        raise SvmLabError(f"The list needs items of exactly two classes, and it has {found}.")
    return items, np.array([classes.index(label) for label in labels]), classes


@dataclass(frozen=True)
class SharedPart:
    """A part that the query shares with some support vectors."""

    name: str
    contribution: float  # to the query's f
    support_vectors: tuple[int, ...]  # those that have it too


@dataclass(frozen=True, eq=False, kw_only=True)
class StructuredResult(LabResult):
    """An SVM on a list of items, and how each part of a query contributes to its decision value."""

    part: str  # what the kernel counts
    normalised: bool
    texts: list[str]
    labels: Ints
    classes: list[str]  # of f < 0 and f >= 0
    gram: Floats
    coef: Floats  # alpha times y
    bias: float
    gap: float
    embedding: Floats  # rows of f and the first principal component across w; the query is last
    query: StructuredItem
    parts: list[SharedPart]  # the largest contribution first
    node_places: Floats
    node_contributions: Floats  # each part's contribution, shared out among the query's nodes

    @property
    def value(self) -> float:
        return float(self.embedding[-1, 0])

    @property
    def prediction(self) -> str:
        return self.classes[self.value >= 0]

    def numbers(self) -> dict[str, Any]:
        return {
            "classes": self.classes,
            "gram": self.gram,
            "dual_coef": self.coef,
            "bias": self.bias,
            "gap": self.gap,
            "query": self.query.text,
            "value": self.value,
            "prediction": self.prediction,
            "parts": {part.name: part.contribution for part in self.parts},
        }

    def readings(self) -> list[Reading]:
        wrong, size = np.count_nonzero((self.embedding[:-1, 0] >= 0) != self.labels), len(self.labels)
        gap = f"relative duality gap {format_number(self.gap, 1)}"
        status = "Optimal" if self.gap <= OPTIMAL_GAP else f"Not converged ({gap})"
        return [
            Reading("Prediction for the new item", f"{self.prediction} (f = {format_number(self.value, 3)})"),
            Reading("Support vectors", f"{np.count_nonzero(self.coef)} of {size}", "The items with α > 0."),
            Reading("Training errors", f"{wrong} of {size}"),
            Reading("Solution", status, "The duality gap certifies an optimal solution."),
        ]

    def conclusion(self) -> str:
        if not self.parts:
            return f"The new item shares no {self.part} with a support vector, so f equals the bias."
        top = self.parts[0]
        support_vectors = format_count(len(top.support_vectors), "support vector")
        return (
            f"The new item shares {format_count(len(self.parts), self.part)} with the support vectors. Their "
            f"contributions and the bias add up to f. The largest is {quote(top.name)}, found in {support_vectors}."
        )


def _shared_parts(query: StructuredItem, items: list[StructuredItem], coef: Floats) -> list[SharedPart]:
    parts = []
    for name, value in query.features.items():
        if support_vectors := tuple(i for i, item in enumerate(items) if coef[i] and name in item.features):
            parts.append(
                SharedPart(
                    name, value * math.fsum(coef[i] * items[i].features[name] for i in support_vectors), support_vectors
                )
            )
    return sorted(parts, key=lambda part: -round(abs(part.contribution), 9))


def _node_contributions(structure: Structure, parts: list[SharedPart]) -> Floats:
    totals, counts = np.zeros(len(structure.nodes)), Counter(name for name, _ in structure.parts)
    contributions = {part.name: part.contribution for part in parts}
    for name, nodes in structure.parts:
        totals[list(nodes)] += contributions.get(name, 0.0) / counts[name] / len(nodes)
    return totals


def compute(lab_input: LabInput) -> Work[LabResult]:
    example = ITEM_KINDS[lab_input["kind"]].query
    try:
        listing = parse_items(lab_input.options)
    except SvmLabError as error:
        return InvalidTextResult(text=str(error))
    try:
        query = StructuredItem.parse(lab_input["query"].strip() or example, lab_input.options, "The new item")
    except SvmLabError as error:
        return InvalidTextResult(
            text=str(error),
            rest=(
                yield from _train_and_classify(
                    lab_input, *listing, StructuredItem.parse(example, lab_input.options, "")
                )
            ),
        )
    return (yield from _train_and_classify(lab_input, *listing, query))


def _train_and_classify(
    lab_input: LabInput, items: list[StructuredItem], labels: Ints, classes: list[str], query: StructuredItem
) -> Work[LabResult]:
    kind = ITEM_KINDS[lab_input["kind"]]
    yield Progress()
    rows = np.array([[first.kernel(second) for second in items] for first in (*items, query)])
    gram, size = rows[:-1], len(items)
    problem = Problem(
        GramMatrixKernel(gram),
        as_float_array(np.arange(size)[:, None]),
        2.0 * labels - 1,
        np.full(size, lab_input["C"]),
    )
    for solution in AUTO.solve(problem, None, Budget()):
        yield Progress(solution.fraction)
    scores = rows @ solution.coef
    certificate = certify(problem, solution, scores[:-1])
    along = scores / math.sqrt(2 * certificate.penalty) if certificate.penalty > 1e-12 else 0 * scores
    across = fit_orthogonal_pca(gram, along[:-1], 1).project(rows - np.outer(along, along[:-1]))
    parts = _shared_parts(query, items, solution.coef)
    return StructuredResult(
        part=kind.part,
        normalised=lab_input["normalise"],
        texts=[item.text for item in items],
        labels=labels,
        classes=classes,
        gram=gram,
        coef=solution.coef,
        bias=solution.bias,
        gap=certificate.gap,
        embedding=np.column_stack([scores + solution.bias, across]),
        query=query,
        parts=parts,
        node_places=query.structure.layout(),
        node_contributions=_node_contributions(query.structure, parts),
    )


LAB = Lab(
    name="structured",
    title="Structured data",
    group="Kernels",
    order=43,
    summary="An SVM needs only a kernel, not vectors. These kernels count the substructures that two items share.",
    formula=r"K(s, t) = \sum_u n_u(s) \, n_u(t), \quad n_u(s) = \text{count of part}\; u \;\text{in}\; s",
    compute=compute,
    example=None,
    parameters=(
        Parameter(
            "kind",
            "Data",
            "The kind of item, and its kernel.",
            "choice",
            "strings",
            choices={name: kind.title for name, kind in ITEM_KINDS.items()},
        ),
        Parameter("length", "Length", "The length of the substrings.", "integer", 2, 1, 10, slider=(1, 6)),
        Parameter("rounds", "Rounds", "The number of Weisfeiler-Lehman iterations.", "integer", 1, 0, 3, slider=(0, 3)),
        replace(PARAMETERS["C"], default=10.0, high=1e6, slider=(0.01, 1000)),
        Parameter(
            "normalise",
            "Normalise",
            "Divide K(s, t) by √(K(s, s) K(t, t)), to remove the effect of length.",
            "switch",
            True,
        ),
        Parameter("query", "New item", "An item to classify. If it is empty, the example is used.", "text", ""),
        *(
            Parameter(name, "Items", f"On each line a class, a colon and {kind.syntax}.", "text", kind.listing)
            for name, kind in ITEM_KINDS.items()
        ),
    ),
)
