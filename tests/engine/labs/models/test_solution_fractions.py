"""Simple fractions and surds are found where they are, and nowhere else."""

import math
from fractions import Fraction

import numpy as np
import pytest

from svmlab.engine.base.fractions import TEXT, Notation, simple_fraction, simple_surd, variable_text, without_noise


@pytest.mark.parametrize(
    ("value", "text", "latex"),
    [
        (-8 / 13 + 2e-15, "−8/13", r"-\frac{8}{13}"),
        (3 - 4e-16, "3", "3"),
        (0.0, "0", "0"),
        (0.37, "0.37", "0.37"),
        (0.3333, "0.3333", "0.3333"),
        (1 / 3 + 1e-9, "0.3333", "0.3333"),
        (2.5e-14, "2.5e−14", r"2.5 \times 10^{-14}"),
        (math.inf, "∞", r"\infty"),
        (math.nan, "–", r"\text{undefined}"),
        (math.sqrt(2), "√2", r"\sqrt{2}"),
        (math.sqrt(0.5), "1/√2", r"\frac{1}{\sqrt{2}}"),
        (math.sqrt(1 / 8), "1/(2√2)", r"\frac{1}{2\sqrt{2}}"),
        (-2 * math.sqrt(5) / 3, "−2√5/3", r"-\frac{2\sqrt{5}}{3}"),
        (math.pi, "3.142", "3.142"),
    ],
)
def test_a_value_is_written_exactly_or_rounded(value, text, latex):
    assert (TEXT.root(value), Notation(latex=True).root(value)) == (text, latex)


def test_arbitrary_numbers_are_not_taken_for_fractions_or_surds():
    values = np.random.default_rng(0).lognormal(0, 2, 3000)
    assert not any(simple_fraction(value) is not None or simple_surd(value) for value in values)


def test_fractions_and_surds_are_recovered():
    for p, q in np.random.default_rng(1).integers(1, 999, (300, 2)).tolist():
        assert simple_fraction(p / q) == Fraction(p, q)
        if surd := simple_surd(math.sqrt(p % 50 / q)):
            assert surd[0] ** 2 * surd[1] == Fraction(p % 50, q)


@pytest.mark.parametrize(
    ("coefficients", "constant", "text"),
    [
        ((1, -1), -1, "x₁ − Age − 1"),
        ((-2, 2), 1, "−2x₁ + 2·Age + 1"),
        ((2 / 3, 0), -5 / 3, "(2x₁ − 5)/3"),
        ((0.5, 0), 0, "(1/2)x₁"),
        ((0.5, math.e), 0, "0.5x₁ + 2.718·Age"),
        ((0, 0), 0, "0"),
    ],
)
def test_a_sum_is_written_as_in_a_book(coefficients, constant, text):
    assert TEXT.linear(coefficients, [variable_text("x1"), variable_text("Age")], constant) == text


def test_noise_is_judged_by_the_terms_and_not_by_the_coefficients():
    assert without_noise([1.0, 3e-17, 1e-15], [1, 1, 1e15]) == [1.0, 0.0, 1e-15]
