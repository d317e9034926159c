import math
from dataclasses import replace

import numpy as np
import pytest
from lesson_claims.runs import Run
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC, SVR

from svmlab.engine.document.create import from_example
from svmlab.engine.document.goal import MODEL_QUANTITIES, Condition
from svmlab.engine.document.lesson import Step
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.labs.goal_check import check_goal, measure_lab, measure_model
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.score import score_by_cross_validation
from svmlab.engine.svm.validation import assign_folds
from worked_examples import FOUR_POINTS


def measured(document):
    scene = Run(Step("", "", document)).scene
    return measure_model(replace(scene, score=scene.score or run_to_completion(score_by_cross_validation(document))))


def test_a_models_quantities_agree_with_scikit_learn():
    moons, sinc = from_example("moons", 60, 0.4, gamma=1, C=3), from_example("sinc", 30, gamma=1, C=3, epsilon=0.2)
    sample, test = moons.sample, moons.test_sample()
    reference, classes = SVC(gamma=1, C=3, tol=1e-9).fit(sample.X, sample.y), measured(moons)
    assert (classes["support_vectors"], classes["points"]) == (len(reference.support_), 60)
    assert classes["training_error"] == pytest.approx(1 - reference.score(sample.X, sample.y))
    assert classes["test_error"] == pytest.approx(1 - reference.score(test.X, test.y))
    reference, numbers = SVR(gamma=1, C=3, epsilon=0.2, tol=1e-9).fit(sinc.sample.X, sinc.sample.y), measured(sinc)
    for name, rows in (("training_rmse", sinc.sample), ("test_rmse", sinc.test_sample())):
        assert numbers[name] == pytest.approx(np.sqrt(np.mean((reference.predict(rows.X) - rows.y) ** 2)), rel=1e-4)
    folds = PredefinedSplit(assign_folds(sample, 5, moons.settings.random_state))
    wrong = cross_val_predict(SVC(gamma=1, C=3, tol=1e-9), sample.X, sample.y, cv=folds) != sample.y
    without_test = [measured(replace(document, origin=None)) for document in (moons, sinc)]
    assert without_test[0]["cross_validated_error"] == wrong.mean() and "test_error" not in without_test[0]
    assert {*classes, *numbers, *without_test[0], *without_test[1]} == set(MODEL_QUANTITIES)


def test_a_quantity_without_a_value_meets_no_condition():
    numbers = measured(FOUR_POINTS.document())
    assert numbers["margin_width"] == pytest.approx(math.sqrt(2))
    for relation in ("<", "<=", "=", ">=", ">"):
        goal = Condition("test_error", relation, 0.1), Condition("margin_width", relation, 0.1, "lab")
        assert not any(each.met for each in check_goal(goal, numbers, {}))


def test_a_labs_single_numbers_have_dotted_names():
    numbers = measure_lab(Run(Step("", "", FOUR_POINTS.document(), SavedView(lab="losses"))).result)
    assert numbers["machines.hinge.training_error"] == 0 and numbers["machines.hinge.converged"] == 1
    assert "rows" not in numbers


@pytest.mark.parametrize(
    ("condition", "actual", "met", "text"),
    [
        (Condition("margin_width", ">=", 2), 2 - 1e-13, True, "2"),
        (Condition("margin_width", ">=", 2), 1.99999, False, "1.99999"),
        (Condition("test_error", "<", 0.3), 1 - 0.7, False, "30.0%"),
        (Condition("test_error", "<", 0.1), 0.09996, True, "9.996%"),
        (Condition("support_vectors", "<=", 15), 15, True, "15"),
        (Condition("margin_width", ">", 2), math.inf, True, "∞"),
    ],
)
def test_the_shown_value_never_contradicts_the_verdict(condition, actual, met, text):
    assert (condition.holds_for(actual), condition.format_actual(actual)) == (met, text)
