import numpy as np
import pytest
from kernel_labs import run
from sklearn.metrics.pairwise import euclidean_distances, laplacian_kernel, rbf_kernel, sigmoid_kernel

from svmlab import SvmLabError
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.kernels.parser import parse_kernel
from svmlab.engine.labs import LABS
from svmlab.engine.labs.kernels.kernel_rules import EXAMPLES, RULES, find_witness, rules_in

DOCUMENT = LABS["kernel-builder"].example()
REFERENCES = {
    "sum": lambda X: rbf_kernel(X, gamma=0.5) + laplacian_kernel(X, gamma=3),
    "multiple": lambda X: 3 * rbf_kernel(X, gamma=0.5),
    "product": lambda X: rbf_kernel(X, gamma=0.5) * (X @ X.T),
    "power": lambda X: (rbf_kernel(X, gamma=0.5) + X @ X.T) ** 2,
    "exponential": lambda X: np.exp(X @ X.T),
    "distance": lambda X: 1 / (1 + euclidean_distances(X, squared=True)),
    "function": lambda X: np.outer(X.prod(axis=1), X.prod(axis=1)),
    "map": lambda X: rbf_kernel(np.column_stack([X[:, 0] ** 2, np.sin(2 * X[:, 1])]), gamma=0.5),
    "matrix": lambda X: X @ [[2, 1], [1, 2]] @ X.T,
    "sigmoid": lambda X: sigmoid_kernel(X, gamma=1, coef0=1),
    "difference": lambda X: rbf_kernel(X, gamma=2) - 0.7 * rbf_kernel(X, gamma=0.3),
}


@pytest.mark.parametrize("rule", RULES)
def test_each_example_against_scikit_learn(rule):
    numbers = run("kernel-builder", kernel=RULES[rule].example, ax=0.3, ay=-1, bx=1.2, by=0.5).numbers()
    reference, witness = REFERENCES[rule], numbers["witness"]
    assert numbers["eigenvalues"] == pytest.approx(np.linalg.eigvalsh(reference(DOCUMENT.points))[::-1], abs=1e-9)
    block = reference(np.array([[0.3, -1], [1.2, 0.5]]))
    assert numbers["value"] == pytest.approx(block[0, 1])
    assert numbers["squared_distance"] == pytest.approx(np.array([1, -1]) @ block @ [1, -1])
    assert rule == "sigmoid" or rule in numbers["rules"]
    assert numbers["mercer"] is (rule not in ("sigmoid", "difference"))
    if numbers["mercer"]:
        assert witness is None and numbers["eigenvalues"].min() >= 0
    else:
        form = witness["weights"] @ reference(DOCUMENT.points[witness["rows"]]) @ witness["weights"]
        assert form == pytest.approx(witness["value"]) and form < 0 and len(witness["rows"]) <= 3


def test_the_field_and_the_circle_are_of_the_kernel_about_a():
    result = run("kernel-builder", kernel="rbf", ax=0.5, ay=0, bx=0.5, by=1)
    view, (rows, columns) = result.view, result.field.shape
    x, y = np.meshgrid(np.linspace(view.left, view.right, columns), np.linspace(view.bottom, view.top, rows))
    assert np.allclose(result.field, np.exp(-0.5 * ((x - 0.5) ** 2 + y**2)))
    assert np.nanmax(np.abs(np.hypot(*(result.circle - (0.5, 0)).T) - 1)) < 0.01


def test_a_witness_may_need_more_than_a_pair():
    gram = np.eye(9)
    gram[np.ix_([1, 4, 7], [1, 4, 7])] = 1.9 * np.eye(3) - 0.9
    witness = find_witness(gram, 1e-12)
    assert sorted(witness.rows) == [1, 4, 7] and witness.value == pytest.approx(-0.8)
    assert find_witness(np.eye(3), 1e-12) is None
    assert find_witness(np.diag([1.0, -1, 2]), 1e-12).rows.tolist() == [1]


@pytest.mark.parametrize("text", ["2*rbf - rbf", "0.1*rbf + 0.2*rbf - 0.3*rbf", "linear + 1e9 - 1e9"])
def test_rounding_is_no_witness_and_no_witness_is_no_proof(text):
    result = run("kernel-builder", kernel=text)
    assert result.numbers()["mercer"] is None and "proves nothing" in result.conclusion()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.example)
def test_each_example_is_what_its_title_says(example):
    expected = {"Not a kernel": False, "Not covered by the rules": None}.get(example.title.partition(":")[0], True)
    assert run("kernel-builder", kernel=example.example).numbers()["mercer"] is expected


def test_a_rule_builds_on_the_whole_kernel():
    assert RULES["multiple"].applied_to("rbf + linear") == "2*(rbf + linear)"
    assert RULES["multiple"].applied_to("1 + a·b") == "2*(1 + a·b)"
    assert RULES["sum"].applied_to("K(a, b) = (r + ab)^2 where r = 2") == "(r + ab)^2 + linear where r = 2"
    for name, rule in RULES.items():
        assert not rule.template or name in rules_in(parse_kernel(rule.applied_to("rbf + 1")))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("rbf +", "character"), ("outer(x3)", "x3"), ("outer(log(x1))", "undefined"), ("1/||a-b||", "undefined")],
)
def test_a_bad_expression_is_named(text, cause):
    with pytest.raises(SvmLabError, match=cause):
        run("kernel-builder", kernel=text).numbers()


def test_few_and_many_points():
    with pytest.raises(SvmLabError, match="at least 2 points"):
        run("kernel-builder", from_points())
    assert "subsample of 300 of the 5,000" in run("kernel-builder", from_example("moons", 5000)).conclusion()


def test_a_function_that_is_no_kernel_gives_no_distance():
    readings = run("kernel-builder", DOCUMENT, kernel="tanh(a·b + 1)").readings()
    assert {each.name: each.value for each in readings}["Kernel distance"].startswith("Undefined")
