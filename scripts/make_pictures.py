"""Remake docs/pictures/ from the real window: the workbench, and each lab on its own example."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication

import svmlab
from svmlab.engine.document.create import from_example
from svmlab.engine.labs import LABS

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"


def save(window: Any, name: str) -> None:
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 0.4:
        QApplication.processEvents()
        time.sleep(0.01)
        if not window.idle:
            quiet_since = time.monotonic()
    if not window.grab().save(str(FOLDER / f"{name}.png")):
        raise OSError(f"Cannot write {name}.png")


@contextmanager
def new_window() -> Iterator[Any]:
    """As on a first launch, where each lab opens on its own example and the list of labs is folded."""
    with tempfile.TemporaryDirectory() as os.environ["SVMLAB_HOME"]:
        window = svmlab.ui.open_window()
        window.resize(1280, 720)
        window.theme_switcher.set_theme("light")
        yield window
        window.close()


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with new_window() as window:
        window.store.reset(from_example("moons"))
        window.canvas.setFocus()
        save(window, "workbench")
        window.theme_switcher.set_theme("dark")
        window.store.reset(from_example("three", probability=True))
        save(window, "workbench-dark")
    with new_window() as window:
        for name in LABS:
            window.store.set_view_state(lab=name)
            save(window, name)


if __name__ == "__main__":
    main()
