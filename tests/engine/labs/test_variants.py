"""Every lab either honours nu, weights and novelty detection, or declines them with a remedy that works."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from svmlab import SvmLabError
from svmlab.engine.base.errors import Remedy
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs import LABS, run_lab
from svmlab.engine.labs.lab import to_builtins
from svmlab.engine.labs.variants import Variant, variants_of
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport
from svmlab.engine.scene.nu_form import with_nu_form
from svmlab.engine.svm.train import train

ON_THE_CANVAS = [name for name, lab in LABS.items() if lab.example is not None]
TAKEN = [(name, variant) for name in ON_THE_CANVAS for variant in LABS[name].takes]
REMEDIES = {Variant.NU: Remedy.USE_C, Variant.WEIGHTS: Remedy.REMOVE_WEIGHTS, Variant.NOVELTY: Remedy.CLASSIFY}
UNAFFECTED = {"shattering", "kernel-builder", "kernel-methods", "risk-bound"}  # by the variants that they take
CHECKED_APART = {  # below, or among the lab's own tests
    *((name, Variant.WEIGHTS) for name in ("solution", "evaluation", "multiclass", "calibration")),
    *((name, variant) for name in ("solver-steps", "solver-race") for variant in (Variant.WEIGHTS, Variant.NU)),
}
REFITTED = {"evaluation", "calibration", "multiclass"}  # each fold or binary classifier has its own equivalent C


def run(name, document, **options):
    return run_to_completion(run_lab(name, document, LABS[name].options(options), Viewport(width=80, height=60)))


def using(variant, document):
    if variant is Variant.WEIGHTS:
        return document.reweighted(np.array([0]), 3.0)
    return document.with_settings(**({"nu": 0.4} if variant is Variant.NU else {"task": "novelty"}))


def small_example(name):
    if name in ("shattering", "solution"):
        return LABS[name].example()
    return from_example("three" if name == "multiclass" else "moons", 30, kernel=LABS[name].example().settings.kernel)


def leaves(value):
    if isinstance(value, dict | list):
        return [leaf for each in (value.values() if isinstance(value, dict) else value) for leaf in leaves(each)]
    return [value]


def numbers(name, document):
    return leaves(to_builtins(run(name, document).numbers()))


def test_a_lab_declines_what_it_does_not_declare():
    for variant in Variant:
        document = using(variant, from_example("moons", 12))
        assert variants_of(document) == [variant]
        for name in (name for name in ON_THE_CANVAS if variant not in LABS[name].takes):
            with pytest.raises(SvmLabError) as caught:
                run(name, document)
            assert caught.value.remedy is REMEDIES[variant]


@pytest.mark.parametrize(("name", "variant"), [each for each in TAKEN if each not in CHECKED_APART])
def test_a_lab_honours_what_it_declares(name, variant):
    plain = small_example(name)
    varied = using(variant, plain)
    if name in UNAFFECTED:
        assert numbers(name, varied) == approx(numbers(name, plain), nan_ok=True)
        return
    assert variant is Variant.NU, "Add a test of this lab's numbers under this variant."
    assert numbers(name, varied.with_settings(nu=0.4, C=1e-3)) == approx(numbers(name, varied), abs=1e-5, nan_ok=True)
    if name in REFITTED:
        assert numbers(name, varied.with_settings(nu=0.7)) != approx(numbers(name, varied), abs=1e-3, nan_ok=True)
    else:
        equivalent = with_nu_form(varied, train(varied.sample, varied.settings), False)[0]
        assert numbers(name, varied) == approx(numbers(name, equivalent), abs=1e-3, nan_ok=True)


def test_the_worked_solution_counts_a_weight_as_repeated_points():
    plain = from_example("overlap", 10, kernel="linear", C=0.5)
    counts = np.array([3, 1, 0, 2, 1, 1, 4, 1, 0, 1])
    weighted = run("solution", plain.reweighted(np.arange(10), counts)).numbers()
    repeated = from_points(plain.points.repeat(counts, axis=0), plain.labels.repeat(counts), kernel="linear", C=0.5)
    expected = run("solution", repeated).numbers()
    assert [*weighted["w"], weighted["b"], weighted["primal"]] == approx(
        [*expected["w"], expected["b"], expected["primal"]]
    )
    assert weighted["rows"].tolist() == np.flatnonzero(counts).tolist()


def test_the_evaluation_weighs_each_row_as_scikit_learn_does():
    plain, weights = from_example("overlap", 60), np.random.default_rng(0).choice([0, 0.5, 1, 4], 60)
    run("evaluation", plain)  # so that a cache that ignored the weights would show
    result = run("evaluation", replace(plain, weights=weights))
    found, truth, f = result.numbers(), plain.labels, result.held_out.values
    assert not np.allclose(f, run("evaluation", plain).held_out.values)
    assert found["confusion"] == approx(metrics.confusion_matrix(truth, f >= 0, sample_weight=weights))
    assert found["auc"] == approx(metrics.roc_auc_score(truth, f, sample_weight=weights))
    assert result.positive == 1
    assert 1 - result.false_positive_rate == approx(metrics.recall_score(1 - truth, f < 0, sample_weight=weights))
    assert result.histogram.counts.sum() == approx(weights.sum()) and weights[result.worst_rows].all()
    threshold = result.threshold_for(0.9)
    stricter = f[(f >= threshold) & (truth == 1) & (weights > 0)].min()
    recalls = [metrics.recall_score(truth, chosen, sample_weight=weights) for chosen in (f >= threshold, f > stricter)]
    assert recalls[0] >= 0.9 > recalls[1]

    curve = replace(from_example("sinc"), weights=weights)
    result = run("evaluation", curve)
    expected = metrics.mean_absolute_error(curve.sample.y, result.held_out.predicted, sample_weight=weights)
    assert result.numbers()["mae"] == approx(expected) and "weight" in result.conclusion()


@pytest.mark.parametrize("name", ["margin", "path", "solver-steps", "evaluation", "feature-space", "representer"])
def test_a_lab_honours_the_squared_hinge_or_says_that_it_uses_the_hinge(name):
    hinge = from_example("overlap", 12, kernel="linear")
    squared = hinge.with_settings(loss="squared_hinge")
    says_so = "hinge loss" in run(name, squared).conclusion()
    assert says_so or numbers(name, squared) != approx(numbers(name, hinge), nan_ok=True)
