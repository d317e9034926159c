import json
import math

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from svmlab import SvmLabError
from svmlab.cli import main
from svmlab.engine.document.create import from_points
from svmlab.engine.labs import LabInput, UnsuitablePoints
from svmlab.engine.labs.capacity.labellings import LabellingVerdict
from svmlab.engine.labs.capacity.shattering import LAB
from svmlab.engine.labs.capacity.shattering_presets import PRESETS
from svmlab.engine.runtime.work import run_to_completion

TRIANGLE = np.array([(0, 0), (1, 0), (0, 1)])


def shatter(points, settings=None, **options):
    document = from_points(points, np.zeros(len(points)), **(settings or {"kernel": "linear"}))
    return run_to_completion(LAB.compute(LabInput(document, LAB.options(options))))


def separable(points, settings=None, **options):
    return shatter(points, settings, **options).numbers()["separable"]


def scattered(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 2))


def impossible_by_lp(features):
    rows = np.column_stack([features, np.ones(len(features))])
    signs = [np.where(k >> np.arange(len(rows)) & 1, 1, -1) for k in range(2 ** len(rows))]
    answers = [
        linprog(np.zeros(rows.shape[1]), -y[:, None] * rows, -np.ones(len(rows)), bounds=(None, None)) for y in signs
    ]
    return [number for number, answer in enumerate(answers, 1) if answer.status == 2]


@pytest.mark.parametrize(("count", "expected"), [(1, 2), (2, 4), (3, 8), (4, 14), (5, 22), (6, 32), (12, 134)])
def test_lines_reach_the_growth_function_in_general_position(count, expected):
    numbers = shatter(scattered(count)).numbers()
    assert numbers["separable"] == numbers["growth_function"] == expected
    assert (numbers["labellings"], numbers["shattered"]) == (2**count, count <= 3)


@pytest.mark.parametrize(("preset", "expected"), list(zip(PRESETS, (8, 6, 14, 64, 126, 62), strict=True)))
def test_a_preset_has_its_count_and_opens_on_a_failure_if_there_is_one(preset, expected):
    result = shatter(preset.points, **preset.options())
    assert result.numbers()["separable"] == expected
    assert result.selected.verdict == (LabellingVerdict.SEPARABLE if result.shattered else LabellingVerdict.IMPOSSIBLE)
    assert result.shattered == (result.rank == len(preset.points) - 1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("settings", "powers"),
    [
        ({"kernel": "linear"}, (1, 1)),
        ({"kernel": "poly", "degree": 2}, (1, 2)),
        ({"kernel": "poly", "degree": 2, "coef0": 0}, (2, 2)),
        ({"kernel": "linear + linear * linear"}, (1, 2)),
    ],
)
def test_verdicts_on_a_lattice_are_those_of_linear_programming(settings, powers, seed):
    points = np.random.default_rng(seed).integers(-1, 3, (6, 2)).astype(float)
    numbers = shatter(points, settings).numbers()
    features = PolynomialFeatures(powers, include_bias=False).fit_transform(points)
    assert numbers["impossible"].tolist() == impossible_by_lp(features)
    assert numbers["rank"] == np.linalg.matrix_rank(features - features[0])
    assert numbers["undecided"] == 0


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([(0, 0), (1, 1 + 1e-6), (2, 2)], 8),
        ([(0, 0), (1, 1 + 1e-12), (2, 2)], 8),
        ([(0, 0), (1, 1e-40), (2, 0)], 8),
        ([(0.1, 0.3), (0.2, 0.6), (0.3, 0.9)], 6),
        ([(1e9 + 0.1, 0.3), (1e9 + 0.2, 0.6), (1e9 + 0.3, 0.9)], 6),
        ([(1, 2), (1, 2), (3, 0)], 4),
        ([(1, 2)] * 3, 2),
        ([(0, 0)] * 3, 2),
        (TRIANGLE * 1e99, 8),
        (TRIANGLE * 1e-200, 8),
        (TRIANGLE + 1e15, 8),
        ([(0, 0), (1e90, 2e90), (2e90, 4e90)], 6),
        ([*TRIANGLE, (1e20, 3e20)], 14),
    ],
)
def test_nearly_collinear_coincident_and_very_large_points(points, expected):
    assert separable(points) == expected


@pytest.mark.parametrize(("scale", "offset"), [(1e80, 0), (1e-80, 0), (1, 1e7)])
def test_conics_do_not_care_for_units(scale, offset):
    for preset, expected in zip(PRESETS[3:], (64, 126, 62), strict=True):
        assert separable(np.array(preset.points) * scale + offset, family="polynomial") == expected


def test_the_gaussian_kernel_shatters_distinct_points_even_where_floats_cannot_draw_it():
    result = shatter(np.outer(np.linspace(0, 1, 12), (1, 0)), family="gaussian", gamma=0.1)
    assert result.numbers()["separable"] == 4096
    assert result.count(LabellingVerdict.THIN) > 0
    assert "too small to draw" in result.conclusion()
    assert separable([*TRIANGLE, (0, 0)], family="gaussian") == 8


def test_what_cannot_be_decided_is_not_counted_as_impossible():
    result = shatter(np.outer(np.linspace(0, 1, 8), (1, 0)), {"kernel": "warp(rbf, x1, x2)", "gamma": 1e-3})
    assert result.count(LabellingVerdict.UNDECIDED) > 0
    assert result.shattered is None
    assert "nothing is proved" in result.conclusion()


@pytest.mark.parametrize("points", [TRIANGLE + 1e12, [(0, 0), (1, 1 + 1e-10), (2, 2)]])
def test_rounding_in_an_expression_makes_no_labelling_impossible(points):
    assert shatter(points, {"kernel": "2 * linear"}).numbers()["impossible"].tolist() == []


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_margins_are_libsvms(kernel):
    points = scattered(5, 3)
    for number in shatter(points, {"kernel": kernel}, show="separable").sequence_values()[1:6]:
        chosen = shatter(points, {"kernel": kernel}, labelling=number).selected
        reference = SVC(kernel=kernel, gamma=0.5, C=1e9, tol=1e-8).fit(points, chosen.positive)
        assert chosen.margin == pytest.approx(2 / math.sqrt(np.abs(reference.dual_coef_).sum()), rel=1e-3)


def test_a_least_margin_limits_capacity():
    triangle = [(math.cos(a), math.sin(a)) for a in 2 * np.pi * np.arange(3) / 3]  # its heights are 1.5
    wide, too_wide = shatter(triangle, least_margin=1.5), shatter(triangle, least_margin=2.0)
    assert (wide.shattered, wide.margin_vc) == (True, 3)
    assert (too_wide.numbers()["separable"], too_wide.count(LabellingVerdict.NARROW), too_wide.margin_vc) == (2, 6, 2)


def test_the_hulls_meet_where_the_diagonals_cross():
    chosen = shatter([(0, 0), (3, 0), (4, 4), (0, 1)], labelling=6).selected
    assert chosen.meeting == pytest.approx([0.75, 0.75])


def test_collinear_points_are_said_not_to_lower_the_vc_dimension():
    assert "still have VC dimension 3" in shatter(PRESETS[1].points).conclusion()


def test_refusals():
    with pytest.raises(UnsuitablePoints, match="1 to 12 points, and there are 13"):
        shatter(scattered(13))
    with pytest.raises(SvmLabError, match="indefinite"):
        shatter(scattered(6), {"kernel": "linear - rbf"})


@pytest.mark.parametrize("text", ["x,y\n0,0\n1,1\n2,2\n", "x,y,label\n0,0,a\n1,1,b\n2,2,c\n"])
def test_the_command_line_ignores_labels(text, tmp_path, capsys):
    (tmp_path / "points.csv").write_text(text)
    assert main(["lab", "shattering", str(tmp_path / "points.csv"), "--kernel", "linear"]) == 0
    numbers = json.loads(capsys.readouterr().out)
    assert (numbers["labellings"], numbers["separable"], numbers["shattered"]) == (8, 6, False)
