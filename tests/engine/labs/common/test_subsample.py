"""The one subsample that every lab takes."""

import itertools

import numpy as np
import pytest

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.labs.common.subsample import subsample_note, subsample_rows
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport

CLASS_SIZES = [(500, 500), (970, 30), (600, 300, 97, 2, 1)]


def with_classes(sizes, shuffled=True):
    random, labels = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    return from_points(random.normal(size=(len(labels), 2)), random.permutation(labels) if shuffled else labels)


def chosen_ids(document, limit):
    return set(document.ids[subsample_rows(document, limit)].tolist())


@pytest.mark.parametrize("sizes", CLASS_SIZES)
@pytest.mark.parametrize("limit", [10, 100, 999])
def test_each_class_keeps_its_share_and_two_points(sizes, limit):
    document = with_classes(sizes)
    rows = subsample_rows(document, limit)
    assert len(rows) == limit and (np.diff(rows) > 0).all()
    counts, least = np.bincount(document.labels[rows]), np.minimum(sizes, 2)
    shares = np.multiply(sizes, limit / len(document))
    assert (counts >= least).all()
    # What the rare classes get beyond their shares is taken from the others.
    assert np.abs(counts - shares).max() <= 1 + np.maximum(least - shares, 0).sum()


def test_a_limit_too_small_for_two_of_each_class_keeps_one_of_each():
    document = with_classes(CLASS_SIZES[2])
    assert sorted(document.labels[subsample_rows(document, 5)]) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("document", [with_classes(CLASS_SIZES[2]), from_example("sinc", 1000)])
def test_a_smaller_limit_gives_a_subset(document):
    subsets = [chosen_ids(document, limit) for limit in (1, 2, 9, 10, 11, 100, 300, 999, 1000)]
    assert all(smaller < larger for smaller, larger in itertools.pairwise(subsets))
    assert subsample_rows(document, 5000).tolist() == list(range(1000))


def test_a_sorted_file_is_covered_from_end_to_end():
    rows = subsample_rows(with_classes((500, 500), shuffled=False), 100)
    assert np.diff([-1, *rows, 1000]).max() <= 30


@pytest.mark.parametrize("sizes", CLASS_SIZES)
def test_a_drag_changes_nothing_and_one_more_or_fewer_point_hardly_anything(sizes):
    document = with_classes(sizes)
    before = chosen_ids(document, 100)
    assert chosen_ids(document.moved(np.arange(50), np.full((50, 2), 9.0)), 100) == before
    edited = [document.added(np.zeros((1, 2)), label) for label in range(len(sizes))]
    edited += [document.removed(np.array([row])) for row in range(0, 1000, 7)]
    assert max(len(before - chosen_ids(each, 100)) for each in edited) <= 2


def test_regression_ignores_the_unused_labels():
    document = from_example("sinc", 300)
    assert chosen_ids(document.relabelled(np.arange(5), 1), 20) == chosen_ids(document, 20)


def test_labs_with_one_limit_show_the_same_rows():
    document = from_example("blobs", 450, 0.3, kernel="linear")
    rows, view = subsample_rows(document, 400), Viewport.around(document.points, 120, 90)

    def run(name):
        return run_to_completion(LABS[name].compute(LabInput(document, LABS[name].options({}), view)))

    for name in ("losses", "kernel-methods"):
        result = run(name)
        assert result.numbers()["rows"].tolist() == rows.tolist()
        assert subsample_note(400, 450) in result.conclusion()
    # This lab reports no rows, so compare it with itself on just those.
    work = (
        LABS["svm-bounds"].compute(LabInput(each, LABS["svm-bounds"].options({"folds": 2}), view))
        for each in (document, document.removed(np.setdiff1d(np.arange(450), rows)))
    )
    whole, part = (next(progress.preview() for progress in each if progress.preview) for each in work)
    assert whole.assessment.figures() == part.assessment.figures()
    assert subsample_note(400, 450) in whole.conclusion() and "subsample" not in part.conclusion()


def test_the_note_is_given_only_for_a_subsample():
    assert subsample_note(400, 5000) == " This lab uses a subsample of 400 of the 5,000 points."
    assert subsample_note(400, 400) == ""
