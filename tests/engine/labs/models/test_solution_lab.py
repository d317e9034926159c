"""The worked solution, against solutions by hand, scikit-learn and linear programmes."""

import json
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from kernel_labs import run
from scipy.optimize import linprog
from sklearn.svm import SVC, SVR

from support import CASES
from svmlab import SvmLabError
from svmlab.cli import main
from svmlab.engine.base.errors import Remedy
from svmlab.engine.base.fractions import simple_fraction
from svmlab.engine.data.encoding import Feature
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs.models.solution.answer import write_answer
from svmlab.engine.labs.models.solution.latex_document import latex_document
from worked_examples import FOUR_POINTS, PARABOLA, SEVEN_POINTS_HARD, WORKED_EXAMPLES


def solved(document, **options):
    return run("solution", document, **options).numbers()


def grid_problem(seed, **settings):
    """Whole coordinates, among which ties, duplicates and collinear points are common."""
    random = np.random.default_rng(seed)
    labels = np.append(random.integers(2, size=random.integers(2, 7)), [0, 1])
    points = random.integers(-2, 3, (len(labels), 2))
    return from_points(points, labels, **{"kernel": ["linear", "linear", "(1 + a.b)^2"][seed % 3]} | settings)


@pytest.mark.parametrize("solver", ["auto", "smo", "qp"])
@pytest.mark.parametrize("example", WORKED_EXAMPLES, ids=lambda example: example.name)
def test_the_examples_worked_by_hand(example, solver):
    numbers = solved(example.document(solver=solver))
    found = numbers | {"alpha_sum": numbers["alpha"].sum(), "objective": numbers["primal"]}
    for key in ("w", "b", "alpha", "alpha_sum", "margin_width", "objective"):
        if (expected := getattr(example, key)) is not None:
            assert found[key] == pytest.approx(expected, abs=1e-12), key
    assert numbers["dual"] == pytest.approx(example.objective, abs=1e-12)
    assert numbers["margins"] == pytest.approx(example.y * example.decision_values, abs=1e-12)
    assert numbers["alpha_unique"] == (example not in (SEVEN_POINTS_HARD, PARABOLA))


def test_the_command_line_solves_a_file(capsys):
    assert (
        main(["lab", "solution", str(CASES / "faults" / "seven_points.csv"), "--kernel", "linear", "--hard-margin"])
        == 0
    )
    numbers = json.loads(capsys.readouterr().out)
    assert [*numbers["w"], numbers["b"], numbers["primal"], numbers["dual"]] == pytest.approx([-2, 2, 1, 4, 4])
    assert numbers["alpha"] == pytest.approx([0, 2.5, 1.5, 0, 1.5, 2.5, 0]) and numbers["positive_class"] == "Red"


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_it_equals_scikit_learn_with_class_weights_and_scaling(kernel):
    document = from_example("moons", 40, kernel=kernel, C=2.0, scale="standard", class_weight={"B": 3.0})
    numbers, X = solved(document), document.points
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    reference = SVC(kernel=kernel, C=2, gamma=0.5, coef0=1, class_weight={1: 3}, tol=1e-9).fit(Z, document.labels)
    assert numbers["f"] == pytest.approx(reference.decision_function(Z), abs=1e-4)
    assert numbers["alpha"][reference.support_] == pytest.approx(np.abs(reference.dual_coef_[0]), abs=1e-3)
    assert numbers["slack"] == pytest.approx(np.maximum(0, 1 - numbers["margins"]), abs=1e-9)
    assert numbers["primal"] == pytest.approx(numbers["dual"], rel=1e-9)
    assert "w" not in numbers or X @ numbers["w"] + numbers["b"] == pytest.approx(numbers["f"])


def test_regression_equals_scikit_learn():
    document = from_example("sinc", 30, C=2.0)
    numbers, (x, y) = solved(document), document.points.T
    reference = SVR(C=2, gamma=0.5, epsilon=0.1, tol=1e-9).fit(x[:, None], y)
    assert numbers["residuals"] == pytest.approx(y - reference.predict(x[:, None]), abs=1e-4)
    assert numbers["alpha"][reference.support_] == pytest.approx(reference.dual_coef_[0], abs=1e-2)
    assert numbers["primal"] == pytest.approx(numbers["dual"], rel=1e-9)


def test_each_binary_classifier_is_that_of_its_own_points():
    document = from_example("three", 30, kernel="linear")
    numbers, rows = solved(document, classifier=2), np.flatnonzero(document.labels != 1)
    reference = SVC(kernel="linear", C=10, tol=1e-9).fit(document.points[rows], document.labels[rows])
    assert numbers["rows"].tolist() == rows.tolist() and numbers["positive_class"] == document.classes[2]
    assert numbers["f"] == pytest.approx(reference.decision_function(document.points[rows]), abs=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_uniqueness_agrees_with_the_range_of_the_optimal_alphas(seed):
    document = grid_problem(seed, C=[1.0, 0.25, 5.0, 1.0][seed % 4], fit_intercept=seed % 5 > 0)
    result = run("solution", document)
    numbers, gram = result.numbers(), result.gram.values
    y, alpha, cost = numbers["y"], numbers["alpha"], document.settings.C
    equations = np.vstack([gram * y, np.ones(len(y)), y * document.settings.fit_intercept])
    direction = np.random.default_rng(seed).normal(size=len(y))
    ends = [linprog(sign * direction, A_eq=equations, b_eq=equations @ alpha, bounds=(0, cost)).x for sign in (1, -1)]
    assert numbers["alpha_unique"] == np.allclose(*ends, atol=1e-6)
    assert all(alpha @ (end - alpha) >= -1e-6 for end in ends), "It is the optimum of least norm."
    assert gram @ (alpha * y) + numbers["b"] == pytest.approx(numbers["f"], abs=1e-9)
    assert alpha.sum() - (alpha * y) @ gram @ (alpha * y) / 2 == pytest.approx(numbers["primal"])
    if result.exercise.kernel.is_linear:
        assert all(simple_fraction(value) is not None for value in (*numbers["w"], numbers["b"]))
    elif polynomial := result.exercise.polynomial:
        terms = np.prod(document.points[:, None] ** np.reshape(polynomial.powers, (-1, 2)), axis=2)
        assert terms @ polynomial.coefficients + polynomial.constant == pytest.approx(numbers["f"], abs=1e-9)


def test_without_a_free_support_vector_b_has_an_interval():
    # Both alphas are C = 1/4, so w = 1/2, and y f <= 1 at x = 1 and x = 3 leaves -3/2 <= b <= -1/2.
    result = run("solution", from_points([(1, 0), (3, 0)], [0, 1], kernel="linear", C=0.25))
    assert result.numbers()["b_interval"] == pytest.approx([-1.5, -0.5])
    assert "any −3/2 ≤ b ≤ −1/2" in result.conclusion()


def test_duplicates_share_their_alpha_under_the_gaussian_kernel():
    numbers = solved(from_points([(0, 0), (0, 0), (1, 1)], [0, 0, 1], hard_margin=True))
    assert numbers["alpha_unique"] is False
    assert numbers["alpha"] == pytest.approx(np.array([0.5, 0.5, 1]) / (1 - np.exp(-1)))


def test_a_threshold_moves_the_boundary_and_nothing_else():
    result = run("solution", FOUR_POINTS.document(threshold=0.5))
    assert "x_{1} - x_{2} - 1 = 0.5" in write_answer(result.exercise)[1].latex
    assert result.numbers()["margins"] == pytest.approx([1, 1, 1, 2])


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [({"loss": "squared"}, Remedy.USE_HINGE_LOSS), ({"solver": "pegasos"}, Remedy.USE_AUTO_SOLVER)],
)
def test_a_model_without_a_dual_is_refused_with_a_remedy(settings, remedy):
    with pytest.raises(SvmLabError) as refusal:
        solved(from_example("moons", 12, **settings))
    assert refusal.value.remedy is remedy


def documents_to_copy():
    awkward = FOUR_POINTS.document().renamed(0, r"$5 & 10% \x_{^~}#<").renamed(1, "Café Ж中")
    yield from (awkward, PARABOLA.document(), from_example("sinc", 6, kernel="linear", scale="standard"))
    yield grid_problem(2, C=0.1, class_weight={"A": 2.0}, threshold=-0.5, kernel="exp(-||a-b||) + 1/(1 + ||a-b||^2)")
    yield from (from_example("moons", 2500), grid_problem(1, fit_intercept=False))
    values = np.random.default_rng(0).normal(size=(9, 8))
    features = tuple(Feature(f"cost_{j} (%)") for j in range(8))
    wide = replace(from_points(values[:, :2], np.arange(9) % 2, kernel="linear"), features=features, values=values)
    yield replace(wide, all_columns=True).with_settings(scale="standard")


def test_the_latex_is_well_formed_and_compiles_where_there_is_a_compiler(tmp_path):
    sources = [latex_document(run("solution", document).exercise) for document in documents_to_copy()]
    assert r"\$5 \& 10\% \textbackslash{}x\_\{\textasciicircum{}" in sources[0] and "{4E2D}" in sources[0]
    for source in sources:
        bare = re.sub(r"\\[^A-Za-z]", "", source)
        assert bare.count("{") == bare.count("}") and not bare.count("$") % 2 and "%" not in bare
        assert source.isascii() or source is sources[0]
        if shutil.which("pdflatex"):
            (tmp_path / "solution.tex").write_text(source, encoding="utf-8")
            command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "solution.tex"]
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
            assert done.returncode == 0, done.stdout


def test_an_exercise_is_copied_without_its_solution():
    source = latex_document(run("solution").exercise, with_solution=False)
    assert "Dual problem" in source and "KKT" not in source and "Boundary" not in source
