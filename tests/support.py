"""Helpers that tests share."""

from pathlib import Path

import numpy as np
import pytest

COSTS = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000]  # the grid of C for classification
TESTS = Path(__file__).parent
CASES = TESTS / "cases"


def shared(relative):
    """A file of the reference folder beside the checkout. The test is skipped where it is absent."""
    path = TESTS.parent.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"shared/{relative} is not here")
    return path


def numbers(path):
    """A plain numeric CSV as (X, y), read without the product's readers."""
    table = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)
    return table[:, :-1], table[:, -1]


def case(name):
    return numbers(CASES / f"{name}.csv")
