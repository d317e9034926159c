"""What every registered reader promises. A new one needs a sample here, of the same three rows."""

import contextlib
import io
import zipfile

import numpy as np
import pytest

from svmlab import SvmLabError, read_data
from svmlab.engine.data.readers import READERS
from svmlab.engine.data.readers.base import FileContent

ROWS = [(1.5, 2000, "yes"), (-3, 4, "no"), (5, 6.25, "yes")]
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


SAMPLES = {
    "workbook": workbook(),
    "arff": "@relation r\n@attribute a real\n@attribute b real\n@attribute label {yes,no}\n@data\n" + BODY,
    "orange": ("a,b,label\nc,c,d\n,,class\n" + BODY).replace(",", "\t"),
    "libsvm": "".join(f"{label} 1:{a} 2:{b}\n" for a, b, label in ROWS),
    "delimited": "a,b,label\n" + BODY,
}
every_reader = pytest.mark.parametrize("name", READERS)


def written(sample, path):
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
