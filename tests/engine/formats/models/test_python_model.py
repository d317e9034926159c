"""What the standalone Python export promises beyond the contract of all formats."""

import ast
import runpy

import numpy as np
import pandas as pd
import pytest
from consumers import AWKWARD, assert_same, blobs, by_python_process, live, model_of, with_text

from svmlab.engine.data.encoding import encode
from svmlab.engine.formats.models import save_model


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.py"


def exported(model, path):
    save_model(model, path)
    return runpy.run_path(str(path))


def test_raw_and_encoded_rows_with_awkward_text(path):
    model = model_of(with_text(AWKWARD, AWKWARD, AWKWARD[:3]), scale="standard", probability=True)
    save_model(model, path)
    raw = [[i - 2, level, "0.5"] for i, level in enumerate(AWKWARD)]
    raw += [[None, "NA", float("nan")], ["?", None, ""], [1, " <B>X</b> ", 2], [1, "unseen", 2]]
    coded = [[i - 2, i, 0.5] for i in range(5)] + [[np.nan] * 3] * 2 + [[1, 1, 2], [1, -1, 2]]
    X = encode(model.features, np.array(coded))
    for answers in by_python_process([(path, raw), (path, X)]):
        assert_same(answers, model, X)
    imports = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert [node.names[0].name for node in imports] == ["warnings", "numpy"]


def test_levels_that_look_like_numbers_or_like_missing_values(path):
    model = model_of(with_text(levels=("1", "2.5", "None")))
    module = exported(model, path)
    X = encode(model.features, np.array([[0, 0, 1], [0, 1, 1], [0, 2, 1], [0, np.nan, 1]]))
    assert module["encode"]([[0, 1.0, 1], [0, 2.5, 1], [0, "None", 1], [0, None, 1]]).tolist() == X.tolist()
    assert module["encode"](np.array([[0, 1, 1], [0, 2.5, 1]])).tolist() == X[:2].tolist()


def test_a_data_frame_is_matched_by_name(path):
    model = model_of(with_text())
    module = exported(model, path)
    frame = pd.DataFrame({"weight": [2, None], "other": 0, "colour": ["red", None], "size": [-1.0, 1]})
    X = encode(model.features, np.array([[-1, 2, 2], [1, np.nan, np.nan]]))
    for given in (frame, frame.convert_dtypes()):
        np.testing.assert_allclose(module["decision_function"](given), live(model, X).scores)
    with pytest.raises(ValueError, match=r"lacks the columns \['size'\]"):
        module["predict"](frame.drop(columns="size"))


def test_bad_rows_are_named(path):
    predict = exported(model_of(with_text(), kernel="warp(rbf, log(x1 + 9), x5)"), path)["predict"]
    for rows, message in (
        ([[1, 2]], "row of 3 values"),
        ([1, "red", 2], "row of 3 values"),
        ([["big", "red", 2]], "'size' takes numbers, not 'big'"),
        ([[1, "red", 2], [-9, "red", 2]], "no finite value at row 2"),
    ):
        with pytest.raises(ValueError, match=message):
            predict(rows)
    with pytest.warns(UserWarning, match="never saw 'pink'"):
        predict([[1, "pink", 2]])
    assert predict([]).shape == (0,)


def test_a_large_model_over_several_blocks(path):
    X, y = blobs(3, rows=900, width=8)
    model = model_of(X, y, C=0.01)
    assert model.vectors.size > 5000
    module = exported(model, path)
    assert np.array_equal(module["VECTORS"], model.vectors)
    np.testing.assert_allclose(module["decision_function"](X), live(model, X).scores, atol=1e-12)
    assert "predict_proba" not in module
