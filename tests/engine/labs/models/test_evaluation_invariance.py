"""The evaluation lab's numbers do not depend on the units of the features."""

import numpy as np
import pytest

from svmlab.engine.document.create import from_example
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.runtime.work import run_to_completion
from worked_examples import random_change_of_coordinates, shifted_and_scaled


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_predictions_importance_and_weights_follow_the_coordinates(kernel):
    lab, (shift, scale) = LABS["evaluation"], random_change_of_coordinates(0)
    document = from_example("moons", 30, 0.6, kernel=kernel)
    before, after = (
        run_to_completion(lab.compute(LabInput(each, lab.options({"importance": True}))))
        for each in (document, shifted_and_scaled(document, shift, scale))
    )
    assert after.held_out.values == pytest.approx(before.held_out.values, abs=1e-6)
    assert after.importance.losses == pytest.approx(before.importance.losses)
    if kernel == "linear":
        assert after.weights.effects == pytest.approx(before.weights.effects)
        assert scale * after.weights.shown == pytest.approx(before.weights.shown)
        assert np.abs(before.weights.effects).argmax() == before.importance.mean.argmax()
