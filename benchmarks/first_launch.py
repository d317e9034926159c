"""A launch with an empty numba cache and no files of the user's, against a later one."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import Row, moons

_ROUNDS = 3
# It reports the time of the first picture, and then drags a point.
_WINDOW = """
import json, os, statistics, sys, time
import svmlab.cli, svmlab.ui.launch as launch
from PySide6.QtCore import QTimer
show, shown_at = launch.show_window, []
def watched(*arguments, **options):
    window = show(*arguments, **options)
    def shown():
        if not shown_at:
            window.canvas.viewport().repaint()
            shown_at.append(time.time())
            QTimer.singleShot(0, lambda: drag(window))
    window.model_shown.connect(shown)
    return window
def drag(window):
    from measure import timed
    from window import PointDrag
    values = window.model.decision_function(window.store.document.points).tolist()
    point_drag = PointDrag(window)
    step = statistics.median(timed(point_drag.step) for _ in range(20))
    print(json.dumps({"at": shown_at[0], "step": step, "values": values}), flush=True)
    os._exit(0)
launch.show_window = watched
svmlab.cli.main([])
"""
_TRAIN = """
import json, time, svmlab.cli
svmlab.cli.main(["train", "moons.csv", "--target", "y", "-o", "model.json"])
at, model = time.time(), svmlab.load("model.json")
print(json.dumps({"at": at, "values": model.decision_function([[0, 0], [1, 0], [0, 1]]).tolist()}))
"""


def first_launch() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        table = np.column_stack(moons(200))
        np.savetxt(Path(folder, "moons.csv"), table, delimiter=",", fmt="%.6g", header="x1,x2,y", comments="")
        for work, script in (("to the first trained picture", _WINDOW), ("of `svmlab train`, n = 200", _TRAIN)):
            _launch(script, folder, is_first=False)  # both then have their bytecode, as an installed program has
            runs = [[_launch(script, folder, is_first) for is_first in (True, False)] for _ in range(_ROUNDS)]
            first, later = (statistics.median(pair[side]["seconds"] for pair in runs) for side in (0, 1))
            error = max(np.abs(np.subtract(one["values"], other["values"])).max() for one, other in runs)
            check = f"f within {error:.0e} of the later launch's"
            if script is _WINDOW:
                steps = [1000 * statistics.median(pair[side]["step"] for pair in runs) for side in (0, 1)]
                check += f"; a step of a drag takes {steps[0]:.0f} ms against {steps[1]:.0f} ms"
            figure = f"{first / later:.2f} times as long ({first:.2f} s against {later:.2f} s)"
            yield Row(f"First launch, {work}", figure, "2 times", first <= 2 * later and error < 1e-6, check)


def _launch(script: str, folder: str, is_first: bool) -> dict:
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parent), "PYTHONDONTWRITEBYTECODE": ""}
    environment["SVMLAB_HOME"] = tempfile.mkdtemp(dir=folder) if is_first else str(Path(folder, "home"))
    if is_first:
        environment["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
    began = time.time()
    output = subprocess.check_output([sys.executable, "-c", script], cwd=folder, env=environment, text=True)
    report = json.loads(output.splitlines()[-1])
    return report | {"seconds": report["at"] - began}
