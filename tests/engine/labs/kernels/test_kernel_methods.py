import numpy as np
import pytest
from kernel_labs import run
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, KernelPCA
from sklearn.neighbors import KNeighborsClassifier

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs import UnsuitablePoints
from svmlab.engine.labs.kernels.feature_space import QUADRATIC
from svmlab.engine.labs.kernels.kmeans import lloyd


def quadratic(X):
    return np.column_stack([X**2, np.sqrt(2) * X.prod(axis=1)])


def grid_of(compared):
    return np.stack(np.meshgrid(compared.xs, compared.ys), axis=-1).reshape(-1, 2)


def test_components_against_scikit_learn():
    document = from_example("moons", 70, gamma=0.8)
    result, X = run("kernel-methods", document, component=3), document.points
    reference, numbers = KernelPCA(8, kernel="rbf", gamma=0.8).fit(X), result.numbers()
    signs = np.sign((numbers["kernel"]["embedding"] * reference.transform(X)).sum(axis=0))
    assert numbers["kernel"]["eigenvalues"] == pytest.approx(reference.eigenvalues_)
    assert np.allclose(numbers["kernel"]["embedding"] * signs, reference.transform(X))
    assert np.allclose(result.variants[1].field.ravel() * signs[2], reference.transform(grid_of(result.compared))[:, 2])
    assert np.allclose(np.abs(numbers["linear"]["embedding"][:, :2]), np.abs(PCA().fit_transform(X)))
    assert not numbers["linear"]["eigenvalues"][2:].any()


def test_linear_components_keep_their_digits_far_from_the_origin():
    near = from_example("moons", 30)
    far = from_points(near.points + 1e9, near.labels)
    first, second = (run("kernel-methods", each).numbers()["linear"]["eigenvalues"] for each in (near, far))
    assert second == pytest.approx(first, rel=1e-5)
    with pytest.raises(UnsuitablePoints, match="Rounding errors hide the distances"):
        run("kernel-methods", far.with_settings(kernel="poly"))


def test_neighbours_against_scikit_learn_on_the_explicit_features():
    document = from_example("three", 45, kernel=QUADRATIC)
    result = run("kernel-methods", document, method="knn", neighbours=4, x=0.4, y=-0.2)
    for form, variant, lift in zip(("linear", "kernel"), result.variants, (np.asarray, quadratic), strict=True):
        reference, numbers = KNeighborsClassifier(4).fit(lift(document.points), document.labels), result.numbers()[form]
        query = lift(np.array([[0.4, -0.2]]))
        assert numbers["neighbours"].tolist() == reference.kneighbors(query)[1][0].tolist()
        assert numbers["prediction"] == "ABD"[reference.predict(query)[0]]
        assert numbers["errors"][3] == pytest.approx((reference.predict(None) != document.labels).mean())
        assert (variant.regions.classes.ravel() == reference.predict(lift(grid_of(result.compared)))).all()
    assert result.agreement < 1


@pytest.mark.parametrize("gamma", [0.01, 1.0, 1e5])
def test_the_gaussian_kernel_picks_the_ordinary_neighbours_even_where_it_underflows(gamma):
    result = run("kernel-methods", from_example("moons", 40, gamma=gamma), method="knn")
    assert result.agreement == 1
    assert (result.variants[0].regions.classes == result.variants[1].regions.classes).all()


def test_neighbours_that_tie_count_as_the_same():
    lattice = from_points([(0.1 * i, 0.1 * j) for i in range(6) for j in range(6)], [0, 1] * 18)
    assert run("kernel-methods", lattice, method="knn", neighbours=3).agreement == 1


def test_each_step_of_k_means_against_scikit_learn():
    features, seeds = quadratic(from_example("moons", 80).points), np.array([0, 1, 2])
    steps = lloyd(features @ features.T, seeds)
    assert len(steps) > 3
    for count, step in enumerate(steps[1:], 1):
        reference = KMeans(3, init=features[seeds], n_init=1, max_iter=count, tol=0).fit(features)
        assert (step.members == reference.labels_).all()
        assert step.objective == pytest.approx(reference.inertia_)


def test_only_the_kernel_finds_the_example_s_ring():
    result = run("kernel-methods", method="kmeans")
    linear, kernel = result.variants
    assert kernel.purity == 1 and linear.purity < 0.8 and kernel.converged
    assert (np.diff(kernel.objectives) <= 1e-9).all() and result.step == result.sequence_values()[-1]
    component, labels = run("kernel-methods").variants[1].embedding[:, 0], result.compared.labels
    assert len(set((component > 0) == labels)) == 1


@pytest.mark.parametrize("method", ["pca", "knn", "kmeans"])
def test_awkward_documents(method):
    assert "subsample of 400" in run("kernel-methods", from_example("blobs", 5000), method=method).conclusion()
    assert run("kernel-methods", from_points([[1, 1]] * 2, [0, 1]), method=method, clusters=8).readings()
    for document in (from_points(), from_example("sinc"), from_example("moons", kernel="sigmoid")):
        with pytest.raises(UnsuitablePoints):
            run("kernel-methods", document, method=method)
