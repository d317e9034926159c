"""Metrics, against scikit-learn."""

import math

import numpy as np
import pytest
from sklearn import metrics as reference

from svmlab.engine.svm import metrics


def test_curves_and_areas_with_tied_scores():
    random = np.random.default_rng(0)
    positive = random.random(200) < 0.3
    scores = np.round(positive + random.normal(size=200), 1)
    ranking = metrics.Ranking.of(positive, scores)
    rates, recalls, cutoffs = reference.roc_curve(positive, scores, drop_intermediate=False)
    assert ranking.false_positive_rate == pytest.approx(rates)
    assert ranking.recall == pytest.approx(recalls)
    assert ranking.cutoffs == pytest.approx(cutoffs)
    assert ranking.precision[::-1] == pytest.approx(reference.precision_recall_curve(positive, scores)[0])
    assert ranking.roc_area == pytest.approx(reference.roc_auc_score(positive, scores))
    assert ranking.average_precision == pytest.approx(reference.average_precision_score(positive, scores))


def test_areas_are_undefined_without_positive_rows():
    ranking = metrics.Ranking.of(np.zeros(3, dtype=bool), np.arange(3.0))
    assert math.isnan(ranking.roc_area)
    assert math.isnan(ranking.average_precision)


def test_a_class_that_is_never_predicted_has_no_precision():
    truth, predicted = np.array([0, 0, 1, 1, 2, 2]), np.array([0, 1, 1, 1, 0, 1])
    confusion = metrics.confusion_matrix(truth, predicted, 3)
    precision, recall, *_ = reference.precision_recall_fscore_support(truth, predicted, zero_division=0)
    assert metrics.precision(confusion) == pytest.approx(precision)
    assert metrics.recall(confusion) == pytest.approx(recall)
