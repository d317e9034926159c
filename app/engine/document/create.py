"""Creating a document: empty, or from points, an example, a data file or a saved model."""

import itertools
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from ..base.arrays import as_float_array
from ..base.errors import SvmLabError
from ..base.task import Task
from ..data.column_roles import assign_roles
from ..data.dataset import Dataset
from ..data.encoding import Feature, decode, encode
from ..data.generators import GENERATORS, NOISE, SIZE, ExampleOrigin
from ..data.scaling import Scaling
from ..data.table import Table
from ..data.training_set import TrainingSet, feature_matrix
from ..svm.automatic import UNLIKE_RANGES, automatic_scale, gamma_from_variance, settings_from_target
from ..svm.model import Model
from ..svm.settings import Settings
from .contents import PLANE_FEATURES, RECONSTRUCTED, feature_matrix_with_gaps
from .document import MEASURED_SETTINGS, Document, changed_settings, class_names
from .second_file import read_test_set
from .source_columns import SourceColumns

_WINDOW_SETTINGS = Settings(gamma=0.5, coef0=1.0, C=10.0)


def from_points(points: Any = (), labels: Any = (), **settings: Any) -> Document:
    """Points in the plane, with classes A, B, ... for the labels 0, 1, ..."""
    values, indices = as_float_array(points).reshape(-1, 2), np.asarray(labels, dtype=np.int64)
    classes = tuple(itertools.islice(class_names(), max(2, int(indices.max(initial=0)) + 1)))
    document = Document(
        features=PLANE_FEATURES,
        values=values,
        labels=indices,
        ids=np.arange(len(values)),
        classes=classes,
        settings=_WINDOW_SETTINGS,
        scaling=Scaling.learn("none", values),
    )
    return document.with_settings(**settings)


def from_example(
    name: str, size: int | None = None, noise: float | None = None, seed: int = 0, **settings: Any
) -> Document:
    if name not in GENERATORS:
        raise SvmLabError(f"There is no example called {name!r}. Choose from {', '.join(GENERATORS)}.")
    generator = GENERATORS[name]
    origin = ExampleOrigin(
        name, SIZE.check(size or generator.size), NOISE.check(generator.noise if noise is None else noise), seed
    )
    return replace(from_points(*origin.points(), **{"task": generator.task, **settings}), origin=origin)


def with_example(document: Document, name: str, size: int | None, noise: float | None, seed: int) -> Document:
    """The example's points under the document's settings, but for those that were fitted to other data."""
    settings, typed = document.settings, document.typed
    if document.origin is None and (settings.scale != "none" or document.features != PLANE_FEATURES):
        settings, typed = settings.changed(scale="none", gamma=_WINDOW_SETTINGS.gamma, epsilon=0.1), typed & {"C"}
    if document.is_table and settings.task.is_regression and "C" not in typed:  # it was chosen in the target's units
        settings = settings.changed(C=_WINDOW_SETTINGS.C)
    settings = changed_settings(settings, task=GENERATORS[name].task, class_weight=None, threshold=0.0)
    return with_new_scaling(replace(from_example(name, size, noise, seed), settings=settings, typed=typed))


def regenerated(document: Document, **changes: Any) -> Document:
    """The document's example again, with another size, noise or seed."""
    assert document.origin is not None
    origin = msgspec.structs.replace(document.origin, **changes)
    example = with_example(document, origin.generator, origin.size, origin.noise, origin.seed)
    settings = document.settings  # the example's own task must not reset ν
    example = replace(example, classes=document.classes).with_settings(task=settings.task, nu=settings.nu)
    return example.with_columns(document.axes, False) if document.on_line else example


def drawable_columns(data: Dataset) -> list[str]:
    """The names of the features that can lie along an axis. Where there is a choice, flags such as 0 or 1 come last."""
    numeric = [column for column in data.inputs if column.levels is None]
    if len(numeric) > 2:
        numeric.sort(key=lambda column: len(np.unique(column.values[:: 1 + len(column.values) // 1000])) <= 4)
    return [column.name for column in numeric]


def from_dataset(
    data: Dataset, drawn: tuple[str, ...] = (), all_columns: bool = False, **settings: Any
) -> tuple[Document, list[str]]:
    """The document, and notes on what was assumed. `drawn` names the features on the axes."""
    task = Task(settings.get("task", data.task))
    regression = task.is_regression
    features, values = data.features, feature_matrix_with_gaps(data.raw)
    names = [feature.name for feature in features]
    drawn = (drawn or tuple(drawable_columns(data) or names[:1]))[: 1 if regression else 2]
    sample, target = TrainingSet.of(data.X, data.y, task), "label" if regression else data.target.name
    axes = names.index(drawn[0]), len(names) if regression else names.index(drawn[-1])
    if regression:
        features += (Feature(data.target.name, float(np.median(sample.y))),)
        values = np.column_stack([values, sample.y])
    encoded = encode(features, values)
    document = Document(
        features=features,
        values=values,
        labels=sample.y if task.is_classification else np.zeros(len(values), dtype=np.int64),
        ids=np.arange(len(values)),
        classes=sample.classes or ("A", "B"),
        settings=changed_settings(Settings(gamma=1.0, coef0=1.0), task=task),
        weights=data.weights,
        weight_column=None if data.weight_column is None else data.weight_column.name,
        scaling=Scaling.learn("none", encoded),
        target=target,
        axes=axes,
        all_columns=all_columns,
        source=SourceColumns.of(data),
    )
    if document.lacks_numeric_axes and len(names) > 1:  # no pair of columns can stand in for the table
        document = replace(document, all_columns=True)
    if len(document.classes) < 2:
        document = document.with_new_class()

    # These come last: a rule for gamma applies to the scaled columns, and a threshold to the final model.
    rule = {name: settings[name] for name in ("gamma", "threshold") if name in settings}
    document, notes = with_measured_settings(document.with_settings(**settings), new_target=True), list(data.notes)
    if "scale" not in settings and document.settings.scale != "none":
        notes.append("Standardised the features, because their ranges differ widely or are far from 1.")
    if len(document.inputs) < len(names):
        notes.append(f"Training on {' and '.join(drawn)} alone. The document keeps the other columns.")
    return document.with_settings(**rule), notes


def with_measured_settings(document: Document, new_target: bool = False) -> Document:
    """With the scaling and gamma chosen from the columns that it trains on, unless the user set them.

    For a new target, so are C and epsilon, which in regression have the target's units.
    """
    if not len(document):
        return document
    typed, chosen = document.typed, dict[str, Any](scale=automatic_scale(document.sample.X, document.measuring_weights))
    if new_target:  # ν is named so that C and ε do not take its place
        chosen |= {**settings_from_target(document.sample), "nu": document.settings.nu}
    settings = document.settings.changed(**{name: value for name, value in chosen.items() if name not in typed})
    document = with_new_scaling(replace(document, settings=settings))
    return document if "gamma" in typed else with_automatic_gamma(document)


def with_new_scaling(document: Document) -> Document:
    """With the same kind of scaling, measured on the current points."""
    return replace(document.with_settings(scale=document.settings.scale), typed=document.typed)


def from_unlabelled(table: Table, target: str | None = None) -> tuple[Document, list[str]]:
    """A document of positions alone, from a table that need not have labels."""
    columns = [column for column in table.columns if column.name not in table.ignored]
    notes = [*table.doubts, *table.notes]
    if len(columns) > 2:
        data = assign_roles(table, target)
        columns, notes = list(data.inputs), [*data.doubts, *data.notes, f"Ignored the labels in {data.target.name!r}."]
    if len(columns) != 2 or any(column.levels is not None for column in columns):
        raise SvmLabError("This lab takes points in the plane: two columns of numbers, and perhaps a label.")
    points = feature_matrix(np.column_stack([column.values for column in columns]))
    return from_points(points, np.zeros(len(points))), notes


def with_automatic_gamma(document: Document) -> Document:
    """Gamma by the rule 1 / (features x variance), with each feature's variance about its own mean."""
    sample = document.sample
    assert sample.scaling is not None
    gamma = gamma_from_variance(sample.scaling.apply(sample.X), document.measuring_weights)
    return replace(document.with_settings(gamma=gamma), typed=document.typed - {"gamma"})


def from_model(model: Model) -> Document:
    """A saved model on its support vectors, which are all that it keeps of its points."""
    settings, features, scaling = (
        model.settings.changed(probability=model.sigmoids is not None),
        model.features,
        model.scaling,
    )
    numeric = [j for j, feature in enumerate(features) if feature.levels is None] or [0]
    values, f, sides = decode(features, model.vectors), model.decision_values(model.vectors), np.sign(model.coef.T)
    if (residual := settings.loss_function.residual) is not None:
        sides = np.where(sides == 0, 0.0, f + residual(model.coef.T / settings.C))
    if settings.task.is_regression:
        targets = f + sides * settings.epsilon if residual is None else sides
        values = np.column_stack([values, targets])
        # A support vector outside the tube may have had any target, so the name must not pass for the true column.
        features += (Feature(model.target + RECONSTRUCTED if residual is None else model.target),)
        scaling = Scaling(np.append(scaling.offset, 0.0), np.append(scaling.spread, 1.0))
        axes, labels = (numeric[0], len(features) - 1), np.zeros(len(values), dtype=np.int64)
    elif settings.task.is_novelty:
        axes, labels = (numeric[0], numeric[:2][-1]), np.zeros(len(values), dtype=np.int64)
    else:
        # A coefficient has its point's sign. Without one, a classifier that saw the point has it on its own side.
        sides = np.sign(np.where(sides == 0, f * model.code.all(axis=1), sides))
        axes, labels = (numeric[0], numeric[:2][-1]), (sides @ model.code).argmax(axis=1)
    document = Document(
        features=features,
        values=feature_matrix(values),
        labels=labels,
        ids=np.arange(len(values)),
        classes=model.classes or ("A", "B"),
        settings=settings.changed(class_weight=None),
        scaling=scaling,
        target=model.target if model.task.is_classification else "label",
        axes=axes,
        all_columns=len(features) > len(set(axes)),
        typed=MEASURED_SETTINGS,
    )
    if isinstance(settings.class_weight, tuple) and model.classes:
        document = document.with_settings(class_weight={k: w for k, w in settings.class_weight if k in model.classes})
    return document.with_loaded(model)


def with_test_set(document: Document, table: Table, name: str) -> tuple[Document, list[str]]:
    """Match a second file's columns to the document's. Rows without a target are left out, with a note."""
    test, notes = read_test_set(document, table, name)
    return document.with_test(test), notes


def suits_equal_axes(document: Document) -> bool:
    """Whether equal axes suit the drawn columns."""
    if document.settings.task.is_regression or document.on_line:
        return False
    if not len(document):
        return True
    if document.origin is None and document.settings.scale != "none":
        return False
    low, high = document.bounding_box
    narrow, wide = np.sort(high - low)
    return bool(narrow == 0 or wide <= UNLIKE_RANGES * narrow)
