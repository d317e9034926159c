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


def _weightiest(run):
    return max(run["parts"], key=lambda part: abs(run["parts"][part]))


def no_line_will_do(run):
    assert all(run.set(C=C).roles.wrong.mean() > 0.2 for C in (1e-3, 1, 1e3))
    assert _separates(np.square(run.document.points).sum(axis=1), run.document.labels)
    return [run.roles.wrong.mean()]


def lift_the_points(run):
    points = run.document.points[run["rows"]]
    assert run["coordinates"] == approx(np.column_stack([points, np.square(points).sum(axis=1)]))
    assert run["normal"][2] != 0
    return [_lifted_errors(run)]


def the_kernel_trick(run):
    x1, x2 = (points := run.document.points[run["rows"]]).T
    assert run["coordinates"] == approx(np.column_stack([x1**2, x2**2, math.sqrt(2) * x1 * x2]))
    assert run["coordinates"] @ run["coordinates"].T == approx((points @ points.T) ** 2)
    assert np.argmax(np.abs(run["normal"])) == 2


def infinitely_many_features(run):
    assert not run["exact"] and run["coordinates"] @ run["normal"] + run["offset"] == approx(run.f, abs=1e-5)
    return [run["variance_shown"]]


def distance_from_a_kernel(run):
    assert run.choose(bx=50)["squared_distance"] == approx(2)
    return math.dist(run["a"], run["b"]), math.sqrt(run["squared_distance"])


def what_is_a_kernel(run):
    points = run.document.points
    assert run["mercer"] is False and min(run["eigenvalues"]) == approx(
        np.linalg.eigvalsh(np.tanh(points @ points.T + 1))[0]
    )
    return [min(run["eigenvalues"])]


def kernels_from_kernels(run):
    assert run["mercer"] is True and list(run["rules"]) == ["product"]
    assert min(run.choose(kernel="rbf - linear")["eigenvalues"]) < -1


def kernel_pca(run):
    labels = run.document.labels[run["rows"]]
    assert _separates(run["kernel"]["embedding"][:, 0], labels)
    assert not any(_separates(component, labels) for component in run["linear"]["embedding"].T[:2])


def kernel_neighbours(run):
    assert all(run.set(gamma=gamma)["same_neighbours"] == 1 for gamma in (0.01, 1, 100))
    poly = run.set(kernel="poly")
    assert poly["same_neighbours"] < 1 and set(poly["kernel"]["neighbours"]) != set(poly["linear"]["neighbours"])
    assert pdist(run.document.points[run["kernel"]["neighbours"]]).min() > 0.3  # each can be seen
    return [len(run["kernel"]["neighbours"])]


def kernel_k_means(run):
    return run["linear"]["purity"], run["kernel"]["purity"]


def strings(run):
    assert (run["query"], run["prediction"]) == ("tortellini", "Italian") and set(map(len, run["parts"])) == {2}
    assert run["gram"].diagonal() == approx(1)
    return [len(run["gram"])]


def texts_and_trees(run):
    assert list(run["classes"]) == ["linear", "quadratic"]
    assert (run["prediction"], _weightiest(run)) == ("quadratic", "(* x x)")


def graphs(run):
    assert (run["prediction"], _weightiest(run)) == ("ether", "O(C,C)")
    atoms = run.choose(rounds=0)
    assert np.asarray(atoms["gram"])[0, 7] == approx(1)  # ethanol and dimethyl ether
    errors = next(reading.value for reading in atoms.result.readings() if reading.name == "Training errors")
    return [int(count) for count in errors.split(" of ")]
