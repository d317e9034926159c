"""The estimators in place of scikit-learn's own, with scikit-learn as the reference."""

import pickle
import runpy
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import svm
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.utils.estimator_checks import check_estimator, check_sample_weight_equivalence_on_dense_data

import svmlab
from problems import blobs, wave
from svmlab import SVC, SVR, NuSVC, NuSVR, OneClassSVM, SvmLabError

X, y = blobs(0, classes=3)
NEW = 1.5 * blobs(1, classes=3)[0]
WEIGHTS = np.random.default_rng(0).uniform(0.2, 3, len(y))
TARGETS = {"SVC": y, "NuSVC": y, "SVR": np.sin(X[:, 0]), "NuSVR": np.sin(X[:, 0]), "OneClassSVM": None}

_HAS_DECISION_FUNCTION = {"check_regressors_no_decision_function": "every estimator has decision_function"}
EXPECTED_FAILURES = {"SVR": _HAS_DECISION_FUNCTION, "NuSVR": _HAS_DECISION_FUNCTION}
EXPECTED_FAILURES["NuSVC"] = {
    f"check_sample_weight_equivalence_on_{kind}_data": "nu=0.5 is infeasible for its classes, as in scikit-learn"
    for kind in ("dense", "sparse")
}


def gaussian(A, B):
    return rbf_kernel(A, B, gamma=0.5)


def letters_in_common(A, B):
    return [[len(set(a) & set(b)) for b in B] for a in A]


def values(model, points):
    """The decision values, for each pair of classes where there are several."""
    if hasattr(model, "break_ties"):
        model.set_params(decision_function_shape="ovo")
    return getattr(model, "decision_function", model.predict)(points)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", TARGETS)
def test_check_estimator_fails_only_the_listed_checks(name):
    results = check_estimator(getattr(svmlab, name)(), on_fail=None)
    failed = {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"}
    assert len(results) > 40 and failed.keys() == EXPECTED_FAILURES.get(name, {}).keys(), failed


@pytest.mark.filterwarnings("ignore")
def test_nu_svc_passes_those_checks_with_a_feasible_nu():
    with pytest.raises(ValueError, match="nu is infeasible"):
        check_sample_weight_equivalence_on_dense_data("NuSVC", svm.NuSVC())
    check_sample_weight_equivalence_on_dense_data("NuSVC", NuSVC(nu=0.1))


def test_class_weights_that_make_nu_infeasible_multiply_its_c():
    points, labels = blobs(0)
    with pytest.warns(UserWarning, match="largest that works is 0.2"):
        model = NuSVC(nu=0.55, class_weight={1: 9}, tol=1e-9).fit(points, labels)
    C = np.abs(svm.NuSVC(nu=0.55, tol=1e-9).fit(points, labels).dual_coef_).max()
    expected = svm.SVC(C=C, class_weight={1: 9}, tol=1e-9).fit(points, labels)
    np.testing.assert_allclose(model.decision_function(NEW), expected.decision_function(NEW), atol=1e-3)


@pytest.mark.parametrize("kernel", ["rbf", gaussian, "precomputed"])
@pytest.mark.parametrize("name", TARGETS)
def test_weighted_fits_agree_with_scikit_learn(name, kernel):
    training, new = (gaussian(X, X), gaussian(NEW, X)) if kernel == "precomputed" else (X, NEW)
    ours, theirs = (
        getattr(module, name)(kernel=kernel, gamma=0.5, tol=1e-9).fit(training, TARGETS[name], sample_weight=WEIGHTS)
        for module in (svmlab, svm)
    )
    np.testing.assert_allclose(values(ours, new), values(theirs, new), atol=1e-4)
    for attribute in ("support_", "n_support_"):
        np.testing.assert_array_equal(getattr(ours, attribute), getattr(theirs, attribute))
    assert ours.n_features_in_ == training.shape[1]
    assert np.shape(ours.n_iter_) == np.shape(theirs.n_iter_) and np.min(ours.n_iter_) > 0
    twin = pickle.loads(pickle.dumps(ours))
    assert np.array_equal(values(twin, new), values(ours, new)) and np.array_equal(twin.n_iter_, ours.n_iter_)
    assert clone(ours).kernel == kernel
    if name == "OneClassSVM":
        np.testing.assert_allclose(ours.score_samples(new), theirs.score_samples(new), atol=1e-4)
        np.testing.assert_allclose(ours.offset_, theirs.offset_, atol=1e-4)
    else:
        scores = [model.score(new, TARGETS[name], sample_weight=WEIGHTS) for model in (ours, theirs)]
        assert scores[0] == pytest.approx(scores[1], abs=1e-4)


def test_a_search_slices_a_gram_matrix_both_ways():
    ours, theirs = (
        GridSearchCV(kind(kernel="precomputed", tol=1e-6), {"C": [0.1, 10]}, cv=3).fit(gaussian(X, X), y)
        for kind in (SVC, svm.SVC)
    )
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])


@pytest.mark.parametrize(
    "settings",
    [{}, {"multiclass": "ecoc"}, {"solver": "qp"}, {"loss": "squared_hinge"}, {"loss": "deviance"}, {"C": np.inf}],
    ids=str,
)
def test_a_supplied_kernel_gives_the_model_of_the_named_one(settings):
    points, labels = blobs(2, 30, classes=3, apart=3)
    weights = np.arange(30) % 7
    expected = SVC(gamma=0.5, probability=True, tol=1e-8, **settings).fit(points, labels, weights).predict_proba(NEW)
    for kernel, rows, new in (
        (gaussian, points, NEW),
        ("precomputed", gaussian(points, points), gaussian(NEW, points)),
    ):
        model = SVC(kernel=kernel, probability=True, tol=1e-8, warm_start=True, **settings)
        model.fit(rows, labels).fit(rows, labels, weights)
        np.testing.assert_allclose(model.predict_proba(new), expected, atol=1e-5)
        np.testing.assert_allclose(model.predict_log_proba(new), np.log(model.predict_proba(new)))


def test_a_large_gram_matrix_is_certified_and_not_kept():
    points, labels = blobs(0, 600, apart=4)
    gram = gaussian(points, points)
    with warnings.catch_warnings(action="error"):
        model = SVC(kernel="precomputed").fit(gram, labels)
    assert model.duality_gap_ < 1e-4 and len(pickle.dumps(model)) < gram.nbytes / 100
    gram[1, 4] = gram[4, 1] = 3  # outside the sample of 400 rows
    with pytest.warns(UserWarning, match="is indefinite"):
        SVC(kernel="precomputed").fit(gram, labels)


def test_a_kernel_function_takes_any_objects_and_has_searchable_parameters():
    words, kinds = ["cat", "cart", "tact", "dog", "good", "god"], list("cccddd")
    model = pickle.loads(pickle.dumps(SVC(kernel=letters_in_common).fit(words, kinds)))
    expected = svm.SVC(kernel="precomputed", tol=1e-8).fit(letters_in_common(words, words), kinds)
    new = ["act", "do", "toga"]
    np.testing.assert_allclose(
        model.decision_function(new), expected.decision_function(letters_in_common(new, words)), atol=1e-6
    )
    assert cross_val_score(model, words, kinds, cv=3).tolist() == [1, 1, 1]
    search = GridSearchCV(SVR(kernel=RBF()), {"kernel__length_scale": [1e-3, 1.0]}, cv=2)
    with warnings.catch_warnings(action="ignore"):
        assert search.fit(*wave(0)).best_params_ == {"kernel__length_scale": 1.0}


@pytest.mark.parametrize("suffix", [".json", ".model", ".onnx", ".py"])
def test_saving_a_supplied_kernel_is_refused_by_name(suffix, tmp_path):
    for kernel, rows, name in ((gaussian, X, "callable 'gaussian'"), ("precomputed", gaussian(X, X), "precomputed")):
        with pytest.raises(SvmLabError, match=name):
            pickle.loads(pickle.dumps(SVC(kernel=kernel).fit(rows, y))).save(tmp_path / f"m{suffix}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda: SVC(kernel="precomputed").fit(X, y), "square Gram matrix"),
        (lambda: SVC(kernel="precomputed").fit(np.triu(gaussian(X, X)), y), "symmetric"),
        (lambda: SVC(kernel="precomputed").fit(gaussian(X, X), y).predict(X), "each training point"),
        (lambda: SVC(kernel="precomputed", scale="standard").fit(gaussian(X, X), y), "scale needs"),
        (lambda: SVC(kernel=lambda a, b: float((a * b).sum())).fit(X, y), r"has the shape \(\)"),
        (lambda: SVC(kernel=lambda a, b: np.full((len(a), len(b)), np.nan)).fit(X, y), "undefined"),
        (lambda: SVC(kernel=3).fit(X, y), "or a function"),
        (lambda: SVC(decision_function_shape="ovo", multiclass="ovr").fit(X, y), "each pair"),
        (lambda: SVC(decision_function_shape="pairs").fit(X, y), "must be one of"),
        (lambda: SVC(cache_size=0).fit(X, y), "cache_size must be"),
        (lambda: NuSVC(nu=None).fit(X, y), "nu must be"),
        (lambda: NuSVC(nu=0.9).fit(X[:5], [0, 0, 0, 0, 1]), "largest that works is 0.4"),
        (lambda: SVC().fit(pd.DataFrame({"a": [1, pd.NA], "b": 1}, dtype="Int64"), [0, 1]), r"X\[1, 0\] is NaN"),
        (lambda: SVC().fit([[0], [1], [2]], pd.Series(["a", pd.NA, "b"], dtype="string")), r"y\[1\] is missing"),
        (lambda: SVC().fit(X, y).predict([["tall", 1]]), "takes numbers in 'x1'"),
        (lambda: SVC().fit(X, y).predict([[{}, 1]]), "takes numbers in 'x1'"),
        (lambda: SVC().fit(X, y).predict([[np.nan, 1]]), "is NaN"),
    ],
)
def test_bad_input_is_explained(act, words):
    with pytest.raises(SvmLabError, match=words):
        act()


def test_ties_are_broken_as_in_scikit_learn_without_a_new_fit():
    points, labels = blobs(3, classes=4)
    grid = np.mgrid[-3:3:60j, -3:3:60j].reshape(2, -1).T
    ours = SVC(kernel="linear").fit(points, labels)
    by_order = ours.predict(grid)
    theirs = svm.SVC(kernel="linear", break_ties=True, tol=1e-9).fit(points, labels)
    assert np.array_equal(ours.set_params(break_ties=True).predict(grid), theirs.predict(grid))
    np.testing.assert_allclose(ours.decision_function(grid), theirs.decision_function(grid), atol=1e-4)
    assert (by_order != ours.predict(grid)).any()
    np.testing.assert_allclose(ours.coef_, -theirs.coef_, atol=1e-4)  # the manual states this difference


def test_an_unfitted_error_is_both_kinds_even_after_pickling():
    with pytest.raises(NotFittedError) as caught:
        OneClassSVM().score_samples(X)
    twin = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(twin, SvmLabError) and isinstance(twin, NotFittedError) and "not fitted" in str(twin)


def test_everything_runs_without_scikit_learn_and_pandas():
    code = """
import sys
sys.modules.update(sklearn=None, pandas=None)
import svmlab
for kind in (svmlab.SVC, svmlab.NuSVC, svmlab.SVR, svmlab.NuSVR, svmlab.OneClassSVM):
    try:
        kind().predict([[0]])
    except svmlab.SvmLabError:
        print(len(kind().fit([[0], [1]], [[0], [1]]).predict([[None]])))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["1"] * 5


def test_a_random_state_is_drawn_from():
    def weights(state):
        return SVC(kernel="linear", solver="pegasos", max_iter=200, random_state=state).fit(X, y).coef_.tolist()

    shared = np.random.RandomState(1)
    assert weights(np.random.RandomState(1)) == weights(shared) != weights(shared)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_probabilities_survive_cross_validation_on_noise():
    labels = np.random.default_rng(0).permutation(np.repeat([0, 1], [54, 6]))
    probabilities = cross_val_predict(SVC(probability=True), X, labels, cv=3, method="predict_proba")
    assert np.allclose(probabilities.sum(axis=1), 1) and probabilities[:, 1].mean() < 0.3


def test_a_continuous_target_gets_a_warning():
    with pytest.warns(UserWarning, match="looks continuous") as caught:
        SVC().fit(X[:12], X[:12, 0])
    assert {each.filename for each in caught} == {__file__}
    with warnings.catch_warnings(action="error"):
        SVC().fit([[0], [1]], [0.5, 1.5])


def test_names_exist_only_where_the_columns_had_them(tmp_path):
    named = SVC().fit(pd.DataFrame(X, columns=["a", "b"]), y)
    named.save(tmp_path / "m.model")
    loaded = svmlab.load(tmp_path / "m.model")
    assert named.feature_names_in_.tolist() == loaded.feature_names_in_.tolist() == ["a", "b"]
    assert np.array_equal(loaded.n_support_, named.n_support_)
    assert not hasattr(named.fit(X, y), "feature_names_in_")


@pytest.mark.parametrize("kind", [NuSVC, NuSVR, OneClassSVM])
@pytest.mark.parametrize("suffix", [".json", ".model"])
def test_a_saved_model_loads_as_its_own_class(kind, suffix, tmp_path):
    model = kind(nu=0.3, gamma=0.5).fit(X, y)
    model.save(tmp_path / f"m{suffix}")
    assert repr(svmlab.load(tmp_path / f"m{suffix}")) == repr(model)


def test_raw_rows_are_read_as_the_python_export_reads_them(tmp_path):
    colours = np.array(["red", "green", "blue"])[y]
    pd.DataFrame({"size": X[:, 0], "colour": colours, "mass": X[:, 1], "w": WEIGHTS, "label": y}).to_csv(
        tmp_path / "d.csv", index=False
    )
    data = svmlab.read_data(tmp_path / "d.csv", weights="w")
    model = SVC().fit(data)
    assert np.array_equal(model.dual_coef_, SVC().fit(data.X, data.y, WEIGHTS).dual_coef_)
    model.save(tmp_path / "m.py")
    exported = runpy.run_path(str(tmp_path / "m.py"))["decision_function"]
    rows = [[0.5, "red", 1], [None, " Green", "2.5"], ["?", None, np.nan], [pd.NA, pd.NA, "-"]]
    frame = pd.DataFrame({"mass": pd.array([1, None], "Int64"), "colour": ["blue", None], "size": [np.nan, 2], "x": 0})
    for given in (rows, rows[:1], frame, [[np.nan, 0, 1, 0, 2]]):
        np.testing.assert_allclose(model.decision_function(given), exported(given), atol=1e-10)
    with pytest.warns(UserWarning, match="never saw 'pink'") as caught:
        model.predict([[1, "pink", 1]])
    assert caught[0].filename == __file__


@pytest.mark.parametrize("header", ["a,w,b,label", ""])
def test_a_file_is_scored_with_its_own_weights(header, tmp_path):
    np.savetxt(tmp_path / "d.csv", np.c_[X[:, 0], WEIGHTS, X[:, 1], y], delimiter=",", header=header, comments="")
    data = svmlab.read_data(tmp_path / "d.csv", weights=1)
    model = SVC().fit(data)
    with warnings.catch_warnings(action="error" if header else "ignore"):
        assert model.score(data) == model.score(X, y, WEIGHTS) != model.score(X, y)


def test_one_class_says_when_a_measurement_was_read_as_the_target(tmp_path):
    np.savetxt(tmp_path / "d.csv", X, delimiter=",", header="a,b", comments="")
    with pytest.warns(UserWarning, match="'b' is not a feature"):
        OneClassSVM().fit(svmlab.read_data(tmp_path / "d.csv"))
