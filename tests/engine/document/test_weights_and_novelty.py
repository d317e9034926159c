"""Weights and the task Novelty, from a file through the document and back."""

import numpy as np
import pytest
from pytest import approx

import svmlab
from svmlab import SvmLabError
from svmlab.engine.base.task import Task
from svmlab.engine.data.column_roles import assign_roles
from svmlab.engine.data.readers import parse_table
from svmlab.engine.data.roles import Role
from svmlab.engine.document.cells import WEIGHT_COLUMN, whole_column, with_cell
from svmlab.engine.document.columns import target_choices, with_role, with_task, without_weights
from svmlab.engine.document.create import from_dataset, from_example, with_test_set
from svmlab.engine.formats.documents import load_document, save_document
from svmlab.engine.formats.points import write_points
from svmlab.engine.svm.train import train

ROWS = ["1,200,2,no", "2,,1,no", "3,100,0,no", "4,700,3,yes", "5,900,1,yes", "2.5,400,1,yes", "9,650,1,no"]


def written(tmp_path, rows, header="a,b,w,ill"):
    (path := tmp_path / "rows.csv").write_text("\n".join([header, *rows]))
    return path


def imported(path, **options):
    return from_dataset(svmlab.read_data(path, **options), all_columns=True)[0]


def reopened(document, tmp_path):
    save_document(document, tmp_path / "saved.svmlab")
    return load_document(tmp_path / "saved.svmlab")


def test_a_weight_column_counts_as_repeated_rows_down_to_imputation_and_scaling(tmp_path):
    weighted = reopened(imported(written(tmp_path, ROWS), weights="w"), tmp_path)
    repeated = imported(written(tmp_path, [row for row in ROWS for _ in range(int(row.split(",")[2]))]), ignore=["w"])
    assert weighted.features == repeated.features and weighted.settings == repeated.settings
    assert weighted.weights.tolist() == [2, 1, 0, 3, 1, 1, 1] and target_choices(weighted) == ["a", "b", "ill"]
    first, second = (train(each.sample, each.settings).model for each in (weighted, repeated))
    assert first.decision_values(weighted.sample.X) == approx(second.decision_values(weighted.sample.X), abs=1e-6)


@pytest.mark.parametrize(("cell", "named"), [("-1", "-1"), ("", "missing"), ("heavy", "'heavy'"), ("1e60", "1e\\+60")])
def test_a_bad_weight_is_refused_with_its_row(tmp_path, cell, named):
    with pytest.raises(SvmLabError, match=f"row 8 of 'w' is {named}"):
        svmlab.read_data(written(tmp_path, [*ROWS, f"1,1,{cell},no"]), weights="w")


def test_weights_that_cannot_be_meant_are_refused(tmp_path):
    for options, message in (
        ({"weights": "ill", "target": "ill"}, "both the target and the weights"),
        ({"weights": "w", "ignore": ["w"]}, "among the columns to ignore"),
        ({"weights": "mass"}, "no column called 'mass'"),
    ):
        with pytest.raises(SvmLabError, match=message):
            svmlab.read_data(written(tmp_path, ROWS), **options)
    with pytest.raises(SvmLabError, match="Every weight in 'w' is 0"):
        svmlab.read_data(written(tmp_path, ["1,2,0,no", "2,1,0,yes"]), weights=2)
    with pytest.raises(SvmLabError, match="from 0"):
        with_cell(from_example("moons"), 0, WEIGHT_COLUMN, "-2")


def test_a_column_takes_and_gives_up_the_role_weight(tmp_path):
    plain = imported(written(tmp_path, ROWS))
    weighted = with_role(plain, ["w"], Role.WEIGHT)
    assert [feature.name for feature in weighted.features] == ["a", "b"] and weighted.total_weight == 9
    with pytest.raises(SvmLabError, match="row 2 of 'b' is missing"):
        with_role(weighted, ["b"], Role.WEIGHT)
    for changed in (with_role(weighted, ["a"], Role.WEIGHT), without_weights(weighted)):
        assert [(c.name, c.values.sum()) for c in changed.excluded_columns()] == [("w", 9)]
        assert changed.column_names == ["a", "b", "w", "ill"]

    saved = *weighted.columns(), True, (), whole_column(weighted, WEIGHT_COLUMN)
    write_points(tmp_path / "points.csv", *saved)
    assert svmlab.read_data(tmp_path / "points.csv", weights="w").weights.tolist() == weighted.weights.tolist()
    with pytest.raises(SvmLabError, match="no weights"):
        write_points(tmp_path / "points.libsvm", *saved)


def test_weights_follow_their_points_and_vanish_when_all_are_one():
    document, rows = from_example("moons", 6), np.array([1])
    steps = [document := document.with_stepped_weights(rows, heavier) for heavier in (False, False, True, True, True)]
    assert [None if each.weights is None else each.weights[1] for each in steps] == [0.5, 0, 0.5, None, 2]
    assert document.removed(np.array([0])).added(np.zeros((1, 2)), 0).weights.tolist() == [2, 1, 1, 1, 1, 1]
    assert document.removed(rows).weights is None and document.settings == steps[0].settings


@pytest.mark.parametrize("target", ["ill", "a"])
def test_a_table_returns_from_novelty_with_its_target(tmp_path, target):
    path = written(tmp_path, [*ROWS, *(f"{n / 7},{n},1,no" for n in range(12))])
    before = with_test_set(imported(path, target=target), parse_table(path.read_text()), "test")[0]
    novel = reopened(with_role(with_task(before, Task.NOVELTY), ["w"], Role.IGNORED), tmp_path)
    assert train(novel.sample, novel.settings).model.task.is_novelty and len(novel.test_sample().y) == 19
    assert ("ill" in [feature.name for feature in novel.sample.features]) == (target == "a")
    after = with_task(novel, before.settings.task)
    assert (after.target_name, after.settings.nu, after.classes) == (target, None, before.classes)
    assert after.sample.y.tolist() == before.sample.y.tolist() == after.test_sample().y.tolist()


def test_novelty_imports_every_column_but_the_labels():
    def features(text, **options):
        return [column.name for column in assign_roles(parse_table(text), task="novelty", **options).inputs]

    assert features("a,b\n1,2\n2,3") == ["a", "b"] == features("a,class,b\n1,x,2\n2,,3")
    assert features("a,b\n1,2\n2,3", target="b") == ["a"] == features("a\n1\n2")
    document = from_dataset(assign_roles(parse_table("a,b,kind\n1,2,x\n2,3,y"), task="novelty"))[0]
    assert document.columns()[1] is None and with_task(document, Task.CLASSIFY).classes == ("x", "y")
