"""Columns have roles and types, at import and later, and nothing is lost by changing them."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import svmlab
from svmlab.engine.base.task import Task
from svmlab.engine.data.readers import parse_table
from svmlab.engine.data.roles import Role
from svmlab.engine.document.columns import (
    describe_changes,
    summarise_columns,
    with_drawn_columns,
    with_role,
    with_target,
    with_task,
    with_type_of,
)
from svmlab.engine.document.create import from_model, from_points, with_test_set
from svmlab.engine.formats.documents import load_document, save_document
from svmlab.engine.formats.importing import ImportOptions, ImportSource, import_table
from svmlab.engine.formats.points import write_points
from svmlab.engine.formats.predictions import predict_table
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.train import train

PATIENTS = """id,ward,age,dose,grade,sex,seen,ill
007,010,31,1.50,1,f,2024-01-01,no
12345678901234567890,020,45,,2,m,2024-01-02,no
1e3,010,52,2.25,3,f,2024-01-03,yes
NA,030,66,3.10,2,m,2024-01-04,yes
-5,020,38,0.70,10,m,2024-01-05,no
6,030,71,2.90,3,f,2024-01-06,yes
"""
IDS = ["007", "12345678901234567890", "1e3", "NA", "-5", "6"]


def imported(text=PATIENTS, **choices):
    result = run_to_completion(import_table(ImportSource(text), ImportOptions(all_columns=True, **choices)))
    assert not result.problem
    return result.document


def roles(document):
    return {column.name: column.role.role for column in summarise_columns(document)}


def texts(document):
    return {column.name: column.texts() for column in document.excluded_columns()}


def reopened(document, tmp_path):
    save_document(document, tmp_path / "d.svmlab")
    return load_document(tmp_path / "d.svmlab")


def test_ids_and_dates_are_kept_with_their_exact_text_through_edits_and_files(tmp_path):
    document = imported()
    assert list(roles(document).values()) == ["id", *["feature"] * 5, "ignored", "target"]
    assert texts(document)["id"] == IDS
    edited = reopened(document.removed(np.array([1, 5])).added(np.ones((1, 2)), 0), tmp_path)
    assert texts(edited)["id"] == ["007", "1e3", "NA", "-5", ""]  # the new row does not inherit the last one's
    assert b"1234567890123456" not in (tmp_path / "d.svmlab").read_bytes()
    write_points(tmp_path / "p.csv", *document.columns(), True, document.excluded_columns())
    assert [line.split(",")[0] for line in (tmp_path / "p.csv").read_text().splitlines()] == ["id", *IDS]


def test_a_feature_that_becomes_an_id_later_has_its_leading_zeros(tmp_path):
    document = reopened(imported(), tmp_path).moved(np.array([0]), np.array([[15.0, 16.0]]))
    assert texts(with_role(document, ["ward"], Role.ID))["ward"][1:] == ["020", "010", "030", "020", "030"]
    drawn = with_drawn_columns(document, (0, 1), True).moved(np.array([0]), np.array([[15.0, 16.0]]))
    assert texts(with_role(drawn, ["ward"], Role.ID))["ward"][:2] == ["15", "020"]


def test_ignoring_later_equals_ignoring_at_import_and_can_be_taken_back(tmp_path):
    document = with_test_set(imported(), parse_table(PATIENTS), "test")[0]
    later, at_once = (
        with_role(document, ["dose", "sex"], Role.IGNORED),
        imported(roles={3: Role.IGNORED, 5: Role.IGNORED}),
    )
    assert (later.features, later.settings, roles(later)) == (at_once.features, at_once.settings, roles(at_once))
    np.testing.assert_array_equal(later.sample.X, at_once.sample.X)
    assert "The model is trained on 3 features." in describe_changes(document, later)
    back = with_role(reopened(later, tmp_path), ["dose", "sex"], Role.FEATURE)
    assert (back.features, back.settings) == (document.features, document.settings)
    np.testing.assert_array_equal(back.values, document.values)
    np.testing.assert_array_equal(back.test.values, document.test.values)


def test_a_test_set_that_lacks_a_new_feature_is_removed_and_not_imputed():
    narrow = parse_table("ward,age,grade,sex,ill\n10,30,1,f,no\n20,60,2,m,yes\n")
    document = with_test_set(imported(roles={3: Role.IGNORED}), narrow, "test")[0]
    changed = with_role(document, ["dose"], Role.FEATURE)
    assert changed.test is None and "no usable values of 'dose'" in describe_changes(document, changed)[-1]


def test_numbers_as_categories_agree_with_scikit_learn_and_predict_a_new_file():
    document = with_role(imported(), ["ward", "dose", "sex"], Role.IGNORED)
    changed = with_type_of(document, ["grade"], True)
    assert changed.features[1].levels == ("1", "2", "3", "10") and changed.on_line and changed.is_slice
    assert changed.features == imported(roles=dict.fromkeys((1, 3, 5), Role.IGNORED), categorical={4: True}).features
    model = train(changed.sample, changed.settings.changed(tol=1e-9)).model
    encoder = make_column_transformer(("passthrough", [0]), (OneHotEncoder(sparse_output=False), [1]))
    reference = make_pipeline(encoder, StandardScaler(), SVC(gamma=changed.settings.gamma, tol=1e-9))
    reference.fit(document.values, document.labels)
    found = run_to_completion(predict_table(model, parse_table("grade,age\n10,40\n2,70\n")))
    np.testing.assert_allclose(found.values[:, 0], reference.decision_function([[40, 10], [70, 2]]), atol=1e-6)
    np.testing.assert_array_equal(with_type_of(changed, ["grade"], False).values, document.values)


def test_impossible_roles_are_refused():
    document = imported()
    for change, cause in (
        (lambda: with_role(document, ["ill"], Role.IGNORED), "needs one target"),
        (lambda: with_role(document, ["ward", "age", "dose", "grade", "sex"], Role.ID), "At least one"),
        (lambda: with_type_of(document, ["sex"], False), "holds text, such as 'f'"),
        (lambda: with_type_of(document, ["ill"], False), "holds text"),
        (lambda: with_role(document, ["weight"], Role.ID), "no column called 'weight'"),
    ):
        with pytest.raises(svmlab.SvmLabError, match=cause):
            change()


def test_typed_weights_and_the_threshold_outlive_other_features_but_not_another_target(tmp_path):
    document = reopened(imported().with_settings(class_weight={"yes": 3}, threshold=0.2), tmp_path)
    changed = with_role(document, ["age"], Role.IGNORED)
    assert changed.has_typed_weights and dict(changed.settings.class_weight) == {"no": 1, "yes": 3}
    assert changed.settings.threshold == 0.2 and not changed.with_settings(class_weight="balanced").has_typed_weights
    other = with_target(changed, "sex")
    assert (other.has_typed_weights, other.settings.threshold, roles(other)["ill"]) == (False, 0, "feature")


def test_the_textbook_example_on_one_feature(tmp_path):
    line = with_drawn_columns(
        from_points(kernel="poly", degree=2, gamma=1.0, coef0=1.0, hard_margin=True), (0, 0), False
    )
    line = line.added(np.array([[-2, 5.0], [2, -1]]), 1).added(np.array([[-1, 3.0], [0, 0]]), 0)
    line = reopened(line.moved(np.array([3]), np.array([[1, 9.0]])), tmp_path)
    assert line.points.tolist() == [[-2, 0], [2, 0], [-1, 0], [1, 0]] and [c.name for c in line.columns()[0]] == ["x1"]
    model, x = train(line.sample, line.settings.changed(tol=1e-9)).model, np.array([0, 0.5, 3])
    f = model.decision_values(line.inputs_at(np.column_stack([x, x])))[:, 0]
    np.testing.assert_allclose(f, (2 * x**2 - 5) / 3, atol=1e-6)
    assert from_model(model).on_line and with_task(line, Task.REGRESS).axes == (0, 1)


@pytest.mark.parametrize(
    ("text", "width", "levels"),
    [
        ("x,label\n-2,a\n-1,b\n1,b\n2,a\n", 1, None),
        ("kind,x,label\nu,-2,a\nv,-1,b\nu,1,b\nv,2,a\n", 3, None),
        ("kind,size,label\nu,s,a\nv,s,b\nv,l,b\nu,l,a\n", 4, ("u", "v")),
        ("kind,size,price\nu,s,1.5\nv,s,2.5\nv,l,4.5\nu,l,3.5\n", 4, ("u", "v")),
    ],
)
def test_a_table_with_fewer_than_two_numeric_features_opens_on_all_of_them(text, width, levels, tmp_path):
    document = reopened(run_to_completion(import_table(ImportSource(text), ImportOptions())).document, tmp_path)
    assert (document.sample.X.shape, document.axis_levels) == ((4, width), levels)
    assert document.added(np.array([[0.8, 1]]), 0).points[-1, 0] == (1 if levels else 0.8)
    loaded = from_model(train(document.sample, document.settings).model)
    assert reopened(loaded, tmp_path).sample.X.shape[1] == width


def test_the_slice_passes_through_a_row_until_it_is_deleted(tmp_path):
    document = reopened(imported().with_slice_row(2), tmp_path)
    np.testing.assert_array_equal(document.inputs_at(document.points[[2]]), document.sample.X[[2]])
    assert document.removed(np.array([0])).slice_row == 1 and document.removed(np.array([2])).slice_id is None
    gap = document.with_slice_row(1)  # whose missing dose is imputed
    np.testing.assert_array_equal(gap.inputs_at(gap.points[[1]]), gap.sample.X[[1]])


def test_predictions_keep_exact_ids_and_empty_rows_and_run_no_formula():
    document = imported()
    model = train(document.sample, document.settings.changed(C=100.0)).model
    lines = PATIENTS.replace("ill", "prediction").replace("2024-01-01", "=1+1").splitlines()
    table = parse_table("\n".join([*lines[:3], ",,,,,,,", *lines[3:]]))
    found = run_to_completion(predict_table(model, table))
    rows = [line.split(",") for line in found.csv(table.columns).splitlines()]
    assert rows[0][-2:] == ["prediction_input", "prediction"] and rows.pop(3) == [""] * 9
    assert [row[0] for row in rows[1:]] == IDS and (rows[1][3], rows[1][6]) == ("1.50", "'=1+1")
    assert [row[-1] for row in rows[1:]] == [row[-2] for row in rows[1:]]
