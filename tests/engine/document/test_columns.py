"""A change of the columns, the task or the target poses a new problem, as an import of the same table would."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

import svmlab
from support import CASES, shared
from svmlab.engine.base.task import Task
from svmlab.engine.data.readers import parse_table
from svmlab.engine.document.columns import (
    TextTargetError,
    describe_changes,
    target_choices,
    with_drawn_columns,
    with_target,
    with_task,
)
from svmlab.engine.document.create import from_example, from_model, with_automatic_gamma, with_test_set
from svmlab.engine.formats.documents import load_document, save_document
from svmlab.engine.formats.importing import ImportOptions, ImportSource, import_table
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.train import train_stepwise

FLOWERS = "a,b,c,kind\n1,5,0.11,x\n2,3,0.52,x\n3,9,0.23,y\n4,1,0.94,y\n6,2,0.35,z\n"


def as_text(names, *columns):
    return "\n".join([",".join(names), *(",".join(map(repr, row)) for row in np.column_stack(columns).tolist())])


def imported(content, **choices):
    return run_to_completion(import_table(ImportSource(content), ImportOptions(**choices))).document


def model_of(document):
    return run_to_completion(train_stepwise(document.sample, document.settings.changed(tol=1e-8))).model


@pytest.fixture(scope="module")
def cancer():
    X, y = load_breast_cancer(return_X_y=True)
    text = as_text([*(f"f{j}" for j in range(30)), "benign"], X[::2], y[::2])
    return imported(text, horizontal="f0", vertical="f1"), X, y


@pytest.mark.parametrize(("axes", "everything", "columns"), [((0, 1), True, range(30)), ((3, 4), False, [3, 4])])
def test_new_columns_get_their_own_scaling_and_gamma(cancer, axes, everything, columns):
    document, X, y = cancer
    assert document.settings.scale == "none"
    changed, X = with_drawn_columns(document, axes, everything), X[:, columns]
    gamma = changed.settings.gamma
    assert changed.settings.scale == "standard" and gamma == pytest.approx(1 / len(columns), rel=2e-3)
    reference = make_pipeline(StandardScaler(), SVC(gamma=gamma, tol=1e-8)).fit(X[::2], y[::2])
    f = model_of(changed).decision_values(np.ascontiguousarray(X[1::2]))[:, 0]
    np.testing.assert_allclose(f, reference.decision_function(X[1::2]), atol=1e-4)
    assert np.mean((f > 0) == y[1::2]) > 0.85
    assert with_drawn_columns(changed, (0, 1), False).settings == document.settings


def test_what_the_user_typed_stays_until_auto_and_through_a_file(cancer, tmp_path):
    save_document(cancer[0].with_settings(gamma=0.2, scale="minmax"), tmp_path / "typed.svmlab")
    typed = load_document(tmp_path / "typed.svmlab")
    changed = with_drawn_columns(typed, (0, 1), True)
    assert (changed.settings.gamma, changed.settings.scale) == (0.2, "minmax")
    X = cancer[1][::2]
    expected = 1 / (2 * X / np.ptp(X, axis=0)).var(axis=0).sum()
    automatic = with_drawn_columns(with_automatic_gamma(typed), (0, 1), True)
    assert automatic.settings.gamma == pytest.approx(expected, rel=5e-3)


def test_the_same_columns_on_other_axes_are_the_same_problem(cancer):
    edited = cancer[0].removed(np.arange(100))
    assert with_drawn_columns(edited, (1, 0), False).settings == edited.settings


def test_drawn_points_regress_on_the_vertical_position_with_gamma_for_one_column():
    document = with_task(from_example("moons"), Task.REGRESS)
    assert document.target_name == "x2"
    assert document.settings.gamma == pytest.approx(1 / document.points[:, 0].var(), rel=5e-3)
    assert with_task(from_example("moons", gamma=3.0), Task.REGRESS).settings.gamma == 3


def test_a_change_of_task_keeps_the_target_and_the_test_set():
    random = np.random.default_rng(0)
    X = random.normal(size=(60, 3)) * [1, 50, 2]
    grade = np.clip(np.rint(5 + X[:, 0] + X[:, 1] / 50), 3, 7)
    text = as_text(["a", "b", "c", "grade"], X, grade)
    document = imported(text, task="classify", all_columns=True)
    document = with_test_set(document, parse_table(text), "test")[0]
    regression = with_task(document, Task.REGRESS)
    assert regression.target_name == "grade"
    assert regression.settings == imported(text, task="regress", all_columns=True).settings
    np.testing.assert_array_equal(regression.test_sample().y, grade)
    settings = regression.settings
    svr = SVR(C=settings.C, epsilon=settings.epsilon, gamma=settings.gamma, tol=1e-8)
    reference = make_pipeline(StandardScaler(), svr).fit(X, grade)
    np.testing.assert_allclose(model_of(regression).decision_values(X)[:, 0], reference.predict(X), atol=1e-4)

    back = with_task(regression, Task.CLASSIFY)
    assert (back.target, back.classes, back.settings) == ("grade", document.classes, document.settings)
    np.testing.assert_array_equal(back.sample.X, X)
    np.testing.assert_array_equal(back.labels, document.labels)
    np.testing.assert_array_equal(back.test.labels, document.labels)


def test_wine_quality_stays_the_target():
    path = shared("wild/winequality-red.csv")
    document = with_task(imported(path, task=Task.CLASSIFY), Task.REGRESS)
    assert document.sample.target == "quality"
    np.testing.assert_array_equal(document.sample.y, np.loadtxt(path, delimiter=_delimiter(path), skiprows=1)[:, -1])
    with pytest.raises(svmlab.SvmLabError, match="shows the target"):
        with_drawn_columns(document, (0, 1), False)


def _delimiter(path):
    return ";" if ";" in path.read_text() else ","


def test_another_target_loses_no_column():
    document = imported(FLOWERS)
    with pytest.raises(TextTargetError):
        with_task(document, Task.REGRESS)
    regression = with_target(document, "c", Task.REGRESS)
    assert regression.sample.y.tolist() == [0.11, 0.52, 0.23, 0.94, 0.35]
    assert target_choices(regression.added(np.ones((1, 2)), 1)) == ["a", "b", "c", "kind"]
    back = with_target(regression, "kind")
    assert (back.settings.task, back.classes, back.features) == ("classify", document.classes, document.features)
    np.testing.assert_array_equal(back.values, document.values)
    np.testing.assert_array_equal(back.labels, document.labels)


def test_a_column_that_cannot_be_the_target_is_refused():
    with pytest.raises(svmlab.SvmLabError, match="1 missing value"):
        with_target(imported(FLOWERS.replace("0.52", "")), "c")
    continuous = imported(as_text("abc", np.random.default_rng(0).normal(size=(30, 3))))
    with pytest.raises(svmlab.SvmLabError, match="continuous"):
        with_task(continuous, Task.CLASSIFY)


@pytest.mark.parametrize("task", [Task.CLASSIFY, Task.REGRESS])
def test_test_rows_that_lack_another_target_come_back_with_their_own(task, tmp_path):
    test = parse_table("a,b,c,kind\n1,,0.1,x\n2,3,0.5,y\n3,,0.2,z\n")
    document = with_test_set(imported(FLOWERS), test, "test.csv")[0]
    changed = with_target(document, "b", task)
    assert changed.test_sample().X[:, 0].tolist() == [2]
    assert "Left out 2 test rows with no known value of the target." in describe_changes(document, changed)
    save_document(changed, tmp_path / "changed.svmlab")
    back = with_target(load_document(tmp_path / "changed.svmlab"), "kind").test_sample()
    assert (back.X[:, 0].tolist(), back.y.tolist()) == ([1, 2, 3], [0, 1, 2])


def test_a_change_of_task_names_the_columns_that_are_now_trained_on():
    document = with_drawn_columns(imported("a,b,c,y\n1,5,7,0\n2,3,1,0\n3,9,2,1\n4,1,8,1\n", target="y"), (0, 2), False)
    regression = with_task(document, Task.REGRESS)
    assert "The model is trained on 'a' and 'b'." in describe_changes(regression, with_task(regression, Task.CLASSIFY))


def test_the_targets_that_are_made_up_for_a_saved_regression_say_so_after_retraining_too():
    data = svmlab.read_data(CASES / "faults" / "svr_large_target.csv")
    retrained = from_model(svmlab.SVR(C=1e4).fit(data)._model).with_loaded(None)
    assert retrained.target_name == retrained.columns()[1].name == "price (reconstructed)"
    assert with_test_set(retrained, data.table, "test.csv")[0].test_sample().y.tolist() == data.y.tolist()
