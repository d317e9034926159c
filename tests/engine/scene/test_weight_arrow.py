import numpy as np
import pytest
from pytest import approx

from svmlab.engine.document.create import from_points
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.builder import SceneBuilder, SceneRequest
from svmlab.engine.scene.field import Viewport
from worked_examples import WORKED_EXAMPLES, shifted_and_scaled

LINEAR = [example for example in WORKED_EXAMPLES if example.w is not None]


def arrow_of(document, scale=1.0, shift=0.0):
    view = Viewport(*(scale * np.array([-2, 6, -1, 7]) + shift), 600, 600)
    return run_to_completion(SceneBuilder().build(SceneRequest(document, view, frozenset({"weights"})))).arrow


def two_points(distance, **settings):
    """By hand, w = (2 / distance, 0)."""
    return from_points([(2, 3), (2 + distance, 3)], [0, 1], kernel="linear", hard_margin=True, **settings)


@pytest.mark.parametrize("example", LINEAR, ids=lambda example: example.name)
def test_the_arrow_is_w_and_starts_on_the_boundary(example):
    tail, head, label = arrow_of(example.document(tol=1e-8))
    assert (head - tail, example.f(*tail), label) == (approx(example.w, abs=1e-5), approx(0, abs=1e-5), "w")


def test_a_wider_margin_has_a_shorter_arrow():
    arrows = [arrow_of(two_points(distance)) for distance in (0.1, 1, 2, 4, 20)]
    lengths = [np.linalg.norm(arrow.head - arrow.tail) for arrow in arrows]
    assert lengths == sorted(lengths, reverse=True) and lengths[1:4] == approx([2, 1, 0.5])
    assert (arrows[0].label, arrows[4].label) == ("w (not to scale), ‖w‖ = 20", "w (not to scale), ‖w‖ = 0.1")


@pytest.mark.parametrize(("scale", "label"), [(10, "100 w"), (0.1, "0.01 w")])
def test_in_other_units_the_label_names_the_factor(scale, label):
    arrow = arrow_of(shifted_and_scaled(two_points(2), 40, scale), scale, 40)
    assert arrow.label == label and arrow.head - arrow.tail == approx([scale**2 / scale, 0])


def test_with_scaling_the_arrow_is_w_in_the_users_units_and_says_so():
    """By hand: standardised, the points are -(1, 1) and (1, 1), so w = (1/2, 1/2) / (2, 1/2)."""
    document = from_points([(0, 2), (4, 3)], [0, 1], kernel="linear", hard_margin=True, scale="standard")
    tail, head, label = arrow_of(document)
    assert (head - tail, label) == (approx([0.25, 1]), "w, in the units of the axes")
    assert (tail - (2, 2.5)) @ (head - tail) == approx(0, abs=1e-9)


@pytest.mark.parametrize("second", [(900, 0.2), (900, 0.8), (100, 0.8)])
def test_on_unequal_axes_the_arrow_is_in_view_and_long_enough_to_see(second):
    document = from_points([(100, 0.2), second], [0, 1], kernel="linear", hard_margin=True, scale="standard")
    view = Viewport(0, 1200, 0, 1.2, 600, 600)
    arrow = run_to_completion(SceneBuilder().build(SceneRequest(document, view, frozenset({"weights"})))).arrow
    ends = np.array([arrow.tail, arrow.head]) / view.pixel
    assert ((ends > 0) & (ends < 600)).all() and np.linalg.norm(ends[1] - ends[0]) > 15
    assert arrow.label.endswith("skewed by unequal axes")
