"""Run by `pauses.py` in a new process, in which each solver and loss still has its libraries to load."""

import json
from functools import partial

from event_loop import longest_pause, pause, until

import svmlab

CHANGES = (
    *({"solver": solver} for solver in ("qp", "smo", "pegasos", "auto")),
    *({"kernel": kernel} for kernel in ("poly", "laplacian", "rbf")),
    {"probability": True},
    {"hard_margin": True},
    {"loss": "deviance"},
    {"loss": "perceptron"},
    {"task": "regress"},
)

if __name__ == "__main__":
    window = svmlab.ui.open_window()
    until(lambda: window.idle)
    pause(0.3)
    found = {
        str(change): longest_pause(partial(window.store.set, "", **change), lambda: window.idle) for change in CHANGES
    }
    window.close()
    print(json.dumps(found))
