"""The workbench's readout and hover text, against problems that were solved by hand and against scikit-learn."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from svmlab.engine.data.readers import parse_table
from svmlab.engine.document.create import from_example, from_model, from_points, with_test_set
from svmlab.engine.formats.documents import load_document, save_document
from svmlab.engine.formats.models import load_model
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.builder import SceneBuilder, SceneRequest
from svmlab.engine.scene.descriptions import describe_place, describe_point
from svmlab.engine.scene.field import Viewport
from svmlab.engine.scene.pinned import PinnedModel
from worked_examples import FOUR_POINTS, WORKED_EXAMPLES, random_change_of_coordinates, shifted_and_scaled


def build_scene(document, classifier=None):
    return run_to_completion(
        SceneBuilder().build_calibrated(
            SceneRequest(document, Viewport.around(document.points, 80, 60), classifier=classifier)
        )
    )


def number(text):
    return float(text.replace("−", "-").rstrip("%"))


def readout(scene):
    return {reading.name: reading.value for reading in scene.readings}


def objective_terms(shown, name="½‖w‖² + C Σ ξ"):
    return np.array([number(term) for term in shown[name].split(" + ")])


def hover_texts(scene):
    document = scene.request.document
    return [describe_point(document, row, scene.fit, scene.roles) for row in range(len(document))]


def hovered(scene, symbol):
    pattern = re.escape(symbol) + r" = ([−\d.e]+)"
    return np.array([number(re.search(pattern, text.splitlines()[-1])[1]) for text in hover_texts(scene)])


def probed(scene, x, y):
    return number(re.search(r"= ([−\d.e]+)", describe_place(scene.fit.model, scene.request.document, x, y))[1])


@pytest.mark.parametrize("example", WORKED_EXAMPLES, ids=lambda example: example.name)
def test_the_worked_examples(example):
    scene = build_scene(example.document())
    shown, margins = readout(scene), example.y * example.decision_values
    assert number(shown["Margin width"]) == pytest.approx(example.margin_width, rel=1e-3)
    assert objective_terms(shown)[0] == pytest.approx(2 / example.margin_width**2, rel=1e-3)
    assert objective_terms(shown).sum() == pytest.approx(example.objective, rel=1e-3)
    assert shown["Training error"] == "0.0%" and scene.status.startswith("Optimal (relative duality gap")
    np.testing.assert_allclose(hovered(scene, "f(x)"), example.decision_values, rtol=1e-3)
    np.testing.assert_allclose(hovered(scene, "ξ"), np.maximum(0, 1 - margins), atol=1e-4)
    assert hovered(scene, "α").sum() == pytest.approx(example.alpha_sum, rel=1e-3)
    if example.alpha is not None:
        np.testing.assert_allclose(hovered(scene, "α"), example.alpha, atol=1e-4)
    for text, margin in zip(hover_texts(scene), margins.round(9), strict=True):
        assert f"{'on' if margin == 1 else 'inside' if margin < 1 else 'outside'} the margin" in text
    assert probed(scene, 0, 0) == pytest.approx(example.b, abs=1e-3)
    assert probed(scene, 0.5, 3) == pytest.approx(example.f(0.5, 3), rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_shifted_and_rescaled_points(kernel, seed):
    document = from_example("moons", 30, seed=seed, kernel=kernel, C=2.0, tol=1e-9)
    shift, scale = random_change_of_coordinates(seed)
    before, after = build_scene(document), build_scene(shifted_and_scaled(document, shift, scale))
    old, new, unit = readout(before), readout(after), scale if kernel == "linear" else 1.0
    assert number(new["Margin width"]) == pytest.approx(number(old["Margin width"]) * unit, rel=2e-3)
    np.testing.assert_allclose(objective_terms(new), objective_terms(old) / unit**2, rtol=2e-3)
    assert all(old[name] == new[name] for name in ("Support vectors", "Training error"))
    for symbol, factor in {"f(x)": 1, "ξ": 1, "α": unit**-2}.items():
        np.testing.assert_allclose(hovered(after, symbol) / factor, hovered(before, symbol), rtol=2e-3, atol=1e-5)
    place = np.array([0.3, -0.2])
    assert probed(after, *(scale * place + shift)) == pytest.approx(probed(before, *place), rel=2e-3)


def test_a_margin_on_scaled_columns_says_so():
    shown = readout(build_scene(FOUR_POINTS.document(scale="standard")))
    w = (
        SVC(kernel="linear", C=1e6, tol=1e-9)
        .fit(StandardScaler().fit_transform(FOUR_POINTS.points), FOUR_POINTS.y)
        .coef_
    )
    assert number(shown["Margin width (scaled)"]) == pytest.approx(2 / np.linalg.norm(w), rel=1e-3)
    assert objective_terms(shown, "½‖w‖² + C Σ ξ (scaled)")[0] == pytest.approx(np.square(w).sum() / 2, rel=1e-3)


def test_one_binary_classifier_is_described_by_its_own_f():
    scene = build_scene(from_points([(0, 0), (2, 0), (0, 9)], [0, 1, 2], kernel="linear"), classifier=0)
    first, second, third = hover_texts(scene)
    assert "f(x) = −1" in first and "f(x) = 1" in second and "α = 0.5" in second and "not trained on" in third


def test_an_online_solver_claims_no_alpha():
    assert not any("α" in text for text in hover_texts(build_scene(from_example("moons", 20, solver="pegasos"))))


def test_the_probe_says_why_its_class_is_not_the_most_probable():
    document = FOUR_POINTS.document()
    # P(B) = 1 / (1 + exp(2 - f)), so B is the less probable for 0 < f < 2.
    model = replace(build_scene(document).fit.model, sigmoids=np.array([[-1.0, 2.0]]))
    text = describe_place(model, document, 2, 0)
    assert "so class B" in text and "P(B) = 0.269" in text and "A is more probable" in text
    assert "more probable" not in describe_place(model, document, 5, 0)


def table_of(points):
    return parse_table("\n".join(["x1,x2", *(f"{x!r},{y!r}" for x, y in points.tolist())]))


def test_regression_scores_name_their_rows_and_a_loaded_model_has_only_test_scores(tmp_path):
    random = np.random.default_rng(0)
    x = random.uniform(-3, 3, 120)
    points = np.column_stack([x, np.sin(x) + random.normal(0, 0.4, 120)])
    document = from_points(points[:60], np.zeros(60), task="regress", tol=1e-8)
    reference = SVR(C=10, gamma=0.5, tol=1e-8).fit(points[:60, :1], points[:60, 1])
    trained = build_scene(document)
    loaded = with_test_set(from_model(trained.fit.model), table_of(points[60:]), "test.csv")[0]
    save_document(loaded, tmp_path / "loaded.svmlab")
    for kind, scene, rows in (
        ("Training", trained, points[:60]),
        ("Test", build_scene(loaded), points[60:]),
        ("Test", build_scene(load_document(tmp_path / "loaded.svmlab")), points[60:]),
    ):
        shown, pair = readout(scene), (rows[:, 1], reference.predict(rows[:, :1]))
        assert number(shown[f"{kind} RMSE"]) == pytest.approx(root_mean_squared_error(*pair), rel=1e-3)
        if kind == "Training":
            assert f"R² = {r2_score(*pair):.3f}" in scene.readings[0].help
        else:
            assert shown["Test R²"] == f"{r2_score(*pair):.3g}" and not any("Training" in name for name in shown)


def test_a_loaded_libsvm_model_counts_the_features_that_only_its_test_set_has(tmp_path):
    (tmp_path / "svr.model").write_text(
        "svm_type epsilon_svr\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv 1\nrho 0\nSV\n2 1:1 2:1\n"
    )
    document = from_model(load_model(tmp_path / "svr.model"))
    document = with_test_set(document, parse_table("0 1:1 2:1 3:1\n0 1:1 2:1 3:-1\n"), "test")[0]
    save_document(document, tmp_path / "loaded.svmlab")
    for each in (document, load_document(tmp_path / "loaded.svmlab")):
        assert number(readout(build_scene(each))["Test RMSE"]) == pytest.approx(2 / np.e, rel=1e-3)


def test_a_pinned_score_on_other_test_rows_is_not_compared():
    document = from_example("moons", 20)
    scene = build_scene(document)
    pinned = PinnedModel(document, scene.fit.model, scene.readings, scene.score)
    tested = with_test_set(document, parse_table("x1,x2,label\n0,1,A\n1,-1,B\n"), "test")[0]
    for each, known in ((document, True), (tested, False)):
        pairs = {pair.name: pair for pair in pinned.compare_with(each, build_scene(each).readings)}
        assert (pairs["Test error"].pinned != "–") == known


def three_classes(**settings):
    return from_points([(0, 0), (4, 0), (0, 4)], [0, 1, 2], kernel="linear", C=100.0, tol=1e-8, **settings)


def test_sums_over_binary_classifiers_and_scaled_objectives_are_named_so():
    scene = build_scene(three_classes())
    # By hand: two points at a distance d have ½‖w‖² = 2 / d².
    terms = objective_terms(readout(scene), "Summed ½‖w‖² + C Σ ξ")
    np.testing.assert_allclose(terms, [2 / 16 + 2 / 16 + 2 / 32, 0], rtol=1e-3, atol=1e-9)
    two = from_example("moons", 20, scale="standard")
    for document, name in [(two, "Objective (scaled)"), (three_classes(), "Summed objective")]:
        assert name in readout(build_scene(document.with_loaded(build_scene(document).fit.model)))


@pytest.mark.parametrize(
    ("strategy", "line"),
    [
        ("ovo", "Votes    {}: 1    {}: 2    {}: 0"),
        ("ovr", "f(x) against the rest    {}: −1.5    {}: 1.5    {}: −1"),
        ("ecoc", "Distance to each codeword    {}: 2    {}: 0    {}: 2"),
    ],
)
def test_the_probe_gives_the_numbers_that_decide_among_three_classes(strategy, line):
    document = three_classes(multiclass=strategy)
    text = describe_place(build_scene(document).fit.model, document, 5, 0)
    assert text.splitlines() == [f"Class {document.classes[1]}", line.format(*document.classes)]
