"""The worked solution follows a shift and a rescaling of the points."""

import pytest
from kernel_labs import run

from worked_examples import SEVEN_POINTS_HARD, SEVEN_POINTS_SOFT, random_change_of_coordinates, shifted_and_scaled


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("example", [SEVEN_POINTS_HARD, SEVEN_POINTS_SOFT], ids=["hard", "soft"])
def test_the_solution_in_other_coordinates(example, seed):
    shift, scale = random_change_of_coordinates(seed)
    before = run("solution", example.document()).numbers()
    after = run("solution", shifted_and_scaled(example.document(), shift, scale)).numbers()
    assert after["w"] * scale == pytest.approx(before["w"])
    assert after["b"] + after["w"] @ shift == pytest.approx(before["b"])
    assert after["alpha"] * scale**2 == pytest.approx(before["alpha"])
    assert after["margins"] == pytest.approx(before["margins"])
    assert (after["kkt_case"], after["alpha_unique"]) == (before["kkt_case"], before["alpha_unique"])
