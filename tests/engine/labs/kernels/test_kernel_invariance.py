"""The kernel and multiclass labs report in the user's coordinates, or say that they do not."""

from dataclasses import replace

import numpy as np
import pytest
from kernel_labs import run
from pytest import approx
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svmlab.engine.data.encoding import Feature
from svmlab.engine.data.scaling import Scaling
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.svm.train import train
from worked_examples import WORKED_EXAMPLES, random_change_of_coordinates, shifted_and_scaled

worked = pytest.mark.parametrize("example", WORKED_EXAMPLES, ids=lambda example: example.name)


@pytest.fixture(params=[(0, "linear"), (1, "rbf"), (2, "linear"), (3, "rbf")], ids=str)
def change(request):
    return Change(*request.param)


class Change:
    """x' = scale x + shift. Lengths in feature space grow by `stretch`."""

    def __init__(self, seed, kernel):
        self.seed, self.kernel, self.linear = seed, kernel, kernel == "linear"
        self.shift, self.scale = random_change_of_coordinates(seed)
        self.stretch = self.scale if self.linear else 1.0

    def __call__(self, places):
        return self.scale * np.asarray(places) + self.shift

    def documents(self, name, size, **settings):
        drawn = from_example(name, size, seed=self.seed)
        document = from_points(drawn.points, drawn.labels, kernel=self.kernel, C=1.0, tol=1e-9, **settings)
        return document, shifted_and_scaled(document, self.shift, self.scale)


def close(expected):
    return approx(expected, rel=1e-5, abs=1e-6, nan_ok=True)


def words(result):
    return " ".join([result.conclusion(), *(reading.name for reading in result.readings())])


@worked
def test_feature_space_gives_the_worked_answers(example):
    numbers = run("feature-space", example.document()).numbers()
    assert numbers["offset"] == close(example.b) and numbers["margin"] == close(example.margin_width)
    assert numbers["coordinates"] @ numbers["normal"] + numbers["offset"] == close(example.decision_values)
    if example.w is not None:
        assert numbers["normal"][:2] == close(example.w)
        assert numbers["coordinates"][:, :2] == close(np.array(example.points))


@worked
def test_several_classes_gives_the_worked_answers_for_their_pair(example):
    document = from_points([*example.points, (20, 30)], [*example.labels, 2], **example.settings)
    result = run("multiclass", document)
    assert result.names[0] == "B against A" and result.margins[0] == close(example.margin_width)
    assert [result.decision_at(*point).values[0] for point in example.points] == close(example.decision_values)
    assert result.decision_at(0, 0).values[0] == close(example.b)


def test_a_projection_of_the_linear_kernel_has_the_user_s_bias():
    X = np.random.default_rng(0).normal(size=(30, 4)) + np.array([10, -20, 5, 40])
    labels = (X[:, 0] + X[:, 3] > 50).astype(int)
    document = replace(
        from_points(X[:, :2], labels, kernel="linear", C=1.0),
        features=tuple(map(Feature, "abcd")),
        values=X,
        scaling=Scaling.learn("none", X),
        all_columns=True,
    )
    numbers, reference = run("feature-space", document).numbers(), SVC(kernel="linear", tol=1e-9).fit(X, labels)
    w = reference.coef_[0]
    assert not numbers["exact"] and numbers["offset"] == approx(reference.intercept_[0], rel=1e-3)
    assert numbers["coordinates"][:, 2] == approx(X @ w / np.linalg.norm(w), rel=1e-3)


@pytest.mark.parametrize("loss", ["squared", "deviance", "perceptron"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_feature_space_lifts_the_model_on_the_canvas_whatever_its_loss(kernel, loss):
    document = from_example("moons", 30, kernel=kernel, loss=loss)
    result = run("feature-space", document)
    on_canvas = train(document.sample, document.settings).decision_values[:, 0]
    assert result.space.coordinates @ result.space.normal + result.space.offset == close(on_canvas)
    assert not result.support.any() and "Margin" not in words(result)


def test_feature_space_under_a_change_of_coordinates(change):
    before, after = (run("feature-space", document) for document in change.documents("moons", 30))
    assert after.margin == close(before.margin * change.stretch) and after.errors == before.errors
    assert after.space.normal == close(before.space.normal / change.stretch)
    if change.linear:
        assert after.space.coordinates[:, :2] == close(change(before.space.coordinates[:, :2]))
        assert after.space.offset == close(before.space.offset - after.space.normal[:2] @ change.shift)
    else:
        assert after.space.coordinates == close(before.space.coordinates)
        assert (after.space.offset, after.space.variance_ratio) == close(
            (before.space.offset, before.space.variance_ratio)
        )
    assert after.points.lifted == close(before.points.lifted) and after.boundary.flat == close(before.boundary.flat)
    assert np.append(*after.plane) == close(np.append(*before.plane))


@pytest.mark.parametrize("strategy", ["ovo", "ovr", "ecoc"])
def test_several_classes_under_a_change_of_coordinates(change, strategy):
    before, after = (run("multiclass", each) for each in change.documents("three", 30, multiclass=strategy))
    assert after.margins == close(np.multiply(before.margins, change.stretch))
    assert after.support_vectors == before.support_vectors and np.array_equal(after.confusion, before.confusion)
    assert after.undecided_share == approx(before.undecided_share, abs=1e-4)
    first, second = before.decision_at_centre(), after.decision_at_centre()
    assert second.place == close(change(first.place)) and second.winner == first.winner
    assert second.values == close(first.values) and second.scores == close(first.scores)


def test_calibration_under_a_change_of_coordinates(change):
    before, after = (run("calibration", document) for document in change.documents("overlap", 40))
    for key in ("A", "B", "brier", "log_loss", "predicted", "observed", "counts"):
        assert after.numbers()[key] == close(before.numbers()[key]), key
    assert after.held_out.values == close(before.held_out.values)
    assert after.held_out.curve(after.span) == close(before.held_out.curve(before.span))


def test_the_builder_under_a_change_of_coordinates(change):
    before, after = (run("kernel-builder", each, kernel=change.kernel) for each in change.documents("xor", 20))
    assert after.pair == close(change(before.pair))
    assert after.euclidean_distance == close(before.euclidean_distance * change.scale)
    assert after.squared_distance == close(before.squared_distance * change.stretch**2)
    if change.linear:  # a dot product depends on the origin, which must be the user's
        assert after.pair_gram == close(after.pair @ after.pair.T)
        assert after.spectrum.eigenvalues[:2] == close(np.linalg.svd(change(before.places))[1] ** 2)
    else:
        assert after.field == close(before.field)
        assert after.spectrum.eigenvalues == close(before.spectrum.eigenvalues)


@pytest.mark.parametrize("change", [(0, "linear"), (1, "rbf")], ids=str, indirect=True)
def test_the_kernel_methods_under_a_change_of_coordinates(change):
    documents = change.documents("moons", 24)
    pca, knn, means = (
        [run("kernel-methods", document, method=method) for document in documents]
        for method in ("pca", "knn", "kmeans")
    )
    assert knn[1].query == close(change(knn[0].query)) and knn[1].predictions == knn[0].predictions
    assert np.array_equal(knn[1].neighbours, knn[0].neighbours)
    for variant, stretch in enumerate((change.scale, change.stretch)):
        before, after = (result.variants[variant] for result in pca)
        assert after.embedding == close(before.embedding * stretch) and after.field == close(before.field * stretch)
        assert after.components.eigenvalues == close(before.components.eigenvalues * stretch**2)
        before, after = (result.variants[variant] for result in knn)
        assert after.errors == close(before.errors)
        before, after = (result.variants[variant] for result in means)
        assert after.objectives == close(before.objectives * stretch**2)
        assert np.array_equal(after.members, before.members) and after.centres == close(change(before.centres))


def test_structured_data_ignores_the_points(change):
    before, after = (run("structured", document) for document in change.documents("moons", 10))
    assert np.array_equal(after.embedding, before.embedding)


def test_standardised_numbers_say_that_they_are():
    drawn = from_example("three", 30)
    X, Z = drawn.points * (100, 0.1) + 7, StandardScaler().fit_transform(drawn.points)
    three = from_points(X, drawn.labels, kernel="linear", C=1.0, scale="standard")
    two = from_points(X, drawn.labels > 0, kernel="linear", C=1.0, scale="standard")
    is_multiclass, space, builder = run("multiclass", three), run("feature-space", two), run("kernel-builder", two)
    methods = [run("kernel-methods", two, method=method) for method in ("pca", "knn", "kmeans")]
    for result in (is_multiclass, space, builder, *methods):
        assert "after scaling" in words(result) and result.numbers()["scale"] == "standard"
    assert "scal" not in words(run("feature-space", two.with_settings(scale="none")))

    pairs = SVC(kernel="linear", tol=1e-9).fit(Z, drawn.labels)
    assert is_multiclass.margins == approx(2 / np.linalg.norm(pairs.coef_, axis=1), rel=1e-3)
    assert space.space.coordinates[:, :2] == close(Z)
    assert builder.euclidean_distance == close(np.linalg.norm(np.subtract(*builder.pair) / X.std(axis=0)))
    assert np.abs(methods[0].variants[0].embedding[:, :2]) == close(np.abs(PCA().fit_transform(Z)))
    members, centres = methods[2].variants[0].members, methods[2].variants[0].centres
    assert centres == close(np.array([X[members == cluster].mean(axis=0) for cluster in range(2)]))


def test_feature_space_says_which_columns_the_kernel_s_symbols_are():
    swapped = replace(from_example("blobs", 10, kernel="linear"), features=(Feature("x2"), Feature("mass")))
    assert "where x1 is 'x2' and x2 is 'mass'" in run("feature-space", swapped).conclusion()


def test_the_builder_gives_no_distance_that_does_not_exist_or_is_lost_to_rounding():
    def distance(document, kernel):
        return next(r.value for r in run("kernel-builder", document, kernel=kernel).readings() if "distance" in r.name)

    near = from_example("xor", 20)
    assert distance(near, "sigmoid(gamma=1, coef0=1)") == "Undefined"
    true = run("kernel-builder", near).euclidean_distance
    assert float(distance(near, "linear")) == approx(true, rel=1e-2)
    word, bound = distance(from_points(near.points + 1e9, near.labels), "linear").split()
    assert word == "under" and float(bound) > true
