import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmlab.engine.kernels.parser import ExpressionError, parse_kernel

A, B = np.array([0.5, -1.5]), np.array([2.0, 0.25])
DOT = A @ B


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("linear + 2*linear*linear", DOT + 2 * DOT**2),
        ("(linear + 2)*linear", (DOT + 2) * DOT),
        ("1 - linear - (2 - linear)", -1),
        ("poly(degree=2, coef0=-1)", (DOT - 1) ** 2),
        ("a·b + ‖a‖² ‖b‖²", A.ravel() @ B.ravel() + (A**2).sum() * (B**2).sum()),
        ("outer(x1*x2)", A.prod() * B.prod()),
        ("outer(-x1^2 + 2^3^2/4/2)", (64 - 0.25) * (64 - 4)),
        ("warp(linear, x1^2, sin(x2))", 1 + np.sin(-1.5) * np.sin(0.25)),
        ("bilinear([[2,1],[1,2]])", A @ [[2, 1], [1, 2]] @ B),
    ],
)
def test_what_an_expression_means(text, value):
    assert parse_kernel(text).gram(A[None], B[None])[0, 0] == pytest.approx(value)


def combined(leaves, *shapes):
    def extend(inner):
        return st.builds(str.format, st.sampled_from(shapes), inner, inner)

    return st.recursive(leaves, extend, max_leaves=5)


scalars = combined(
    st.sampled_from(["x1", "x2", "0.1", "1e-7"]), "{}+{}", "{}-{}", "{}*{}", "{}/{}", "{}^{}", "-{}", "({})", "sin({})"
)
leaves = st.sampled_from(["linear", "rbf(gamma=1e-5)", "poly(coef0=-1)", "0.1", "bilinear([[1,-2],[-2,1]])"])
kernels = combined(leaves | scalars.map("outer({})".format), "{}+{}", "{}-{}", "{}*{}", "-{}", "({})", "warp({}, x2)")


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(kernels)
def test_it_prints_back_to_the_same_kernel(text):
    kernel = parse_kernel(text)
    assert parse_kernel(kernel.text(), {"gamma": 7.0, "degree": 7, "coef0": 7.0}) == kernel


@pytest.mark.parametrize(
    ("text", "position", "words"),
    [
        ("", 0, "the end"),
        ("rbf +", 5, "the end"),
        ("rbf + rfb", 6, "no kernel 'rfb'"),
        ("rbf linear", 4, "Expected"),
        ("(rbf", 4, "')'"),
        ("rbf(degree=2)", 4, "takes gamma"),
        ("rbf(gamma=-1)", 10, "above 0"),
        ("rbf(gamma=1, gamma=2)", 13, "twice"),
        ("poly(degree=21)", 12, "20"),
        ("1e999*rbf", 0, "too large"),
        ("outer(x0)", 6, "feature"),
        ("bilinear([[1,2],[3,1]])", 9, "symmetric"),
        ("print(1)", 0, "no kernel"),
        ("(" * 40 + "rbf" + ")" * 40, 32, "32 levels"),
        ("rbf+" * 130 + "1", 500, "500"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_error_points_at_the_place(text, position, words):
    with pytest.raises(ExpressionError) as caught:
        parse_kernel(text)
    assert caught.value.position == position and words in str(caught.value)


def test_a_long_product_is_written_as_a_formula_without_a_hang():
    assert parse_kernel("*".join(["linear"] * 60)).latex() == r" \, ".join([r"(a \cdot b)"] * 60)
