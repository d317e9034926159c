"""Long work comes in pieces, so that it can be cancelled. The pieces must add up to the whole."""

import re

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import rbf_kernel

from svmlab.engine.base.task import Task
from svmlab.engine.data.readers import base
from svmlab.engine.data.training_set import TrainingSet
from svmlab.engine.svm import model as model_module
from svmlab.engine.svm.settings import Settings
from svmlab.engine.svm.train import train


@pytest.mark.parametrize("classes", [3, 12])
def test_the_values_of_many_machines_come_in_pieces(monkeypatch, classes):
    monkeypatch.setattr(model_module, "_PIECE_VALUES", 1e4)
    X, y = make_blobs(600, centers=classes, cluster_std=3, random_state=0)
    fit = train(TrainingSet.of(X, y, Task.CLASSIFY), Settings(gamma=0.5))
    assert len(list(fit.evaluate_stepwise())) > 5 and not list(fit.evaluate_stepwise())
    model = fit.model
    np.testing.assert_allclose(
        fit.decision_values, rbf_kernel(X, model.vectors, gamma=0.5) @ model.coef.T + model.bias, atol=1e-9
    )


@pytest.mark.parametrize("piece", [1, 2, 3, 7])
def test_lines_are_the_same_wherever_the_text_is_cut(monkeypatch, piece):
    monkeypatch.setattr(base, "_PIECE", piece)
    random = np.random.default_rng(piece)
    for _ in range(200):
        text = "".join(random.choice(list("ab\r\n\n\x0c\u2028"), random.integers(30)))
        assert list(base.FileContent(text=text).lines()) == re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
