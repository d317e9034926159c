"""The model of each loss, against a reference that shares no code with it."""

import json
import runpy
import warnings

import numpy as np
import pytest
from consumers import around, assert_same, blobs, by_libsvm, by_loading, by_onnxruntime, fit_of
from scipy.optimize import minimize, minimize_scalar
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Perceptron, Ridge
from sklearn.metrics.pairwise import rbf_kernel

import svmlab
from support import case
from svmlab import SVC, SVR, SvmLabError
from svmlab.cli import main
from svmlab.engine.base.task import Task
from svmlab.engine.data.training_set import TrainingSet
from svmlab.engine.losses import LOSSES
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.calibration import calibrate
from svmlab.engine.svm.model import NoticeKind
from svmlab.engine.svm.settings import Settings
from svmlab.engine.svm.train import train, train_stepwise

FORMULAS = {
    "deviance": lambda y, f: np.log(1 + np.exp(-2 * y * f)),
    "exponential": lambda y, f: np.exp(-y * f),
    "squared": lambda y, f: (y - f) ** 2,
}
OTHERS = [*FORMULAS, "perceptron"]
unsettled = pytest.mark.filterwarnings("ignore:The perceptron still")


@pytest.mark.parametrize("name", FORMULAS)
def test_a_smooth_loss_has_its_derivatives_and_its_conjugate(name):
    loss, formula = LOSSES[name], FORMULAS[name]
    y, f, h = np.array([1.0, -1, 1, -1]), np.array([-1.5, 0.3, 2.0, -0.7]), 1e-4
    first, second = loss.smooth.derivatives(y, f)
    np.testing.assert_allclose(loss.forms[Task.CLASSIFY].value(y, f, 0.0), formula(y, f))
    np.testing.assert_allclose(first, (formula(y, f + h) - formula(y, f - h)) / (2 * h), rtol=1e-6)
    np.testing.assert_allclose(second, (formula(y, f + h) - 2 * formula(y, f) + formula(y, f - h)) / h**2, rtol=1e-5)
    least = [minimize_scalar(lambda v, s=s, u=u: formula(s, v) + u * v).fun for s, u in zip(y, -first, strict=True)]
    np.testing.assert_allclose(loss.smooth.dual(y, -first), least, atol=1e-9)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("name", FORMULAS)
def test_a_general_optimiser_finds_the_same_minimum(name, kernel, bias):
    X, labels = blobs(2, rows=24)
    y, cost = 2.0 * labels - 1, np.where(labels == 0, 6.0, 2.0)
    values, vectors = np.linalg.eigh(rbf_kernel(X, gamma=0.4))
    features = X if kernel == "linear" else vectors * np.sqrt(values.clip(0))

    def f(v):
        return features @ v[:-1] + bias * v[-1]

    best = minimize(
        lambda v: v[:-1] @ v[:-1] / 2 + cost @ FORMULAS[name](y, f(v)), np.zeros(features.shape[1] + 1), jac="3-point"
    )
    settings = {"kernel": kernel, "gamma": 0.4, "C": 2, "loss": name, "fit_intercept": bias, "class_weight": {0: 3}}
    model = SVC(**settings).fit(X, labels)
    np.testing.assert_allclose(model.decision_function(X), f(best.x), atol=1e-4)
    assert model.objective_ == pytest.approx(best.fun, rel=1e-9)
    assert model.converged_ and model.duality_gap_ < 1e-10 and len(model.support_) == 24

    with warnings.catch_warnings(action="ignore"):
        early = SVC(**settings, max_iter=1).fit(X, labels)
    assert early.duality_gap_ >= 1 - best.fun / early.objective_ - 1e-9
    assert early.converged_ == (name == "squared")


@pytest.mark.parametrize("classes", [0, 2])
def test_the_squared_loss_solves_the_bordered_system(classes):
    X, y = blobs(classes, rows=600)  # several blocks of the factorisation
    bordered = np.block([[rbf_kernel(X, gamma=0.5) + np.eye(600) / 6, np.ones((600, 1))], [np.ones(600), 0]])
    *coef, bias = np.linalg.solve(bordered, np.append(2 * y - 1 if classes else y, 0))
    model = (SVC if classes else SVR)(loss="squared", gamma=0.5, C=3).fit(X, y)
    np.testing.assert_allclose(model.dual_coef_[0], np.array(coef)[model.support_], atol=1e-9)
    assert model.intercept_[0] == pytest.approx(bias)


def test_the_squared_loss_is_ridge_regression_and_fishers_discriminant():
    X, y = blobs(0)
    ours = SVR(loss="squared", gamma=0.5, C=4, fit_intercept=False).fit(X, y)
    theirs = KernelRidge(alpha=1 / 8, kernel="rbf", gamma=0.5).fit(X, y)
    np.testing.assert_allclose(ours.predict(around(X)), theirs.predict(around(X)), atol=1e-10)
    for rows, width, offset in ((5000, 3, 1e9), (20, 50, 0)):
        X, y = blobs(0, rows, width)
        ours = SVR(loss="squared", kernel="linear", C=4).fit(X, y + offset)
        np.testing.assert_allclose(ours.coef_[0], Ridge(alpha=1 / 8).fit(X, y).coef_, atol=1e-7)
        assert ours.converged_
    X, y = blobs(2, rows=61)
    w, fisher = (
        SVC(loss="squared", kernel="linear", C=1e8).fit(X, y).coef_,
        LinearDiscriminantAnalysis().fit(X, y).coef_,
    )
    np.testing.assert_allclose(w / np.linalg.norm(w), fisher / np.linalg.norm(fisher), atol=1e-7)


@pytest.mark.parametrize("rows", [6, 4000])
@pytest.mark.parametrize("probability", [False, True])
def test_the_deviance_is_logistic_regression_with_its_own_probabilities(rows, probability):
    X, y = blobs(2, rows, width=3)
    ours = SVC(loss="deviance", kernel="linear", C=0.7, probability=probability).fit(X, y)
    theirs = LogisticRegression(C=2.8, solver="newton-cholesky", tol=1e-12).fit(X, y)
    np.testing.assert_allclose(2 * ours.coef_, theirs.coef_, atol=1e-7)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-7)


def test_platt_takes_over_where_no_machine_gives_the_odds_of_a_pair():
    assert fit_of(*blobs(3), loss="deviance").model.sigmoids.tolist() == [[-2, 0]] * 3
    rest = fit_of(*blobs(3), loss="deviance", multiclass="ovr")
    assert rest.model.sigmoids is None and run_to_completion(calibrate(rest)).held_out.shape == (60, 3)
    assert run_to_completion(calibrate(fit_of(*blobs(2), loss="deviance"), platt=True)).model.sigmoids[0, 0] != -2


def test_the_perceptron_takes_the_textbook_steps():
    X, labels = blobs(2, rows=30)
    order, y, gram = np.random.default_rng(0).permutation(30), 2 * labels - 1, rbf_kernel(X, gamma=2)
    coef, rounds, clean = np.zeros(30), 0, False
    while not clean:
        rounds, clean = rounds + 1, True
        for i in order:
            if y[i] * (gram[i] + 1) @ coef <= 0:
                coef[i], clean = coef[i] + y[i], False
    fit = fit_of(X, labels, loss="perceptron", gamma=2, C=123)
    assert np.array_equal(fit.binary_fits[0].solution.coef, coef) and fit.model.bias[0] == coef.sum()
    assert fit.model.outcome.converged and fit.model.outcome.iterations == rounds > 2
    assert np.isnan(fit.model.outcome.gap)

    labels = X @ [1, -0.5] > 0
    ours = SVC(loss="perceptron", kernel="linear", fit_intercept=False).fit(X, labels)
    theirs = Perceptron(fit_intercept=False, shuffle=False, tol=None).fit(X[order], labels[order])
    np.testing.assert_allclose(ours.coef_, theirs.coef_)


@pytest.mark.parametrize("rows", [100, 6000])
def test_on_overlapping_classes_the_perceptron_keeps_its_best_try(rows):
    X, y = blobs(2, rows)
    y[:10] = 1 - y[:10]
    with pytest.warns(UserWarning, match="still makes mistakes after 50 rounds"):
        model = SVC(loss="perceptron", kernel="linear", max_iter=50).fit(X, y)
    assert not model.converged_ and model.score(X, y) > LogisticRegression().fit(X, y).score(X, y) - 0.01


@pytest.mark.parametrize("strategy", ["ovo", "ovr", "ecoc"])
@pytest.mark.parametrize("name", OTHERS)
def test_each_machine_of_several_is_the_two_class_one(name, strategy):
    X, y = blobs(3)
    model = fit_of(X, y, loss=name, multiclass=strategy, gamma=0.5).model
    sides = model.code[1][y]
    alone = fit_of(X[sides != 0], sides[sides != 0], loss=name, gamma=0.5).model
    np.testing.assert_allclose(model.decision_values(X)[:, 1], alone.decision_values(X)[:, 0], atol=1e-10)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_warm_start_saves_steps_and_changes_nothing(kernel):
    X, y = blobs(2, 80)
    before, sample = fit_of(X, y, loss="deviance", kernel=kernel, C=50), TrainingSet.of(X[1:], y[1:], Task.CLASSIFY)
    for loss in LOSSES:
        settings = before.model.settings.changed(loss=loss, tol=1e-8)
        warm, cold = train(sample, settings, before), train(sample, settings)
        np.testing.assert_allclose(warm.decision_values, cold.decision_values, atol=1e-6)
        assert loss != "deviance" or warm.model.outcome.iterations < cold.model.outcome.iterations


@pytest.mark.parametrize("name", FORMULAS)
def test_hard_cases_are_proved_or_said_not_to_be(name):
    for data in ("huge_scale", "tiny_scale", "offset_linear", "duplicate_opposite", "overlap40_pixels"):
        for kernel in ("linear", "rbf"):
            assert fit_of(*case(data), loss=name, kernel=kernel, C=1e6).model.outcome.gap < 1e-6
    outcome = fit_of(*case("overlap40"), loss=name, kernel="poly", C=1e30).model.outcome
    assert not outcome.converged and "lower C" in outcome.notice(NoticeKind.UNCONVERGED).text


def test_a_large_fit_yields_before_its_first_step_ends():
    work = train_stepwise(TrainingSet.of(*blobs(2, 3000), Task.CLASSIFY), Settings(loss="deviance"))
    assert [next(work).preview().binary_fits[0].solution.iterations for _ in range(15)] == [0] * 15


@pytest.mark.parametrize(
    ("model", "data", "reason"),
    [
        (SVR(loss="deviance"), blobs(0), "use the loss hinge or squared"),
        (SVC(loss="squared", C=float("inf")), blobs(2), "finite C"),
        (SVC(loss="squared", solver="smo"), blobs(2), "use the solver auto"),
        (SVC(loss="perceptron", solver="pegasos"), blobs(2), "takes only the hinge"),
        (SVC(loss="exponential"), blobs(2, 3001), "at most 3,000 points"),
        (SVC(loss="perceptron"), blobs(2, 3001), "at most 3,000 points"),
        (SVC(loss="deviance", kernel="rbf - linear"), blobs(2), "indefinite"),
        (SVC(loss="log"), blobs(2), "one of 'hinge', 'perceptron', 'deviance', 'exponential', 'squared'"),
    ],
)
def test_refusals_name_the_remedy(model, data, reason):
    with pytest.raises(SvmLabError, match=reason):
        model.fit(*data)


def test_the_setting_that_is_not_named_gives_way():
    logistic = Settings(solver="smo", hard_margin=True).changed(loss="deviance")
    assert logistic == Settings(loss="deviance")
    for change in ({"task": "regress"}, {"solver": "qp"}, {"hard_margin": True}):
        assert logistic.changed(**change) == Settings(**change)
    assert Settings(loss="squared").changed(task=Task.REGRESS, solver="auto").loss == "squared"


@unsettled
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", OTHERS)
def test_exports_predict_the_same(name, classes, tmp_path):
    X, y = blobs(classes)
    estimator, model = SVC(loss=name).fit(X, y), fit_of(X, y, loss=name).model
    for suffix, consumer in ((".json", by_loading), (".onnx", by_onnxruntime), (".model", by_libsvm)):
        estimator.save(path := tmp_path / f"m{suffix}")
        if (suffix, name) == (".model", "deviance"):  # LIBSVM then predicts by its rough coupling
            consumer = by_loading
        assert_same(consumer(path, around(X)), model, around(X), 1e-9)
    estimator.save(tmp_path / "m.py")
    assert (
        runpy.run_path(str(tmp_path / "m.py"))["predict"](around(X)).tolist() == estimator.predict(around(X)).tolist()
    )
    assert svmlab.load(tmp_path / "m.json").loss == svmlab.load(tmp_path / "m.model").loss == name


def test_the_command_line(tmp_path, capsys):
    X, y = blobs(2)
    data, saved = str(tmp_path / "d.csv"), str(tmp_path / "m.json")
    np.savetxt(data, np.column_stack([X, y]), delimiter=",", header="a,b,label", comments="")
    assert main(["train", data, "--loss", "deviance", "--json", "-o", saved]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["loss"] == "deviance" and report["dual_objective"] == pytest.approx(-report["objective"])
    assert main(["predict", saved, data, "--probability"]) == 0
    assert "probability_1" in capsys.readouterr().out
    assert main(["train", data, "--loss", "perceptron", "--gamma", "5"]) == 0
    text = capsys.readouterr().out
    assert "Separated" in text and "Support vectors" not in text and "C =" not in text
    assert main(["train", data, "--loss", "squared", "--hard-margin"]) == 2
    assert "finite C" in capsys.readouterr().err
