"""A stored document with every optional part. The sample in tests/frozen/documents is never regenerated."""

import json

import numpy as np

from support import TESTS
from svmlab.engine.formats.documents import load_document

FROZEN = TESTS / "frozen" / "documents"


def test_a_frozen_document_keeps_its_typed_settings_its_loaded_model_and_its_test_set():
    document, expected = load_document(FROZEN / "loaded-1.svmlab"), json.loads((FROZEN / "loaded-1.json").read_bytes())
    test = document.test_sample()
    assert sorted(document.typed) == expected["typed"]
    assert (document.test.name, test.y.tolist()) == (expected["test_name"], expected["test_labels"])
    np.testing.assert_allclose(document.loaded.decision_values(test.X)[:, 0], expected["test_decisions"], atol=1e-6)
