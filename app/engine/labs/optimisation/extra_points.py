"""Draw more points like the document's, for a stream or for a larger training set."""

from dataclasses import replace

import numpy as np

from ...base.parameters import Parameter
from ...data.training_set import TrainingSet
from ...document.document import Document


def seed_parameter(default: int) -> Parameter:
    """The option of a lab that draws its own training sets."""
    return Parameter(
        name="seed",
        title="Seed",
        help="Another seed gives other training sets.",
        kind="integer",
        default=default,
        low=0,
        high=2**32 - 1,
        slider=(0, 20),
    )


def has_known_distribution(document: Document) -> bool:
    """Whether the document came from an example whose distribution has exactly the document's classes.

    Weights change the distribution.
    """
    if document.is_weighted:
        return False
    generated = document.generate_test_set(200)
    return generated is not None and np.array_equal(np.unique(generated.y), np.unique(document.labels))


def describe_extra_points(document: Document) -> str:
    """Say in words where `draw_extra_points` gets its points."""
    return (
        "new points from the example's distribution"
        if has_known_distribution(document)
        else "jittered copies of your points"
    )


def draw_extra_points(document: Document, size: int, draw: int) -> TrainingSet:
    """Draw from the document's distribution, or else from a kernel density estimate of each class (Scott's rule)."""
    if has_known_distribution(document):
        generated = document.generate_test_set(size, draw)
        assert generated is not None
        return generated
    sample, random = document.sample.without_absent_rows(), np.random.default_rng([draw, size])
    rows = random.choice(
        len(sample.y), size, p=None if sample.weights is None else sample.weights / sample.total_weight
    )
    first_rows = np.unique(sample.y, return_index=True)[1]
    rows[random.choice(size, len(first_rows), replace=False)] = first_rows
    X, y = sample.X[rows], sample.y[rows]
    for label in sample.y[first_rows]:
        in_class = sample.X[sample.y == label]
        bandwidth = in_class.std(axis=0) * len(in_class) ** (-1 / (X.shape[1] + 4))
        X[y == label] += bandwidth * random.standard_normal(X[y == label].shape)
    return replace(sample, X=X, y=y, raw=None, weights=None)
