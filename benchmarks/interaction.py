"""The real window: frames of a drag, start-up, stalls, Cancel and leaks. It uses the display, if there is one."""

import itertools
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from measure import SETTINGS, Row, faster, moons, race, timed
from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication
from reading import write_large_csv
from sklearn import svm
from sklearn.inspection import DecisionBoundaryDisplay

import svmlab
from svmlab.engine.opening import from_points
from svmlab.engine.theory import LABS

os.environ["SVMLAB_HOME"] = tempfile.mkdtemp()
if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

_BARE_START = """
import os, pyqtgraph as pg
app = pg.mkQApp(); plot = pg.PlotWidget(); plot.resize(1280, 720); plot.plot([0, 1]); plot.show()
while not plot.windowHandle().isExposed(): app.processEvents()
app.processEvents(); plot.repaint(); os._exit(0)
"""
_OUR_START = """
import os, svmlab.cli, svmlab.ui.launch as launch
show = launch.show_window
def watched(path):
    window = show(path)
    window.model_shown.connect(lambda: (window.canvas.viewport().repaint(), os._exit(0)))
    return window
launch.show_window = watched
svmlab.cli.main([])
"""


def until(condition: Callable[[], bool]) -> None:
    ticker = QTimer(interval=5)
    ticker.start()
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def pause(seconds: float) -> None:
    end = time.monotonic() + seconds
    until(lambda: time.monotonic() > end)


@contextmanager
def window_on(size: int, **settings: Any) -> Iterator[Any]:
    window = svmlab.ui.open_window()
    window.resize(1280, 720)
    window.store.reset(from_points(*moons(size), **SETTINGS | settings))
    for _ in range(3):
        pause(0.2)
        until(lambda: window.idle)
    yield window
    window.close()
    window.deleteLater()


class Hand:
    """Drags a free support vector round a small circle."""

    def __init__(self, window: Any) -> None:
        self._window, self._steps, self._shown_at = window, itertools.count(1), math.inf
        row = int(np.flatnonzero(window.workbench.scene.roles.free)[0])
        self._start = window.canvas.position_of(*window.store.document.points[row])
        self._send(QMouseEvent.Type.MouseButtonPress, self._start)
        window.model_shown.connect(lambda: setattr(self, "_shown_at", window.canvas.frames))

    def step(self) -> None:
        """From the mouse's move to the new model, painted."""
        angle, self._shown_at = 0.2 * next(self._steps), math.inf
        self._send(QMouseEvent.Type.MouseMove, self._start + 15 * QPointF(np.sin(angle), 1 - np.cos(angle)))
        until(lambda: self._window.canvas.frames > self._shown_at)

    def release(self) -> float:
        """How far the model on screen then is from a cold fit."""
        self._send(QMouseEvent.Type.MouseButtonRelease, self._start)
        until(lambda: self._window.idle)
        document = self._window.store.document
        fresh = svmlab.SVC(**SETTINGS).fit(document.points, document.labels)
        return float(
            np.abs(
                fresh.decision_function(document.points) - self._window.model.decision_function(document.points)
            ).max()
        )

    def _send(self, kind: QMouseEvent.Type, place: QPointF) -> None:
        left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
        button, held = (
            none if kind == QMouseEvent.Type.MouseMove else left,
            none if kind == QMouseEvent.Type.MouseButtonRelease else left,
        )
        event = QMouseEvent(kind, place, place, button, held, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self._window.canvas.viewport(), event)


def drag() -> Iterator[Row]:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    for size, least in ((1000, 12), (5000, 30)):
        (X, y), figure = moons(size), Figure(figsize=(8.2, 6), dpi=100)
        canvas, axes = FigureCanvasAgg(figure), figure.subplots()

        def peer(X: Any = X, y: Any = y, axes: Any = axes, canvas: Any = canvas) -> None:
            model = svm.SVC(**SETTINGS).fit(X, y)
            axes.clear()
            DecisionBoundaryDisplay.from_estimator(model, X, ax=axes, response_method="decision_function")
            axes.scatter(*X.T, c=y, s=12)
            canvas.draw()

        with window_on(size) as window:
            hand = Hand(window)
            times = race(hand.step, peer, 5, 30)
            bare = statistics.median(timed(window.canvas.viewport().repaint) for _ in range(30))
            error = hand.release()
        check = f"f within {error:.0e} of a cold fit; a bare repaint takes {1000 * bare:.1f} ms"
        yield faster(f"Mouse move to painted model, n = {size:,}", *times, least, error < 1e-3, check)


def start() -> Iterator[Row]:
    # Both get their bytecode cached, as an installed program has.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": tempfile.mkdtemp()}
    ours, bare = race(
        *(
            lambda s=script: subprocess.run([sys.executable, "-c", s], check=True, env=env)
            for script in (_OUR_START, _BARE_START)
        ),
        5,
    )
    figure = f"{ours / bare:.1f} times as long ({ours:.2f} s against {bare:.2f} s)"
    yield Row("Start to the first trained picture", figure, "3 times", ours <= 3 * bare)


def longest_stall(begin: Callable[[], object], done: Callable[[], bool], most_seconds: float = 8.0) -> float:
    ticks, ticker = [time.perf_counter()], QTimer(interval=2)
    ticker.timeout.connect(lambda: ticks.append(time.perf_counter()))
    ticker.start()
    QTimer.singleShot(0, begin)
    until(lambda: len(ticks) > 20 and (done() or ticks[-1] - ticks[0] > most_seconds))
    return float(np.diff(ticks).max())


def stalls() -> Iterator[Row]:
    def row(work: str, seconds: float, most: int, check: str = "") -> Row:
        return Row(work, f"{1000 * seconds:.0f} ms", f"{most} ms", 1000 * seconds < most, check)

    for solver, size in (("auto", 20_000), ("smo", 20_000), ("qp", 2000), ("pegasos", 20_000)):
        with window_on(size, C=0.001, max_iter=1) as window:
            store, workbench = window.store, window.workbench
            begin = partial(store.set, "", solver=solver, max_iter=None)
            stall = longest_stall(partial(begin, C=10.0), lambda: window.idle)
            yield row(f"Longest stall: {solver}, n = {size:,}", stall, 50)
            begin(C=1e4)
            pause(0.4)
            yield row(f"Cancel to a free thread: {solver}", timed(workbench.close), 1000 if solver == "qp" else 200)
    with window_on(120) as window, tempfile.TemporaryDirectory() as folder:
        write_large_csv(path := Path(folder) / "large.csv", 6)
        stall = longest_stall(lambda: window.opener.open(path), lambda: not window.opener.busy)
        yield row("Longest stall: importing 200,000 rows", stall, 50)
        window.opener.dialog.reject()
        found = {}
        for name in LABS:
            window.store.reset(from_points(), placeholder=True)
            window.store.choose(lab=name)
            pause(0.1)
            found[name] = longest_stall(lambda: None, lambda: window.idle)
        worst = max(found, key=found.__getitem__)
        yield row("Longest stall: any lab computing its example", found[worst], 50, worst)


def leaks() -> Iterator[Row]:
    def resident() -> float:
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20

    if sys.platform != "linux":
        return
    with window_on(300) as window:
        hand, sizes = Hand(window), []
        for step in range(10_001):
            hand.step()
            if step % 1000 == 0:
                sizes.append(resident())
        error = hand.release()
    growth = sizes[-1] - sizes[1]
    check = f"f within {error:.0e} of a cold fit"
    yield Row(
        "Memory from drag step 1,000 to 10,000", f"{growth:+.1f} MB", "under 5 MB", growth < 5 and error < 1e-3, check
    )
