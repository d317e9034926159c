"""A picture of a model of many columns, in which every training row is placed by its own decision values."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..document.document import Document
from ..svm.model import Model
from .field import Viewport
from .loaded_roles import is_on_stored_rows

_GOLDEN_RATIO = (5**0.5 - 1) / 2
_BAND_HEIGHT = 0.72
_MOST_BANDS = 10
_MOST_FITTED_ROWS = 5000
_MOST_FITTED_VALUES = 120  # decision values of a row; with more, each class's sum of them is projected
_SHARPNESS = 6.0  # the log odds of a typical row's class against the runner-up
_CLUSTER_RADIUS = 0.2  # as a share of the distance between neighbouring classes


@dataclass(frozen=True, eq=False, kw_only=True)
class Projection:
    """Where each row of a document is drawn, and what the axes mean."""

    points: Floats
    title: str
    x_label: str
    y_label: str
    corners: Floats  # the least and the greatest coordinates that a fitted view shows
    equal_axes: bool = False
    y_ticks: tuple[tuple[float, str], ...] | None = None
    class_places: tuple[tuple[int, Floats], ...] = ()  # where to write the name of each of the document's classes

    def view(self, width: int, height: int) -> Viewport:
        (left, bottom), (right, top) = self.corners.tolist()
        return Viewport(left, right, bottom, top, width, height)


def project(model: Model, document: Document, values: Floats) -> Projection:
    """Place the rows of `document`, whose decision values are `values`."""
    values = np.nan_to_num(values, posinf=0.0, neginf=0.0)
    rows = "Training rows" if document.loaded is None else "Stored rows" if is_on_stored_rows(document) else "Rows"
    if model.task.is_regression:
        return _predicted_against_actual(model, document, values[:, 0], rows)
    if model.task.is_novelty:
        return _along_novelty_score(model, document, values[:, 0], rows)
    if len(model.code) == 1:
        return _along_decision_value(model, document, values[:, 0], rows)
    return _around_a_circle(model, document, values, rows)


def _padded(low: float, high: float, share: float = 0.06) -> tuple[float, float]:
    padding = share * (high - low) or max(1.0, abs(high) / 10)
    return low - padding, high + padding


def _predicted_against_actual(model: Model, document: Document, f: Floats, rows: str) -> Projection:
    points = np.column_stack([document.sample.y, f])
    low, high = _padded(float(points.min()), float(points.max()))
    return Projection(
        points=points,
        title=rows,
        x_label=f"Actual {model.target}",
        y_label=f"Predicted {model.target}",
        corners=np.array([[low, low], [high, high]]),
    )


def _jitter(document: Document) -> Floats:
    """The height of each row within its band. It only keeps rows apart, and stays the same through edits."""
    return (document.ids * _GOLDEN_RATIO % 1 - 0.5) * _BAND_HEIGHT


def _along_novelty_score(model: Model, document: Document, f: Floats, rows: str) -> Projection:
    """Where the table has a few classes, each has a band, which shows whether the outliers are of one of them."""
    count = len(document.classes) if document.has_label_column and len(document.classes) <= _MOST_BANDS else 0
    left, right = _padded(min(float(f.min()), 0.0), max(float(f.max()), 0.0))
    return Projection(
        points=np.column_stack([f, (document.labels if count else 0.0) + _jitter(document)]),
        title=rows,
        x_label=f"Decision value f(x), from all {len(model.features):,} features",
        y_label=f"{document.target} (not used in training)" if count else "Rows, spread out to keep them apart",
        corners=np.array([[left, -0.75], [right, max(count, 1) - 0.38]]),
        y_ticks=tuple((float(index), str(label)) for index, label in enumerate(document.classes[:count])),
    )


def _along_decision_value(model: Model, document: Document, f: Floats, rows: str) -> Projection:
    """A band for each class."""
    bands = np.full(len(document.classes), np.nan)  # a class whose weights are all 0 has none
    bands[[document.classes.index(label) for label in model.classes]] = 0.0, 1.0
    threshold = model.threshold
    left, right = _padded(min(float(f.min()), -1.0, threshold), max(float(f.max()), 1.0, threshold))
    return Projection(
        points=np.column_stack([f, bands[document.labels] + _jitter(document)]),
        title=rows,
        x_label=f"Decision value f(x), from all {len(model.features):,} features",
        y_label=f"True class ({model.target})",
        corners=np.array([[left, -0.75], [right, 1.62]]),
        y_ticks=tuple((float(index), str(label)) for index, label in enumerate(model.classes)),
    )


def _around_a_circle(model: Model, document: Document, values: Floats, rows: str) -> Projection:
    """Each class has a place on a circle. A row lies near that of its predicted class, or between two rivals.

    The first two principal components would leave most of ten classes on top of each other.
    """
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(model.classes)) / len(model.classes)
    anchors = np.column_stack([np.cos(angles), np.sin(angles)])
    points = _class_shares(model, values) @ anchors
    # That gathers confident rows in one spot, so a linear projection of the same values spreads them out again.
    scatter = _least_squares(values if values.shape[1] <= _MOST_FITTED_VALUES else values @ model.code, points) - points
    spread, spacing = float(np.median(np.hypot(*scatter.T))), min(1.0, float(np.hypot(*(anchors[0] - anchors[1]))))
    points += scatter * min(1.0, _CLUSTER_RADIUS * spacing / (spread or 1.0))
    places = (1.08 + 0.42 * spacing) * anchors
    extent = np.concatenate([points, 1.08 * places])
    return Projection(
        points=points,
        title=rows,
        x_label=f"Projection 1 of the {len(model.code):,} decision values",
        y_label="Projection 2",
        corners=np.array([_padded(float(column.min()), float(column.max()), 0.03) for column in extent.T]).T,
        equal_axes=True,
        class_places=tuple(zip(map(document.classes.index, model.classes), places, strict=True)),
    )


def _class_shares(model: Model, values: Floats) -> Floats:
    """A softmax over the classes of each one's worst margin among its binary classifiers."""
    margins = np.column_stack([(values[:, side != 0] * side[side != 0]).min(axis=1) for side in model.code.T])
    second, first = np.sort(margins, axis=1)[:, -2:].T
    odds = np.exp((margins - first[:, None]) * _SHARPNESS / (float(np.median(first - second)) or 1.0))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True), dtype=np.float64)


def _least_squares(values: Floats, targets: Floats) -> Floats:
    """The linear function of `values` that is nearest to `targets`, at each row."""
    design = np.column_stack([values, np.ones(len(values))])
    fitted = np.random.default_rng(0).permutation(len(design))[:_MOST_FITTED_ROWS]
    return np.asarray(design @ np.linalg.lstsq(design[fitted], targets[fitted], rcond=1e-8)[0], dtype=np.float64)
