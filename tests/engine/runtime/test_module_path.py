import os
import subprocess
import sys

import pytest

HIDING = ("signal", "random", "tempfile", "pickle", "numpy", "threadpoolctl", "sitecustomize")
# The parent has its modules before the files appear, as a program has that was started elsewhere.
PARENT = f"""
import os, pathlib, multiprocessing.connection, multiprocessing.resource_tracker
from svmlab.engine.runtime.work import as_work, run_to_completion
from svmlab.engine.runtime.worker_process import WorkerProcess
for name in {HIDING}:
    pathlib.Path(name + ".py").write_text("open('was_run', 'a').write(__name__)")
print(run_to_completion(WorkerProcess().run(as_work, os.getcwd)) == os.getcwd())
"""


@pytest.mark.parametrize(
    ("words", "variables"),
    [(["-c", PARENT], {}), (["-E", "parent.py"], {}), (["-P", "parent.py"], {"PYTHONPATH": os.pathsep + "lib"})],
    ids=["-c", "a script, as pipx starts it", "an empty entry in PYTHONPATH"],
)
def test_a_worker_runs_no_file_of_the_working_folder(tmp_path, words, variables):
    (tmp_path / "parent.py").write_text(PARENT)
    done = subprocess.run(
        [sys.executable, *words], cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True, timeout=60
    )
    assert (done.stdout, done.stderr) == ("True\n", "") and not (tmp_path / "was_run").exists()


def test_neither_does_python_dash_m(tmp_path):
    for name in HIDING:
        (tmp_path / f"{name}.py").write_text("open('was_run', 'a').write(__name__)")
    done = subprocess.run([sys.executable, "-m", "svmlab", "--version"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.startswith("svmlab ") and not (tmp_path / "was_run").exists()
