"""A kernel with a new parameter, and a loss, are one module each. The modules and their checks are in extension/."""

import json
import os
import subprocess
import sys

import pytest

from support import TESTS
from svmlab import SvmLabError, load
from svmlab.engine.formats.documents import load_document

EXTENSION = TESTS / "extension"
CONTRACTS = [TESTS / "engine/kernels/test_kernel_contract.py", TESTS / "engine/losses/test_loss_contract.py"]


def test_a_new_kernel_and_a_new_loss_work_everywhere(tmp_path):
    """In another process, since the registries are read once."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(EXTENSION), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", f"--basetemp={tmp_path}"]
    chosen = [EXTENSION / "checks.py", *CONTRACTS, "-k", "checks or rq or cosine or (smooth_hinge and not sample)"]
    done = subprocess.run([*command, *chosen], env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("name", "read"), [("models/two.json", load), ("documents/table-1.svmlab", load_document)])
def test_a_file_with_an_unknown_kernel_parameter_is_refused_by_its_name(name, read, tmp_path):
    stored, path = json.loads((TESTS / "frozen" / name).read_bytes()), tmp_path / name.split("/")[1]
    stored["settings"] |= {"kernel": "future", "kernel_parameters": [["wobble", 2.0]]}
    path.write_text(json.dumps(stored))
    with pytest.raises(SvmLabError, match=r"takes the parameter 'wobble'"):
        read(path)
