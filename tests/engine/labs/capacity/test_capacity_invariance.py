"""The capacity labs on the hand-worked examples, and after a shift and a rescaling of the points."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.distance import pdist
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from support import COSTS
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs import LABS, run_lab
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport
from worked_examples import WORKED_EXAMPLES, random_change_of_coordinates, shifted_and_scaled

SEEDS = range(2)
COUNTS = ("vc_estimate", "training_errors", "support_vectors", "leave_one_out_errors", "cross_validation_error")


def view_of(document):
    return Viewport.around(document.points, 200, 200)


def run(name, document, **options):
    return run_to_completion(run_lab(name, document, LABS[name].options(options), view_of(document)))


def example(name, size, noise, seed, **settings):
    """Without its generator, which would go on drawing points in the old coordinates."""
    return replace(from_example(name, size, noise, seed, **settings), origin=None)


def drawn(lines):
    return lines[np.isfinite(lines[:, 0])]


def by_name(examples):
    return pytest.mark.parametrize("worked", examples, ids=lambda worked: worked.name)


@by_name([worked for worked in WORKED_EXAMPLES if worked.w is not None])
def test_the_margin_lab_gives_the_hand_worked_line(worked):
    result = run("margin", worked.document(), reveal=True)
    found, best = result.numbers(), result.optimum
    assert [*found["w"], found["b"], found["best_margin"]] == approx([*worked.w, worked.b, worked.margin_width])
    assert np.dot(found["w"], found["w"]) / 2 + found["total_slack"] == approx(worked.objective)  # any slack has C = 1
    assert [worked.f(*place) for place in (*best.band.centre, *best.band.edges)] == approx(
        [0, 0, -1, -1, 1, 1], abs=1e-6
    )
    along = best.arrow.head - best.arrow.tail
    assert along / np.hypot(*along) == approx(np.array(worked.w) * worked.margin_width / 2)


@by_name(WORKED_EXAMPLES)
def test_the_bounds_lab_gives_the_hand_worked_margin(worked):
    document = worked.document()
    result = run("svm-bounds", document, folds=2)
    found = result.numbers()
    assert found["margin"] == approx(worked.margin_width)
    assert found["training_errors"] == 0
    if worked.alpha is not None:
        assert found["support_vectors"] == np.count_nonzero(worked.alpha)
    # D^2 by hand. The linear kernel's is that of a circumcircle or of the two farthest points. For (1 + a.b)^2 the
    # parabola's (√2 x, x^2) lie on a circle about (0, 3.5), and XOR is a regular tetrahedron with edges of 4.
    squared_diameter = {"four points": 10, "parabola": 33, "xor": 24}.get(worked.name, 18)
    assert found["diameter"] ** 2 == approx(squared_diameter)
    if document.settings.hard:
        assert found["radius_margin"] == approx(squared_diameter * worked.alpha_sum)
        assert "squared slack" not in result.conclusion()


@by_name([worked for worked in WORKED_EXAMPLES if worked.settings.get("hard_margin")])
def test_the_shattering_lab_gives_the_hand_worked_margin_and_boundary(worked):
    number = 1 + sum(label << row for row, label in enumerate(worked.labels))
    chosen = run("shattering", worked.document(), labelling=number).selected
    assert chosen.margin == approx(worked.margin_width)
    assert [worked.f(*place) for place in drawn(chosen.regions.boundary)] == approx(
        0 * drawn(chosen.regions.boundary)[:, 0], abs=0.02
    )


@by_name([worked for worked in WORKED_EXAMPLES if worked.settings["kernel"] == "linear"])
def test_model_selection_previews_the_hand_worked_model(worked):
    result = run("model-selection", worked.document(), folds=2)
    column = COSTS.index(worked.settings.get("C", 1e4))
    boundary = drawn(result.picture((0, column), view_of(worked.document())).regions.boundary)
    assert max(abs(worked.f(*place)) for place in boundary) < 1e-4


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("noise", "hard"), [(0.3, True), (1.2, False)])
def test_margins_follow_the_coordinates(seed, noise, hard):
    shift, scale = random_change_of_coordinates(seed)
    document = example("blobs", 20, noise, seed, kernel="linear", C=1.0, hard_margin=hard)
    before, after = run("margin", document), run("margin", shifted_and_scaled(document, shift, scale))
    old, new = before.numbers(), after.numbers()
    for length in ("d_plus", "d_minus", "best_margin"):
        assert new[length] == approx(scale * old[length])
    assert new["w"] == approx(old["w"] / scale)
    assert new["b"] == approx(old["b"] - new["w"] @ shift)
    assert (new["errors"], new["total_slack"]) == approx((old["errors"], old["total_slack"]))
    assert after.separations == approx(before.separations * (1, scale), abs=1e-6)

    def places(result):
        best = result.optimum
        lines = best.band.centre, best.band.edges, best.support, best.slacks, best.hull_segment, [best.arrow.tail]
        return drawn(np.vstack([*lines, result.user_line.edges, *result.rulers, *result.hulls]))

    assert places(after) == approx(scale * places(before) + shift, abs=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("kernel", "family"), [("linear", "workbench"), ("rbf", "workbench"), ("rbf", "polynomial")])
def test_shattering_follows_the_coordinates(seed, kernel, family):
    shift, scale = random_change_of_coordinates(seed)
    document, unit = example("moons", 6, 0.3, seed, kernel=kernel), scale if kernel == "linear" else 1
    before = run("shattering", document, family=family, least_margin=0.4, show="separable", labelling=9)
    moved = shifted_and_scaled(document, shift, scale)
    after = run("shattering", moved, family=family, least_margin=0.4 * unit, show="separable", labelling=9)
    assert after.verdicts.tolist() == before.verdicts.tolist()
    assert (after.rank, after.margin_vc, after.scaled) == (before.rank, before.margin_vc, family == "polynomial")
    assert (after.diameter, after.selected.margin) == approx((unit * before.diameter, unit * before.selected.margin))
    boundaries = drawn(before.selected.regions.boundary), drawn(after.selected.regions.boundary)
    assert boundaries[1] == approx(scale * boundaries[0] + shift, abs=1e-3 * scale)


@pytest.mark.parametrize("seed", SEEDS)
def test_risks_do_not_depend_on_the_coordinates(seed):
    shift, scale = random_change_of_coordinates(seed)
    document = example("circles", 45, 0.3, seed)
    before, after = run("risk-bound", document), run("risk-bound", shifted_and_scaled(document, shift, scale))
    for name in ("empirical_risk", "bound", "true_risk", "chosen_degree"):
        assert after.numbers()[name] == approx(before.numbers()[name])
    assert after.points == approx(scale * before.points + shift)
    assert drawn(after.regions.boundary) == approx(scale * drawn(before.regions.boundary) + shift, abs=1e-2 * scale)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_bounds_follow_the_coordinates(seed, kernel):
    shift, scale = random_change_of_coordinates(seed)
    document, unit = example("moons", 16, 0.5, seed, kernel=kernel, C=3.0), scale if kernel == "linear" else 1
    before = run("svm-bounds", document, folds=2)
    after = run("svm-bounds", shifted_and_scaled(document, shift, scale), folds=2)
    old, new = before.numbers(), after.numbers()
    assert (new["diameter"], new["margin"]) == approx((unit * old["diameter"], unit * old["margin"]), rel=1e-5)
    for name in (*COUNTS, "squared_ratio", "radius_margin"):
        assert new[name] == approx(old[name], rel=1e-5)
    assert after.loo_errors == approx(scale * before.loo_errors + shift)
    assert after.drawn_sphere.touching == approx(scale * before.drawn_sphere.touching + shift)
    if kernel == "linear":
        assert after.drawn_sphere.outline == approx(scale * before.drawn_sphere.outline + shift)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_grid_of_errors_follows_the_coordinates(seed):
    """A scale of 10 divides the linear kernel's C by 100, which is four columns of the grid."""
    shift, _ = random_change_of_coordinates(seed)
    document = example("moons", 20, 0.5, seed, kernel="linear")
    moved = shifted_and_scaled(document, shift, 10)
    before, after = run("model-selection", document, folds=2), run("model-selection", moved, folds=2)
    for criterion in ("cross_validation", "support_vectors", "radius_margin", "vc_risk"):
        assert after.scores(criterion)[:, :-4] == approx(before.scores(criterion)[:, 4:], rel=1e-4)
    old, new = before.picture((0, 6), view_of(document)).regions, after.picture((0, 2), view_of(moved)).regions
    assert drawn(new.boundary) == approx(10 * drawn(old.boundary) + shift, abs=1e-3)


def test_lengths_after_standardising_say_so_and_the_rest_is_in_the_original_units():
    made = from_example("blobs", 10, 0.3)
    points, labels = made.points * (1, 40) + (7, -300), made.labels
    document = from_points(points, labels, kernel="linear", hard_margin=True, scale="standard")
    standard = StandardScaler().fit_transform(points)
    reference = SVC(kernel="linear", C=1e8, tol=1e-9).fit(standard, labels)
    width = 2 / math.hypot(*reference.coef_[0])

    margin = run("margin", document, reveal=True)
    found = margin.numbers()
    assert points @ found["w"] + found["b"] == approx(reference.decision_function(standard), abs=1e-5)
    assert found["best_margin"] == approx(width, rel=1e-5) and found["lengths_scaled"]
    assert all("scaled" in reading.name or "original units" in reading.name for reading in margin.readings())
    assert "scaled" in margin.optimum.arrow.label

    bounds = run("svm-bounds", document, folds=2)
    assert bounds.numbers()["margin"] == approx(width, rel=1e-5) and bounds.numbers()["lengths_scaled"]
    assert "after scaling" in bounds.conclusion()
    outline = (bounds.drawn_sphere.outline - points.mean(axis=0)) / points.std(axis=0)
    assert pdist(outline).max() == approx(bounds.numbers()["diameter"])

    shattering = run("shattering", document, labelling=1 + int(labels @ 2 ** np.arange(10)))
    assert shattering.selected.margin == approx(width, rel=1e-5)
    assert shattering.readings()[-1].value.endswith("(scaled)")
