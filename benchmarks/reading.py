"""Reading a large CSV, against numpy.loadtxt."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import Row, race

from svmlab import read_data


def write_large_csv(path: Path, digits: int) -> None:
    values = np.random.default_rng(0).normal(size=(200_000, 10))
    values[:, -1] = values[:, 0] > 0
    np.savetxt(path, values, f"%.{digits}g", ",", header="a,b,c,d,e,f,g,h,i,label", comments="")


def reading() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        for digits in (6, 17):
            write_large_csv(path, digits)
            ours, peer = race(lambda: read_data(path).X, lambda: np.loadtxt(path, delimiter=",", skiprows=1), 3)
            same = np.array_equal(read_data(path).X, np.loadtxt(path, delimiter=",", skiprows=1)[:, :-1])
            figure = f"{ours / peer:.1f} times as long ({ours:.2f} s against {peer:.2f} s)"
            work = f"Read a 200,000 x 10 CSV, {digits} digits"
            yield Row(work, figure, "5 times", same and ours <= 5 * peer, "same numbers" if same else "WRONG")
