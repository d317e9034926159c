"""The example notebook runs in a real kernel, with no display."""

import base64
import io
from pathlib import Path
from xml.etree import ElementTree

import nbclient
import nbformat
from PIL import Image

NOTEBOOK = Path(__file__).parents[1] / "docs" / "notebook.ipynb"

# Run before and after the notebook's own cells.
STATE = """
import gc, os, signal, sys, threading, numpy, psutil, scipy.linalg, threadpoolctl
def state():
    return (
        dict(os.environ), [signal.getsignal(number) for number in signal.valid_signals() if number != signal.SIGINT],
        gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), sys.getswitchinterval(), sys.excepthook,
        {pool["num_threads"] for pool in threadpoolctl.threadpool_info()[:1]}, numpy.geterr(),
        # The kernel's messaging starts a thread of its own when it first sends a large output.
        {thread for thread in threading.enumerate() if not type(thread).__module__.startswith("zmq.")},
        psutil.Process().children(),
        [name for name in sys.modules if name.startswith(("PySide6", "pyqtgraph"))],
    )
before = state()
"""
UNCHANGED = "changed = [(old, new) for old, new in zip(before, state()) if old != new]\nassert not changed, changed"


def test_the_notebook_shows_its_figures_and_leaves_its_kernel_as_it_was(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "OPENBLAS_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):  # so that the kernel is this interpreter
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells = [nbformat.v4.new_code_cell(STATE), *notebook.cells, nbformat.v4.new_code_cell(UNCHANGED)]
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    canvas, lab, regression = (output.data for output in outputs if output.output_type == "execute_result")
    with Image.open(io.BytesIO(base64.b64decode(canvas["image/png"]))) as image:
        assert image.size == (1280, 960)
    assert all(text in canvas["image/svg+xml"] for text in ("inner (−1)", "Boundary", "Bound SV"))
    assert "True class" in lab["image/svg+xml"]
    # Qt writes an element for each run of one alphabet.
    texts = ElementTree.XML(regression["image/svg+xml"]).itertext()
    assert "Tube, ±ε" in "".join(text.strip() for text in texts)
    assert (tmp_path / "boundary.pdf").read_bytes().startswith(b"%PDF")
