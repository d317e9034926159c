"""Kernels written as in books: what they mean, what is proved of them, and what is refused."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import svmlab
from support import case
from svmlab.engine.kernels.parser import ExpressionError, free_parameters, is_formula, parse_kernel

A, B = np.array([0.5, 1.5]), np.array([2.0, 0.25])
DOT, DISTANCE = A @ B, np.hypot(*(A - B))
SETTINGS = {"gamma": 0.125, "degree": 4, "coef0": 3.0}
SPELLINGS = {
    "poly(gamma=1, degree=2, coef0=1)": [
        *("(1 + a·b)^2", "(1 + ab)^2", "(a.b+1)**2", "(1+a*b)^2", "(1 + <a, b>)²", "(1 + a'b)^2", "(1 + aᵀb)^{2}"),
        *("(x^T z + 1)^2", "K(x, x') = (1 + ⟨x, x'⟩)^2", "(1 + x·x')^2", "[1 + x_i·x_j]^2", "(1 + linear)^2"),
    ],
    "rbf(gamma=0.5)": [
        *("exp(-||a-b||^2/2)", "exp(−‖a − b‖²/2)", "exp(-1/2 ||x - z||^2)", "e^{-0.5|a-b|^2}", "exp(-(a-b)^2/2)"),
        *("exp(-norm(b-a)^2/2)", "exp(-||x-x'||_2^2/(2*1^2))", "exp(-||a-b||^2/2σ^2), σ = 1", "rbf^4"),
    ],
    "rbf(gamma=0.125)": ["exp(-γ‖a-b‖²)", "exp(-gamma*||a-b||^2)", "exp(-||a-b||^2/(2σ^2))"],
    "poly(gamma=0.125, degree=4, coef0=3)": ["(γ a·b + c)^p", "((gamma ab + coef0)^2)^2"],
    "poly(gamma=1, degree=1, coef0=1)": ["1 + a·b"],
    "laplacian(gamma=2)": ["exp(-2||a-b||_1)"],
    "sigmoid(gamma=2, coef0=-1)": ["tanh(2a·b - 1)", "tanh(κ a·b - δ) where κ = 2 and δ = 1"],
    "linear": ["a·b", "dot(a, b)"],
}


@pytest.mark.parametrize("named", SPELLINGS)
def test_a_familiar_formula_is_the_named_kernel(named):
    for text in SPELLINGS[named]:
        assert parse_kernel(text, SETTINGS) == parse_kernel(named), text
        assert is_formula(text)


@pytest.mark.parametrize(
    ("text", "value", "proved"),
    [
        ("exp(a·b)", np.exp(DOT), True),
        ("exp(rbf(gamma=1))", np.exp(np.exp(-(DISTANCE**2))), True),
        ("(rbf(gamma=1) + linear)^3", (np.exp(-(DISTANCE**2)) + DOT) ** 3, True),
        ("2^(a·b - 3)", 2 ** (DOT - 3), True),
        ("exp(1 - ||a-b||^2)", np.exp(1 - DISTANCE**2), True),
        ("exp(-||a-b||)", np.exp(-DISTANCE), True),
        ("1/(1 + ||a-b||^2)", 1 / (1 + DISTANCE**2), True),
        ("1/√(‖a-b‖² + 4)", (DISTANCE**2 + 4) ** -0.5, True),
        ("(1 + ||a-b||^2/4)⁻²", (1 + DISTANCE**2 / 4) ** -2, True),
        ("1 + 2ab + (ab)^2", (1 + DOT) ** 2, True),
        ("(1 + ab)(2 + ab)/2", (1 + DOT) * (2 + DOT) / 2, True),
        ("exp(-||a-b||^3)", np.exp(-(DISTANCE**3)), False),
        ("exp(-a·b)", np.exp(-DOT), False),
        ("-||a-b||^2", -(DISTANCE**2), False),
        ("-2^2 + a·b^2", DOT**2 - 4, False),
        ("(1 + a·b)^0.5", (1 + DOT) ** 0.5, False),
        ("cos(||a-b||)", np.cos(DISTANCE), False),
        ("1/(||a-b|| - 9)", 1 / (DISTANCE - 9), False),
    ],
)
def test_what_a_formula_means_and_whether_it_is_proved(text, value, proved):
    kernel = parse_kernel(text)
    assert kernel.gram(A[None], B[None])[0, 0] == pytest.approx(value)
    assert kernel.mercer is proved


leaves = st.sampled_from(["a·b", "||a-b||", "||a-b||^2", "||a-b||_1", "rbf", "1", "0.5", "(1 + ||a-b||^2)"])
shapes = st.sampled_from(
    [
        *("{} + {}", "{} - {}", "({})*({})", "({})({})", "{}/({})", "1/(1 + {})", "-({})", "({})^2", "({})^0.5"),
        *("({})^-1", "exp({})", "exp(-({}))", "log(1 + {})", "sqrt({})", "tanh({})"),
    ]
)
POINTS = np.random.default_rng(0).normal(size=(40, 3)) / 2


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.recursive(leaves, lambda inner: st.builds(str.format, shapes, inner, inner), max_leaves=5))
def test_a_formula_prints_back_and_no_proof_is_false(text):
    try:
        kernel = parse_kernel(text)
    except ExpressionError as error:
        assert "zero" in error.problem or "undefined" in error.problem
        return
    assert parse_kernel(kernel.text()) == kernel
    with np.errstate(all="ignore"):
        gram = kernel.gram(POINTS, POINTS)
    if kernel.mercer and not np.isinf(gram).any():
        assert np.linalg.eigvalsh(gram)[0] >= -1e-10 * np.abs(gram).max()


@pytest.mark.parametrize(
    ("text", "position", "words"),
    [
        ("(1 + a·b)^21", 9, "limit is 20"),
        ("((1 + a·b)^5 + 1)^5", 17, "limit is 20"),
        ("((a·b)^9)^1e308", 9, "limit is 20"),
        ("a·b/(1 - 1)", 3, "zero"),
        ("log(-1) a·b", 0, "undefined"),
        ("9^9^9^9", 3, "too large"),
        ("(a·b)^(a·b)", 5, "exponent must be a number"),
        ("a + b", 0, "two points"),
        ("||a|| ||b||", 0, "two points"),
        ("(r + a·b)^2", 1, "where r = 1"),
        ("(C + a·b)^2", 1, "C is the cost"),
        ("rbf, gamma = 2", 5, "does not use gamma"),
        ("exp a·b", 4, "'('"),
        ("a·b 2", 4, "operator"),
        ("exp(" * 33 + "ab" + ")" * 33, 131, "32 levels"),
        ("ab" + "^1" * 40, 67, "32 levels"),
        ("√" * 400 + "ab", 33, "32 levels"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_error_points_at_the_place(text, position, words):
    with pytest.raises(ExpressionError) as caught:
        parse_kernel(text)
    assert caught.value.position == position and words in str(caught.value)


@pytest.mark.parametrize("text", ["γ" * 500, "abγ" * 166, "ab/" * 165 + "ab", "e+" * 248 + "ab"], ids=len)
def test_the_longest_formulas_are_read_and_written(text):
    kernel = parse_kernel(text)
    assert kernel.text() and kernel.latex() and kernel.gram(A[None], B[None]).shape == (1, 1)


def test_symbols_are_taken_from_the_settings_unless_they_are_defined():
    assert free_parameters("(γ a·b + c)^p") == {"gamma", "coef0", "degree"}
    assert free_parameters("exp(-||a-b||^2/2σ^2)") == {"gamma"}
    assert not free_parameters("exp(-||a-b||^2/2σ^2), σ = 3")
    assert not parse_kernel("γ a·b", {"gamma": 1.0}).is_linear


def test_an_expression_of_named_kernels_is_kept_as_written():
    for text in ("1*linear", "linear + 1", "outer(x1^2/2)"):
        assert parse_kernel(text).text() == text and not is_formula(text)


def test_the_examples_that_are_worked_by_hand():
    line = svmlab.SVC(kernel="(1 + ab)^2", C=np.inf).fit([[-2], [2], [-1], [1]], [1, 1, -1, -1])
    x = np.linspace(-3, 3, 7)
    assert line.decision_function(x[:, None]) == pytest.approx((2 * x**2 - 5) / 3)
    xor = svmlab.SVC(kernel="(1 + a.b)^2", C=np.inf).fit(*case("xor"))
    assert np.abs(xor.dual_coef_) == pytest.approx(np.full((1, 4), 1 / 8))
    assert xor.decision_function([[0.5, 3]]) == pytest.approx([1.5])


def test_the_gram_matrix_is_checked_where_there_is_no_proof():
    y = np.arange(len(POINTS)) % 2
    with pytest.warns(UserWarning, match="negative eigenvalue"):
        svmlab.SVC(kernel="exp(-||a-b||^4)").fit(POINTS, y)
    # Matérn's kernel is one, though no rule shows it.
    assert svmlab.SVC(kernel="(1 + ||a-b||) exp(-||a-b||)", C=np.inf).fit(POINTS, y).score(POINTS, y) == 1
    with pytest.raises(svmlab.SvmLabError, match="no finite value between rows 1 and"):
        svmlab.SVC(kernel="sqrt(a·b)").fit(POINTS, y)


@pytest.mark.parametrize("solver", ["auto", "smo", "pegasos"])
def test_an_undefined_value_that_the_check_does_not_sample_is_an_error(solver):
    X = np.random.default_rng(0).uniform(1, 2, size=(900, 2))
    X[1] = -1
    with pytest.raises(svmlab.SvmLabError, match=r"undefined|no finite value"):
        svmlab.SVC(kernel="sqrt(a·b)", solver=solver, max_iter=2000).fit(X, np.arange(900) % 2)


def test_a_model_with_a_formula_needs_the_newer_format(tmp_path):
    svmlab.SVC(kernel="(1 + a·b)^2").fit(*case("xor")).save(tmp_path / "m.json")
    assert json.loads((tmp_path / "m.json").read_bytes())["version"] == 2
    assert svmlab.load(tmp_path / "m.json").kernel == "(1 + a·b)^2"
