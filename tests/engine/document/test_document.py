import copy
import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from scipy import stats

import svmlab
from support import TESTS
from svmlab.engine.data.column_roles import assign_roles
from svmlab.engine.data.generators import GENERATORS, ExampleOrigin
from svmlab.engine.data.readers import parse_table
from svmlab.engine.document.create import from_dataset, from_example, from_model, from_points, with_test_set
from svmlab.engine.formats.documents import load_document, save_document, to_stored_document
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.builder import SceneBuilder, SceneRequest
from svmlab.engine.scene.field import Viewport
from svmlab.engine.svm.train import train

TABLE = 'size,colour,mass,label\n1.5,red,900,"=1+1"\n2.5,blue,NA,b\n0.5,red,700,"=1+1"\n3.5,,1500,b\n2.25,blue,1200,c\n'
FROZEN = TESTS / "frozen" / "documents"


def rich_document():
    document, _ = from_dataset(assign_roles(parse_table(TABLE)), all_columns=True, class_weight="balanced")
    return with_test_set(document, parse_table("mass,size,colour,label\n800,1,green,b\n1000,2,red,z\n"), "more.csv")[0]


@pytest.mark.parametrize(
    "document",
    [rich_document(), from_points(), from_example("sinc", kernel="rbf + 0.1*linear").removed(np.array([0, 5]))],
)
def test_a_document_comes_back_to_the_last_digit(document, tmp_path):
    save_document(document, tmp_path / "a.svmlab")
    again = load_document(tmp_path / "a.svmlab")
    assert msgspec.json.encode(to_stored_document(again)) == msgspec.json.encode(to_stored_document(document))
    np.testing.assert_array_equal(again.values, document.values)
    assert again.settings == document.settings


@pytest.mark.parametrize("name", ["table-1", "regression-1"])
def test_frozen_documents_still_open_and_train_the_same(name):
    document = load_document(FROZEN / f"{name}.svmlab")
    expected = json.loads((FROZEN / "expected.json").read_text())[name]
    np.testing.assert_allclose(train(document.sample, document.settings).decision_values, expected, atol=1e-5)


def test_a_mutated_document_opens_and_draws_or_is_refused(tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "a.svmlab"
    oddities = [None, -1, 0, 1, 2**70, 1e308, -0.5, "", "rbf", "regress", [], {}, [[]], True]
    opened = 0
    for trial in range(400):
        tree = json.loads((FROZEN / ("table-1.svmlab", "regression-1.svmlab")[trial % 2]).read_text())
        node = tree
        while True:
            key = list(node)[random.integers(len(node))] if isinstance(node, dict) else random.integers(len(node))
            if not (isinstance(node[key], dict | list) and node[key] and random.random() < 0.8):
                break
            node = node[key]
        node[key] = oddities[random.integers(len(oddities))]
        path.write_text(json.dumps(tree))
        try:
            document = load_document(path)
        except svmlab.SvmLabError:
            continue
        scene = run_to_completion(
            SceneBuilder().build_calibrated(SceneRequest(document, Viewport(width=40, height=30)))
        )
        assert scene.fit is not None or scene.message
        opened += 1
    assert 20 < opened < 300


def test_edits_never_change_the_problem_s_settings():
    document = from_example("imbalanced").with_settings(scale="standard", gamma="scale", class_weight="balanced")
    edited = document.added(np.array([[50.0, 9.0]]), 1).moved(np.array([3]), np.array([[-40.0, 2.0]]))
    assert edited.settings == document.settings and edited.scaling is document.scaling
    assert dict(document.settings.class_weight) == pytest.approx({"A": 160 / 288, "B": 5.0})
    assert dict(edited.renamed(1, "rare").settings.class_weight)["rare"] == pytest.approx(5.0)
    assert edited.removed(np.array([0])).rows_of(edited.ids[:3]).tolist() == [-1, 0, 1]


@pytest.mark.parametrize("strategy", ["ovo", "ovr", "ecoc"])
def test_a_saved_model_s_vectors_get_their_true_classes(strategy):
    document = from_example("eight", noise=0.5, multiclass=strategy)
    model = train(document.sample, document.settings).model
    shown = from_model(model)
    assert shown.labels.tolist() == document.labels[model.support].tolist()
    assert shown.loaded is model and replace(shown).loaded is None


@pytest.mark.parametrize("name", GENERATORS)
def test_generators_are_seeded_and_their_posteriors_come_true(name):
    origin = ExampleOrigin(name, 50, GENERATORS[name].noise, 3)
    np.testing.assert_array_equal(origin.points()[0], origin.points()[0])
    assert not np.array_equal(origin.points()[0], origin.draw_independent(50)[0])
    X, labels = ExampleOrigin(name, 4, 0.7).draw_independent(4000)
    if (chances := ExampleOrigin(name, 4, 0.7).posterior(X)) is not None:
        likeliest = chances.max(axis=1)
        surprise = (chances.argmax(axis=1) == labels).sum() - likeliest.sum()
        assert abs(surprise) < 4 * np.sqrt((likeliest * (1 - likeliest)).sum())


def test_the_posterior_of_two_blobs_is_bayes_rule():
    X = np.random.default_rng(0).normal(size=(20, 2))
    a, b = (stats.multivariate_normal(centre, 0.25).pdf(X) for centre in ((-0.7, -0.3), (0.9, 0.5)))
    np.testing.assert_allclose(ExampleOrigin("imbalanced", 9, 0.5).posterior(X)[:, 1], 0.1 * b / (0.9 * a + 0.1 * b))


@pytest.mark.parametrize("example", ["overlap", "sinc"])
def test_a_saved_least_squares_model_gives_back_its_points(example):
    document = from_example(example, loss="squared")
    model = train(document.sample, document.settings).model
    shown = from_model(model)
    np.testing.assert_allclose(shown.points, document.points[model.support], atol=1e-6)
    assert shown.labels.tolist() == document.labels[model.support].tolist()


def test_what_is_sent_to_another_process_leaves_out_what_other_threads_may_be_caching():
    document = from_example("moons")
    X, sent = document.sample.X, copy.deepcopy(document)
    assert "sample" not in vars(sent)
    np.testing.assert_array_equal(sent.sample.X, X)


def test_a_column_of_flags_is_not_the_first_choice_for_an_axis():
    rows = "\n".join(f"{row * 1.5},{row % 2},{row * row / 7},{'ab'[row > 4]}" for row in range(10))
    assert from_dataset(assign_roles(parse_table(f"age,smokes,weight,label\n{rows}")))[0].axes == (0, 2)
