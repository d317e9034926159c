"""What every registered reader promises. A new one needs a sample here, of the same three rows."""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import random
import zipfile

import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_matrix

from svmlab import SvmLabError, read_data
from svmlab.engine.data.readers import READERS
from svmlab.engine.data.readers.base import FileContent

ROWS = [(1.5, 2000, "yes"), (-3, 4, "no"), (5, 6.25, "yes")]
MUTATIONS = 150
BODY = "".join(f"{a},{b},{label}\n" for a, b, label in ROWS)


def workbook():
    def cell(value):
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    rows = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in [("a", "b", "label"), *ROWS])
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="r1" Type="{}/{}" Target="{}"/></Relationships>'
    parts = {
        "_rels/.rels": link.format(kinds, "officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{kinds}"><sheets><sheet name="s" r:id="r1"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": link.format(kinds, "worksheet", "worksheets/sheet1.xml"),
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return content.getvalue()


def saved(save):
    content = io.BytesIO()
    save(content)
    return content.getvalue()


ARRAYS = {"X": np.array([row[:2] for row in ROWS]), "y": np.array([row[2] for row in ROWS])}
SAMPLES = {
    "numpy": saved(lambda file: np.savez(file, **ARRAYS)),
    "matlab": saved(lambda file: savemat(file, ARRAYS)),
    "json": json.dumps([{"a": a, "b": b, "label": label} for a, b, label in ROWS]),
    "workbook": workbook(),
    "arff": "@relation r\n@attribute a real\n@attribute b real\n@attribute label {yes,no}\n@data\n" + BODY,
    "orange": ("a,b,label\nc,c,d\n,,class\n" + BODY).replace(",", "\t"),
    "libsvm": "".join(f"{label} 1:{a} 2:{b}\n" for a, b, label in ROWS),
    "delimited": "a,b,label\n" + BODY,
}
every_reader = pytest.mark.parametrize("name", READERS)


def written(sample, path):
    path.unlink(missing_ok=True)  # overwriting would wait for the disk
    path.write_bytes(sample if isinstance(sample, bytes) else sample.encode())
    return path


@every_reader
def test_it_is_the_first_to_recognise_its_sample(name):
    sample = SAMPLES[name]
    source = FileContent(content=sample) if isinstance(sample, bytes) else FileContent(text=sample)
    assert next(reader.name for reader in READERS.values() if reader.recognises(source)) == name


@every_reader
def test_it_reads_its_sample_whatever_the_suffix(name, tmp_path):
    data = read_data(written(SAMPLES[name], tmp_path / "sample.dat"))
    assert [(*x, label) for x, label in zip(data.X.tolist(), data.y.tolist(), strict=True)] == ROWS


@every_reader
def test_a_truncated_sample_gives_finite_data_or_a_clear_error(name, tmp_path):
    sample, refused = SAMPLES[name], 0
    for end in range(0, len(sample), 1 + len(sample) // 100):
        refused += 1
        with contextlib.suppress(SvmLabError):
            assert np.isfinite(read_data(written(sample[:end], tmp_path / "cut")).X).all()
            refused -= 1
    assert refused


def zipped(content):
    def save(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("__MACOSX/._sample", "junk")
            archive.writestr("folder/README.txt", "About the data")
            archive.writestr("folder/sample", content)

    return saved(save)


def as_bytes(sample):
    return sample if isinstance(sample, bytes) else sample.encode()


PACKERS = {
    "gzip": lambda content: gzip.compress(content, mtime=0),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zip": zipped,
}
CELLS = np.array([[row[2]] for row in ROWS], dtype=object)
TO_MUTATE = (
    {name: as_bytes(sample) for name, sample in SAMPLES.items()}
    | {name: pack(SAMPLES["delimited"].encode()) for name, pack in PACKERS.items()}
    | {
        "npy": saved(lambda file: np.save(file, ARRAYS["X"])),
        "compressed npz": saved(lambda file: np.savez_compressed(file, **ARRAYS)),
        "compressed mat": saved(lambda file: savemat(file, ARRAYS, do_compression=True)),
        "sparse mat with cells": saved(lambda file: savemat(file, {"X": csc_matrix(ARRAYS["X"]), "y": CELLS})),
        "json lines": "".join(json.dumps({"a": [a, b], "label": label}) + "\n" for a, b, label in ROWS).encode(),
        "keel": SAMPLES["arff"].replace("@data", "@inputs a, b\n@outputs label\n@data").encode(),
        "orange in one line": ("C#a,b,cD#label\n" + BODY).encode(),
    }
)


@every_reader
@pytest.mark.parametrize("packer", PACKERS)
def test_it_reads_its_sample_from_any_archive(name, packer, tmp_path):
    data = read_data(written(PACKERS[packer](as_bytes(SAMPLES[name])), tmp_path / "sample"))
    assert [(*x, label) for x, label in zip(data.X.tolist(), data.y.tolist(), strict=True)] == ROWS


@every_reader
def test_the_limit_on_rows_is_the_same_in_every_format(name, tmp_path, monkeypatch):
    monkeypatch.setattr("svmlab.engine.base.limits.ROWS", 2)
    with pytest.raises(SvmLabError, match="limit"):
        read_data(written(SAMPLES[name], tmp_path / "sample"))


@pytest.mark.filterwarnings("ignore::svmlab.engine.base.errors.SvmLabWarning")
@pytest.mark.parametrize("name", TO_MUTATE)
def test_mutated_bytes_give_finite_data_or_a_clear_error(name, tmp_path):
    sample, rng, refused = TO_MUTATE[name], random.Random(name), 0
    assert len(read_data(written(sample, tmp_path / "whole")).y) == len(ROWS)
    for _ in range(MUTATIONS):
        content = bytearray(sample)
        for _ in range(rng.randint(1, 3)):
            content[rng.randrange(len(content))] = rng.choice(
                [rng.randrange(256), rng.randrange(20), rng.choice(sample)]
            )
        refused += 1
        with contextlib.suppress(SvmLabError):
            assert np.isfinite(read_data(written(bytes(content), tmp_path / "mutated")).X).all()
            refused -= 1
    assert refused
