"""What every kernel promises: each registered one, and one of each closure rule."""

import dataclasses

import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels

from problems import blobs, quiet_fit
from svmlab import SVC
from svmlab.engine.formats.models.libsvm.layout import PARAMETER_KEYS
from svmlab.engine.kernels import KERNELS, Plane
from svmlab.engine.kernels.parser import parse_kernel
from svmlab.engine.svm.setting_parameters import PARAMETERS

DEFAULTS = {"gamma": 0.3, "degree": 3, "coef0": 0.5}
COMPOSED = [
    "0.5*rbf(gamma=2) + poly(degree=2)*linear",
    "rbf*laplacian + 1",
    "rbf - 0.1*linear",
    "outer(x1*x2) + linear",
    "a·b + ||a||^2 ||b||^2",
    "warp(rbf, x1^2, sin(x2))",
    "bilinear([[2,1],[1,2]])",
    "exp(a·b/4)/(1 + ||a-b||^2)",
    "(a·b + outer(x1))^2 + (rbf + 1)^3",
    "(1 + bilinear([[2,1],[1,2]]))^2",
]
every_kernel = pytest.mark.parametrize("text", [*KERNELS, *COMPOSED])


@pytest.mark.parametrize("features", [1, 3, 80])
@pytest.mark.parametrize("name", ["linear", "poly", "rbf", "laplacian", "sigmoid"])
def test_values_are_scikit_learns(name, features):
    A, B = blobs(0, 20, features)[0] / 3, blobs(1, 600, features)[0] / 3
    expected = pairwise_kernels(A, B, name, filter_params=True, **DEFAULTS)
    np.testing.assert_allclose(parse_kernel(name, DEFAULTS).gram(A, B), expected, rtol=1e-11, atol=1e-13)


@every_kernel
def test_its_methods_agree_with_its_gram_matrix(text):
    kernel, (X, _) = parse_kernel(text, DEFAULTS), blobs(0, 30)
    gram, weights = kernel.gram(X, X), np.random.default_rng(0).normal(size=(30, 2))
    np.testing.assert_allclose(gram, gram.T, atol=1e-12)
    np.testing.assert_allclose(kernel.diagonal(X), gram.diagonal(), atol=1e-12)
    np.testing.assert_allclose(kernel.expand(X, X, weights), gram @ weights, atol=1e-10)
    np.testing.assert_allclose(kernel.expand(X, X, weights[:, 0]), gram @ weights[:, 0], atol=1e-10)
    assert not kernel.expand(X, X[:0], np.zeros(0)).any()
    assert not kernel.mercer or np.linalg.eigvalsh(gram)[0] > -1e-9
    assert parse_kernel(kernel.text()) == kernel
    assert "<" not in kernel.latex()


@pytest.mark.parametrize("name", KERNELS)
def test_a_slice_through_more_features(name):
    kernel, (X, _) = parse_kernel(name, DEFAULTS), blobs(0, 10, 4)
    plane = Plane(np.linspace(-2, 2, 9), np.linspace(-1, 3, 7), (3, 1), np.array([0.5, 0, -1, 0]))
    expected = [[kernel.gram(np.array([[0.5, y, -1, x]]), X).sum() for x in plane.xs] for y in plane.ys]
    np.testing.assert_allclose(kernel.grid(plane, X, np.ones((1, 10)))[0], expected, atol=1e-9)


@every_kernel
@pytest.mark.parametrize(("classes", "scale"), [(2, "none"), (3, "standard")])
def test_decision_grid_is_decision_function(text, classes, scale):
    X, y = blobs(1, 45, classes=classes)
    model = quiet_fit(SVC(kernel=text, scale=scale, **DEFAULTS), X + 1, y)
    xs, ys = np.linspace(-2, 4, 17), np.linspace(3, -1, 11)
    expected = model.decision_function(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    np.testing.assert_allclose(model.decision_grid(xs, ys), expected.reshape(11, 17, -1).squeeze(), atol=1e-8)


@pytest.mark.parametrize("name", KERNELS)
def test_it_has_the_parameters_and_abilities_that_it_declares(name):
    kernel, (X, _) = parse_kernel(name, DEFAULTS), blobs(0, 12)
    gram, padded = kernel.gram(X, X), np.pad(X, ((0, 0), (0, 1)))
    assert tuple(field.name for field in dataclasses.fields(kernel)) == kernel.parameter_names()
    for parameter in kernel.parameters:
        assert PARAMETERS[parameter.name] == parameter and parameter.symbol in kernel.symbolic_latex()
    assert all(parse_kernel(alias, DEFAULTS) == kernel for alias in kernel.aliases)
    assert kernel.is_linear == np.allclose(gram, X @ X.T)
    assert not kernel.translation_invariant or np.allclose(kernel.gram(X + 3, X + 3), gram)
    assert not kernel.accepts_extra_features or np.allclose(kernel.gram(padded, padded), gram)
    if (power := kernel.dot_product_power) is not None:
        np.testing.assert_allclose((power.gamma * X @ X.T + power.coef0) ** power.degree, gram, atol=1e-12)
    if kernel.sklearn_name is not None:
        np.testing.assert_allclose(pairwise_kernels(X, X, kernel.sklearn_name, **kernel.arguments), gram, atol=1e-12)
    assert kernel.libsvm_type is None or set(kernel.arguments) <= set(PARAMETER_KEYS)
