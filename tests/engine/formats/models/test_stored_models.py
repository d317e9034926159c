"""Model files of earlier releases still open, and damaged ones get a message.

The files in tests/frozen/models are never regenerated. A new version of a format adds new ones.
"""

import json
import re
import shutil

import numpy as np
import pytest
from consumers import live
from hypothesis import given, settings
from hypothesis import strategies as st

import svmlab
from support import TESTS
from svmlab import SvmLabError
from svmlab.engine.formats.models import load_model
from svmlab.engine.formats.models.libsvm.sidecars import digest
from svmlab.engine.svm.model import require_finite

FROZEN = TESTS / "frozen" / "models"
EXPECTED = json.loads((FROZEN / "expected.json").read_bytes())
WORDS = [b"", b"0", b"-1", b"1", b"2", b"64", b"0.5", b"1e308", b"-1e999", b"5e-324", b"nan", b"2000000000", b"9" * 30]
WORDS += [b"null", b"true", b"[]", b"{}", b'""', b"\n", b":", b"\xff", b"\x00", b"linear", b"nu_svr", b"ecoc", b"x9"]
VALUES = [None, True, 0, -1, 2, 0.5, 1e308, 10**30, "", "regress", "ovr", "linear", "outer(x9)", "scale", [], [[]], {}]
PLACES = st.integers(0, 10**6)
EDITS = st.lists(st.tuples(st.integers(0, 5), PLACES, st.sampled_from(WORDS)), min_size=1, max_size=3)
quickly = settings(max_examples=120, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_frozen_model_predicts_as_it_did(name):
    model, expected = svmlab.load(FROZEN / name), EXPECTED[name]
    for method in expected.keys() - {"X"}:
        answers = getattr(model, method)(expected["X"])
        if answers.dtype.kind == "f":
            np.testing.assert_allclose(answers, expected[method], atol=1e-10)
        else:
            assert answers.tolist() == expected[method]


@pytest.mark.filterwarnings("ignore:Imputed")
@pytest.mark.parametrize("name", ["classes.json", "classes.model"])
def test_a_frozen_model_keeps_its_encoding(name, tmp_path):
    (tmp_path / "raw.csv").write_text("weight,colour,size,size?\n2,red,,no\n,,-1,yes\n")
    model = svmlab.load(FROZEN / name)
    scores = model.decision_function(svmlab.read_data(tmp_path / "raw.csv"))
    assert scores.tolist() == model.decision_function([[0.25, 0, 0, 1, 2], [-1, 0, 1, 0, 1.5]]).tolist()


def test_a_newer_version_is_named(tmp_path):
    (tmp_path / "m.json").write_text((FROZEN / "two.json").read_text().replace('"version": 1', '"version": 99'))
    with pytest.raises(SvmLabError, match="newer SVM Lab"):
        load_model(tmp_path / "m.json")


@pytest.mark.parametrize("name", ["classes.json", "expression.json", "regression.json", "one-class-2.json"])
def test_a_gamma_that_is_still_a_rule_is_refused(name, tmp_path):
    stored = json.loads((FROZEN / name).read_bytes())
    stored["settings"]["gamma"] = "scale"
    (tmp_path / name).write_text(json.dumps(stored))
    with pytest.raises(SvmLabError, match="its gamma should be a number"):
        svmlab.load(tmp_path / name)


def edited(content, edits):
    for kind, place, word in edits:
        parts = content.splitlines(keepends=True) if kind < 2 else re.split(rb"([\w.+-]+)", content)
        at = place % len(parts) if parts else 0
        if kind < 2:  # drop or repeat a line
            parts[at : at + 1] = parts[at : at + 1] * (2 * kind)
        elif kind == 2:
            del parts[at:]
        else:  # the header is short, so aim at it more often
            at = (at % 80 if kind == 3 else at) | 1
            parts[at : at + 1] = [word]
        content = b"".join(parts)
    return content


def predicts_or_refuses(path):
    try:
        model = load_model(path)
        X = np.linspace(-1, 1, 3 * len(model.origin)).reshape(3, -1)
        require_finite(model.decision_values(X))
    except SvmLabError:
        return
    with np.errstate(all="ignore"):
        assert len(live(model, X).labels) == 3


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mutated")


@pytest.mark.parametrize("name", ["classes.json", "two.json", "classes.model", "svm-train.model", "nu-svr.model"])
@quickly
@given(EDITS)
def test_mutated_text_gives_a_model_or_a_message(folder, name, edits):
    for side in FROZEN.glob(f"{name}.*"):
        shutil.copy(side, folder)
    (folder / name).write_bytes(edited((FROZEN / name).read_bytes(), edits))
    predicts_or_refuses(folder / name)


@pytest.mark.parametrize("kind", ["range", "labels", "info"])
@quickly
@given(EDITS)
def test_mutated_side_files_with_fitting_digests_give_a_model_or_a_message(folder, kind, edits):
    old = {file.suffix[1:]: file.read_bytes() for file in FROZEN.glob("classes.model*")}
    new = old | {kind: edited(old[kind], edits)}
    new["model"] = old["model"].replace(digest(old[kind]).encode(), digest(new[kind]).encode())
    new["info"] = new["info"].replace(digest(old["model"]).encode(), digest(new["model"]).encode())
    for key, content in new.items():
        (folder / f"m.model.{key}".removesuffix(".model")).write_bytes(content)
    predicts_or_refuses(folder / "m.model")


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith(".json") and "hinge" not in name])
@quickly
@given(st.lists(st.tuples(st.lists(PLACES, min_size=1, max_size=4), st.sampled_from([*VALUES, ...])), max_size=3))
def test_mutated_fields_give_a_model_or_a_message(folder, name, edits):
    stored = json.loads((FROZEN / name).read_bytes())
    for route, value in edits:
        inner = stored
        for step in route:
            if isinstance(inner, dict | list) and inner:
                holder, key = inner, (list(inner) if isinstance(inner, dict) else range(len(inner)))[step % len(inner)]
                inner = holder[key]
        if value is ...:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(value))
    (folder / name).write_text(json.dumps(stored))
    predicts_or_refuses(folder / name)
