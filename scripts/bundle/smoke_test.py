"""Use the commands and the window as a user would, from a first launch, in a folder with a student's signal.py.

python scripts/bundle/smoke_test.py       for the SVM Lab that is installed in that Python
dist/svmlab/svmlab --smoke-test           for a bundle
"""

import argparse
import csv
import io
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
import traceback
import zipfile
from importlib import resources
from pathlib import Path

FROZEN = getattr(sys, "frozen", False)
SVMLAB = [sys.executable] if FROZEN else [sys.executable, "-m", "svmlab"]
THIS_SCRIPT = [sys.executable, "--smoke-test" if FROZEN else os.path.abspath(__file__)]  # noqa: PTH100
RESOURCES = Path(str(resources.files("svmlab.resources")))
IRIS = RESOURCES / "iris.csv"
TIMEOUT_SECONDS = 1800
SIGNATURES = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF", ".gif": b"GIF8"}


def run(*command: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    # Not pipes, which Wine's desktop would inherit and hold open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, timeout=TIMEOUT_SECONDS)
        done.stdout, done.stderr = (file.seek(0) or file.read().decode(errors="replace") for file in (output, errors))
    assert done.returncode == status and "Traceback" not in done.stderr, vars(done)
    return done


def accuracy(*words: str | Path) -> float:
    return json.loads(run(*SVMLAB, "train", *words, "--json").stdout)["accuracy"]


def first_launch() -> None:
    """Iris is trained. A bundle has all of its loops compiled."""
    assert accuracy(IRIS, "--kernel", "linear") == 149 / 150  # as with LIBSVM
    if FROZEN and os.environ.get("NUMBA_CPU_NAME"):
        from svmlab.engine.svm.warm_up import needs_compiling

        assert not needs_compiling()


def models() -> None:
    """Each model format is written, and those that can be run here predict the same."""
    import numpy as np
    import onnx

    from svmlab.engine.formats.models import MODEL_FORMATS

    assert set(MODEL_FORMATS) == {".json", ".model", ".onnx", ".py"}
    for suffix in MODEL_FORMATS:
        run(*SVMLAB, "train", IRIS, "--kernel", "linear", "-o", f"modèle{suffix}")
    X, y = np.hsplit(np.loadtxt(IRIS, str, delimiter=",", skiprows=1), [4])
    predicted = list(runpy.run_path("modèle.py")["predict"](X.astype(float)))
    assert sum(predicted == y.ravel()) == 149
    for suffix in (".json", ".model"):
        rows = list(csv.reader(run(*SVMLAB, "predict", f"modèle{suffix}", IRIS).stdout.splitlines()))
        assert [row[0] for row in rows[1:]] == predicted, rows[:3]
    onnx.checker.check_model(onnx.load_from_string(Path("modèle.onnx").read_bytes()), full_check=True)


def solvers() -> None:
    """QP, where there is cvxopt, and a student's solver in its own process."""
    from importlib.util import find_spec

    if find_spec("cvxopt"):
        assert accuracy(IRIS, "--kernel", "linear", "--solver", "qp") == 149 / 150
    Path("mine").mkdir()
    Path("mine/solver.py").write_bytes(b"import statistics\n" + (RESOURCES / "solver_template.py").read_bytes())
    assert json.loads(run(*SVMLAB, "lab", "solver-steps", "--my-solver", "mine/solver.py").stdout)["my_solver"]


def readers() -> None:
    """The data formats that need a library."""
    import numpy as np
    from scipy.io import savemat

    savemat("points.mat", {"X": np.arange(8.0).reshape(4, 2), "y": np.array([[1, 1, 2, 2]]).T})
    Path("points.csv").write_text("größe;maß;art\n0,5;1;ä\n1,5;2;ä\n4,5;5;ö\n6,5;7;ö\n", encoding="cp1252")
    for name in ("points.mat", "points.csv"):
        assert accuracy(name) == 1


def workbook() -> None:
    """A spreadsheet is read."""
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = [(0, 1, 1), (1, 2, 1), (5, 5, 2), (6, 7, 2)]
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table"))
    sheet = f'<office:spreadsheet><table:table table:name="a">{body}</table:table></office:spreadsheet>'
    with zipfile.ZipFile("points.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        content = f"<office:document-content {names}><office:body>{sheet}</office:body></office:document-content>"
        book.writestr("content.xml", content)
    assert accuracy("points.ods") == 1


def figures() -> None:
    """Figures, an animation and a handout, with no display."""
    for suffix in (".png", ".svg", ".pdf"):
        run(*SVMLAB, "render", IRIS, "-o", f"figure{suffix}")
    run(*SVMLAB, "lab", "solver-steps", "-o", "figure.gif", "--size", "400x300")
    assert all(Path(f"figure{suffix}").read_bytes().startswith(start) for suffix, start in SIGNATURES.items())
    assert b"/FontFile" in Path("figure.pdf").read_bytes(), "Its text has no font."
    run(*SVMLAB, "handout", "tour", "-o", "tour.html")
    assert "image/webp" in Path("tour.html").read_text(encoding="utf-8")
    if not FROZEN:
        plot = "import svmlab; X, y = [[0, 0], [1, 1]], [0, 1]; svmlab.plot(svmlab.SVC().fit(X, y), X, y).save('a.png')"
        run(sys.executable, "-P", "-c", plot)
        assert Path("a.png").read_bytes().startswith(SIGNATURES[".png"])


def closed_pipe() -> None:
    """A reader that has gone ends a command quietly."""
    with subprocess.Popen([*SVMLAB, "train", IRIS], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        complaint = process.stderr.read()
    assert process.returncode == 141 and b"Error" not in complaint, (process.returncode, complaint)


def windows_files() -> None:
    """On Windows: a program with no console, a reserved name, and a file that is open elsewhere."""
    from svmlab.ui.shell.desktop.program import window_command

    detached = subprocess.DETACHED_PROCESS
    assert subprocess.call([*window_command(), "train", IRIS, "-o", "quiet.json"], creationflags=detached) == 0
    assert "reserves the name" in run(*SVMLAB, "train", IRIS, "-o", "con.json", status=2).stderr
    with Path("quiet.json").open("rb") as held:
        assert "open in another program" in run(*SVMLAB, "train", IRIS, "-o", "quiet.json", status=2).stderr
        assert json.load(held)["format"] == "svmlab-model"


def window() -> None:
    """The window plays a lesson that it is given, follows a drag, saves, and opens every lab."""
    run(*THIS_SCRIPT, "--inside", "window")


def desktop() -> None:
    """The program adds itself to the desktop, and takes itself off."""
    run(*THIS_SCRIPT, "--inside", "desktop")


def lessons() -> None:
    """Every step of every lesson."""
    steps = run(*THIS_SCRIPT, "--inside", "lessons").stdout.splitlines()
    print(f"  {len(steps)} stages of {len({step.partition(', step')[0] for step in steps})} lessons")


def _inside(part: str) -> int:
    """The parts that need Qt, each in a process of its own."""
    import smoke_window

    from svmlab.ui import check_lessons

    if part == "lessons":
        return check_lessons.main(["-o", "lessons"])
    return smoke_window.check_desktop() if part == "desktop" else smoke_window.check_window(RESOURCES)


def _enter_new_folder(parent: Path | None) -> Path:
    """Work where nothing of the user's is read or changed."""
    if parent is not None:
        parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%H%M%S-"), dir=parent)).resolve()
    os.chdir(folder)
    os.environ.update(SVMLAB_HOME=str(folder / "home"), XDG_DATA_HOME=str(folder / "share"))
    for name in ("signal", "random", "numpy"):
        Path(f"{name}.py").write_text("raise RuntimeError('A file of the working folder was run.')")
    return folder


def main(words: list[str]) -> int:
    checks = [first_launch, models, solvers, readers, workbook, figures, closed_pipe, windows_files, window]
    checks = {check.__name__: check for check in [*checks, desktop, lessons]}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-o", dest="folder", type=Path, help="where to make the folder of files and screenshots")
    parser.add_argument("--lessons", action="store_true", help="also play every lesson, which takes minutes")
    parser.add_argument("--registry", action="store_true", help="on Windows, also add and remove the file types")
    parser.add_argument("--skip", action="append", default=[], choices=checks)
    parser.add_argument("--only", action="append", choices=checks)
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    arguments = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    if arguments.inside:
        return _inside(arguments.inside)
    applies = {
        "windows_files": sys.platform == "win32",
        "desktop": sys.platform == "linux" or (sys.platform == "win32" and arguments.registry),
        "lessons": arguments.lessons,
    }
    folder, failures = _enter_new_folder(arguments.folder), 0
    for name in arguments.only or [name for name in checks if applies.get(name, True) and name not in arguments.skip]:
        began, outcome = time.monotonic(), "ok"
        try:
            checks[name]()
        except Exception:
            traceback.print_exc(file=sys.stdout)
            outcome, failures = "FAILED", failures + 1
        print(f"{outcome}: {name} ({time.monotonic() - began:.0f} s). {checks[name].__doc__}")
    print(f"{failures} failed. The files and screenshots are in {folder}")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
