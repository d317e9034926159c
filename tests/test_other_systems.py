"""What differs on Windows, with its errors imitated. scripts/check_wine.py meets the real ones."""

import errno
import io
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from svmlab import SvmLabError
from svmlab.commands import terminal
from svmlab.engine.base import files
from svmlab.ui.runtime import application


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    fake = SimpleNamespace(platform="win32", stdout=None, stderr=None, executable="python.exe")
    for module in (files, terminal, application):
        monkeypatch.setattr(module, "sys", fake)
    return fake


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("con.json", "the name CON"),
        ("Lpt1.tar.gz", "the name LPT1"),
        ("nul", "the name NUL"),
        ("C=1: best.json", "no ':'"),
        ("why?.png", r"no '\?'"),
        ("model.", "no dot or space"),
    ],
)
def test_a_name_that_windows_forbids_is_refused(tmp_path, name, reason):
    with pytest.raises(SvmLabError, match=reason):
        files.write_atomically(tmp_path / name, b"x")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["console.json", "com10.json", "my con.json", ".aux"])
def test_a_similar_name_is_written(tmp_path, name):
    files.write_atomically(tmp_path / name, b"x")
    assert (tmp_path / name).read_bytes() == b"x"


@pytest.mark.parametrize("refusals", [1, 99])
def test_a_file_that_is_open_elsewhere_is_waited_for_and_then_named(tmp_path, monkeypatch, refusals):
    path, replace, tries = tmp_path / "a.csv", Path.replace, []
    path.write_bytes(b"old")

    def refuse(source, target):
        tries.append(target)
        if len(tries) <= refusals:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(Path, "replace", refuse)
    if refusals == 1:
        files.write_atomically(path, b"new")
    else:
        with pytest.raises(SvmLabError, match="open in another program"):
            files.write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new" if refusals == 1 else b"old"]


def test_no_output_is_no_failure_and_a_closed_pipe_is_one(windows):
    class Closed(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    terminal.write_output("for nobody")
    windows.stdout = Closed()
    with pytest.raises(BrokenPipeError):
        terminal.write_output("too late")


def test_the_advice_where_qt_is_missing_suits_the_system(monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6.QtWidgets", None)
    with pytest.raises(SvmLabError, match="pip install --force-reinstall") as raised:
        application.application()
    assert "apt" not in str(raised.value)
