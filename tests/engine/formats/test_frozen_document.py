"""Stored documents with every optional part. The samples in tests/frozen/documents are never regenerated."""

import json

import numpy as np
from sklearn.svm import SVC

from support import TESTS
from svmlab.engine.formats.documents import load_document, load_document_and_view
from svmlab.engine.svm.train import train

FROZEN = TESTS / "frozen" / "documents"


def test_a_frozen_document_keeps_its_typed_settings_its_loaded_model_and_its_test_set():
    document, expected = load_document(FROZEN / "loaded-1.svmlab"), json.loads((FROZEN / "loaded-1.json").read_bytes())
    test = document.test_sample()
    assert sorted(document.typed) == expected["typed"]
    assert (document.test.name, test.y.tolist()) == (expected["test_name"], expected["test_labels"])
    np.testing.assert_allclose(document.loaded.decision_values(test.X)[:, 0], expected["test_decisions"], atol=1e-6)
    assert load_document_and_view(FROZEN / "loaded-1.svmlab")[1] is None


def test_version_2_keeps_roles_exact_ids_the_slice_the_tuning_and_the_view():
    document, view = load_document_and_view(FROZEN / "roles-2.svmlab")
    assert document.column_names == ["id", "age", "dose", "sex", "ill"]
    assert [(each.name, each.role) for each in document.source.excluded] == [("id", "id"), ("dose", "ignored")]
    assert [each.texts() for each in document.excluded_columns()] == [
        ["007", "008", "010", "011"],
        ["1.50", "NA", "2.25", "3.10"],
    ]
    assert document.sample.X.tolist() == [[31, 1, 0], [45, 0, 1], [52, 1, 0], [66, 0, 1]]
    assert document.on_line and document.is_slice and document.slice_row == 1
    assert document.test.excluded["dose"].tolist() == [0.5]
    assert document.has_typed_weights and dict(document.settings.class_weight) == {"no": 1, "yes": 3}
    assert document.settings.threshold == -0.25 and document.tuned.applies_to(document.settings)
    assert (view.lab, view.zoom, view.shown_plot, view.layers) == ("evaluation", (20, 70, -2, 2), "roc", {"boundary"})


def test_version_2_keeps_the_weights_of_its_points():
    document, weights = load_document(FROZEN / "weights-2.svmlab"), [2, 0.25, 0, 3, 1, 0.5]
    assert (document.weight_column, document.weights.tolist()) == ("count", weights)
    X = [[1, 2], [2, 1], [4, 4], [3, 5], [5, 3], [2, 3]]
    reference = SVC(kernel="linear", tol=1e-9).fit(X, [0, 0, 0, 1, 1, 1], sample_weight=weights)
    model = train(document.sample, document.settings).model
    np.testing.assert_allclose(
        model.decision_values(document.sample.X)[:, 0], reference.decision_function(X), atol=1e-6
    )
