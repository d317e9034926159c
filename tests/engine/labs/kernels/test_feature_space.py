import numpy as np
import pytest
from kernel_labs import run
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.kernels.parser import parse_kernel
from svmlab.engine.labs import UnsuitablePoints
from svmlab.engine.labs.kernels.cube import cross_section
from svmlab.engine.labs.kernels.feature_maps import explicit_map
from svmlab.engine.labs.kernels.feature_space import PARABOLA, PARABOLOID, QUADRATIC, one_feature_example
from svmlab.ui.labs.kernels.camera import Camera

X = np.random.default_rng(0).normal(size=(12, 2))


@pytest.mark.parametrize(
    ("text", "names", "constant"),
    [
        (PARABOLOID, ["x1", "x2", "x1² + x2²"], 0),
        (QUADRATIC, ["x1²", "x2²", "√2 x1·x2"], 0),
        ("linear*linear", ["x1²", "x2²", "√2 x1·x2"], 0),
        ("(a·b)^2", ["x1²", "x2²", "√2 x1·x2"], 0),
        ("(outer(x1) + outer(x2))^2", ["x1²", "x2²", "√2 x1·x2"], 0),
        ("4*linear + outer(x1*x2) + 3", ["2 x1", "2 x2", "x1·x2"], 3),
        ("poly(degree=1, coef0=2)", ["x1", "x2"], 2),
        ("warp(poly(degree=3), x1 + x2)", ["(x1 + x2)^3"], 0),
        ("warp(outer(x1^2), x1 - x2)", ["(x1 - x2)²"], 0),
        ("bilinear([[2, 1], [1, 2]])", None, 0),
    ],
)
def test_an_explicit_map_gives_its_kernel(text, names, constant):
    kernel = parse_kernel(text)
    found, features = explicit_map(kernel, X)
    assert names is None or found == names
    assert features @ features.T + constant == pytest.approx(kernel.gram(X, X))


@pytest.mark.parametrize("text", ["rbf", "poly(degree=2, coef0=1)", "poly(degree=20)", "linear - outer(x1)", "1"])
def test_other_kernels_have_no_map_in_three_dimensions(text):
    assert explicit_map(parse_kernel(text), X) is None


def test_the_plane_is_the_linear_svm_of_the_lifted_points():
    document = from_example("circles", 60, kernel=PARABOLOID)
    numbers = run("feature-space", document).numbers()
    lifted = np.column_stack([document.points, np.square(document.points).sum(axis=1)])
    reference = SVC(kernel="linear", C=10, tol=1e-9).fit(lifted, document.labels)
    assert numbers["exact"]
    assert numbers["coordinates"] == pytest.approx(lifted)
    assert numbers["normal"] == pytest.approx(reference.coef_[0], abs=1e-3)
    assert numbers["offset"] == pytest.approx(reference.intercept_[0], abs=1e-3)


def test_the_projection_is_pca_across_w_of_the_explicit_features():
    document = from_example("moons", 60, kernel="poly", degree=2, gamma=1.0, coef0=1.0)
    numbers, (a, b), root = run("feature-space", document).numbers(), document.points.T, np.sqrt(2)
    features = np.column_stack([a * a, b * b, root * a * b, root * a, root * b])
    w = SVC(kernel="linear", C=10, tol=1e-9).fit(features, document.labels).coef_[0]
    along = features @ w / np.linalg.norm(w)
    floor = PCA(2).fit_transform(features - np.outer(along, w) / np.linalg.norm(w))
    assert not numbers["exact"]
    assert numbers["coordinates"][:, 2] == pytest.approx(along, abs=2e-3)
    assert np.abs(numbers["coordinates"][:, :2]) == pytest.approx(np.abs(floor), abs=2e-3)
    assert (pdist(numbers["coordinates"]) <= pdist(features) + 1e-9).all()
    assert numbers["variance_shown"] == pytest.approx((floor.var(0).sum() + along.var()) / features.var(0).sum(), 1e-3)


@pytest.mark.parametrize("kernel", [PARABOLOID, QUADRATIC, "rbf", "linear"])
def test_in_the_picture_the_plane_gives_f_and_holds_the_boundary(kernel):
    result = run("feature-space", from_example("moons", 60, kernel=kernel, scale="standard"))
    (normal, offset), space = result.plane, result.space
    assert result.points.lifted @ normal + offset == pytest.approx(space.coordinates @ space.normal + space.offset)
    assert np.nanmax(np.abs(result.boundary.lifted @ normal + offset)) < 0.02
    assert np.abs(result.points.lifted).max() <= 1
    assert (result.points.flat[:, 2] == -1).all()


@pytest.mark.parametrize(("kernel", "factor"), [(PARABOLA, 1), ("(1 + a·b)^2", np.sqrt(2))])
def test_one_feature_is_lifted_to_a_parabola(kernel, factor):
    document = one_feature_example().with_settings(kernel=kernel).moved(np.array([2]), np.array([[-1.6, 0]]))
    numbers, x = run("feature-space", document).numbers(), document.points[:, 0]
    lifted = np.column_stack([factor * x, x * x])
    reference = SVC(kernel="linear", C=10, tol=1e-9).fit(lifted, document.labels)
    assert numbers["exact"] and numbers["coordinates"] == pytest.approx(lifted)
    assert [*numbers["normal"], numbers["offset"]] == pytest.approx(
        [*reference.coef_[0], *reference.intercept_], abs=1e-3
    )


@pytest.mark.parametrize("kernel", [PARABOLA, "rbf", "(1 + a·b)^3"])
@pytest.mark.parametrize("threshold", [0.0, 0.5])
def test_the_line_in_the_lifted_plane_is_the_model(kernel, threshold):
    document = one_feature_example().with_settings(kernel=kernel, threshold=threshold)
    result, f = run("feature-space", document), run("solution", document).numbers()["f"]
    normal, offset = result.plane
    assert result.points.lifted @ normal + offset == pytest.approx(f, abs=1e-6)
    assert result.boundary.lifted @ normal + offset == pytest.approx([threshold] * 2)


def test_the_lifted_boundary_follows_the_threshold():
    result = run("feature-space", from_example("circles", 60, kernel=PARABOLOID, threshold=0.5))
    assert np.nanmax(np.abs(result.boundary.lifted @ result.plane[0] + result.plane[1] - 0.5)) < 0.02


def test_a_small_drag_moves_the_projection_little():
    document = from_example("circles", 80)
    before = run("feature-space", document).points.lifted
    for row in range(5):
        moved = document.moved(np.array([row]), document.points[[row]] + 0.02)
        assert np.abs(run("feature-space", moved).points.lifted - before).max() < 0.1


def test_what_cannot_be_drawn_is_explained():
    with pytest.raises(UnsuitablePoints, match="no feature space"):
        run("feature-space", from_example("moons", kernel="sigmoid"))
    flat = run("feature-space", from_points([[1, 1]] * 4, [0, 1, 0, 1]))
    assert flat.plane is None and "w = 0" in flat.conclusion()
    assert "subsample of 400 of the 5,000" in run("feature-space", from_example("blobs", 5000)).conclusion()


def test_the_camera_and_the_cut():
    assert np.sign(Camera(0, 90).project(np.eye(3)).round(9)).tolist() == [[1, 0], [0, 1], [0, 0]]
    points, level = np.array([[0, 0, -0.5], [0, 0, 0.5]]), np.array([0.0, 0, 1])
    assert Camera(30, 20).is_behind(points, level, 0).tolist() == [True, False]
    assert Camera(30, -20).is_behind(points, level, 0).tolist() == [False, True]
    hexagon = cross_section(np.ones(3), 0.0)
    assert np.linalg.norm(np.diff(hexagon, axis=0), axis=1) == pytest.approx([np.sqrt(2)] * 6)
    assert not len(cross_section(level, 2.0))
