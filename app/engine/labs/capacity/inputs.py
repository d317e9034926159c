"""What the capacity labs take from a document, and how they draw a machine of their own on its canvas."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...data.scaling import Scaling
from ...data.training_set import TrainingSet
from ...document.document import Document
from ...losses.hinge import HINGE
from ...runtime.work import Work
from ...scene.field import Regions, Viewport, grid_values, regions_of
from ...solvers.auto import AUTO
from ...svm.model import Model
from ...svm.settings import Settings
from ..lab import LabInput


def plane_scaling(document: Document) -> Scaling:
    """The document's scaling of the two drawn columns."""
    scaling, columns = document.sample.scaling, [document.input_column(axis) for axis in (0, 1)]
    assert scaling is not None
    return Scaling(scaling.offset[columns], scaling.spread[columns])


def unscaled(scaling: Scaling, places: Floats) -> Floats:
    return places * scaling.spread + scaling.offset


def mixed_order(sample: TrainingSet, seed: int) -> Ints:
    """The rows shuffled so that any leading part has the classes in proportion, and two of each come first."""
    order = np.random.default_rng(seed).permutation(len(sample.y))
    turn = np.empty(len(order))
    for label in np.unique(sample.y):
        own = sample.y[order] == label
        places = np.arange(np.count_nonzero(own))
        turn[own] = np.where(places < 2, places - 2, places / len(places))
    return order[np.argsort(turn, kind="stable")]


def at_most(sample: TrainingSet, size: int, seed: int) -> TrainingSet:
    return sample if len(sample.y) <= size else sample.rows(np.sort(mixed_order(sample, seed)[:size]))


def exact_settings(settings: Settings) -> Settings:
    """The bounds are about the optimum of the hinge loss with a bias, whatever the workbench runs."""
    return settings.changed(solver=AUTO.name, loss=HINGE.name, fit_intercept=True, max_iter=None, probability=False)


def is_standard_svm(settings: Settings) -> bool:
    """Whether the workbench poses the same problem as `exact_settings`."""
    return settings.loss_function.has_svm_dual and settings.fit_intercept


def key_without(lab_input: LabInput, **neutral: Any) -> tuple[Any, ...]:
    """A fingerprint that is blind to the named settings."""
    document = lab_input.document
    return LabInput(replace(document, settings=exact_settings(document.settings).changed(**neutral)), {}).fingerprint()


def notebook(lab_input: LabInput, slot: str, key: Any) -> dict[Any, Any]:
    """A dictionary that is kept while `key` stays the same, so that interrupted work goes on where it stopped."""
    if slot not in lab_input.cache or lab_input.cache[slot][0] != key:
        lab_input.cache[slot] = key, {}
    pages: dict[Any, Any] = lab_input.cache[slot][1]
    return pages


def half_decades(first: int, last: int) -> list[float]:
    """1, 3, 10, 30 and so on, from one power of ten to another."""
    return [float(f"{digit}e{power}") for power in range(first, last + 1) for digit in (1, 3)][:-1]


def gamma_range(sample: TrainingSet) -> list[float]:
    """Four decades about 1 / (the points' total variance)."""
    assert sample.scaling is not None
    variance = float(sample.scaling.apply(sample.X).var(axis=0).sum())
    middle = round(-np.log10(variance)) if variance > 1e-290 else 0
    return half_decades(middle - 2, middle + 2)


def render_regions(model: Model, document: Document, view: Viewport, margins: bool = False) -> Work[Regions]:
    values = yield from grid_values(model, document, *view.grid(5.0))
    return regions_of(model, document, view, values, margins=margins)
