"""Reading a 200,000-row, 10-column CSV, against numpy.loadtxt in the same run."""

import tempfile
import timeit
from pathlib import Path

import numpy as np

from svmlab import read_data

MOST = 5.0


def main() -> int:
    values = np.random.default_rng(0).normal(size=(200_000, 10))
    values[:, -1] = values[:, -1] > 0
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        for digits in (6, 17):
            np.savetxt(path, values, f"%.{digits}g", ",", header="a,b,c,d,e,f,g,h,i,label", comments="")
            ours = min(timeit.repeat(lambda: read_data(path).X, number=1, repeat=2))
            theirs = min(timeit.repeat(lambda: np.loadtxt(path, delimiter=",", skiprows=1), number=1, repeat=2))
            print(f"{digits} digits: {ours:.2f} s, loadtxt {theirs:.2f} s, ratio {ours / theirs:.1f}")
            worst = max(worst, ours / theirs)
    return int(worst > MOST)


if __name__ == "__main__":
    raise SystemExit(main())
