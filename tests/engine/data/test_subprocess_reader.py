import multiprocessing

import numpy as np
import pytest

from svmlab import SvmLabError
from svmlab.engine.data import subprocess_reader
from svmlab.engine.data.read_options import ReadOptions
from svmlab.engine.data.readers import read_table
from svmlab.engine.runtime.work import run_to_completion


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(subprocess_reader, "_LARGE_BYTES", 0)
    monkeypatch.setattr(subprocess_reader, "_BATCH_CELLS", 7)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "plants.csv"
    path.write_bytes("a;b;c;d;é\n1,5;2;;7;été\n2,5;3;1;8;hiver\n3,5;4;2;9;été\n".encode("cp1252"))
    return path


def test_the_table_is_the_same_as_when_read_here(path):
    there, here = run_to_completion(subprocess_reader.read_in_subprocess(path)), read_table(path)
    assert there.notes == here.notes != () and len(there.columns) == 5
    for first, second in zip(there.columns, here.columns, strict=True):
        assert (first.name, first.levels) == (second.name, second.levels)
        assert np.array_equal(first.values, second.values, equal_nan=True)


def test_an_error_keeps_its_words(path):
    with pytest.raises(SvmLabError, match="has no sheets"):
        run_to_completion(subprocess_reader.read_in_subprocess(path, ReadOptions(sheet="one")))


def test_cancelling_ends_the_process(path):
    others, work = set(multiprocessing.active_children()), subprocess_reader.read_in_subprocess(path)
    next(work)
    assert set(multiprocessing.active_children()) - others
    work.close()
    assert not set(multiprocessing.active_children()) - others
