"""The longest pause of the event loop while a fit, an import or a lab runs, and the time that Cancel takes."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from event_loop import longest_pause, pause, until
from measure import Row, moons, timed
from PySide6.QtCore import QTimer
from reading import write_large_csv
from sklearn.datasets import make_blobs
from window import PointDrag, window_on

from svmlab.engine.document.create import from_points
from svmlab.engine.labs import LABS


def row(work: str, seconds: float, most: int = 50, check: str = "") -> Row:
    return Row(work, f"{1000 * seconds:.0f} ms", f"{most} ms", 1000 * seconds < most, check)


def fit_pauses() -> Iterator[Row]:
    for solver, size in (("auto", 20_000), ("smo", 20_000), ("qp", 2000), ("pegasos", 20_000)):
        with window_on(size, C=0.001, max_iter=1) as window:
            yield from _fitting(window, f"{solver}, n = {size:,}", solver=solver)
    with window_on(120) as window:
        X, y = make_blobs(20_000, centers=5, cluster_std=3, random_state=0)
        window.store.reset(from_points(X, y, gamma=0.3, C=0.001, max_iter=1))
        until(lambda: window.idle)
        yield from _fitting(window, "five classes with probabilities, n = 20,000", probability=True)
    found = json.loads(subprocess.check_output([sys.executable, Path(__file__).with_name("first_use.py")]))
    worst = max(found, key=found.get)
    yield row("Longest pause: the first use of a solver, kernel or loss", found[worst], check=worst)


def _fitting(window: Any, work: str, **settings: Any) -> Iterator[Row]:
    begin = partial(window.store.set, "", max_iter=None, **settings)
    yield row(f"Longest pause: {work}", longest_pause(partial(begin, C=10.0), lambda: window.idle))
    begin(C=1e4)
    pause(0.4)
    yield row(
        "Cancel, to a free thread", timed(window.workbench.close), 1000 if settings.get("solver") == "qp" else 200
    )


def import_pauses() -> Iterator[Row]:
    with window_on(120) as window, tempfile.TemporaryDirectory() as folder:
        opener, path = window.opener, Path(folder) / "large.csv"
        write_large_csv(path, 17)
        reading = longest_pause(partial(opener.open, path), lambda: not opener.busy, 30)
        dialog = longest_pause(lambda: None, lambda: False, 0.3)  # which has yet to be painted
        yield row("Longest pause: reading 200,000 rows", max(reading, dialog))
        showing = longest_pause(opener.dialog.accept, lambda: window.idle, 4)
        yield row("Longest pause: showing them, and training", showing, check=f"{len(window.store.document):,} rows")
        opener.open(path)
        pause(1.0)
        yield row("Cancel, to a free thread", timed(opener.close), 200)


def lab_pauses() -> Iterator[Row]:
    """Each lab is opened for the first time, from the workbench; then played; then a point is dragged under it."""
    found: dict[str, dict[str, float]] = {"opening and computing": {}, "playing": {}, "following a drag": {}}
    opening, playing, dragging = found.values()
    with window_on(120) as window:
        for name, lab in LABS.items():
            window.store.set_view_state(lab=None)
            window.store.reset(from_points(*moons(120)), placeholder=True)
            pause(0.1)
            opening[name] = longest_pause(partial(window.store.set_view_state, lab=name), lambda: window.idle)
            if (playback := window.labs.frame.playback) is not None and playback.isVisible():
                playing[name] = longest_pause(playback.play.click, lambda: False, 1.5)
                playback.set_playing(False)
            if lab.example is not None:
                point_drag, mouse = PointDrag(window, 0), QTimer(interval=16)
                mouse.timeout.connect(point_drag.move)
                dragging[name] = longest_pause(mouse.start, lambda: False, 1.0)
                mouse.stop()
                point_drag.release()
    for work, pauses in found.items():
        worst = max(pauses, key=pauses.__getitem__)
        check = f"in {worst}; the median of {len(pauses)} labs is {1000 * statistics.median(pauses.values()):.0f} ms"
        yield row(f"Longest pause: a lab {work}", pauses[worst], check=check)
