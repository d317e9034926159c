"""The start script's decisions, with the commands that it would run recorded instead."""

import importlib.util
import shutil
import sys

import pytest

from support import TESTS


@pytest.fixture
def start(monkeypatch, tmp_path):
    spec = importlib.util.spec_from_file_location("start", TESTS.parent / "scripts" / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.LOCK = tmp_path / "lock"
    module.LOCK.write_text("numpy==1\n")
    module.STAMPS, module.ran = tmp_path / "stamps", []
    module.succeeds = lambda *command, quietly=False: not module.ran.append(" ".join(map(str, command)))
    module.LOG, module.settings_for_uv = tmp_path / "log", dict
    module.real_run_installer = module.run_installer
    module.run_installer = lambda command, defaults: module.ran.append(" ".join(map(str, command))) or ""
    monkeypatch.setattr(shutil, "which", lambda name: name)
    return module


def test_it_installs_again_only_after_a_change(start):
    def installs():
        start.install("app")
        return sum("--editable" in command for command in start.ran)

    assert (installs(), installs()) == (1, 1)
    start.LOCK.write_text("numpy==2\n")
    assert installs() == 2


@pytest.mark.parametrize(
    ("user", "agrees", "first_word"), [(0, False, "env"), (1000, True, "sudo"), (1000, False, None)]
)
def test_system_packages_need_root_or_consent(start, monkeypatch, capsys, user, agrees, first_word):
    monkeypatch.setattr(start.os, "geteuid", lambda: user, raising=False)
    start.agreed = lambda question: agrees
    start.install_system_packages(["libegl1"], "Qt")
    if first_word:
        assert start.ran[-1].startswith(first_word) and start.ran[-1].endswith("libegl1")
    else:
        assert not start.ran and "sudo apt-get install libegl1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("has_uv", "failing", "attempts"),
    [
        (True, 0, ["uv locked"]),
        (False, 0, ["pip locked"]),
        (True, 1, ["uv locked", "pip locked"]),
        (True, 3, ["uv locked", "pip locked", "uv any", "pip any"]),
    ],
)
def test_it_prefers_uv_and_the_lock(start, monkeypatch, has_uv, failing, attempts):
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr(shutil, "which", lambda name: name if has_uv else None)
    made = []

    def run_installer(command, defaults):
        made.append(f"{'uv' if command[0] == 'uv' else 'pip'} {'locked' if '--constraint' in command else 'any'}")
        return "ERROR" if len(made) <= failing else ""

    start.run_installer = run_installer
    start.install("app")
    assert made == attempts


def test_an_installer_writes_to_the_log_and_not_to_the_screen(start, capfd):
    def run(status):
        return start.real_run_installer([sys.executable, "-c", f"print('Collecting {status}'); exit({status})"], {})

    assert (run(0), run(1)) == ("", "Collecting 1\n")
    assert start.LOG.read_text() == "Collecting 0\nCollecting 1\n" and capfd.readouterr() == ("", "")


_RETRY = "WARNING: Retrying (Retry(total={}, connect=None)) after connection broken by 'NewConnectionError'\n"


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("ERROR: No matching distribution found for numba>=0.58", "numba has no suitable version for Python"),
        (_RETRY.format(4) + "ERROR: No matching distribution found for onnx", "onnx has no suitable version"),
        ("    The user requested (constraint) pyside6-essentials==6.12.1", "pyside6-essentials has no suitable"),
        ("Collecting a\nCollecting ml-dtypes>=1\n  error: subprocess-exited-with-error", "ml-dtypes has no ready"),
        ("Collecting a\n  error: subprocess-exited-with-error\nERROR: Failed building wheel for b", "b has no ready"),
        (_RETRY.format(0) + "ERROR: No matching distribution found for numpy", "the package index could not be"),
        ("ERROR: [Errno 28] No space left on device", "the disk is full"),
    ],
)
def test_a_failure_names_its_cause_and_is_tried_again_next_time(start, output, cause):
    start.run_installer = lambda command, defaults: output
    with pytest.raises(SystemExit, match=f"The installation failed: {cause}") as caught:
        start.install("app")
    assert ("network" in str(caught.value)) == ("index" in cause) and not start.STAMPS.exists()
