"""What every registered command promises. A new one needs a sample command line here."""

import argparse
import shutil

import pytest

from support import CASES, case
from svmlab import SVC
from svmlab.cli import main
from svmlab.commands import COMMANDS

# The words after the command's name. Each sample reads data.csv, or the lesson tour.
SAMPLES = {
    "train": ["data.csv"],
    "predict": ["model.json", "data.csv"],
    "render": ["data.csv", "-o", "figure.png", "--size", "300x300"],
    "lab": ["losses", "data.csv"],
    "handout": ["tour", "-o", "copy.svmlesson", "--student"],
}
every_command = pytest.mark.parametrize("name", COMMANDS)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CASES / "overlap40.csv", "data.csv")
    SVC().fit(*case("overlap40")).save("model.json")
    return lambda *words: (main(words), *capsys.readouterr())


@every_command
def test_its_sample_gives_output_or_a_file(name, run, tmp_path, qapp):
    status, out, err = run(name, *SAMPLES[name])
    assert status == 0 and "error" not in err
    assert out or len(list(tmp_path.iterdir())) > 2


@every_command
def test_it_is_listed_and_explains_each_flag(name, run):
    assert COMMANDS[name].summary in run("--help")[1]
    status, out, err = run(name, "--help")
    assert (status, err) == (0, "") and out.startswith(f"usage: svmlab {name}")
    COMMANDS[name].add_flags(parser := argparse.ArgumentParser())
    assert [action.dest for action in parser._actions if not action.help] == []


@every_command
@pytest.mark.parametrize("fault", ["--no-such-flag", "absent.csv"])
def test_bad_input_is_named_in_one_line_and_writes_nothing(name, fault, run, tmp_path):
    words = SAMPLES[name]
    words = [*words, fault] if fault.startswith("-") else [fault if w in ("data.csv", "tour") else w for w in words]
    status, out, err = run(name, *words)
    assert (status, out, err.count("\n")) == (2, "", 1) and err.startswith("svmlab: error: ") and fault in err
    assert len(list(tmp_path.iterdir())) == 2
