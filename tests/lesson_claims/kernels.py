"""The claims of the kernels lesson. Each function checks a step, and returns the numbers in its text."""

import math

import numpy as np
from pytest import approx
from scipy.spatial.distance import pdist


def _lifted_errors(run):
    f = run["coordinates"] @ run["normal"] + run["offset"]
    return np.count_nonzero((f > 0) != run.document.labels[run["rows"]])


def _separates(values, labels):
    low, high = sorted((values[labels == 0], values[labels == 1]), key=np.mean)
    return low.max() < high.min()


def _most_influential(run):
    return max(run["parts"], key=lambda part: abs(run["parts"][part]))


def one_feature_is_not_enough(run):
    x = run.document.points[:, 0]
    assert run.set(hard_margin=True).scene.fit is None
    assert run.answer["coordinates"][:, :2] == approx(np.column_stack([x, x**2])) and _lifted_errors(run.answer) == 0


def the_kernel_trick(run):
    x = run.document.points[:, 0]
    mapped = np.column_stack([np.ones_like(x), math.sqrt(2) * x, x**2])
    assert mapped @ mapped.T == approx((1 + np.outer(x, x)) ** 2)
    assert run["f"] == approx((2 * x**2 - 5) / 3) and run.model.decision_values(np.zeros((1, 1))) == approx(-5 / 3)


def choose_a_kernel(run):
    return run.read("training_error"), run.answer.read("support_vectors")


def a_feature_map_in_three_dimensions(run):
    points = run.document.points[run["rows"]]
    assert run["coordinates"] == approx(np.column_stack([points, np.square(points).sum(axis=1)]))
    assert run["normal"][2] != 0 and _lifted_errors(run) == 0


def the_xor_problem(run):
    x1, x2 = (points := run.document.points[run["rows"]]).T
    assert run["coordinates"] == approx(np.column_stack([x1**2, x2**2, math.sqrt(2) * x1 * x2]))
    assert run["coordinates"] @ run["coordinates"].T == approx((points @ points.T) ** 2)
    assert np.argmax(np.abs(run["normal"])) == 2


def infinitely_many_features(run):
    assert not run["exact"] and run["coordinates"] @ run["normal"] + run["offset"] == approx(run.f, abs=1e-5)
    return [run["variance_shown"]]


def distance_in_feature_space(run):
    assert run.choose(bx=50)["squared_distance"] == approx(2)
    return math.dist(run["a"], run["b"]), math.sqrt(run["squared_distance"]), math.sqrt(run.answer["squared_distance"])


def mercer_s_condition(run):
    points = run.document.points
    assert run["mercer"] is False and min(run["eigenvalues"]) == approx(
        np.linalg.eigvalsh(np.tanh(points @ points.T + 1))[0]
    )
    return [min(run["eigenvalues"])]


def building_kernels(run):
    assert run["mercer"] is True and "product" in run["rules"] and min(run["eigenvalues"]) > -1e-9
    assert sorted(run.answer["eigenvalues"])[1] < -1


def kernel_pca(run):
    labels = run.document.labels[run["rows"]]
    assert _separates(run["kernel"]["embedding"][:, 0], labels)
    assert not any(_separates(component, labels) for component in run["linear"]["embedding"].T[:2])


def kernel_nearest_neighbours(run):
    assert all(run.set(gamma=gamma)["same_neighbours"] == 1 for gamma in (0.01, 1, 100))
    poly = run.answer
    assert poly["same_neighbours"] < 1 and set(poly["kernel"]["neighbours"]) != set(poly["linear"]["neighbours"])
    assert pdist(run.document.points[run["kernel"]["neighbours"]]).min() > 0.3  # each can be seen
    return [len(run["kernel"]["neighbours"])]


def kernel_k_means(run):
    return run.played["linear"]["purity"], run.played["kernel"]["purity"]


def a_kernel_on_strings(run):
    assert (run["query"], run["prediction"]) == ("tortellini", "Italian") and set(map(len, run["parts"])) == {2}
    assert run["gram"].diagonal() == approx(1)
    return [len(run["gram"])]


def kernels_on_trees_and_texts(run):
    assert list(run["classes"]) == ["linear", "quadratic"]
    assert (run["prediction"], _most_influential(run)) == ("quadratic", "(* x x)")
    assert run.answer["parts"] and set(run.answer["parts"]) <= set(run.answer["query"].lower().split())


def a_kernel_on_graphs(run):
    assert (run["prediction"], _most_influential(run)) == ("ether", "O(C,C)")
    atoms = run.answer
    assert np.asarray(atoms["gram"])[0, 7] == approx(1)  # ethanol and dimethyl ether
    errors = next(reading.value for reading in atoms.result.readings() if reading.name == "Training errors")
    return [int(count) for count in errors.split(" of ")]
