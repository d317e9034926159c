"""The start script's decisions, with the commands that it would run recorded instead."""

import importlib.util
import shutil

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
