import contextlib
import random
import zipfile

import numpy as np
import pytest

from support import CASES, case, shared
from svmlab import SvmLabError, read_data
from svmlab.engine.formats.points import write_points
from svmlab.engine.formats.readers import parse_table, read_table
from svmlab.engine.matching import match_columns
from svmlab.engine.roles import assign_roles
from svmlab.engine.table import Column

CLEAN = "a,b,label\n1.5,2000,é\n-3,4,no\n5,6.25,é\n"
ARFF = "@relation r\n@attribute a real\n@attribute 'b' real\n@attribute label {é,no}\n@data\n"
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "padded": CLEAN.replace(",", " , "),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ",").replace("2000", "2.000"),
    "thousands": CLEAN.replace("2000", '"2,000"'),
    "cr": CLEAN.replace("\n", "\r"),
    "no header": CLEAN[10:],
    "title": "My data\n\n" + CLEAN,
    "padded title": "My data,,\n,,\n" + CLEAN,
    "trailing": CLEAN.replace("\n", ",\r\n"),
    "row names": ",a,b,label\n1,1.5,2000,é\n2,-3,4,no\n3,5,6.25,é\n",
    "id": "ID,a,b,label\n7,1.5,2000,é\n2,-3,4,no\n9,5,6.25,é\n",
    "libsvm": "é 1:1.5 2:2000\nno 1:-3 2:4\né 2:6.25 1:5\n",
    "arff": ARFF + CLEAN[10:],
    "sparse arff": ARFF + "{0 1.5, 1 2000}\n{0 -3,1 4,2 no}\n{0 5,1 6.25}\n",
    "orange": ("a,b,label\nc,c,d\n,,class\n" + CLEAN[10:]).replace(",", "\t"),
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_data(form, encoding, tmp_path):
    (tmp_path / "d").write_bytes(FORMS[form].encode(encoding))
    data = read_data(tmp_path / "d")
    assert data.X.tolist() == [[1.5, 2000], [-3, 4], [5, 6.25]]
    assert data.y.tolist() == ["é", "no", "é"]


@pytest.mark.parametrize("form", FORMS)
def test_mutated_text_gives_finite_data_or_a_clear_error(form):
    rng = random.Random(form)
    for _ in range(150):
        text = list(FORMS[form])
        for _ in range(rng.randint(1, 5)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randint(0, 3)] = rng.choice(["", "1e999", *"\n\r\t ,;:\"'{}%#?.09x"])
        with contextlib.suppress(SvmLabError):
            assert np.isfinite(assign_roles(parse_table("".join(text))).X).all()


@pytest.mark.parametrize("path", sorted(CASES.glob("*.csv")), ids=lambda path: path.stem)
def test_cases_read_as_numpy_reads_them(path):
    data, (X, y) = read_data(path), case(path.stem)
    assert np.array_equal(data.X, X) and np.array_equal(data.y, y)


@pytest.mark.parametrize("name", ["blank_line", "bom", "comment", "crlf", "qid", "unsorted", "zero_based"])
def test_libsvm_cases(name):
    data = read_data(CASES / "libsvm" / f"{name}.libsvm")
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 2], [3, 4]], [-1, 1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("-1 1:1 1:2\n", "Line 1 .* twice"),
        ("-1 1:1,5 2:2\n", "Line 1 .* decimal point"),
        ("1 2000000000:1\n", "limit"),
        ("a;b\n1,234;1\n", "Line 2 has '1,234'.*--decimal"),
        ("a,b\n1,2\n3\n4,5\n", "Line 3"),
        ("a,b\n1.5,2\n2.5,1\noops,5\n", "Line 4 has 'oops'"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(SvmLabError, match=message):
        parse_table(text)


@pytest.mark.parametrize(
    ("name", "inputs", "counts"),
    [
        ("penguins.csv", 7, [152, 68, 124]),
        ("Heart.csv", 13, [164, 139]),
        ("heart_disease.tab", 13, [164, 139]),
        ("labor.arff", 16, [20, 37]),
        ("twofeature.txt", 2, [30, 21]),
    ],
)
def test_wild_files(name, inputs, counts):
    data = read_data(shared(f"wild/{name}"))
    assert (len(data.inputs), np.unique(data.y, return_counts=True)[1].tolist()) == (inputs, counts)


def test_wild_decimal_commas_and_sheets():
    point, comma = (read_data(shared(f"wild/winequality-red{end}.csv")) for end in ("", "-decimal-comma"))
    assert point.X.shape == (1599, 11) and np.array_equal(point.X, comma.X)
    assert read_data(shared("wild/datasets.xlsx"), sheet="quakes").X.shape == (1000, 4)


def test_a_sheet_with_a_far_cell_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "d", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", '<c r="A1"/><c r="XFD1048576"/>')
    with pytest.raises(SvmLabError, match="limit"):
        read_table(tmp_path / "d")


@pytest.mark.parametrize(
    ("suffix", "levels"), [("csv", ('"""', "007", "<b>x</b>", "=1+1", "NA")), ("libsvm", tuple("abcde"))]
)
def test_points_round_trip(suffix, levels, tmp_path):
    X = np.random.default_rng(0).normal(size=(5, 2))
    target = Column("label", np.arange(5.0), levels)
    write_points(tmp_path / f"p.{suffix}", [Column("x1", X[:, 0]), Column("x2", X[:, 1])], target)
    data = read_data(tmp_path / f"p.{suffix}")
    assert np.array_equal(data.X, X) and tuple(data.y) == levels


@pytest.mark.parametrize("text", [" B ,extra,A\n2,0,7\n", "7,2\n", "7,2,yes\n"])
def test_later_files_match_by_name_or_position(text):
    features = assign_roles(parse_table("a,b,label\n1,2,yes\n2,many,no\n3,few,no\n")).features
    assert match_columns(features, parse_table(text), "label").raw.tolist() == [[7, 0]]
