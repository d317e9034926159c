"""Frames of a drag, the start, and leaks."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure import SETTINGS, Row, faster, moons, race, timed
from sklearn import svm
from sklearn.inspection import DecisionBoundaryDisplay
from window import PointDrag, SliderDrag, distance_from_cold_fit, distance_from_peer, peer_fit, window_on

_PEER_ERROR = 5e-3  # LIBSVM keeps its kernel values in single precision
_BARE_START = """
import os, pyqtgraph as pg
app = pg.mkQApp(); plot = pg.PlotWidget(); plot.resize(1280, 720); plot.plot([0, 1]); plot.show()
while not plot.windowHandle().isExposed(): app.processEvents()
app.processEvents(); plot.repaint(); os._exit(0)
"""
_FIRST_LAUNCH = """
import svmlab, time
from PySide6.QtWidgets import QApplication
window, calm = svmlab.ui.open_window(), 0
while calm < 20: QApplication.processEvents(); time.sleep(0.01); calm = calm + 1 if window.idle else 0
window.close()
"""
_OUR_START = """
import os, svmlab.cli, svmlab.ui.launch as launch
show = launch.show_window
def watched(*arguments, **options):
    window = show(*arguments, **options)
    window.model_shown.connect(lambda: (window.canvas.viewport().repaint(), os._exit(0)))
    return window
launch.show_window = watched
svmlab.cli.main([])
"""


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
            point_drag = PointDrag(window)
            times = race(point_drag.step, peer, 5, 30)
            bare = statistics.median(timed(window.canvas.viewport().repaint) for _ in range(30))
            point_drag.release()
            error = distance_from_cold_fit(window)
        check = f"f within {error:.0e} of a cold fit; a bare repaint takes {1000 * bare:.1f} ms"
        yield faster(f"Mouse move to painted model, n = {size:,}", *times, least, error < 1e-3, check)


def repaints() -> Iterator[Row]:
    for size, most in ((1000, 1.75), (10_000, 2.5)):
        with window_on(size) as window:
            point_drag = PointDrag(window)
            times = race(point_drag.step, window.canvas.viewport().repaint, 20, 10)
            point_drag.release()
            error = distance_from_peer(window)
        check = f"f within {error:.0e} of scikit-learn's"
        yield _in_repaints(f"Dragging a point, n = {size:,}", *times, most, error < _PEER_ERROR, check)
    for name in ("gamma", "C"):
        with window_on(5000) as window:
            slider_drag = SliderDrag(window, name)
            times = race(slider_drag.step, window.canvas.viewport().repaint, 20, 10)
            scene, points, is_withheld = window.workbench.scene, window.store.document.points, window.model is None
            slider_drag.release()
            error = distance_from_peer(window)
            share = ((scene.fit.model.decision_values(points)[:, 0] > 0) == peer_fit(window).predict(points)).mean()
        right = scene.provisional and is_withheld and share > 0.98 and error < _PEER_ERROR
        check = f"{share:.1%} of the provisional labels are scikit-learn's; then f is within {error:.0e} of its f"
        yield _in_repaints(f"Dragging the {name} slider, n = 5,000", *times, 4, right, check)


def _in_repaints(work: str, ours: float, bare: float, most: float, right: bool, check: str) -> Row:
    figure = f"{ours / bare:.2f} bare repaints ({1000 * ours:.1f} ms against {1000 * bare:.1f} ms)"
    return Row(work, figure, f"at most {most:g}", right and ours <= most * bare, check + ("" if right else " WRONG"))


def start() -> Iterator[Row]:
    # Both get their bytecode cached, as an installed program has.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": tempfile.mkdtemp()}
    for script in (_FIRST_LAUNCH, _BARE_START):
        subprocess.run([sys.executable, "-c", script], check=True, env=env)
    ours, bare = race(
        *(
            lambda s=script: subprocess.run([sys.executable, "-c", s], check=True, env=env)
            for script in (_OUR_START, _BARE_START)
        ),
        9,
    )
    figure = f"{ours / bare:.1f} times as long ({ours:.2f} s against {bare:.2f} s)"
    yield Row("Start to the first trained picture", figure, "3 times", ours <= 3 * bare)


def leaks() -> Iterator[Row]:
    def resident() -> float:
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20

    if sys.platform != "linux":
        return
    with window_on(300) as window:
        point_drag, sizes = PointDrag(window), []
        for step in range(10_001):
            point_drag.step()
            if step % 1000 == 0:
                sizes.append(resident())
        point_drag.release()
        error = distance_from_cold_fit(window)
    growth = sizes[-1] - sizes[1]
    check = f"f within {error:.0e} of a cold fit"
    yield Row(
        "Memory from drag step 1,000 to 10,000", f"{growth:+.1f} MB", "under 5 MB", growth < 5 and error < 1e-3, check
    )
